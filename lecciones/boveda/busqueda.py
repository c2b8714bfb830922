"""Puntúa las notas que responden a una consulta."""

import itertools
import math
import os
from collections import Counter, defaultdict

from lecciones.boveda import consulta, fragmento
from lecciones.boveda.consulta import RELATIVE, Term
from lecciones.boveda.indice import Index, quote
from lecciones.boveda.nota import Note, without_suffix
from lecciones.boveda.palabras import ENYE, composed, name_key

# Lo que suma un término, además de su BM25, en múltiplos de su rareza.
IN_NAME = 0.5  # Que esté en el nombre, el título o un alias.
NEARBY = 0.4  # Que esté cerca del término siguiente.
NEAR_WORDS = 8
MAX_CORRECTIONS = 3


def _any_form(term: Term) -> str:
    return "(" + " OR ".join(quote(form) for form in (term.text, *term.relatives)) + ")"


class Search:
    def __init__(self, query: str, index: Index) -> None:
        self._index = index
        self._query = composed(query).strip()
        self._name_key = name_key(without_suffix(self._query))
        terms = consulta.parse(query, index)
        self._found = {term: self._strengths(term) for term in terms}
        self._weights = {term: self._rarity(len(found)) for term, found in self._found.items()}

    def _strengths(self, term: Term) -> dict[int, float]:
        best = self._index.strengths(term.text)
        for form in term.relatives:
            for number, value in self._index.strengths(form).items():
                best[number] = max(best.get(number, 0), RELATIVE * value)
        return best

    def _rarity(self, count: int) -> float:
        return math.log(1 + (len(self._index.notes) - count + 0.5) / (count + 0.5))

    def ranking(self) -> list[Note]:
        """Todas las notas que responden, de mejor a peor. El nombre deshace los empates."""
        notes = self._index.notes
        if not self._found:  # Solo hay símbolos, que FTS5 no indexa: se buscan tal cual.
            raw = self._query.encode()
            hits = [n for n in notes.values() if raw in n.data or self._query in n.name]
            return sorted(hits, key=lambda note: (-self._naming(note), note.name))

        scores: dict[int, float] = defaultdict(float)
        in_name = {term: self._index.matching(f"names: {_any_form(term)}") for term in self._found}
        for term, found in self._found.items():
            rarity = self._weights[term]
            for number, strength in found.items():
                scores[number] += rarity * strength
            for number in in_name[term]:
                scores[number] += rarity * IN_NAME
        for first, second in itertools.pairwise(term for term in self._found if self._found[term]):
            for number in self._near(first, second):
                scores[number] += NEARBY * (self._weights[first] + self._weights[second]) / 2

        first_places = self._first_places(set().union(*in_name.values()))
        numbers = set(scores).intersection(*(f for t, f in self._found.items() if t.required))
        order = sorted((-first_places.get(n, 0), -scores[n], notes[n].name, n) for n in numbers)
        return [notes[row[-1]] for row in order]

    def _near(self, first: Term, second: Term) -> set[int]:
        shared = self._found[first].keys() & self._found[second].keys()
        if not shared:
            return set()
        near = f"NEAR({self._start(first)} {self._start(second)}, {NEAR_WORDS})"
        return shared & self._index.matching(near)

    @staticmethod
    def _start(term: Term) -> str:
        """NEAR no admite un OR dentro, pero sí el principio común de una familia."""
        prefix = os.path.commonprefix([term.text, *term.relatives])
        return quote(prefix) + "*" if term.relatives and len(prefix) >= 4 else quote(term.text)

    def _first_places(self, named: set[int]) -> Counter[int]:
        """Lo que va delante sea cual sea su puntuación: la nota nombrada, y «C++» antes que «C»."""
        notes = self._index.notes
        places = Counter({number: self._naming(notes[number]) for number in named})
        for term, found in self._found.items():
            if term.has_symbols:
                places.update(n for n in found if fragmento.mentions(notes[n], term))
        return places

    def _naming(self, note: Note) -> int:
        return note.name_ranks.get(self._name_key, 0)

    def snippet(self, note: Note) -> fragmento.Snippet:
        number = self._index.ids[note.name]
        weights = {t: weight for t, weight in self._weights.items() if number in self._found[t]}
        return fragmento.best(note, weights or {Term(self._query): 1})

    def warnings(self) -> list[str]:
        missing = [term for term, found in self._found.items() if not found and not term.required]
        warnings = []
        for term in missing[:MAX_CORRECTIONS]:
            if word := consulta.correction(term.text, self._index):
                note = min(
                    (self._index.notes[n] for n in self._index.matching(quote(word))),
                    key=lambda note: note.name,
                )
                typed, meant = term.text.replace(ENYE, "ñ"), fragmento.spelling(note, word)
                warnings.append(f"Ninguna nota dice «{typed}». ¿Querías decir «{meant}»?")
        return warnings
