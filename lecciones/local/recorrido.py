"""El buscador portátil: recorre unas carpetas con os.scandir, sin índice."""

import os
import stat
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path, PurePath
from time import monotonic

from lecciones.local.busqueda import Found, Match, best, fold, is_tool_folder, match

MAX_SECONDS = 5
OUT_OF_TIME = (
    f"La búsqueda se detuvo a los {MAX_SECONDS} s sin llegar a todas las carpetas. "
    "Pon en search.roots carpetas más pequeñas."
)


class Scandir:
    """Recorre las raíces en cada búsqueda."""

    name = "scandir"

    def __init__(self, roots: Sequence[Path]) -> None:
        self.roots = list(dict.fromkeys(roots))

    def find(self, words: list[str], limit: int) -> Found:
        """Los mejores archivos entre los que da tiempo a ver."""
        walk = _Walk(self.roots)
        found = best(self._matches(walk, [fold(word) for word in words], limit), limit)
        return Found(found.paths, found.warnings + walk.warnings())

    def _matches(self, walk: "_Walk", words: list[str], limit: int) -> Iterator[Match]:
        unbeatable = 0
        for entry in walk.files():
            folded = fold(entry.path)
            if not all(word in folded for word in words):
                continue
            found = match(PurePath(entry.path), self.roots, words)
            if found is None:
                continue
            if not entry.is_file(follow_symlinks=False):
                walk.skip("enlaces o archivos especiales", entry.name)
            elif not _is_unicode(entry.path):
                walk.skip("rutas que no son UTF-8", entry.name)
            else:
                yield found
                unbeatable += not found.is_foreign and not found.words_outside_name
                if unbeatable > limit:  # Lo que queda por ver está más hondo, o es de un programa.
                    return


class _Walk:
    """Un recorrido con plazo, que apunta lo que no llega a ver."""

    def __init__(self, roots: Sequence[Path]) -> None:
        self._roots = [str(root) for root in roots]
        self._deadline = monotonic() + MAX_SECONDS
        self._is_out_of_time = False
        self._skipped: dict[str, list[str]] = {}  # De cada motivo, los nombres omitidos.

    def files(self) -> Iterator[os.DirEntry[str]]:
        """Todo lo que no es una carpeta. Si el tiempo se acaba, falta lo que menos importa."""
        own = deque(self._roots)  # Va por niveles, y deja para el final las de los programas.
        foreign: deque[str] = deque()
        while (own or foreign) and self._has_time():
            queue = own or foreign
            for entry in self._entries(queue.popleft()):
                if not _is_folder(entry):
                    yield entry
                elif entry.path not in self._roots:  # Una raíz ya tiene su turno.
                    destination = foreign if is_tool_folder(entry.name) else queue
                    destination.append(entry.path)

    def _entries(self, folder: str) -> Iterator[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                # Una sola carpeta ya puede ser enorme.
                yield from takewhile(lambda _: self._has_time(), entries)
        except OSError:
            self.skip("carpetas que no se abren", PurePath(folder).name)

    def _has_time(self) -> bool:
        self._is_out_of_time = monotonic() >= self._deadline
        return not self._is_out_of_time

    def skip(self, reason: str, name: str) -> None:
        self._skipped.setdefault(reason, []).append(name)

    def warnings(self) -> list[str]:
        warnings = [OUT_OF_TIME] if self._is_out_of_time else []
        for reason, names in self._skipped.items():
            warnings.append(f"Se omiten {reason} ({len(names)} en total), como {names[0]!r}.")
        return warnings


def _is_folder(entry: os.DirEntry[str]) -> bool:
    """Un enlace no cuenta como carpeta: podría salir de las raíces o formar un ciclo."""
    if sys.platform == "win32":
        # Una unión (mklink /J) es un enlace, pero is_dir la da por una carpeta normal.
        tag = entry.stat(follow_symlinks=False).st_reparse_tag
        if tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
            return False
    return entry.is_dir(follow_symlinks=False)


def _is_unicode(path: str) -> bool:
    # Un byte que no es UTF-8 llega como un carácter que JSON no admite, y tumbaría el servidor.
    return not any("\ud800" <= character <= "\udfff" for character in path)
