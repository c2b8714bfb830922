"""Lo que comparten los dos clientes: leer la URL y el token, y explicar por qué no conectan."""

import io
import os
import sys
from collections.abc import Awaitable, Callable

import httpx2
from mcp import MCPError
from mcp.client.oauth import BearerAuth, OAuthError

from lecciones.comun.ajustes_http import SettingsError, read_token
from lecciones.comun.consola import Parser, exit_on
from lecciones.comun.demo import DemoError, run_demo
from lecciones.comun.rechazos import REFUSALS

DEFAULT_URL = "http://127.0.0.1:8000/mcp"

Tour = Callable[[str, httpx2.Auth | None], Awaitable[None]]


async def _explain_refusal(url: str, auth: httpx2.Auth | None) -> None:
    """El SDK no dice el código HTTP de un rechazo, así que se pregunta otra vez sin él."""
    async with httpx2.AsyncClient(auth=auth) as http:
        response = await http.post(url, json={})
    if response.status_code in REFUSALS:
        raise DemoError(REFUSALS[response.status_code])


async def _run(tour: Tour, url: str, auth: httpx2.Auth | None) -> None:
    try:
        try:
            await tour(url, auth)
        except* MCPError:
            await _explain_refusal(url, auth)
            raise
    except* OAuthError:
        raise DemoError(f"{REFUSALS[401]} Fuera de esta máquina solo se envía por https.") from None
    except* httpx2.TransportError:
        raise DemoError(
            f"No hay conexión con {url}. Arranca el servidor o revisa la URL y su certificado."
        ) from None


def _is_http_url(text: str) -> bool:
    try:
        url = httpx2.URL(text)
        return url.scheme in ("http", "https") and bool(url.host) and 0 < (url.port or 80) < 65536
    except (httpx2.InvalidURL, UnicodeError):
        return False


def run_client(name: str, tour: Tour, argv: list[str]) -> None:
    """Conecta un cliente, hace su recorrido y explica en una línea si falla."""
    parser = Parser(name, "Un cliente de la lección 4. Si hace falta token, ponlo en MCP_TOKEN.")
    parser.prog = f"python -m lecciones.remoto.{name}"
    parser.add_argument(
        "url", metavar="URL", nargs="?", default=DEFAULT_URL, help=f"por omisión, {DEFAULT_URL}"
    )
    url = parser.parse_args(argv).url
    if not _is_http_url(url):
        parser.error(f"{url!r} no es una URL como {DEFAULT_URL}")
    # El token no es un argumento porque los argumentos se ven en la lista de procesos.
    with exit_on(SettingsError):
        token = read_token(os.environ)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # En cp1252 no cabe un emoji.
    try:
        run_demo(_run(tour, url, BearerAuth(token) if token else None))
    except KeyboardInterrupt:
        sys.exit(130)
