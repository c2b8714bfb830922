"""Qué encuentra la búsqueda por significado, y qué no deja de cumplir."""

import random
import threading
import zlib

import pytest
from apoyo.modelos import fake_api
from apoyo.significado import Lab, eventually, names, ready

from lecciones.boveda.nucleo import Vault
from lecciones.significado import mezcla, simulado, vectores

pytest.importorskip("numpy", reason="la lección 9 necesita numpy")

WHEELS = "Hay que cambiar las ruedas en el taller antes del invierno."
NOTES = {
    "Casa/Lunes.md": f"Compramos lentejas y pepinos para la cena de toda la familia.\n\n{WHEELS}\n",
    "Trabajo/Martes.md": "Instalar la biblioteca en un entorno nuevo.",
    "Miércoles.md": "Con tanta lluvia, sobra la manguera.",
    "Jueves.md": "Visita a la abuela Eulalia.",
    "Viernes.md": "",
}


@pytest.fixture
def lab(tmp_path):
    with Lab(tmp_path) as lab:
        lab.write(NOTES)
        yield lab


def noisy(texts, shared=0.0, scale=1.0):
    """Como un modelo real: cientos de números, parecidos casuales y una dirección común."""
    vectors = []
    for text in texts:
        chance = random.Random(zlib.crc32(text.encode()))
        topics = [min(count, 1) for count in simulado.vector(text)[:-1]]
        numbers = [value * 0.3 for value in topics for _ in range(12)] + [0] * 56
        vectors.append([scale * (n + chance.gauss(shared, 0.07)) for n in numbers])
    return simulado.reply_with(vectors)


@pytest.mark.parametrize(("shared", "scale"), [(0, 1), (1, 1), (0.2, 1e6)])
def test_finds_a_note_without_its_words_whatever_the_scale_of_the_model(lab, shared, scale):
    lab.answer = lambda texts: noisy(texts, shared, scale)
    vault = lab.start()
    results = ready(vault, "reparar automóvil")
    assert names(results) == ["Casa/Lunes.md"]
    assert results.resultados[0].fragmento == WHEELS
    assert results.resultados[0].linea == 3
    assert any("Ninguna nota tiene esas palabras" in warning for warning in results.avisos)
    assert vault.search("xyzzy").total == 0


def test_two_topics_are_not_alike_for_being_both_unlike_the_background(lab):
    def one_axis(text):
        topics = simulado.vector(text)[:-1]
        return [*topics, float(not any(topics))]

    lab.answer = lambda texts: simulado.reply_with([one_axis(text) for text in texts])
    assert names(ready(lab.start(), "automóvil")) == ["Casa/Lunes.md"]


def test_the_passage_shown_is_the_one_that_matched(lab):
    note = f"Sopa de ajo.\n\n## Recados\n\nPara hoy:\n\n{WHEELS}\n\nLlueve."
    lab.write({"Casa/Lunes.md": note})
    [hit] = ready(lab.start(), "automóvil").resultados
    assert (hit.seccion, hit.linea, hit.fragmento) == ("Recados", 7, WHEELS)


def test_names_phrases_and_filters_still_rule(lab):
    lab.write({"Mi coche viejo de color azul.md": "Nada.", "Trabajo/Flota.md": "Un vehículo."})
    vault = lab.start()
    assert names(ready(vault, "Mi coche viejo de color azul"))[0].startswith("Mi coche")
    assert names(vault.search("automóvil", folder="Trabajo")) == ["Trabajo/Flota.md"]
    assert names(vault.search('automóvil "abuela Eulalia"')) == ["Jueves.md"]
    assert vault.search('"un automóvil"').total == 0


def test_a_title_has_meaning_too(lab):
    lab.write({"Neumáticos.md": "---\nprecio: 80\n---\n"})
    assert "Neumáticos.md" in names(ready(lab.start(), "automóvil"))


def test_any_name_gets_its_vectors(lab):
    odd = ["C# y más.md", "[[x]].md", " a^b.md", "reunio\u0301n.MD", "a.md.markdown", "x/Jueves.md"]
    lab.write(dict.fromkeys(odd, "Un vehículo."))
    assert ready(lab.start(), "automóvil").total == len(odd) + 1


def test_few_notes_enter_by_meaning_and_a_filter_does_not_lose_its_own(lab):
    lab.write({f"Flota/{n}.md": f"Coche y taller {n}." for n in range(30)})
    lab.write({"Viaje/Roma.md": "Coche y sopa."})
    vault = lab.start()
    assert ready(vault, "automóvil").total == mezcla.MAX_ADDED
    assert names(vault.search("automóvil", folder="Viaje")) == ["Viaje/Roma.md"]


def test_the_quick_sieve_keeps_the_passage_that_matters(lab, monkeypatch):
    monkeypatch.setattr("lecciones.significado.tabla.SHORTLIST", 5)
    lab.answer = lambda texts: noisy(texts, shared=1)
    lab.write({"Relleno.md": "\n\n".join(f"Párrafo {n} {'sin tema ' * 5}" for n in range(60))})
    assert names(ready(lab.start(), "automóvil"))[0] == "Casa/Lunes.md"


def blended(query, words, standouts, unread=()):
    bonus = mezcla.bonuses(query, words, standouts, unread, notes=240)
    return sorted(words | bonus, key=lambda name: -words.get(name, 0) - bonus.get(name, 0))


def test_one_exact_word_beats_a_likeness_but_a_question_does_not():
    words, standouts = {"exacta": 8.0}, {"exacta": 0.0, "parecida": 6.0}
    assert blended("Eulalia", words, standouts) == ["exacta", "parecida"]
    assert blended("qué le pasaba al coche de Eulalia", words, standouts)[0] == "parecida"


def test_a_note_waiting_for_its_vectors_keeps_its_place():
    words = {"nueva": 10.0, "vieja": 9.0}
    order = blended("una pregunta de seis palabras más", words, {"vieja": 8.0}, ["nueva", "otra"])
    assert order == ["nueva", "vieja"]


def test_an_edit_shows_at_once_and_its_old_vectors_never_match(lab):
    vault = lab.start()
    assert names(ready(vault, "automóvil")) == ["Casa/Lunes.md"]
    lab.answer = lambda texts: (503, {}) if "Nadar" in texts[0] else simulado.by_topics(texts)
    lab.write({"Casa/Lunes.md": "Nadar en la piscina."})
    results = vault.search("automóvil")
    assert results.total == 0
    assert "cubre 4 de 5 notas" in " ".join(results.avisos)
    assert names(vault.search("piscina")) == ["Casa/Lunes.md"]


BROKEN = [
    (503, {}),
    (404, {"error": {"message": "model not found"}}),
    (200, {"data": []}),
    (200, {"data": "texto"}),
    (200, {"data": [{"embedding": []}]}),
    (200, {"data": [{"embedding": "AAAA"}]}),
    (200, {"data": [{"embedding": [float("nan")] * 7}]}),
    (200, {"data": [{"embedding": [10**400] * 7}]}),
    (200, {"data": [{"index": 3, "embedding": [1] * 7}]}),
]


def test_when_the_model_fails_the_answer_is_that_of_the_words(lab):
    vault = lab.start()
    ready(vault, "automóvil")
    expected = Vault(lab.root).search("lluvia en el taller").resultados
    for reply in BROKEN:
        lab.answer = lambda texts, reply=reply: reply
        results = vault.search("lluvia en el taller")
        assert results.resultados == expected
        assert "solo por palabras. El índice de significado cubre 5 de 5" in results.avisos[0]


def test_a_slow_model_does_not_hold_a_search_or_pile_up_requests(lab, monkeypatch):
    vault = lab.start()
    ready(vault, "automóvil")
    release = threading.Event()
    lab.callback(release.set)
    lab.answer = lambda texts: release.wait(60) and simulado.by_topics(texts)
    with monkeypatch.context() as patch:
        patch.setattr(vectores, "QUERY_SECONDS", 0.01)
        patch.setattr(vectores, "IMPATIENT_SECONDS", 0.01)
        for _ in range(8):
            results = vault.search("lluvia")
            assert names(results) == ["Miércoles.md"]
            assert "tarda en responder" in results.avisos[0]
    release.set()
    assert names(ready(vault, "automóvil")) == ["Casa/Lunes.md"]
    assert lab.sent.count("lluvia") <= vectores.MAX_LATE_QUERIES


def test_a_model_that_starts_late_is_picked_up(lab, monkeypatch, capsys):
    monkeypatch.setattr("lecciones.significado.indexador.FIRST_PAUSE", 0.01)
    lab.answer = lambda texts: (503, {})
    vault = lab.start()
    eventually(lambda: "HTTP 503" in " ".join(vault.search("lluvia").avisos))
    results = vault.search("lluvia")
    assert names(results) == ["Miércoles.md"]
    assert "cubre 0 de 5" in results.avisos[0]
    eventually(lambda: len(lab.requests) > 2)
    lab.answer = simulado.by_topics
    assert names(ready(vault, "automóvil")) == ["Casa/Lunes.md"]
    assert capsys.readouterr().err.count("HTTP 503") == 1


def test_a_refused_passage_does_not_stop_the_others(lab):
    lab.answer = lambda t: (400, {}) if "lentejas" in " ".join(t) else simulado.by_topics(t)
    results = ready(lab.start(), "automóvil")
    assert names(results) == ["Casa/Lunes.md"]
    assert "que el modelo rechaza: 1." in " ".join(results.avisos)


def test_vectors_may_come_in_any_order(lab):
    lab.answer = lambda texts: (200, {"data": simulado.by_topics(texts)[1]["data"][::-1]})
    assert ready(lab.start(), "automóvil").resultados[0].fragmento == WHEELS


@pytest.mark.parametrize("index", [{}, {"index": None}, {"index": 0}])
def test_vectors_without_a_useful_index_go_by_position(lab, index):
    lab.answer = lambda texts: (
        200,
        {"data": [{"embedding": simulado.vector(t), **index} for t in texts]},
    )
    results = ready(lab.start(), "automóvil")
    assert results.resultados[0].fragmento == WHEELS
    assert vectores.HARMLESS not in lab.sent  # No hubo que repetir ningún lote.


def test_two_passing_failures_cost_no_passage_and_no_warning(lab, capsys):
    failures = [(500, {})] * 2

    def answer(texts):
        return failures.pop() if failures and WHEELS in texts else simulado.by_topics(texts)

    lab.answer = answer
    results = ready(lab.start(), "automóvil")
    assert names(results) == ["Casa/Lunes.md"] and not failures
    assert "rechaza" not in " ".join(results.avisos) and "Aviso" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("about", "warns"),
    [
        ({"capabilities": ["completion", "tools"]}, True),
        ({"capabilities": ["embedding"]}, False),
        ({"capabilities": None}, False),
        ({"error": "Unexpected endpoint or method."}, False),
    ],
)
def test_a_chat_model_that_gives_vectors_gets_a_warning(lab, about, warns):
    with fake_api(lambda asked: asked.send(simulado.by_topics(asked.body["input"])[1])) as api:
        api.shown = about, 200
        results = ready(lab.start("--url", api.url), "automóvil")
    assert names(results) == ["Casa/Lunes.md"]
    assert ("es un modelo de chat" in " ".join(results.avisos)) == warns


def test_the_chat_model_warning_does_not_wait_for_a_vector(lab, capsys):
    with fake_api(lambda asked: asked.send({}, 503)) as api:
        api.shown = {"capabilities": ["completion"]}, 200
        vault = lab.start("--url", api.url)
        eventually(lambda: "HTTP 503" in " ".join(vault.search("lluvia").avisos))
        assert "es un modelo de chat" in " ".join(vault.search("lluvia").avisos)
    assert capsys.readouterr().err.count("es un modelo de chat") == 1
