"""La herramienta ping: el módulo más pequeño posible."""

from typing import TypedDict

from mcp.server import MCPServer

from lecciones.comun.herramientas import READ_ONLY
from lecciones.local.ajustes import Settings


class Pong(TypedDict):
    ok: bool
    message: str


def register(server: MCPServer, settings: Settings) -> None:
    """Añade al servidor las herramientas de este módulo."""

    @server.tool(annotations=READ_ONLY)
    def ping() -> Pong:
        """Responde «pong». Úsala para comprobar que el servidor está en marcha."""
        return {"ok": True, "message": "pong"}
