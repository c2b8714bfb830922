"""Qué vale cada clave en cada fila. Filtrar, ordenar, sumar y `campos` preguntan todos aquí."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache

from lecciones.boveda.cancelacion import cancellable
from lecciones.boveda.conjunto.catalogo import Catalog
from lecciones.boveda.conjunto.costumbres import habits_of
from lecciones.boveda.conjunto.nombres import near
from lecciones.boveda.disco.patrones import with_folders
from lecciones.boveda.texto import lineas, tareas
from lecciones.boveda.texto.fechas import in_local_zone
from lecciones.boveda.texto.fila import Row
from lecciones.boveda.texto.nota import Note, path_key
from lecciones.boveda.texto.palabras import fold, plain
from lecciones.boveda.texto.valores import Habits, Value, read
from notas_core import NotesError

KEPT_COLUMNS = 16
TAGS = "archivo.etiquetas"
FOLDER = "archivo.carpeta"
MODIFIED = "archivo.modificada"
# Las claves que pone el servidor: las que son un número o una fecha, y las que son nombres.
MEASURES: dict[str, Callable[[Catalog, Note], object]] = {
    MODIFIED: lambda _, note: modified(note),
    "archivo.fecha": lambda catalog, note: catalog.days.period(note),
    "archivo.palabras": lambda _, note: note.word_count,
    "archivo.entrantes": lambda catalog, note: catalog.links.counts.incoming[note.name],
    "archivo.salientes": lambda catalog, note: catalog.links.counts.outgoing[note.name],
    "archivo.rotos": lambda catalog, note: catalog.links.counts.broken[note.name],
}
NAMES: dict[str, Callable[[Catalog, Note], Iterable[str]]] = {
    "archivo.nombre": lambda _, note: [note.name],
    "archivo.titulo": lambda catalog, note: [catalog.title(note)],
    "archivo.enlaza": lambda catalog, note: sorted(set.union(*catalog.links.outgoing(note))),
    "archivo.enlaces_rotos": lambda catalog, note: sorted(catalog.links.outgoing(note)[1]),
}
BUILT_IN = (*MEASURES, *NAMES, TAGS, FOLDER)


def modified(note: Note) -> str:
    """Cuándo cambió por última vez, en la zona horaria de esta máquina, que es la de «hoy»."""
    # fromtimestamp falla en Windows antes de 1970, y en todas partes después del año 9999.
    seconds = min(max(note.modified, -6e10), 2.5e11)
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=int(seconds))
    return in_local_zone(moment).isoformat()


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
def _as_name(name: str) -> Value:
    """Un nombre no es un número aunque lo parezca, y vale también sin extensión ni carpeta."""
    return Value(name, (plain(name), path_key(name), path_key(name).rpartition("/")[2], name))


@lru_cache(maxsize=8192)
def _as_branch(path: str) -> Value:
    """Una etiqueta o una carpeta vale también por las que tiene encima: «a/b» está en «a»."""
    return Value(path, (*reversed(with_folders(plain(path))), *with_folders(f"/{path}")[1:], "/"))


class Keys:
    """Las claves de una bóveda. Lo que calcula vale tanto como su catálogo."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._of_notes: dict[tuple[str, str], list[Value]] = {}
        self._columns: dict[str, dict[Row, list[Value]]] = {}
        self._habits: dict[str, Habits] = {}
        # Cada lista original, por su identidad, y la misma leída con las costumbres de su clave.
        self._reread: dict[tuple[int, str], tuple[list[Value], list[Value]]] = {}
        self._lines: dict[str, dict[str, list[Row]]] = {}
        self._records: dict[str, list[Row]] = {}

    def column(self, rows: Sequence[Row], key: str) -> list[list[Value]]:
        """Los valores de esa clave en cada fila. Se recuerdan los de las últimas claves pedidas."""
        known = {} if key == MODIFIED else self._columns.pop(key, {})
        for row in cancellable([row for row in rows if row not in known]):
            known[row] = self.values(row, key)
        self._columns[key] = known
        if len(self._columns) > KEPT_COLUMNS:
            del self._columns[next(iter(self._columns))]
        return [known[row] for row in rows]

    def values(self, row: Row, key: str) -> list[Value]:
        """La clave va plegada. Las filas que heredan un valor reciben la misma lista."""
        if key == TAGS:
            return [_as_branch(tag) for tag in row.all_tags()]
        if key == MODIFIED:  # No se guarda: puede cambiar sin que cambie el catálogo.
            return self._of_the_note(row.name, key)
        if key in BUILT_IN:
            if (row.name, key) not in self._of_notes:
                self._of_notes[row.name, key] = self._of_the_note(row.name, key)
            return self._of_notes[row.name, key]
        written = row.values(key)
        if (id(written), key) in self._reread:
            return self._reread[id(written), key][1]
        if not any(value.needs_habits for value in written):
            return written
        habits = self.habits(key)
        values = [read(value.written, habits) for value in written]
        self._reread[id(written), key] = written, values
        return values

    def _of_the_note(self, name: str, key: str) -> list[Value]:
        note = self._catalog.notes[name]
        if key == FOLDER:
            return [_as_branch(posixpath.dirname(name) or "/")]
        if key in NAMES:
            return [_as_name(each) for each in NAMES[key](self._catalog, note)]
        measure = MEASURES[key](self._catalog, note)
        return [] if measure is None else [read(str(measure))]

    def has(self, row: Row, key: str) -> bool:
        """Si tiene algún valor. Con «autores.nombre» también se tiene «autores»."""
        return bool(self.values(row, key)) or row.has_key_below(key)

    def habits(self, key: str) -> Habits:
        """Cómo se escribe esa clave. Una plantilla no cuenta: sus valores son de relleno."""
        if key not in self._habits:
            apart = self._catalog.set_aside()
            notes = [note for note in self._catalog.by_name if note.name not in apart]
            lists = {id(own): own for row in _with_tasks(notes) if (own := row.values(key))}
            values = {value for own in lists.values() for value in own}
            self._habits[key] = habits_of(values, self._catalog.apps)
        return self._habits[key]

    def lines(self, key: str) -> dict[str, list[Row]]:
        """Las filas de cada nota que tiene esa clave: una por cada línea en que está escrita."""
        if key not in self._lines:
            notes = [note for note in cancellable(self._catalog.by_name) if note.own_values(key)]
            splits = {n.name: lineas.Split(n, key) for n in cancellable(notes) if b"::" in n.data}
            companions = set().union(*(split.companions() for split in splits.values()))
            rows = {name: split.rows(companions) for name, split in cancellable(splits.items())}
            self._lines[key] = {note.name: rows.get(note.name) or [note] for note in notes}
        return self._lines[key]

    def records(self, note: Note) -> list[Row]:
        """Lo que dice una nota de sí misma, y cada línea suya que habla de otra cosa."""
        if note.name not in self._records:
            self._records[note.name] = lineas.records(note)
        return self._records[note.name]

    @cached_property
    def _of_all_notes(self) -> dict[str, str]:
        return _names(self._catalog.by_name)

    @cached_property
    def _of_all_tasks(self) -> dict[str, str]:
        return _names(task for note in self._catalog.by_name for task in note.tasks)

    def spelling(self, typed: str) -> str:
        """Una clave tal como se escribe en las notas, si la tiene alguna."""
        return self._of_all_notes.get(fold(typed), typed)

    def unknown(self, typed: str, of_tasks: bool) -> list[str]:
        """El aviso para una clave que no tiene ninguna fila."""
        key = fold(typed)
        built_in = [*BUILT_IN, *tareas.KEYS] if of_tasks else list(BUILT_IN)
        if key in built_in:
            return []
        known = self._of_all_notes | self._of_all_tasks if of_tasks else self._of_all_notes
        if key in known or any(other.startswith(f"{key}.") for other in known):
            return []
        if key.startswith("archivo."):
            raise NotesError(f"No existe la clave {typed}. Hay: {', '.join(built_in)}.")
        hint = near(key, [*known.values(), *built_in])
        return [f"Ninguna nota tiene la propiedad «{typed}».{hint}"]


def _with_tasks(notes: Iterable[Note]) -> Iterable[Row]:
    return (row for note in cancellable(notes) for row in (note, *note.tasks))


def _names(rows: Iterable[Row]) -> dict[str, str]:
    return {fold(name): name for name in columns(rows)}
