"""Recorre la bóveda y dice qué archivos son notas, sin abrir ninguno."""

import os
import stat
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager, suppress
from operator import attrgetter
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Protocol

from lecciones.boveda.disco.ignorados import LOGSEQ_CONFIG, is_ignore_file
from lecciones.boveda.disco.patrones import Exclusions
from lecciones.boveda.disco.raiz import root_errors
from lecciones.boveda.texto.nota import SUFFIXES, Note
from notas_core import NotesError

MAX_NOTES = 200_000
MAX_DEPTH = 32
JUNCTION = 0xA0000003  # IO_REPARSE_TAG_MOUNT_POINT: el otro enlace de Windows, para carpetas.
# Dependencias de un proyecto, y las versiones viejas de cada página que guarda Logseq.
NOT_NOTES = ("/node_modules", "/logseq/bak", "/logseq/version-files")
# Windows no promete poner al día el listado hasta que se cierra el archivo que cambió.
LISTINGS_LAG = sys.platform == "win32"

# Si la firma de un archivo no cambia, el archivo tampoco. El listado de Windows no trae st_ino.
_IDENTITY = "st_file_attributes" if sys.platform == "win32" else "st_ino"
signature = attrgetter(_IDENTITY, "st_size", "st_mtime_ns", "st_ctime_ns")
Entry = os.DirEntry[str]
Signatures = Mapping[str, tuple[int, ...] | None]


def is_link(info: os.stat_result) -> bool:
    """Si es un enlace simbólico o una unión de Windows."""
    return stat.S_ISLNK(info.st_mode) or getattr(info, "st_reparse_tag", 0) == JUNCTION


def check_parents(root: Path, names: Iterable[str]) -> None:
    """Entre el recorrido y la lectura, una carpeta pudo convertirse en un enlace a fuera."""
    one_per_folder = {name.rpartition("/")[0]: name for name in names}.values()
    for parent in {up for name in one_per_folder for up in PurePosixPath(name).parents[:-1]}:
        with suppress(OSError):
            if is_link(os.lstat(root / parent)):
                raise NotesError("Una carpeta cambió mientras se leía. Repite la llamada.")


@contextmanager
def _listing(path: str) -> Iterator[Iterator[Entry]]:
    """Con la carpeta abierta, el sistema no repasa la ruta entera para mirar cada archivo."""
    if os.scandir not in os.supports_fd:  # En Windows no hace falta: el listado ya lo trae todo.
        with os.scandir(path) as entries:
            yield entries
        return
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_DIRECTORY", 0))
    try:
        with os.scandir(descriptor) as entries:
            yield entries
    finally:
        os.close(descriptor)


class Observer(Protocol):
    """Quien quiere saber por dónde pasa un recorrido."""

    def watch(self, path: str, name: str, *, folder: bool) -> None: ...


class Walk:
    """Un recorrido. Con `only`, baja solo por el camino de esa nota."""

    def __init__(
        self,
        root: Path,
        exclusions: Exclusions,
        watcher: Observer | None,
        only: str | None = None,
        known: Signatures | None = None,
    ) -> None:
        self.files: dict[str, os.stat_result] = {}  # Las notas...
        self.unchanged: list[str] = []  # ...menos las que siguen teniendo su firma de `known`.
        self.others: list[str] = []  # Los demás archivos, como los adjuntos.
        self.rule_files: list[str] = []  # Los que dicen qué ocultar, como .notasignore.
        self.excluded: list[str] = []  # Lo que oculta un patrón.
        self.problems: dict[str, str] = {}  # Lo que queda fuera por otro motivo, y cuál es.
        self.began = time.time()
        self.exclusions = exclusions
        self._prefix = os.path.join(root, "")
        self._watcher = watcher
        self._only = only
        self._known = known or {}

    def enter(self, folder: str) -> None:
        """Mira todo lo que hay en una carpeta, y en sus subcarpetas."""
        path = self._prefix + folder
        if self._watcher:
            self._watcher.watch(path, folder, folder=True)  # Antes de listar, para no perder nada.
        inside = f"{folder}/" if folder else ""
        with _listing(path) as entries:
            for entry in self._wanted(entries, inside):
                name = inside + entry.name
                try:  # Casi todas las notas siguen igual, y no hace falta saber nada más de ellas.
                    is_same = self._known[name] == signature(entry.stat(follow_symlinks=False))
                except (KeyError, OSError):
                    is_same = False
                if not is_same:
                    self.visit(name, entry)
                    continue
                self.unchanged.append(name)
                if self._watcher:
                    self._watcher.watch(self._prefix + name, name, folder=False)
        if len(self.files) > MAX_NOTES:
            raise NotesError(f"Hay más de {MAX_NOTES} notas. Sirve una subcarpeta.")

    def _wanted(self, entries: Iterable[Entry], inside: str) -> Iterable[Entry]:
        if not self._only:
            return entries
        step = self._only.removeprefix(inside).partition("/")[0]
        return [entry for entry in entries if entry.name == step or is_ignore_file(entry.name)]

    def visit(self, name: str, entry: Entry | None = None) -> None:
        """En Windows, `entry` ya trae del listado el tamaño y la fecha: no hay que abrir nada."""
        if not (entry or os.path.lexists(self._prefix + name)):
            return  # Lo han borrado.
        base = entry.name if entry else name.rpartition("/")[2]
        is_list = is_ignore_file(base) and not os.path.isdir(self._prefix + name)
        if is_list or (base == "config.edn" and f"/{name}".endswith(f"/{LOGSEQ_CONFIG}")):
            self.rule_files.append(name)
        elif base[0] == ".":
            self.others.append(name)
        elif self.exclusions.rules and self.exclusions.match(name):
            self.excluded.append(name)
        else:
            try:
                info = entry.stat(follow_symlinks=False) if entry else os.lstat(self._prefix + name)
                self._classify(name, info)
            except (FileNotFoundError, NotADirectoryError):
                pass  # Lo acaban de borrar.
            except OSError:
                self.problems[name] = "No se puede abrir. Revisa sus permisos y los de su carpeta."

    def _classify(self, name: str, info: os.stat_result) -> None:
        if sys.platform == "win32" and info.st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN:
            return
        is_markdown = name.lower().endswith(SUFFIXES)
        if stat.S_ISREG(info.st_mode) or not (is_link(info) or stat.S_ISDIR(info.st_mode)):
            if not is_markdown:
                self.others.append(name)
                return
            self.files[name] = info
            if self._watcher:
                self._watcher.watch(self._prefix + name, name, folder=False)
        elif f"/{name}".endswith(NOT_NOTES):
            return
        elif is_link(info):
            if is_markdown or os.path.isdir(self._prefix + name):
                self.problems[name] = "Es un enlace y no se sigue. Pon en su lugar una copia."
        elif name.count("/") < MAX_DEPTH:
            self.enter(name)
        else:
            self.problems[name] = f"Está a más de {MAX_DEPTH} niveles. Acércala a la raíz."


def notes_at(root: Path, name: str) -> list[str]:
    """Las notas que hay en una ruta excluida, que puede ser una nota o una carpeta."""
    walk = Walk(root, Exclusions(), None)
    with suppress(NotesError):  # Si son demasiadas, valen las que se han visto.
        walk.visit(name)
    return [*walk.files, *walk.problems]


class Survey(NamedTuple):
    walk: Walk  # En sus `files` están las notas que hay que leer.
    scope: Set[str] | None = None  # Los nombres que se han mirado, o None si son todos.


class Sweep:
    """Sabe qué ha cambiado recorriendo la carpeta en cada llamada."""

    def __init__(self, root: Path, observer: Observer | None = None) -> None:
        self._root = root
        self._observer = observer

    def everything(self, exclusions: Exclusions) -> Survey:
        return self.changed(exclusions, None, {})

    def changed(self, exclusions: Exclusions, only: str | None, known: Signatures) -> Survey:
        walk = Walk(self._root, exclusions, self._observer, only, known)
        with root_errors():
            walk.enter("")
        return Survey(walk, {only} if only else None)

    def missed(self, notes: Iterable[Note]) -> set[str]:
        return {note.name for note in notes if LISTINGS_LAG and not self._is_current(note)}

    def _is_current(self, note: Note) -> bool:
        try:
            info = os.lstat(self._root / note.name)
        except OSError:
            return False
        return (info.st_size, info.st_mtime) == (len(note.data), note.modified)
