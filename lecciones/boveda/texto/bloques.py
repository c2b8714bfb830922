"""Encuentra las partes de una nota que no son Markdown: el código, los comentarios y el HTML.

La nota se lee una vez, de principio a fin. Cada apertura tiene una función que dice dónde acaba
su bloque, y la lectura sigue desde allí: un «<!--» dentro de un código no abre nada.
"""

import re
from collections.abc import Container, Iterable
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from lecciones.boveda.texto.cabecera import body_start

# Ocupa el sitio de lo que se tapa. Ninguna nota tiene este carácter, porque to_text lo rechaza.
BLANK = "\0"
BULLET = r"(?:[-*+]|\d{1,9}[.)])[ \t]"
INLINE_CODE = re.compile(r"`(?<!``)(`{0,2})(?!`).+?(?<!`)`\1(?!`)")
_HTML_BLOCKS = "div|p|table|thead|tbody|tr|td|th|details|summary|center|figure|ul|ol|li|h[1-6]"
_LINE_OPENING = re.compile(
    rf"""\n (?= [-\t >*+0-9.)]*+ (?:[`~<]|\#\+) | \n[ \t] )  # Descarta pronto casi toda línea.
    (?: (?P<margin> [ \t>]*+ (?P<bullet>{BULLET})? )
        (?: (?P<fence> ```++(?!.*`) | ~~~+ ) | \#\+BEGIN_(?P<logseq>SRC|EXAMPLE|QUERY|EXPORT) )
      | [ \t]*+ <(?: (?P<raw>pre|script|style) | (?P<html>{_HTML_BLOCKS}) ) [\s>]
      | (?P<indented> \n (?:[ ]{{4}}|\t) )
    )""",
    re.VERBOSE,
)
_ANY_OPENING = re.compile(rf"{_LINE_OPENING.pattern} | <!-- | %% | \$\$", re.VERBOSE)
_IN_LIST = re.compile(rf"[ \t]|{BULLET}")
_HTML_END = re.compile(r"\n[ \t]*+(?:\n|```|~~~)")
_HTML_END_IN_LIST = re.compile(rf"{_HTML_END.pattern}|\n[ \t]*+{BULLET}")
_UNINDENTED = re.compile(r"\n {0,3}\S")
NEARBY = 1000  # Cuánto se mira alrededor de una apertura para entenderla.


class Kind(Enum):
    FENCE = auto()  # Código entre ``` o ~~~.
    CODE = auto()  # Código con sangría, de Logseq o en <pre>, y fórmulas.
    HTML = auto()
    HTML_COMMENT = auto()
    COMMENT = auto()  # El de Obsidian, entre %%.


_PAIRS = {
    "<!--": ("-->", Kind.HTML_COMMENT),
    "%%": ("%%", Kind.COMMENT),
    "$$": ("$$", Kind.CODE),
}


class Block(NamedTuple):
    start: int
    end: int
    kind: Kind


def blocks(text: str) -> list[Block]:
    """Los bloques de una nota que no son Markdown, en orden."""
    found = []
    position = body_start(text)
    padded = "\n" + text  # Así también la primera línea empieza tras un salto.
    # Mirar solo el principio de las líneas es más rápido, y a casi todas las notas les basta.
    openings = _ANY_OPENING if any(mark in text for mark in _PAIRS) else _LINE_OPENING
    while opening := openings.search(padded, position):
        position = opening.start() + 1
        if block := _block(padded, opening):
            found.append(Block(block.start - 1, block.end - 1, block.kind))
            position = block.end
    return found


def blank_out(text: str, found: Iterable[Block], kinds: Container[Kind] = tuple(Kind)) -> str:
    """Tapa esos bloques. El resto del texto sigue en su posición."""
    pieces = []
    position = 0
    for start, end, kind in found:
        if kind in kinds:
            pieces += [text[position:start], BLANK * (end - start)]
            position = end
    return "".join(pieces) + text[position:]


def blank(match: re.Match[str]) -> str:
    """Lo que tapa una coincidencia sin mover el resto. Se le pasa a re.sub."""
    return BLANK * len(match[0])


def _block(text: str, opening: re.Match[str]) -> Block | None:
    start = opening.start() + 1
    after = opening.end()
    if opening["fence"]:
        return Block(start, _fence_end(text, opening), Kind.FENCE)
    if opening["logseq"]:
        return Block(start, _past(text, f"#+END_{opening['logseq']}", after), Kind.CODE)
    if opening["raw"]:
        return Block(start, _past(text, f"</{opening['raw']}>", after), Kind.CODE)
    if opening["html"]:
        ending = _HTML_END_IN_LIST if _follows_a_list(text, start) else _HTML_END
        return Block(start, _before(text, ending, after - 1), Kind.HTML)
    if opening["indented"]:
        if _follows_a_list(text, start):  # Allí la sangría no es código: continúa un elemento.
            return None
        return Block(start + 1, _before(text, _UNINDENTED, after), Kind.CODE)
    return _pair(text, opening)


def _past(text: str, closing: str, start: int) -> int:
    found = text.find(closing, start)
    return len(text) if found < 0 else found + len(closing)


def _before(text: str, ending: re.Pattern[str], start: int) -> int:
    found = ending.search(text, start)
    return found.start() if found else len(text)


def _follows_a_list(text: str, position: int) -> bool:
    previous_line = text[max(position - NEARBY * 4, 0) : position].rstrip().rpartition("\n")[2]
    return bool(_IN_LIST.match(previous_line))


def _fence_end(text: str, opening: re.Match[str]) -> int:
    margin = opening["margin"]
    in_list = bool(opening["bullet"] or (margin and _follows_a_list(text, opening.start())))
    end = _fence_ending(opening["fence"], margin, in_list).search(text, opening.end())
    if not end:
        return len(text)
    return end.end() if end["closing"] else end.start()


@lru_cache(maxsize=64)
def _fence_ending(fence: str, margin: str, in_list: bool) -> re.Pattern[str]:
    """El código acaba en su cierre, o donde acaba la cita o el elemento de lista que lo tiene."""
    quoted = ">" in margin
    indent = r"[ \t]*+>[ \t>]*+" if quoted else r"[ \t]*+"
    endings = [rf"(?P<closing>{indent}{fence[0]}{{{len(fence)},}}+[ \t]*+$)"]
    if quoted:
        endings.append(r"(?![ \t]*+>)")  # Una línea que ya no es de la cita.
    elif in_list:  # Una línea sin sangría, u otro elemento con menos sangría que el código.
        endings += [r"\S", rf"[ \t]{{0,{len(margin) - 1}}}{BULLET}"]
    return re.compile(rf"\n(?:{'|'.join(endings)})", re.MULTILINE)


def _pair(text: str, opening: re.Match[str]) -> Block | None:
    """Un comentario que abre su línea dura hasta que se cierra. Lo demás no sale de su párrafo."""
    start = opening.start()
    mark = opening[0]
    closing, kind = _PAIRS[mark]
    before = text[max(start - NEARBY, 0) : start].rpartition("\n")[2]
    if "`" in before and "`" in INLINE_CODE.sub("", before):  # Está en un código aún sin cerrar.
        return None
    if not before.strip() and kind is not Kind.CODE:
        return Block(start, _past(text, closing, opening.end()), kind)
    end = re.compile(f"{re.escape(closing)}|{re.escape(mark)}|\n\n").search(text, opening.end())
    return Block(start, end.end(), kind) if end and end[0] == closing else None
