"""Un valor se lee como lo entiende quien lo escribió: por sus ajustes, o por los demás valores."""

import json
import sys
import time

import pytest
from apoyo.comun import found, listed, outcome, run_cli

from lecciones.boveda.texto.cabecera import properties


def with_key(key, *values):
    """Una nota por valor: 0.md, 1.md…"""
    return {f"{at}.md": f"---\n{key}: {value}\n---\n" for at, value in enumerate(values)}


def digits(vault, **options):
    return "".join(name[0] for name in listed(vault, **options))


def said(reply):
    return " ".join(reply.avisos)


def texts(vault, **options):
    return [task.texto.split()[0] for task in vault.tasks(**options).tareas]


@pytest.mark.parametrize(
    ("values", "order", "where", "meeting"),
    [
        (["100 €", "9 €", "12,50 €"], "120", "k>10", "02"),
        (["$1,200", "$90.5", "$15,000"], "102", "k>=1000", "02"),
        (["1.200", "15.000", "900,50"], "201", "k>1000", "01"),
        (["1.200", "1.5", "0.9"], "201", "k>1,3", "1"),
        (["1.200", "2.000.000", "3"], "201", "k>1.000", "01"),
        (["10m", "1h", "2min", "1h30"], "2013", "k>=1h", "13"),
        (["03/04/2026", "03/25/2026", "2026-03-10"], "021", "k=2026-03", "012"),
        (["03/04/2026", "25/03/2026"], "10", "k=2026-04", "0"),
        (["lunes, 5 de enero de 2026", "2026-01-02"], "10", "k=2026-01-05", "0"),
    ],
)
def test_the_other_values_of_a_key_settle_how_one_is_read(vault_of, values, order, where, meeting):
    vault = vault_of(with_key("k", *values))
    assert digits(vault, order="k") == order
    assert digits(vault, where=[where]) == meeting


def test_a_number_that_nothing_settles_is_left_out_and_named(vault_of):
    vault = vault_of(with_key("k", "1.200", "2000") | {"p.md": "#privado\nk:: 0,5"})
    for reply in (vault.listing(where=["k>1000"]), vault.listing(order="k"), vault.calculate("k")):
        assert "«1.200» puede ser 1200 o 1.2" in said(reply)
    assert digits(vault, where=["k>1000"]) == "1"
    assert vault.calculate("k").general.suma == 2000
    assert "1500 o 1.5" in outcome(vault.listing, where=["k>1.500"])


def test_two_currencies_are_not_compared_in_silence(vault_of):
    vault = vault_of(with_key("k", "20 €", "30 USD"))
    assert "mezcla unidades" in said(vault.listing(where=["k>10"]))
    assert "mezcla unidades" in said(vault.listing(order="k"))
    assert digits(vault, where=["k>10 €"]) == "0"


@pytest.mark.parametrize(
    "evidence",
    [
        {"d/03-25-2026.md": ""},
        {".obsidian/daily-notes.json": '{"format": "MM-DD-YYYY"}'},
        {"logseq/config.edn": '{:journal/page-title-format "MM/dd/yyyy"}'},
    ],
)
def test_a_setting_or_a_neighbour_puts_the_month_first(vault_of, write, evidence):
    vault = vault_of({"d/03-04-2026.md": "", "otra/03-25-2026.md": ""})
    assert listed(vault, where=["archivo.fecha=2026-04-03"]) == ["d/03-04-2026.md"]
    write(evidence)
    assert listed(vault, where=["archivo.fecha=2026-03-04"]) == ["d/03-04-2026.md"]


def test_a_weekly_note_has_a_date(vault_of):
    assert listed(vault_of({"2026-W02.md": ""}), where=["archivo.fecha=2026-01"]) == ["2026-W02.md"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows no tiene time.tzset")
def test_an_instant_falls_on_the_day_of_this_machine(vault_of):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CST6")
        time.tzset()
        vault = vault_of(with_key("k", "2026-03-06T02:30:00Z", "1772764200"))
        days, shown = digits(vault, where=["k=2026-03-05"]), vault.listing().notas[0].modificada
    time.tzset()
    assert days == "01" and shown.endswith("-06:00")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\nautores:\n  - nombre: Ana\n---\n", {"autores.nombre": ["Ana"], "autores": []}),
        ("---\nk:\n  - una\n    y otra\n---\n", {"k": ["una y otra"]}),
        ("---\nk: |\n  uno\n  # dos\n---\n", {"k": ["uno # dos"]}),
        ('generos:: "novela", "ensayo"', {"generos": ["novela", "ensayo"]}),
    ],
)
def test_values_are_split_as_their_app_does(text, expected):
    assert properties(text) == expected


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("---\nautores:\n  - nombre: Ana\n---\n", "autores"),
        ("Libro [autor:: Ana (ed.)]", "autor=Ana (ed.)"),
        ("---\nautor: [[Ana]], Luis\n---\n", "autor=Luis"),
        ("---\nautor: [[Ana]], Luis\n---\n", "autor=Ana"),
        ("autor:: [Ana](Gente/Ana%20Ruiz.md)", "autor=Ana Ruiz"),
        ("Es #urgente/hoy", "archivo.etiquetas=#Urgente"),
    ],
)
def test_a_condition_meets_what_the_owner_would_expect(vault_of, text, where):
    reply = vault_of({"a.md": text, "b.md": ""}).listing(where=[where])
    assert ([row.nombre for row in reply.notas], reply.avisos) == (["a.md"], [])


def test_a_repeated_value_is_kept_and_different_lines_are_told(vault_of):
    lines = "- Cena [gasto:: 80] [tipo:: ocio]\n" + "- Pan [gasto:: 2] [tipo:: comida]\n" * 2
    vault = vault_of({"a.md": lines})
    assert vault.listing(fields=["gasto"]).notas[0].campos == {"gasto": ["80", "2", "2"]}
    assert "líneas distintas: 1" in said(vault.listing(where=["tipo=comida", "gasto>50"]))
    assert vault.listing(where=["tipo=ocio", "gasto>50"]).avisos == []
    assert vault.calculate("gasto", where=["tipo=comida", "gasto>50"]).general.filas == 0


def test_a_folder_and_a_missing_key_are_conditions(vault_of):
    vault = vault_of({"A/x/1.md": "k:: 1", "AB/2.md": "k::", "B/A/3.md": "", "4.md": ""})
    assert listed(vault, where=["archivo.carpeta=a"]) == listed(vault, folder="a") == ["A/x/1.md"]
    assert listed(vault, where=["archivo.carpeta!=A|B"]) == ["4.md", "AB/2.md"]
    assert listed(vault, where=["!k"]) == ["4.md", "AB/2.md", "B/A/3.md"]
    assert "no existe" in said(vault.listing(where=["archivo.carpeta!=C"]))


def test_a_task_has_only_its_own_date_and_words(vault_of):
    lines = ["- [ ] Pagar ⏰ 2020-12-01 09:00 📅 2999-03-01", "- [ ] Comprar carnes 🔽"]
    lines += ["- [ ] Podar 🔼", "  - pedir tijeras 📅 2020-01-01"]
    vault = vault_of({"a.md": "\n".join(lines)})
    assert [task.vence for task in vault.tasks().tareas] == ["2999-03-01", None, None]
    assert texts(vault, order="-priority") == ["Podar", "Pagar", "Comprar"]
    assert texts(vault, without="carne") == ["Pagar", "Podar"]


def test_the_settings_of_tasks_say_what_is_a_task_and_what_is_done(vault_of):
    marks = [{"symbol": "d", "type": "DONE"}, {"symbol": "i", "type": "NON_TASK"}]
    options = {"globalFilter": "#task", "statusSettings": {"customStatuses": marks}}
    lines = "- [ ] Uno #task\n- [ ] Dos\n- [d] Tres #task\n- [i] Cuatro #task"
    path = ".obsidian/plugins/obsidian-tasks-plugin/data.json"
    vault = vault_of({"a.md": lines, path: json.dumps(options)})
    assert (texts(vault), texts(vault, state="hechas")) == (["Uno"], ["Tres"])
    assert "no son tareas, por los ajustes de Tasks: 2" in said(vault.tasks())


def test_a_link_goes_where_its_app_takes_it(vault_of, write):
    notes = dict.fromkeys(["Ideas.md", "Huerto/Ideas.md", "Huerto/x/Plan.md", "z/Plan.md"], "")
    vault = vault_of(notes | {"Huerto/a.md": "[[Ideas]]", "Huerto/y/b.md": "[[Plan]]"})
    assert vault.links("a").salientes == ["Huerto/Ideas.md"]
    write({".obsidian/app.json": "{}"})
    assert vault.links("a").salientes + vault.links("b").salientes == ["Ideas.md", "z/Plan.md"]
    assert "Ideas.md se llama igual" in said(vault.links("Huerto/Ideas.md"))


def test_in_logseq_a_hash_is_part_of_the_name(vault_of):
    notes = {"pages/C%23.md": "", "pages/C.md": "", "pages/a.md": "- [[C#]]"}
    vault = vault_of(notes | {"logseq/config.edn": "{}"})
    assert vault.links("a").salientes == [vault.read("[[C#]]").nombre] == ["pages/C%23.md"]
    assert vault.links("C#").entrantes == ["pages/a.md"]


@pytest.mark.parametrize(
    "settings",
    [
        {"templates.json": '{"folder": "Moldes"}'},
        {"plugins/templater-obsidian/data.json": '{"templates_folder": "Moldes"}'},
        {"app.json": '{"userIgnoreFilters": ["/^mol.*/"]}'},
    ],
)
def test_templates_and_excluded_files_are_set_aside_and_counted(vault_of, settings):
    text = "edad:: 30\n#persona\n- [ ] Llamar"
    notes = {f".obsidian/{name}": options for name, options in settings.items()}
    vault = vault_of(notes | {"Ana.md": text, "Moldes/Persona.md": text})
    replies = [vault.search("llamar"), vault.tasks(), vault.listing(tag="persona")]
    assert [reply.total for reply in replies] == [1, 1, 1]
    replies += [vault.calculate("edad"), vault.summary()]
    assert all("Se han apartado 1 " in said(reply) for reply in replies)
    assert (replies[3].general.suma, replies[4].etiquetas) == (30, {"persona": 1})
    assert found(vault, "llamar", folder="Moldes") == ["Moldes/Persona.md"]
    assert vault.tasks(where=["archivo.carpeta=Moldes"]).total == 1
    assert len(listed(vault)) == 2 and vault.read("Persona").texto == text


def test_files_that_look_like_notes_and_are_not_read_are_counted(vault_of):
    names = ["a.txt", "b.txt", "c.org", ".Nota.md.icloud", "Privado/d.txt", "Privado/.e.md.icloud"]
    vault = vault_of(dict.fromkeys(names, "riego"))
    config = run_cli("config", "cursor", "boveda", vault.root).stderr
    for text in (said(vault.summary()), said(vault.search("riego")), config):
        assert ".txt que no se leen como notas, porque no son .md: 2" in text
        assert "iCloud no las ha descargado: 1" in text and ".org" in text
