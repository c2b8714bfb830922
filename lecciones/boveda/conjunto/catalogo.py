"""Lo que se sabe de una nota al verla entre las demás. Vale hasta que alguna cambia."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, cast

from lecciones.boveda.buscar.indice import Index
from lecciones.boveda.cancelacion import cancellable
from lecciones.boveda.conjunto import diario, nombres
from lecciones.boveda.conjunto.costumbres import Days
from lecciones.boveda.conjunto.enlaces import Links
from lecciones.boveda.disco.aplicaciones import Settings
from lecciones.boveda.disco.carpeta import Folder
from lecciones.boveda.texto.nota import Note

_DOCUMENT = re.compile(rb"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|epub|txt|csv|canvas)\b", re.IGNORECASE)
T = TypeVar("T")


def set_aside_warning(count: int, rows: str = "notas") -> list[str]:
    """El aviso para las filas que se han quitado de una respuesta por estar apartadas."""
    text = (
        f"Se han apartado {count} {rows} de las plantillas o de los archivos excluidos de "
        "Obsidian. Para verlas, pide su carpeta."
    )
    return [text] if count else []


class Catalog:
    """Las notas públicas que hay ahora, con su índice y los ajustes de su aplicación."""

    def __init__(self, folder: Folder, index: Index, apps: Settings) -> None:
        self.folder = folder
        self.notes = folder.notes
        self.index = index
        self.apps = apps
        self.days = Days(self.notes, apps)
        self.version = index.version
        self._inside: dict[str, tuple[str, ...]] = {}
        self._set_aside: dict[tuple[str, ...], set[str]] = {}
        self._derived: dict[object, Any] = {}

    def derived(self, build: Callable[["Catalog"], T]) -> T:
        """Lo que da build(self). Se calcula una vez, y se olvida con este catálogo."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return cast(T, self._derived[build])

    @cached_property
    def by_name(self) -> list[Note]:
        """Todas las notas, por orden alfabético."""
        return sorted(self.notes.values(), key=lambda note: note.name)

    @cached_property
    def links(self) -> Links:
        """Adónde lleva cada enlace."""
        return Links(self.notes, self.apps)

    @cached_property
    def links_documents(self) -> bool:
        """Si alguna nota enlaza un PDF u otro documento."""
        likely = (note for note in cancellable(self.by_name) if _DOCUMENT.search(note.data))
        return any(_DOCUMENT.search(link.key.encode()) for note in likely for link in note.links)

    @cached_property
    def _stems_by_heading(self) -> dict[str, set[str]]:
        stems = defaultdict(set)
        for note in self.notes.values():
            if note.titled_by_heading:
                stems[note.title].add(note.stem)
        return stems

    def find_part(self, typed: str) -> tuple[Note, str]:
        """La nota a la que se refiere un nombre o un día, y su ancla si es «nota#sección»."""
        return diario.find_part(typed, self.links, self.apps, self.days, self.folder.skipped)

    def find(self, typed: str) -> Note:
        """La nota a la que se refiere un nombre o un día."""
        return self.find_part(typed)[0]

    def title(self, note: Note) -> str:
        """Un encabezado con el que empiezan notas distintas es de su plantilla, no su título."""
        if note.titled_by_heading and len(self._stems_by_heading[note.title]) > 1:
            return note.stem
        return note.title

    def inside(self, folder: str) -> tuple[str, ...]:
        """Con qué empieza el nombre de las notas de esa carpeta."""
        if folder.strip() in ("", ".", "/", "./"):
            return ("",)
        if folder not in self._inside:
            found = nombres.find_folder(folder, self.notes)
            self._inside[folder] = tuple(sorted(f"{each}/" for each in found))
        return self._inside[folder]

    def set_aside(self, folder: str = "") -> set[str]:
        """Las plantillas y los archivos excluidos. Quien pide su carpeta sí quiere verlos."""
        inside = self.inside(folder)
        if inside not in self._set_aside:
            entries = self.apps.templates + self.apps.excluded
            entries = [each for each in entries if not (inside[0] and each.covers(inside[0]))]
            within = [name for name in self.notes if name.startswith(inside)] if entries else []
            names = {name for name in within if any(each.covers(name) for each in entries)}
            is_all_that_was_asked = inside[0] and len(names) == len(within)
            self._set_aside[inside] = set() if is_all_that_was_asked else names
        return self._set_aside[inside]

    def left_out(self) -> list[str]:
        """El aviso de que hay notas que no se han podido leer."""
        count = len(self.folder.skipped)
        return [f"Notas o carpetas omitidas: {count}. Mira resumen_boveda."] if count else []
