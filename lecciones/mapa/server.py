"""Sirve las herramientas de la bóveda y ver_mapa, que lleva su propia página."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.apps import Apps
from mcp.server.extension import Extension
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, TextContent

from lecciones.boveda import server as boveda
from lecciones.boveda.fachada import Vault
from lecciones.boveda.server import Addon, Name, Start, Worker
from lecciones.comun.consola import Parser
from lecciones.comun.herramientas import READ_ONLY
from lecciones.mapa.nucleo import Map, as_text, map_of

URI = "ui://mapa/mapa.html"
PAGE = Path(__file__).with_name("mapa.html")
check_arguments = boveda.check_arguments


class MapAddon(Addon):
    """Le añade a la bóveda ver_mapa y su página."""

    def extensions(self, worker: Worker) -> list[Extension]:
        apps = Apps()
        apps.add_html_resource(URI, PAGE.read_text(encoding="utf-8"), prefers_border=True)

        @apps.tool(resource_uri=URI, title="Mapa de notas", annotations=READ_ONLY)
        async def ver_mapa(
            ctx: Context, nombre: Name = "", desde: Start = 0
        ) -> Annotated[CallToolResult, Map]:
            """Muestra a la persona un mapa de las notas que rodean a una o, sin nombre, de las más
            enlazadas. Úsala cuando quiera ver cómo se relacionan. enlaza_a da posiciones en notas.
            """
            chart = await worker.ask(ctx, lambda: map_of(worker.vault, nombre, desde))
            text = TextContent(type="text", text=as_text(chart))
            return CallToolResult(content=[text], structured_content=asdict(chart))

        return [apps]


def create_server(vault: Vault, attachments: bool = False) -> MCPServer:
    """La bóveda con su mapa."""
    return boveda.create_server(vault, attachments, "mapa", addons=[MapAddon()])


def build_parser() -> Parser:
    parser = Parser("mapa", "Sirve una carpeta de notas, y un mapa de sus enlaces.")
    boveda.add_options(parser)
    return parser


def main(argv: list[str]) -> None:
    boveda.serve(build_parser().parse_args(argv), "mapa", [MapAddon()])
