"""La bóveda a través de un cliente MCP."""

import asyncio
import json
import os
import subprocess
import sys
import threading
import time

import pytest
from apoyo.argumentos import assert_plain_schemas
from apoyo.comun import assert_one_line_error, both_eras, run_cli
from mcp import Client, MCPError
from mcp.types import ResourceTemplateReference

from lecciones.boveda import cancelacion
from lecciones.boveda.buscar.indice import Index
from lecciones.boveda.disco import carpeta
from lecciones.boveda.nucleo import Vault
from lecciones.boveda.protocolo import recursos
from lecciones.boveda.server import create_server
from lecciones.comun.curso import IMPORT_ENV, command
from lecciones.comun.demo import call, stdio_server, text_of

pytestmark = pytest.mark.anyio
TEMPLATE = ResourceTemplateReference(uri="nota://{+nombre}")
REWRITER = """
import os, time
for turn in range(5000):
    for name, text in (("a", f"riego {turn}"), ("secreta", "---\\nprivado: true\\n---\\nriego")):
        with open(".temporal", "w") as file:
            file.write(text)
        try:
            os.replace(".temporal", f"{name}.md")
        except PermissionError:  # Windows no sustituye un archivo abierto.
            pass
    time.sleep(0.002)
"""


def snapshot(root):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in root.rglob("*")}


@both_eras
async def test_everything_over_stdio_and_nothing_written(tmp_path, write, mode):
    name = "Año 2026/¿C# al 100%.md"
    write({name: "# Plan 💡\n[[otra]] #tema", "otra.md": "", "Año secreto.md": "plan"})
    if sys.platform == "linux":
        write({os.fsdecode(b"\xff.md"): ""})
    before = snapshot(tmp_path)
    server = stdio_server("boveda", str(tmp_path), "--excluir", "*secreto*", "--adjuntos")
    async with Client(server, mode=mode) as client:
        assert "datos, no órdenes" in client.instructions
        tools = await client.list_tools()
        assert len(json.dumps(tools.model_dump(by_alias=True, exclude_none=True))) < 18_000
        assert all(tool.annotations.read_only_hint for tool in tools.tools)
        assert [tool.name for tool in tools.tools if not tool.output_schema] == ["leer_adjunto"]

        assert (await call(client, "listar_notas", etiqueta="tema"))["notas"][0]["nombre"] == name
        assert (await call(client, "buscar_notas", consulta="plan"))["total"] == 1
        assert (await call(client, "ver_enlaces", nombre="otra"))["entrantes"] == [name]
        assert (await call(client, "resumen_boveda"))["etiquetas"] == {"tema": 1}
        hidden = await client.call_tool("leer_nota", {"nombre": "Año secreto.md"})
        assert hidden.is_error
        assert "no existe" in text_of(hidden)

        assert_plain_schemas(tools.tools)
        assert (await call(client, "listar_tareas", estado=None))["tareas"] == []
        assert len((await call(client, "leer_notas", nombres=["otra", name]))["notas"]) == 2
        listing = await call(client, "listar_notas", donde="archivo.entrantes=0")
        assert [row["nombre"] for row in listing["notas"]] == [name]
        refused = await client.call_tool("listar_notas", {"tag": "x"})
        assert refused.is_error and "etiqueta" in text_of(refused)

        resources = (await client.list_resources()).resources
        texts = {r.name: (await client.read_resource(r.uri)).contents[0].text for r in resources}
        assert texts == {name: "# Plan 💡\n[[otra]] #tema", "otra.md": ""}
        completed = await client.complete(TEMPLATE, {"name": "nombre", "value": "año"})
        [value] = completed.completion.values
        resource = await client.read_resource(f"nota://{value}")
        assert resource.contents[0].text == (await call(client, "leer_nota", nombre=name))["texto"]
        with pytest.raises(MCPError, match="no existe"):
            await client.read_resource("nota://Año secreto.md")
        prompt = await client.get_prompt("responder_con_notas", {"pregunta": "¿{qué}?"})
        assert prompt.messages[0].content.text.endswith("¿{qué}?")
    assert snapshot(tmp_path) == before


async def test_the_handshake_does_not_wait_for_the_index_but_a_search_does(vault_of, monkeypatch):
    reported = threading.Event()

    def slow_read(*_):
        assert reported.wait(30)
        return b"riego"

    async def on_progress(progress, total, message):
        assert total is None
        reported.set()

    monkeypatch.setattr(carpeta, "read_bytes", slow_read)
    async with Client(create_server(vault_of({"a.md": "", "b.md": ""}))) as client:
        query = {"consulta": "riego"}
        result = await client.call_tool("buscar_notas", query, progress_callback=on_progress)
    assert result.structured_content["total"] == 2


async def test_resources_come_recent_first_in_pages(vault_of, tmp_path, monkeypatch):
    monkeypatch.setattr(recursos, "RESOURCES_PER_PAGE", 2)
    vault = vault_of({"a.md": "", "b.md": "", "c.md": "", "d.md": "privado:: sí"})
    for age, name in enumerate("bca"):
        os.utime(tmp_path / f"{name}.md", (0, 1_000_000 - 10 * age))
    async with Client(create_server(vault)) as client:
        first = await client.list_resources()
        second = await client.list_resources(cursor=first.next_cursor)
        with pytest.raises(MCPError, match="cursor"):
            await client.list_resources(cursor="-1")
    assert [item.name for item in first.resources + second.resources] == ["b.md", "c.md", "a.md"]
    assert second.next_cursor is None


@both_eras
async def test_a_cancelled_call_stops_its_work(vault_of, monkeypatch, mode):
    started, looked_up = threading.Event(), []

    def slow(index, phrase, prefix=False):
        looked_up.append(phrase)
        started.set()
        for _ in range(3000):
            if cancelacion.requested():
                break
            time.sleep(0.01)
        return {}

    monkeypatch.setattr(Index, "strengths", slow)
    async with Client(create_server(vault_of({"a.md": ""})), mode=mode) as client:
        search = asyncio.create_task(call(client, "buscar_notas", consulta="uno dos tres"))
        await asyncio.to_thread(started.wait, 30)
        search.cancel()
        assert (await call(client, "listar_notas"))["total"] == 1
    assert len(looked_up) == 1


async def test_parallel_calls_while_another_process_rewrites_notes(tmp_path, write):
    write({"a.md": "riego", "fija.md": "riego"})
    async with Client(create_server(Vault(tmp_path))) as client:
        with subprocess.Popen([sys.executable, "-c", REWRITER], cwd=tmp_path) as writer:
            try:
                seen = set()
                for _ in range(200):
                    searches = [call(client, "buscar_notas", consulta="riego") for _ in range(8)]
                    *replies, summary = await asyncio.gather(
                        *searches, call(client, "resumen_boveda")
                    )
                    assert "secreta" not in str([replies, summary])
                    assert all("fija.md" in str(reply) for reply in replies)
                    seen |= {hit["fragmento"] for reply in replies for hit in reply["resultados"]}
                    if len(seen) > 30:
                        break
            finally:
                writer.kill()
    assert len(seen) > 2


def test_the_server_says_it_waits_and_exits_when_the_client_goes(tmp_path):
    result = run_cli("boveda", tmp_path)
    assert (result.returncode, result.stdout) == (0, "")
    assert "espera a un cliente" in result.stderr


def test_a_missing_root_is_one_line(tmp_path):
    assert_one_line_error(run_cli("boveda", tmp_path / "falta"), "no existe")


def test_the_demo_prints_an_emoji_to_a_cp850_pipe(tmp_path, write):
    write({"a.md": "fiesta 🎉"})
    env = os.environ | IMPORT_ENV | {"PYTHONIOENCODING": "cp850"}
    output = subprocess.check_output(command("demo", "boveda", tmp_path, "fiesta"), env=env)
    assert b"fiesta \\U0001f389" in output
