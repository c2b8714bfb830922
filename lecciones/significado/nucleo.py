"""Lo que el significado aporta a una búsqueda de la bóveda. No sabe nada de MCP."""

import heapq
from collections.abc import Callable, Mapping

from lecciones.boveda.fachada import Note, Opinion, Vault
from lecciones.comun.modelos import Model, ModelError
from lecciones.significado import mezcla
from lecciones.significado.cache import Cache
from lecciones.significado.indexador import Indexer
from lecciones.significado.pasajes import TITLE_SPAN, Span
from lecciones.significado.tabla import Match
from lecciones.significado.vectores import Embedder

BEST_BY_WORDS = 20  # De estas se mide siempre el parecido, aunque parezca poco.
WORDS_ONLY = "Esta búsqueda va solo por palabras."


class Meaning:
    """Un `Ranker`: la bóveda le cuenta qué notas hay y le pide su opinión en cada búsqueda."""

    def __init__(self, vault: Vault, model: Model, cache: Cache) -> None:
        self._embedder = Embedder(model, cache)
        self._indexer = Indexer(vault, self._embedder, cache)

    def close(self) -> None:
        """Deja de calcular vectores."""
        self._indexer.close()

    def changed(self, notes: Mapping[str, Note]) -> None:
        """La bóveda lo llama cuando cambian sus notas."""
        self._indexer.notes = dict(notes)
        self._indexer.wake()

    def rank(
        self, query: str, scores: Mapping[str, float], allowed: Callable[[Note], bool]
    ) -> Opinion:
        """Opina sobre el orden de una búsqueda."""
        notes = self._indexer.notes
        table = self._indexer.table
        unread = [note.name for note in table.lacking(notes.values())] if table else list(notes)
        try:
            matches = self._matches(query, scores, allowed) if len(unread) < len(notes) else {}
        except ModelError as error:
            warning = f"{WORDS_ONLY} {self._coverage(unread)} {error}"
            return Opinion(dict(scores), lambda note: None, [warning, *self._indexer.doubts])
        if self._indexer.problem:
            self._indexer.wake()  # Quizá ya esté resuelto: no se espera al próximo intento.

        standouts = {name: match.standout for name, match in matches.items()}
        bonuses = mezcla.bonuses(query, scores, standouts, unread, len(notes))
        final = dict(scores)
        for name, bonus in bonuses.items():
            final[name] = final.get(name, 0) + bonus

        def passage(note: Note) -> Span | None:
            """El pasaje parecido, si la nota debe su puesto más a él que a las palabras."""
            match = matches.get(note.name)
            if match is None or match.span == TITLE_SPAN or match.standout < mezcla.MIN_STANDOUT:
                return None
            return match.span if bonuses.get(note.name, 0) > scores.get(note.name, 0) else None

        warnings = self._gaps(unread)
        if final and not scores:
            warnings.append(
                "Ninguna nota tiene esas palabras. Estas solo se parecen a la consulta, y puede "
                "que no la respondan."
            )
        return Opinion(final, passage, warnings)

    def _matches(
        self, query: str, scores: Mapping[str, float], allowed: Callable[[Note], bool]
    ) -> dict[str, Match]:
        vector = self._embedder.for_query(query)
        notes = self._indexer.notes
        table = self._indexer.table
        if table is None or len(vector) != table.vector_bytes:
            self._indexer.wake()
            raise ModelError("El modelo ha cambiado, y hay que repetir todos los vectores.")
        best = heapq.nlargest(BEST_BY_WORDS, scores, key=scores.__getitem__)
        matches = table.matches(vector, [notes[name] for name in best])
        # Una nota editada es otro objeto: sus vectores viejos no cuentan, aunque sigan en la tabla.
        current = [note for note in matches if notes.get(note.name) is note]
        return {note.name: matches[note] for note in current if allowed(note)}

    def _coverage(self, unread: list[str]) -> str:
        total = len(self._indexer.notes)
        return f"El índice de significado cubre {total - len(unread)} de {total} notas."

    def _gaps(self, unread: list[str]) -> list[str]:
        warnings = list(self._indexer.doubts)
        if unread:
            state = self._indexer.problem or "Se está completando."
            warnings.append(f"{self._coverage(unread)} Las demás se buscan por palabras. {state}")
        notes = self._indexer.notes
        if refused := sum(notes.get(note.name) is note for note in self._indexer.refused.copy()):
            warnings.append(
                f"Notas con algún pasaje que el modelo rechaza: {refused}. "
                "Esos pasajes se buscan solo por palabras."
            )
        return warnings
