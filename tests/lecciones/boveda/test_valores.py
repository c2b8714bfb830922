"""Las claves y los valores como los escribe la gente, y lo que se pide con ellos."""

import tracemalloc

import pytest
from apoyo.comun import found, listed, outcome
from mcp import Client

from lecciones.boveda.server import create_server
from lecciones.boveda.texto.cabecera import properties
from lecciones.comun.demo import call, text_of

UUID = "6512ab3c-0000-4000-8000-0123456789ab"


@pytest.mark.parametrize(
    ("header", "meets", "fails"),
    [
        ("k: 20190301", "k=2019-03", "k>=2026"),
        ("k: 201903011230", "k<2020", "k>=2026"),
        ("k: 1620000000000", "k=2021", "k>=2026"),
        ("k: 1620000000", "k=2021-05", "k>=2026"),
        ("k: 1620000000", "k>5000", "k=1620000001"),
        ("k: 1620000000.25", "k=2021", "k>=2026"),
        ("k: 1620000000000000", "k=2021", "k>=2026"),
        ("c: [{km: 3, t: a}, {km: 12}]", "c.km=12", "c.t=12"),
        ("c:\n- {km: 12}", "c.km=12", "c.km=1"),
        ("k: [[Ana]]; [[Eva]] y [[Luis.md]]", "k=Luis", "k=y"),
        ("k: '>'", "k=>", "k=<"),
        ("k: '?'", "k=!|?", "k=!|>"),
        ("k: 2050", "k<1000000000", "k>2100"),
        ('k: "1.1"', "k=1.1", "k=1.10"),
        ("k: 1.1", "k=1.10", 'k="1.10"'),
        ('{"k": "1.1"}', "k>1", "k=1.10"),
        ("k: '2026-03-05'", "k=5/3/2026", "k<2026"),
        ("k: 5 de marzo de 2026", "k=marzo de 2026", "k>2026-03-05"),
        ('k: "[[Mar 5th, 2026]]"', "k=2026-03-05", "k=2026-05-03"),
        ('k: "9:30"', "k<10:00", "k>9:30"),
        ("k: 9:30", "k=9:30:00", "k>9:30:00"),
        ("k: alta", "k!=4", "k=4"),
        ("k: 12:05 am", "k=0:05", "k>1:00"),
        ("k: 2026-03-05 9:30 pm", "k>2026-03-05 21:00", "k<2026-03-05 21:30"),
        ("c:\n  km: 12\n  a:\n    b: x", "c.km>=10", "c.a.b=y"),
        ("c:\n  # nota\n  a:\n    - x", "c.a=x", "a=x"),
        ("c: {t: [a, b], km: 12}", "c.km=12", "c.t=12"),
        ("c:\n- n: a\n  km: 3\n- n: b\n  km: 12", "c.km=3", "c.km>12"),
        ('{"c": {"km": 12}}', "c.km>=10", "c.km<10"),
        ("k:\n  https://a.example", 'k="https://a.example"', "k.https"),
        ("k: [[Ana]], [[Luis]]", "k=Luis", "k=Eva"),
        ("k: [[[Ana]], [[Ruiz, Luis]]]", "k=Ruiz, Luis", "k=Ruiz"),
        ("k: Con [[Ana]], y solo", "k~Ana", "k=y solo"),
        ("tags: a, b", "tags=a", "tags=c"),
        ("tags: '#a #b'", "tags=b", "tags=c"),
        ("aliases: a, b", "aliases=b", "aliases=c"),
        ("aliases: 'a, b'", "aliases=a, b", "aliases=b"),
        (r'k: ["canci\u00f3n"]', "k=canción", "k=canci"),
        (r'k: "Espa\xF1a \ud83d\ude00 \ud800"', "k~España 😀", "k~Espana"),
        ("k: a|b", "k=a|b", "k=a"),
        ("k: a", "k=a|b", 'k="a|b"'),
        ("k: 签订合约了", "k~合约", "k!~合约"),
        ("k: Mariana, Anabel", "k~MARIANA", "k~Ana"),
    ],
)
def test_a_value_is_what_its_owner_meant(vault_of, header, meets, fails):
    vault = vault_of({"a.md": f"---\n{header}\n---\n"})
    assert (listed(vault, where=[meets]), listed(vault, where=[fails])) == (["a.md"], [])
    assert repr(vault.summary()).encode()  # Media pareja de UTF-16 tumbaría la respuesta.


@pytest.mark.parametrize(
    "values",
    [
        ["12:10 am", "9:05", '"10:00"', "1:30 pm", "21:00:30"],
        ["20190301", "1620000000000", "2022-01-01", "202301011200", "2024"],
        ["-3", "9", "2025", "20190301"],
        ["lowest", "low", "medium", "High", "highest"],
        ["baja", "media", "alta"],
    ],
)
def test_values_sort_by_what_they_mean(vault_of, values):
    names = [f"{9 - at}.md" for at in range(len(values))]
    vault = vault_of({name: f"k:: {value}" for name, value in zip(names, values, strict=True)})
    assert listed(vault, order="k") == listed(vault, order="-k")[::-1] == names


def test_a_key_keeps_its_spelling(vault_of):
    vault = vault_of({"a.md": "---\nsueño: 7\n---\nÁnimo:: bien", "b.md": "sueño:: mal"})
    assert list(vault.summary().propiedades) == ["sueño", "Ánimo"]
    warnings = vault.listing(where=["animo!=bien"], order="sueño", fields=["sueños"]).avisos
    assert "«sueños». Se parecen: sueño" in warnings[0]
    assert "Valores de sueño" in vault.listing(order="sueño").avisos[0]


@pytest.mark.parametrize(
    "name",
    ["2026 03 05, jue", "5 de marzo de 2026", "Thursday, March 5th 2026", "mar 5 de marzo del 2026"]
    + ["05-Mar-2026", "2026-marzo-05", "Acta 2025 05-03-2026", "05 03 2026 10 30"]
    + ["diario/2026/03/05", "2026/marzo/5", "diario/2026-03/05"],
)
def test_the_date_in_a_name(vault_of, name):
    vault = vault_of({f"{name}.md": "", "marzo 2026.md": "", "Omar 5 2026.md": ""})
    assert listed(vault, where=["archivo.fecha"]) == [f"{name}.md"]
    assert listed(vault, where=["archivo.fecha=2026-03-05"]) == [f"{name}.md"]


@pytest.mark.parametrize(
    "options", [{"where": ["archivo.nada=x"]}, {"order": "archivo.nada"}, {"fields": ["archivo.x"]}]
)
def test_an_invented_file_key_is_an_error(vault_of, options):
    assert "archivo.palabras, archivo.entrantes" in outcome(vault_of({}).listing, **options)


def test_too_many_choices_are_refused(vault_of):
    assert "20 opciones" in outcome(vault_of({}).listing, where=["k=" + "a|" * 21])


def test_empty_and_long_notes(vault_of, write):
    vault = vault_of({"a.md": "---\nk: v\n---\n- \n", "b.md": "# Un día\n- d'oro", "c.md": "合约"})
    write({"d.md": "title:: Sin nada\ntags:: a\n\n-\n"})
    rows = vault.listing(order="-archivo.palabras", fields=["archivo.palabras"]).notas
    assert [(row.nombre[0], *row.campos["archivo.palabras"]) for row in rows] == [
        ("b", "3"),
        ("c", "2"),
        ("a", "0"),
        ("d", "0"),
    ]


def test_links_as_keys(vault_of):
    notes = {"Papá.md": "alias:: Luis", "Papa.md": "", "a.md": "[[Luis]] [[No]] [x](y/z.md)"}
    vault = vault_of(notes | {"b.md": "Luis [[Papa]]"})
    assert listed(vault, where=["archivo.enlaza=Papá"]) == ["a.md"]
    assert sorted(found(vault, "luis", where=["archivo.enlaza!=Luis"])) == ["Papá.md", "b.md"]
    [row] = vault.listing(where=["archivo.rotos>0"], fields=["archivo.enlaces_rotos"]).notas
    assert row.campos == {"archivo.enlaces_rotos": ["No", "y/z.md"]}


def test_a_sorted_search_wants_every_word(vault_of):
    notes = {"a.md": "dia:: 2020\nred neuronal", "b.md": "dia:: 2022\nredes neuronales"}
    vault = vault_of(notes | {"c.md": "dia:: 2026\nredes"})
    assert found(vault, "redes neuronales", order="-dia") == ["b.md", "a.md"]
    assert "palabras: 1" in vault.search("redes neuronales", order="-dia").avisos[0]
    assert len(found(vault, "redes neuronales", order="-dia", every=False)) == 3
    assert len(found(vault, "redes neuronales", order="relevancia")) == 3


@pytest.mark.parametrize(
    ("layout", "title"),
    [("dd-MM-yyyy", "25-12-2026"), ("MM/dd/yyyy", "12/25/2026"), ("E, d.M.yyyy", "Fri, 25.12.2026")]
    + [("EEEE, MMMM do, yyyy", "Friday, December 25th, 2026")],
)
def test_logseq_days_follow_the_graphs_format(vault_of, layout, title):
    config = f';; :journal/page-title-format "yyyy"\n:journal/page-title-format "{layout}"'
    day = "journals/2026_12_25.md"
    vault = vault_of({"logseq/config.edn": config, day: "", "a.md": f"[[{title}]]"})
    assert vault.links("a").salientes == [vault.read(f"[[{title}]]").nombre] == [day]
    assert vault.links(day).entrantes == ["a.md"]


def test_a_logseq_block_reference_is_a_link(vault_of):
    block = f"- dos\n  id:: {UUID}\n  - hijo"
    vault = vault_of({"a.md": f"- mira (({UUID}))", "b.md": f"- uno\n{block}\n- tres"})
    assert (vault.links("a").salientes, vault.links("b").entrantes) == (["b.md"], ["a.md"])
    assert vault.read(f"(({UUID}))").texto == vault.read("b", UUID).texto == block


def test_html_ends_with_its_list_item(vault_of):
    vault = vault_of({"a.md": "- a\n  <div>#no</div>\n- [[B]] #zzz", "B.md": ""})
    assert (vault.links("a").salientes, vault.summary().etiquetas) == (["B.md"], {"zzz": 1})


def test_an_empty_search_says_that_attachments_are_not_searched(vault_of, write):
    vault = vault_of({"a.md": "luz, en un .pdf ![[a.png]]"})
    assert vault.search("factura").avisos == []
    write({"b.md": "[[Recibo.PDF]]"})
    assert "adjuntos" in vault.search("factura").avisos[0]
    assert vault.search("luz").avisos == []


@pytest.mark.parametrize("part", ["a", '"="', " 'a' "])
def test_an_endless_toml_key_costs_little_memory(part):
    text = "+++\n" + ".".join([part] * 3000) + " = 1\n+++\n"
    tracemalloc.start()
    try:
        assert properties(text) == {}
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.anyio
async def test_the_tools_pass_on_their_arguments(vault_of):
    days = {f"{day}.md": f"# A\nsol\n# B\n- [ ] luz {day} [n:: {day}]\n" for day in range(1, 32)}
    async with Client(create_server(vault_of(days | {"x.md": "luz"}))) as client:
        read = await call(client, "leer_notas", nombres=[*days, "x"], seccion="A")
        assert [note["texto"] for note in read["notas"]] == ["# A\nsol\n"] * 31
        assert read["avisos"][0].startswith("x: La nota no tiene esa sección")
        tasks = await call(client, "listar_tareas", orden="-n", campos=["n"])
        assert tasks["tareas"][0]["campos"] == {"n": ["31"]}
        assert (await call(client, "buscar_notas", consulta="sol luz", todas=True))["total"] == 31


@pytest.mark.anyio
async def test_a_first_page_is_small_and_the_next_has_the_rest(vault_of):
    sentence = "Una frase larga que habla de [[a]] y de otras cosas. "
    notes = {f"c{n}/Nota {n}.md": f"clave{n}:: {'v' * 30}\n#t{n} #a {sentence}" for n in range(177)}
    async with Client(create_server(vault_of(notes | {"a.md": ""}))) as client:
        for tool, arguments, most in [
            ("resumen_boveda", {}, 6000),
            ("ver_enlaces", {"nombre": "a"}, 12_000),
        ]:
            first = await client.call_tool(tool, arguments)
            assert most / 2 < len(text_of(first)) < most
            rest = await call(
                client, tool, **arguments, desde=first.structured_content["siguiente"]
            )
            assert rest["siguiente"] is None
        assert next(iter((await call(client, "resumen_boveda"))["etiquetas"])) == "a"
