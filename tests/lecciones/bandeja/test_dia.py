"""La nota de un día que aún no existe se crea con su plantilla, en la misma pregunta."""

import json
import re
from datetime import date, datetime

import pytest
from apoyo.bandeja import editor_of, files
from apoyo.comun import outcome

from lecciones.bandeja import nueva
from lecciones.boveda.nucleo import Vault

OPTIONS = {"folder": "Diario", "format": "YYYY/MM/YYYY-MM-DD", "template": "Moldes/Día"}
SETTINGS = {".obsidian/daily-notes.json": json.dumps(OPTIONS)}
TEMPLATE = {
    "Moldes/Día.md": "# {{title}}\n{{date:DD/MM}} {{time}} <% tp.x %>\n## Tareas\n## Notas\n"
}
DAY, NAME = "2027-03-05", "Diario/2027/03/2027-03-05.md"


def test_a_missing_day_is_made_from_its_template(tmp_path, write, monkeypatch):
    class MinuteLater(datetime):
        @classmethod
        def now(cls):
            return datetime.fromtimestamp(datetime.now().timestamp() + 61)

    write(SETTINGS | TEMPLATE)
    proposal = editor_of(tmp_path).append(DAY, "- [ ] Regar", "Tareas")
    assert not (tmp_path / "Diario").exists()
    monkeypatch.setattr(nueva, "datetime", MinuteLater)
    assert proposal.apply() == NAME
    text = Vault(tmp_path).read(DAY).texto
    expected = r"# 2027-03-05\n05/03 \d\d:\d\d <% tp.x %>\n## Tareas\n\n- \[ \] Regar\n## Notas\n"
    assert re.fullmatch(expected, text) and proposal.question.endswith(text)


def test_logseq_has_its_own_kind_of_template(tmp_path, write):
    block = "- Día\n  template:: dia\n  template-including-parent:: false\n\t- ## A\n\t\t- b\n- c"
    write({"logseq/config.edn": '{:default-templates {:journals "dia"}}', "pages/m.md": block})
    name = editor_of(tmp_path).append("hoy", "Hola", "").apply()
    assert name == f"journals/{date.today():%Y_%m_%d}.md"
    assert files(tmp_path)[name] == b"- ## A\n\t- b\n- Hola\n"


def test_a_private_and_a_missing_template_get_the_same_refusal(tmp_path, write):
    write(SETTINGS)
    missing = outcome(editor_of(tmp_path).append, "hoy", "b", "")
    write({"Moldes/Día.md": "#privado"})
    assert outcome(editor_of(tmp_path).append, "hoy", "b", "") == missing
    assert "plantilla" in missing


@pytest.mark.parametrize(
    ("hidden", "words"),
    [
        ({NAME: "#privado"}, "ocupado"),
        ({NAME.replace(".md", ".markdown"): "#privado"}, "ocupado"),
        ({".notasignore": "Diario/"}, "queda oculta"),
    ],
)
def test_a_private_day_is_neither_touched_nor_duplicated(tmp_path, write, hidden, words):
    write(SETTINGS | TEMPLATE)
    editor = editor_of(tmp_path)
    asked = editor.append(DAY, "b", "")
    write(hidden)
    before = files(tmp_path)
    assert words in outcome(asked.apply) and words in outcome(editor.append, DAY, "b", "")
    assert files(tmp_path) == before


def test_a_day_that_the_app_creates_meanwhile_is_not_replaced(tmp_path, write):
    write(SETTINGS | TEMPLATE)
    asked = editor_of(tmp_path).set_value(DAY, "ánimo", "4", None, "")
    write({NAME: "mío"})
    assert "cambió" in outcome(asked.apply) and files(tmp_path)[NAME] == "mío".encode()


@pytest.mark.parametrize(
    ("link", "files_there", "is_refused"),
    [
        ("![[sol.png]]", ["Moldes/sol.png"], False),
        ("![[sol.png]]", ["Moldes/sol.png", "Diario/2027/03/sol.png"], True),
        ("![[{{date}}.pdf]]", [], True),
    ],
)
def test_a_template_publishes_no_other_attachment(tmp_path, write, link, files_there, is_refused):
    write(SETTINGS | {"Moldes/Día.md": link} | dict.fromkeys(files_there, "x"))
    assert ("adjunto" in str(outcome(editor_of(tmp_path).append, DAY, "b", ""))) == is_refused
