"""completo junta cuatro lecciones en un proceso, y dice la verdad sobre si escribe."""

import pytest
from apoyo.bandeja import NO, YES, Person, files
from apoyo.comun import both_eras
from apoyo.significado import Lab
from mcp import Client

from lecciones.bandeja import server as bandeja
from lecciones.bandeja.carpeta import Inbox
from lecciones.boveda import server as boveda
from lecciones.boveda.nucleo import Vault
from lecciones.completo import server
from lecciones.comun.demo import call, stdio_server
from lecciones.significado.cliente_demo import search_when_ready

pytestmark = pytest.mark.anyio
NOTES = {"Huerto.md": "# Huerto\nRegar.\n", "Diario/hoy.md": "clave", "Entrada/a.md": "[[Huerto]]"}


async def names_of(mcp):
    return [tool.name for tool in await mcp.list_tools()]


def check(*argv):
    return server.check_arguments(server.build_parser().parse_args(map(str, argv)))


async def test_by_default_it_is_the_vault_and_its_map_and_only_reads(tmp_path, write):
    write(NOTES)
    async with Client(stdio_server("completo", str(tmp_path))) as client:
        tools = (await client.list_tools()).tools
        assert "solo lectura" in client.instructions
        assert (await call(client, "ver_mapa", nombre="Huerto"))["centro"] == "Huerto.md"
    expected = ["ver_mapa", "buscar_en_mapa", "leer_en_mapa"]
    expected += await names_of(boveda.create_server(Vault(tmp_path)))
    assert sorted(tool.name for tool in tools) == sorted(expected)
    assert all(tool.annotations.read_only_hint for tool in tools)


@both_eras
async def test_a_write_needs_a_yes_and_shows_in_the_very_next_read(tmp_path, write, mode):
    write(NOTES)
    before = files(tmp_path)
    options = ["--excluir", "Diario/", "--bandeja", str(tmp_path / "Entrada")]
    program = stdio_server("completo", str(tmp_path), *options)
    person = Person(NO)
    async with Client(program, mode=mode, elicitation_callback=person) as client:
        assert "solo lectura" not in client.instructions
        tools = (await client.list_tools()).tools
        assert (await client.call_tool("crear_nota", {"titulo": "x", "texto": "y"})).is_error
        person.answer = YES
        hidden = {"nombre": "Diario/hoy.md", "texto": "y"}
        assert (await client.call_tool("anadir_a_nota", hidden)).is_error
        assert files(tmp_path) == before

        await call(client, "anadir_a_nota", nombre="Huerto", texto="Podar el limonero.")
        assert (await call(client, "buscar_notas", consulta="limonero"))["total"] == 1
        await call(client, "crear_nota", titulo="Riego", texto="Mira [[Huerto]].")
        chart = await call(client, "ver_mapa", nombre="Huerto")
    assert "Entrada/Riego.md" in [node["nombre"] for node in chart["notas"]]
    writers = await names_of(bandeja.create_server(Inbox(tmp_path), vault=Vault(tmp_path)))
    assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == writers


async def test_with_a_model_a_new_note_is_found_by_its_meaning(tmp_path):
    pytest.importorskip("numpy", reason="la lección 9 necesita numpy")
    with Lab(tmp_path) as lab:
        lab.write({"b.md": "Sopa de pepino."})
        options = lab.arguments("--bandeja", str(lab.root), "--sin-confirmar")
        async with Client(stdio_server("completo", *options)) as client:
            await call(client, "crear_nota", titulo="a", texto="Llevar el coche al taller.")
            found = await search_when_ready(client, "automóvil")
    assert [hit["nombre"] for hit in found["resultados"]] == ["a.md"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--bandeja", ".", "--http"], "quien tuviera el token"),
        (["--sin-confirmar"], "solo sirve con --bandeja"),
        (["--prefijo-pasaje", "x"], "--prefijo-pasaje solo sirve con --modelo"),
        (["--url", "http://127.0.0.1:1/v1"], "--url solo sirve con --modelo"),
        (["--bandeja", "~nadie/nada"], "no existe"),
    ],
)
def test_options_that_do_not_fit_stop_the_server_and_config(tmp_path, options, words):
    with pytest.raises(SystemExit, match=words):
        server.main([str(tmp_path), *options])
    with pytest.raises(SystemExit, match=words):
        check(tmp_path, *options)


def test_config_learns_whether_it_will_ask(tmp_path):
    assert not check(tmp_path).asks
    assert check(tmp_path, "--bandeja", tmp_path).asks
    unasked = check(tmp_path, "--bandeja", tmp_path, "--sin-confirmar")
    assert not unasked.asks and bandeja.REACH in unasked.notices
