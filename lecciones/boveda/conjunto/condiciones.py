"""Una condición de `donde`, como «estado=abierto» o «nota>=4»: cómo se lee y cuándo se cumple."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property

from lecciones.boveda.texto.cantidades import SECONDS, is_usual
from lecciones.boveda.texto.fechas import Span
from lecciones.boveda.texto.palabras import UNSPACED, fold
from lecciones.boveda.texto.sintaxis import label
from lecciones.boveda.texto.valores import Quoted, Value, read
from notas_core import NotesError

MAX_CHOICES = 20
EXAMPLE = (
    "Escribe clave=valor, con =, !=, <, <=, >, >=, ~ o !~, o solo clave o !clave, y una condición "
    'por elemento: ["estado=abierto|pausado", "nota>=4", "dia<hoy-7", "autor~Ana"].'
)
_KEY = r"[^=<>!~:≤≥≠]+"
_PRESENCE = re.compile(rf"(!?)({_KEY})")
# Un signo solo empieza un valor si va suelto, como en «marca=!|>». «nota=>4» es una errata.
_COMPARISON = re.compile(rf"(?s)({_KEY})(![=~]|[<>]=|[=<>~])\s*+([^=<>!~].*|.(?:\|.*)?)")
_TWO_IN_ONE = re.compile(
    r"(?:\s(?:and|or|y|o|&&|\|\|)|[,;])\s+[\w.-]+\s*(?:[<>=~]|![=~])", re.IGNORECASE
)
_CHOICE = re.compile(r"""(?:"[^"]*"|^'.*'$|\[\[[^\[\]]*\]\]|[^|])+""")
_TODAY = re.compile(r"(?:hoy|today)(?: *([+-]) *(\d{1,5}))?", re.IGNORECASE)
_EDGE = rf"(?:(?<![^\W_{UNSPACED}])|(?![^\W_{UNSPACED}]))"  # No cae entre dos letras.
# Un año o un mes abarca muchos días: una fecha es igual a él si cae dentro, y menor si cae antes.
TESTS: dict[str, Callable[[Span, Span], bool]] = {
    "=": lambda value, target: target.low <= value.low and value.high <= target.high,
    "<": lambda value, target: value.high < target.low,
    ">": lambda value, target: value.low > target.high,
    "<=": lambda value, target: value.high <= target.high,
    ">=": lambda value, target: value.low >= target.low,
}


class Condition:
    """Una clave, un operador y sus opciones. Sin operador, pregunta si la clave tiene valor."""

    def __init__(self, name: str, sign: str, choices: Sequence[Value], typed: str) -> None:
        self.name = name  # La clave, tal como se escribió.
        self.key = fold(name)
        self.is_negated = sign.startswith("!")
        self.operator = sign.removeprefix("!")
        self.choices = list(choices)
        self.whole: list[Value] = []  # «a|b» puede ser también un solo valor que lleva una barra.
        self.typed = typed
        self._compared: dict[Value, set[bool | None]] = {}

    @property
    def is_ordering(self) -> bool:
        """Si pregunta qué es mayor o menor."""
        return self.operator not in ("", "=", "~")

    def test(self, values: list[Value]) -> bool | None:
        """Basta con que la cumpla un valor de la lista. Da None si alguno no se pudo comparar."""
        if self.operator == "~":
            return any(map(self._contains_some, values)) != self.is_negated
        results = {result for value in values for result in self._results(value)}
        if self.is_negated:
            return True not in results
        if True in results:
            return True
        return None if None in results else False

    def _results(self, value: Value) -> set[bool | None]:
        if value not in self._compared:  # Muchas filas tienen el mismo valor.
            targets = self.choices + self.whole
            self._compared[value] = {self.compare(value, target) for target in targets}
        return self._compared[value]

    @cached_property
    def _any_choice(self) -> re.Pattern[str]:
        return re.compile("|".join(re.escape(each.texts[0]) for each in self.choices + self.whole))

    def _contains_some(self, value: Value) -> bool:
        text = "\n".join(value.texts)
        if not self._any_choice.search(text):  # Una sola búsqueda descarta casi todos.
            return False
        return any(contains(text, target) for target in self.choices + self.whole)

    def compare(self, value: Value, target: Value) -> bool | None:
        """Si un valor cumple el operador frente a una opción. Da None si no se sabe."""
        is_same_text = self.operator == "=" and target.texts[0] in value.texts
        if not target.is_ordered:
            return is_same_text
        test = TESTS[self.operator]
        # Frente a 2026, el número 20190301 es una fecha.
        is_stamp = value.date and target.date and len(value.texts[0]) > len(target.texts[0])
        if (value.number or value.readings) and target.number and not is_stamp:
            if self.operator == "=" and _is_only_a_name(value, target):
                return is_same_text
            return is_same_text or _compare_numbers(value, target, target.number, test)
        if value.date and target.date:
            # De «2025» no se sabe si es antes o después de «2025-03».
            is_vaguer = value.date != target.date and TESTS["="](target.date, value.date)
            return None if is_vaguer else test(value.date, target.date)
        if value.time and target.time:
            return test(Span(value.time.low, value.time.low), target.time)
        return is_same_text or None


def contains(text: str, target: Value) -> bool:
    """Si un texto plegado tiene esa palabra entera."""
    word = target.texts[0]
    return word in text and bool(re.search(_EDGE + re.escape(word) + _EDGE, text))


def _is_only_a_name(value: Value, target: Value) -> bool:
    """El teléfono 0034 no es igual a 34, ni la película «12 monos» a 12."""
    is_noun = not is_usual(value.unit) and value.unit != target.unit
    return value.is_code or target.is_code or is_noun


def _compare_numbers(
    value: Value, target: Value, wanted: Span, test: Callable[[Span, Span], bool]
) -> bool | None:
    scale = Decimal(1)
    if value.unit in SECONDS and target.unit in SECONDS:
        scale = Decimal(SECONDS[value.unit])
        wanted = Span(wanted.low * SECONDS[target.unit], wanted.high * SECONDS[target.unit])
    elif value.unit and target.unit and value.unit != target.unit:
        return None
    # Un número dudoso tiene dos lecturas. Solo hay respuesta si las dos dan la misma.
    readings = [value.number.low] if value.number else value.readings
    answers = {test(Span(number * scale, number * scale), wanted) for number in readings}
    return answers.pop() if len(answers) == 1 else None


def parse(typed: str) -> Condition:
    """La condición que dice un texto. Falla, con un ejemplo, si no se entiende."""
    typed = typed.strip()
    if presence := _PRESENCE.fullmatch(typed):
        return Condition(_unquoted(presence[2]), presence[1], [], label(typed))
    parts = _COMPARISON.fullmatch(typed)
    if not parts or _TWO_IN_ONE.search(re.sub(r'[=~|] *"[^"]*"', "", typed)):
        raise NotesError(f"No se entiende la condición {label(typed)!r}. {EXAMPLE}")
    key, sign, value = parts.groups()
    choices = [_target(each) for each in _CHOICE.findall(value) if each.strip()]
    if len(choices) > MAX_CHOICES:
        raise NotesError(f"Una condición admite {MAX_CHOICES} opciones como mucho.")
    condition = Condition(_unquoted(key), sign, choices, label(typed))
    if "|" in value:
        condition.whole = [_target(value)]
    return condition


def parse_property(typed: str) -> Condition:
    """`propiedad` admite cualquier valor tras el «=», aunque parezca un operador."""
    try:
        return parse(typed)
    except NotesError:
        key, equals, value = typed.partition("=")
        if not equals or key.endswith(("<", ">", "!")):
            raise
        return parse(f'{key}="{value.strip()}"')


def _target(typed: str) -> Value:
    """Cambia «hoy» u «hoy-7» por su fecha, porque un modelo puede no saber qué día es."""
    text = _unquoted(typed)
    if today := _TODAY.fullmatch(text):
        days = int(today[1] + today[2]) if today[1] else 0
        return read((date.today() + timedelta(days)).isoformat())
    return read(text)


def _unquoted(text: str) -> str:
    text = text.strip()
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"
    return Quoted(text[1:-1]) if is_quoted else text
