"""Una sola manera de elegir filas, de ordenarlas y de añadirles campos, para toda herramienta."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple, TypedDict, TypeVar

from lecciones.boveda.buscar.busqueda import having_any
from lecciones.boveda.cancelacion import cancellable
from lecciones.boveda.conjunto.catalogo import Catalog, near
from lecciones.boveda.conjunto.condiciones import Condition
from lecciones.boveda.conjunto.nombres import MAX_NAME
from lecciones.boveda.texto.fila import Row, is_within
from lecciones.boveda.texto.nota import Note
from lecciones.boveda.texto.palabras import fold
from lecciones.boveda.texto.sintaxis import label
from lecciones.boveda.texto.valores import Value
from notas_core import NotesError

MAX_ITEMS = 10  # Condiciones en donde, y claves en campos.
MAX_FIELD_CHARS = 2000
BY_RELEVANCE = ("", "relevancia")
ORDERS = {"nombre": "archivo.nombre", "titulo": "archivo.titulo", "recientes": "archivo.modificada"}
# Los dos órdenes de cada día no necesitan interpretar ningún valor.
_DIRECT = {"archivo.nombre": attrgetter("name"), "archivo.modificada": attrgetter("modified")}
_LEVELS = ("lowest", "low", "baja", "normal", "medium", "media", "high", "alta", "highest")
R = TypeVar("R", bound=Row)


class Filters(TypedDict, total=False):
    """Los argumentos con nombre que aceptan Vault.listing, Vault.search y Vault.tasks."""

    tag: str
    prop: str
    where: Sequence[str]
    without: str
    order: str
    fields: Sequence[str]


class Request(NamedTuple):
    """Una petición entera: la carpeta, la página y los filtros, con sus valores por defecto."""

    folder: str = ""
    start: int = 0
    limit: int = 1
    tag: str = ""
    prop: str = ""
    where: Sequence[str] = ()
    without: str = ""
    order: str = ""
    fields: Sequence[str] = ()


def _property(typed: str) -> Condition:
    """`propiedad` admite cualquier valor tras el «=», aunque parezca un operador."""
    try:
        return Condition(typed)
    except NotesError:
        key, equals, value = typed.partition("=")
        if not equals or key.endswith(("<", ">", "!")):
            raise
        return Condition(f'{key}="{value.strip()}"')


def _check(items: Sequence[str], name: str) -> None:
    if len(items) > MAX_ITEMS:
        raise NotesError(f"{name} admite {MAX_ITEMS} elementos como mucho.")
    if any(len(item) > MAX_NAME for item in items):
        raise NotesError(f"{name} pasa de {MAX_NAME} caracteres.")


class Table:
    """Las notas o las tareas de una respuesta. Apunta en `warnings` lo que no ha podido aplicar."""

    def __init__(self, catalog: Catalog, request: Request, rows: str = "notas") -> None:
        _check(request.where, "donde")
        _check(request.fields, "campos")
        _check([request.tag, request.prop, request.order], "El filtro o el orden")
        self._catalog, self._request, self._rows = catalog, request, rows
        self.warnings: list[str] = []
        self.conditions = [Condition(typed) for typed in request.where if typed.strip()]
        self.conditions += [_property(request.prop)] if request.prop.strip() else []
        self._keys = {label(name): self._key(name) for name in request.fields if name.strip()}

    def _key(self, typed: str) -> str:
        self.warnings += self._catalog.unknown(label(typed.strip()), self._rows == "tareas")
        return fold(typed.strip())

    def notes(self) -> list[Note]:
        """Las que dejan `carpeta`, `etiqueta` y `sin`."""
        catalog, request = self._catalog, self._request
        inside = catalog.inside(request.folder)
        notes = [note for note in catalog.by_name if note.name.startswith(inside)]
        if request.tag.strip():
            fitting = {tag for tag in catalog.tags if is_within(tag, request.tag)}
            notes = [note for note in notes if not fitting.isdisjoint(note.tags)]
            if not fitting:
                tag = label(request.tag.strip(" #"))
                hint = near(tag, catalog.tags)
                self.warnings.append(f"Ninguna nota tiene la etiqueta «{tag}».{hint}")
        if request.without.strip():
            unwanted = having_any(request.without, catalog.index)
            notes = [note for note in notes if note.name not in unwanted]
        return notes

    def meeting(self, rows: list[R]) -> list[R]:
        for condition in self.conditions:
            key = self._key(condition.key)
            if key == "archivo.enlaza" and condition.operator == "=":
                condition.choices = [self._linked(target) for target in condition.choices]
            column = [self._catalog.values(row, key) for row in cancellable(rows)]
            self.warnings += condition.doubts(column, self._rows)
            rows = [row for row, values in zip(rows, column, strict=True) if condition.test(values)]
        return rows

    def _linked(self, target: Value) -> Value:
        """La nota que se llama así. Si no hay una, se avisa y se compara con lo escrito."""
        try:
            name = self._catalog.find(target.written).name
        except NotesError as error:
            self.warnings.append(f"{label(target.written)}: {error}")
            return Value(target.written, target.texts)
        return Value(name, (name,))

    def sort(self, rows: list[R]) -> list[R]:
        """Ordena por el primer valor de una clave. Las filas que no la tienen van al final."""
        catalog, order = self._catalog, self._request.order.strip()
        typed = order.lstrip("-+ ")
        if fold(typed) in BY_RELEVANCE:
            return rows
        descending = order.startswith("-") != (fold(typed) == "recientes")
        key = self._key(ORDERS.get(fold(typed), typed))
        if direct := _DIRECT.get(key):
            return sorted(rows, key=lambda row: direct(catalog.notes[row.name]), reverse=descending)
        firsts = {row: own[0] for row in cancellable(rows) if (own := catalog.values(row, key))}
        # «2025» puede ser una fecha o un número: gana lo que puedan ser más valores.
        kinds = [attrgetter(kind) for kind in ("date", "number", "time")]
        kind = max(kinds, key=lambda kind: sum(bool(kind(value)) for value in firsts.values()))
        spans = {row: kind(own) for row, own in firsts.items() if kind(own)}
        texts = {row: own.texts[0] for row, own in firsts.items() if row not in spans}
        if spans and texts:
            odd = f"Valores de {label(typed)} que no se han podido comparar: {len(texts)}."
            self.warnings.append(f"{odd} Van detrás.")
        ordered = sorted(spans, key=lambda row: spans[row], reverse=descending)
        rank = _LEVELS.index if set(texts.values()) <= set(_LEVELS) else str  # Son prioridades.
        ordered += sorted(texts, key=lambda row: rank(texts[row]), reverse=descending)
        return ordered + [row for row in rows if row not in firsts]

    def report(self) -> list[str]:
        return list(dict.fromkeys(self.warnings + self._catalog.left_out()))

    def fields(self, row: Row) -> dict[str, list[str]]:
        return {name: _bounded(self._catalog.values(row, key)) for name, key in self._keys.items()}


def _bounded(values: list[Value]) -> list[str]:
    kept: list[str] = []
    room = MAX_FIELD_CHARS
    for text in (value.written for value in values):
        if len(text) + 3 > room:
            return [*kept, f"{text[: max(room, 0)]}… (sigue en la nota)"]
        kept.append(text)
        room -= len(text) + 3
    return kept
