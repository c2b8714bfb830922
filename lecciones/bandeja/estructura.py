"""Dice qué es cada línea de una nota, en qué sección está y de qué línea cuelga."""

import re
from bisect import bisect_right
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from lecciones.boveda.fachada import bloques, cabecera, headings

ITEM = re.compile(rf"[ \t>]*+(?:{bloques.BULLET}|-$)")
_RULE = re.compile(r"[ \t>]*+(?:- )?([-*_])(?: *\1){2,}\s*")
_BLOCK_ID = re.compile(r"[ \t>]*+\^[\w-]+\s*")
_UNDERLINE = re.compile(r" {0,3}(?:==+|---+)\s*")
_COMMENTS = (bloques.Kind.COMMENT, bloques.Kind.HTML_COMMENT)


class Role(Enum):
    """Lo que puede ser una línea."""

    BLANK = auto()
    HEADER = auto()  # El front matter.
    HEADING = auto()
    TEXT = auto()
    CODE = auto()
    COMMENT = auto()  # Ahí guardan también sus datos complementos como Kanban.
    RULE = auto()
    BLOCK_ID = auto()  # Un «^nombre» en su propia línea, que da nombre al bloque de encima.


class Place(NamedTuple):
    """El sitio de una línea. Las otras dos se dan por su número, desde 0."""

    role: Role
    section: int | None = None  # El encabezado bajo el que está.
    parent: int | None = None  # El elemento del que cuelga, o el bloque al que da nombre.


def margin(line: str) -> str:
    """La sangría de una línea, con los «>» de su cita."""
    return line[: len(line) - len(line.lstrip(" \t>"))]


def indent(line: str) -> int:
    """El ancho de esa sangría."""
    return len(margin(line).expandtabs(4))


class Structure:
    """La estructura de un texto que acaba en un salto de línea."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")[:-1]
        self._starts = list(accumulate((len(line) + 1 for line in self.lines), initial=0))
        found = bloques.blocks(text)
        self.headings = {self.line_at(each.start): each for each in headings(text, found)}
        self.roles = [self._role(number) for number in range(len(self.lines))]
        for number in range(self.line_at(cabecera.body_start(text))):
            self.roles[number] = Role.HEADER
        for block in found:
            self._cover(block)

    def line_at(self, position: int) -> int:
        """El número de la línea en que cae una posición."""
        return bisect_right(self._starts, position) - 1

    def _role(self, number: int) -> Role:
        line = self.lines[number]
        if number in self.headings:
            return Role.HEADING
        if not line.strip(" \t>"):
            return Role.BLANK
        is_underline = number - 1 in self.headings and "#" not in self.lines[number - 1][:7]
        if is_underline and _UNDERLINE.fullmatch(line):
            return Role.TEXT
        if _RULE.fullmatch(line):
            return Role.RULE
        return Role.BLOCK_ID if _BLOCK_ID.fullmatch(line) else Role.TEXT

    def _cover(self, block: bloques.Block) -> None:
        """Marca las líneas de un código o de un comentario, salvo las que tienen algo más."""
        for number in range(self.line_at(block.start), self.line_at(block.end - 1) + 1):
            start = self._starts[number]
            line = self.lines[number]
            outside = line[: max(block.start - start, 0)] + line[block.end - start :]
            if not outside.strip(" \t>") and not (start == block.start and ITEM.match(line)):
                self.roles[number] = Role.COMMENT if block.kind in _COMMENTS else Role.CODE

    def places(self) -> list[Place]:
        """El sitio de cada línea."""
        found = []
        sections: list[int] = []
        items: list[int] = []
        block = None  # La primera línea del último bloque.
        for number, role in enumerate(self.roles):
            if role is Role.BLOCK_ID:
                found.append(Place(role, parent=block))
            elif role in (Role.BLANK, Role.HEADER, Role.COMMENT, Role.RULE):
                found.append(Place(role))
            else:
                if not number or self.roles[number - 1] in (Role.BLANK, Role.HEADER):
                    block = number
                section = self._section(number, sections)
                found.append(Place(role, section, self._parent(number, items)))
        return found

    def _section(self, number: int, above: list[int]) -> int | None:
        """`above` son los encabezados abiertos, del más general al más concreto."""
        heading = self.headings.get(number)
        while heading and above and self.headings[above[-1]].level >= heading.level:
            above.pop()
        section = above[-1] if above else None
        if heading:
            above.append(number)
        return section

    def _parent(self, number: int, above: list[int]) -> int | None:
        """`above` son las líneas de las que aún puede colgar otra, de menos a más sangría."""
        if self.roles[number] is Role.CODE:  # Dentro de un código, la sangría no dice nada.
            return None
        line = self.lines[number]
        while above and indent(self.lines[above[-1]]) >= indent(line):
            above.pop()
        parent = above[-1] if above else None
        if ITEM.match(line):
            above.append(number)
        return parent
