"""Encuentra la parte de una nota que señala un ancla: «Sección», «Sección#Apartado» o «^bloque»."""

import re
from bisect import bisect_right
from urllib.parse import unquote

from lecciones.boveda.texto.bloques import BULLET, blank_out, blocks
from lecciones.boveda.texto.cabecera import body_start
from lecciones.boveda.texto.sintaxis import UUID, section_spans
from notas_core import NotesError

MAX_NAME = 4096  # De una nota, de una sección o de una condición.
_ITEM = re.compile(rf"^([ \t]*){BULLET}", re.MULTILINE)
_HEADING_LINE = re.compile(r"^#{1,6} .*\n", re.MULTILINE)


def split_link(typed: str) -> tuple[str, str]:
    """De «[[nota#ancla|texto]]», o de «nota#ancla», saca el nombre y el ancla."""
    if is_wikilink(typed):
        typed = typed.removeprefix("!")[2:-2].partition("|")[0].rstrip("\\")
    name, _, anchor = typed.partition("#")
    return name.strip(), anchor.strip()


def is_wikilink(typed: str) -> bool:
    """Si está escrito como «[[nota]]» o «![[nota]]»."""
    return typed.startswith(("[[", "![[")) and typed.endswith("]]")


def find(text: str, anchor: str) -> list[range]:
    """Los tramos del texto que llevan ese ancla."""
    if len(anchor) > MAX_NAME:
        raise NotesError(f"El nombre de la sección pasa de {MAX_NAME} caracteres.")
    # Primero tal cual, porque un título puede ser «C#».
    if spans := section_spans(text, anchor):
        return spans
    if is_wikilink(anchor):
        anchor = split_link(anchor)[1]
        if spans := section_spans(text, anchor):
            return spans
    first, *inner = unquote(anchor).strip("# ").split("#", maxsplit=6)
    if first.startswith("^"):
        return _block(text, first)
    if re.fullmatch(UUID, first.strip("()")):
        return _block(text, f"id:: {first.strip('()')}")
    spans = section_spans(text, first)
    for title in inner:
        spans = [span for span in section_spans(text, title) if _is_inside(span, spans)]
    return spans


def _is_inside(span: range, outer: list[range]) -> bool:
    """Los tramos de `outer` van en orden, así que basta mirar el último que empieza antes."""
    count = bisect_right(outer, span.start, key=lambda each: each.start)
    return count > 0 and span.start in outer[count - 1]


def _block(text: str, identifier: str) -> list[range]:
    """El párrafo o el elemento de lista que acaba en su marca, o la cita que la lleva debajo."""
    ending = re.compile(rf"(?<![\w#]){re.escape(identifier)}[ \t]*$", re.MULTILINE | re.IGNORECASE)
    mark = ending.search(blank_out(text, blocks(text)))
    if not mark:
        return []
    above = text[: mark.start()]
    content_end = len(above.rstrip())
    start = max(above.rfind("\n\n", 0, content_end) + 1, body_start(text))
    for heading in _HEADING_LINE.finditer(above, start, content_end):
        start = heading.end()
    items = list(_ITEM.finditer(above, start))
    if items and not above.endswith("\n"):
        return [range(items[-1].start(), _item_end(text, mark.end(), len(items[-1][1])))]
    return [range(start + text.startswith("\n", start), mark.end())]


def _item_end(text: str, position: int, indent: int) -> int:
    """Un elemento de lista incluye los que cuelgan de él."""
    following = re.compile(rf"\n(?![ \t]{{{indent + 1}}})").search(text, position)
    return following.start() if following else len(text)
