"""Habla con el servidor de quien aprende, como lo haría un cliente.

El SDK se importa dentro de cada función: tarda un segundo, y no todos los pasos lo necesitan.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from logging.handlers import BufferingHandler
from typing import Any, TypeVar
from unittest import mock

from lecciones.ordenes.comprobar.trabajo import INDENTATION, Failure, Pending, Work, ensure

T = TypeVar("T")


def load(work: Work, name: str) -> Any:
    """Importa NAME.py, que no debe arrancar su servidor al importarse."""
    hint = 'Arranca el servidor solo dentro de if __name__ == "__main__":'
    early = Failure(f"que importar {name}.py no lo arrancara", "se llamó a run()", hint)
    with (
        mock.patch("mcp.server.MCPServer.run", side_effect=early),
        mock.patch("mcp.server.Server.run", side_effect=early),
        mock.patch("uvicorn.run", side_effect=early),
    ):
        return work.module(name)


def defined(module: Any, name: str) -> Any:
    """Una variable, función o clase del archivo. Si falta, ese paso está por escribir."""
    if not hasattr(module, name):
        hint = (
            f"Si ya lo escribiste, revisa su nombre: tiene que llamarse {name}, porque comprobar "
            f"busca los nombres de la página. {INDENTATION}"
        )
        raise Pending(f"{name} en {module.__name__}.py", "todavía no está", hint)
    return getattr(module, name)


def talk(work: Work, server: Any, script: Callable[[Any], Awaitable[T]], **options: Any) -> T:
    """Conecta un Client(server, **options) y devuelve lo que dé `await script(client)`."""
    from mcp import Client

    async def connected() -> T:
        async with asyncio.timeout(work.seconds), Client(server, **options) as client:
            return await script(client)

    return asyncio.run(connected())


def ask(work: Work, server: Any, method: str, *args: object, **options: Any) -> Any:
    """Lo que responde el servidor a ese método del cliente, o el MCPError con que se niega."""
    from mcp import MCPError

    async def script(client: Any) -> Any:
        try:
            return await getattr(client, method)(*args)
        except MCPError as error:
            return error

    return talk(work, server, script, **options)


def tool(work: Work, server: Any, name: str, **options: Any) -> Any:
    """La herramienta, tal como la anuncia el servidor. Si falta, ese paso está por escribir."""
    listed = talk(work, server, lambda client: client.list_tools(), **options)
    offered = {each.name: each for each in listed.tools}
    if name not in offered:
        hint = "Si ya la escribiste, revisa su nombre y su decorador, y que vaya antes de run()."
        raise Pending(f"la herramienta {name}", f"el servidor ofrece {list(offered)}", hint)
    return offered[name]


def call(work: Work, server: Any, name: str, arguments: Mapping[str, Any], **options: Any) -> Any:
    """El CallToolResult de una llamada, sea o no un error."""
    tool(work, server, name, **options)
    return talk(work, server, lambda client: client.call_tool(name, dict(arguments)), **options)


def progress(work: Work, server: Any, name: str, arguments: Any) -> list[tuple[float, Any]]:
    """Los avisos de progreso de una llamada: cuánto lleva cada vez, y cuánto es el total."""
    notices = []

    async def note(done: float, total: float | None, message: str | None) -> None:
        notices.append((done, total))

    talk(work, server, lambda client: client.call_tool(name, arguments, progress_callback=note))
    return notices


def text_of(result: Any) -> str:
    """El texto de un resultado."""
    return " ".join(part.text for part in result.content if part.type == "text")


def answer(work: Work, server: Any, name: str, arguments: Mapping[str, Any], **options: Any) -> Any:
    """El contenido estructurado (o, si no hay, el texto) de una llamada que debe salir bien."""
    log = BufferingHandler(capacity=1000)  # El SDK oculta la excepción, pero la deja en su log.
    logging.getLogger("mcp").addHandler(log)
    try:
        result = call(work, server, name, arguments, **options)
    finally:
        logging.getLogger("mcp").removeHandler(log)
    if not result.is_error:
        return result.structured_content or text_of(result)
    for record in log.buffer:
        if record.exc_info and (error := record.exc_info[1]):
            raise work.explain(error.__cause__ or error)
    hint = "Compara los nombres y los tipos de sus argumentos con los de la página."
    raise Failure(f"que {name} respondiera a {dict(arguments)}", text_of(result), hint)


def refusal(
    work: Work, server: Any, name: str, arguments: Mapping[str, Any], hint: str, **options: Any
) -> str:
    """El texto de una llamada que debe fallar con un error que el modelo pueda leer."""
    result = call(work, server, name, arguments, **options)
    expected = f"que {name} rechazara {dict(arguments)} y dijera por qué"
    text = text_of(result)
    ensure(result.is_error, expected, f"respondió {text!r}", hint)
    if text == f"Error executing tool {name}":
        raise Failure(expected, text, f"{hint} Lanza un ToolError: el SDK oculta otros errores.")
    return text
