"""Lo que se sabe de una nota al verla entre las demás. Vale hasta que alguna cambia."""

import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache

from lecciones.boveda.buscar.indice import Index
from lecciones.boveda.cancelacion import cancellable
from lecciones.boveda.conjunto import nombres
from lecciones.boveda.conjunto.enlaces import Links
from lecciones.boveda.disco.aplicaciones import Settings
from lecciones.boveda.disco.carpeta import Folder
from lecciones.boveda.texto import tareas
from lecciones.boveda.texto.fila import Row
from lecciones.boveda.texto.nota import Note, path_key
from lecciones.boveda.texto.palabras import fold, plain
from lecciones.boveda.texto.valores import Value, read
from notas_core import NotesError

_DOCUMENT = re.compile(rb"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|epub|txt|csv|canvas)\b", re.IGNORECASE)
# Las claves que pone el servidor: las que son un número o una fecha, y las que son nombres.
MEASURES: dict[str, Callable[["Catalog", Note], object]] = {
    "archivo.modificada": lambda _, note: _local_time(note),
    "archivo.fecha": lambda _, note: note.day,
    "archivo.palabras": lambda _, note: note.word_count,
    "archivo.entrantes": lambda catalog, note: catalog.links.counts.incoming[note.name],
    "archivo.salientes": lambda catalog, note: catalog.links.counts.outgoing[note.name],
    "archivo.rotos": lambda catalog, note: catalog.links.counts.broken[note.name],
}
NAMES: dict[str, Callable[["Catalog", Note], Iterable[str]]] = {
    "archivo.nombre": lambda _, note: [note.name],
    "archivo.titulo": lambda catalog, note: [catalog.title(note)],
    "archivo.enlaza": lambda catalog, note: sorted(set.union(*catalog.links.outgoing(note))),
    "archivo.enlaces_rotos": lambda catalog, note: sorted(catalog.links.outgoing(note)[1]),
}


def modified(note: Note) -> datetime:
    # fromtimestamp falla en Windows antes de 1970, y en todas partes después del año 9999.
    seconds = min(max(note.modified, -6e10), 2.5e11)
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=int(seconds))


def _local_time(note: Note) -> str:
    """En la hora de esta máquina, que es la de «hoy»."""
    moment = modified(note)
    if 1971 < moment.year < 3000:  # Fuera de estos años, Windows no sabe convertirla.
        moment = moment.astimezone()
    return moment.isoformat()


def near(wanted: str, known: Iterable[str]) -> str:
    """Una frase con lo más parecido a algo que no existe o, si nada lo es, con lo primero."""
    by_fold = {fold(each): each for each in known}
    wanted = fold(wanted)
    close = [key for key in by_fold if len(wanted) > 2 and wanted in key][:3]
    close += difflib.get_close_matches(wanted, by_fold, n=3, cutoff=0.6)
    if close:
        return f" Se parecen: {', '.join(by_fold[key] for key in dict.fromkeys(close))}."
    return f" Hay, entre otras: {', '.join(list(by_fold.values())[:5])}." if by_fold else ""


def set_aside_warning(count: int, rows: str = "notas") -> list[str]:
    """El aviso para las filas que se han quitado de una respuesta por estar apartadas."""
    text = (
        f"Se han apartado {count} {rows} de las plantillas o de los archivos excluidos de "
        "Obsidian. Para verlas, pide su carpeta."
    )
    return [text] if count else []


def columns(rows: Iterable[Row]) -> dict[str, list[list[Value]]]:
    """Los valores de cada clave, desde la más usada. Se escribe como en la primera fila."""
    names: dict[str, str] = {}
    found = defaultdict(list)
    for row in cancellable(rows):
        for key, (name, values) in row.fields.items():
            if values:
                found[names.setdefault(key, name)].append(values)
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


@lru_cache(maxsize=8192)
def as_name(name: str) -> Value:
    """Un nombre no es un número aunque lo parezca, y vale también sin extensión ni carpeta."""
    return Value(name, (plain(name), path_key(name), path_key(name).rpartition("/")[2], name))


class Catalog:
    def __init__(self, folder: Folder, index: Index, apps: Settings) -> None:
        self.folder = folder
        self.notes = folder.notes
        self.index = index
        self.apps = apps
        self.version = index.version
        self._set_aside: dict[tuple[str, ...], set[str]] = {}

    @cached_property
    def by_name(self) -> list[Note]:
        return sorted(self.notes.values(), key=lambda note: note.name)

    @cached_property
    def links(self) -> Links:
        return Links(self.notes, self.apps)

    @cached_property
    def _keys(self) -> dict[str, str]:
        return {fold(name): name for name in columns(self.by_name)}

    @cached_property
    def _task_keys(self) -> dict[str, str]:
        tasks = (task for note in self.by_name for task in note.tasks)
        return {fold(name): name for name in columns(tasks)}

    @cached_property
    def tags(self) -> list[str]:
        """De la más usada a la que menos."""
        counts = Counter(tag for note in cancellable(self.by_name) for tag in note.tags)
        return [tag for tag, _ in counts.most_common()]

    @cached_property
    def links_documents(self) -> bool:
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
        """La nota a la que se refiere un nombre, y su ancla si es «nota#sección»."""
        return nombres.find_part(typed, self.links, self.folder.skipped)

    def find(self, typed: str) -> Note:
        return self.find_part(typed)[0]

    def title(self, note: Note) -> str:
        """Un encabezado con el que empiezan notas distintas es de su plantilla, no su título."""
        if note.titled_by_heading and len(self._stems_by_heading[note.title]) > 1:
            return note.stem
        return note.title

    def values(self, row: Row, key: str) -> list[Value]:
        """Filtrar, ordenar y `campos` preguntan todos aquí, con la clave ya plegada."""
        if key in NAMES:
            return [as_name(name) for name in NAMES[key](self, self.notes[row.name])]
        if key in MEASURES:
            measure = MEASURES[key](self, self.notes[row.name])
            return [] if measure is None else [read(str(measure))]
        return row.values(key)

    def unknown(self, typed: str, of_tasks: bool) -> list[str]:
        """El aviso para una clave que no tiene ninguna fila."""
        key, built_in = fold(typed), [*MEASURES, *NAMES, *(tareas.KEYS if of_tasks else ())]
        if key in built_in or key in self._keys or (of_tasks and key in self._task_keys):
            return []
        if key.startswith("archivo."):
            raise NotesError(f"No existe la clave {typed}. Hay: {', '.join(built_in)}.")
        known = [*self._keys.values(), *(self._task_keys.values() if of_tasks else ()), *built_in]
        return [f"Ninguna nota tiene la propiedad «{typed}».{near(key, known)}"]

    def inside(self, folder: str) -> tuple[str, ...]:
        """Con qué empieza el nombre de las notas de esa carpeta."""
        if folder.strip() in ("", ".", "/", "./"):
            return ("",)
        return tuple(sorted(f"{found}/" for found in nombres.find_folder(folder, self.notes)))

    def set_aside(self, folder: str = "") -> set[str]:
        """Las plantillas y los archivos excluidos. Quien pide su carpeta sí quiere verlos."""
        inside = self.inside(folder)
        if inside not in self._set_aside:
            entries = self.apps.templates + self.apps.set_aside()
            entries = [each for each in entries if not (inside[0] and each.covers(inside[0]))]
            within = [name for name in self.notes if name.startswith(inside)] if entries else []
            names = {name for name in within if any(each.covers(name) for each in entries)}
            is_all_that_was_asked = inside[0] and len(names) == len(within)
            self._set_aside[inside] = set() if is_all_that_was_asked else names
        return self._set_aside[inside]

    def left_out(self) -> list[str]:
        count = len(self.folder.skipped)
        return [f"Notas o carpetas omitidas: {count}. Mira resumen_boveda."] if count else []
