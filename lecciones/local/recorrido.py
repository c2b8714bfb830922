"""El buscador portátil: recorre unas carpetas con os.scandir, sin índice."""

import os
import stat
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from time import monotonic

from lecciones.local.busqueda import MORE_RESULTS, Found, fold

MAX_SECONDS = 5
OUT_OF_TIME = (
    f"La búsqueda se detuvo a los {MAX_SECONDS} s sin llegar a todas las carpetas. "
    "Pon en search.roots carpetas más pequeñas."
)


class Scandir:
    name = "scandir"

    def __init__(self, roots: Sequence[Path]) -> None:
        self.roots = list(dict.fromkeys(map(str, roots)))

    def find(self, words: list[str], limit: int) -> Found:
        wanted = [fold(word) for word in words]
        paths: list[PurePath] = []
        warnings: list[str] = []
        skipped: dict[str, list[str]] = {}  # De cada motivo, los nombres omitidos.
        for entry in self._walk(warnings, skipped):
            name = fold(entry.name)
            if not all(word in name for word in wanted):
                continue
            if not entry.is_file(follow_symlinks=False):
                skipped.setdefault("enlaces o archivos especiales", []).append(entry.name)
            elif not _is_unicode(entry.path):
                skipped.setdefault("rutas que no son UTF-8", []).append(entry.name)
            elif len(paths) == limit:
                warnings.append(MORE_RESULTS)
                break
            else:
                paths.append(PurePath(entry.path))
        for reason, names in skipped.items():
            warnings.append(f"Se omiten {reason} ({len(names)} en total), como {names[0]!r}.")
        return Found(sorted(paths), warnings)

    def _walk(
        self, warnings: list[str], skipped: dict[str, list[str]]
    ) -> Iterator[os.DirEntry[str]]:
        """Da todo lo que no es una carpeta, y apunta lo que no llega a ver."""
        deadline = monotonic() + MAX_SECONDS
        # Va por niveles: si el tiempo se acaba, lo que queda sin ver es lo más hondo.
        pending = deque(self.roots)
        while pending and monotonic() < deadline:
            folder = pending.popleft()
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if monotonic() >= deadline:  # Una sola carpeta ya puede ser enorme.
                            warnings.append(OUT_OF_TIME)
                            return
                        if not _is_folder(entry):
                            yield entry
                        elif entry.path not in self.roots:  # Una raíz ya tiene su turno.
                            pending.append(entry.path)
            except OSError:
                skipped.setdefault("carpetas que no se abren", []).append(PurePath(folder).name)
        if pending:
            warnings.append(OUT_OF_TIME)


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
