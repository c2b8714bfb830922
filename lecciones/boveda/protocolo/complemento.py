"""La única manera de añadirle algo al servidor de la bóveda: el significado, el mapa o escribir."""

from mcp.server import MCPServer
from mcp.server.extension import Extension

from lecciones.boveda.buscar.busqueda import Ranker
from lecciones.boveda.nucleo import Vault
from lecciones.boveda.protocolo.turnos import Worker


class Addon:
    """Un complemento. Cada lección hereda de él y define solo lo que aporta.

    create_server llama a estos métodos una vez, en el orden en que están escritos.
    """

    writes = False  # Si alguna herramienta suya escribe. Lo dirán las instrucciones del servidor.

    def ranker(self, vault: Vault) -> Ranker | None:
        """Algo que opina sobre el orden de cada búsqueda, además de las palabras."""
        return None

    def extensions(self, worker: Worker) -> list[Extension]:
        """Las extensiones de MCP que necesita. El SDK las pide antes de crear el servidor."""
        return []

    def add_tools(self, server: MCPServer, worker: Worker) -> None:
        """Añade sus herramientas al servidor."""

    def close(self) -> None:
        """Para lo que tenga en marcha. Se llama cuando el servidor termina."""
