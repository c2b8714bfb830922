"""Sirve las herramientas de la bóveda y ver_mapa, que lleva su propia página."""

import re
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
from lecciones.mapa.consultas import Found, Reading, find, read
from lecciones.mapa.nucleo import Map, as_text, map_of

URI = "ui://mapa/mapa.html"
check_arguments = boveda.check_arguments


def page() -> str:
    """Un anfitrión recibe un solo texto, así que el estilo y el código van dentro de la página."""

    def text_of(name: str) -> str:
        return Path(__file__).with_name(name).read_text(encoding="utf-8")

    return re.sub(r"\{\{(.+?)\}\}", lambda found: text_of(found[1]), text_of("mapa.html"))


class MapAddon(Addon):
    """Le añade a la bóveda ver_mapa y su página."""

    def extensions(self, worker: Worker) -> list[Extension]:
        """La página, la herramienta que la abre y las dos que usa ella."""
        apps = Apps()
        apps.add_html_resource(URI, page(), prefers_border=True)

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

        # Con visibility, un anfitrión que muestra páginas no se las ofrece al modelo.
        @apps.tool(resource_uri=URI, visibility=["app"], annotations=READ_ONLY)
        async def buscar_en_mapa(ctx: Context, texto: Name) -> Found:
            """Solo para la página del mapa: da las notas que se llaman así. Usa buscar_notas."""
            return await worker.ask(ctx, lambda: find(worker.vault, texto))

        @apps.tool(resource_uri=URI, visibility=["app"], annotations=READ_ONLY)
        async def leer_en_mapa(ctx: Context, nombre: Name, desde: Start = 0) -> Reading:
            """Solo para la página del mapa: da unas frases de una nota. Usa leer_nota."""
            return await worker.ask(ctx, lambda: read(worker.vault, nombre, desde))

        return [apps]


def create_server(vault: Vault, attachments: bool = False) -> MCPServer:
    """La bóveda con su mapa."""
    return boveda.create_server(vault, attachments, "mapa", addons=[MapAddon()])


def build_parser() -> Parser:
    """Las opciones de la orden `mapa`, que son las de la bóveda."""
    parser = Parser("mapa", "Sirve una carpeta de notas, y un mapa de sus enlaces.")
    boveda.add_options(parser)
    return parser


def main(argv: list[str]) -> None:
    """Arranca el servidor."""
    boveda.serve(build_parser().parse_args(argv), "mapa", [MapAddon()])
