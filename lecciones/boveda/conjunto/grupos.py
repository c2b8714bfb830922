"""Reparte unas filas en grupos, según el valor de una clave o el periodo en que cae su fecha."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date

from lecciones.boveda.cancelacion import cancellable
from lecciones.boveda.conjunto import avisos, orden
from lecciones.boveda.conjunto.claves import BUILT_IN
from lecciones.boveda.conjunto.filtros import Table
from lecciones.boveda.texto.fechas import DAY, Span, day_at
from lecciones.boveda.texto.fila import Row
from lecciones.boveda.texto.palabras import fold
from lecciones.boveda.texto.sintaxis import label
from lecciones.boveda.texto.valores import Value, forms, in_digits
from notas_core import NotesError

MAX_MEMBERSHIPS = 2_000_000  # Mil tareas en una nota de mil enlaces ya son un millón.
PERIODS: dict[str, Callable[[date], str]] = {
    "dia": date.isoformat,
    "semana": lambda day: f"{day.isocalendar().year:04}-W{day.isocalendar().week:02}",
    "mes": lambda day: day.isoformat()[:7],
    fold("año"): lambda day: day.isoformat()[:4],
}
PERIODS |= dict.fromkeys(["ano", "anio"], PERIODS[fold("año")])  # Por si falta la eñe.
UNIT = "unidad"


@dataclass(eq=False)
class Group:
    """Las filas que comparten un valor. El grupo de las que no tienen ninguno no tiene nombre."""

    name: str | None
    place: Span | None = None  # Su sitio entre los demás, si es un número o una fecha.
    rows: list[Row] = field(default_factory=list)


class Grouping:
    """Una manera de agrupar, como «tipo» o «archivo.fecha:mes»."""

    def __init__(self, table: Table, typed: str) -> None:
        name, _, part = typed.partition(":")
        self._part = fold(part.strip())
        if ":" in typed and self._part not in (*PERIODS, UNIT):
            raise NotesError(
                "Tras los dos puntos de por va dia, semana, mes, año o unidad, como en "
                '"archivo.fecha:mes".'
            )
        self._table = table
        self._name = label(name.strip())
        self._key = table.key(name)
        self._groups: dict[object, Group] = {}
        self._without_value = Group(None)
        self._odd: list[Value] = []

    def split(self, rows: Sequence[Row]) -> list[Group]:
        """Los grupos que tienen alguna fila. Lo que haya que avisar queda en la tabla."""
        column = self._table.keys.column(rows, self._key)
        if sum(map(len, column)) > MAX_MEMBERSHIPS:
            raise NotesError(f"{self._name} tiene demasiados valores por fila. Añade un filtro.")
        values = list(dict.fromkeys(value for own in column for value in own))
        kind = _common_kind(values)
        group_of = {value: self._group(value, kind) for value in cancellable(values)}
        in_several = 0
        for row, own in cancellable(zip(rows, column, strict=True)):
            groups = {group for value in own if (group := group_of[value])}
            in_several += len(groups) > 1
            for group in groups or [self._without_value]:
                group.rows.append(row)
        self._table.warnings += self._warnings(values, in_several)
        return [group for group in [*self._groups.values(), self._without_value] if group.rows]

    def _warnings(self, values: list[Value], in_several: int) -> Iterable[str]:
        if in_several:
            yield (
                f"Filas que cuentan en varios grupos, porque tienen más de un valor en "
                f"{self._name}: {in_several}. En general cuentan una sola vez."
            )
        problem = f"Valores de {self._name} que no caen en un solo periodo"
        yield from avisos.not_understood(self._odd, problem, "Van en el grupo sin nombre.")
        yield from avisos.about_a_key(self._name, values, mind_units=False)

    def _group(self, value: Value, kind: orden.Kind | None) -> Group | None:
        if self._part == UNIT:
            return self._named(value.unit) if value.unit else None
        if self._part:
            return self._period(value)
        span = orden.span_of(value, kind) if kind else None
        if span and kind and not (kind == "number" and _is_a_code(value)):
            group = Group(_canonical(value, kind, span), span)
            return self._groups.setdefault((span, value.unit), group)
        shown = value.written if self._key in BUILT_IN else forms(value.written)[0]
        return self._groups.setdefault(value.texts[0], Group(label(shown)))

    def _named(self, name: str, place: Span | None = None) -> Group:
        return self._groups.setdefault(name, Group(name, place))

    def _period(self, value: Value) -> Group | None:
        if value.date:
            first, last = (PERIODS[self._part](day_at(end)) for end in value.date)
            if first == last:
                return self._named(first, value.date)
        self._odd.append(value)
        return None


def _common_kind(values: list[Value]) -> orden.Kind | None:
    """Solo van en orden si casi todos son números o fechas: «1984» también puede ser un título."""
    kind = orden.best_kind(values)
    count = sum(orden.span_of(value, kind) is not None for value in values)
    return kind if 2 * count >= len(values) else None


def _is_a_code(value: Value) -> bool:
    """La versión "1.10" no es la 1.1, pero un "7" entre comillas sigue siendo el 7."""
    return bool(value.is_code and value.number and in_digits(value.number.low) != value.texts[0])


def _canonical(value: Value, kind: orden.Kind, span: Span) -> str:
    """Un solo nombre para «7» y «7,0», o para «2026-03-05» y «5 de marzo de 2026»."""
    if kind == "number":
        return f"{in_digits(span.low)} {value.unit}".strip()
    if kind == "date" and span.high - span.low + 1 == DAY:
        return day_at(span.low).isoformat()
    return label(forms(value.written)[0])
