"""Una búsqueda, por orden: sus términos, la puntuación, las mejores notas, pasajes y avisos."""

import heapq
import itertools
from collections.abc import Callable, Container, Mapping, Set
from typing import NamedTuple, Protocol

from lecciones.boveda.buscar import apariciones, consulta, descartes, fragmento, pistas
from lecciones.boveda.buscar.consulta import MAX_TERMS, Term
from lecciones.boveda.buscar.indice import Index, quote
from lecciones.boveda.buscar.puntuacion import Scores, Words
from lecciones.boveda.cancelacion import checkpoint
from lecciones.boveda.texto.nota import Note
from lecciones.boveda.texto.palabras import name_key

# Dos escalones. Cada uno pesa más que cualquier suma de puntuacion.py, y que el anterior.
AHEAD = 1e5  # Tiene «C++» y no solo «C», o «3.2.14» tal cual, o la #etiqueta que se pide.
NAMED = 1e7  # La consulta es su nombre.


class Opinion(NamedTuple):
    """Lo que responde un `Ranker`."""

    scores: Mapping[str, float]  # Por nombre. Puede añadir notas que las palabras no encontraron.
    passage: Callable[[Note], tuple[int, int] | None]  # El tramo de composed_text que va primero.
    warnings: list[str]


class Ranker(Protocol):
    """Una segunda opinión sobre el orden, como la de la lección 9. Se llama con el cerrojo."""

    def changed(self, notes: Mapping[str, Note]) -> None:
        """Recibe todas las notas públicas cada vez que cambia alguna. Debe volver enseguida."""

    def rank(
        self, query: str, scores: Mapping[str, float], allowed: Callable[[Note], bool]
    ) -> Opinion:
        """Corrige lo que puntúan las palabras. Los nombres y los filtros se aplican después."""


class Search:
    """Una consulta sobre un índice. Primero se llama a `scores`, y después, a lo demás."""

    def __init__(self, query: str, index: Index, every: bool = False) -> None:
        """Con `every`, una nota debe tener todas las palabras, en cualquiera de sus formas."""
        self._index = index
        self._every = every
        self.left_out = 0  # Las notas que `scores` habría dado sin `every`.
        self.set_aside = 0  # Las que responden, pero están apartadas.
        self._query = consulta.clean(query)
        terms = list(itertools.islice(consulta.terms(self._query, index), MAX_TERMS + 1))
        self._is_cut = len(terms) > MAX_TERMS
        self._terms = terms[:MAX_TERMS]
        self._words = Words(self._terms, index)
        self._opinion = Opinion({}, lambda _: None, [])

    def scores(
        self,
        allowed: Container[Note] | None = None,
        set_aside: Set[str] = frozenset(),
        ranker: Ranker | None = None,
    ) -> Scores:
        """La puntuación de cada nota que responde, está en `allowed` y no está apartada."""
        found = self._matching()
        if ranker:
            ranked = self._second_opinion(ranker, self._words.scores(found), allowed)
            kept = self._kept(ranked.keys(), allowed, set_aside)
            scores = {number: ranked[number] for number in kept}
        else:  # Se descarta antes de puntuar, que es lo caro.
            scores = self._words.scores(self._kept(found, allowed, set_aside))
        self._promote_exact_signs(scores)
        self._promote_named(scores)
        return scores

    def _matching(self) -> set[int]:
        if self._terms:
            return self._words.having_any()
        return descartes.with_symbols(self._query, self._index)

    def _second_opinion(
        self, ranker: Ranker, scores: Scores, allowed: Container[Note] | None
    ) -> Scores:
        ids = self._index.ids
        phrases = [self._words.found[term] for term in self._terms if term.required]

        def passes(note: Note) -> bool:
            has_phrases = all(ids[note.name] in found for found in phrases)
            return has_phrases and (allowed is None or note in allowed)

        by_name = {self._index.notes[number].name: score for number, score in scores.items()}
        self._opinion = ranker.rank(self._query, by_name, passes)
        return {ids[name]: score for name, score in self._opinion.scores.items()}

    def _kept(
        self, found: Set[int], allowed: Container[Note] | None, set_aside: Set[str]
    ) -> set[int]:
        """Las que tienen las frases entre comillas, pasan los filtros y cumplen `every`."""
        kept = self._words.having_all(found, [term for term in self._terms if term.required])
        if allowed is not None:
            kept = {number for number in kept if self._index.notes[number] in allowed}
        complete = self._words.having_all(kept, self._terms) if self._every else kept
        apart = {self._index.ids[name] for name in set_aside}
        self.left_out = len(kept - complete - apart)
        self.set_aside = len(complete & apart)
        return complete - apart

    def _promote_exact_signs(self, scores: Scores) -> None:
        """Sube un escalón por cada código, signo o etiqueta que la nota tiene tal cual."""
        notes = self._index.notes
        for term in self._terms:
            if term.has_symbols:
                checkpoint()
                is_indexed = term.text.endswith(("+", "#"))  # Los demás signos no están en FTS5.
                for number in self._words.found[term].keys() & scores.keys():
                    if is_indexed or apariciones.mentions(notes[number], term):
                        scores[number] += AHEAD
        for tag in consulta.tags(self._query):
            checkpoint()
            for number in self._index.matching(quote(tag)) & scores.keys():
                if notes[number].has_tag(tag):
                    scores[number] += AHEAD

    def _promote_named(self, scores: Scores) -> None:
        """Pone delante las notas cuyo nombre, título o alias es la consulta."""
        candidates = set(scores)
        if self._terms:
            # La consulta no puede ser el nombre de una nota a la que le falta una de sus palabras.
            words = [term for term in self._terms if term.text.isascii() and term.text.isalpha()]
            candidates = self._words.having_all(self._words.in_a_name() & candidates, words)
        exact = f"={self._query.lower()}"
        loose = name_key(self._query)
        for number in candidates:
            ranks = self._index.notes[number].name_ranks
            scores[number] += NAMED * (ranks.get(exact) or ranks.get(loose, 0))

    def best(self, scores: Scores, count: int) -> list[Note]:
        """Las primeras, sin ordenar miles de notas para dar diez. El nombre deshace empates."""
        notes = self._index.notes
        lowest = min(heapq.nlargest(count, scores.values()), default=0)
        top = [number for number, score in scores.items() if score >= lowest]
        top.sort(key=lambda number: (-scores[number], notes[number].name))
        return [notes[number] for number in top[:count]]

    def passages(self, note: Note, size: fragmento.Size) -> list[fragmento.Snippet]:
        """Los trozos de la nota que mejor responden, de mejor a peor."""
        checkpoint()
        number = self._index.ids[note.name]
        rarity = self._words.rarity
        weights = {term: rarity[term] for term, has in self._words.found.items() if number in has}
        if not self._terms:
            weights = {Term(consulta.symbols(self._query)): 1.0}
        first = self._opinion.passage(note)
        return fragmento.passages(note, weights, size, first, self._index)

    def known_words(self) -> set[str]:
        """Los términos de la consulta que tiene alguna nota."""
        return {term.text for term, found in self._words.found.items() if found}

    def warnings(self, known_elsewhere: Set[str] = frozenset()) -> list[str]:
        """Los avisos de la búsqueda. Una palabra de `known_elsewhere` no se toma por una errata."""
        warnings = consulta.advice(self._query)
        if self._is_cut:
            warnings.append(f"Solo se han buscado las {MAX_TERMS} primeras palabras. Acórtala.")
        if self.left_out:
            warnings.append(
                f"Notas que quedan fuera por no tener todas las palabras: {self.left_out}. "
                "Para verlas, repite con todas=false."
            )
        known = self.known_words() | known_elsewhere
        words = [term.text for term in self._terms if not (term.required or term.prefix)]
        missing = [word for word in words if word not in known]
        hints = pistas.for_missing(missing, self._index, thorough=len(self._terms) <= 2)
        return warnings + hints + self._opinion.warnings
