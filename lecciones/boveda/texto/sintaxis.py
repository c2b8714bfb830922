"""Lee el Markdown de una nota: encabezados, secciones, etiquetas y enlaces.

Ninguna expresión regular vuelve sobre lo que ya recorrió: una nota enorme de «[[» tarda en
proporción a su tamaño.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from lecciones.boveda.texto.bloques import (
    BLANK,
    BULLET,
    INLINE_CODE,
    Block,
    Kind,
    blank,
    blank_out,
    blocks,
)
from lecciones.boveda.texto.cabecera import body_start
from lecciones.boveda.texto.palabras import composed, fold, name_key

MAX_LABEL = 200

_HEADING = re.compile(
    r"\n(?=[-\t >*+0-9.)]*+[#=]| {0,3}---)"  # Descarta pronto casi toda línea.
    rf"(?:[ \t>]*+(?:{BULLET})?(?P<hashes>#{{1,6}})[ \t](?P<title>.*)"
    r"| {0,3}(?P<underline>==++|---++)[ \t]*+(?![^\n]))"
)
_NOT_A_TITLE = re.compile(rf"\s|$|{BULLET}|#+ |[>|{BLANK}]|[-=*_ ]+$")
_HTML = re.compile(r"<[a-zA-Z][^<>\n]*>")
# Va tras un espacio o tras lo que abre una negrita, una cita o una celda. Lleva de todo menos
# espacios y puntuación, emojis incluidos. En Logseq puede ser «#[[varias palabras]]».
_TAG = re.compile(
    r"#(?<![^\s*_=~>|]#)(?<!\w[*_=~]#)"
    r"(?:\[\[([^\[\]\n]+)\]\]|([^\s\0!-,.:-@\[-^`{-~¡«»¿\u2010-\u2027\u3001\u3002]+))"
)
_WIKILINK = re.compile(r"\[\[(?<!\\\[\[)([^\[\]\n]+)\]\]")
UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
BLOCK_REFERENCE = re.compile(rf"\(\({UUID}\)\)")  # Así enlaza Logseq un bloque.
_MARKDOWN_LINK = re.compile(
    r"\]\(((?:[^()\n]|\([^()\n]*\)){1,1000}+)\)|\n\[[^\]\[\n^]+\]:[ \t]*(<.*>|\S+\.\w+\S*)"
)
_IMAGE_TAG = re.compile(r"""<img\s[^<>]{0,500}?src=["']([^"'<>\n]+)""")
_DESTINATION = re.compile(r"""<([^<>]+)>.*|(\S+)(?:\s+["'(].*)?|(.+?\.\w+(?:#.*?)?)(?: +["'].*)?""")
_URL = re.compile(r"[a-zA-Z][\w+.-]*:|//|\[\[|\(")


class Heading(NamedTuple):
    start: int
    level: int
    title: str


class Mention(NamedTuple):
    """Un enlace y el lugar de la nota en que está."""

    start: int
    target: str
    wiki: bool


def label(text: str) -> str:
    """Un título o una etiqueta con un tamaño que cabe en una respuesta."""
    return composed(text if len(text) <= MAX_LABEL else text[: MAX_LABEL - 1] + "…")


def wikilink_target(inside: str) -> str:
    """De «nota#sección|texto» deja «nota». En una tabla, la barra se escribe «\\|»."""
    return inside.partition("|")[0].partition("#")[0].rstrip("\\").strip()


def headings(text: str, known: Sequence[Block] | None = None) -> list[Heading]:
    """Los encabezados, en orden. `known` ahorra buscar otra vez los bloques de la nota."""
    first = body_start(text)
    text = blank_out(text, blocks(text) if known is None else known)
    found = []
    # Con un salto de línea delante, cada coincidencia empieza donde su línea empieza en `text`.
    for mark in _HEADING.finditer("\n" + text, first):
        start = mark.start()
        if mark["hashes"]:
            title = mark["title"].replace(BLANK, "").strip()
            if title.rstrip("#").endswith(" "):  # «## Tema ##», pero no «## C#».
                title = title.rstrip("#").rstrip()
            found.append(Heading(start, len(mark["hashes"]), label(title)))
        elif start > first:
            above = text.rfind("\n", 0, start - 1) + 1
            title = text[above : start - 1]
            if not _NOT_A_TITLE.match(title):
                level = 1 if mark["underline"][0] == "=" else 2
                found.append(Heading(above, level, label(title.replace(BLANK, "").strip())))
    return found


def section_spans(text: str, title: str) -> list[range]:
    """Cada sección con ese título, hasta el siguiente encabezado de su nivel o de uno superior."""
    found = headings(text)
    # Un enlace a una sección pierde sus signos: «¿Qué es?» puede llegar como «qué-es».
    for key in (fold, name_key, _visible_key):
        if spans := _spans(found, len(text), title, key):
            return spans
    return []


def _visible_key(title: str) -> str:
    """Un título tal como se ve: sin etiquetas de HTML ni las direcciones de sus enlaces."""
    return name_key(re.sub(r"</?[a-zA-Z][^<>]*>|(?<=\])\([^()]*\)", "", title))


def _spans(found: list[Heading], size: int, title: str, key: Callable[[str], str]) -> list[range]:
    wanted = {key(title.strip()), key(title.lstrip("# ").strip())}
    spans = []
    current = None
    for heading in [*found, Heading(size, 0, "")]:
        if current and heading.level <= current.level:
            spans.append(range(current.start, heading.start))
            current = None
        if not current and key(heading.title) in wanted:
            current = heading
    return spans


def only_markdown(text: str) -> str:
    """Tapa aquello en que «#include» no es una etiqueta ni «[[0]]» un enlace."""
    # Obsidian sí cuenta las etiquetas y los enlaces de sus propios comentarios.
    kinds = set(Kind) - {Kind.COMMENT}
    return INLINE_CODE.sub(blank, blank_out(text, blocks(text), kinds))


def tags_in(markdown: str) -> list[str]:
    """Las #etiquetas de un texto cuyo código ya está tapado."""
    markdown = _HTML.sub(blank, markdown)  # Ni «color: #fff»...
    links = _WIKILINK.sub(_without_anchor, markdown)  # ...ni «[[Tarea #b]]».
    tags = [several or one.rstrip("_") for several, one in _TAG.findall(links)]
    return [tag for tag in tags if not tag.isdigit()]  # «#12» es un número.


def _without_anchor(link: re.Match[str]) -> str:
    is_tag = link.string.endswith("#", 0, link.start())  # «#[[C#]]», de Logseq.
    return link[0] if is_tag else link[0].replace("#", "")


def inline_tags(text: str) -> list[str]:
    """Las #etiquetas del cuerpo de una nota."""
    return tags_in(only_markdown(text)[body_start(text) :]) if _TAG.search(text) else []


def mentions_in(text: str, is_logseq: bool = False) -> Iterator[Mention]:
    """Cada enlace que no sale a la web. En Logseq, «[[C#]]» no señala una sección de «C»."""
    markdown = only_markdown(text)
    for link in _WIKILINK.finditer(markdown):
        target = link[1].partition("|")[0].strip() if is_logseq else wikilink_target(link[1])
        yield Mention(link.start(), target, True)
    for link in BLOCK_REFERENCE.finditer(markdown):
        yield Mention(link.start(), link[0], True)
    addresses = [
        (link.start(), link[1] or link[2]) for link in _MARKDOWN_LINK.finditer("\n" + markdown)
    ]
    if "<img" in text:
        html = blank_out(text, blocks(text), set(Kind) - {Kind.HTML})
        images = _IMAGE_TAG.finditer(INLINE_CODE.sub(blank, html))
        addresses += [(image.start(), image[1]) for image in images]
    for start, written in addresses:
        destination = _DESTINATION.fullmatch(written.strip()[:1000])
        address = destination and (destination[1] or destination[2] or destination[3])
        if address and not _URL.match(address) and BLANK not in address:
            yield Mention(start, composed(unquote(address.partition("#")[0])), False)


def link_targets(text: str, is_logseq: bool = False) -> set[tuple[str, bool]]:
    """El destino de cada enlace, y si es un wikilink."""
    return {(mention.target, mention.wiki) for mention in mentions_in(text, is_logseq)}
