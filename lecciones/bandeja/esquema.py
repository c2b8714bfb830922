"""En Logseq todo es un elemento de una lista. Aquí se le da esa forma a un texto."""

import re

from lecciones.bandeja.estructura import ITEM, Role, Structure, indent, margin
from lecciones.bandeja.secciones import Section

_BLOCK = re.compile(r"[ \t]*- ")


def as_blocks(text: str, note: Structure, section: Section) -> list[str]:
    """Las líneas del texto, como bloques de esa sección y con la sangría que usa la nota."""
    step = _step(note)
    base = _base(note, section, step)
    added = Structure(f"{text}\n")
    lines = []
    above: list[int] = []  # La sangría que traían los bloques de los que cuelga este.
    cut = 0  # La que hay que quitar a las líneas que continúan un bloque.
    opens_a_block = True
    for line, role in zip(added.lines, added.roles, strict=True):
        is_item = role is not Role.CODE and _BLOCK.match(line)
        if role is Role.BLANK and ">" not in line:
            opens_a_block = True
            continue
        if is_item or opens_a_block:
            above = [width for width in above if width < _width(line)] + [_width(line)]
            cut = is_item.end() if is_item else 0
            lines.append(f"{base}{step * (len(above) - 1)}- {line[cut:].lstrip()}")
        else:
            rest = line[:cut].lstrip() + line[cut:]
            lines.append(f"{base}{step * (len(above) - 1)}  {rest}")
        opens_a_block = False
    return lines


def _width(line: str) -> int:
    return len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())


def _step(note: Structure) -> str:
    """La sangría de un nivel. Logseq usa un tabulador, salvo que le pidas espacios."""
    margins = {margin(line) for line in note.lines if _BLOCK.match(line)} - {""}
    return min(sorted(margins), key=len, default="\t")


def _base(note: Structure, section: Section, step: str) -> str:
    """Lo nuevo va al lado del primer bloque de la sección o, si no hay, cuelga de su título."""
    if section.heading is None:
        return ""
    title = note.lines[section.heading]
    for number in section.lines:
        line = note.lines[number]
        if note.roles[number] is not Role.CODE and ITEM.match(line):
            is_subsection_beside = number in note.headings and indent(line) == indent(title)
            if not is_subsection_beside:
                return margin(line)
            break
    return margin(title) + step if ITEM.match(title) else margin(title)
