"""Averigua cómo escribe alguien sus números y sus fechas, para leer «1.200» o «03/04/2026».

Deciden los ajustes de su aplicación. Si no dicen nada, deciden los demás valores de la misma
clave: «980,5» aclara qué es el punto de «12.500», y «03/25» aclara el orden de «03/04».
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from lecciones.boveda.disco.aplicaciones import Settings
from lecciones.boveda.texto import fechas
from lecciones.boveda.texto.cantidades import SECONDS
from lecciones.boveda.texto.nota import Note, without_suffix
from lecciones.boveda.texto.valores import Habits, Value


def habits_of(values: Collection[Value], apps: Settings) -> Habits:
    """Las costumbres de una clave. Si sus valores se contradicen, no demuestran nada."""
    marks = {value.decimal_mark for value in values} - {""}
    dates = (value.written for value in values if value.date)
    return Habits(
        decimal_mark=marks.pop() if len(marks) == 1 else "",
        is_month_first=_is_month_first(dates, apps),
        time_unit=_time_unit({value.unit for value in values}),
    )


def _is_month_first(dates: Iterable[str], apps: Settings) -> bool:
    if apps.is_month_first is not None:
        return apps.is_month_first
    return orders_in(dates) == {True}


def orders_in(dates: Iterable[str]) -> set[bool]:
    """Tiene True si alguna lleva sin duda el mes delante, y False si alguna lleva el día."""
    return {order for order in map(fechas.shows_month_first, dates) if order is not None}


def _time_unit(units: set[str]) -> str:
    """La más pequeña, que no deja decimales. Una «m» solo son minutos entre otros tiempos."""
    of_time = units.intersection(SECONDS)
    if of_time <= {"m"}:
        return ""
    smallest = min(of_time, key=lambda unit: SECONDS[unit])
    return "min" if smallest == "m" else smallest


class Days:
    """La fecha que lleva cada nota en su nombre. Aquí la costumbre es la de su carpeta."""

    def __init__(self, notes: Mapping[str, Note], apps: Settings) -> None:
        self._notes = notes
        self._apps = apps

    @cached_property
    def _month_first_folders(self) -> set[str]:
        stems = defaultdict(list)
        for name, note in self._notes.items():
            stems[posixpath.dirname(name)].append(note.stem)
        return {folder for folder, own in stems.items() if _is_month_first(own, self._apps)}

    def day(self, note: Note) -> str | None:
        """Como AAAA-MM-DD. También vale si está repartida en carpetas, como «2026/12/25»."""
        if self._apps.daily and (day := self._apps.daily.day_of(note.name)):
            return day.isoformat()
        if not re.search(r"[0-9]", note.stem):
            return None
        if re.fullmatch(r"\d\d?", note.stem):
            return fechas.day_in("-".join(without_suffix(note.name).split("/")[-3:]))
        return fechas.day_in(note.stem, posixpath.dirname(note.name) in self._month_first_folders)

    def period(self, note: Note) -> str | None:
        """Su día o, si es una nota semanal, mensual o trimestral, ese periodo."""
        return self.day(note) or fechas.period_in(note.stem)
