"""Encuentra una sección, y dónde acaba lo que hay escrito en ella."""

from typing import NamedTuple

from lecciones.bandeja.estructura import ITEM, Role, Structure, indent, margin
from lecciones.boveda.fachada import anclas
from notas_core import NotesError

# Lo que cierra una sección sin ser parte de lo escrito.
_CLOSERS = (Role.BLANK, Role.RULE, Role.COMMENT, Role.BLOCK_ID)


class Section(NamedTuple):
    """Una sección o, si no tiene encabezado, la nota entera."""

    lines: range  # Sin su encabezado, y con sus subsecciones.
    heading: int | None = None  # El número de su línea.
    quote: str = ""  # Los «>» que llevan sus líneas, si está dentro de una cita.


def find(note: Structure, text: str, title: str) -> Section:
    """La única sección que tiene ese título. Sin título, es toda la nota."""
    if not title.strip():
        return Section(range(len(note.lines)))
    starts = {heading.start for heading in note.headings.values()}
    spans = [span for span in anclas.find(text, title) if span.start in starts]
    if len(spans) != 1:
        raise NotesError(
            f"La nota tiene {len(spans)} secciones con ese título, y debe ser una. Míralas con "
            "leer_nota. Si se repite, pon delante la que la contiene: «Lunes#Tareas»."
        )
    heading = note.line_at(spans[0].start)
    below = range(heading + 1, note.line_at(spans[0].stop))
    stop = next((number for number in below if _is_outside(note, heading, number)), below.stop)
    before_the_title = margin(note.lines[heading])
    quote = before_the_title[: before_the_title.rfind(">") + 1]
    return Section(range(heading + 1, stop), heading, f"{quote} " if quote else "")


def _is_outside(note: Structure, heading: int, number: int) -> bool:
    """Un encabezado que está dentro de una cita, o de una lista, solo manda ahí dentro."""
    title = note.lines[heading]
    line = note.lines[number]
    if margin(line).count(">") < margin(title).count(">"):
        return True
    is_nested = ITEM.match(title) or indent(title) > 1
    has_text = note.roles[number] in (Role.TEXT, Role.HEADING)
    return bool(is_nested) and has_text and indent(line) < indent(title)


def own_lines(note: Structure, section: Section) -> range:
    """Las que hay antes de su primera subsección."""
    inner = (number for number in section.lines if number in note.headings)
    return range(section.lines.start, next(inner, section.lines.stop))


def end_of_writing(note: Structure, lines: range) -> int:
    """La línea que sigue a lo último que hay escrito. Puede ser la primera."""
    written = (number for number in reversed(lines) if note.roles[number] not in _CLOSERS)
    return next(written, lines.start - 1) + 1


def last_part(note: Structure, lines: range) -> range:
    """De esas líneas, las que siguen al último encabezado."""
    inner = (number for number in reversed(lines) if number in note.headings)
    return range(next(inner, lines.start), lines.stop)
