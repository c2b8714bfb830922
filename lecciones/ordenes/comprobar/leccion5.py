"""Los pasos de la lección 5. El docstring de cada uno es la línea que se muestra."""

import json
import os
import re
import sys
from functools import cache
from typing import Any

from mcp import MCPError
from mcp.types import METHOD_NOT_FOUND

from lecciones.comun.sustituto import LocalServer, QuietHandler
from lecciones.ordenes.comprobar.charla import ask, defined, load, talk, text_of
from lecciones.ordenes.comprobar.trabajo import Failure, Pending, Step, Work, ensure, expect
from lecciones.ordenes.servidor_ajeno import Program

NUMBER = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
DOUBLE = {"name": "doble", "description": "Duplica un número.", "inputSchema": NUMBER}
GREET = {"name": "saludar", "description": "Saluda.", "inputSchema": {"type": "object"}}
REASON = "El 13 trae mala suerte."
HIDDEN = "Internal server error"  # Lo que responde el SDK cuando oculta una excepción.
# Cada avería del backend, y la pista para quien no la captura.
FAULTS = {
    "no responde": "Captura httpx2.HTTPError en request, y conviértelo en un BridgeError.",
    "no responde con JSON": "Captura también el ValueError de response.json(), dentro del try.",
}


class Backend(LocalServer):
    """Un backend con otras herramientas que el de ejemplo. Anota las llamadas que le llegan."""

    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(Handler)
        self.tools = [DOUBLE]
        self.calls: list[tuple[str, object]] = []
        self.fault: str | None = None


class Handler(QuietHandler):
    server: Backend

    def do_GET(self) -> None:
        self.reply(200, {"tools": self.server.tools})

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_json = self.headers.get_content_type() == "application/json"
        arguments = json.loads(body) if is_json else "sin JSON"
        self.server.calls.append((self.path, arguments))
        if arguments == {"n": 13}:
            self.reply(422, {"error": REASON})
        else:
            self.reply(200, {"result": 42 if self.path == "/tools/doble" else "Hola"})

    def reply(self, status: int, body: object) -> None:
        if not self.server.fault:
            self.send_json(status, body)
        elif self.server.fault != "no responde":  # Con esa avería, solo cierra la conexión.
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n<html>")


@cache
def backend() -> Backend:
    return Backend().__enter__()  # Atiende hasta que termina este proceso.


def bridge(work: Work) -> Any:
    """El servidor de quien aprende, apuntado a ese backend."""
    os.environ.update(BACKEND_URL=backend().url, NO_PROXY="*", no_proxy="*")
    module = load(work, "mi_puente")
    hint = "Lee la dirección de la variable de entorno BACKEND_URL: así se puede probar con otro."
    expect("URL", defined(module, "URL"), backend().url, hint)
    return defined(module, "mcp")


def send(work: Work, method: str, *args: object) -> Any:
    """Pregunta al puente. Después, backend().calls tiene solo lo que provocó esa pregunta."""
    backend().calls.clear()
    return ask(work, bridge(work), method, *args)


def is_tool_error(reply: Any) -> bool:
    return not isinstance(reply, MCPError) and reply.is_error


def shown(reply: Any) -> str:
    return f"un error del protocolo: {reply}" if isinstance(reply, MCPError) else text_of(reply)


def listing(work: Work) -> None:
    """Paso 2: el puente ofrece las herramientas que el backend tiene en cada momento"""
    for tools, hint in (
        ([DOUBLE], "Crea cada Tool con el name, la description y el inputSchema del backend."),
        ([DOUBLE, GREET], "Pide GET /tools cada vez, sin guardar la lista."),
    ):
        backend().tools = tools
        reply = talk(work, bridge(work), lambda client: client.list_tools(), raise_exceptions=True)
        offered = {each.name: (each.description, each.input_schema) for each in reply.tools}
        for tool in tools:
            wanted = (tool["description"], tool["inputSchema"])
            expect(f"la herramienta {tool['name']}", offered.get(tool["name"]), wanted, hint)


def calling(work: Work) -> None:
    """Paso 3: una llamada llega al backend, y su respuesta vuelve"""
    reply = send(work, "call_tool", "doble", {"n": 21})
    if isinstance(reply, MCPError) and reply.code == METHOD_NOT_FOUND:
        hint = "Si ya escribiste call_tool, pásala a Server como on_call_tool=."
        raise Pending("que el servidor atendiera tools/call", "todavía no lo hace", hint)
    raising = {"raise_exceptions": True}
    reply = talk(work, bridge(work), lambda client: client.call_tool("doble", {"n": 21}), **raising)
    hint = "Haz un POST a /tools/NOMBRE, y pasa los argumentos a httpx2 con json=."
    expect("la petición al backend", backend().calls[-1:], [("/tools/doble", {"n": 21})], hint)
    hint = "Pon la respuesta entera del backend en structured_content."
    expect("el contenido estructurado", reply.structured_content, {"result": 42}, hint)
    hint = "Pon la respuesta también como texto en content: hay clientes que solo leen eso."
    ensure("42" in text_of(reply), "el resultado, 42, en el texto", repr(text_of(reply)), hint)
    send(work, "call_tool", "saludar")
    hint = "params.arguments puede ser None. Usa params.arguments or {}."
    expect("una llamada sin argumentos", backend().calls, [("/tools/saludar", {})], hint)


def failures(work: Work) -> None:
    """Paso 4: los fallos del backend llegan con su motivo"""
    reply = send(work, "call_tool", "doble", {"n": 13})
    expected = f"un resultado con is_error y el motivo del backend, «{REASON}»"
    if not is_tool_error(reply):
        untouched = getattr(reply, "structured_content", None) == {"error": REASON}
        hint = "Si el código HTTP es de error, call_tool devuelve un resultado con is_error=True."
        raise (Pending if untouched else Failure)(expected, shown(reply), hint)
    hint = "Pon response.text en tu mensaje: con ese motivo, el modelo puede corregirse."
    ensure(REASON in text_of(reply), expected, shown(reply), hint)
    for fault, hint in FAULTS.items():
        backend().fault = fault
        called = send(work, "call_tool", "doble", {"n": 21})
        listed = send(work, "list_tools")
        backend().fault = None
        if not is_tool_error(called):
            raise Failure(f"un resultado con is_error si el backend {fault}", shown(called), hint)
        if not isinstance(listed, MCPError) or str(listed) == HIDDEN:
            got = listed if isinstance(listed, MCPError) else [tool.name for tool in listed.tools]
            hint = "En list_tools, lanza un MCPError con el motivo. Una lista vacía sería mentira."
            raise Failure(f"que tools/list diera un motivo si el backend {fault}", str(got), hint)


def checks(work: Work) -> None:
    """Paso 5: un nombre o unos argumentos incorrectos no llegan al backend"""
    for name, arguments, problem, hint in (
        ("../admin", {}, Pending, "Antes del POST, llama a check, que busca el nombre."),
        ("doble", {"n": "dos"}, Failure, "Revísalos con jsonschema.validate(argumentos, esquema)."),
    ):
        reply = send(work, "call_tool", name, arguments)
        expected = f"que el puente rechazara {name} con {arguments}"
        if backend().calls:
            raise problem(expected, f"el backend recibió {backend().calls}", hint)
        hint = "Convierte ese fallo en un BridgeError, y llama a check dentro del try."
        ensure(is_tool_error(reply), f"{expected}, con is_error", shown(reply), hint)


def over_stdio(work: Work) -> None:
    """Paso 6: un cliente puede arrancar el puente y hablarle por stdio"""
    path = work.require("mi_puente.py")
    if b"__main__" not in path.read_bytes():
        hint = 'Escribe main y termina con if __name__ == "__main__": y asyncio.run(main()).'
        raise Pending("que arrancara el servidor", "todavía no lo hace", hint)
    hint = "Escribe await delante de mcp.run(...), y termina con asyncio.run(main())."
    if re.search(rb"(?m)^[ \t]+mcp\.run\(", path.read_bytes()):  # Agotaría el plazo.
        raise Failure("que esperara a mcp.run", "lo llama sin await", hint)
    env = {"BACKEND_URL": backend().url, "NO_PROXY": "*"}
    program = Program([sys.executable, str(path)], env, work.scratch)
    try:
        reply = talk(work, program.transport(), lambda client: client.call_tool("doble", {"n": 21}))
    except* (MCPError, TimeoutError):
        raise Failure("que respondiera por stdio", program.last_words() or "nada", hint) from None
    expect("la respuesta", reply.structured_content, {"result": 42}, "Repasa el paso 6.")


STEPS: list[Step] = [listing, calling, failures, checks, over_stdio]
