"""El filtro `sin`: quita las filas que tienen alguna de unas palabras, en singular o en plural."""

from collections.abc import Sequence
from typing import TypeVar

from lecciones.boveda.buscar import apariciones, consulta
from lecciones.boveda.buscar.consulta import Term
from lecciones.boveda.buscar.indice import Index
from lecciones.boveda.buscar.puntuacion import any_form
from lecciones.boveda.cancelacion import cancellable
from lecciones.boveda.texto.fila import Row
from lecciones.boveda.texto.nota import Note
from lecciones.boveda.texto.palabras import WORD, fold

R = TypeVar("R", bound=Row)


def without(rows: Sequence[R], words: str, index: Index) -> list[R]:
    """De una tarea o de una línea cuenta su propio texto, y no el del resto de su nota."""
    words = consulta.clean(words)
    terms = _terms(words, index)
    if terms:
        numbers = index.matching(f"- keys: ({' OR '.join(map(any_form, terms))})")
    else:
        numbers = with_symbols(words, index)
    notes = {index.notes[number].name for number in numbers}

    def has_some(row: Row) -> bool:
        if row.name not in notes or isinstance(row, Note):
            return row.name in notes
        text = fold(row.composed_text)
        wanted = terms or [Term(consulta.symbols(words))]
        return any(apariciones.find(term, text, 1) for term in wanted)

    return [row for row in cancellable(rows) if not has_some(row)]


def _terms(words: str, index: Index) -> list[Term]:
    typed = list(consulta.terms(words, index))
    pieces = WORD.findall(" ".join(term.text for term in typed if term.has_symbols))
    terms = []
    for term in typed:
        if term.has_symbols or term.text not in pieces:  # «C++» no quita «C».
            plurals = [form for form in term.relatives if consulta.same_noun(form, term.text)]
            terms.append(Term(term.text, tuple(plurals), prefix=term.prefix))
    return terms


def with_symbols(query: str, index: Index) -> set[int]:
    """FTS5 no indexa los símbolos: una consulta que no tiene otra cosa se busca tal cual."""
    symbols = consulta.symbols(query)
    raw = symbols.encode("utf-8", errors="surrogatepass")
    return {n for n, note in index.notes.items() if raw in note.data or symbols in note.name}
