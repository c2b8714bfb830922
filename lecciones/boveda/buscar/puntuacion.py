"""Puntúa las notas por las palabras de una consulta."""

import itertools
import math
from collections.abc import Set

from lecciones.boveda.buscar.consulta import RELATIVE, Term
from lecciones.boveda.buscar.indice import Index, quote
from lecciones.boveda.cancelacion import checkpoint
from lecciones.boveda.texto.palabras import common_start

# Lo que suma un término, además de su BM25 (de 0 a 2,2), en múltiplos de su rareza.
IN_NAME = 3.0  # Que esté en el nombre, el título o un alias.
IN_HEADING = 1.5
EXACT = 1.0  # Que esté tal cual, y no solo otra palabra de su familia.
NEARBY = 0.4  # Que esté cerca del término siguiente.
NEAR_WORDS = 8

Scores = dict[int, float]  # Una puntuación por nota, según el número que tiene en el índice.


class Words:
    """Lo que sabe el índice de cada término: qué notas lo tienen, cuánto, y lo raro que es."""

    def __init__(self, terms: list[Term], index: Index) -> None:
        self._index = index
        # Con una sola palabra, mandan los títulos y la forma exacta. En una pregunta larga
        # importa más cuántas palabras tiene la nota, así que esas señales se reparten.
        self._share = 1 / max(len(terms), 1)
        self.found = {term: self._strengths(term) for term in terms}
        self.rarity = {term: self._rarity(len(found)) for term, found in self.found.items()}
        self._present = [term for term in terms if self.found[term]]
        self._in_name = {term: index.titled("names", any_form(term)) for term in self._present}

    def _strengths(self, term: Term) -> Scores:
        """Cuánto habla del término cada nota, en la forma de la que más habla."""
        checkpoint()
        exact = EXACT * self._share**2
        rows, scale = self._index.strengths(term.text, term.prefix)
        # Vale 0 en la nota que solo lo tiene como clave de una propiedad, y ahí se queda.
        best = {number: value / scale + exact if value else 0 for number, value in rows}
        for form in term.relatives:
            rows, scale = self._index.strengths(form)
            for number, value in rows:
                strength = RELATIVE * (value / scale)
                if strength > best.get(number, -1):
                    best[number] = strength
        return best

    def _rarity(self, count: int) -> float:
        return math.log(1 + (len(self._index.notes) - count + 0.5) / (count + 0.5))

    def having_any(self) -> set[int]:
        """Las notas que tienen algún término."""
        return set().union(*self.found.values())

    def having_all(self, among: Set[int], terms: list[Term]) -> set[int]:
        """De unas notas, las que tienen todos esos términos."""
        kept = set(among)
        for term in terms:
            kept = self.found[term].keys() & kept
        return kept

    def in_a_name(self) -> set[int]:
        """Las notas que tienen algún término en su nombre, su título o un alias."""
        return set().union(*self._in_name.values())

    def scores(self, among: Set[int]) -> Scores:
        """La puntuación de esas notas."""
        scores = dict.fromkeys(among, 0.0)
        if not scores:
            return scores
        for term in self._present:
            self._add_term(term, scores)
        for first, second in itertools.pairwise(self._present):
            bonus = NEARBY * (self.rarity[first] + self.rarity[second]) / 2
            for number in self._near(first, second) & among:
                scores[number] += bonus
        return scores

    def _add_term(self, term: Term, scores: Scores) -> None:
        checkpoint()
        rarity = self.rarity[term]
        found = self.found[term]
        for number, strength in found.items():
            if number in scores:
                scores[number] += rarity * strength
        in_name = self._in_name[term]
        in_heading = self._index.titled("headings", any_form(term)) - in_name
        for number in scores.keys() & in_name:
            scores[number] += rarity * IN_NAME * self._share
        for number in scores.keys() & in_heading:
            scores[number] += rarity * IN_HEADING * self._share

    def _near(self, first: Term, second: Term) -> set[int]:
        """Las notas en que los dos términos están a pocas palabras uno del otro."""
        checkpoint()
        shared = self.found[first].keys() & self.found[second].keys()
        if not shared:
            return set()
        near = f"NEAR({_near_operand(first)} {_near_operand(second)}, {NEAR_WORDS})"
        return shared & self._index.matching(near)


def _near_operand(term: Term) -> str:
    """NEAR no admite un OR dentro, pero sí el principio común de una familia."""
    start = common_start([term.text, *term.relatives])
    is_open = term.prefix or (term.relatives and len(start) >= 4)
    return quote(start) + "*" if is_open else quote(term.text)


def any_form(term: Term) -> str:
    """La expresión de FTS5 que encuentra el término en cualquiera de sus formas."""
    ending = "*" if term.prefix else ""
    forms = [quote(form) + ending for form in (term.text, *term.relatives)]
    return f"({' OR '.join(forms)})"
