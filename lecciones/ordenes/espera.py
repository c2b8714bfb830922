"""La opción --espera, que comparten `comprobar` y `revisar`."""

import argparse
from contextlib import suppress

MAX_SECONDS = 3600


def add_wait_option(parser: argparse.ArgumentParser, default: int, purpose: str) -> None:
    """Añade la opción. `purpose` dice en la ayuda para qué es ese plazo."""
    text = f"{purpose} (por defecto, %(default)s)"
    parser.add_argument("--espera", metavar="SEGUNDOS", type=_seconds, default=default, help=text)


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) <= MAX_SECONDS:
            return float(text)
    raise argparse.ArgumentTypeError(f"debe ser un número mayor que 0 y no pasar de {MAX_SECONDS}")
