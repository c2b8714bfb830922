"""Pone en orden unos valores: como fechas, números u horas si lo son, y si no, como textos."""

from collections.abc import Collection, Mapping
from typing import Literal, TypeVar

from lecciones.boveda.texto.fechas import Span
from lecciones.boveda.texto.valores import Value

Kind = Literal["date", "number", "time"]
KINDS: tuple[Kind, ...] = ("date", "number", "time")
NO_PRIORITY = "normal"  # Como en Tasks, una tarea sin prioridad va entre las bajas y las medias.
LEVELS = ("lowest", "low", "baja", NO_PRIORITY, "medium", "media", "high", "alta", "highest")
T = TypeVar("T")


def span_of(value: Value, kind: Kind) -> Span | None:
    """Lo que abarca un valor si se toma como una fecha, como un número o como una hora."""
    spans = {"date": value.date, "number": value.number, "time": value.time}
    return spans[kind]


def best_kind(values: Collection[Value]) -> Kind:
    """«2025» puede ser una fecha o un número: gana lo que puedan ser más valores."""
    return max(KINDS, key=lambda kind: sum(span_of(value, kind) is not None for value in values))


def are_levels(values: Collection[Value]) -> bool:
    """Si todos son prioridades, como «high» o «baja»."""
    return all(value.texts[0] in LEVELS for value in values)


def in_order(values: Mapping[T, Value], descending: bool) -> tuple[list[T], list[T]]:
    """Las filas cuyo valor se puede comparar, y aparte las demás. Las dos listas van en orden."""
    if are_levels(values.values()):
        levels = {row: LEVELS.index(value.texts[0]) for row, value in values.items()}
        return sorted(levels, key=lambda row: levels[row], reverse=descending), []
    kind = best_kind(values.values())
    spans = {row: span for row, value in values.items() if (span := span_of(value, kind))}
    others = [row for row in values if row not in spans]
    return (
        sorted(spans, key=lambda row: spans[row], reverse=descending),
        sorted(others, key=lambda row: values[row].texts[0], reverse=descending),
    )
