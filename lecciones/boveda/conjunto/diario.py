"""Decide cuál es la nota de un día, cuando se pide como «hoy», «ayer», «mañana» o con su fecha.

Lo dicen los ajustes de Obsidian o de Logseq. Sin ellos, se imita a las notas que tienen por nombre
una fecha. Solo se miran las públicas, así que una nota privada es igual que una que no existe.
"""

import re
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from itertools import islice, product
from typing import NamedTuple

from lecciones.boveda.conjunto import nombres
from lecciones.boveda.conjunto.costumbres import Days
from lecciones.boveda.conjunto.enlaces import Links
from lecciones.boveda.disco.ajustes import DailyNotes
from lecciones.boveda.disco.aplicaciones import Settings
from lecciones.boveda.texto import fechas
from lecciones.boveda.texto.anclas import split_link
from lecciones.boveda.texto.formatos import DateFormat
from lecciones.boveda.texto.nota import Note, path_key, without_suffix
from lecciones.boveda.texto.palabras import composed, plain
from notas_core import NotesError

MAX_DATE = 60  # Un nombre más largo no es una fecha.
RECENT = 30  # Cuántas notas se miran para saber cómo se llaman. Son las últimas: la gente cambia.
MAX_READINGS = 200  # En «01/01/01/01», cada número puede ser varias cosas.
UNKNOWN = (
    "La nota no existe, y no se sabe cómo se llaman las notas diarias: no hay ajustes de Obsidian "
    "ni de Logseq, ni notas que tengan por nombre una fecha. Si tienes crear_nota, pregunta a la "
    "persona dónde la quiere y créala con esa herramienta."
)
OUTSIDE = "La nota no existe aquí: las notas diarias están fuera de la carpeta que se sirve."
_DAYS_AWAY = {"hoy": 0, "ayer": -1, plain("mañana"): 1, "manana": 1}
_DAYS_AWAY |= {"today": 0, "yesterday": -1, "tomorrow": 1}
_PIECE = re.compile(r"\d+(?:st|nd|rd|th)?|[^\W\d_]+|.")
# Lo que puede ser un número o una palabra de una fecha, de lo más corriente a lo que menos.
_CODES = "YYYY MM DD M D Do MMMM MMM dddd ddd YYYYMMDD DDMMYYYY YYYYMM YY WW Q"
# Lo que puede acompañar a la fecha sin que la nota sea de otra cosa, como una reunión.
_DIARY = re.compile("diario|daily|journal")
_FILLER = re.compile(rf"[\W_]|del?|[wq]|{_DIARY.pattern}")


class Naming(NamedTuple):
    """Cómo se llaman las notas diarias, y en qué idioma van sus meses y sus días."""

    daily: DailyNotes
    spanish: bool


class MissingDay(NotesError):
    """La nota de ese día no está entre las públicas. Lleva lo que hace falta para crearla."""

    def __init__(self, name: str, day: date, naming: Naming, anchor: str) -> None:
        super().__init__(f"La nota de ese día, {name}, no existe.")
        self.name = name
        self.day = day
        self.naming = naming
        self.anchor = anchor


def day_named(typed: str, is_month_first: bool = False) -> date | None:
    """El día que nombra un texto, si todo él es «hoy», «ayer», «mañana» o una fecha completa."""
    if len(typed) > MAX_DATE:
        return None
    word = plain(typed.strip())
    if word in _DAYS_AWAY:
        return date.today() + timedelta(_DAYS_AWAY[word])
    found = fechas.day_in(typed, is_month_first)
    return date.fromisoformat(found) if found and fechas.read_date(typed.strip()) else None


def find_part(
    typed: str, links: Links, apps: Settings, days: Days, skipped: Mapping[str, str]
) -> tuple[Note, str]:
    """Como nombres.find_part, pero el nombre puede ser también un día."""
    wanted, anchor = split_link(typed.strip())
    day = day_named(wanted, bool(apps.is_month_first))
    if day is None or _names_a_note(wanted, links, days):
        return nombres.find_part(typed, links, skipped)
    naming = _naming(links, apps, days)
    name = naming.daily.name_of(day, naming.spanish)
    if name is None:
        raise NotesError(OUTSIDE)
    # La nota puede tener el mes en el otro idioma, o la extensión «.markdown».
    existing = [other for other in [*links.notes, *skipped] if naming.daily.day_of(other) == day]
    existing = links.paths.by_tail.get(f"/{path_key(name)}") or existing
    if not existing:
        raise MissingDay(name, day, naming, anchor)
    return nombres.find_part(min(existing), links, skipped)[0], anchor


def _names_a_note(wanted: str, links: Links, days: Days) -> bool:
    if path_key(wanted) in links.paths.by_tail:
        return True
    titled = [links.notes[name] for name in links.by_title.get(plain(wanted), ())]
    if plain(wanted) in _DAYS_AWAY:  # La nota del lunes puede empezar por «# Hoy».
        titled = [note for note in titled if not days.day(note)]
    return bool(titled)


def _naming(links: Links, apps: Settings, days: Days) -> Naming:
    """De las maneras posibles de llamarlas, la que acierta con más notas de los últimos días."""
    if apps.daily:
        dated = [(day, name) for name in links.notes if (day := apps.daily.day_of(name))]
        recent = sorted(dated, reverse=True)[:RECENT]
        languages = [False] if apps.daily.is_logseq else [True, False]
        options = [Naming(apps.daily, spanish) for spanish in languages]
    else:
        recent = list(islice(_named_by_date(links.notes, days), RECENT))
        options = [naming for day, name in recent for naming in _namings(name, day)]
    if not options:
        raise NotesError(UNKNOWN)

    def hits(naming: Naming) -> int:
        guesses = {name: naming.daily.name_of(day, naming.spanish) for day, name in recent}
        return sum(path_key(name) == path_key(guess or "") for name, guess in guesses.items())

    return max(dict.fromkeys(options), key=hits)


def _named_by_date(notes: Mapping[str, Note], days: Days) -> Iterator[tuple[date, str]]:
    """Las notas cuyo nombre es solo una fecha, desde la última."""
    written = {name: days.day(note) for name, note in notes.items()}
    dated = [(date.fromisoformat(day), name) for name, day in written.items() if day]
    return ((day, name) for day, name in sorted(dated, reverse=True) if _namings(name, day))


def _namings(name: str, day: date) -> list[Naming]:
    """Las maneras de llamar a las notas diarias con las que la de ese día se llamaría así."""
    path = composed(without_suffix(name))
    return [Naming(DailyNotes("", layout), spanish) for layout, spanish in formats_of(path, day)]


def formats_of(written: str, day: date) -> list[tuple[DateFormat, bool]]:
    """Los formatos con que un día se escribe así, y si van en español. Puede llevar carpetas."""
    found = []
    for spanish in (True, False):
        layouts = map(DateFormat.moment, islice(_readings(written, day, spanish), MAX_READINGS))
        found += [(layout, spanish) for layout in layouts if layout.read(written) == day]
    return sorted(found, key=lambda option: bool(option[0].is_month_first))


def _readings(written: str, day: date, spanish: bool) -> Iterator[str]:
    meanings = {code: plain(DateFormat.moment(code).write(day, spanish)) for code in _CODES.split()}
    *folders, stem = written.split("/")
    choices = []
    for folder in folders:
        pieces = [_codes_for(piece, meanings) for piece in _PIECE.findall(folder)]
        is_date = all(pieces) and not _DIARY.search(plain(folder))  # En «01 Diario» no hay un mes.
        choices += [*pieces, ["/"]] if is_date else [[f"[{folder}]/"]]
    choices += [_codes_for(piece, meanings) for piece in _PIECE.findall(stem)]
    return map("".join, product(*choices))


def _codes_for(piece: str, meanings: dict[str, str]) -> list[str]:
    if _FILLER.fullmatch(plain(piece)):
        return [f"[{piece}]"]
    return [code for code, meaning in meanings.items() if meaning == plain(piece)]
