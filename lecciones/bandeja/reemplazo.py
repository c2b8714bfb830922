"""Cambia un archivo por otro entero, salvo que alguien lo haya tocado desde que se leyó."""

import ctypes
import errno
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from lecciones.bandeja import atributos
from notas_core import NotesError, read_bytes

# AT_FDCWD y RENAME_EXCHANGE, según «man renameat2».
CWD = -100
RENAME_EXCHANGE = 2


def replace(path: Path, old: bytes, new: bytes) -> None:
    """Si otro programa está escribiendo en la nota, lanza BlockingIOError y no la cambia."""
    temporary = path.with_name(f".bandeja-{uuid4().hex}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            atributos.copy(path, temporary, file.fileno())
            file.write(new)
            file.flush()
            os.fsync(file.fileno())
        if not _swap(temporary, path, old):
            raise BlockingIOError(errno.EAGAIN, "la nota ha cambiado")
    finally:
        with suppress(OSError, NotesError):  # No se borra si acabó teniendo texto de otro.
            if _holds(temporary, old) or new.startswith(read_bytes(temporary, len(new))):
                temporary.unlink()


def _swap(temporary: Path, path: Path, old: bytes) -> bool:
    with open(temporary, "rb") as ours, open(path, "rb") as note:
        can_reserve = _reserve(ours.fileno())  # Solo en Linux, y no en todos los discos.
        if (can_reserve and not _reserve(note.fileno())) or not _holds(path, old):
            return False
        if _exchange(temporary, path):  # Así aún se puede mirar lo que salió, y devolverlo.
            if _holds(temporary, old) and (not can_reserve or _reserve(note.fileno())):
                return True
            _exchange(temporary, path)
            return False
    os.replace(temporary, path)  # Lo que un editor haya guardado desde _holds se pierde.
    return True


def _holds(path: Path, data: bytes) -> bool:
    """Si el archivo tiene justo esos bytes, y no se llega a él por un enlace."""
    with suppress(NotesError):
        return read_bytes(path, len(data)) == data and Path(os.path.realpath(path)) == path
    return False


def _exchange(one: Path, other: Path) -> bool:
    """Linux sabe intercambiar los nombres de dos archivos en un solo paso."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return rename is not None and not rename(CWD, bytes(one), CWD, bytes(other), RENAME_EXCHANGE)


def _reserve(descriptor: int) -> bool:
    """Falla si alguien lo tiene abierto para escribir. Quien lo abra después tendrá que esperar."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # El aviso normal nos mataría.
            return fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK) == 0
    return False
