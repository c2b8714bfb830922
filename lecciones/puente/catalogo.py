"""Las herramientas que el backend ofrece ahora mismo, sin las defectuosas ni las no permitidas."""

import json
import re
from collections.abc import Collection
from contextlib import nullcontext
from typing import Any

from lecciones.comun.argumentos import ADDED_BY_CLIENTS
from lecciones.puente.conexion import Backend, warning_of_effects
from lecciones.puente.contrato import BridgeError, check_sendable, clip
from lecciones.puente.esquemas import check_arguments, find_faults, without_idle_nulls
from lecciones.puente.herramienta import BackendTool, parse_tool, warn
from lecciones.puente.openapi import Description, Operation
from lecciones.puente.operaciones import as_tool
from lecciones.puente.origen import Listing, Source
from lecciones.puente.ruta import Route

# MCP admite más nombres, pero las API de varios modelos solo aceptan estos.
PORTABLE_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
MANY_TOOLS = 40
HOW_TO_CHOOSE = "«demo puente URL» las lista todas."


class Catalog:
    """Pregunta al backend cada vez, así que nunca trabaja con una lista vieja.

    Con `show_all` lista también las operaciones que no se han permitido, pero no deja llamarlas.
    """

    def __init__(
        self, backend: Backend, allowed: Collection[str] | None = None, show_all: bool = False
    ) -> None:
        self._backend = backend
        self._source = Source(backend)
        self._allowed = allowed
        self._show_all = show_all
        self._fingerprint = ""
        self._tools: dict[str, BackendTool] = {}
        self._skipped: dict[str, str] = {}
        self._operations: list[Operation] = []

    async def tools(self) -> dict[str, BackendTool]:
        """Las herramientas que se ofrecen, por su nombre."""
        listing = await self._source.listing()
        fingerprint = json.dumps(listing, default=vars)
        if fingerprint != self._fingerprint:  # Si nada cambió, no se repiten revisión ni avisos.
            self._review(listing)
            self._fingerprint = fingerprint
        return self._tools

    async def call(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Revisa los argumentos, llama al backend y devuelve {"result": …}."""
        tool = await self._find(name)
        check_sendable(arguments, "Un argumento")
        if tool.route:
            arguments = tool.route.with_our_names(arguments)
        arguments = without_idle_nulls(tool.schema, _without_strays(tool, arguments))
        check_arguments(tool.schema, arguments)
        if tool.route:
            return {"result": await self._call_operation(tool.route, arguments)}
        reply = await self._backend.call_tool(name, arguments)
        # El cliente rechazaría esta respuesta sin contarle al modelo que la llamada se hizo.
        if tool.output_schema and (faults := find_faults(tool.output_schema, reply)):
            raise BridgeError(
                f"La herramienta se ejecutó, pero su respuesta no cumple su outputSchema: "
                f"{faults}. Respondió {clip(reply)}"
            )
        return reply

    async def _find(self, name: str) -> BackendTool:
        # Quitarla de la lista no basta: un cliente puede llamar a un nombre que no ha visto.
        if not self._is_allowed(name):
            raise BridgeError(f"La herramienta «{clip(name)}» no está en la lista de --permitir.")
        tool = (await self.tools()).get(name)
        if tool is None or (tool.route and name in self._skipped):
            reason = self._skipped.get(name, "Pide de nuevo la lista de herramientas.")
            raise BridgeError(f"La herramienta «{clip(name)}» no está disponible. {reason}")
        return tool

    async def _call_operation(self, route: Route, arguments: dict[str, Any]) -> Any:
        paths = [each.path for each in self._operations if each.method == route.method]
        target = route.target(arguments, paths)
        body = route.body(arguments)
        headers = route.headers(self._backend.token, has_body=body is not None)
        with nullcontext() if route.method == "GET" else warning_of_effects():
            reply = await self._backend.send(route.method, target, headers, body)
            return route.result(reply, self._backend.token)

    def _is_allowed(self, name: str) -> bool:
        return self._allowed is None or name in self._allowed

    def _review(self, listing: Listing) -> None:
        self._tools = {}
        self._skipped = {}
        if isinstance(listing, Description):
            self._review_operations(listing)
        else:
            self._review_entries(listing)
        for name in self._allowed or ():
            if name not in self._tools and name not in self._skipped:
                alike = [each.name for each in self._operations if each.name.startswith(name)]
                advice = f"¿Querías «{alike[0]}»?" if alike else HOW_TO_CHOOSE
                warn(f"--permitir nombra «{name}», pero el backend no la ofrece. {advice}")
        if len(self._tools) > MANY_TOOLS and not self._show_all:
            warn(
                f"se ofrecen {len(self._tools)} herramientas, demasiadas para que un modelo elija "
                f"bien. Quédate con unas pocas con --permitir: {HOW_TO_CHOOSE}"
            )

    def _review_entries(self, entries: list[Any]) -> None:
        for position, entry in enumerate(entries, start=1):
            name = entry.get("name") if isinstance(entry, dict) else None
            if not isinstance(name, str):
                name = f"número {position}"
            elif not self._is_allowed(name):
                continue
            try:
                if name in self._tools:
                    raise BridgeError("Su nombre está repetido: se usa la primera.")
                self._tools[name] = parse_tool(entry)
            except BridgeError as error:
                self._skip(name, str(error))
        for name in self._tools:
            if not PORTABLE_NAME.fullmatch(name):
                warn(
                    f"se ofrece «{name}», pero algunos clientes rechazan un nombre con puntos "
                    "o con más de 64 caracteres."
                )

    def _review_operations(self, description: Description) -> None:
        self._operations, unreadable = description.operations()
        for path, reason in unreadable.items():
            self._skip(path, reason)
        chosen = [each for each in self._operations if self._is_allowed(each.name)]
        if self._allowed is None:
            self._hold_back([each for each in chosen if each.method != "GET"])
        for operation in chosen:
            if operation.name in self._skipped and not self._show_all:
                continue
            try:
                tool = as_tool(description, operation, has_token=bool(self._backend.token))
                self._tools[operation.name] = tool
            except BridgeError as error:
                self._skip(operation.name, str(error))

    def _hold_back(self, operations: list[Operation]) -> None:
        for operation in operations:
            reason = f"Es un {operation.method}, y solo se ofrece si la nombras en --permitir."
            self._skipped[operation.name] = reason
        if operations and not self._show_all:
            warn(
                f"solo se ofrecen las operaciones GET. Las demás ({len(operations)}) hay que "
                f"nombrarlas en --permitir: {HOW_TO_CHOOSE}"
            )

    def _skip(self, name: str, reason: str) -> None:
        self._skipped[name] = reason
        warn(f"se omite la herramienta «{clip(name)}». {reason}")


def _without_strays(tool: BackendTool, arguments: dict[str, Any]) -> dict[str, Any]:
    """Quita lo que sobra sin que lo haya pedido el modelo: lo que añade el cliente, y un null."""
    is_closed = tool.schema.get("additionalProperties") is False
    if not tool.route and (not is_closed or "patternProperties" in tool.schema):
        return arguments  # El esquema admite otros argumentos, y qué hacer con ellos es cosa suya.
    known = tool.schema.get("properties", {})
    strays = {name for name in arguments if ADDED_BY_CLIENTS.fullmatch(name)}
    if is_closed:
        strays |= {name for name, value in arguments.items() if value is None}
    return {name: value for name, value in arguments.items() if name in known or name not in strays}
