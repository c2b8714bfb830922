"""Un backend de mentira para las pruebas del puente: responde lo que le digas y anota todo."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import NamedTuple

TOKEN = 'clave/de"prueba-123'  # Con caracteres que JSON escapa.


class Seen(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes


def tool(name, **schema):
    return {"name": name, "description": "Prueba.", "inputSchema": {"type": "object", **schema}}


def reply(body, status=200, headers=None):
    """Una respuesta fija, sin Content-Length. Si `body` no son bytes, se envía como JSON."""

    def send(handler):
        handler.send_response(status)
        for name, value in (headers or {}).items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    return send


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        fake = self.server.fake
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fake.seen.append(Seen(self.command, self.path, dict(self.headers), body))
        if self.command == "GET":
            send = fake.on_get or reply({"tools": fake.tools})
        else:
            send = fake.on_post or reply({"result": json.loads(body)})
        with suppress(OSError):  # El puente cuelga cuando ya ha visto bastante.
            send(self)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *args):
        pass


class Listener(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True


class FakeBackend:
    """Por defecto ofrece `eco`, y a cada POST le devuelve sus argumentos."""

    def __init__(self):
        self.tools = [tool("eco")]
        self.on_get = self.on_post = None
        self.seen = []
        self.port = 0

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def posts(self):
        return [request.path for request in self.seen if request.method == "POST"]

    def start(self):
        """La primera vez elige un puerto libre; después vuelve al mismo."""
        self._listener = Listener(("127.0.0.1", self.port), Handler)
        self._listener.fake = self
        self.port = self._listener.server_address[1]
        threading.Thread(target=self._listener.serve_forever, args=[0.002], daemon=True).start()

    def stop(self):
        self._listener.shutdown()
        self._listener.server_close()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()


class FakeApi(FakeBackend):
    """Sirve `pages` y no tiene /tools. A lo que empieza por /r, le responde con `answer`."""

    def __init__(self):
        super().__init__()
        self.pages = {}
        self.answer = reply({"ok": True})
        self.on_get = self.on_post = self._route

    def _route(self, handler):
        if handler.path in self.pages:
            return self.pages[handler.path](handler)
        is_operation = "/r" in handler.path
        return (self.answer if is_operation else reply({"detail": "Not Found"}, 404))(handler)

    def describe(self, paths, at="/openapi.json", **more):
        self.pages[at] = reply({"openapi": "3.1.0", "paths": paths, **more})

    @property
    def calls(self):
        return [request for request in self.seen if "/r" in request.path]
