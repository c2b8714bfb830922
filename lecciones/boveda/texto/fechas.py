"""Lee fechas y horas. Cada una es un tramo de segundos, en la zona horaria de esta máquina."""

import calendar
import re
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from lecciones.boveda.texto.formatos import MONTHS, WEEKDAYS
from lecciones.boveda.texto.palabras import fold

DAY = 24 * 60 * 60
_YEAR = r"(?P<year>\d{4})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|ro|[º°])?"
_NAMED = rf"(?<![a-z])(?P<month>{'|'.join(MONTHS)})"
_GAP = r"[-/._, ]{0,2}(?:del? |of )?"
# En «03/04/2026» no se sabe cuál de los dos números es el mes.
_EITHER_ORDER = r"(?P<first>\d\d?)(?P<gap>[-/._ ])(?P<other>\d\d?)(?P=gap)" + _YEAR
_DAYS = [
    _YEAR + r"(?P<gap>[-/._ ])(?P<month>\d\d?)(?P=gap)" + _DAY,
    _EITHER_ORDER,
    _YEAR + _GAP + _NAMED + _GAP + _DAY,
    _DAY + _GAP + _NAMED + _GAP + _YEAR,
    _NAMED + _GAP + _DAY + r"(?!\d)" + _GAP + _YEAR,
    # 20261225, también con la hora detrás, como en los nombres de un Zettelkasten.
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:\d\d){0,3}",
]
_WEEK_OR_QUARTER = _YEAR + r"[-_ ]?(?:w(?P<week>\d\d?)|[qt](?P<quarter>[1-4]))"
_PERIODS = [
    _WEEK_OR_QUARTER,
    r"(?P<year>(?:1\d|2[01])\d\d)(?:[-/](?P<month>\d\d?))?",
    r"(?P<month>\d\d?)[-/]" + _YEAR,
    _NAMED + _GAP + _YEAR,
]
_CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?|h)?"
)
_ZONE = r"(?P<zone> ?(?:z|utc|gmt)? ?(?:[+-]\d\d?(?::?\d\d)?)?)"
_WEEKDAY = "(?:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in WEEKDAYS) + r")\.?"
_BEFORE_DAY = rf"(?:{_WEEKDAY},? )?"
_AFTER_DAY = rf"(?:,? \(?{_WEEKDAY}\)?)?(?:(?:[t, ]+| a las? | at ){_CLOCK}{_ZONE})?"
_SINCE_1970 = re.compile(r"1\d{9}(?:\.\d+|(?:\d{3}){0,2})")  # Segundos, o sus partes.


class Span(NamedTuple):
    """Lo que abarca un valor, con los dos extremos. Un mes va de su primer segundo al último."""

    low: Decimal | int
    high: Decimal | int


@cache  # Se compilan cuando hacen falta, y no al arrancar.
def _whole_dates() -> list[re.Pattern[str]]:
    days = [_BEFORE_DAY + day + _AFTER_DAY for day in _DAYS]
    return [re.compile(pattern, re.ASCII) for pattern in days + _PERIODS]


@cache
def _days_in_text() -> list[re.Pattern[str]]:
    return [re.compile(rf"(?<!\d){day}(?!\d)", re.ASCII) for day in _DAYS]


def read_date(text: str, is_month_first: bool = False) -> Span | None:
    """El tramo que nombra un texto que es solo una fecha: un instante, un día, un mes…"""
    if _SINCE_1970.fullmatch(text):
        text = datetime.fromtimestamp(int(text[:10])).isoformat()
    text = " ".join(fold(text).split())
    for pattern in _whole_dates():
        if found := pattern.fullmatch(text):
            return _span(found, is_month_first)
    return None


def read_time(text: str) -> Span | None:
    """Una hora del día, como «9:30» o «9:30 pm»."""
    found = re.fullmatch(_CLOCK, " ".join(text.lower().split()))
    return _span(found) if found else None


def day_in(text: str, is_month_first: bool = False) -> str | None:
    """La primera fecha completa que hay dentro de un texto, como AAAA-MM-DD."""
    matches = [found for pattern in _days_in_text() for found in pattern.finditer(text.lower())]
    for found in sorted(matches, key=re.Match.start):
        if span := _span(found, is_month_first):
            return day_at(span.low).isoformat()
    return None


def period_in(name: str) -> str | None:
    """La semana, el mes o el trimestre de una nota periódica: 2026-W02, 2026-03 o 2026-Q1."""
    found = re.search(rf"(?<!\d){_WEEK_OR_QUARTER}(?!\w)|^\d{{4}}-\d\d$", name, re.IGNORECASE)
    return found[0].upper() if found and read_date(found[0]) else None


def day_at(seconds: Decimal | int) -> date:
    """El día en que cae un extremo de un tramo."""
    return date.fromordinal(int(seconds) // DAY + 1)


def leading_numbers(text: str) -> tuple[int, int] | None:
    """El 3 y el 4 de «03/04/2026». Es None si la fecha no se escribe con dos números y el año."""
    found = re.search(rf"(?<!\d){_EITHER_ORDER}(?!\d)", text)
    return (int(found["first"]), int(found["other"])) if found else None


def shows_month_first(text: str) -> bool | None:
    """«03/25/2026» demuestra que el mes va delante, y «25/03/2026», que no. Lo demás, nada."""
    first, other = leading_numbers(text) or (0, 0)
    if 1 <= first <= 12 < other <= 31:
        return True
    if 1 <= other <= 12 < first <= 31:
        return False
    return None


def _span(found: re.Match[str], is_month_first: bool = False) -> Span | None:
    written = {name: text for name, text in found.groupdict().items() if text}
    written.pop("gap", None)
    half = written.pop("half", "")
    zone = written.pop("zone", "").strip()
    parts = {name: MONTHS.get(text) or int(text) for name, text in written.items()}
    if half:  # Las 12 a. m. son las 0, y las 12 p. m., las 12.
        parts["hour"] = parts["hour"] % 12 + (12 if half == "p" else 0)
    if "first" in parts:
        parts["day"], parts["month"] = _day_and_month(parts, is_month_first)
    try:
        start, seconds = _start_and_length(parts)
        if zone:
            start = _local(start, zone)
        low = int((start - datetime.min).total_seconds())
        day_at(low + seconds - 1)  # La última semana de 9999 acaba en un año que no existe.
    except (ValueError, OverflowError, OSError):  # Como el 31 de febrero.
        return None
    return Span(low, low + seconds - 1)


def _day_and_month(parts: dict[str, int], is_month_first: bool) -> tuple[int, int]:
    first = parts["first"]
    other = parts["other"]
    if other > 12 or (is_month_first and first <= 12):
        return other, first
    return first, other


def _start_and_length(parts: dict[str, int]) -> tuple[datetime, int]:
    year = parts.get("year", 1)
    if "week" in parts:
        return datetime.fromisocalendar(year, parts["week"], 1), 7 * DAY
    if "quarter" in parts:
        return _months(year, 3 * parts["quarter"] - 2, 3)
    if "hour" in parts:
        day = datetime(year, parts.get("month", 1), parts.get("day", 1))
        start = day.replace(hour=parts["hour"], minute=parts["minute"])
        if "second" in parts:
            return start.replace(second=parts["second"]), 1
        return start, 60
    if "day" in parts:
        return datetime(year, parts["month"], parts["day"]), DAY
    if "month" in parts:
        return _months(year, parts["month"], 1)
    return _months(year, 1, 12)


def _months(year: int, first: int, count: int) -> tuple[datetime, int]:
    days = sum(calendar.monthrange(year, month)[1] for month in range(first, first + count))
    return datetime(year, first, 1), days * DAY


def _local(moment: datetime, zone: str) -> datetime:
    """La hora que marcaba esta máquina en ese instante de otra zona."""
    offset = timedelta()
    if found := re.search(r"([+-])(\d\d?):?(\d\d)?$", zone):
        sign, hours, minutes = found.groups("0")
        offset = timedelta(hours=int(sign + hours), minutes=int(sign + minutes))
    return in_local_zone(moment.replace(tzinfo=timezone(offset))).replace(tzinfo=None)


def in_local_zone(moment: datetime) -> datetime:
    """El mismo instante, en la zona horaria de esta máquina."""
    if 1971 < moment.year < 3000:
        return moment.astimezone()
    # Fuera de esos años, Windows no sabe qué horario regía. Se usa el de hoy.
    return moment.astimezone(datetime.now().astimezone().tzinfo)
