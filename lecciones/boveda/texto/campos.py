"""Encuentra los campos del cuerpo de una nota, como «[gasto:: 2]», y dice dónde está cada uno."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lecciones.boveda.texto.bloques import BULLET
from lecciones.boveda.texto.cabecera import FIELD, body_start, field_values, leading_fields
from lecciones.boveda.texto.sintaxis import only_markdown


def _enclosed(opening: str, closing: str) -> str:
    """Un campo entre esos signos. Dentro pueden ir otros iguales, por parejas y en dos niveles."""
    other = rf"[^{opening}{closing}\n]"
    pair = rf"{opening}(?:{other}|{opening}{other}*+{closing})*+{closing}"
    return rf"(?<={opening})(?:{other}|{pair}){{0,600}}+(?={closing})"


_SQUARE = _enclosed(r"\[", r"\]")
_ROUND = _enclosed(r"\(", r"\)")
_OPENING = re.compile(rf"[\[(]{FIELD}")
_ENCLOSED = re.compile(f"{_SQUARE}|{_ROUND}")
_LINE_FIELD = re.compile(rf"[ \t>]*+(?:{BULLET})?{FIELD}")
_ITEM = re.compile(rf"(?:> ?)*+(?P<indent>[ \t]*+){BULLET}")
_BREAK = re.compile(r"[ \t>]*+(?:#{1,6} |\||$)")  # Un encabezado, una fila o una línea en blanco.
_LOGSEQ_FIELDS = ("id", "collapsed", "created-at", "updated-at")  # Los pone él en cada bloque.


class Line(NamedTuple):
    """Una línea que tiene algún campo."""

    span: range
    entries: list[tuple[str, list[str]]]


class Passage(NamedTuple):
    """Un párrafo, o un elemento de lista con las líneas que lo continúan."""

    span: range
    lines: list[Line]
    # «- Pan [tipo:: comida]» habla del pan. Un párrafo, o «- tipo:: diario», habla de la nota.
    is_item: bool


def passages(text: str) -> list[Passage]:
    """Los párrafos y los elementos de lista que tienen algún campo."""
    if "::" not in text:
        return []
    markdown = only_markdown(text)
    header_end = max((field.end() for field in leading_fields(text)), default=0)
    found = []
    for spans in _grouped_lines(markdown, body_start(text)):
        lines = []
        for span in spans:
            entries = _fields_in(text, markdown, span)
            if span.start >= header_end:
                entries = [each for each in entries if each[0].lower() not in _LOGSEQ_FIELDS]
            if entries:
                lines.append(Line(span, entries))
        if lines:
            whole = range(spans[0].start, spans[-1].stop)
            found.append(Passage(whole, lines, _is_item(markdown, spans[0])))
    return found


def _is_item(markdown: str, line: range) -> bool:
    is_bullet = _ITEM.match(markdown, line.start, line.stop)
    is_table_row = markdown.startswith("|", line.start)
    is_only_a_field = _LINE_FIELD.match(markdown, line.start, line.stop)
    return bool(is_bullet or is_table_row) and not is_only_a_field


def _grouped_lines(markdown: str, start: int) -> Iterator[list[range]]:
    """Las líneas de cada párrafo o elemento. Un hijo que es solo un campo va con su padre."""
    group: list[range] = []
    indent = None  # La del elemento de lista con que empieza el grupo.
    was_break = False
    for line in markdown[start:].split("\n"):
        item = _ITEM.match(line)
        own_indent = len(item["indent"].expandtabs(4)) if item else None
        is_break = bool(_BREAK.match(line))
        if own_indent is not None:
            is_child = indent is not None and own_indent > indent
            continues = is_child and bool(_LINE_FIELD.match(line))
        else:
            continues = indent is None or line.lstrip(">").startswith((" ", "\t"))
        if is_break or was_break or not continues:
            yield group
            group = []
            indent = own_indent
        group.append(range(start, start + len(line)))
        start += len(line) + 1
        was_break = is_break
    yield group


def _located(markdown: str, line: range) -> Iterator[tuple[str, list[range]]]:
    """Cada campo de una línea, y los tramos de su valor. Son varios si lleva otro campo dentro."""
    if markdown.find("::", line.start, line.stop) < 0:
        return
    whole = _LINE_FIELD.match(markdown, line.start, line.stop)
    position = whole.end() if whole else line.start
    enclosed = []
    outside = []  # Lo que queda de la línea al quitar los campos que van entre signos.
    for opening in _OPENING.finditer(markdown, position, line.stop):
        if opening.start() < position:
            continue
        if inside := _ENCLOSED.match(markdown, opening.start() + 1, line.stop):
            enclosed.append((opening["key"].strip(), [range(opening.end(), inside.end())]))
            outside.append(range(position, opening.start()))
            position = inside.end() + 1
    if whole:
        yield whole["key"].strip(), [*outside, range(position, line.stop)]
    yield from enclosed


def _fields_in(text: str, markdown: str, line: range) -> list[tuple[str, list[str]]]:
    """Se buscan en `markdown`, que tiene el código tapado, y su valor se copia de `text`."""
    return [
        (key, field_values(key, "".join(text[span.start : span.stop] for span in spans)))
        for key, spans in _located(markdown, line)
    ]


def field_spans(text: str) -> Iterator[tuple[str, range]]:
    """La clave de cada campo de un texto, y dónde está su valor, con los espacios que lo rodean."""
    markdown = only_markdown(text)
    for line in re.compile(".+").finditer(markdown, body_start(text)):
        for key, spans in _located(markdown, range(*line.span())):
            yield key, spans[0]
