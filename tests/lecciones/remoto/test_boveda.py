"""La bóveda se sirve con el mismo código HTTP, y sin las herramientas de la lección 4."""

import sys

import httpx2
import pytest
from apoyo.aprendiz import free_port, wait_for_port
from apoyo.comun import REPO, both_eras
from apoyo.lanzador import start
from apoyo.remoto import TOKEN, url_of
from mcp import Client
from mcp.client.oauth import BearerAuth

from benchmarks import carga
from lecciones.comun.curso import IMPORT_ENV, command
from lecciones.comun.demo import DemoError
from lecciones.remoto.server import create_server

pytestmark = pytest.mark.anyio

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="la medición lee /proc")


@pytest.fixture(scope="module")
def vault():
    folder = str(REPO / "lecciones/boveda/ejemplo")
    port = free_port()
    env = {"MCP_HOST": "", "MCP_PORT": str(port), "MCP_TOKEN": TOKEN}
    with start(command("boveda", folder, "--http"), env=IMPORT_ENV | env) as program:
        wait_for_port(program, port)
        yield url_of(port), program.process


async def test_the_vault_asks_for_the_token(vault):
    async with httpx2.AsyncClient(trust_env=False) as http:
        assert (await http.post(vault[0], json={})).status_code == 401


@both_eras
async def test_the_vault_shares_no_tool_with_the_tour(vault, mode):
    async with Client(vault[0], mode=mode, auth=BearerAuth(TOKEN)) as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
    assert "buscar_notas" in names
    assert names.isdisjoint(tool.name for tool in await create_server().list_tools())


@linux_only
async def test_parallel_clients_get_their_own_answers(vault, capsys):
    url, process = vault
    await carga.measure(url, TOKEN, process.pid, clients=4, searches=21)
    table = capsys.readouterr().out
    assert "| 4 / 21 |" in table
    assert "| Errores / respuestas distintas | 0 / 0 |" in table


@linux_only
async def test_the_load_counts_errors_and_wrong_answers(vault, monkeypatch):
    async def bad_reference(client):
        return {"notas": "otra respuesta", "demasiado larga " * 100: None}

    monkeypatch.setattr(carga, "reference_answers", bad_reference)
    url, process = vault
    with pytest.raises(DemoError, match="hubo [1-9] errores y [1-9] respuestas"):
        await carga.measure(url, TOKEN, process.pid, clients=1, searches=6)
