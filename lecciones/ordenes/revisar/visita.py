"""Se conecta una vez a un servidor, le pide sus listas y apunta lo que pasa."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import anyio
from mcp import Client, MCPError
from mcp.types import CONNECTION_CLOSED, METHOD_NOT_FOUND
from pydantic import ValidationError

from lecciones.ordenes import vigilante
from lecciones.ordenes.revisar.oferta import LISTS, Offer
from lecciones.ordenes.revisar.remoto import Remote
from lecciones.ordenes.servidor_ajeno import Program

# "legacy" usa el protocolo anterior. "auto" prueba el nuevo y, si no puede, el anterior.
Mode = Literal["legacy", "auto"]
MAX_PAGES = 500
MAX_LIST_CHARACTERS = vigilante.MAX_BYTES // 2
MAX_NOISY_LINES = 1000


class EndlessList(Exception):
    """Las páginas de una lista no se acaban. El mensaje dice en qué se nota."""


@dataclass
class Visit:
    """Lo que pasó en una conexión."""

    server: Program | Remote
    version: str = ""  # La del protocolo, si se llega a acordar.
    start_seconds: float = 0  # Lo que tardó en acordarse.
    offer: Offer = field(default_factory=dict)
    error: BaseException | None = None
    noise: list[str] = field(default_factory=list)  # Líneas que no son mensajes del protocolo.

    def closed(self) -> bool:
        """Si el servidor cortó la conexión."""
        return isinstance(self.error, MCPError) and self.error.code == CONNECTION_CLOSED

    def timed_out(self) -> bool:
        """Si se dejó de esperarlo."""
        return isinstance(self.error, TimeoutError)

    def noted(self, kind: str) -> str:
        """Lo que anotó el vigilante. Un servidor HTTP no tiene."""
        return self.server.noted(kind) if isinstance(self.server, Program) else ""


async def visit(server: Program | Remote, mode: Mode, seconds: float) -> Visit:
    """Hace una visita entera. Un error no se lanza: queda en el resultado."""
    result = Visit(replace(server))  # Una copia, para que cada visita guarde lo suyo.
    try:
        with anyio.fail_after(seconds) as deadline:
            await _talk(result, mode, deadline)
    except Exception as error:  # De un servidor ajeno puede llegar cualquier cosa.
        result.error = _first_cause(error)
    return result


async def _talk(result: Visit, mode: Mode, deadline: anyio.CancelScope) -> None:
    async def note_noise(message: object) -> None:
        if isinstance(message, ValidationError):
            result.noise.append(str(message.errors()[0]["input"]).rstrip())
        if len(result.noise) >= MAX_NOISY_LINES:
            deadline.deadline = anyio.current_time()  # No merece la pena seguir esperando.

    began = anyio.current_time()
    async with Client(result.server.transport(), mode=mode, message_handler=note_noise) as client:
        result.start_seconds = anyio.current_time() - began
        result.version = client.protocol_version
        for name in LISTS:
            result.offer[name] = []  # Si algo falla, la última clave dice en qué lista fue.
            result.offer[name] = await _list(client, name)


async def _list(client: Client, name: str) -> list[Any]:
    """Como un cliente, solo pide lo que el servidor anuncia."""
    capability = "resources" if name == "resource_templates" else name
    if getattr(client.server_capabilities, capability) is None:
        return []
    try:
        return await _all_pages(client, name)
    except MCPError as error:
        if error.code == METHOD_NOT_FOUND and name != "tools":
            return []  # Muchos tienen recursos y no saben listar plantillas.
        raise


async def _all_pages(client: Client, name: str) -> list[Any]:
    items: list[Any] = []
    cursors: list[str | None] = [None]
    characters = 0
    while len(cursors) <= MAX_PAGES and characters <= MAX_LIST_CHARACTERS:
        page = await getattr(client, f"list_{name}")(cursor=cursors[-1])
        items += getattr(page, name)
        if not page.next_cursor:
            return items
        if page.next_cursor in cursors:
            raise EndlessList("repite un cursor que ya había dado")
        cursors.append(page.next_cursor)
        characters += len(page.model_dump_json(exclude_none=True))
    raise EndlessList(f"sigue dando un cursor después de {len(cursors) - 1} páginas")


def _first_cause(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
