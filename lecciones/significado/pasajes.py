"""Corta una nota en pasajes, los trozos de texto que el modelo convierte en vectores."""

import itertools
import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from lecciones.boveda.fachada import Prose, readable

MAX_CHARS = 300  # Un vector resume un solo tema, así que se juntan pocas frases.
MAX_SENTENCE = 400  # Una frase más larga se parte: los modelos pequeños no leen mucho más.
MAX_INTRO = 100  # Un encabezado, o un párrafo que acaba en «:», va con el pasaje que lo sigue.
PIECE = re.compile(rf"\S.{{0,{MAX_SENTENCE - 1}}}(?!\S)|\S{{{MAX_SENTENCE}}}", re.DOTALL)
BLANK_LINE = re.compile(r"\n[ \t>]*\n")
TWO_LETTERS = re.compile(r"[^\W\d_]{2}")

Span = tuple[int, int]  # Dónde empieza y dónde acaba un trozo de la nota.
TITLE_SPAN = (0, 0)


class Passage(NamedTuple):
    text: str
    start: int
    end: int
    is_heading: bool = False


def passages(title: str, text: str) -> list[Passage]:
    """El título y la prosa. Un título como «2026-03-01» no tiene significado que buscar."""
    found: list[Passage] = []
    pieces = sorted(_pieces(Prose(text)), key=lambda piece: piece.start)
    for group in _groups(text, pieces):
        joined = " ".join(piece.text for piece in group)
        if found and _introduces(found[-1]):
            joined = f"{found.pop().text} {joined}"
        found.append(Passage(joined, group[0].start, group[-1].end, group[0].is_heading))
    found.insert(0, Passage(title, *TITLE_SPAN))
    return [passage for passage in found if TWO_LETTERS.search(passage.text)]


def _introduces(passage: Passage) -> bool:
    return len(passage.text) <= MAX_INTRO and (passage.is_heading or passage.text.endswith(":"))


def _pieces(prose: Prose) -> Iterator[Passage]:
    """Los encabezados y las frases. Una frase demasiado larga se parte, mejor por un espacio."""
    for heading in prose.headings:
        yield Passage(readable(heading.title, MAX_SENTENCE), heading.start, heading.start, True)
    for start, sentence in prose.sentences_from(0):
        for piece in PIECE.finditer(sentence):
            if text := readable(piece[0], MAX_SENTENCE):
                yield Passage(text, start + piece.start(), start + piece.end())


def _groups(text: str, pieces: list[Passage]) -> Iterator[list[Passage]]:
    """Une las frases de un párrafo mientras quepan, empezando por las de una misma línea.

    Si se unieran de principio a fin, una frase nueva movería todos los cortes que la siguen, y
    habría que repetir sus vectores. Por eso los empates los decide el texto, no la posición.
    """
    joints = []
    for right, (before, after) in enumerate(itertools.pairwise(pieces), start=1):
        gap = text[before.end : after.start]
        if not (before.is_heading or after.is_heading or BLANK_LINE.search(gap)):
            tiebreak = zlib.crc32(after.text.encode(errors="replace"))
            joints.append((gap.count("\n"), tiebreak, right))

    # Cada grupo se conoce por su primera y su última frase. Al principio, son la misma.
    last_of = {number: number for number in range(len(pieces))}
    first_of = dict(last_of)
    for _, _, right in sorted(joints):
        first = first_of[right - 1]
        last = last_of[right]
        if pieces[last].end - pieces[first].start <= MAX_CHARS:
            del first_of[right - 1], last_of[right]
            last_of[first] = last
            first_of[last] = first
    for first, last in sorted(last_of.items()):
        yield pieces[first : last + 1]
