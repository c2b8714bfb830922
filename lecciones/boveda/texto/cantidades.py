"""Lee cantidades: un número y, si la lleva, su unidad, como «12,50 €» o «1h 30min»."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from lecciones.boveda.texto.formatos import MONTHS
from lecciones.boveda.texto.palabras import fold

# Los segundos que dura cada unidad de tiempo. «m» pueden ser también metros.
SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "sem": 604_800}
_SPELLINGS = {
    "s": "s seg segs sec secs segundo segundos second seconds",
    "min": "min mins minuto minutos minute minutes",
    "h": "h hs hr hrs hora horas hour hours",
    "d": "d dia dias day days",
    "sem": "sem semana semanas w wk week weeks",
    "€": "eur euro euros",
    "£": "gbp",
    "USD": "usd us$ u$s",
    "MXN": "mxn mx$",
    "PEN": "pen s/ s/. sol soles",
    "kg": "kg kgs kilo kilos",
}
_CODES = "ARS BOB BRL CAD CHF CLP CNY COP CRC CUP DOP GTQ HNL JPY NIO PYG UYU VES"
_MEASURES = "m km cm mm g mg l ml kcal %"
_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
_UNITS |= {unit.lower(): unit for unit in f"{_CODES} {_MEASURES}".split()}

_DIGITS = r"[0-9](?:[0-9.,' ]{0,60}[0-9])?"
_UNIT = r"[^\d\s+,.-][^\d\s+,-]{0,19}"
_QUANTITY = re.compile(
    rf"(?P<sign>[+-]?)(?:(?P<before>{_UNIT}) ?(?P<inner_sign>[+-]?))?"
    rf"(?P<digits>{_DIGITS})(?:(?P<space> ?)(?P<after>{_UNIT}))?"
)
_PLAIN = re.compile(r"[0-9]{1,30}(?:[.,][0-9]{1,30})?")
_GROUPED = re.compile(r"[0-9]{1,3}([.,' ])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?")
_TWO_READINGS = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")  # «1.200» puede ser 1200 o 1,2.
_PIECE = re.compile(r"([0-9]{1,9}) ?([^\W\d]*)(?:,? (?:y |and )?)?")


class Quantity(NamedTuple):
    """Una cantidad. Si nada dice qué significa su punto o su coma, tiene dos lecturas."""

    readings: tuple[Decimal, ...]
    unit: str = ""
    decimal_mark: str = ""  # El signo que separa los decimales, si este número lo demuestra.


def is_currency(unit: str) -> bool:
    """Si la unidad es una moneda: un código como USD, o un signo como € o R$."""
    is_code = unit.isupper() and unit.lower() in _UNITS
    return is_code or any(unicodedata.category(sign) == "Sc" for sign in unit)


def is_usual(unit: str) -> bool:
    """Si es una moneda o una medida. «9 €» es el número 9, pero «12 monos» no es el 12."""
    return not unit or unit in _UNITS or is_currency(unit)


def read_quantity(text: str, decimal_mark: str = "") -> Quantity | None:
    """La cantidad que dice un texto. `decimal_mark` decide solo si el número admite dudas."""
    text = " ".join(text.replace("\N{MINUS SIGN}", "-").split())
    found = _QUANTITY.fullmatch(text)
    unit = _unit(found) if found else None
    if not found or unit is None:
        return _duration(text)
    digits = found["digits"]
    readings = _readings(digits, decimal_mark)
    if "-" in (found["sign"], found["inner_sign"]):
        readings = tuple(number.copy_negate() for number in readings)
    return Quantity(readings, unit, _mark_shown(digits)) if readings else None


def _unit(found: re.Match[str]) -> str | None:
    """La unidad, siempre con el mismo nombre. Es None si lo que rodea al número no lo es."""
    before = _known(found["before"] or "")
    after = _known(found["after"] or "")
    if found["before"]:  # Delante solo va una moneda. En «$20 MXN», lo de detrás dice cuál.
        unit = after if found["after"] else before
        return unit if is_currency(before) and is_currency(unit) else None
    if after or not found["after"]:
        return after
    word = found["after"].lower().rstrip(".")
    is_noun = word.replace("/", "").lstrip("°º").isalpha() and word not in MONTHS
    # «30 páginas» y «1 página» tienen la misma unidad. «3B» y «5k» no son cantidades.
    return word.removesuffix("s") if is_noun and found["space"] else None


def _known(written: str) -> str:
    if unit := _UNITS.get(fold(written).rstrip(".")):
        return unit
    return written.upper() if len(written) <= 3 and is_currency(written) else ""


def _readings(digits: str, decimal_mark: str) -> tuple[Decimal, ...]:
    if doubtful := _TWO_READINGS.fullmatch(digits):
        as_thousands = Decimal(digits.replace(doubtful[1], ""))
        as_decimals = Decimal(digits.replace(",", "."))
        if not decimal_mark:
            return as_thousands, as_decimals
        return (as_decimals,) if doubtful[1] == decimal_mark else (as_thousands,)
    if _PLAIN.fullmatch(digits):
        return (Decimal(digits.replace(",", ".")),)
    if grouped := _GROUPED.fullmatch(digits):
        return (Decimal(digits.replace(grouped[1], "").replace(",", ".")),)
    return ()


def _mark_shown(digits: str) -> str:
    marks = [sign for sign in digits if sign in ".,"]
    if not marks or _TWO_READINGS.fullmatch(digits):
        return ""
    if marks.count(marks[-1]) > 1:  # En «1.200.000» el punto separa los miles.
        return "," if marks[-1] == "." else "."
    return marks[-1]


def _duration(text: str) -> Quantity | None:
    """Un tiempo en varias unidades, como «1h 30min», «1h30» o «PT1H30M». Se da en minutos."""
    text = fold(text).removeprefix("pt")
    if len(text) > 60 or _PIECE.sub("", text):
        return None
    pieces = _PIECE.findall(text)
    units = [_UNITS.get(word, word) for _, word in pieces]
    if units == ["h", ""]:
        units = ["h", "min"]
    if not units or not all(unit in SECONDS for unit in units):
        return None
    amounts = [int(number) for number, _ in pieces]
    seconds = sum(amount * SECONDS[unit] for amount, unit in zip(amounts, units, strict=True))
    return Quantity((Decimal(seconds) / 60,), "min")
