"""La herramienta echo: un módulo con un argumento."""

from typing import Annotated, TypedDict

from mcp.server import MCPServer
from pydantic import Field

from lecciones.comun.herramientas import READ_ONLY
from lecciones.local.ajustes import Settings


class Echo(TypedDict):
    ok: bool
    text: str


def register(server: MCPServer, settings: Settings) -> None:
    """Añade al servidor las herramientas de este módulo."""

    @server.tool(annotations=READ_ONLY)
    def echo(text: Annotated[str, Field(description="El texto que se devolverá.")]) -> Echo:
        """Devuelve el texto sin cambios. Úsala para comprobar que un texto llega intacto."""
        return {"ok": True, "text": text}
