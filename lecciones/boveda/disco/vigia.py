"""Pregunta al núcleo de Linux (inotify) qué ha cambiado, para no mirar cada nota en cada llamada.

El núcleo encola el aviso antes de que termine la escritura, y la cola se vacía al empezar cada
llamada: no hay hilo, ni espera, ni un intervalo con respuestas viejas.
"""

import ctypes
import errno
import os
import select
import struct
import sys
import weakref
from collections.abc import Callable, Iterable
from pathlib import Path

from lecciones.boveda.disco.patrones import Exclusions
from lecciones.boveda.disco.recorrido import Signatures, Survey, Sweep, Walk
from lecciones.boveda.texto.nota import Note

# De <sys/inotify.h>: MODIFY, ATTRIB, CLOSE_WRITE, MOVED_FROM, MOVED_TO, CREATE, DELETE,
# DELETE_SELF y MOVE_SELF.
ANY_CHANGE = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200 | 0x400 | 0x800
OVERFLOW = 0x4000
DONT_FOLLOW = 0x2000000
IS_DIR = 0x40000000
EVENT = struct.Struct("iIII")
# De <linux/magic.h> y OpenZFS: ext4, XFS, Btrfs, F2FS, ZFS, tmpfs y overlay. En un disco de red,
# o en FUSE, el núcleo no se entera de lo que escriben los demás.
LOCAL_DISKS = {0xEF53, 0x58465342, 0x9123683E, 0xF2F52010, 0x2FC12FC1, 0x01021994, 0x794C7630}


class KernelQueue:
    """Sabe qué ha cambiado por los avisos del núcleo. Si no bastan, recorre la carpeta."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._watcher = Watcher()
        self._sweep = Sweep(root, self._watcher)

    def everything(self, exclusions: Exclusions) -> Survey:
        self._watcher.changes()  # El recorrido verá lo que decían estos avisos.
        self._watcher.forget()
        return self._sweep.everything(exclusions)

    def changed(self, exclusions: Exclusions, only: str | None, known: Signatures) -> Survey:
        if not self._watcher.active:
            return self._sweep.changed(exclusions, only, known)
        touched = self._watcher.changes()
        if touched is None:
            self._watcher.forget()
            return self._sweep.changed(exclusions, None, known)
        walk = Walk(self._root, exclusions, self._watcher)
        for name in touched:
            walk.visit(name)
        return Survey(walk, touched)

    def missed(self, notes: Iterable[Note]) -> set[str]:
        return set()


class Watcher:
    """Cuando no puede vigilar, `changes` devuelve siempre None y toca recorrer la carpeta."""

    _libc: ctypes.CDLL
    _queue: int
    _mounts_changed: Callable[[int], object]
    _close: Callable[[], object]

    def __init__(self, enabled: bool = True) -> None:
        self.active = False
        self._folders: dict[int, str] = {}
        self._files: dict[int, tuple[str, ...]] = {}
        if sys.platform == "linux" and enabled and os.path.exists("/proc/self/mounts"):
            self._libc = ctypes.CDLL(None, use_errno=True)
            self._queue = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
            if self._queue >= 0:
                # Montar un disco dentro de la bóveda no produce avisos, pero sí marca este archivo.
                mounts = os.open("/proc/self/mounts", os.O_RDONLY)
                poll = select.poll()
                poll.register(mounts, select.POLLPRI)
                self._mounts_changed = poll.poll
                weakref.finalize(self, os.close, mounts)
                self._close = weakref.finalize(self, os.close, self._queue)
                self.active = True

    def forget(self) -> None:
        """Antes de un recorrido completo, que vuelve a dar los nombres."""
        self._folders.clear()
        self._files.clear()

    def watch(self, path: str, name: str, *, folder: bool) -> None:
        """Vigila también cada nota: por un enlace duro se la puede editar desde otra carpeta."""
        if not self.active:
            return
        raw = os.fsencode(path)
        number = self._libc.inotify_add_watch(self._queue, raw, ANY_CHANGE | DONT_FOLLOW)
        if number < 0:
            # Si ya no está o no hay permiso, su carpeta avisará. Si no, se agotó el cupo.
            if ctypes.get_errno() not in (errno.ENOENT, errno.ENOTDIR, errno.EACCES):
                self._stop()
        elif not folder:
            self._files[number] = tuple({name, *self._files.get(number, ())})
        elif not self._is_local(raw) or self._folders.setdefault(number, name) != name:
            self._stop()  # Un disco de red, o la misma carpeta montada en dos sitios.

    def changes(self) -> set[str] | None:
        """Los archivos tocados desde la última vez, o None si hay que mirarlo todo."""
        if not self.active:
            return None
        names: set[str] = set()
        complete = not self._mounts_changed(0)
        while events := self._read():
            offset = 0
            while offset < len(events):
                number, mask, _, size = EVENT.unpack_from(events, offset)
                offset += EVENT.size + size
                child = os.fsdecode(events[offset - size : offset].rstrip(b"\0"))
                if mask & (OVERFLOW | IS_DIR) or (number in self._folders and not child):
                    complete = False
                elif number in self._folders:
                    names.add(os.path.join(self._folders[number], child))
                else:
                    names.update(self._files.get(number, ()))
        return names if complete else None

    def _read(self) -> bytes:
        try:
            return os.read(self._queue, 64 * 1024)
        except BlockingIOError:
            return b""

    def _is_local(self, path: bytes) -> bool:
        info = (ctypes.c_ulong * 32)()  # Cabe un struct statfs, que empieza por el tipo.
        return self._libc.statfs(path, info) == 0 and info[0] in LOCAL_DISKS

    def _stop(self) -> None:
        self.active = False
        self._close()
        self.forget()
