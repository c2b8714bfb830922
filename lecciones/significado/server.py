"""Sirve las herramientas de la bóveda, con una búsqueda que suma palabras y significado."""

import argparse
import sys
from contextlib import suppress
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from lecciones.boveda import server as boveda
from lecciones.boveda.fachada import Vault
from lecciones.comun.consola import Launch, Parser, exit_on
from lecciones.comun.instalacion import how_to_install, under_uvx
from lecciones.comun.modelos import KEY_VARIABLE, Model, ModelError, add_model_options, open_model
from lecciones.significado.cache import CacheError, DamagedCache, cache_for, location_env

if TYPE_CHECKING:
    from lecciones.significado.nucleo import Meaning

NAME = "significado"


def require_numpy() -> None:
    """Si falta numpy, termina el programa diciendo cómo instalarlo."""
    if not find_spec("numpy") or version("numpy").startswith("1."):
        sys.exit(f"Falta numpy 2. {how_to_install(NAME)}")


class MeaningAddon(boveda.Addon):
    """Hace que la bóveda busque también por significado."""

    def __init__(self, model: Model, cache_file: Path | None = None) -> None:
        self._model = model
        self._cache_file = cache_file
        self.meaning: Meaning | None = None

    def ranker(self, vault: Vault) -> "Meaning":
        from lecciones.significado.nucleo import Meaning  # Aquí, porque necesita numpy.

        with exit_on(CacheError):
            cache = cache_for(vault.root, self._model, self._cache_file)
            with suppress(DamagedCache):  # El indexador la rehace, y avisa.
                cache.check()
        self.meaning = Meaning(vault, self._model, cache)
        return self.meaning

    def close(self) -> None:
        if self.meaning:
            self.meaning.close()


def add_prefix_options(parser: Parser) -> None:
    """Añade las opciones de los prefijos que piden algunos modelos."""
    for kind in ("consulta", "pasaje"):
        text = f"lo que el modelo espera delante de cada {kind}, con su espacio final"
        parser.add_argument(f"--prefijo-{kind}", metavar="TEXTO", default="", help=text)


def add_options(parser: Parser, required: bool = True) -> None:
    """Las opciones del modelo y de su caché."""
    add_model_options(parser, required)
    add_prefix_options(parser)
    where = "dónde guardar los vectores; por omisión, en tu carpeta de cachés"
    parser.add_argument("--cache", metavar="ARCHIVO", type=Path, help=where)


def build_parser() -> Parser:
    """Las opciones de la orden `significado`."""
    parser = Parser(NAME, "Sirve una carpeta de notas, y busca por palabras y por significado.")
    boveda.add_options(parser)
    add_options(parser)
    return parser


def check_arguments(args: argparse.Namespace) -> Launch:
    """Revisa los argumentos para `config`, sin arrancar nada."""
    if not under_uvx():  # Con uvx, la orden que escribe config ya lo instala.
        require_numpy()
    with exit_on(ModelError, CacheError):
        model = open_model(args)
        cache_for(boveda.open_vault(args).root, model, args.cache)
    launch = boveda.check_arguments(args)
    launch.extras.append(NAME)
    launch.env |= location_env()
    if not model.is_local:
        launch.notices.append(f'Si el modelo pide una clave, añade {KEY_VARIABLE} a "env".')
    return launch


def open_addon(args: argparse.Namespace) -> MeaningAddon:
    """El complemento que piden las opciones."""
    require_numpy()
    with exit_on(ModelError):
        model = open_model(args)
    model.query_prefix = args.prefijo_consulta
    model.passage_prefix = args.prefijo_pasaje
    return MeaningAddon(model, args.cache)


def main(argv: list[str]) -> None:
    """Arranca el servidor."""
    args = build_parser().parse_args(argv)
    boveda.serve(args, NAME, [open_addon(args)])
