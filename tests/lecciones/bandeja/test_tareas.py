"""Marcar una tarea, o cambiarle la fecha, la deja como la dejarían Tasks o Logseq."""

import json
from datetime import date, timedelta

import pytest
from apoyo.bandeja import editor_of, files
from apoyo.comun import outcome

from lecciones.bandeja.repeticion import next_in_logseq, next_in_tasks
from lecciones.boveda.nucleo import Vault

TODAY = date.today()
DONE = f"✅ {TODAY}"


def plugin(**options):
    return {".obsidian/plugins/obsidian-tasks-plugin/data.json": json.dumps(options)}


def first_task(root):
    task = min(Vault(root).tasks(state="todas").tareas, key=lambda task: task.linea)
    return task.linea, task.texto


def tick(root, done=True):
    return editor_of(root).mark("n", *first_task(root), done)


def stored(root):
    return files(root)["n.md"].decode()


@pytest.mark.parametrize(
    ("rule", "start", "following"),
    [
        ("every month", "2027-01-31", "2027-02-28"),
        ("every 2 Weeks", "2026-12-30", "2027-01-13"),
        ("every year", "2028-02-29", "2029-02-28"),
        ("every weekday", "2027-01-01", "2027-01-04"),
        ("every Wednesday", "2026-12-30", "2027-01-06"),
        ("every week on Monday, Friday", "2026-12-30", "2027-01-01"),
        ("every 3 days when done", "2026-12-30", "2027-03-08"),
        ("+1w", "2026-12-30", "2027-01-06"),
        (".+1w", "2026-12-30", "2027-03-12"),
        ("++1w", "2026-12-30", "2027-03-10"),
    ],
)
def test_each_rule_gives_its_next_day(rule, start, following):
    work_out = next_in_tasks if rule.startswith("every") else next_in_logseq
    assert str(work_out(rule, date.fromisoformat(start), date(2027, 3, 5))) == following


@pytest.mark.parametrize(
    ("settings", "old", "new"),
    [
        (
            {},
            "- [ ] Alquiler 🔁 every month 📅 2026-12-30",
            f"- [ ] Alquiler 🔁 every month 📅 2027-01-30\n"
            f"- [x] Alquiler 🔁 every month 📅 2026-12-30 {DONE}",
        ),
        (
            {},
            "- [/] a 🆔 x1 ⛔ y1,y2 🔁 every day #t ⏳ 2026-12-28 📅 2026-12-30 ^b\n  - hijo",
            "- [ ] a 🔁 every day #t ⏳ 2026-12-29 📅 2026-12-31\n"
            f"- [x] a 🆔 x1 ⛔ y1,y2 🔁 every day #t ⏳ 2026-12-28 📅 2026-12-30 {DONE} ^b"
            "\n  - hijo",
        ),
        (
            plugin(recurrenceOnNextLine=True, setDoneDate=False),
            "- [ ] a [repeat:: every week] [start:: 2026-12-30]\n  - [ ] hija",
            "- [x] a [repeat:: every week] [start:: 2026-12-30]\n  - [ ] hija\n"
            "- [ ] a [repeat:: every week] [start:: 2027-01-06]",
        ),
        (
            {},
            "- TODO a\n  SCHEDULED: <2026-12-30 Wed 09:00 +1w>\n\t- b",
            "- TODO a\n  SCHEDULED: <2027-01-06 Wed 09:00 +1w>\n\t- b",
        ),
    ],
    ids=range(4),
)
def test_a_series_goes_on(tmp_path, write, settings, old, new):
    write(settings | {"n.md": old})
    proposal = tick(tmp_path)
    proposal.apply()
    assert stored(tmp_path) == new
    assert "2026-12-30" in proposal.question and "2026-12-30" in proposal.before


@pytest.mark.parametrize(
    ("task", "named"),
    [
        ("- [ ] a 🔁 every month on the 2nd last Friday 📅 2026-12-30", "on the 2nd last Friday»"),
        ("- [ ] a 🔁 every day 📅 2026-02-30", "2026-02-30, que no existe"),
        ("- TODO a\n  DEADLINE: <2026-12-30 Wed .+2h>", "«.+2h»"),
    ],
)
def test_a_series_never_ends_in_silence(tmp_path, write, task, named):
    write({"n.md": task})
    assert named in outcome(tick, tmp_path)


@pytest.mark.parametrize(
    ("settings", "old", "added"),
    [
        ({}, "- [ ] a ⏫", f" {DONE}"),
        ({}, "- [ ] a [due:: 2026-12-30]", f" [completion:: {TODAY}]"),
        (plugin(), "- [ ] a", f" {DONE}"),
        (plugin(taskFormat="dataview"), "- [ ] a", f" [completion:: {TODAY}]"),
        ({}, "- [ ] a [quien:: Ana]", ""),
    ],
)
def test_the_done_date_comes_and_goes_in_the_style_of_the_task(
    tmp_path, write, settings, old, added
):
    write(settings | {"n.md": old})
    tick(tmp_path).apply()
    assert stored(tmp_path) == old.replace("[ ]", "[x]") + added
    assert Vault(tmp_path).tasks(where=["terminada=hoy"]).total == bool(added)
    tick(tmp_path, done=False).apply()
    assert stored(tmp_path) == old


@pytest.mark.parametrize(
    ("old", "key", "value", "new"),
    [
        (
            "- [ ] a ⏳ 2026-01-01 📅 2026-01-02",
            "vence",
            "2027-01-08",
            "⏳ 2026-01-01 📅 2027-01-08",
        ),
        ("- [ ] a ⏳ 2026-01-01", "vence", "8/1/2027", "a ⏳ 2027-01-08"),
        ("- [ ] a [due:: [[2026-01-01]]]", "vence", "2027-01-08", "a [due:: [[2027-01-08]]]"),
        ("- [ ] a @{25-12-2026}", "vence", "2027-01-08", "a @{08-01-2027}"),
        ("- [ ] a ^b", "vence", "mañana", f"a 📅 {TODAY + timedelta(1)} ^b"),
        ("- TODO a\n  SCHEDULED: <2026-12-30 Wed .+1w>", "vence", "2027-01-08", "08 Fri .+1w>"),
        ("- TODO a\n\t- b", "vence", "2027-01-08", "a\n  DEADLINE: <2027-01-08 Fri>\n\t- b"),
        ("- [ ] a 🔽", "priority", "high", "a ⏫"),
        ("x\n\t- [ ] an\u0303o (Quién:: Ana) y", "quien", "Luis", "an\u0303o (Quién:: Luis) y"),
        ("- [ ] a 📅 2026-01-02", "quien", "Luis", "a [quien:: Luis] 📅 2026-01-02"),
    ],
)
def test_a_field_of_a_task_changes_where_it_stands(tmp_path, write, old, key, value, new):
    write({"n.md": old})
    proposal = editor_of(tmp_path).set_value("n", key, value, *first_task(tmp_path))
    proposal.apply()
    assert stored(tmp_path).endswith(new)
    assert proposal.before in old and proposal.before in proposal.question


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [("vence", "pronto", "es una fecha"), ("texto", "b", "no es un campo")]
    + [("quien", "b] [c:: d", "otra clave"), ("k", "3", "2 veces")],
)
def test_a_change_to_a_task_that_is_not_plain_is_refused(tmp_path, write, key, value, words):
    write({"n.md": "- [ ] a [k:: 1] [k:: 2]"})
    assert words in outcome(editor_of(tmp_path).set_value, "n", key, value, *first_task(tmp_path))
