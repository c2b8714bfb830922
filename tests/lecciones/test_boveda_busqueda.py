"""Qué encuentra una consulta, en qué orden y qué muestra."""

import unicodedata

import pytest
from apoyo import found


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


def test_the_snippet_is_the_best_line_with_its_section(vault_of):
    long_line = "paja " * 500 + "el riego por goteo" + " paja" * 500
    text = f"---\ntema: riego goteo\n---\n# A\nriego\n## B\n```\n# no\n```\n{long_line}\n"
    [hit] = vault_of({"a.md": text}).search("riego goteo").resultados
    assert (hit.seccion, hit.linea) == ("B", 10)
    assert "el riego por goteo" in hit.fragmento
    assert hit.fragmento in text
    assert len(hit.fragmento) <= 240


@pytest.mark.parametrize(
    ("typed", "meant"), [("tesorro", "tesoro"), ("etsoro", "tesoro"), ("canzion", "canción")]
)
def test_a_misspelt_word_gets_a_suggestion(vault_of, typed, meant):
    vault = vault_of({"a.md": "La canción del tesoro"})
    assert vault.search(typed).avisos == [f"Ninguna nota dice «{typed}». ¿Querías decir «{meant}»?"]
    assert vault.search(meant).avisos == []
