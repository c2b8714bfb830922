"""Encuentra dónde aparece un término dentro del texto de una nota."""

import re
from collections.abc import Iterator

from lecciones.boveda.buscar.consulta import Term
from lecciones.boveda.texto.nota import Note
from lecciones.boveda.texto.palabras import ENYE, UNSPACED, composed, fold

_LETTER = re.compile(rf"[^\W_{UNSPACED}]")
_WHOLE_WORD = re.compile(rf"(?<!{_LETTER.pattern}){_LETTER.pattern}+")


def find(term: Term, folded: str, most: int) -> list[re.Match[str]]:
    """Las primeras veces que aparece el término, con palabras enteras, en un texto plegado."""
    if not term.is_word:
        return [hit for hit, _ in zip(_with_regex(term, folded), range(most), strict=False)]
    # Para una palabra basta str.find. Compilar una expresión costaría más que buscarla.
    hits: list[re.Match[str]] = []
    for beginning in term.beginnings:
        room = len(hits) + most
        position = folded.find(beginning)
        while position >= 0 and len(hits) < room:
            word = _WHOLE_WORD.match(folded, position)
            if word and word[0] in term.forms:
                hits.append(word)
            position = folded.find(beginning, position + len(beginning))
    if len(hits) > most:
        hits.sort(key=lambda hit: hit.start())
    return hits[:most]


def _with_regex(term: Term, folded: str) -> Iterator[re.Match[str]]:
    """Los bordes se miran aparte: con \\b en el patrón, re iría letra a letra en vez de saltar."""
    is_spaced = _LETTER.match(term.text)
    for hit in term.regex.finditer(folded):
        may_go_on = term.prefix or hit[0].endswith("+")
        glued_before = hit.start() and _LETTER.match(folded, hit.start() - 1)
        glued_after = not may_go_on and _LETTER.match(folded, hit.end())
        if not (is_spaced and (glued_before or glued_after)):
            yield hit


def mentions(note: Note, term: Term) -> bool:
    """Si la nota tiene el término con sus signos: «3.2.14», pero no «3-2-14» ni «1.3.2.14»."""
    data = note.name.encode() + b"\n" + note.data
    data = data.lower() if term.text.isascii() else fold(data.decode()).encode()
    wanted = term.text.encode()
    for hit in re.finditer(re.escape(wanted), data):
        before = data[max(hit.start() - 2, 0) : hit.start()]
        after = data[hit.end() : hit.end() + 2]
        goes_on = re.match(rb"\w|\.\d", after) and not wanted.endswith(b"+")
        if not (goes_on or re.search(rb"(\w|\d\.)\Z", before)):
            return True
    return False


def spelling(note: Note, word: str) -> str:
    """Cómo escribe la nota, con sus tildes, una palabra del índice."""
    text = composed(f"{note.name}\n{note.composed_text}")
    for hit in find(Term(word), fold(text), 1):
        return text[hit.start() : hit.end()].lower()
    return word.replace(ENYE, "ñ")
