"""Qué encuentra una consulta, en qué orden y qué muestra."""

import json
import re
import unicodedata
from dataclasses import asdict, astuple

import pytest
from apoyo.comun import found


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("cancion", "canción"),
        ("cancion", "CANCIONES"),
        ("reuniones", "reunión"),
        ("reunión", "reuniones"),
        ("luz", "luces"),
        ("luces", "luz"),
        ("meses", "mes"),
        ("sincronizo", "sincronización"),
        ("connected", "connections"),
        ("contrasena", "contraseña"),
        ('"contrasena nueva"', "contraseña nueva"),
        ("AÑO", unicodedata.normalize("NFD", "años")),
        (unicodedata.normalize("NFD", "pingüino"), "pingüino"),
        ("té", "un té"),
        ("de la", "de la"),
        ("idea", "idea🤔"),
        ("合约", "我们签订了合约之后"),
        ("บันทึก", "การซิงค์บันทึกของคุณ"),
        ("동기화", "노트를 동기화합니다"),
        ("привет", "Привет"),
        ("🎉", "fiesta 🎉"),
    ],
)
def test_a_query_finds_and_shows(vault_of, query, text):
    vault = vault_of({"1.md": f"Relleno.\n\n{text}", "2.md": "Otro asunto."})
    [hit] = vault.search(query).resultados
    assert (hit.nombre, hit.linea) == ("1.md", 3)
    assert hit.fragmento == unicodedata.normalize("NFC", text)


@pytest.mark.parametrize(
    ("query", "text"),
    [("año", "ano"), ("luz", "Lucía"), ("casa", "caso"), ("nota1", "nota12"), ("合约", "约合")],
)
def test_a_query_does_not_find_another_word(vault_of, query, text):
    assert found(vault_of({"x.md": text}), query) == []


def test_a_question_ranks_notes_that_have_only_some_words(vault_of):
    vault = vault_of({"1.md": "Mis notas", "2.md": "Sincronizar las notas", "3.md": "Cómo cocino"})
    assert found(vault, "¿Cómo sincronizo mis notas?") == ["2.md", "1.md"]


@pytest.mark.parametrize("query", ["e-mail AND año", "a:b", '"sin cerrar', "NEAR(", "*", "'"])
def test_search_syntax_is_only_text(vault_of, query):
    assert found(vault_of({"1.md": f"pone {query} aquí", "2.md": "nada"}), query) == ["1.md"]


@pytest.mark.parametrize(("query", "first"), [("C++", "mas.md"), ("c#", "sostenido.md")])
def test_symbols_come_before_the_bare_word(vault_of, query, first):
    notes = {"C.md": "C, C y C. [[Sync#Uno]]", "mas.md": "Uso C++17.", "sostenido.md": "Uso C#."}
    hits = found(vault_of(notes), query)
    assert (hits[0], len(hits)) == (first, 3)


def test_a_phrase_is_required_and_crosses_marks(vault_of):
    vault = vault_of(
        {
            "1.md": "la clave\nprivada",
            "2.md": "la **clave** _privada_",
            "3.md": "privada es la clave",
            "4.md": "## Clave\nuno\n## Privada\ndos",
        }
    )
    assert (
        found(vault, '"clave privada"')
        == found(vault, "«clave privada» dos")
        == [
            "1.md",
            "2.md",
        ]
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Plan de riego.md", ""),
        ("z.md", "# Plan de riego"),
        ("z.md", "---\ntitle: Plan de riego\n---\n"),
        ("z.md", "---\naliases:\n  - otro\n  - plan de riego\n---\n"),
    ],
)
def test_a_note_comes_first_for_its_own_name(vault_of, name, text):
    rival = {"Mi plan de riego anual.md": "## Plan de riego\n" * 9}
    assert found(vault_of({name: text + "\nrelleno" * 300} | rival), "plan de riego")[0] == name


def test_the_exact_spelling_of_a_name_comes_first(vault_of):
    names = ["Papa", "Papá", "Ideas", "💡 Ideas", "Pena", "Peña"]
    vault = vault_of({f"{name}.md": "relleno " * 50 * n for n, name in enumerate(names)})
    assert [found(vault, name.lower())[0] for name in names] == [f"{name}.md" for name in names]


@pytest.mark.parametrize(
    ("name", "better", "worse"),
    [
        ("Cultivo de tomates.md", "", "tomates y más tomates"),
        ("z.md", "## Tomates\n", "compré tomates ayer"),
        ("z.md", "tomates ", "Tres tomate."),
    ],
)
def test_a_short_note_does_not_win_just_for_being_short(vault_of, name, better, worse):
    notes = {f"o{number}.md": "otra cosa " * 40 for number in range(20)}
    vault = vault_of(notes | {name: better + "relleno " * 200, "a.md": worse})
    assert found(vault, "tomates") == [name, "a.md"]


def test_text_from_a_pdf_and_inch_marks(vault_of):
    vault = vault_of({"a.md": "\ufb01nanciación y contra\xadseña del monitor"})
    for query in ("financiación", "contraseña", 'TV 55" o monitor 27"'):
        assert found(vault, query) == ["a.md"]


def test_title_beats_heading_beats_body(vault_of):
    vault = vault_of(
        {
            "1.md": "# Uno dos\n## Tres\ncompost",
            "2.md": "# Uno dos\n## Compost\ntres",
            "3.md": "# Compost dos\n## Tres\nuno",
        }
    )
    assert found(vault, "compost") == ["3.md", "2.md", "1.md"]


@pytest.mark.parametrize("others", [0, 20])
def test_the_exact_word_beats_a_rarer_relative(vault_of, others):
    notes = {"1.md": "luces", "2.md": "luz", "3.md": "luz", "4.md": "luz"}
    vault = vault_of(notes | {f"o{n}.md": "nada" for n in range(others)})
    assert found(vault, "luz") == ["2.md", "3.md", "4.md", "1.md"]


def test_a_sentence_that_never_ends_is_cut_around_the_match(vault_of):
    long_line = "paja " * 500 + "el riego por goteo" + " paja" * 500
    text = f"---\ntema: riego goteo\n---\n# A\nriego\n## B\n```\n# no\n```\n{long_line}\n"
    [hit] = vault_of({"a.md": text}).search("riego goteo").resultados
    assert (hit.seccion, hit.linea) == ("B", 10)
    assert re.fullmatch("…(paja )+el riego por goteo( paja)+…", hit.fragmento)
    assert len(hit.fragmento) <= 700
    assert [astuple(passage) for passage in hit.pasajes] == [("A", 5, "riego")]


@pytest.mark.parametrize(
    "noise",
    [
        "[![Build](https://img.example/riego.svg)](https://ci.example/riego)",
        "![riego](riego.png) ![[riego.png]]",
        '<img src="https://img.example/riego.svg"\n alt="riego">',
        "Mira https://a.example/riego y [esto](https://a.example/riego).",
        "```\nriego = riego()\n```",
        "<!-- riego -->\n%% riego %%",
        "[insignia]: https://img.example/riego.svg",
        "tema:: riego",
    ],
)
def test_the_snippet_is_prose(vault_of, noise):
    text = f"{noise}\n\nEl Sr. Gil [enseña](https://a.example) el riego\npor goteo."
    [hit] = vault_of({"a.md": text}).search("riego").resultados
    assert (hit.fragmento, hit.pasajes) == ("El Sr. Gil enseña el riego por goteo.", [])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("# Otro\nNada.\n## Riego\n\nAl amanecer. Poco.", "Al amanecer."),
        ("Nada.\n```\nriego = 1\n```", "riego = 1"),
        ("Nada.\n\nPanel en https://a.es/riego hoy.", "Panel en https://a.es/riego hoy."),
        ("---\ntema: riego\n---\nNada.", "tema: riego"),
        ("![](https://img.example/riego.svg)\n\nUna biblioteca.", "Una biblioteca."),
    ],
)
def test_the_snippet_when_no_sentence_has_the_word(vault_of, text, shown):
    assert vault_of({"a.md": text}).search("riego").resultados[0].fragmento == shown


def test_the_best_hits_carry_passages_and_the_reply_stays_small(vault_of):
    filler = "Aquí no se dice nada que importe a nadie, por mucho que se alargue la frase" * 5
    parts = [f"## {n}\n\n{filler}. Toca riego el día {n} {filler}. {filler}.\n\n" for n in range(5)]
    reply = vault_of({f"{n}.md": "".join(parts) for n in range(12)}).search("riego")
    first = reply.resultados[0]
    assert [part.seccion for part in (first, *first.pasajes)] == ["0", "1", "2"]
    assert first.fragmento == f"Toca riego el día 0 {filler}."
    assert len(reply.resultados) == 10
    assert len(json.dumps(asdict(reply), ensure_ascii=False)) < 6000


def test_list_items_do_not_read_as_one_sentence(vault_of):
    [hit] = vault_of({"a.md": "Compra:\n- leche\n- pan\n- sal"}).search("pan").resultados
    assert hit.fragmento == "Compra: leche · pan · sal"


def test_a_better_sentence_far_down_beats_the_beginning(vault_of):
    text = "Hay riego.\n\n" * 150 + "Nada.\n\n" * 5000 + "El riego por goteo."
    hit = vault_of({"a.md": text}).search("riego goteo").resultados[0]
    assert (hit.fragmento, hit.linea) == ("El riego por goteo.", 10_301)


@pytest.mark.parametrize(
    ("query", "exact", "other"),
    [
        ("3.2.14", "la 3.2.14.", "3 2 14, 3-2-14, 1.3.2.14 y 3.2.14.1"),
        ("fallo ERR_SIN_RED", "err_sin_red", "fallo: err sin red"),
        ("e-mail", "E-mail", "e mail"),
        ("#huerto", "#huerto/riego", "huerto y más huerto"),
        ("#huerto", "---\ntags: huerto\n---\n", "`#huerto` huerto"),
        ("autor", "El autor lo dijo.", "---\nautor: Ana\n---\n"),
        ("autor", "El autor lo dijo.", "autor:: Ana"),
    ],
)
def test_the_note_that_means_it_comes_first(vault_of, query, exact, other):
    vault = vault_of({"a.md": other, "z.md": exact + "\nrelleno" * 300})
    assert found(vault, query) == ["z.md", "a.md"]


def test_prefixes_and_words_inside_words(vault_of):
    vault = vault_of({"a.md": "Usa Kubernetes y `recargarCalendario()`."})
    assert vault.search("kube*").resultados[0].fragmento.startswith("Usa Kubernetes")
    assert "«kube*»" in vault.search("kube").avisos[0]
    assert "«recargarCalendario»" in vault.search("calendario").avisos[0]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("receta -carne", 'sin="carne"'),
        ('receta -"con carne"', 'sin="carne"'),
        ("receta NOT carne", 'sin="carne"'),
        ('"receta" OR "carne"', "por separado"),
        ("receta AND carne", "entre comillas"),
        ("tag:carne", "etiqueta"),
        ("receta c*", "tres letras"),
        ("receta " + " ".join(f"x{n}" for n in range(40)), "32 primeras"),
        ("receta 1.1 1.2 1.3 1.4", "3 códigos"),
    ],
)
def test_an_operator_is_text_and_says_what_to_send(vault_of, query, words):
    reply = vault_of({"a.md": "receta con carne"}).search(query)
    assert reply.total == 1
    assert words in reply.avisos[0]


@pytest.mark.parametrize("query", ['"rm -rf"', "e-mail", "**receta**", "3 - 2", "receta or carne"])
def test_ordinary_text_gets_no_advice(vault_of, query):
    vault = vault_of({"a.md": "receta carne rm -rf e-mail 3 2"})
    assert vault.search(query).avisos == []


def test_quotes_around_symbols_change_nothing(vault_of):
    vault = vault_of({"a.md": "Compara con == y no con =.", "b.md": "nada"})
    assert found(vault, '"=="') == found(vault, "==") == ["a.md"]


def test_only_the_words_of_a_drawing_are_searched(vault_of):
    data = '## Drawing\n```json\n{"strokeColor":\n"black"}\n```\n%%\n- [ ] Enmarcar'
    vault = vault_of({"a.excalidraw.md": f"## Text Elements\nhuerto\n%%\n{data}"})
    assert (found(vault, "huerto"), found(vault, "strokeColor")) == (["a.excalidraw.md"], [])
    assert vault.tasks().tareas[0].linea == 10


@pytest.mark.parametrize(
    ("typed", "meant"), [("tesorro", "tesoro"), ("etsoro", "tesoro"), ("canzion", "canción")]
)
def test_a_misspelt_word_gets_a_suggestion(vault_of, typed, meant):
    vault = vault_of({"a.md": "La canción del tesoro"})
    assert vault.search(typed).avisos == [f"Ninguna nota dice «{typed}». ¿Querías decir «{meant}»?"]
    assert vault.search(meant).avisos == []
