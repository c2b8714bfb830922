"""Las herramientas que dan el texto de una nota, o el de varias."""

from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from pydantic import Field

from lecciones.boveda.protocolo.argumentos import Name, Start
from lecciones.boveda.protocolo.turnos import Worker
from lecciones.boveda.respuestas import Page, Texts
from lecciones.comun.herramientas import READ_ONLY

Names = Annotated[list[str], Field(description="Los nombres de las notas. El máximo es 40.")]
Section = Annotated[str | None, Field(description="Lee solo este encabezado o este ^bloque.")]
Line = Annotated[int | None, Field(description="Empieza a leer en esta línea.")]


def add_reading(server: MCPServer, worker: Worker) -> None:
    """Añade leer_nota y leer_notas."""
    vault = worker.vault

    @server.tool(annotations=READ_ONLY)
    async def leer_nota(
        ctx: Context, nombre: Name, seccion: Section = None, desde: Start = 0, linea: Line = None
    ) -> Page:
        """Lee una nota o una de sus secciones, en páginas de 16000 caracteres. El enlace de la
        respuesta abre la nota en Obsidian."""
        return await worker.ask(ctx, lambda: vault.read(nombre, seccion, desde, linea))

    @server.tool(annotations=READ_ONLY)
    async def leer_notas(ctx: Context, nombres: Names, seccion: Section = None) -> Texts:
        """Lee varias notas, o la misma sección de cada una, con 30000 caracteres entre todas."""
        return await worker.ask(ctx, lambda: vault.read_several(nombres, seccion))
