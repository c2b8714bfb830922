"""Dice lo que podría hacer pasar un resultado incompleto, o mal leído, por uno bueno."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from lecciones.boveda.conjunto.claves import BUILT_IN, FOLDER, MEASURES, TAGS
from lecciones.boveda.conjunto.condiciones import Condition, contains
from lecciones.boveda.conjunto.costumbres import orders_in
from lecciones.boveda.conjunto.nombres import near
from lecciones.boveda.texto.sintaxis import label
from lecciones.boveda.texto.valores import Value, in_digits

MAX_NAMED = 5  # Los valores que se nombran en un aviso.


def two_readings(value: Value) -> str:
    """Una frase como: «1.200» puede ser 1200 o 1.2."""
    return f"«{value.written}» puede ser {' o '.join(map(in_digits, value.readings))}"


def not_understood(values: Collection[Value], problem: str, outcome: str) -> Iterator[str]:
    """Cuenta unos valores que no sirven, y nombra los que no se adivinan por ser dudosos."""
    if others := [value for value in values if not value.readings]:
        yield f"{problem}: {len(others)}, como «{label(others[0].written)}». {outcome}"
    if doubtful := [value for value in values if value.readings]:
        named = "; ".join(map(two_readings, list(dict.fromkeys(doubtful))[:MAX_NAMED]))
        yield (
            f"Números dudosos, porque nada dice cuál es el signo decimal: {len(doubtful)}. "
            f"{named}. {outcome} Hay que escribirlos sin separar los miles."
        )


def about_a_key(name: str, values: Collection[Value], mind_units: bool = True) -> Iterator[str]:
    """Lo que hay que saber de unos valores antes de ponerlos en orden."""
    units = sorted({value.unit for value in values if value.number} - {""})
    if mind_units and len(units) > 1:
        yield (
            f"{name} mezcla unidades ({', '.join(units[:MAX_NAMED])}), y se han comparado solo sus "
            f'números. Para quedarte con una, añade a donde algo como "{name}>=0 {units[0]}".'
        )
    if len(orders_in(value.written for value in values if value.date and value.needs_habits)) > 1:
        yield f"{name} tiene fechas con el día delante y otras con el mes: alguna puede leerse mal."


def about_a_condition(
    condition: Condition, column: list[list[Value]], results: list[bool | None], rows: str
) -> Iterator[str]:
    """`column` son los valores de cada fila, y `results`, lo que ha dado con ellos la condición."""
    odd = [_culprit(own) for own, result in zip(column, results, strict=True) if result is None]
    problem = f"Valores que no se han podido comparar en {condition.typed}"
    yield from not_understood(odd, problem, f"Sus {rows} quedan fuera.")
    if condition.is_negated and [] in column and condition.key not in set(BUILT_IN) - set(MEASURES):
        count = f"{condition.typed} incluye {column.count([])} {rows} sin esa propiedad"
        yield f'{count}. Para quitarlas, añade "{label(condition.name)}" a donde.'
    # Las filas que heredan una lista la comparten, y basta mirarla una vez.
    seen = Counter(value for own in {id(own): own for own in column}.values() for value in own)
    if condition.key in MEASURES or condition.key == FOLDER:
        return
    if any(target.is_ordered for target in condition.choices):
        has_no_unit = any(target.number and not target.unit for target in condition.choices)
        yield from about_a_key(label(condition.name), seen, has_no_unit)
    if not condition.is_ordering and (seen or condition.key == TAGS):
        yield from _unmet(condition, seen, rows)


def _culprit(values: list[Value]) -> Value:
    return next((value for value in values if value.readings), values[0])


def _unmet(condition: Condition, seen: Counter[Value], rows: str) -> Iterator[str]:
    """Una errata se avisa también si va tras «|» o «!=»."""
    met = list(_met(condition, seen))
    absent = [target.written for target in condition.choices if target not in met]
    if not absent or any(whole in met for whole in condition.whole):
        return
    hint = near(absent[0], (label(value.written) for value, _ in seen.most_common(1000)))
    if condition.key == TAGS and condition.operator == "=":
        yield f"Ninguna de estas {rows} tiene la etiqueta «{label(absent[0])}».{hint}"
    else:
        asked = label(condition.name + condition.operator + "|".join(absent))
        yield f"Ninguna de estas {rows} cumple {asked}.{hint}"


def _met(condition: Condition, seen: Collection[Value]) -> Iterable[Value]:
    targets = condition.choices + condition.whole
    if condition.operator == "~":
        everything = "\n".join(text for value in seen for text in value.texts)
        return (target for target in targets if contains(everything, target))
    return (each for each in targets if any(condition.compare(value, each) for value in seen))
