"""Demo de la lección 5: el backend se para y vuelve con otra herramienta, y el puente sigue."""

import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from mcp import Client
from mcp.server import Server
from mcp.types import Tool

from lecciones.comun.consola import Parser
from lecciones.comun.curso import command
from lecciones.comun.demo import DemoError, call, run_demo, stdio_server, text_of
from lecciones.comun.servidor_temporal import Process, StartError, free_port, listening, stop
from lecciones.puente.server import OPERATION_KEY, add_size_option, backend_or_exit, create_showcase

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
    """Tiene el backend en marcha mientras dura el `with`."""
    try:
        with listening([*backend, "--puerto", str(port)], port, env=env) as process:
            yield process
    except StartError as error:
        raise DemoError(str(error)) from None


async def show_tools(client: Client) -> None:
    """Escribe qué herramientas ofrece el puente."""
    listing = await client.list_tools()
    print("Herramientas:", ", ".join(tool.name for tool in listing.tools))


async def show_call(client: Client, tool: str, **arguments: object) -> None:
    """Llama a una herramienta y escribe su respuesta."""
    print(f"{tool} {arguments} -> {await call(client, tool, **arguments)}")


async def show_error(client: Client, tool: str, **arguments: object) -> None:
    """Hace una llamada que debe fallar, y escribe su error."""
    result = await client.call_tool(tool, arguments)
    if not result.is_error:
        raise DemoError(f"{tool} {arguments} debía dar un error.")
    print(f"{tool} {arguments} -> {text_of(result)}")


async def tour() -> None:
    """Usa el puente mientras su backend arranca, se para y vuelve."""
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


async def inspect(bridge: Server[None]) -> None:
    """Lista las herramientas de un backend tuyo, sin llamar a ninguna."""
    async with Client(bridge) as client:
        tools = (await client.list_tools()).tools
    offered = [tool for tool in tools if is_offered(tool)]
    others = [tool for tool in tools if not is_offered(tool)]
    print(f"Herramientas que ofrece el puente: {len(offered)}")
    for tool in offered:
        print(summary(tool))
    if others:
        print(f"\nSolo si las nombras en --permitir, porque pueden cambiar datos: {len(others)}")
    for tool in others:
        print(summary(tool))


def operation_of(tool: Tool) -> str:
    """Su método y su ruta, si viene de OpenAPI."""
    return str((tool.meta or {}).get(OPERATION_KEY, ""))


def is_offered(tool: Tool) -> bool:
    """Dice si el puente la ofrece sin que la nombres en --permitir."""
    operation = operation_of(tool)
    return not operation or operation.startswith("GET ")


def summary(tool: Tool) -> str:
    """La herramienta, en una línea."""
    arguments = ", ".join(tool.input_schema.get("properties", {}))
    text = (tool.description or "sin descripción").partition("\n")[0]
    operation = operation_of(tool)
    if operation not in text:
        text += f" [{operation}]"
    return f"{tool.name}({arguments}): {text}"


def main(argv: list[str]) -> None:
    """Ejecuta la demo."""
    parser = Parser("demo puente", "Arranca el backend de ejemplo y lo usa a través del puente.")
    parser.add_argument(
        "url",
        nargs="?",
        metavar="URL",
        help="en vez de eso, lista las herramientas de tu backend, sin llamar a ninguna",
    )
    add_size_option(parser)
    args = parser.parse_args(argv)
    if args.url is None:
        run_demo(tour())
    else:
        run_demo(inspect(create_showcase(backend_or_exit(args.url, max_kib=args.max_kib))))
