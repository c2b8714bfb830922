"""Un servidor HTTP en loopback que hace de API de modelos, para las pruebas de la lección 8."""

import json
import threading
from contextlib import contextmanager, suppress

from lecciones.comun.sustituto import LocalServer, QuietHandler


class Handler(QuietHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/api/show":
            self.send(*self.server.shown)
            return
        self.server.requests.append(self)
        with suppress(OSError):  # El cliente puede haberse ido ya.
            self.server.respond(self)

    def send(self, data, status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(data if isinstance(data, bytes) else json.dumps(data).encode())


@contextmanager
def fake_api(respond):
    """`respond(petición)` contesta. Da el servidor, con `url`, `requests` y el evento `closing`."""
    with LocalServer(Handler) as server:
        server.url += "/v1"
        server.respond, server.requests, server.closing = respond, [], threading.Event()
        server.shown = ({}, 200)  # Lo que dice del modelo, y con qué código HTTP.
        try:
            yield server
        finally:
            server.closing.set()
