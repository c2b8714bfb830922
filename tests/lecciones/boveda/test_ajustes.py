"""Los ajustes de Obsidian, de Tasks y de Logseq, y sus formatos de fecha."""

import json
from datetime import date, datetime

import pytest

from lecciones.boveda.disco.aplicaciones import Settings
from lecciones.boveda.texto.formatos import DateFormat
from notas_core import NotesError

DAY = date(2026, 3, 4)
TASKS = ".obsidian/plugins/obsidian-tasks-plugin/data.json"


@pytest.mark.parametrize(
    ("layout", "name", "is_month_first"),
    [
        (DateFormat.moment("YYYY-MM-DD"), "2026-03-04", None),
        (DateFormat.moment("MM-DD-YYYY"), "03-04-2026", True),
        (DateFormat.moment("YYYY/MM/D.M.YY"), "2026/03/4.3.26", False),
        (DateFormat.moment("DDMMYYYY"), "04032026", False),
        (DateFormat.moment("YYYY/[Día] Do MMMM, ddd"), "2026/Día 4th March, Wed", None),
        (DateFormat.moment("gggg/[W]ww/YYYY-MM-DD"), "2026/W10/2026-03-04", None),
        (DateFormat.logseq("MM/dd/yyyy"), "03/04/2026", True),
        (DateFormat.logseq("EEEE, MMM do, yyyy"), "Wednesday, Mar 4th, 2026", None),
        (DateFormat.logseq("yyyy年MM月dd日"), "2026年03月04日", None),
    ],
)
def test_a_format_writes_a_day_and_reads_it_back(layout, name, is_month_first):
    assert (layout.write(DAY), layout.read(name)) == (name, DAY)
    assert layout.is_month_first is is_month_first
    assert layout.read(f"{name} bis") is None


def test_a_format_in_spanish_and_with_the_time():
    layout = DateFormat.moment("dddd D [de] MMM YYYY")
    assert layout.write(DAY, spanish=True) == "miércoles 4 de mar. 2026"
    assert layout.read("Miércoles 4 de mar. 2026") == DAY
    assert DateFormat.moment("HH:mm h A").write(datetime(2026, 3, 4, 15, 5)) == "15:05 3 PM"
    with pytest.raises(NotesError, match="«LL»"):
        DateFormat.moment("LL").write(DAY)


def test_daily_notes_seen_from_a_subfolder(write, tmp_path):
    options = {"folder": "/Yo/Diario/", "format": "YYYY/DD-MM", "template": "Plantillas/Día"}
    write({".obsidian/daily-notes.json": json.dumps(options), "Yo/a.md": "", "Otra/b.md": ""})
    whole, part = Settings(tmp_path).daily, Settings(tmp_path / "Yo").daily
    assert (whole.name_of(DAY), whole.template) == ("Yo/Diario/2026/04-03.md", "Plantillas/Día")
    assert (part.name_of(DAY), part.template) == ("Diario/2026/04-03.md", "../Plantillas/Día")
    assert part.day_of("Diario/2026/04-03.md") == DAY
    assert Settings(tmp_path / "Otra").daily.name_of(DAY) is None


def test_logseq_journals(write, tmp_path):
    config = ';; :journals-directory "no"\n{:default-templates\n {:journals "a;b"} :hidden ["x"]}'
    write({"logseq/config.edn": config})
    settings = Settings(tmp_path)
    assert settings.daily.name_of(DAY) == "journals/2026_03_04.md"
    assert (settings.daily.template, settings.logseq_hidden) == ("a;b", ["x"])


@pytest.mark.parametrize("text", ["{", "[]", '{"globalFilter": 3, "statusSettings": []}'])
def test_broken_settings_are_the_defaults(write, tmp_path, text):
    write({TASKS: text})
    assert Settings(tmp_path).tasks.is_task(" ", "regar")


def test_tasks_settings_count_only_while_the_plugin_is_on(write, tmp_path):
    write({TASKS: '{"globalFilter": "#tarea"}'})
    settings = Settings(tmp_path)
    assert (settings.tasks.global_filter, settings.have_changed()) == ("#tarea", False)
    write({".obsidian/community-plugins.json": "[]"})
    assert (Settings(tmp_path).tasks.global_filter, settings.have_changed()) == ("", True)
