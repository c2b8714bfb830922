"""Guarda un archivo de ajustes de una sola vez, y deja a su lado una copia de cómo estaba."""

import ctypes
import errno
import itertools
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from uuid import uuid4


def read(path: Path) -> bytes | None:
    """Lo que tiene el archivo, o None si todavía no existe."""
    with suppress(FileNotFoundError):
        return path.read_bytes()
    return None


def save(path: Path, old: bytes | None, new: bytes) -> Path | None:
    """Cambia `old` por `new`. Devuelve la ruta de la copia, si había algo que copiar."""
    target = Path(os.path.realpath(path))  # Si es un enlace, lo sigue siendo: cambia su destino.
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name}.{uuid4().hex}.tmp")
    try:
        _create(temporary, new)
        if read(target) != old:  # Hay clientes que reescriben su archivo mientras están abiertos.
            raise OSError(errno.EAGAIN, "otro programa acaba de cambiarlo")
        if old is None:
            os.replace(temporary, target)
            return None
        if not os.stat(target).st_mode & 0o200:  # 0o200: su dueño puede escribir.
            raise OSError(errno.EACCES, "es de solo lectura")
        # Junto al enlace: su destino puede estar en un repositorio que se publica.
        copy = _free_name(path)
        _replace(target, temporary, copy, old)
        return copy
    finally:
        temporary.unlink(missing_ok=True)


def _create(path: Path, data: bytes) -> None:
    """Un archivo nuevo que solo puedes leer tú, porque unos ajustes suelen llevar claves."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _free_name(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.copia-{number}") for number in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))


def _replace(target: Path, temporary: Path, copy: Path, old: bytes) -> None:
    if sys.platform == "win32":
        # Esta llamada le pasa al nuevo los permisos del original, que se convierte en la copia.
        if not ctypes.windll.kernel32.ReplaceFileW(str(target), str(temporary), str(copy), 0, 0, 0):
            raise ctypes.WinError()
    else:
        info = os.stat(target)
        os.chown(temporary, info.st_uid, info.st_gid)
        shutil.copystat(target, temporary)
        os.utime(temporary)  # copystat copia también la fecha, y el cliente no vería el cambio.
        _create(copy, old)
        os.replace(temporary, target)
