"""Avisa al cliente cuando cambian las herramientas: sin aviso, puede no pedir la lista otra vez."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from mcp.server.session import ServerSession
from mcp.server.subscriptions import InMemorySubscriptionBus, ToolsListChanged

from lecciones.puente.catalogo import Catalog
from lecciones.puente.contrato import BridgeError
from lecciones.puente.herramienta import BackendTool


class Watcher:
    """Consulta el catálogo cada `interval` segundos, o nunca si es 0."""

    def __init__(self, catalog: Catalog, interval: float) -> None:
        self.bus = InMemorySubscriptionBus()
        self._catalog = catalog
        self._interval = interval
        self._session: ServerSession | None = None
        self._known: dict[str, BackendTool] | None = None

    def remember(self, session: ServerSession, tools: dict[str, BackendTool] | None) -> None:
        """Anota la lista que recibió el cliente, o None si recibió un error."""
        self._session = session
        self._known = tools

    @asynccontextmanager
    async def running(self, _server: object) -> AsyncIterator[None]:
        """Vigila el catálogo mientras el servidor esté en marcha."""
        async with anyio.create_task_group() as tasks:
            if self._interval:
                tasks.start_soon(self._watch)
            yield
            tasks.cancel_scope.cancel()

    async def _watch(self) -> None:
        while True:
            await anyio.sleep(self._interval)
            await self.check()

    async def check(self) -> None:
        """Avisa al cliente si la lista ya no es la que recibió."""
        if self._session is None:
            return  # Quien no ha pedido la lista no tiene nada que actualizar.
        try:
            tools = await self._catalog.tools()
        except BridgeError:
            return  # Una caída no es un cambio: el cliente conserva su lista y verá el error.
        if tools != self._known:
            self._known = tools
            # Cada época del protocolo tiene su vía, y el SDK descarta la que no corresponde.
            await self.bus.publish(ToolsListChanged())
            await self._session.send_tool_list_changed()
