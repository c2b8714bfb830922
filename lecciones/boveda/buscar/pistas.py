"""Qué proponer cuando ninguna nota tiene una palabra de la consulta."""

import re

from lecciones.boveda.buscar import apariciones, consulta
from lecciones.boveda.buscar.indice import Index, quote
from lecciones.boveda.cancelacion import cancellable
from lecciones.boveda.texto.palabras import ENYE

MAX_CORRECTIONS = 10


def for_missing(words: list[str], index: Index, thorough: bool) -> list[str]:
    """Con `thorough` busca también dentro de otras palabras, lo que obliga a leer cada nota."""
    hints = []
    for word in cancellable(words[:MAX_CORRECTIONS]):
        hint = _typo(word, index) or _beginning(word, index) or (thorough and _inside(word, index))
        if hint:
            hints.append(f"Ninguna nota dice «{word.replace(ENYE, 'ñ')}». {hint}")
    return hints


def _as_written(word: str, index: Index) -> str:
    notes = [index.notes[number] for number in index.matching(quote(word))]
    return apariciones.spelling(min(notes, key=lambda note: note.name), word) if notes else word


def _typo(word: str, index: Index) -> str | None:
    meant = consulta.correction(word, index)
    return meant and f"¿Querías decir «{_as_written(meant, index)}»?"


def _beginning(word: str, index: Index) -> str | None:
    longer = index.words_starting(word) if len(word) >= 3 and word.isalnum() else []
    if not longer:
        return None
    example = _as_written(min(longer, key=len), index)
    return f"Busca «{word.replace(ENYE, 'ñ')}*» para las que empiezan así, como «{example}»."


def _inside(word: str, index: Index) -> str | None:
    """«calendario» está dentro de «recargarCalendario». Suelen ser nombres de programación."""
    if not (len(word) >= 4 and word.isascii() and word.isalnum()):
        return None
    tail = word[1:].encode()  # La primera letra puede ir en mayúscula.
    pattern = re.compile(rf"[^\W_]{{1,40}}{word}[^\W_]{{0,40}}", re.IGNORECASE)
    notes = [note for note in index.notes.values() if tail in note.data]
    for note in sorted(notes, key=lambda note: note.name)[:20]:
        lines = [line for line in note.composed_text.split("\n") if word[1:] in line]
        if found := pattern.search("\n".join(lines)[:20_000]):
            return f"Está dentro de «{found[0]}»: busca esa palabra entera."
    return None
