"""Arranca el servidor por stdio y hace lo que un anfitrión: pide la página, y luego un mapa."""

from mcp import Client

from lecciones.boveda import privadas
from lecciones.comun.consola import Parser
from lecciones.comun.curso import PACKAGE
from lecciones.comun.demo import DemoError, run_demo, stdio_server, text_of


async def demo(arguments: list[str], name: str) -> None:
    """Pide la página y un mapa, y escribe el mapa en texto."""
    async with Client(stdio_server("mapa", *arguments)) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        uri = (tools["ver_mapa"].meta or {})["ui"]["resourceUri"]
        [page] = (await client.read_resource(uri)).contents
        result = await client.call_tool("ver_mapa", {"nombre": name})
    if result.is_error:
        raise DemoError(text_of(result))
    print(f"La página de ver_mapa es {uri} ({page.mime_type}).")
    print(
        f"Una terminal no puede mostrarla, así que este es el mapa en texto.\n\n{text_of(result)}"
    )


def main(argv: list[str]) -> None:
    """Ejecuta la demo."""
    parser = Parser("demo mapa", "Pide un mapa a través de un cliente MCP.")
    privadas.add_folder_options(parser, nargs="?")
    parser.add_argument("nota", metavar="NOTA", nargs="?", default="", help="la del centro")
    args = parser.parse_args(argv)
    sample = PACKAGE / "boveda" / "ejemplo", "Inicio"
    folder, name = (args.carpeta, args.nota) if args.carpeta else sample
    options = [f"--excluir={pattern}" for pattern in args.excluir] + [f"--max-mib={args.max_mib}"]
    run_demo(demo([*options, "--", str(folder)], name))
