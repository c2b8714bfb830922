"""Calcula cómo queda una nota al añadirle un texto. No toca el disco."""

import re
from enum import Enum, auto

from lecciones.bandeja import esquema, repaso, secciones
from lecciones.bandeja.borrador import in_full
from lecciones.bandeja.estructura import ITEM, Role, Structure, margin
from lecciones.bandeja.lineas import Change, Lines
from lecciones.bandeja.secciones import Section
from lecciones.boveda.fachada import Note, cabecera, composed, name_key
from notas_core import NotesError

SPACING = "Irá tras una línea en blanco, salvo que continúe una lista, una tabla o una cita."
_TABLE_HEAD = re.compile(r"[ \t>]*\|?[ :|-]*-[ :|-]*\|[ :|-]*")  # La fila «| --- | --- |».


class Shape(Enum):
    """La clase de bloque de una línea. Dos listas, o dos tablas, se juntan en una."""

    LIST = auto()
    TABLE = auto()
    OTHER = auto()


def append(note: Note, text: str, title: str, is_logseq: bool) -> Change:
    """Añade el texto al final de la nota o, con `title`, al de esa sección."""
    lines = Lines(note)
    whole = lines.text()
    if cabecera.OPENING.match(whole) and not cabecera.body_start(whole):
        raise NotesError(repaso.UNCLOSED)
    structure = Structure(whole)
    section = secciones.find(structure, whole, title)
    text = _without_own_heading(text, structure, section)
    position = _position(structure, section, text)
    if is_logseq or _is_a_block(structure, section):
        added = esquema.as_blocks(text, structure, section)
        lines.insert(position, added)
    else:
        added = [_quoted(line, section.quote) for line in text.split("\n")]
        position = _insert_markdown(lines, structure, position, added)
    if not repaso.is_closed(lines.text(position + len(added))):
        raise NotesError(repaso.UNCLOSED)
    _check_place(Structure(lines.text()), section, range(position, position + len(added)))

    place = "" if section.heading is None else f"la sección «{_title(structure, section)}» de "
    spacing = "" if is_logseq else f"{SPACING}\n"
    shown = in_full("\n".join(added))
    return Change(f"¿Añado esto al final de {place}«{note.name}»?\n{spacing}{shown}", lines)


def _title(note: Structure, section: Section) -> str:
    return "" if section.heading is None else note.headings[section.heading].title


def _is_a_block(note: Structure, section: Section) -> bool:
    """Un encabezado como «- ## A» es un bloque de Logseq, aunque falten sus ajustes."""
    if section.heading is None or section.quote:
        return False
    return note.lines[section.heading].lstrip().startswith("- ")


def _without_own_heading(text: str, note: Structure, section: Section) -> str:
    opening = Structure(composed(f"{text}\n")).headings.get(0)
    first, _, rest = text.partition("\n")
    if not (opening and "#" in first and section.heading is not None):
        return text
    if name_key(opening.title) != name_key(_title(note, section)):
        return text
    if not rest.strip():
        raise NotesError("La nota ya tiene ese encabezado. Pon en texto lo que va debajo de él.")
    return rest.lstrip("\n")


def _position(note: Structure, section: Section, text: str) -> int:
    """La línea delante de la cual va el texto."""
    added = Structure(f"{text}\n")
    # Lo que abre una subsección va tras las que ya hay. Lo demás caería dentro de la última.
    if section.heading is None or 0 in added.headings:
        lines = section.lines
    else:
        lines = secciones.own_lines(note, section)
    end = secciones.end_of_writing(note, lines)
    if all(_shape(line) is Shape.TABLE for line in added.lines) and not _opens_a_table(added.lines):
        rows = (at for at in reversed(secciones.last_part(note, lines)) if _is_a_row(note, at))
        return next(rows, end - 1) + 1
    return end


def _is_a_row(note: Structure, number: int) -> bool:
    return note.roles[number] is Role.TEXT and _shape(note.lines[number]) is Shape.TABLE


def _quoted(line: str, quote: str) -> str:
    return line if line.startswith(quote.rstrip()) else f"{quote}{line}".rstrip()


def _shape(line: str) -> Shape:
    if line.lstrip(" \t>").startswith("|"):
        return Shape.TABLE
    is_indented = margin(line).rpartition("> ")[2].startswith((" ", "\t"))
    return Shape.LIST if ITEM.match(line) or is_indented else Shape.OTHER


def _opens_a_table(lines: list[str]) -> bool:
    return len(lines) > 1 and bool(_TABLE_HEAD.fullmatch(lines[1]))


def _separator(previous: str, added: list[str]) -> list[str]:
    """Lo que va entre la última línea y las nuevas: nada, una línea en blanco o un «>»."""
    depth = margin(added[0]).count(">")
    opens_a_callout = added[0].lstrip(" >").startswith("[!")
    if depth != margin(previous).count(">") or opens_a_callout:
        shared = min(depth - opens_a_callout, margin(previous).count(">"))
        return [">" * shared]
    shape = _shape(added[0])
    if shape is _shape(previous) and shape is not Shape.OTHER and not _opens_a_table(added):
        return []
    follows_the_title = previous.lstrip(" >").startswith("[!")
    return [] if depth and follows_the_title else [">" * depth]


def _insert_markdown(lines: Lines, note: Structure, position: int, added: list[str]) -> int:
    """Pone las líneas, con las que las separan de lo demás, y dice dónde ha quedado la primera."""
    has_previous = position > 0 and note.roles[position - 1] is not Role.BLANK
    before = _separator(note.lines[position - 1], added) if has_previous else []
    following = [at for at in range(position, len(lines)) if note.roles[at] is not Role.BLANK][:1]
    if before and following and note.roles[following[0]] is Role.BLOCK_ID:
        # El texto no continúa el bloque de encima, así que no debe quedarse con su nombre.
        return _insert_markdown(lines, note, following[0] + 1, added)
    if before == [""] and not following and note.lines[position : position + 1] == [""]:
        position += 1  # La nota ya acababa en una línea en blanco.
        before = []
    # Pegado a una raya, un párrafo se convertiría en un título.
    touches_next = following == [position] and not note.lines[position].lstrip("> ").startswith("#")
    needs_gap = touches_next and (before or not has_previous)
    after = [">" * margin(note.lines[position]).count(">")] if needs_gap else []
    lines.insert(position, [*before, *added, *after])
    return position + len(before)


def _check_place(note: Structure, section: Section, added: range) -> None:
    """Todo lo añadido debe quedar en la sección que se pidió."""
    if section.heading is None:
        return
    level = note.headings[section.heading].level
    if any(note.headings[number].level <= level for number in added if number in note.headings):
        raise NotesError(
            f"{repaso.NOT_WRITTEN} el texto lleva un encabezado que cerraría esa sección. Ponle "
            f"más de {level} «#», o añádelo sin seccion."
        )
