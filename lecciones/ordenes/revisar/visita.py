"""Se conecta con cada protocolo, pide las listas y explica lo que se lo impida."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin, urlsplit

import anyio
import httpx2
from mcp import Client, MCPError
from mcp.client.oauth import BearerAuth, OAuthError
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CONNECTION_CLOSED, METHOD_NOT_FOUND
from pydantic import ValidationError

from lecciones.comun.rechazos import REFUSALS
from lecciones.ordenes.revisar.oferta import LISTS, Finding, Offer
from lecciones.ordenes.servidor_ajeno import Program, hint_for

WRONG_URL = "Usa su URL definitiva de Streamable HTTP, que suele terminar en /mcp."
CRASHED = "Un cliente no le pasa tu carpeta ni tus variables: usa rutas completas y --env NOMBRE."


@dataclass
class Visit:
    """Una conexión con un programa, o con una URL y su token."""

    server: Program | str
    token: str = ""
    version: str = ""  # La del protocolo, si se llega a acordar.
    offer: Offer = field(default_factory=dict)
    error: BaseException | None = None
    noise: str | None = None  # Lo primero que envió sin ser un mensaje del protocolo.
    response: httpx2.Response | None = None  # La del último POST.

    async def run(self, mode: str, deadline: float) -> "Visit":
        try:
            with anyio.fail_after(deadline - anyio.current_time()):
                if isinstance(self.server, Program):
                    await self._list(self.server.transport(), mode)
                    return self
                auth = BearerAuth(self.token) if self.token else None
                hooks = {"response": [self._note_response]}
                async with httpx2.AsyncClient(auth=auth, timeout=None, event_hooks=hooks) as http:
                    await self._list(streamable_http_client(self.server, http_client=http), mode)
        except Exception as error:  # De un servidor ajeno puede llegar cualquier cosa.
            self.error = error
            while isinstance(self.error, BaseExceptionGroup):
                self.error = self.error.exceptions[0]
        return self

    async def _list(self, transport: Any, mode: str) -> None:
        async with Client(transport, mode=mode, message_handler=self._note_noise) as client:
            self.version = client.protocol_version
            for name in LISTS:
                items = self.offer[name] = []
                # Un cliente solo pide lo que el servidor anuncia, y sigue todas sus páginas.
                offered = getattr(client.server_capabilities, name.replace("_templates", "s"))
                cursor, more = None, offered is not None
                try:
                    while more:
                        page = await getattr(client, f"list_{name}")(cursor=cursor)
                        items += getattr(page, name)
                        cursor, more = page.next_cursor, bool(page.next_cursor)
                except MCPError as error:  # Muchos tienen recursos y no saben listar plantillas.
                    if error.code != METHOD_NOT_FOUND or name == "tools":
                        raise

    async def _note_noise(self, message: object) -> None:
        if isinstance(message, ValidationError) and self.noise is None:
            self.noise = str(message.errors()[0]["input"]).rstrip()

    async def _note_response(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self.response = response

    def closed(self) -> bool:
        return isinstance(self.error, MCPError) and self.error.code == CONNECTION_CLOSED

    def wants_sign_in(self) -> bool:
        """Un servidor con OAuth rechaza a quien no trae token, y le dice dónde conseguirlo."""
        if self.token or self.response is None or self.response.status_code != 401:
            return False
        if "resource_metadata=" in self.response.headers.get("WWW-Authenticate", ""):
            return True
        url, resource = str(self.server), "/.well-known/oauth-protected-resource"
        paths = (resource + urlsplit(url).path, resource, "/.well-known/oauth-authorization-server")
        with suppress(httpx2.HTTPError):  # Si no lo dice, un cliente mira en esas rutas.
            replies = (httpx2.get(urljoin(url, path), timeout=2) for path in paths)
            return any(reply.is_success and '"authorization_' in reply.text for reply in replies)
        return False

    def fault(self) -> Finding:
        """Por qué no se pudo terminar."""
        words = self.server.last_words() if isinstance(self.server, Program) else ""
        stage = f"al pedirle la lista {list(self.offer)[-1]}" if self.offer else "al conectar"
        if isinstance(self.error, TimeoutError):
            cure = "Si solo es lento, usa revisar --espera 60 ... Si no, mira si llega a atender."
            return Finding(f"Se agota el plazo {stage}.", hint_for(words, cure), words)
        if self.response is not None and (status := self.response.status_code) >= 300:
            cures = REFUSALS | {403: REFUSALS[401]}
            cure = cures.get(status, WRONG_URL if status < 429 else "Mira su registro.")
            return Finding(f"Responde con HTTP {status} {stage}.", cure, str(self.error))
        if isinstance(self.error, httpx2.TransportError | OAuthError):
            cure = "Arráncalo, y revisa la URL, el certificado y el proxy. Un token exige https."
            return Finding("No hay conexión con el servidor.", cure, str(self.error))
        if self.closed() and isinstance(self.server, Program):
            cure = f"Corrige eso. {CRASHED}" if words else "¿Arranca el servidor? Falta mcp.run()."
            return Finding(f"El programa termina {stage}.", hint_for(words, cure), words)
        words = f"{self.error}\n{words}"
        cure = "Corrige ese error del servidor." if self.version or not self.response else WRONG_URL
        return Finding(f"Da un error {stage}.", hint_for(words, cure), words)
