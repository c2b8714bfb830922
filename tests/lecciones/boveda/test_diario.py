"""La nota de un día se pide como «hoy», «ayer», «mañana» o con su fecha."""

import json
from datetime import date, timedelta

import pytest

from lecciones.boveda.conjunto import diario
from notas_core import NotesError

TODAY = date.today()


def settings(**options):
    return {".obsidian/daily-notes.json": json.dumps(options)}


def find(vault, typed):
    note, anchor = vault.answer(lambda catalog: catalog.find_part(typed), lambda _: ())
    return f"{note.name}#{anchor}" if anchor else note.name


@pytest.mark.parametrize(
    ("notes", "wanted"),
    [
        (settings(), "2027-03-05.md"),
        (settings(folder="Diario", format="YYYY/MM/DD-MM-YY"), "Diario/2027/03/05-03-27.md"),
        (settings(format="D [de] MMMM YYYY"), "5 de marzo 2027.md"),
        (settings(format="D MMMM YYYY") | {"1 January 2020.md": ""}, "5 March 2027.md"),
        (settings(folder="D") | {"Otras/2020-01-02.md": ""}, "D/2027-03-05.md"),
        ({"logseq/config.edn": "{}"}, "journals/2027_03_05.md"),
        ({"Diario/2026-01-01.md": ""}, "Diario/2027-03-05.md"),
        ({"01-01-2026.md": ""}, "05-03-2027.md"),
        ({"01 Diario/2026/01/2026-01-09.md": ""}, "01 Diario/2027/03/2027-03-05.md"),
        ({"D/2026/12-diciembre/2026-12-29 martes.md": ""}, "D/2027/03-marzo/2027-03-05 viernes.md"),
        ({"D/2026/12/25.md": ""}, "D/2027/03/05.md"),
        ({"20261225.md": ""}, "20270305.md"),
        ({"Dec 29th, 2026.md": ""}, "Mar 5th, 2027.md"),
        ({"25-12-2026.md": "", "3-4-2026.md": ""}, "5-3-2027.md"),
        ({"Diario 2026-12-25.md": "", "2026-12-26 Reunión.md": ""}, "Diario 2027-03-05.md"),
        ({"D/2026-01-02.md": "", "D/2026-01-03.md": "", "R/2026-05-06.md": ""}, "D/2027-03-05.md"),
    ],
    ids=range(16),
)
def test_a_day_is_named_by_the_settings_or_like_the_other_days(vault_of, write, notes, wanted):
    vault = vault_of(notes)
    with pytest.raises(diario.MissingDay, match="no existe") as missing:
        find(vault, "2027-03-05")
    assert missing.value.name == wanted
    write({wanted: "a"})
    assert find(vault, "2027-03-05") == find(vault, "5 de marzo de 2027") == wanted


@pytest.mark.parametrize(("word", "away"), [("hoy", 0), (" Ayer", -1), ("man\u0303ana", 1)])
def test_a_word_names_a_day_and_may_carry_a_section(vault_of, word, away):
    vault = vault_of({f"D/{TODAY + timedelta(days)}.md": "# Hoy" for days in (-1, 0, 1)})
    assert find(vault, word) == f"D/{TODAY + timedelta(away)}.md"
    assert find(vault, f"[[{word}#Tareas]]") == f"D/{TODAY + timedelta(away)}.md#Tareas"


@pytest.mark.parametrize("note", [{"Hoy.md": ""}, {"Panel.md": "---\naliases: [hoy]\n---\n"}])
def test_a_note_with_that_name_comes_first(vault_of, note):
    assert [find(vault_of(note | {f"{TODAY}.md": ""}), "hoy")] == list(note)


def test_with_nothing_to_go_by_the_error_names_crear_nota(vault_of):
    vault = vault_of({"Reunión 2026-12-01.md": "", "D/2026-12-02.md": "privado:: sí"})
    with pytest.raises(NotesError, match="crear_nota"):
        find(vault, "hoy")


def test_a_private_day_is_the_same_as_a_missing_one(vault_of, write):
    vault = vault_of({"D/2020-01-02.md": ""})
    with pytest.raises(NotesError) as missing:
        find(vault, "hoy")
    write({f"D/{TODAY}.md": "privado:: sí"})
    with pytest.raises(NotesError) as private:
        find(vault, "hoy")
    assert str(private.value) == str(missing.value)
