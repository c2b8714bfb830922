"""Una búsqueda que exige todas las palabras, y lo que dice de las notas que deja fuera."""

import pytest

from lecciones.boveda.buscar.busqueda import Opinion, Search
from lecciones.boveda.buscar.indice import Index
from lecciones.boveda.texto.nota import Note

NOTES = {
    "ambas.md": "Una red neuronal pequeña.",
    "Redes.md": "Las neuronales, en C++ 3.2.",
    "pesca.md": "Redes de pesca, en C.",
    "cerebro.md": "Conexiones neuronales.",
    "otra.md": "Nada 🎉",
}


def search(query, **options):
    index = Index()
    index.update([[(None, Note(name, text.encode(), 0, text)) for name, text in NOTES.items()]])
    found = Search(query, index, every=True)
    return {note.name for note in found.best(found.scores(**options), 10)}, found


@pytest.mark.parametrize(
    ("query", "names", "left_out"),
    [
        ("redes neuronales", {"ambas.md", "Redes.md"}, 2),
        ("¿qué hay de las redes y de lo neuronal?", {"ambas.md", "Redes.md"}, 2),
        ("red neuro* pequena", {"ambas.md"}, 3),
        ("redes C++", {"Redes.md"}, 2),
        ('"red neuronal" pesca', set(), 1),
        ("redes submarinas", set(), 3),
        ("pesca", {"pesca.md"}, 0),
        ("🎉", {"otra.md"}, 0),
    ],
)
def test_every_word_is_required_in_any_form(query, names, left_out):
    given, found = search(query)
    assert (given, found.left_out) == (names, left_out)
    counted = [text for text in found.warnings() if f": {left_out}. " in text and "todas=" in text]
    assert len(counted) == bool(left_out)


def test_what_a_filter_removes_is_not_counted():
    class AllButFishing:
        def __contains__(self, note):
            return note.name != "pesca.md"

    names, found = search("redes neuronales", allowed=AllButFishing())
    assert (names, found.left_out) == ({"ambas.md", "Redes.md"}, 1)


def test_a_second_opinion_cannot_add_a_note_that_lacks_a_word():
    class Generous:
        def rank(self, query, scores, allowed):
            return Opinion({**scores, "otra.md": 99}, lambda note: None, [])

    names, found = search("redes neuronales", ranker=Generous())
    assert (names, found.left_out) == ({"ambas.md", "Redes.md"}, 3)
