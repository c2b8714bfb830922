"""Interpreta un valor: qué texto, qué cantidad, qué fecha o qué hora es.

Algunos, como «1.200» o «03/04/2026», dependen de la costumbre de quien los escribió. Aquí se leen
con la que se indique. Cuál es la de cada clave lo averigua conjunto/costumbres.py.
"""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from lecciones.boveda.texto import fechas
from lecciones.boveda.texto.cantidades import SECONDS, Quantity, read_quantity
from lecciones.boveda.texto.fechas import Span
from lecciones.boveda.texto.palabras import fold, plain

MAX_READ = 100  # Un valor más largo que esto es solo un texto.
MARKDOWN_LINK = r"\[([^\[\]]*)\]\(<?((?:[^()<>]|\([^()]*\))*+)>?\)"
# El «#» de «[[C#]]» o de «[[C# básico]]» es parte del nombre: no abre ninguna sección.
_WIKILINK = re.compile(r"#?\[\[((?:[^\[\]|#]|#(?=[ \]|]))++)(?:#[^\[\]|]*)?(?:\|([^\[\]]*))?\]\]")

Entry = tuple[str, list[str]]  # Una clave y sus valores, tal como están escritos.
Field = tuple[str, list["Value"]]  # Lo mismo, con los valores ya interpretados.


class Quoted(str):
    """Un texto que iba entre comillas."""


class Typed(str):
    """Un número de JSON o de TOML. En esos formatos, el punto es siempre el decimal."""


class Habits(NamedTuple):
    """Cómo se escriben los valores de una clave."""

    decimal_mark: str = ""  # Vacío, si no se sabe.
    is_month_first: bool = False
    time_unit: str = ""  # La unidad a la que se pasan sus duraciones.


class Value(NamedTuple):
    """Un valor, con todo lo que puede ser. «2025» es a la vez un texto, un número y una fecha."""

    written: str
    texts: tuple[str, ...]  # Plegado. Un enlace vale también por su destino y por su alias.
    number: Span | None = None
    date: Span | None = None
    time: Span | None = None
    is_code: bool = False  # El teléfono 0034 no es igual a 34, ni la versión "1.10" a 1.1.
    unit: str = ""
    readings: tuple[Decimal, ...] = ()  # Las dos de un número dudoso, que no tiene `number`.
    decimal_mark: str = ""  # El signo decimal que demuestra, si demuestra alguno.
    needs_habits: bool = False  # Si otra costumbre podría darle otro significado.

    def __hash__(self) -> int:
        return hash(self.written)  # Calcularla con todos los campos sería varias veces más lento.

    @property
    def is_ordered(self) -> bool:
        """Si tiene sentido preguntar si es mayor que otro."""
        return bool(self.number or self.date or self.time)


def collect(entries: Iterable[Entry]) -> dict[str, Field]:
    """Junta los valores de cada clave, también los repetidos. Se busca por la clave plegada."""
    found: dict[str, Field] = {}
    for name, written in entries:
        _, values = found.setdefault(fold(name), (name, []))
        values += map(read, written)
    return found


def forms(written: str) -> list[str]:
    """Las maneras de nombrar un valor. La primera es la principal: de «[[Gente/Ana]]», «Ana»."""
    if link := _WIKILINK.fullmatch(written):
        path = link[1].removesuffix(".md")
        return [path.rpartition("/")[2], path, link[2] or written, written]
    if link := re.fullmatch(MARKDOWN_LINK, written):
        shown, address = link.groups()
        if ":" in address:  # Sale a la web.
            return [shown or address, address, written]
        path = unquote(address.partition("#")[0]).removesuffix(".md")
        return [path.rpartition("/")[2] or shown, path, shown, written]
    return [written.removeprefix("#") or written, written]


@lru_cache(maxsize=4096, typed=True)  # Muchas notas tienen el mismo valor: así lo comparten.
def read(written: str, habits: Habits | None = None) -> Value:
    """Interpreta un valor con las costumbres de su clave, o sin ninguna."""
    names = forms(written)
    text = Value(written, tuple(plain(name.strip()) for name in dict.fromkeys(names)))
    bare = names[0].strip()
    if written.startswith("[[") and fechas.leading_numbers(written):
        bare = names[1].strip() if fechas.read_date(names[1]) else bare  # «[[03/04/2026]]».
    if len(bare) > MAX_READ or not re.search(r"[0-9]", bare):
        return text
    habits = habits or Habits()
    date = fechas.read_date(bare, habits.is_month_first)
    value = text._replace(
        date=date,
        time=fechas.read_time(bare),
        is_code=isinstance(written, Quoted) or bool(re.fullmatch(r"0\d+", bare)),
        needs_habits=bool(date and fechas.leading_numbers(bare)),
    )
    quantity = read_quantity(bare, "." if isinstance(written, Typed) else habits.decimal_mark)
    return _with_quantity(value, quantity, habits.time_unit) if quantity else value


def _with_quantity(value: Value, quantity: Quantity, time_unit: str) -> Value:
    readings, unit, decimal_mark = quantity
    if len(readings) > 1:
        return value._replace(unit=unit, readings=readings, needs_habits=True)
    number = readings[0]
    if time_unit and unit in SECONDS:
        number = number * SECONDS[unit] / SECONDS[time_unit]
        unit = time_unit
    return value._replace(
        number=Span(number, number),
        unit=unit,
        decimal_mark=decimal_mark,
        needs_habits=unit in SECONDS,
    )


def in_digits(number: Decimal | int) -> str:
    """Un número sin exponente ni ceros de sobra: 1200, o 1.2."""
    text = f"{Decimal(number):f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
