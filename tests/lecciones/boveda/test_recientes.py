"""Lo que se guarda entre dos búsquedas, y los atajos, no cambian ninguna respuesta."""

import gc
import unicodedata
import weakref

import pytest

from lecciones.boveda.buscar import indice
from lecciones.boveda.nucleo import Vault
from lecciones.boveda.texto import palabras

QUERIES = ["tesoro", "tesoros del mapa", '"tesoro pirata"', "teso*", "tesorro", "pirat", "#mapa"]
NOTES = {"Tesoro.md": "# Mapa\nEl tesoro pirata. #mapa", "b.md": "Un mapa sin tesoros."}


def replies(vault):
    return [vault.search(query) for query in QUERIES]


def test_a_repeated_search_asks_sqlite_nothing(vault_of):
    vault = vault_of(NOTES)
    first, statements = replies(vault), []
    vault._index._db.set_trace_callback(statements.append)
    assert (replies(vault), statements) == (first, [])


def test_a_small_limit_holds_and_changes_no_reply(vault_of, monkeypatch):
    notes = NOTES | {"larga.md": "El tesoro. " * 400}
    expected = replies(vault_of(notes))
    monkeypatch.setattr(indice, "KEPT_BYTES", 5000)
    vault = vault_of(notes)
    assert replies(vault) == expected
    assert len(vault._index._answers.values) < 5
    assert (vault.note("larga.md"), len(notes["larga.md"])) not in vault._index._prose.values


@pytest.mark.parametrize("watch", [True, False])
@pytest.mark.parametrize(
    "change",
    [
        {"Tesoro.md": "Ya no hay mapa."},
        {"Tesoro.md": NOTES["Tesoro.md"] + "\nprivado:: sí"},
        {".notasignore": "Tesoro.md"},
        {".notasignore": "#mapa"},
    ],
)
def test_nothing_kept_outlives_an_edit_or_a_note_turning_private(vault_of, write, change, watch):
    vault = vault_of(NOTES, watch=watch)
    before = replies(vault)
    kept = weakref.ref(vault._index._prose.values[vault.note("Tesoro.md"), len(NOTES["Tesoro.md"])])
    write(change)
    assert replies(vault) == replies(Vault(vault.root)) != before
    gc.collect()
    assert kept() is None


@pytest.mark.parametrize(
    ("query", "name"),
    [("plan año", "Plan ano.md"), ("plan ano", "Plan año.md"), ("casa plan", "casa/plan.md")],
)
def test_a_name_spelt_loosely_still_comes_first(vault_of, query, name):
    rivals = {f"Mi {query} {number}.md": f"## {query}\n" * 9 for number in range(3)}
    assert vault_of({name: "relleno " * 300} | rivals).search(query).resultados[0].nombre == name


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0f73\u0344", "\uff9e\u0301"])
def test_thousands_of_accents_are_never_sorted_at_once(vault_of, monkeypatch, marks):
    normalize, sizes = unicodedata.normalize, []

    def measured(form, text):
        sizes.append(len(text))
        return normalize(form, text)

    monkeypatch.setattr(palabras.unicodedata, "normalize", measured)
    heap = "z" + marks * 2000
    vault = vault_of({"a.md": f"---\nk: {heap}\n---\n[[{heap}]]\n\nLa cancio\u0301n."})
    assert vault.search("canción").resultados[0].fragmento == "La canción."
    assert vault.listing(where=["k=x"]).total == len(vault.links("a").salientes) == 0
    assert max(sizes) < 100
