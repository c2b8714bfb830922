"""Lee el título de una URL sin fiarse de ella: ni de adónde lleva ni de lo que responde."""

import asyncio
import codecs
import re
import ssl
from collections.abc import Collection

import httpx2

from lecciones import __version__
from lecciones.remoto.direcciones import checked_addresses
from lecciones.remoto.titulo import TitleParser

MAX_SECONDS = 10
MAX_CONNECT_SECONDS = 4
MAX_REDIRECTS = 5
MAX_PAGE_CHARS = 1_000_000
MAX_TITLE_CHARS = 300
HEADERS = {"User-Agent": f"mcp-notas/{__version__}", "Accept": "text/html"}
HTML_TYPES = ("text/html", "application/xhtml+xml")
# La codificación la elige el sitio, y Python tiene otras que no son de texto, como zlib.
WEB_CHARSET = re.compile(r"utf-8|ascii|iso|cp[0-9]|koi8|mac-|tis-|gb|big5|euc_|shift_jis")


class FetchError(Exception):
    """No se pudo leer el título. Su texto llega al modelo."""


async def fetch_title(text: str, allowed_hosts: Collection[str] = ()) -> str:
    """Descarga una página pública y da su título."""
    try:
        # Un solo plazo para todo: uno por lectura no frena a quien envía un byte por segundo.
        async with asyncio.timeout(MAX_SECONDS):
            return await _follow(httpx2.URL(text.strip()), allowed_hosts)
    except TimeoutError:
        raise FetchError(f"La página tarda más de {MAX_SECONDS} s. Prueba más tarde.") from None
    except (httpx2.InvalidURL, UnicodeError):
        raise FetchError("La URL no es válida. Un ejemplo: https://example.com/") from None
    except (httpx2.HTTPError, ssl.SSLError, ValueError):
        raise FetchError("El sitio cortó la conexión o su respuesta no es válida.") from None


async def _follow(url: httpx2.URL, allowed_hosts: Collection[str]) -> str:
    # Las redirecciones se siguen a mano, porque cada una puede apuntar hacia dentro.
    for _ in range(MAX_REDIRECTS + 1):
        if url.scheme not in ("http", "https"):
            raise FetchError("Solo se leen URL que empiezan por http:// o https://.")
        if not url.host or not (url.port is None or 1 <= url.port <= 65535):
            raise httpx2.InvalidURL(str(url))
        addresses = await checked_addresses(url.raw_host.decode("ascii"), allowed_hosts)
        # Un transporte nuevo y sin cliente: ni proxy, ni cookies, ni conexiones de otro salto.
        async with httpx2.AsyncHTTPTransport() as transport:
            response = await _get(transport, url, addresses)
            if not response.has_redirect_location:
                return await _read_title(response)
            url = url.join(response.headers["location"])
    raise FetchError(f"La página redirige más de {MAX_REDIRECTS} veces. Usa su URL final.")


async def _get(
    transport: httpx2.AsyncBaseTransport, url: httpx2.URL, addresses: list[str]
) -> httpx2.Response:
    for address in addresses:
        # Se conecta a la dirección comprobada: un segundo DNS podría responder otra cosa.
        # El nombre sigue contando en la cabecera Host y al verificar el certificado.
        request = httpx2.Request(
            "GET",
            url.copy_with(host=address),
            headers={**HEADERS, "Host": url.netloc.decode("ascii")},
            extensions={
                "sni_hostname": url.raw_host.decode("ascii"),
                "timeout": {"connect": MAX_CONNECT_SECONDS},
            },
        )
        try:
            return await transport.handle_async_request(request)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            continue
    cause = "no responde o su certificado no es válido" if url.scheme == "https" else "no responde"
    raise FetchError(f"No se puede conectar con {url.host}: {cause}.")


async def _read_title(response: httpx2.Response) -> str:
    if not response.is_success:
        raise FetchError(f"La página responde con el código HTTP {response.status_code}.")
    if not response.headers.get("content-type", "text/html").lower().startswith(HTML_TYPES):
        raise FetchError("La URL no lleva a una página HTML.")
    charset = codecs.lookup(response.encoding or "utf-8").name
    if not WEB_CHARSET.match(charset):
        raise FetchError(f"La página declara una codificación que no se admite: {charset}.")
    parser = TitleParser()
    size = 0
    # Se cuenta lo ya descomprimido: un gzip diminuto puede esconder gigabytes.
    async for piece in response.aiter_text(chunk_size=10_000):
        parser.feed(piece)
        size += len(piece)
        if parser.title is not None:
            break
        if size >= MAX_PAGE_CHARS:
            raise FetchError(f"No hay título en los primeros {MAX_PAGE_CHARS} caracteres.")
    title = parser.title
    if not title:
        raise FetchError("La página no tiene título.")
    if "\N{REPLACEMENT CHARACTER}" in title:
        raise FetchError("El título no es UTF-8 y Content-Type no declara su codificación real.")
    return title if len(title) <= MAX_TITLE_CHARS else title[: MAX_TITLE_CHARS - 1] + "…"
