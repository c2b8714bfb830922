"""La carpeta temporal de una verificación: el clon y una carpeta personal vacía."""

import os
import shutil
import stat
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CLONE = "clon"
HOME = "casa"
ATTEMPTS = 10


@contextmanager
def workspace() -> Iterator[Path]:
    """Crea la carpeta, y la borra al salir del `with`."""
    # No es un TemporaryDirectory porque, hasta Python 3.11.7, al limpiar cambia los permisos
    # de aquello a lo que apunte un enlace, y aquí los enlaces los pone código ajeno.
    folder = Path(tempfile.mkdtemp(prefix="verificador-"))
    try:
        (folder / CLONE).mkdir()
        (folder / HOME).mkdir()
        yield folder
    finally:
        _remove(folder)


def _remove(folder: Path) -> None:
    for attempt in range(ATTEMPTS):
        try:
            if attempt:
                time.sleep(0.05 * attempt)  # Un proceso tarda un instante en soltar sus archivos.
                _unlock(folder)
            shutil.rmtree(folder)
            return
        except (OSError, RecursionError):
            continue
    print(f"Aviso: no se pudo borrar {folder}. Bórrala tú.", file=sys.stderr)


def _unlock(folder: Path) -> None:
    # Linux no vacía una carpeta de solo lectura, y Windows no borra un archivo que lo sea.
    for parent, folders, files in os.walk(folder):
        for name in folders + files if sys.platform == "win32" else folders:
            if not os.path.islink(path := os.path.join(parent, name)):
                os.chmod(path, stat.S_IRWXU)
