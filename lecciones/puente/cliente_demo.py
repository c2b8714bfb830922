"""Demo de la lección 5: el backend se para y vuelve con otra herramienta, y el puente sigue."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from mcp import Client

from lecciones.comun.consola import Parser
from lecciones.comun.curso import IMPORT_ENV, command
from lecciones.comun.demo import DemoError, call, run_demo, stdio_server, text_of
from lecciones.comun.servidor_temporal import Process, StartError, free_port, listening, stop
from lecciones.puente.server import backend_or_exit

# El mismo backend, con el cambio que tú harías en su archivo.
NEW_BACKEND = """
import sys
from lecciones.puente.backend import TOOL_HANDLERS, TOOLS, main, one_text

TOOLS.append({"name": "gritar", "description": "Grita.", "inputSchema": one_text("texto", 80)})
TOOL_HANDLERS["gritar"] = lambda texto: texto.upper()
main(sys.argv[1:])
"""


@contextmanager
def running(backend: list[str], port: int, env: dict[str, str]) -> Iterator[Process]:
    try:
        with listening([*backend, "--puerto", str(port)], port, env=env) as process:
            yield process
    except StartError as error:
        raise DemoError(str(error)) from None


async def show_tools(client: Client) -> None:
    listing = await client.list_tools()
    print("Herramientas:", ", ".join(tool.name for tool in listing.tools))


async def show_call(client: Client, tool: str, **arguments: object) -> None:
    print(f"{tool} {arguments} -> {await call(client, tool, **arguments)}")


async def show_error(client: Client, tool: str, **arguments: object) -> None:
    result = await client.call_tool(tool, arguments)
    if not result.is_error:
        raise DemoError(f"{tool} {arguments} debía dar un error.")
    print(f"{tool} {arguments} -> {text_of(result)}")


async def tour() -> None:
    port = free_port()
    env = {"PUENTE_TOKEN": secrets.token_urlsafe()}
    bridge = Client(stdio_server("puente", f"http://127.0.0.1:{port}", env=env))

    with running(command(module="lecciones.puente.backend"), port, env) as backend:
        async with bridge as client:
            print("1. Con el backend en marcha")
            await show_tools(client)
            await show_call(client, "calculator", expresion="(2 + 3) * 4")
            await show_call(client, "reverse_text", texto="año nuevo")
            await show_call(client, "buscar_notas", consulta="permisos")

            print("\n2. Un error que ve el puente y otro que ve el backend")
            await show_error(client, "calculator", expresion=7)
            await show_error(client, "calculator", expresion="1 / 0")

            print("\n3. Con el backend parado")
            stop(backend, port)
            await show_error(client, "calculator", expresion="1 + 1")

            print("\n4. El backend vuelve con una herramienta más; el puente es el mismo")
            with running([sys.executable, "-P", "-c", NEW_BACKEND], port, env):
                await show_tools(client)
                await show_call(client, "gritar", texto="ya estoy aquí")


async def inspect(url: str) -> None:
    # El SDK solo pasa al servidor unas pocas variables: faltarían el token y los certificados.
    env = {**os.environ, **IMPORT_ENV}
    async with Client(stdio_server("puente", url, env=env)) as client:
        tools = (await client.list_tools()).tools
    print(f"Herramientas que ofrece el puente: {len(tools)}")
    for tool in tools:
        arguments = ", ".join(tool.input_schema.get("properties", {}))
        print(f"{tool.name}({arguments}): {tool.description or 'sin descripción'}")


def main(argv: list[str]) -> None:
    parser = Parser("demo puente", "Arranca el backend de ejemplo y lo usa a través del puente.")
    parser.add_argument(
        "url",
        nargs="?",
        metavar="URL",
        help="en vez de eso, lista las herramientas de tu backend, sin llamar a ninguna",
    )
    url = parser.parse_args(argv).url
    if url is None:
        run_demo(tour())
    else:
        backend_or_exit(url)  # Si el puente no arrancara, el cliente no sabría decir por qué.
        run_demo(inspect(url))
