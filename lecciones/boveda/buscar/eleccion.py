"""Elige las frases de una nota que mejor responden a una consulta."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lecciones.boveda.buscar import apariciones
from lecciones.boveda.buscar.consulta import RELATIVE, Term
from lecciones.boveda.texto.bloques import BLANK, blank
from lecciones.boveda.texto.cabecera import body_start
from lecciones.boveda.texto.frases import Prose

MAX_HITS = 200  # Las veces que se busca cada término en una nota.
CONTEXT = 0.5  # Lo que suma a una frase un término de su párrafo.
_ADDRESS = re.compile(r"https?://\S+")


class Hit(NamedTuple):
    """Una aparición de un término, que se conoce por su número."""

    position: int
    term: int
    weight: float


class Sentence(NamedTuple):
    """Una frase elegida."""

    start: int
    text: str
    focus: int = 0  # Dónde está, dentro de ella, lo que se buscaba.
    paragraph: range = range(0)
    terms: int = 0  # Cuántos términos de la consulta tiene.


class _Candidate(NamedTuple):
    score: float
    earliness: int  # Entre dos frases empatadas gana la primera.
    sentence: Sentence


def hits_in(prose: Prose, weights: Mapping[Term, float]) -> list[Hit]:
    """Las apariciones de todos los términos, en el orden del texto."""
    hits = []
    for number, (term, rarity) in enumerate(weights.items()):
        found = apariciones.find(term, prose.folded, MAX_HITS)
        # El tema de la nota sale en todas sus frases: distingue más lo que sale pocas veces.
        weight = rarity**0.5 / max(len(found), 1) ** 0.25
        for hit in found:
            share = RELATIVE if hit[0] in term.relatives else 1
            hits.append(Hit(hit.start(), number, weight * share))
    return sorted(hits)


def best_sentences(prose: Prose, hits: list[Hit], count: int) -> list[Sentence]:
    """Las `count` mejores frases de prosa, de mejor a peor."""
    paragraphs = [(_weight(own), span, own) for span, own in _by_paragraph(prose, hits) if own]
    paragraphs.sort(key=lambda each: -each[0])
    top: list[_Candidate] = []
    for weight, paragraph, inside in paragraphs:
        # Partir un párrafo en frases es lo caro: se para cuando ninguna de las que quedan ganaría.
        if len(top) == count and top[-1].score >= weight * (1 + CONTEXT):
            break
        top += _candidates(prose, paragraph, inside, CONTEXT * weight)
        top = sorted(top, reverse=True)[:count]
    return [candidate.sentence for candidate in top]


def _by_paragraph(prose: Prose, hits: list[Hit]) -> list[tuple[range, list[Hit]]]:
    """Cada párrafo con sus apariciones, sin las que caen en un código o un comentario."""
    groups: list[tuple[range, list[Hit]]] = []
    paragraph = range(0)
    for hit in hits:
        if hit.position not in paragraph:
            paragraph = prose.paragraph(hit.position, earliest=paragraph.stop)
            groups.append((paragraph, []))
        if prose.text[hit.position] != BLANK:
            groups[-1][1].append(hit)
    return groups


def _weight(hits: list[Hit]) -> float:
    """Cada término cuenta una vez, con su mejor forma."""
    if len(hits) == 1:
        return hits[0].weight
    lightest_first = sorted(hits, key=lambda hit: hit.weight)
    best_of_term = {hit.term: hit.weight for hit in lightest_first}
    return sum(best_of_term.values())


def _candidates(
    prose: Prose, paragraph: range, hits: list[Hit], context: float
) -> Iterator[_Candidate]:
    for start, text in prose.sentences(paragraph):
        if own := _hits_of_sentence(start, text, hits):
            focus = max(own, key=lambda hit: hit.weight).position - start
            terms = len({hit.term for hit in own})
            sentence = Sentence(start, text, focus, paragraph, terms)
            yield _Candidate(_weight(own) + context, -start, sentence)
        if start + len(text) > hits[-1].position:
            return


def _hits_of_sentence(start: int, text: str, hits: list[Hit]) -> list[Hit]:
    if "://" in text:  # Una dirección se ve en la frase, pero sus palabras no cuentan.
        text = _ADDRESS.sub(blank, text)
    end = start + len(text)
    inside = [hit for hit in hits if start <= hit.position < end]
    return [hit for hit in inside if text[hit.position - start] != BLANK]


def first_within(prose: Prose, start: int, end: int) -> Sentence | None:
    """La primera frase que toca ese tramo."""
    paragraph = prose.paragraph(start)
    for position, text in prose.sentences(paragraph):
        if start < position + len(text) and position < end:
            return Sentence(position, text, 0, range(position, paragraph.stop))
    return None


def without_prose(prose: Prose, hits: list[Hit]) -> Sentence:
    """Si ninguna frase lo dice: lo que sigue a su encabezado, o su línea, o el principio."""
    body = body_start(prose.original)
    for hit in sorted(hits, key=lambda hit: (hit.position < body, -hit.weight))[:20]:
        start, line = prose.line_around(hit.position)
        heading = prose.heading_at(hit.position)
        if heading and heading.start == start:
            return Sentence(*next(prose.sentences_from(start), (start, line)))
        if line[hit.position - start] != BLANK:
            return Sentence(start, line, hit.position - start)
    if opening := next(prose.sentences_from(body), None):
        return Sentence(*opening)
    first_line = len(prose.original) - len(prose.original[body:].lstrip())
    return Sentence(*prose.line_around(first_line))
