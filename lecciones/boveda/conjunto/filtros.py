"""Una sola manera de elegir filas, de ordenarlas y de añadirles campos, para toda herramienta."""

from collections.abc import Sequence
from typing import TypeVar

from lecciones.boveda.buscar import descartes
from lecciones.boveda.cancelacion import cancellable
from lecciones.boveda.conjunto import avisos, orden
from lecciones.boveda.conjunto.catalogo import Catalog, set_aside_warning
from lecciones.boveda.conjunto.claves import BUILT_IN, MODIFIED, Keys
from lecciones.boveda.conjunto.condiciones import Condition, parse
from lecciones.boveda.conjunto.peticion import Conditions, Request, check_sizes
from lecciones.boveda.texto.fila import Row
from lecciones.boveda.texto.nota import Note
from lecciones.boveda.texto.palabras import fold
from lecciones.boveda.texto.sintaxis import label
from lecciones.boveda.texto.tareas import SYNONYMS, Task
from lecciones.boveda.texto.valores import Value, read
from notas_core import NotesError

MAX_FIELD_CHARS = 2000
BY_RELEVANCE = ("", "relevancia")
ORDERS = {"nombre": "archivo.nombre", "titulo": "archivo.titulo", "recientes": MODIFIED}
# Qué valores de «hecha» entran en cada estado.
STATES = {"pendientes": [False], "vencidas": [False], "hechas": [True], "todas": [False, True]}
ABOUT_STATE = ("marca", "cancelled", *SYNONYMS["terminada"])  # Preguntan también por las hechas.
R = TypeVar("R", bound=Row)


class Table:
    """Las filas de una respuesta. Apunta en `warnings` lo que no ha podido aplicar."""

    def __init__(self, catalog: Catalog, request: Request, rows: str = "notas") -> None:
        check_sizes(request.fields, "campos")
        check_sizes([request.order], "El orden")
        self._catalog = catalog
        self._request = request
        self._rows = rows  # Cómo se llaman en los avisos.
        self.keys = catalog.derived(Keys)
        asked = Conditions(catalog, request)
        self.conditions = asked.all
        self.warnings = asked.warnings
        self.set_aside = set().union(*map(catalog.set_aside, asked.folders or [""]))
        self._fields = {label(name): self.key(name) for name in request.fields if name.strip()}

    @property
    def is_filtered(self) -> bool:
        """Si la petición descarta alguna fila."""
        return bool(self.conditions or self._request.without.strip())

    def key(self, typed: str) -> str:
        """La clave plegada. Si no la tiene ninguna fila, se avisa."""
        self.warnings += self.keys.unknown(label(typed.strip()), self._rows == "tareas")
        return fold(typed.strip())

    def select(self, rows: list[R]) -> list[R]:
        """Las que cumplen los filtros y no están apartadas."""
        passing = self.meeting(rows)
        kept = [row for row in passing if row.name not in self.set_aside]
        self.warnings += set_aside_warning(len(passing) - len(kept), self._rows)
        return kept

    def tasks(self, state: str | None) -> list[Task]:
        """Las tareas en ese estado que cumplen los filtros."""
        keys = {condition.key for condition in self.conditions}
        state = state or ("pendientes" if keys.isdisjoint(ABOUT_STATE) else "todas")
        if state not in STATES:
            raise NotesError(f"estado debe ser uno de estos valores: {', '.join(STATES)}.")
        if state == "vencidas":
            self.conditions.append(parse("vence<hoy"))
        settings = self._catalog.apps.tasks
        inside = self._catalog.inside(self._request.folder)
        notes = [note for note in self._catalog.by_name if note.name.startswith(inside)]
        boxes = [task for note in cancellable(notes) for task in note.tasks]
        boxes = self.select([box for box in boxes if settings.is_done(box.mark) in STATES[state]])
        found = [box for box in boxes if settings.is_task(box.mark, box.first_line)]
        if others := len(boxes) - len(found):
            self.warnings.append(f"Casillas que no son tareas, por los ajustes de Tasks: {others}.")
        if keys.difference(BUILT_IN) and not found and state != "todas":
            looked_at = f"Solo se han mirado las tareas {state}."
            self.warnings.append(f'{looked_at} Hay también estado="todas".')
        return found

    def meeting(self, rows: list[R]) -> list[R]:
        """Las que cumplen los filtros, aunque estén apartadas."""
        for condition in self.conditions:
            self.key(condition.name)
            rows = self._meeting(condition, rows)
        if self._request.without.strip():
            rows = descartes.without(rows, self._request.without, self._catalog.index)
        self._check_lines(rows)
        return rows

    def _meeting(self, condition: Condition, rows: list[R]) -> list[R]:
        if not condition.operator:
            return [row for row in cancellable(rows) if self._holds(condition, row)]
        column = self.keys.column(rows, condition.key)
        # Mil tareas pueden heredar una misma lista de mil valores: se compara una sola vez.
        shared = {id(values): values for values in column}
        verdicts = {at: condition.test(values) for at, values in cancellable(shared.items())}
        results = [verdicts[id(values)] for values in column]
        counted = [at for at, row in enumerate(rows) if row.name not in self.set_aside]
        self.warnings += avisos.about_a_condition(
            condition, [column[at] for at in counted], [results[at] for at in counted], self._rows
        )
        return [row for row, result in zip(rows, results, strict=True) if result]

    def _holds(self, condition: Condition, row: Row) -> bool:
        if condition.operator:
            return bool(condition.test(self.keys.values(row, condition.key)))
        return self.keys.has(row, condition.key) != condition.is_negated

    def _check_lines(self, rows: Sequence[Row]) -> None:
        """Una nota cumple «tipo=comida» y «gasto>50» aunque cada cosa esté en un gasto distinto."""
        written = [condition for condition in self.conditions if condition.key not in BUILT_IN]
        notes = [row for row in rows if isinstance(row, Note) and b"::" in row.data]
        if len(written) < 2 or not notes:
            return

        def meets_all(record: Row) -> bool:
            return all(self._holds(condition, record) for condition in written)

        records = {note.name: self.keys.records(note) for note in cancellable(notes)}
        mixed = [name for name, own in records.items() if not any(map(meets_all, own))]
        if mixed:
            self.warnings.append(
                f"Notas en que las condiciones se cumplen en líneas distintas: {len(mixed)}, como "
                f"{mixed[0]}. Para mirar cada línea por separado, usa calcular con un valor."
            )

    def sort(self, rows: list[R]) -> list[R]:
        """Ordena por el primer valor de una clave. Las filas que no la tienen van al final."""
        order = self._request.order.strip()
        typed = order.lstrip("-+ ")
        if fold(typed) in BY_RELEVANCE:
            return rows
        descending = order.startswith("-") != (fold(typed) == "recientes")
        key = self.key(ORDERS.get(fold(typed), typed))
        # Los dos órdenes de cada día no necesitan interpretar ningún valor.
        if key == "archivo.nombre":
            return sorted(rows, key=lambda row: row.name, reverse=descending)
        if key == MODIFIED:
            notes = self._catalog.notes
            return sorted(rows, key=lambda row: notes[row.name].modified, reverse=descending)

        firsts = self._first_values(rows, key)
        ordered, others = orden.in_order(firsts, descending)
        self.warnings += avisos.about_a_key(label(typed), set(firsts.values()))
        odd = [firsts[row] for row in others if ordered or firsts[row].readings]
        problem = f"Valores de {label(typed)} que no se han podido comparar"
        self.warnings += avisos.not_understood(odd, problem, "Van detrás.")
        return ordered + others + [row for row in rows if row not in firsts]

    def _first_values(self, rows: list[R], key: str) -> dict[R, Value]:
        column = zip(rows, self.keys.column(rows, key), strict=True)
        firsts = {row: own[0] for row, own in column if own}
        if self._rows == "tareas" and orden.are_levels(firsts.values()):
            return {row: firsts.get(row, read(orden.NO_PRIORITY)) for row in rows}
        return firsts

    def report(self) -> list[str]:
        """Todos los avisos, sin repetir."""
        return list(dict.fromkeys(self.warnings + self._catalog.left_out()))

    def fields(self, row: Row) -> dict[str, list[str]]:
        """Los `campos` de una fila."""
        return {name: _bounded(self.keys.values(row, key)) for name, key in self._fields.items()}


def _bounded(values: list[Value]) -> list[str]:
    kept: list[str] = []
    room = MAX_FIELD_CHARS
    for value in values:
        if len(value.written) + 3 > room:
            return [*kept, f"{value.written[: max(room, 0)]}… (sigue en la nota)"]
        kept.append(value.written)
        room -= len(value.written) + 3
    return kept
