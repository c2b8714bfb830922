"""Progreso, registro y autocompletado: python -m lecciones.remoto.cliente_avanzado [URL]"""

import sys

import httpx2
from mcp import Client
from mcp.types import LoggingMessageNotificationParams, ResourceTemplateReference

from lecciones.comun.demo import DemoError, text_of
from lecciones.remoto.conexion import run_client

BAR_WIDTH = 20


async def show_progress(progress: float, total: float | None, message: str | None) -> None:
    """Escribe un aviso de progreso."""
    filled = round(BAR_WIDTH * progress / total) if total else 0
    print(f"[{'#' * filled:.<{BAR_WIDTH}}] {message or progress}", flush=True)


async def show_log(params: LoggingMessageNotificationParams) -> None:
    """Escribe una línea del registro del servidor."""
    print(f"{params.level}: {params.data}", flush=True)


async def tour(url: str, auth: httpx2.Auth | None) -> None:
    """Recorre lo que un servidor ofrece además de responder a una llamada."""
    # Con el protocolo 2026-07-28, sin log_level no llega ningún mensaje de registro.
    async with Client(url, auth=auth, logging_callback=show_log, log_level="info") as client:
        result = await client.call_tool("long_task", {"steps": 3}, progress_callback=show_progress)
        if result.is_error:
            raise DemoError(text_of(result))
        print(text_of(result))

        template = ResourceTemplateReference(uri="greeting://{name}")
        found = await client.complete(template, {"name": "name", "value": "al"})
        print("Nombres que empiezan por «al»:", ", ".join(found.completion.values))


if __name__ == "__main__":
    run_client("cliente_avanzado", tour, sys.argv[1:])
