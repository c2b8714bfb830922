"""calcular, comparado también con una versión lenta y obvia que no lee ningún Markdown."""

import json
import random
from collections import defaultdict
from dataclasses import asdict
from datetime import date, timedelta
from fractions import Fraction

import pytest
from apoyo.comun import outcome
from mcp import Client

from lecciones.boveda.server import create_server
from lecciones.comun.demo import call

KINDS = ["comida", "ocio", "casa"]


def sums(reply):
    return [(group.grupo, group.suma) for group in reply.grupos]


def counts(reply):
    return [(group.grupo, group.filas) for group in reply.grupos]


def spell(rng, cents):
    whole, rest = divmod(cents, 100)
    grouped = f"{whole:,}".replace(",", ".")
    text = rng.choice([f"{whole},{rest:02}", f"{grouped},{rest:02}", *[grouped] * (not rest)])
    return text + rng.choice(["", " €"])


def some_day(rng, day):
    """El texto de una nota diaria, y los gastos que hay en él."""
    of_the_note = rng.choice([None, *KINDS])
    lines = [f"---\ntipo: {of_the_note}\n---"] if of_the_note else []
    rows = []
    for _ in range(rng.randrange(4)):
        cents = rng.choice([rng.randrange(1, 500_000), rng.randrange(1, 40) * 50_000])
        own = rng.choice([None, *KINDS])
        fields = {"gasto": spell(rng, cents)} | ({"tipo": own} if own else {})
        layout = rng.choice([" [{}:: {}]", " ({}:: {})", "\n  {}:: {}"])
        lines.append("- Algo" + "".join(layout.format(*field) for field in fields.items()))
        groups = {"archivo.fecha:mes": f"{day:%Y-%m}", "archivo.fecha:semana": f"{day:%G-W%V}"}
        rows.append({"gasto": Fraction(cents, 100), "tipo": own or of_the_note} | groups)
    return "\n".join(lines), rows


def figures(name, amounts):
    exact = [sum(amounts), sum(amounts) / len(amounts), min(amounts), max(amounts)]
    total, mean, low, high = map(float, exact)
    counted = {"grupo": name, "filas": len(amounts)}
    return counted | {"suma": total, "media": pytest.approx(mean), "minimo": low, "maximo": high}


@pytest.mark.parametrize("seed", range(4))
def test_it_agrees_with_the_obvious_version(vault_of, seed):
    rng = random.Random(seed)
    notes, rows = {}, []
    for number in range(40):
        day = date(2025, 11, 20) + timedelta(3 * number)
        notes[f"{day}.md"], own = some_day(rng, day)
        rows += own
    vault = vault_of(notes)
    for by in ("tipo", "archivo.fecha:mes", "archivo.fecha:semana"):
        kind, least = rng.choice(KINDS), rng.randrange(3000)
        kept = [row for row in rows if row["tipo"] != kind and row["gasto"] > least]
        groups = defaultdict(list)
        for row in kept:
            groups[row[by]].append(row["gasto"])
        names = (
            sorted(groups, key=lambda name: -sum(groups[name])) if by == "tipo" else sorted(groups)
        )
        reply = vault.calculate("gasto", by, where=[f"tipo!={kind}", f"gasto>{least}"])
        assert list(map(asdict, reply.grupos)) == [figures(name, groups[name]) for name in names]
        assert asdict(reply.general) == figures(None, [row["gasto"] for row in kept])


def test_sums_are_exact_and_what_is_no_number_is_told(vault_of):
    reply = vault_of({"a.md": "g:: 0.1\ng:: 0.2\ng:: mucho", "b.md": ""}).calculate("g")
    assert (reply.general.filas, reply.general.suma, reply.general.media) == (2, 0.3, 0.15)
    assert "no son un número: 1, como «mucho»" in reply.avisos[0]
    assert "no tienen g: 1" in reply.avisos[1]


def test_two_currencies_are_never_added(vault_of):
    vault = vault_of({"a.md": "- [g:: 5 €] [t:: a]\n- [g:: 7 USD] [t:: b]\n- [g:: 1 €] [t:: b]"})
    reply = vault.calculate("g", "t")
    assert (sums(reply), reply.general.suma) == ([("a", 5), ("b", None)], None)
    assert "6 €; 7 USD" in reply.avisos[0]
    assert sums(vault.calculate("g", "g:unidad")) == [("USD", 7), ("€", 6)]
    assert vault.calculate("g", where=["g>=0 €"]).general.suma == 6


def test_lengths_of_time_are_added_in_one_unit(vault_of):
    reply = vault_of({"a.md": "t:: 1h\nt:: 10m\nt:: 1h 30min"}).calculate("t")
    assert (reply.general.suma, reply.avisos) == (160, ["Los valores están en min."])


def test_numbers_come_in_order_and_other_groups_by_size(vault_of):
    days = [("10", "a"), ("7", "b"), ("7,0", "[[B]]"), ("8", "c")]
    notes = {f"{at}.md": f"sueño:: {s}\ncon:: {c}\nánimo:: {at}" for at, (s, c) in enumerate(days)}
    vault = vault_of(notes | {"x.md": "ánimo:: 9"})
    assert sums(vault.calculate("animo", "sueño")) == [("7", 3), ("8", 3), ("10", 0), (None, 9)]
    assert counts(vault.calculate(by="con")) == [("b", 2), (None, 1), ("a", 1), ("c", 1)]


def test_tags_broken_links_and_tasks_are_counted(vault_of):
    notes = {
        "a.md": "proyecto:: casa\n#uno #dos [[x]]\n- [ ] a\n- [x] b\n- [ ] c [proyecto:: huerto]"
    }
    vault = vault_of(notes | {"b.md": "#uno [[x]] [[a]]\n- [ ] d [proyecto:: huerto]"})
    tags = vault.calculate(by="archivo.etiquetas")
    assert (counts(tags), tags.general.filas) == ([("uno", 2), ("dos", 1)], 2)
    assert "varios grupos" in tags.avisos[0]
    assert counts(vault.calculate(by="archivo.enlaces_rotos")) == [("x", 2)]
    assert counts(vault.calculate(by="proyecto", of="tareas")) == [("huerto", 2), ("casa", 1)]
    assert counts(vault.calculate(by="proyecto", of="tareas", state="hechas")) == [("casa", 1)]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"by": "k:siglo"}, "dia, semana, mes"),
        ({"of": "líneas"}, '"notas" o "tareas"'),
        ({"state": "hechas"}, 'de="tareas"'),
        ({"value": "gsto"}, "Se parecen: gasto"),
        ({"by": "gasto:mes"}, "no caen en un solo periodo: 1"),
    ],
)
def test_what_was_not_understood_is_said(vault_of, options, words):
    assert words in str(outcome(vault_of({"a.md": "gasto:: 2"}).calculate, **options))


@pytest.mark.anyio
async def test_a_reply_is_short_by_default_and_its_pages_give_every_group(vault_of):
    days = [date(2026, 1, 1) + timedelta(number) for number in range(120)]
    vault = vault_of(
        {f"{day}.md": f"gasto:: {day.day},37\ngasto:: 1,01\ngasto:: 2" for day in days}
    )
    async with Client(create_server(vault)) as client:
        asked = {"valor": "gasto", "por": "archivo.fecha:dia"}
        pages = [await call(client, "calcular", **asked)]
        while pages[-1]["siguiente"]:
            pages.append(await call(client, "calcular", **asked, desde=pages[-1]["siguiente"]))
        counted = await call(client, "calcular")
    assert len(json.dumps(pages[0], ensure_ascii=False)) < 6000
    assert [group["grupo"] for page in pages for group in page["grupos"]] == list(map(str, days))
    assert pages[0]["grupos"][0]["suma"] == 4.38
    assert counted["general"] == {"grupo": None, "filas": 120}
