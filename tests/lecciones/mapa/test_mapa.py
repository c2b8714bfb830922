"""Qué entra en un mapa, y cómo lo recibe un cliente. La página se prueba con .ci/mapa."""

import json
import random
import re

import pytest
from apoyo.comun import assert_one_line_error, both_eras, outcome, run_cli
from mcp import Client

from lecciones.boveda import server as boveda
from lecciones.boveda.nucleo import Vault
from lecciones.mapa import server
from lecciones.mapa.consultas import find, read
from lecciones.mapa.nucleo import MAX_DRAWN, as_text, map_of

NOTES = {
    "a.md": "# Alfa\n[[b]] [[c]] [[a]] [[nadie]] ![[foto.png]]",
    "b.md": "[[a]] [[c]] [[e]]",
    "c.md": "",
    "d.md": "[[Alfa]]",
    "e.md": "",
    "sola.md": "",
}


def names(chart):
    return [node.nombre for node in chart.notas]


def arrows(chart):
    return {node.nombre[0] + names(chart)[to][0] for node in chart.notas for to in node.enlaza_a}


def test_a_map_has_the_neighbours_and_the_links_between_them(vault_of):
    chart = map_of(vault_of(NOTES), "[[alfa]]")
    assert (chart.centro, chart.notas[0].titulo) == ("a.md", "Alfa")
    assert names(chart) == ["a.md", "d.md", "b.md", "c.md"]
    assert arrows(chart) == {"ab", "ac", "ba", "bc", "da"}
    assert [(n.entrantes, n.salientes) for n in chart.notas] == [(2, 2), (0, 1), (1, 3), (2, 0)]
    assert (chart.rotos, chart.fuera, chart.siguiente) == (["nadie"], 0, None)


def test_without_a_name_the_best_linked_come_first(vault_of):
    chart = map_of(vault_of(NOTES), " ")
    assert chart.centro is None
    assert names(chart) == ["a.md", "c.md", "b.md", "e.md"]
    assert arrows(chart) == {"ab", "ac", "ba", "bc", "be"}


def test_a_crowd_is_cut_without_losing_the_rare_kinds_and_its_pages_cover_it(vault_of):
    fans = {f"n{number}.md": "[[eje]]" for number in range(60)}
    vault = vault_of(fans | {"eje.md": "[[z]] [[rota]]", "z.md": ""})
    first = map_of(vault, "eje")
    assert "z.md" in names(first) and first.rotos == ["rota"]
    assert (len(first.notas), first.fuera) == (MAX_DRAWN, 62 - MAX_DRAWN)
    assert as_text(first).endswith("Quedan fuera del mapa: 38. Sigue con desde=24.")
    second = map_of(vault, "eje", first.siguiente)
    third = map_of(vault, "eje", second.siguiente)
    assert third.siguiente is None
    seen = [name for page in (first, second, third) for name in names(page)[1:]]
    assert sorted(seen) == sorted([*fans, "z.md"])
    for start in (-1, 62):
        assert "desde queda fuera" in outcome(map_of, vault, "eje", start)


def test_an_empty_vault_a_lone_note_and_an_unreadable_one_say_so(vault_of, write):
    vault = vault_of({})
    assert as_text(map_of(vault)) == "La bóveda no tiene notas."
    write({"sola.md": "", "ansi.md": "á".encode("cp1252")})
    chart = map_of(vault, "sola")
    assert names(chart) == ["sola.md"]
    assert "omitidas: 1" in as_text(chart)
    assert as_text(map_of(vault)).startswith("Ninguna nota enlaza a otra.")
    assert "UTF-8" in find(vault, "ansi").problema
    assert "UTF-8" in outcome(map_of, vault, "ansi")


@pytest.mark.parametrize("seed", range(6))
def test_the_map_is_the_same_whether_a_note_is_private_or_missing(tmp_path, write, seed):
    rng = random.Random(seed)
    public, hidden = [f"p{n}" for n in range(30)], [f"h{n}" for n in range(9)]

    def links():
        return " ".join(f"[[{name}]]" for name in ["p0", *rng.sample(public + hidden, 5)])

    for name in public:
        text = f"{links()} [[h0]]"
        write({f"mixta/{name}.md": text, f"publica/{name}.md": text})
    texts = {name: f"# SECRETO {name}\n{links()} [[SECRETO]]\n" for name in hidden}
    write({f"mixta/{name}.md": text for name, text in texts.items()})
    vault = Vault(tmp_path / "mixta", exclude=["#oculta"], watch=seed % 2 == 0)
    assert "SECRETO" in str(map_of(vault, "p0"))

    for name, text in texts.items():
        way = rng.choice([f"---\nprivado: sí\n---\n{text}", f"{text}#oculta", None])
        write({f"mixta/{name}.md": way} if way else {})
        with open(tmp_path / "mixta/.notasignore", "a", encoding="utf-8") as ignore:
            ignore.write("" if way else f"{name}.md\n")

    def every_map(vault):
        asked = ["", "SECRETO h1", "h", *public, *hidden]
        maps = [outcome(map_of, vault, name, start) for name in asked for start in (0, MAX_DRAWN)]
        answers = [outcome(ask, vault, name) for name in asked[2:] for ask in (find, read)]
        return maps + answers

    maps = every_map(vault)
    assert maps == every_map(Vault(tmp_path / "publica"))
    assert "SECRETO" not in str(maps)
    assert "h0" in map_of(vault, "p1").rotos


@both_eras
@pytest.mark.anyio
async def test_a_client_gets_the_vault_the_page_the_data_and_a_text(vault_of, mode):
    vault = vault_of(NOTES)
    plain = await boveda.create_server(vault, attachments=True).list_tools()
    async with Client(server.create_server(vault, attachments=True), mode=mode) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        tool = tools.pop("ver_mapa")
        for name in ("buscar_en_mapa", "leer_en_mapa"):
            assert tools.pop(name).meta["ui"]["visibility"] == ["app"]
        [page] = (await client.read_resource(tool.meta["ui"]["resourceUri"])).contents
        result = await client.call_tool("ver_mapa", {"nombre": "c"})
        missing = await client.call_tool("ver_mapa", {"nombre": "nadie"})
        unknown = await client.call_tool("ver_mapa", {"nombre": None, "nota": "c"})
    assert list(tools) == [each.name for each in plain]
    assert tool.annotations.read_only_hint and "centro" in tool.output_schema["properties"]
    assert page.mime_type == "text/html;profile=mcp-app" and "ui/initialize" in page.text
    assert result.structured_content["notas"][1]["enlaza_a"] == [0, 2]
    assert result.content[0].text.splitlines() == [
        "Alrededor de c.md:",
        "[0] c.md (entrantes: 2, salientes: 0)",
        "[1] a.md (entrantes: 2, salientes: 2) enlaza a [0, 2]",
        "[2] b.md (entrantes: 1, salientes: 3) enlaza a [0, 1]",
    ]
    assert missing.is_error and "La nota no existe" in missing.content[0].text
    assert unknown.is_error and "no admite 'nota'" in unknown.content[0].text


def test_the_page_names_no_address_and_never_parses_html():
    page = server.page()
    assert "default-src 'none'" in page
    assert re.findall(r'\w+://[^"]*', page) == ["http://www.w3.org/2000/svg"]  # Solo es un nombre.
    assert not re.search(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|\bsrc=", page)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("```py\nx = 1\n```\n# Título\nLo primero.", "Lo primero."),
        ("Vale 2**3, 4**5 y a[i](x), como `b**c** [[d]](e)`.", None),
        ("Con mi_nombre_largo, 2 * 3 * 4 y a == b == c.", None),
        ("> [!tip]- Ojo\n> Con **[[a|esto]]** y [eso](b.md).", "Ojo\nCon esto y eso."),
        ("---\n---\nAntes.\n\n---\n\nDespués.", "Antes.\nDespués."),
        ("---\na: b\n---\n```\nx\n```", ""),
    ],
)
def test_the_page_gets_a_note_s_first_prose_unchanged(vault_of, text, shown):
    assert read(vault_of({"n.md": text}), "n").texto == (text if shown is None else shown)


def test_reading_on_gives_every_sentence_once(vault_of):
    sentences = [f"Esta es la frase número {number} de todas." for number in range(100, 400)]
    vault = vault_of({"n.md": " ".join(sentences[:50]) + "\n\n" + "\n".join(sentences[50:])})
    pages = [read(vault, "n")]
    while pages[-1].siguiente is not None and len(pages) < 100:
        pages.append(read(vault, "n", pages[-1].siguiente))
    assert " ".join(page.texto for page in pages).split() == " ".join(sentences).split()


@pytest.mark.parametrize(
    ("typed", "first", "total"),
    [
        ("ALFA", "a.md", 1),
        ("cocina gazp", "Cocina/Gazpacho.md", 1),
        ("gaspacho", "Cocina/Gazpacho.md", 1),
    ],
)
def test_a_note_is_found_by_its_title_a_part_of_its_path_or_a_typo(vault_of, typed, first, total):
    found = find(vault_of(NOTES | {"Cocina/Gazpacho.md": ""}), typed)
    assert (found.notas[0].nombre, found.total) == (first, total)


def test_the_command_takes_the_options_of_the_vault(tmp_path, write):
    write(NOTES)
    shown = run_cli("demo", "mapa", tmp_path, "a", "--excluir", "b.md").stdout
    assert "Enlace roto: b\n" in shown and "b.md" not in shown
    config = json.loads(run_cli("config", "cursor", "mapa", tmp_path, "--adjuntos").stdout)
    [entry] = config["mcpServers"].values()
    assert {"mapa", "--adjuntos"} <= set(entry["args"])
    assert_one_line_error(run_cli("mapa", tmp_path / "nada"), "no existe")
