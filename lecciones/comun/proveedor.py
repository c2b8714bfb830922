"""Descarga y recuerda las claves públicas de un proveedor de identidad (lección 11)."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import Any

import httpx2

from lecciones.comun.ajustes_http import EXACT_URL

log = logging.getLogger(__name__)
MAX_SECONDS = 5  # Lo que puede tardar el proveedor, sumando todas las peticiones.
PAUSE_SECONDS = 5  # Entre dos descargas. Si no, cada token inventado provocaría una.
REFRESH_SECONDS = 300  # Lo que tarda en dejar de valer una clave que el proveedor retira.
Json = dict[str, Any]


class ProviderKeys:
    """Las claves públicas con las que se comprueba la firma del proveedor."""

    def __init__(self, issuer: str) -> None:
        self._typed = issuer
        self.issuer = issuer  # Como lo escribe él, que puede añadirle un «:443».
        self._keys: list[Json] = []
        self._downloading = asyncio.Lock()
        self._not_before = 0.0

    def named(self, key_id: str | None) -> list[Json]:
        """Las que tienen ese nombre. Un proveedor con una sola clave puede no nombrarla."""
        return [key for key in self._keys if key_id is None or key.get("kid") == key_id]

    async def keep_fresh(self) -> None:
        """Las descarga cada cierto tiempo, hasta que se cancela."""
        while True:
            await self.refresh()
            await asyncio.sleep(REFRESH_SECONDS)

    async def refresh(self) -> None:
        """Las descarga, salvo que se acabe de intentar."""
        async with self._downloading:
            if time.monotonic() < self._not_before:
                return
            try:
                self._keys = await asyncio.wait_for(self._download(), MAX_SECONDS)
            except Exception as error:  # Responda lo que responda, las conocidas siguen valiendo.
                log.warning("No llegan las claves de %s: %r", self._typed, error)
            self._not_before = time.monotonic() + PAUSE_SECONDS

    async def _download(self) -> list[Json]:
        issuer = httpx2.URL(self._typed)
        # Sin https, el proveedor está en esta máquina, y un proxy no llegaría a él.
        async with httpx2.AsyncClient(trust_env=issuer.scheme == "https", timeout=None) as http:
            metadata = await _metadata(http, issuer)
            if str(EXACT_URL.validate_python(metadata["issuer"])) != self._typed:
                raise ValueError(f"se llama {metadata['issuer']}. Corrige MCP_OAUTH_ISSUER")
            address = httpx2.URL(metadata["jwks_uri"])
            if address.scheme != "https" and address.origin != issuer.origin:
                raise ValueError(f"las publica sin https, en {address}")
            keys = (await http.get(address)).raise_for_status().json()["keys"]
        self.issuer = metadata["issuer"]
        return [key for key in keys if key.get("use", "sig") == "sig"]


async def _metadata(http: httpx2.AsyncClient, issuer: httpx2.URL) -> Json:
    """La especificación de MCP admite tres direcciones. En las otras puede haber una página web."""
    path = issuer.path.rstrip("/")
    places = [
        f"{path}/.well-known/openid-configuration",
        f"/.well-known/oauth-authorization-server{path}",
        f"/.well-known/openid-configuration{path}",
    ]
    for place in dict.fromkeys(places):
        response = await http.get(issuer.join(place))
        with suppress(ValueError):
            found = response.json()
            if response.is_success and isinstance(found, dict) and "jwks_uri" in found:
                return found
    raise ValueError("no publica sus metadatos en ninguna de las direcciones habituales")
