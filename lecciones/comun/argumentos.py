"""Un MCPServer que entiende los argumentos tal como los envía un modelo.

Un modelo manda null en lo que no usa, un texto suelto donde va una lista y nombres que no existen.
Ante eso, el SDK responde con un error en inglés o calla. Aquí se arregla lo que no deja dudas, y
lo demás se le explica en español para que pueda corregirlo.
"""

import inspect
import json
import re
from contextlib import suppress
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.types import CallToolResult, InputRequiredResult, Tool
from pydantic import ValidationError

Schema = dict[str, Any]

TYPES = {
    "string": "un texto",
    "integer": "un número entero",
    "number": "un número",
    "boolean": "true o false",
    "array": "una lista",
    "object": "un objeto",
}
LIMITS = {
    "minimum": "mínimo",
    "maximum": "máximo",
    "exclusiveMinimum": "mayor que",
    "exclusiveMaximum": "menor que",
    "minLength": "longitud mínima",
    "maxLength": "longitud máxima",
    "minItems": "longitud mínima",
    "maxItems": "longitud máxima",
    "pattern": "patrón",
}
# Lo que algunos clientes añaden por su cuenta a cada llamada, como toolCallId o random_string. No
# lo ha pedido el modelo, así que ignorarlo no cambia el sentido de la respuesta.
ADDED_BY_CLIENTS = re.compile(
    r"""[_$].*
    | (tool_?)?(call|use|session|request|conversation|chat|thread|message|trace|run)_?id
    | chat_?input | random_string | task_progress | wait_for_previous""",
    re.IGNORECASE | re.VERBOSE,
)
REFUSED = "No se ha hecho nada: la persona no lo confirmó. No insistas si no te lo pide."
MAX_ECHO = 200  # Los nombres inventados se repiten en la respuesta, pero no sin límite.


class TolerantServer(MCPServer):
    """Se usa igual que MCPServer."""

    _listed: dict[str, Tool] | None = None  # Rehacer la lista en cada llamada se nota.

    def add_tool(self, *args: Any, **options: Any) -> None:
        """Añade una herramienta. Es lo que hace por dentro @server.tool()."""
        super().add_tool(*args, **options)
        self._listed = None

    def remove_tool(self, name: str) -> None:
        """Quita una herramienta."""
        super().remove_tool(name)
        self._listed = None

    async def _tools(self) -> dict[str, Tool]:
        if self._listed is None:
            self._listed = {tool.name: _plain_tool(tool) for tool in await super().list_tools()}
        return self._listed

    async def list_tools(self) -> list[Tool]:
        """Las herramientas, con esquemas llanos."""
        return list((await self._tools()).values())

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """Arregla o rechaza los argumentos, y después llama a la herramienta."""
        tools = await self._tools()
        if name not in tools:
            real = ", ".join(tools) or "ninguna"
            raise ToolError(f"No existe la herramienta {name[:MAX_ECHO]!r}. Las que hay: {real}.")
        tool = tools[name]
        expected = tool.input_schema["properties"]
        # Lo que llega como null no se pasa, y así toma su valor por defecto.
        sent = {key: value for key, value in arguments.items() if value is not None}
        _refuse_unknown(sent, tool)
        given = {
            key: _repair(key, value, expected[key])
            for key, value in sent.items()
            if key in expected
        }
        try:
            return await super().call_tool(name, given, context)
        except UnexpectedToolError:
            raise  # Es un fallo del servidor: el SDK lo anota y no enseña su texto.
        except ToolError as error:
            raise ToolError(_reason(error, name, expected)) from error


def _plain_tool(tool: Tool) -> Tool:
    """La misma herramienta con esquemas llanos, que todos los clientes aceptan y ocupan menos."""
    arguments = tool.input_schema["properties"]
    plain = {name: _plain_argument(schema) for name, schema in arguments.items()}
    return tool.model_copy(
        update={
            "description": inspect.cleandoc(tool.description or ""),
            "input_schema": tool.input_schema | {"properties": plain},
            "output_schema": tool.output_schema and _without_titles(tool.output_schema),
        }
    )


def _plain_argument(schema: Schema) -> Schema:
    """Anuncia `str | None` como texto e `int | float` como número: hay clientes sin anyOf."""
    plain = {key: value for key, value in schema.items() if (key, value) != ("default", None)}
    options = [option for option in plain.get("anyOf", []) if option != {"type": "null"}]
    if {"type": "number"} in options:
        options = [option for option in options if option != {"type": "integer"}]
    if len(options) == 1:
        del plain["anyOf"]
        return {**options[0], **plain}
    return plain


def _without_titles(schema: Schema) -> Schema:
    """Quita los nombres de clase que pone pydantic, que al modelo no le dicen nada."""
    plain = {key: value for key, value in schema.items() if key != "title"}
    if "$defs" in plain:
        plain["$defs"] = {name: _without_titles(part) for name, part in plain["$defs"].items()}
    return plain


def _refuse_unknown(arguments: dict[str, Any], tool: Tool) -> None:
    """Ignorar tag="x" daría todas las notas, y el modelo creería que son las de esa etiqueta."""
    expected = tool.input_schema["properties"]
    extra = [key for key in arguments if key not in expected]
    unknown = ", ".join(repr(key) for key in extra if not ADDED_BY_CLIENTS.fullmatch(key))
    if not unknown:
        return
    if len(unknown) > MAX_ECHO:
        unknown = unknown[:MAX_ECHO] + "…"
    real = f"Sus argumentos son: {', '.join(expected)}." if expected else "No lleva argumentos."
    raise ToolError(f"No se ha hecho nada, porque {tool.name} no admite {unknown}. {real}")


def _repair(name: str, value: object, schema: Schema) -> object:
    if isinstance(value, bool) and schema.get("type") in ("integer", "number"):
        raise ToolError(_must_be(name, schema))  # Para pydantic, true sería un 1.
    if isinstance(value, str) and schema.get("items", {}).get("type") == "string":
        return _as_list(value)
    return value


def _as_list(text: str) -> list[str]:
    with suppress(ValueError, RecursionError):  # Hay clientes que envían la lista escrita en JSON.
        items = json.loads(text)
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            return items
    return [text] if text else []


def _reason(error: ToolError, tool: str, expected: dict[str, Schema]) -> str:
    """El texto de un error, en español también si lo ha escrito el SDK."""
    if str(error).startswith(f"Error executing tool {tool}: Resolver '"):
        return REFUSED  # El formulario de una pregunta ha llegado vacío o mal.
    if isinstance(error.__cause__, ValidationError):
        return _explain(error.__cause__, expected)
    return str(error)


def _explain(error: ValidationError, expected: dict[str, Schema]) -> str:
    """Una frase por cada argumento que el SDK ha rechazado."""
    sentences = {}
    for problem in error.errors():
        name = str(problem["loc"][0])
        if problem["type"] == "missing":
            sentences[name] = f"Falta el argumento {name}, que es {_describe(expected[name])}."
        else:
            sentences[name] = _must_be(name, expected[name])
    return " ".join(sentences.values())


def _must_be(name: str, schema: Schema) -> str:
    return f"El argumento {name} debe ser {_describe(schema)}."


def _describe(schema: Schema) -> str:
    if "enum" in schema:
        return f"uno de estos valores: {', '.join(map(_to_json, schema['enum']))}"
    text = TYPES.get(schema.get("type", ""), "lo que indica su esquema")
    if limits := [f"{words} {schema[key]}" for key, words in LIMITS.items() if key in schema]:
        text += f" ({', '.join(limits)})"
    if "items" in schema:
        text += f" en la que cada elemento es {_describe(schema['items'])}"
    return text


def _to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
