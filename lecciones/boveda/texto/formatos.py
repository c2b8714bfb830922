"""Los formatos con que Obsidian y Logseq dan nombre a un día, como «DD-MM-YYYY».

Obsidian usa los códigos de la biblioteca moment.js. Los de Logseq se traducen a esos.
"""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property

from lecciones.boveda.texto.palabras import fold
from notas_core import NotesError

# No se piden a `calendar`, que los da en el idioma de la máquina.
_MONTH_NAMES = (
    "January February March April May June July August September October November December",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
_WEEKDAY_NAMES = (
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "lunes martes miércoles jueves viernes sábado domingo",
)
# El número de cada mes, por su nombre entero o por sus tres primeras letras.
MONTHS = {"sept": 9, "set": 9, "setiembre": 9} | {
    spelling: number
    for names in _MONTH_NAMES
    for number, name in enumerate(names.lower().split(), 1)
    for spelling in (name, name[:3])
}
WEEKDAYS = [fold(name) for names in _WEEKDAY_NAMES for name in names.split()]

_MOMENT_CODE = re.compile(
    r"\[[^\[\]]*\]|YYYY|YY|gggg|GGGG|DDDD|DDD|[MDdQwW]o|M{1,4}|DD?|d{1,4}|LTS?|[Ll]{1,4}"
    r"|([wWHhkmsZ])\1?|S+|(?s:.)"
)
_UNKNOWN_CODE = re.compile(r"[MdQwW]o|[LlkSZ]+|LTS?|[XxNYy]")
_LOGSEQ_CODE = re.compile(r"'[^']*'|do|([a-zA-Z])\1*|(?s:.)")
_FROM_LOGSEQ = {"yyyy": "YYYY", "yy": "YY", "dd": "DD", "d": "D", "do": "Do", "EEEE": "dddd"}
_FROM_LOGSEQ |= dict.fromkeys(["E", "EE", "EEE"], "ddd")
_ORDINALS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
_NAME = r"[^\W\d_]+\.?"
# Al leer un nombre: qué parte de la fecha es cada código, y con qué encaja.
_READERS = {
    "YYYY": ("year", r"\d{4}"),
    "YY": ("year", r"\d\d"),
    "MMMM": ("month", _NAME),
    "MMM": ("month", _NAME),
    "MM": ("month", r"\d\d"),
    "M": ("month", r"\d\d?"),
    "DD": ("day", r"\d\d"),
    "D": ("day", r"\d\d?"),
    "Do": ("day", r"\d\d?(?:st|nd|rd|th|[º°])"),
    **dict.fromkeys(["dddd", "ddd", "dd", "A", "a"], ("", _NAME)),
}


@dataclass(frozen=True)
class DateFormat:
    """Un formato de fecha, partido en sus códigos. Lo que va entre corchetes es texto fijo."""

    codes: tuple[str, ...]

    @classmethod
    def moment(cls, layout: str) -> "DateFormat":
        """El formato que escribe Obsidian en sus ajustes, como «YYYY/MM/DD [diario]»."""
        return cls(tuple(code[0] for code in _MOMENT_CODE.finditer(layout)))

    @classmethod
    def logseq(cls, layout: str) -> "DateFormat":
        """El formato que escribe Logseq en config.edn, como «MMM do, yyyy»."""
        return cls(tuple(_from_logseq(code[0]) for code in _LOGSEQ_CODE.finditer(layout)))

    @property
    def is_month_first(self) -> bool | None:
        """Si en «03/04/2026» el mes va delante. Es None si este formato no dice nada de eso."""
        numbers = [code for code in self.codes if code in ("YYYY", "YY", "MM", "M", "DD", "D")]
        order = "".join(code[0] for code in numbers[-3:])  # Delante puede haber carpetas.
        return {"MDY": True, "DMY": False}.get(order)

    def write(self, when: date, spanish: bool = False) -> str:
        """Esa fecha, con su hora si la tiene. Los meses y los días van en inglés o en español."""
        if unknown := [code for code in self.codes if _UNKNOWN_CODE.fullmatch(code)]:
            raise NotesError(f"No se entiende el código «{unknown[0]}» del formato de fecha.")
        pieces = _pieces(when, spanish)
        return "".join(pieces.get(code, _literal(code)) for code in self.codes)

    def read(self, text: str) -> date | None:
        """El día que nombra un texto escrito con este formato, en inglés o en español."""
        found = self._pattern.fullmatch(text)
        if not found:
            return None
        parts = {
            _READERS[code][0]: found[at + 1]
            for at, code in enumerate(self.codes)
            if code in _READERS
        }
        try:
            year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
            month = MONTHS.get(fold(parts["month"]).rstrip(".")) or int(parts["month"])
            return date(year, month, int(parts["day"].rstrip("stndrhº°")))
        except (KeyError, ValueError):  # Al formato le falta una parte, o ese día no existe.
            return None

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("".join(f"({_reader(code)})" for code in self.codes), re.IGNORECASE)


def _from_logseq(code: str) -> str:
    if code in ("M", "MM", "MMM", "MMMM"):
        return code
    if code.startswith("'") or code.isalpha():
        return _FROM_LOGSEQ.get(code, "[" + code.strip("'") + "]")
    return code


def _literal(code: str) -> str:
    return code[1:-1] if len(code) > 1 and code.startswith("[") else code


def _reader(code: str) -> str:
    if code in _READERS:
        return _READERS[code][1]
    if code in _pieces(date.min, spanish=False):
        return r"\d{1,4}"
    return re.escape(_literal(code))


def _pieces(when: date, spanish: bool) -> dict[str, str]:
    """Lo que vale cada código en esa fecha."""
    moment = when if isinstance(when, datetime) else datetime(when.year, when.month, when.day)
    month = _MONTH_NAMES[spanish].split()[when.month - 1]
    weekday = _WEEKDAY_NAMES[spanish].split()[when.weekday()]
    dot = "." if spanish else ""
    iso = when.isocalendar()
    week_year, week = (iso.year, iso.week) if spanish else _english_week(when)
    padded = {"M": when.month, "D": when.day, "W": iso.week, "w": week, "H": moment.hour}
    padded |= {"h": moment.hour % 12 or 12, "m": moment.minute, "s": moment.second}
    return {
        **{code: str(number) for code, number in padded.items()},
        **{code * 2: f"{number:02}" for code, number in padded.items()},
        "YYYY": f"{when.year:04}",
        "YY": f"{when.year % 100:02}",
        "GGGG": str(iso.year),
        "gggg": str(week_year),
        "Q": str((when.month + 2) // 3),
        "MMMM": month,
        "MMM": month[:3] + dot,
        "DDDD": f"{when.timetuple().tm_yday:03}",
        "DDD": str(when.timetuple().tm_yday),
        "Do": str(when.day) + ("º" if spanish else _ORDINALS.get(when.day, "th")),
        "dddd": weekday,
        "ddd": weekday[:3] + dot,
        "dd": weekday[:2],
        "d": str(iso.weekday % 7),
        "e": str(when.weekday() if spanish else iso.weekday % 7),
        "E": str(iso.weekday),
        "A": "AM" if moment.hour < 12 else "PM",
        "a": "am" if moment.hour < 12 else "pm",
    }


def _english_week(when: date) -> tuple[int, int]:
    """En inglés, la semana empieza en domingo, y la primera del año es la del 1 de enero."""
    saturday = when + timedelta(6 - when.isoweekday() % 7)
    return saturday.year, (saturday.timetuple().tm_yday + 6) // 7


LOGSEQ_TITLE = DateFormat.logseq("MMM do, yyyy")  # Si sus ajustes no dicen otra cosa.
