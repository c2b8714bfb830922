"""Calcula cuándo toca otra vez una tarea que se repite, con las reglas de Tasks y de Logseq."""

import calendar
import re
from datetime import date, timedelta

from notas_core import NotesError

WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
_BY_INTERVAL = re.compile(r"every (?:([1-9]\d{0,2}) )?(day|week|month|year)s?")
_BY_WEEKDAY = re.compile(rf"every (?:week on )?({_WEEKDAY}(?:(?:, | and |, and ){_WEEKDAY})*)")
_LOGSEQ = re.compile(r"(\.\+|\+\+|\+)([1-9]\d{0,2})([dwmy])")


def not_worked_out(rule: str) -> NotesError:
    """Marcarla sin escribir la siguiente acabaría con la serie sin que nadie lo note."""
    return NotesError(
        f"No se ha cambiado nada, porque la tarea se repite y aquí no se sabe calcular «{rule}». "
        "Márcala en tu aplicación de notas."
    )


def later(day: date, count: int, unit: str) -> date:
    """Suma días, semanas, meses o años. Si ese día no existe, da el último de su mes."""
    if unit in "dw":
        return day + timedelta(count * (7 if unit == "w" else 1))
    year, month = divmod(day.year * 12 + day.month - 1 + count * (12 if unit == "y" else 1), 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def next_in_tasks(rule: str, reference: date, today: date) -> date:
    """La fecha que sigue a `reference` con una regla como «every 2 weeks when done»."""
    words = " ".join(rule.lower().split())
    start = today if words.endswith(" when done") else reference
    words = words.removesuffix(" when done")
    if interval := _BY_INTERVAL.fullmatch(words):
        return later(start, int(interval[1] or 1), interval[2][0])
    if words == "every weekday":
        wanted = WEEKDAYS[:5]
    elif _BY_WEEKDAY.fullmatch(words):
        wanted = re.findall(_WEEKDAY, words)
    else:
        raise not_worked_out(rule)
    week = (start + timedelta(days) for days in range(1, 8))
    return next(day for day in week if WEEKDAYS[day.weekday()] in wanted)


def next_in_logseq(rule: str, written: date, today: date) -> date:
    """«+1w» cuenta desde la fecha escrita, «.+1w» desde hoy, y «++1w» salta lo ya pasado."""
    found = _LOGSEQ.fullmatch(rule)
    if not found:
        raise not_worked_out(rule)
    kind, count, unit = found.groups()
    if kind == ".+":
        return later(today, int(count), unit)
    steps = 1
    while kind == "++" and later(written, steps * int(count), unit) <= today:
        steps += 1
    return later(written, steps * int(count), unit)
