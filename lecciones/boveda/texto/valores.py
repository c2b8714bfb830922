"""Las claves y los valores de una nota o de una tarea. Cada valor se interpreta una sola vez."""

import calendar
import re
from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from lecciones.boveda.texto.formatos import MONTHS
from lecciones.boveda.texto.palabras import fold, plain

DAY = 24 * 60 * 60
_YEAR, _DAY = r"(?P<year>\d{4})", r"(?P<day>\d\d?)(?:st|nd|rd|th|ro|[º°])?"
_NAMED = rf"(?<![a-z])(?P<month>{'|'.join(MONTHS)})"
_GAP = r"[-/._, ]{0,2}(?:del? |of )?"
_MONTH = r"(?P<gap>[-/._ ])(?P<month>\d\d?)(?P=gap)"
_DAYS = [
    _YEAR + _MONTH + _DAY,
    _DAY + _MONTH + _YEAR,
    _YEAR + _GAP + _NAMED + _GAP + _DAY,
    _DAY + _GAP + _NAMED + _GAP + _YEAR,
    _NAMED + _GAP + _DAY + r"(?!\d)" + _GAP + _YEAR,
    # 20261225, también con la hora detrás, como en los nombres de un Zettelkasten.
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:\d\d){0,3}",
]
_CLOCK = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))? ?(?:(?P<half>[ap])\.? ?m\.?|h)?"
_IN_TEXT = [re.compile(rf"(?<!\d){day}(?!\d)") for day in _DAYS]
_DATES = [re.compile(rf"{day}(?:[t, ]+{_CLOCK}[\d.:+z -]*)?") for day in _DAYS] + [
    re.compile(r"(?P<year>(?:1\d|2[01])\d\d)(?:[-/](?P<month>\d\d?))?"),
    re.compile(r"(?P<month>\d\d?)[-/]" + _YEAR),
    re.compile(_NAMED + _GAP + _YEAR),
]
_NUMBER = re.compile(r"[+-]?[0-9]{1,30}(?:[.,][0-9]{1,30})?")
# Un solo punto o una sola coma es siempre el decimal. Con más, los primeros separan los miles.
_GROUPED = re.compile(r"[+-]?[0-9]{1,3}([., ])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?")
_LINK = re.compile(r"#?\[\[([^\[\]|#]+?)(?:\.md)?(?:#[^\[\]|]*)?(?:\|([^\[\]]*))?\]\]")

Entry = tuple[str, list[str]]  # Una clave y sus valores, tal como están escritos.
Field = tuple[str, list["Value"]]  # Lo mismo, con los valores ya interpretados.


class Quoted(str):
    """Un texto que iba entre comillas."""


class Span(NamedTuple):
    """Lo que abarca un valor, con los dos extremos. Un mes va de su primer segundo al último."""

    low: Decimal | int
    high: Decimal | int


class Value(NamedTuple):
    written: str
    texts: tuple[str, ...]  # Plegado. Un enlace vale también por su destino y por su alias.
    number: Span | None = None
    date: Span | None = None  # «2025» y «20190301» son a la vez un número y una fecha.
    time: Span | None = None
    is_code: bool = False  # El teléfono 0034 no es igual a 34, ni la versión "1.10" a 1.1.


def collect(entries: Iterable[Entry]) -> dict[str, Field]:
    """Junta los valores de cada clave, sin repetirlos. Se busca por la clave plegada."""
    found: dict[str, Field] = {}
    for name, written in entries:
        _, values = found.setdefault(fold(name), (name, []))
        values += map(read, written)
    return {key: (name, list(dict.fromkeys(values))) for key, (name, values) in found.items()}


@lru_cache(maxsize=4096, typed=True)  # Muchas notas tienen el mismo valor: así lo comparten.
def read(written: str) -> Value:
    forms = [written.removeprefix("#") or written, written]
    if link := _LINK.fullmatch(written):
        forms = [link[1].rpartition("/")[2], link[1], link[2] or written, written]
    texts = tuple(plain(form.strip()) for form in dict.fromkeys(forms))
    bare = forms[0].strip()
    if not re.search(r"\d", bare):
        return Value(str(written), texts)
    is_code = isinstance(written, Quoted) or bool(re.fullmatch(r"0\d+", bare))
    time = _span(clock) if (clock := re.fullmatch(_CLOCK, bare.lower())) else None
    return Value(str(written), texts, _number(bare), _date(bare), time, is_code)


def _number(text: str) -> Span | None:
    if not _NUMBER.fullmatch(text):
        grouped = _GROUPED.fullmatch(text)
        if not grouped:
            return None
        text = text.replace(grouped[1], "")
    number = Decimal(text.replace(",", "."))
    return Span(number, number)


def _date(text: str) -> Span | None:
    if re.fullmatch(r"1\d{9}(?:\.\d+|(?:\d{3}){0,2})", text):  # Segundos, o sus partes, desde 1970.
        text = datetime.fromtimestamp(int(text[:10])).isoformat()
    for pattern in _DATES:
        if found := pattern.fullmatch(text.lower()):
            return _span(found)
    return None


def day_in(text: str) -> str | None:
    """La primera fecha completa que hay dentro de un texto, como AAAA-MM-DD."""
    matches = [found for pattern in _IN_TEXT for found in pattern.finditer(text.lower())]
    for found in sorted(matches, key=re.Match.start):
        if span := _span(found):
            return date.fromordinal(int(span.low) // DAY + 1).isoformat()
    return None


def _span(found: re.Match[str]) -> Span | None:
    written = {name: text for name, text in found.groupdict().items() if text and name != "gap"}
    half = written.pop("half", None)
    parts = {name: MONTHS.get(text) or int(text) for name, text in written.items()}
    if half:  # Las 12 a. m. son las 0, y las 12 p. m., las 12.
        parts["hour"] = parts["hour"] % 12 + (12 if half == "p" else 0)
    try:
        first = datetime(**{"year": 1, "month": 1, "day": 1, **parts}, tzinfo=None)
    except ValueError:  # El 31 de febrero, o 12/25/2026.
        return None
    if "hour" in parts:
        seconds = 1 if "second" in parts else 60
    elif "day" in parts:
        seconds = DAY
    elif "month" in parts:
        seconds = DAY * calendar.monthrange(first.year, first.month)[1]
    else:
        seconds = DAY * (366 if calendar.isleap(first.year) else 365)
    low = int((first - datetime.min).total_seconds())
    return Span(low, low + seconds - 1)
