"""Los argumentos tal como los envía un modelo."""

from dataclasses import dataclass
from typing import Annotated, Literal

import pytest
from apoyo.argumentos import assert_plain_schemas
from apoyo.comun import both_eras
from mcp import Client
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from lecciones.comun.argumentos import TolerantServer
from lecciones.comun.demo import text_of

pytestmark = pytest.mark.anyio
Described = Field(description="Para qué sirve.")


@dataclass
class Row:
    title: str


@dataclass
class Reply:
    recibido: list
    filas: list[Row]
    avisos: list[str]


def buscar(
    consulta: Annotated[str, Described],
    limite: Annotated[int, Described, Field(ge=1, le=50)] = 10,
    orden: Annotated[Literal["nombre", "año"], Described] = "nombre",
    donde: Annotated[list[str] | None, Described] = None,
) -> Reply:
    """Primera línea.
    Segunda línea."""
    if consulta == "previsto":
        raise ToolError("No hay tal nota.")
    if consulta == "imprevisto":
        raise RuntimeError("secreto")
    return Reply([consulta, limite, orden, donde], [Row("ñu")], ["propio"])


def doble(a: Annotated[int | float, Described]) -> int | float:
    return 2 * a


def serve(kind):
    server = kind("prueba", log_level="CRITICAL")
    server.add_tool(buscar)
    server.add_tool(doble)
    return server


SERVER = serve(TolerantServer)


async def ask(tool, arguments, mode="auto"):
    async with Client(SERVER, mode=mode) as client:
        return await client.call_tool(tool, arguments)


@both_eras
async def test_null_is_the_default(mode):
    nulls = dict.fromkeys(["limite", "orden", "donde"])
    result = await ask("buscar", {"consulta": "a", **nulls}, mode)
    assert result.structured_content["recibido"] == ["a", 10, "nombre", None]
    assert result.structured_content["avisos"] == ["propio"]
    assert text_of(result).endswith('"filas":[{"title":"ñu"}],"avisos":["propio"]}')


@pytest.mark.parametrize(
    ("sent", "understood"),
    [
        ("estado=abierto", ["estado=abierto"]),
        ('["a", "b"]', ["a", "b"]),
        ("[[2024]]", ["[[2024]]"]),
        ("null", ["null"]),
        ("", []),
        (["a"], ["a"]),
    ],
)
async def test_a_lone_text_is_a_list(sent, understood):
    result = await ask("buscar", {"consulta": "a", "donde": sent})
    assert result.structured_content["recibido"][3] == understood


LIMIT = "El argumento limite debe ser un número entero (mínimo 1, máximo 50)."


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"consulta": None}, "Falta el argumento consulta, que es un texto."),
        ({"limite": "muchas"}, LIMIT),
        ({"limite": True}, LIMIT),
        ({"consulta": 7, "limite": 51}, f"El argumento consulta debe ser un texto. {LIMIT}"),
        ({"orden": "x"}, 'El argumento orden debe ser uno de estos valores: "nombre", "año".'),
        (
            {"donde": [1, 2]},
            "El argumento donde debe ser una lista en la que cada elemento es un texto.",
        ),
    ],
)
async def test_a_wrong_argument_is_named_in_spanish(arguments, message):
    result = await ask("buscar", {"consulta": "a"} | arguments)
    assert result.is_error
    assert text_of(result) == message


@both_eras
@pytest.mark.parametrize("name", ["tag", "etiquetas", "Consulta", "id", "noteId", "b" * 900])
async def test_an_unknown_argument_is_refused_naming_the_real_ones(name, mode):
    result = await ask("buscar", {"consulta": "a", name: "huerto"}, mode)
    assert result.is_error
    assert f"no admite '{name[:50]}" in text_of(result)
    assert text_of(result).endswith("son: consulta, limite, orden, donde.")
    assert len(text_of(result)) < 400


@pytest.mark.parametrize(
    "extra",
    [
        {"toolCallId": "1"},
        {"session_id": "1"},
        {"_meta": {}},
        {"random_string": "x"},
        {"tag": None},
    ],
)
async def test_what_a_client_adds_by_itself_is_ignored(extra):
    result = await ask("doble", {"a": 2**60 + 1} | extra)
    assert result.structured_content == {"result": 2**61 + 2}


async def test_a_crash_stays_on_the_server_and_an_unknown_tool_lists_the_real_ones():
    assert text_of(await ask("buscar", {"consulta": "imprevisto"})) == "Error executing tool buscar"
    assert text_of(await ask("otra", {})).endswith("Las que hay: buscar, doble.")


async def test_schemas_are_plain():
    search, double = tools = await SERVER.list_tools()
    assert_plain_schemas(tools)
    assert double.input_schema["properties"]["a"]["type"] == "number"
    assert "default" not in search.input_schema["properties"]["donde"]
    assert search.description == "Primera línea.\nSegunda línea."
    row = search.output_schema["$defs"]["Row"]
    assert "title" not in search.output_schema and "title" not in row
    assert "title" in row["properties"]
    with pytest.raises(AssertionError, match="anyOf"):
        assert_plain_schemas(await serve(MCPServer).list_tools())
