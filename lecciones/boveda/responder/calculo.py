"""La respuesta de calcular: cuenta filas y suma sus valores, con decimales exactos."""

import decimal
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from lecciones.boveda import respuestas
from lecciones.boveda.cancelacion import cancellable
from lecciones.boveda.conjunto import avisos
from lecciones.boveda.conjunto.catalogo import Catalog
from lecciones.boveda.conjunto.claves import BUILT_IN
from lecciones.boveda.conjunto.filtros import Table
from lecciones.boveda.conjunto.grupos import Group, Grouping
from lecciones.boveda.conjunto.peticion import Request, check_sizes
from lecciones.boveda.responder import paginas
from lecciones.boveda.texto.fila import Row
from lecciones.boveda.texto.palabras import fold
from lecciones.boveda.texto.sintaxis import label
from lecciones.boveda.texto.valores import Value, in_digits
from notas_core import NotesError

GROUPS = 50
FIRST_PAGE = 4_400  # Con sus avisos, menos de 6000 caracteres.
EXACT = decimal.Context(prec=200)  # Más cifras de las que caben en un valor: sumar no redondea.
MEAN = decimal.Context(prec=10)
Figures = respuestas.Sum | respuestas.Count


class Question(NamedTuple):
    """Qué se suma, por qué se agrupa y cuáles son las filas."""

    value: str
    by: str
    of: str
    state: str | None
    is_first_look: bool  # Si no se ha pedido una página ni un tamaño.


Amounts = Mapping[Row, list[Value]]  # Los valores de cada fila que son un número.


def calculate(catalog: Catalog, question: Question, request: Request) -> respuestas.Totals:
    """Una página de grupos, y las cifras de todas las filas juntas."""
    paginas.check(request.start, request.limit)
    check_sizes([question.value, question.by], "valor o por")
    table, rows = _rows(catalog, question, request)
    amounts = None
    if question.value.strip():
        amounts = _amounts(table, rows, label(question.value.strip()))
        rows = list(amounts)
    everything = Group(None, rows=rows)
    if question.by.strip():
        groups = Grouping(table, question.by).split(rows)
    else:
        groups = [everything] if rows else []

    figures = {group: _figures(group, amounts) for group in cancellable(groups)}
    groups.sort(key=lambda group: _place(group, figures[group]))
    budget = FIRST_PAGE if question.is_first_look else paginas.BUDGET
    wanted = groups[request.start : request.start + request.limit]
    page = paginas.take(wanted, lambda group: figures[group], budget)
    return respuestas.Totals(
        grupos=page,
        general=_figures(everything, amounts),
        total=len(groups),
        siguiente=paginas.following(request.start + len(page), len(groups)),
        avisos=table.report() + paginas.beyond(request.start, len(groups)),
    )


def _rows(catalog: Catalog, question: Question, request: Request) -> tuple[Table, list[Row]]:
    """Las tareas, las notas o, si el valor está escrito en líneas, cada una de esas líneas."""
    source = fold(question.of.strip()) or "notas"
    if source not in ("notas", "tareas"):
        raise NotesError('de debe ser "notas" o "tareas".')
    if source == "tareas":
        table = Table(catalog, request, "tareas")
        return table, list(table.tasks(question.state))
    if question.state:
        raise NotesError('estado solo vale con de="tareas". Para una propiedad, usa donde.')
    key = fold(question.value.strip())
    table = Table(catalog, request, "filas" if key else "notas")
    lines = table.keys.lines(key) if key and key not in BUILT_IN else {}
    rows = [row for note in catalog.by_name for row in lines.get(note.name, [note])]
    return table, table.select(rows)


def _amounts(table: Table, rows: Sequence[Row], name: str) -> Amounts:
    """Los números de cada fila que tiene alguno. Lo demás queda fuera, y se avisa."""
    key = table.key(name)
    column = {row: own for row, own in zip(rows, table.keys.column(rows, key), strict=True) if own}
    shared = {id(own): own for own in column.values()}
    odd = [value for own in shared.values() for value in own if not value.number]
    amounts = column
    if odd:
        numbers = {row: [value for value in own if value.number] for row, own in column.items()}
        amounts = {row: own for row, own in numbers.items() if own}

    problem = f"Valores de {name} que no son un número"
    table.warnings += avisos.not_understood(odd, problem, "Quedan fuera.")
    if missing := len(rows) - len(column):
        table.warnings.append(f"Filas que no cuentan, porque no tienen {name}: {missing}.")
    if len(shared) < len(column):
        table.warnings.append(f"Varias filas heredan un mismo valor de {name}: cuenta en cada una.")
    table.warnings += _about_units(name, [each for own in amounts.values() for each in own])
    return amounts


def _numbers(values: list[Value]) -> list[Decimal | int]:
    return [value.number.low for value in values if value.number]


def _about_units(name: str, amounts: list[Value]) -> Iterator[str]:
    counts = Counter(amount.unit for amount in amounts)
    units = [unit for unit, _ in counts.most_common() if unit]
    if len(units) > 1:
        sums = [_sum_in(unit, amounts) for unit, _ in counts.most_common(avisos.MAX_NAMED)]
        yield (
            f"{name} tiene varias unidades, que no se suman entre sí: {'; '.join(sums)}. Un grupo "
            f'que las mezcla no tiene cifras. Sepáralas con por="{name}:unidad", o añade a donde '
            f'"{name}>=0 {units[0]}".'
        )
    elif units:
        assumed = f" También los que no llevan unidad, que son {counts['']}." if counts[""] else ""
        yield f"Los valores están en {units[0]}.{assumed}"
    total = _sum(amounts)
    if len(units) < 2 and abs(Decimal(repr(float(total))) - total) > Decimal("1e-9"):
        yield f"Un número de JSON no tiene tantas cifras. La suma exacta es {in_digits(total)}."


def _sum_in(unit: str, amounts: list[Value]) -> str:
    total = _sum([amount for amount in amounts if amount.unit == unit])
    return f"{in_digits(total)} {unit or 'sin unidad'}"


def _sum(amounts: list[Value]) -> Decimal:
    with decimal.localcontext(EXACT):
        return Decimal(sum(_numbers(amounts)))


def _figures(group: Group, amounts: Amounts | None) -> Figures:
    if amounts is None:
        return respuestas.Count(group.name, len(group.rows))
    own = [amount for row in group.rows for amount in amounts[row]]
    if not own:
        return respuestas.Sum(group.name, 0, 0, None, None, None)
    if len({amount.unit for amount in own} - {""}) > 1:
        return respuestas.Sum(group.name, len(group.rows), None, None, None, None)
    total = _sum(own)
    numbers = _numbers(own)
    return respuestas.Sum(
        grupo=group.name,
        filas=len(group.rows),
        suma=float(total),
        media=float(MEAN.divide(total, len(own))),
        minimo=float(min(numbers)),
        maximo=float(max(numbers)),
    )


def _place(group: Group, figures: Figures) -> tuple[bool, Decimal | int, float, str]:
    """Primero los números y las fechas, en su orden. Después los demás, desde el mayor."""
    if group.place:
        return False, group.place.low, 0, group.name or ""
    size = figures.suma if isinstance(figures, respuestas.Sum) else figures.filas
    return True, 0, -(size or 0), group.name or ""
