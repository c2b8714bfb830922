"""donde, sin, orden y campos."""

import os
from dataclasses import astuple
from datetime import datetime, timedelta

import pytest
from apoyo.comun import found, listed, outcome

from lecciones.boveda.nucleo import Vault

NOTES = {
    "a.md": "---\nnota: 4,5\ndia: 2025-03-01\nestado: Abierto\n---\nluz [[b]] [[falta]] Redis",
    "b.md": "---\nnota: 10\ndia: 31/03/2025\nestado: [cerrado]\n---\nluz [[b]] carnes C++",
    "c.md": '---\nnota: 4\ndia: "[[2025-04-01]]"\nestado:\n---\nluz [[a]] C',
    "d.md": "---\nnota: alta\ndia: 2025-02-28T23:59:00\n---\nluz",
    "e.md": "nota:: -1.234,5\ndia:: 2025\nluz",
}


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    root = tmp_path_factory.mktemp("filtros")
    for name, text in NOTES.items():
        (root / name).write_text(f"{text}\n- [ ] tarea", encoding="utf-8")
    return Vault(root)


def letters(names):
    return "".join(name[0] for name in names)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("estado=abierto", "a"),
        ('Estado = "ABIERTO"', "a"),
        ("estado", "ab"),
        ("estado!=cerrado", "acde"),
        ("estado!=cerrado; estado", "a"),
        ("nota>=4", "abc"),
        ("nota>4", "ab"),
        ("nota<=4.5", "ace"),
        ("nota<-1000", "e"),
        ("nota=4,0", "c"),
        ("nota=alta", "d"),
        ("dia=2025-03", "ab"),
        ("dia>=2025-03; dia<2025-04", "ab"),
        ("dia<=2025-03", "abd"),
        ("dia>2025-03", "c"),
        ("dia=2025", "abcde"),
        ("dia=28/02/2025", "d"),
        ("dia>2025-02-28 12:00", "abcd"),
        ("archivo.entrantes=0", "cde"),
        ("archivo.salientes>0", "ac"),
        ("archivo.rotos>0", "ac"),
        ("estado=abierto|cerrado", "ab"),
        ('estado!="abierto" | "cerrado"', "cde"),
        ("nota=4|10.0", "bc"),
        ("archivo.enlaza=b", "a"),
        ("archivo.enlaza=[[B]]|a.md", "ac"),
        ("archivo.enlaza!=b", "bcde"),
        ("archivo.enlaza=falta", "a"),
        ("archivo.enlaces_rotos", "ac"),
        ("archivo.nombre=c", "c"),
    ],
)
def test_a_condition_filters_every_tool_alike(vault, where, expected):
    where = where.split("; ")
    assert letters(listed(vault, where=where)) == expected
    assert letters(sorted(found(vault, "luz", where=where))) == expected
    assert letters(row.nombre for row in vault.tasks(where=where).tareas) == expected
    assert letters(listed(vault, prop=where[0], where=where[1:])) == expected


@pytest.mark.parametrize(
    "condition",
    [
        "nota==4",
        "nota=>4",
        "nota<>4",
        "=4",
        "nota>",
        "estado:abierto",
        "nota~=4",
        "nota<1|alta",
        "dia>marzo",
    ]
    + ["dia<31/02/2025", "nota>1 AND nota<5", "nota>1, estado=a", "archivo.fecha=ayer"],
)
def test_a_malformed_condition_is_an_error_with_an_example(vault, condition):
    assert '"nota>=4"' in outcome(vault.listing, where=[condition])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"where": ["nota>=4"]}, "comparar en nota>=4: 1, como «alta»"),
        ({"where": ["dia>=2025-03"]}, "comparar en dia>=2025-03: 1, como «2025»"),
        ({"where": ["estado!=cerrado"]}, "incluye 3 notas sin esa propiedad"),
        ({"where": ["estado=abierta"]}, "Se parecen: Abierto"),
        ({"where": ["estdo=abierto"]}, "propiedad «estdo». Se parecen: estado"),
        ({"where": ["estado=abierto|cerado"]}, "cumple estado=cerado. Se parecen: cerrado"),
        ({"where": ["estado", "estado!=cerado"]}, "cumple estado=cerado"),
        ({"where": ["archivo.enlaza!=bb"]}, "bb: La nota no existe"),
        ({"order": "notas"}, "Se parecen: nota"),
        ({"order": "nota"}, "no se han podido comparar: 1"),
        ({"fields": ["dias"]}, "Se parecen: dia"),
        ({"tag": "huerto"}, "Ninguna de estas notas tiene la etiqueta «huerto»"),
    ],
)
def test_what_did_not_apply_is_said(vault, options, words):
    assert words in vault.listing(**options).avisos[0]
    assert words in vault.search("luz", **options).avisos[0]


@pytest.mark.parametrize(
    ("order", "expected"),
    [("nota", "ecabd"), ("-nota", "baced"), ("-dia", "cbade"), ("estado", "abcde")]
    + [("-nombre", "edcba")],
)
def test_any_key_orders(vault, order, expected):
    assert letters(listed(vault, order=order)) == expected
    assert letters(found(vault, "luz", order=order))[:2] == expected[:2]


@pytest.mark.parametrize(
    ("without", "expected"), [("redis", "bcde"), ("carne redis", "cde"), ("c++", "acde")]
)
def test_sin_leaves_out_the_notes_with_those_words(vault, without, expected):
    assert letters(listed(vault, without=without)) == expected
    assert letters(sorted(found(vault, "luz", without=without))) == expected


def test_fields_and_the_summary_show_the_values(vault):
    wanted = {"Nota": ["4,5"], "archivo.fecha": [], "archivo.rotos": ["1"]}
    assert vault.listing(fields=list(wanted)).notas[0].campos == wanted
    assert vault.search("redis", fields=list(wanted)).resultados[0].campos == wanted
    assert astuple(vault.summary().propiedades["estado"]) == (2, 2, {"Abierto": 1, "cerrado": 1})


@pytest.mark.parametrize(
    ("value", "other"),
    [("0034", "34"), ("12345678901234567890", "12345678901234567891"), ("!ojo", "ojo")]
    + [("<x>", "x"), ("uno, dos=2", "uno")],
)
def test_any_value_can_be_asked_for_exactly(vault_of, value, other):
    vault = vault_of({"a.md": f'---\nk: "{value}"\n---\n', "b.md": f"k:: {other}"})
    assert listed(vault, prop=f"k={value}") == listed(vault, where=[f'k="{value}"']) == ["a.md"]


def test_dates_of_the_file(vault_of, tmp_path):
    march = [
        "2025-03-01 Acta.md",
        "2025/03/02.md",
        "202503031030.md",
        "2025_03_04.md",
        "5.3.2025.md",
    ]
    vault = vault_of(dict.fromkeys([*march, "2025-13-01.md", "2025-04-01.md"], ""))
    assert listed(vault, where=["archivo.fecha=2025-03"], order="archivo.fecha") == march
    os.utime(tmp_path / march[0], (0, (datetime.now() - timedelta(10)).timestamp()))
    assert listed(vault, where=["archivo.modificada<hoy-7"]) == march[:1]
    assert len(listed(vault, where=["archivo.modificada>=hoy-7"])) == 6
    assert vault.summary().carpetas == {"2025": 1}
    assert vault.summary("2025").carpetas == {"2025/03": 1}
