"""El servidor, visto desde un cliente MCP."""

import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from server import NOTAS, create_server

pytestmark = pytest.mark.anyio  # anyio llega con mcp y ejecuta las pruebas async.


async def test_offers_exactly_three_read_only_tools():
    async with Client(create_server()) as client:
        tools = (await client.list_tools()).tools
    arguments = {tool.name: list(tool.input_schema["properties"]) for tool in tools}
    assert arguments == {"listar_notas": [], "buscar_notas": ["consulta"], "leer_nota": ["nombre"]}
    assert all(tool.annotations.read_only_hint for tool in tools)


async def test_the_model_reads_the_cause_of_an_error_but_no_path(tmp_path):
    async with Client(create_server(tmp_path)) as client:
        result = await client.call_tool("leer_nota", {"nombre": "falta.md"})
    assert result.is_error
    assert "no existe" in result.content[0].text
    assert tmp_path.name not in result.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])  # El protocolo actual y el anterior.
async def test_serves_another_folder_over_stdio(tmp_path, mode):
    (tmp_path / "idea.md").write_bytes("Un año de ideas 💡".encode())
    arguments = [str(NOTAS.parent / "server.py"), str(tmp_path)]
    process = StdioServerParameters(command=sys.executable, args=arguments)
    async with Client(process, mode=mode) as client:
        result = await client.call_tool("leer_nota", {"nombre": "idea.md"})
    assert result.structured_content == {"result": "Un año de ideas 💡"}


def test_the_demo_prints_one_line_for_each_tool():
    output = subprocess.check_output([sys.executable, NOTAS.parent / "cliente_demo.py"], timeout=60)
    tools = [line.split(b":")[0] for line in output.splitlines()]
    assert tools == [b"listar_notas", b"buscar_notas", b"leer_nota"]
