"""Un servidor al que se llega por HTTP."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin, urlsplit

import httpx2
from mcp.client.oauth import BearerAuth
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from lecciones.ordenes.vigilante import MAX_BYTES

RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
PROVIDER_METADATA = "/.well-known/oauth-authorization-server"


@dataclass
class Remote:
    """Su URL y lo que se le envía: el token de MCP_TOKEN, o las cabeceras de una configuración."""

    url: str
    token: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    sse: bool = False  # Si usa el transporte anterior a Streamable HTTP.
    # Lo que se vio en la última conexión.
    response: httpx2.Response | None = field(default=None, init=False)
    flooded: bool = field(default=False, init=False)

    @asynccontextmanager
    async def transport(self) -> AsyncIterator[Any]:
        """Lo que necesita un Client para conectarse."""
        if self.sse:
            async with sse_client(self.url, httpx_client_factory=self._client) as streams:
                yield streams
            return
        async with (
            self._client() as http,
            streamable_http_client(self.url, http_client=http) as streams,
        ):
            yield streams

    def _client(self, *ignored: Any, **also_ignored: Any) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            auth=BearerAuth(self.token) if self.token else None,
            headers=self.headers,
            timeout=None,  # El plazo es el de --espera.
            event_hooks={"response": [self._watch]},
        )

    async def _watch(self, response: httpx2.Response) -> None:
        if response.request.method == "POST" or self.sse:
            self.response = response
        if isinstance(response.stream, httpx2.AsyncByteStream):
            response.stream = _Limited(response.stream, self)

    async def wants_sign_in(self) -> bool:
        """Un servidor con OAuth rechaza a quien no trae token, y le dice dónde conseguirlo."""
        if self.token or "authorization" in map(str.lower, self.headers):
            return False
        if self.response is None or self.response.status_code != 401:
            return False
        if "resource_metadata=" in self.response.headers.get("WWW-Authenticate", ""):
            return True
        # Si no lo dice, un cliente mira en estas rutas.
        paths = [RESOURCE_METADATA + urlsplit(self.url).path, RESOURCE_METADATA, PROVIDER_METADATA]
        with suppress(httpx2.HTTPError):
            async with Remote(self.url)._client() as http:
                for path in paths:
                    reply = await http.get(urljoin(self.url, path), timeout=2)
                    if reply.is_success and '"authorization_' in reply.text:
                        return True
        return False


class _Limited(httpx2.AsyncByteStream):
    """El cuerpo de una respuesta, que se corta si no acaba. El SDK lo guardaría entero."""

    def __init__(self, body: httpx2.AsyncByteStream, server: Remote) -> None:
        self.body = body
        self.server = server

    async def __aiter__(self) -> AsyncIterator[bytes]:
        total = 0
        async for chunk in self.body:
            total += len(chunk)
            if total > MAX_BYTES:
                self.server.flooded = True
                raise httpx2.ReadError("La respuesta no termina.")
            yield chunk

    async def aclose(self) -> None:
        await self.body.aclose()
