"""Arranca el servidor local y llama a sus herramientas, con unos ajustes de muestra o los tuyos."""

import json
import tempfile
from pathlib import Path
from typing import Any

from mcp import Client

from lecciones.comun.consola import Parser
from lecciones.comun.demo import DemoError, call, run_demo, stdio_server
from lecciones.local.server import read_settings

SAMPLE_FILES = ["Factura 2026.pdf", "Factura 2025.pdf", "Canción de cuna.mp3"]


async def show_tools(client: Client) -> list[str]:
    """Escribe qué herramientas ofrece el servidor."""
    names = [tool.name for tool in (await client.list_tools()).tools]
    print(f"Herramientas: {', '.join(names) or 'ninguna'}")
    return names


async def show_call(client: Client, tool: str, **arguments: object) -> Any:
    """Llama a una herramienta y escribe su respuesta."""
    reply = await call(client, tool, **arguments)
    print(f"{tool}({', '.join(map(repr, arguments.values()))})")
    print(f"  {json.dumps(reply, ensure_ascii=False)}")
    return reply


async def tour(folder: Path) -> None:
    """Recorre el servidor con unos ajustes de ejemplo."""
    for name in SAMPLE_FILES:
        (folder / name).touch()
    config = folder / "mcp-settings.json"
    server = stdio_server("local", "--config", str(config))

    print("Con una carpeta en search.roots")
    config.write_text('{"search": {"roots": ["."]}}', encoding="utf-8")
    async with Client(server) as client:
        await show_tools(client)
        await show_call(client, "ping")
        await show_call(client, "echo", text="¡Hola!")
        for query, name in [("2026 factura", SAMPLE_FILES[0]), ("cancion", SAMPLE_FILES[2])]:
            reply = await show_call(client, "search_files", query=query)
            if [item["name"] for item in reply["items"]] != [name]:
                raise DemoError(f"{query!r} debía encontrar solo {name}.")

    print("\nSin carpetas y con tools.echo en false")
    config.write_text('{"tools": {"echo": false}}', encoding="utf-8")
    async with Client(server) as client:
        if {"echo", "search_files"} & set(await show_tools(client)):
            raise DemoError("echo y search_files debían desaparecer de la lista.")


async def try_settings(config: Path | None, query: str | None) -> None:
    """Prueba el servidor con un archivo de ajustes tuyo."""
    options = [f"--config={config}"] if config else []
    async with Client(stdio_server("local", *options)) as client:
        names = await show_tools(client)
        if query is not None:
            if "search_files" not in names:
                raise DemoError("estos ajustes no ofrecen search_files. Actívala y pon carpetas.")
            await show_call(client, "search_files", query=query)


def main(argv: list[str]) -> None:
    """Ejecuta la demo."""
    parser = Parser("demo local", "Sin opciones, usa ajustes de muestra; con alguna, los tuyos.")
    parser.add_argument("--config", type=Path, metavar="ARCHIVO", help="tu archivo de ajustes")
    parser.add_argument("--buscar", metavar="CONSULTA", help="palabras del nombre de un archivo")
    args = parser.parse_args(argv)
    if argv:
        read_settings(args.config)  # Si están mal, el cliente solo vería una conexión cerrada.
        run_demo(try_settings(args.config, args.buscar))
    else:
        with tempfile.TemporaryDirectory() as folder:
            run_demo(tour(Path(folder)))
