"""Arranca el servidor con un token y una página propia, y lo recorre con los dos clientes."""

import os
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import httpx2
from mcp import Client
from mcp.client.oauth import BearerAuth

from lecciones.comun.consola import Parser, exit_on
from lecciones.comun.demo import HTTP_SECONDS, DemoError, call, run_demo, text_of
from lecciones.comun.servidor_temporal import StartError, http_lesson
from lecciones.comun.sustituto import LocalServer, QuietHandler
from lecciones.remoto import cliente_avanzado, cliente_basico


class Page(QuietHandler):
    log_message = QuietHandler.log_message  # Es parte de la Page publicada en la versión 1.0.

    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write("<title>Una página de la demo</title>".encode())


@contextmanager
def own_page() -> Iterator[int]:
    """Sirve la página y da su puerto: así la demo no necesita internet."""
    with LocalServer(Page) as site:
        yield site.port


async def show_guards(url: str, auth: httpx2.Auth, page_port: int) -> None:
    """Muestra qué peticiones rechaza el servidor."""
    async with Client(url, auth=auth) as client:
        title = await call(client, "fetch_url_title", url=f"http://127.0.0.1:{page_port}/")
        print("Título, con un nombre permitido:", title["result"])
        # Es la misma página, pero ese nombre no está en MCP_FETCH_HOSTS.
        other = await client.call_tool("fetch_url_title", {"url": f"http://localhost:{page_port}/"})
        if not other.is_error:
            raise DemoError("el servidor leyó una dirección que no es pública.")
        print("Con otro nombre:", text_of(other))

    async with httpx2.AsyncClient(timeout=HTTP_SECONDS) as http:
        for label, credentials, headers, expected in (
            ("Sin token", httpx2.Auth(), {}, 401),
            ("Con un Host ajeno", auth, {"Host": "otro.example"}, 421),
            ("Con un Origin ajeno", auth, {"Origin": "https://otro.example"}, 403),
        ):
            response = await http.post(url, json={}, auth=credentials, headers=headers)
            print(f"{label}: HTTP {response.status_code}")
            if response.status_code != expected:
                raise DemoError(f"se esperaba HTTP {expected}.")


async def demo(url: str, auth: httpx2.Auth, page_port: int) -> None:
    """Usa el servidor por HTTP, con los dos clientes."""
    print("Cliente básico")
    await cliente_basico.tour(url, auth)
    print("\nCliente avanzado")
    await cliente_avanzado.tour(url, auth)
    print("\nDefensas")
    await show_guards(url, auth, page_port)


def main(argv: list[str]) -> None:
    """Ejecuta la demo."""
    Parser("demo remoto", "Arranca la lección 4 en un puerto libre y la recorre.").parse_args(argv)
    os.environ["NO_PROXY"] = "*"  # Todo ocurre en esta máquina: un proxy no llegaría a ella.
    token = secrets.token_urlsafe()
    env = {"MCP_TOKEN": token, "MCP_FETCH_HOSTS": "127.0.0.1"}
    with (
        exit_on(StartError),
        own_page() as page_port,
        http_lesson("remoto", env=env, stderr=subprocess.DEVNULL) as (url, _),
    ):
        run_demo(demo(url, BearerAuth(token), page_port))
