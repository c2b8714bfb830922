"""Un solo hilo atiende a la bóveda, por turnos, mientras el servidor sigue escuchando."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from mcp.server.mcpserver import Context

from lecciones.boveda import cancelacion
from lecciones.boveda.nucleo import Vault
from lecciones.comun.herramientas import as_tool_error
from notas_core import NotesError

PROGRESS_SECONDS = 0.25

T = TypeVar("T")


class Worker:
    """El hilo de la bóveda, y la cola de trabajos que esperan su turno."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self._thread = ThreadPoolExecutor(1)
        # Su primer trabajo es leer la bóveda: conectarse no espera al índice, y una llamada sí.
        self.in_background(vault.load)

    def in_background(self, work: Callable[[], None]) -> None:
        """Pone en la cola un trabajo al que nadie espera."""
        self._thread.submit(work)

    async def run(self, work: Callable[[], T], ctx: Context | None = None) -> T:
        """Espera su turno. Con `ctx`, mientras tanto cuenta al cliente cómo va el índice."""
        cancelled = threading.Event()
        job = asyncio.wrap_future(self._thread.submit(cancelacion.run, work, cancelled))
        reported = -1
        try:
            while not job.done():
                await asyncio.wait([job], timeout=PROGRESS_SECONDS)
                if ctx and not job.done() and self.vault.indexed > reported:
                    reported = self.vault.indexed  # Sin total: delataría cuántas son privadas.
                    await ctx.report_progress(reported, message="Leyendo las notas…")
            return job.result()
        finally:  # Si el cliente cancela o se va, el trabajo no empieza, o para en cuanto mire.
            job.cancel()
            cancelled.set()

    async def ask(self, ctx: Context, work: Callable[[], T]) -> T:
        """Lo mismo para una herramienta, cuyo error debe llegar al modelo."""
        with as_tool_error(NotesError):
            return await self.run(work, ctx)
