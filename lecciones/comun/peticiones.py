"""Tres precauciones de quien llama a un servidor HTTP: la URL, el tamaño y el secreto."""

import ipaddress
from typing import Any
from urllib.parse import urlsplit

import httpx2


class UrlError(Exception):
    """Una URL que no se acepta. El mensaje no la repite, porque podría llevar una contraseña."""


def parse_url(url: str, *, example: str, secret_variable: str) -> httpx2.URL:
    """Revisa una URL http o https. Si no vale, el error cita el ejemplo o la variable."""
    if not _is_well_formed(url):
        raise UrlError(f"La URL no es válida. Escríbela así: {example}")
    if "@" in urlsplit(url).netloc or "?" in url or "#" in url:
        raise UrlError(
            f"La URL no puede llevar usuario, «?» ni «#». Una credencial va en {secret_variable}."
        )
    return httpx2.URL(url)


def _is_well_formed(url: str) -> bool:
    if " " in url or not url.isprintable():
        return False
    try:
        address = httpx2.URL(url)
        # httpx2 deja pasar un nombre como «a..b» y un puerto como 99999. Estos dos pasos, no.
        host = address.host.encode("idna")
        port = urlsplit(url).port
    except (httpx2.InvalidURL, ValueError):
        return False
    return address.scheme in ("http", "https") and bool(host) and port != 0


def is_loopback(host: str) -> bool:
    """Si ese nombre o esa dirección IP son los de esta misma máquina."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


async def read_capped(response: httpx2.Response, max_bytes: int) -> bytes | None:
    """Lee el cuerpo de una respuesta. En cuanto pasa de `max_bytes`, lo deja y devuelve None."""
    body = bytearray()
    # Se cuenta lo ya descomprimido: Content-Length puede faltar, o medir un gzip diminuto.
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > max_bytes:
            return None
    return bytes(body)


def hide(value: Any, secret: str, label: str) -> Any:
    """Cambia el secreto por `label` en un texto o un JSON: hay servidores que lo repiten."""
    if not secret:
        return value
    if isinstance(value, str):
        return value.replace(secret, label)
    if isinstance(value, list):
        return [hide(item, secret, label) for item in value]
    if isinstance(value, dict):
        return {hide(key, secret, label): hide(item, secret, label) for key, item in value.items()}
    return value
