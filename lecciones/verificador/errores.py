"""El error que comparten todas las piezas del verificador."""

from collections.abc import Iterator
from contextlib import contextmanager


class VerifierError(Exception):
    """Un fallo previsto. Su texto es una línea con la causa y la salida."""


@contextmanager
def disk_errors() -> Iterator[None]:
    """Convierte un disco lleno o sin permisos en un fallo previsto."""
    try:
        yield
    except OSError as error:
        raise VerifierError(
            f"No se puede escribir el clon o la evidencia ({error.strerror}). "
            "Revisa el espacio libre y los permisos."
        ) from None
