"""Compone los pasajes de un resultado: las mejores frases, con sus vecinas y su sección."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lecciones.boveda.buscar import eleccion
from lecciones.boveda.buscar.consulta import Term
from lecciones.boveda.buscar.eleccion import Sentence
from lecciones.boveda.buscar.indice import Index
from lecciones.boveda.texto.cabecera import body_start
from lecciones.boveda.texto.frases import Prose, readable
from lecciones.boveda.texto.nota import Note

FIRST_LOOK = 1000  # Los caracteres que se miran antes de decidir si hace falta el resto.
_CLOSED = re.compile(r"[.:?!。！？]\W{0,9}\Z")

Span = tuple[int, int]


class Size(NamedTuple):
    """Cuánto texto lleva un resultado."""

    passages: int
    width: int  # Una frase más larga se recorta.
    fill: int = 0  # Hasta este tamaño, un pasaje se completa con las frases vecinas.


class Snippet(NamedTuple):
    """Un pasaje, y dónde está."""

    section: str | None
    line: int
    text: str


def passages(
    note: Note, weights: Mapping[Term, float], size: Size, first: Span | None, index: Index
) -> list[Snippet]:
    """De mejor a peor. `first` es un tramo que debe ir el primero, tenga o no las palabras."""
    beginnings = _beginnings(note.composed_text, first[1] if first else 0)
    pieces = (index.prose(note, text) for text in beginnings)
    prose, chosen = _choose(pieces, weights, size.passages, first)
    fills = [size.fill] * len(chosen)
    if first:
        fills[0] = max(size.fill, first[1] - first[0])

    used = {sentence.start for sentence in chosen}
    snippets = []
    for sentence, fill in zip(chosen, fills, strict=True):
        start, text = _grow(prose, sentence, fill, used)
        heading = prose.heading_at(start)
        text = readable(text, size.width, sentence.start - start + sentence.focus)
        snippets.append(Snippet(heading.title if heading else None, prose.line_at(start), text))
    return snippets


def _beginnings(text: str, at_least: int) -> Iterator[str]:
    """Trozos cada vez más largos del principio, cortados entre dos párrafos, y el texto entero."""
    size = max(at_least, body_start(text) + FIRST_LOOK)
    while 0 < (end := text.find("\n\n", size)) < len(text) // 2:
        yield text[:end]
        size = end * 16
    yield text


def _choose(
    pieces: Iterator[Prose], weights: Mapping[Term, float], count: int, first: Span | None
) -> tuple[Prose, list[Sentence]]:
    for prose in pieces:
        hits = eleccion.hits_in(prose, weights)
        chosen = eleccion.best_sentences(prose, hits, count)
        # Si el principio ya tiene bastantes frases con todos los términos, el resto no las mejora.
        if sum(sentence.terms == len(weights) for sentence in chosen) == count:
            break
    if first and (leading := eleccion.first_within(prose, *first)):
        others = [sentence for sentence in chosen[: count - 1] if sentence.start != leading.start]
        chosen = [leading, *others]
    return prose, chosen or [eleccion.without_prose(prose, hits)]


def _grow(prose: Prose, sentence: Sentence, fill: int, used: set[int]) -> tuple[int, str]:
    """La respuesta está a menudo en la frase de al lado, que dice «esto» y no repite el tema."""
    chosen = {sentence.start: sentence.text}
    room = fill - len(sentence.text)
    if room > 0:
        for side in _neighbours(prose, sentence):
            for start, text in side:
                if start in used or len(text) > room:
                    break
                chosen[start] = text
                used.add(start)
                room -= len(text)
    *pieces, last = [chosen[start].rstrip() for start in sorted(chosen)]
    # Los elementos de una lista no acaban en punto: sin un separador parecerían una sola frase.
    separated = [piece + (" " if _CLOSED.search(piece) else " · ") for piece in pieces]
    return min(chosen), "".join(separated) + last


def _neighbours(prose: Prose, sentence: Sentence) -> list[list[tuple[int, str]]]:
    """Las frases de su párrafo y su sección: las que la siguen, y las de antes, hacia atrás."""
    section = prose.heading_at(sentence.start)
    around = prose.sentences(sentence.paragraph)
    same = [(start, text) for start, text in around if prose.heading_at(start) == section]
    after = [(start, text) for start, text in same if start > sentence.start]
    before = [(start, text) for start, text in reversed(same) if start < sentence.start]
    return [after, before]
