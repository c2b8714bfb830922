"""Comprueba que la carpeta de las notas está ahí. Si falla, es un error y no una bóveda vacía."""

import errno
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from notas_core import NotesError

FSTAB = Path("/etc/fstab")  # Aquí apunta Linux qué disco va en cada carpeta.
# Las carpetas en que Linux y macOS suelen montar un disco.
_USUAL_MOUNT_POINT = re.compile(r"/(?:mnt|Volumes|(?:run/)?media(?:/[^/]+)?)/[^/]+|/mnt")
UNMOUNTED = (
    "Parece que el disco de las notas no está montado: en su lugar hay una carpeta vacía. "
    "Conéctalo o móntalo. Si de verdad es una carpeta nueva, guarda en ella una nota y reinicia."
)


@contextmanager
def root_errors() -> Iterator[None]:
    """Convierte un fallo del sistema al mirar la raíz en un mensaje con su causa."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise NotesError(
            "La carpeta de la bóveda no existe. Revisa la ruta, y que su disco esté conectado."
        ) from None
    except OSError as error:
        if error.errno == errno.EINVAL:  # PowerShell 5 convierte 'Mis notas\' en Mis notas".
            raise NotesError("La ruta de la bóveda no es válida. Quítale la barra final.") from None
        raise NotesError("No se puede listar la bóveda. Revisa sus permisos.") from None


class Root:
    """Una carpeta de notas. Al desmontar un disco, queda en su sitio otra con el mismo nombre."""

    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.realpath(path))
        self._identity: tuple[int, int] | None = None
        self._was_mounted = False
        self.check()

    def check(self) -> tuple[int, int]:
        """Falla si no sirve. Devuelve su identidad, que cambia si la sustituye otra carpeta."""
        with root_errors():
            info = os.lstat(self.path)
            if not stat.S_ISDIR(info.st_mode):
                raise NotesError("La ruta de la bóveda no es una carpeta. Indica la de tus notas.")
            os.stat(os.path.join(self.path, "."))  # Sin permiso de paso solo se ven los nombres.
            identity = info.st_dev, info.st_ino
            if identity != self._identity:
                if self._is_unmounted():
                    raise NotesError(UNMOUNTED)
                self._identity = identity
                self._was_mounted = os.path.ismount(self.path)
        return identity

    def _is_unmounted(self) -> bool:
        with os.scandir(self.path) as entries:
            is_empty = not any(entries)
        if os.path.ismount(self.path):
            return False
        if self._identity is None:  # Al arrancar, solo hay indicios de que aquí va un disco.
            return is_empty and _is_mount_point(self.path)
        return is_empty or self._was_mounted


def _is_mount_point(path: Path) -> bool:
    if _USUAL_MOUNT_POINT.fullmatch(path.as_posix()) and not os.path.ismount(path.parent):
        return True
    try:
        table = FSTAB.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return False
    folders = re.findall(r"^[ \t]*[^#\s]\S*[ \t]+(\S+)", table, re.MULTILINE)
    return any(Path(folder.replace(r"\040", " ")) == path for folder in folders)
