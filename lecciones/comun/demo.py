"""Lo que comparten las demos: arrancar un servidor, llamarlo y fallar en una línea."""

import asyncio
import sys
from collections.abc import Coroutine
from typing import Any

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.types import CONNECTION_CLOSED, CallToolResult

from lecciones.comun.curso import IMPORT_ENV, command

# En un equipo lento, los 5 s que espera httpx2 no le bastan a un servidor recién arrancado.
HTTP_SECONDS = 30


class DemoError(Exception):
    """La demo no obtuvo lo que esperaba."""


def stdio_server(*args: str, env: dict[str, str] | None = None) -> StdioServerParameters:
    """Describe `python -m lecciones ARGS` para que un Client lo arranque y lo pare."""
    program, *arguments = command(*args)
    return StdioServerParameters(command=program, args=arguments, env=IMPORT_ENV | (env or {}))


def text_of(result: CallToolResult) -> str:
    """El texto de un resultado."""
    return " ".join(part.text for part in result.content if part.type == "text")


async def call(client: Client, tool: str, /, **arguments: object) -> Any:
    """Llama a una herramienta y devuelve su contenido estructurado."""
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        raise DemoError(text_of(result))
    return result.structured_content


def run_demo(demo: Coroutine[None, None, None]) -> None:
    """Ejecuta una demo. Si falla, termina con una línea que dice por qué."""
    try:
        asyncio.run(demo)
    except* (DemoError, MCPError) as group:
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup):  # Cada capa del cliente añade un grupo.
            error = error.exceptions[0]
        closed = isinstance(error, MCPError) and error.code == CONNECTION_CLOSED
        failure = f"La demo falló: {'el servidor se cerró.' if closed else error}"
    except* httpx2.TransportError:
        failure = "La demo falló: el servidor no respondió. Vuelve a ejecutarla."
    else:
        return
    sys.exit(failure)
