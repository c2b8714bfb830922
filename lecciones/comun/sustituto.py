"""El servidor HTTP de los sustitutos, que en las demos hacen de modelo o de servicio ajeno."""

import json
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Self

Reply = tuple[int, Any]  # El código HTTP y el JSON.


class LocalServer(ThreadingTCPServer):
    """Atiende en 127.0.0.1, en otro hilo, mientras dura su `with`. El puerto 0 es uno libre.

    No hereda de HTTPServer, que al arrancar busca el nombre de la máquina: en algunos Mac, 35 s.
    """

    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # Allí dejaría usar un puerto ocupado.

    def __init__(self, handler: Callable[..., BaseHTTPRequestHandler], port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), handler)
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class QuietHandler(BaseHTTPRequestHandler):
    def send_json(self, status: int, reply: object) -> None:
        """Responde con ese código y ese JSON."""
        body = json.dumps(reply).encode()
        with suppress(ConnectionError):  # El cliente pudo cansarse de esperar.
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """No anota cada petición en stderr."""


def refusal(status: int, message: str) -> Reply:
    """La respuesta con la que se rechaza una petición."""
    return status, {"error": {"message": message}}


@contextmanager
def serve_json(path: str, answer: Callable[[Any], Reply], port: int) -> Iterator[str]:
    """Atiende esa ruta de una API de modelos, y da la URL de la API."""

    class Handler(QuietHandler):
        def do_POST(self) -> None:
            status, reply = self._reply(self.rfile.read(int(self.headers["Content-Length"] or 0)))
            self.send_json(status, reply)

        def _reply(self, data: bytes) -> Reply:
            if self.path != path:
                return refusal(404, f"La ruta es {path}.")
            try:
                return answer(json.loads(data))
            except (ValueError, LookupError, TypeError, AttributeError):
                return refusal(400, "Petición mal formada.")

    with LocalServer(Handler, port) as server:
        yield f"{server.url}/v1"


def keep_serving(stand_in: AbstractContextManager[str], name: str, port: int) -> None:
    """Lo deja en marcha hasta Ctrl+C, para usarlo desde otra terminal."""
    try:
        with stand_in as url:
            print(f"{name} espera en {url}. Ctrl+C para salir.", flush=True)
            while True:
                time.sleep(3600)
    except (OSError, OverflowError):
        sys.exit(f"No se puede usar el puerto {port}. Elige otro, de 1024 a 65535.")
