"""Averigua dónde dice el backend lo que ofrece: en /tools o en una descripción OpenAPI."""

import re
from typing import Any

from lecciones.puente.conexion import Backend, StatusError, TooLargeError
from lecciones.puente.contrato import BridgeError, clip, read_json
from lecciones.puente.openapi import Description

Listing = list[Any] | Description

YAML = re.compile(rb"""^(\xef\xbb\xbf)?["']?(openapi|swagger)["']?: *["']?\d""", re.MULTILINE)
NOTHING_FOUND = (
    'El backend no cumple el contrato: no hay {"tools": […]} en /tools, ni una descripción OpenAPI '
    "en esa URL o en /openapi.json. Da la URL sin /tools, o la dirección completa del JSON que "
    "describe tu API, que no es la de su página de documentación."
)


class NotHereError(BridgeError):
    """En esa ruta no hay nada, o hay otra cosa."""

    def __init__(self) -> None:
        super().__init__(NOTHING_FOUND)


class Source:
    """Recuerda la ruta que funcionó, para que cada consulta cueste una sola petición."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._tools_path = f"{backend.folder}/tools"
        self._known_path: str | None = None

    async def listing(self) -> Listing:
        """Las entradas de /tools, todavía sin revisar, o la descripción de la API."""
        if self._known_path is not None:
            try:
                return await self._read(self._known_path)
            except NotHereError:
                self._known_path = None
        self._known_path, listing = await self._search()
        return listing

    async def _search(self) -> tuple[str, Listing]:
        failures: dict[str, StatusError] = {}
        for path in self._candidates():
            try:
                listing = await self._read(path)
            except NotHereError:
                continue
            except StatusError as error:
                failures[path] = error
                continue
            if path == self._backend.path or not self._tools_exist(failures, listing):
                return path, listing
        # Es normal que la portada de un servicio redirija, así que su fallo no explica nada.
        failures.pop("/", None)
        raise next(iter(failures.values()), NotHereError())

    def _candidates(self) -> list[str]:
        given = self._backend.path
        if given.endswith((".json", ".yaml", ".yml")):
            return [given]
        return [self._tools_path, given, f"{self._backend.folder}/openapi.json"]

    def _tools_exist(self, failures: dict[str, StatusError], listing: Listing) -> bool:
        """Si /tools está averiada o pide un token, no se ofrece en su lugar la API entera."""
        failure = failures.get(self._tools_path)
        if failure is None or not isinstance(listing, Description):
            return False
        is_described = any(path.endswith("/tools") for path in listing.document["paths"])
        return is_described or failure.status == 429 or failure.status >= 500

    async def _read(self, path: str) -> Listing:
        body = await self._download(path)
        try:
            data = read_json(body, self._backend.token)
        except BridgeError:
            data = None
        if path == self._tools_path:
            return _entries(data)
        if data is None and YAML.search(body):
            raise BridgeError(
                "La descripción está en YAML, y el puente solo lee JSON. Dale la dirección de la "
                "versión en JSON, que suele acabar en /openapi.json."
            )
        _check_description(data)
        folder = "" if path == self._backend.path else self._backend.folder
        return Description(data, path, folder)

    async def _download(self, path: str) -> bytes:
        try:
            return (await self._backend.send("GET", path)).body
        except TooLargeError as error:
            raise BridgeError(f"No se puede leer {path}. {error}") from None
        except StatusError as error:
            if error.status in (404, 405):
                raise NotHereError from None
            raise


def _entries(data: Any) -> list[Any]:
    tools = data.get("tools") if isinstance(data, dict) else None
    if not isinstance(tools, list):
        raise NotHereError
    return tools


def _check_description(data: Any) -> None:
    if not isinstance(data, dict):
        raise NotHereError
    if str(data.get("swagger")).startswith("2"):
        raise BridgeError(
            "La descripción es de Swagger 2, y el puente lee OpenAPI 3.0 y 3.1. Haz que tu "
            "servicio publique una de esas versiones."
        )
    version = str(data.get("openapi"))
    # La portada de muchas API lleva un enlace, como "openapi": "/openapi.json".
    if not version[:1].isdigit():
        raise NotHereError
    if not re.match(r"3\.[01]\b", version):
        raise BridgeError(f"La descripción es de OpenAPI {clip(version)}. Se leen la 3.0 y la 3.1.")
    if not isinstance(data.get("paths"), dict):
        raise BridgeError('La descripción OpenAPI no tiene "paths", donde van sus operaciones.')
