"""Corta las listas en páginas, para que ninguna respuesta llene la conversación."""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from typing import Any, TypeVar

from notas_core import NotesError

MAX_LISTED = 200
# Hay clientes que cortan una respuesta larga. Con sus avisos, ninguna pasa de 40 000 caracteres.
BUDGET = 30_000
SIDE_BUDGET = 5_000  # Para una lista que solo acompaña, como las secciones de una nota.

T = TypeVar("T")
Row = TypeVar("Row")
_encode = json.JSONEncoder(ensure_ascii=False, default=vars).encode


def size(value: object) -> int:
    """Los caracteres que ocupa en la respuesta."""
    return len(_encode(value)) + 2


def check(start: int, limit: int = 1, most: int = MAX_LISTED) -> None:
    """Rechaza una página que no se puede dar."""
    if not 1 <= limit <= most:
        raise NotesError(f"limite debe estar entre 1 y {most}. Sigue con desde=siguiente.")
    if start < 0:
        raise NotesError("desde no puede ser negativo. Empieza en 0.")


def take(items: Sequence[T], to_row: Callable[[T], Row], budget: int = BUDGET) -> list[Row]:
    """Las filas que caben, y al menos una, para que la página siguiente avance."""
    rows: list[Row] = []
    for item in items:
        row = to_row(item)
        budget -= size(row)
        if budget < 0 and rows:
            break
        rows.append(row)
    return rows


def together(
    lists: Mapping[str, Any], start: int, limit: int, budget: int
) -> tuple[slice, list[str], int | None]:
    """El mismo tramo de varias listas, sus avisos y el `desde` que sigue en todas."""
    longest = max(map(len, lists.values()))
    across = list(zip_longest(*(items[start : start + limit] for items in lists.values())))
    stop = start + len(take(across, lambda row: row, budget))
    warnings = [
        f"La lista {name} está recortada: van {stop} de {len(items)}. Sigue con desde=siguiente."
        for name, items in lists.items()
        if len(items) > stop
    ]
    return slice(start, stop), warnings + beyond(start, longest), following(stop, longest)


def following(stop: int, total: int) -> int | None:
    """Por dónde empieza la página siguiente, si la hay."""
    return stop if stop < total else None


def beyond(start: int, total: int) -> list[str]:
    """Una página vacía no debe parecer que no hay nada."""
    return [f"desde={start} queda más allá del final: hay {total}."] if start >= total > 0 else []
