"""Sirve cualquier MCPServer por Streamable HTTP, con token u OAuth, y comprobando Host y Origin."""

import errno
import hashlib
import hmac
import ipaddress
import logging
import math
import os
import re
import socket
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import uvicorn
from mcp.server import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import AnyHttpUrl, TypeAdapter
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from lecciones.comun.consola import exit_on

LOCAL_NAMES = ("127.0.0.1", "localhost", "[::1]")
HOST_NAME = re.compile(r"[a-z0-9_.-]+|\[[0-9a-f:.]+\]")
# Un emisor se compara letra a letra, así que no se le puede añadir una barra al final.
EXACT_URL = TypeAdapter(AnyHttpUrl, config={"url_preserve_empty_path": True})
SHUTDOWN_SECONDS = 5
BACKLOG = 128  # Conexiones que pueden esperar su turno. Con las 2048 de uvicorn, fallan de golpe.
WARNING_SECONDS = 60


class SettingsError(Exception):
    """Una variable de entorno impide arrancar. Su texto nunca lleva el token."""


@dataclass(frozen=True)
class OAuth:
    issuer: AnyHttpUrl
    url: AnyHttpUrl
    users: list[str]


@dataclass(frozen=True)
class Settings:
    address: ipaddress.IPv4Address | ipaddress.IPv6Address
    port: int
    public_hosts: list[str]
    token: str = field(repr=False)
    oauth: OAuth | None = None

    @property
    def host(self) -> str:
        """La dirección tal como se escribe en una URL."""
        return f"[{self.address}]" if self.address.version == 6 else str(self.address)


def read_hosts(environ: Mapping[str, str], variable: str) -> list[str]:
    """Lee una lista de nombres de máquina separados por comas."""
    names = environ.get(variable, "").lower().replace(",", " ").split()
    for name in names:
        if not HOST_NAME.fullmatch(name):
            raise SettingsError(
                f"{name!r} no vale en {variable}. Escribe cada nombre en ASCII y sin http://, "
                "puerto ni comodines: notas.example.com,192.168.1.20,[fd00::1]"
            )
    return names


def read_token(environ: Mapping[str, str]) -> str:
    token = environ.get("MCP_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]*", token):  # Lo demás no llega intacto en una cabecera.
        raise SettingsError("MCP_TOKEN solo admite caracteres ASCII visibles, sin espacios.")
    return token


def read_url(variable: str, text: str) -> AnyHttpUrl:
    with suppress(ValueError):
        url = EXACT_URL.validate_python(text)
        is_secure = url.scheme == "https" or url.host in LOCAL_NAMES
        if is_secure and not re.search(r"[@%?#]", str(url)):
            return url
    raise SettingsError(f"{variable} debe ser una URL https (o http en loopback), sin @, ?, # ni %")


def read_oauth(environ: Mapping[str, str], settings: Settings) -> OAuth | None:
    issuer = environ.get("MCP_OAUTH_ISSUER", "").strip()
    users = environ.get("MCP_OAUTH_USERS", "").replace(",", " ").split()
    url = environ.get("MCP_URL", "").strip()
    if not (issuer or users or url):
        return None
    if not issuer:
        raise SettingsError("Define MCP_OAUTH_ISSUER, o quita MCP_OAUTH_USERS y MCP_URL.")
    if settings.token:
        raise SettingsError("MCP_TOKEN y MCP_OAUTH_ISSUER no pueden ir juntas. Quita una.")
    if not users:
        raise SettingsError("Falta MCP_OAUTH_USERS: entraría cualquier cuenta del proveedor.")
    if not url and (settings.public_hosts or settings.host not in LOCAL_NAMES):
        raise SettingsError("Falta MCP_URL, la dirección pública: https://notas.example.com/mcp")
    url = url or f"http://{settings.host}:{settings.port}/mcp"
    return OAuth(read_url("MCP_OAUTH_ISSUER", issuer), read_url("MCP_URL", url), users)


def read_settings(environ: Mapping[str, str]) -> Settings:
    host = environ.get("MCP_HOST", "").strip() or "127.0.0.1"
    try:
        address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise SettingsError(
            f"MCP_HOST debe ser una dirección IP, como 127.0.0.1 o 0.0.0.0, y es {host!r}. "
            "Los nombres van en MCP_PUBLIC_HOSTS."
        ) from None
    port = environ.get("MCP_PORT", "").strip() or "8000"
    if not re.fullmatch(r"[0-9]{1,5}", port) or not 1 <= int(port) <= 65535:
        raise SettingsError(f"MCP_PORT debe ser un número de 1 a 65535, y es {port!r}.")
    public_hosts = read_hosts(environ, "MCP_PUBLIC_HOSTS")
    settings = Settings(address, int(port), public_hosts, read_token(environ))
    if oauth := read_oauth(environ, settings):
        return replace(settings, oauth=oauth, public_hosts=[*public_hosts, str(oauth.url.host)])
    # Un nombre público delata un proxy: aunque escuche en loopback, le llega gente de fuera.
    if not settings.token and (public_hosts or not address.is_loopback):
        cause = "MCP_PUBLIC_HOSTS" if address.is_loopback else f"MCP_HOST={host}"
        raise SettingsError(
            f"Con {cause} pueden llegar otras máquinas, así que hace falta MCP_TOKEN. "
            'Crea uno con: python -c "import secrets; print(secrets.token_urlsafe())"'
        )
    return settings


def require_token(app: ASGIApp, token: str) -> ASGIApp:
    """Envuelve la aplicación entera: ninguna ruta, presente o futura, queda sin proteger."""
    # Dos resúmenes miden siempre lo mismo: el tiempo no delata ni la longitud del token.
    expected = hashlib.sha256(token.encode()).digest()

    def is_authorized(headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        digest = hashlib.sha256(given.strip().encode()).digest()
        return hmac.compare_digest(digest, expected) and scheme.lower() == "bearer"

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or is_authorized(Headers(scope=scope)):
            await app(scope, receive, send)
        else:
            body = {"error": "invalid_token", "error_description": "Falta el token o no es válido."}
            await JSONResponse(body, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

    return guarded


def create_app(server: MCPServer, settings: Settings) -> ASGIApp:
    names = [*LOCAL_NAMES, *settings.public_hosts]
    if not settings.address.is_unspecified:
        names.append(settings.host)
    hosts = [name + port for name in names for port in ("", ":*")]
    # Fuera de loopback, el SDK no mira Host ni Origin si no recibe estas listas.
    security = TransportSecuritySettings(
        allowed_hosts=hosts,
        allowed_origins=[f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts],
    )
    # Sin sesiones, cualquier proceso puede atender cualquier petición.
    app = server.streamable_http_app(stateless_http=True, transport_security=security)
    if oauth := settings.oauth:
        from lecciones.comun.oauth import (
            require_oauth,  # Sin OAuth, PyJWT solo retrasaría el arranque.
        )

        return require_oauth(app, oauth.issuer, oauth.url, oauth.users)
    return require_token(app, settings.token) if settings.token else app


def listen(settings: Settings) -> socket.socket:
    """Abre el puerto antes que uvicorn, para poder explicar un fallo en una línea."""
    family = socket.AF_INET6 if settings.address.version == 6 else socket.AF_INET
    try:
        listener = socket.create_server((str(settings.address), settings.port), family=family)
    except OSError as error:
        reasons: dict[int | None, str] = {
            errno.EADDRINUSE: "el puerto está ocupado. Detén ese programa o cambia MCP_PORT",
            errno.EADDRNOTAVAIL: "esa dirección no es de esta máquina. Cambia MCP_HOST",
            errno.EACCES: "el sistema reserva ese puerto. Cambia MCP_PORT",
        }
        reason = reasons.get(error.errno, f"{error.strerror}. Revisa MCP_HOST y MCP_PORT")
        raise SettingsError(
            f"No se puede escuchar en {settings.host}:{settings.port}: {reason}."
        ) from None
    # asyncio solo lo activa en los sockets que abre él. Sin esto, cada respuesta espera 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class DescriptorWarning(logging.Filter):
    """Sin descriptores de archivo, asyncio escribe una traza por cada intento de aceptar una
    conexión, miles por segundo. Este filtro las cambia por una línea por minuto."""

    last_warning = -math.inf

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.getMessage().startswith("socket.accept() out of system resource"):
            return True
        if time.monotonic() - self.last_warning >= WARNING_SECONDS:
            self.last_warning = time.monotonic()
            print(
                "Aviso: el sistema no deja abrir más conexiones, y las nuevas tienen que esperar. "
                "Pon nginx delante o sube el límite con ulimit -n.",
                file=sys.stderr,
            )
        return False


def create_runner(server: MCPServer, settings: Settings) -> uvicorn.Server:
    # uvicorn no tiene un plazo para recibir la petición, y su limit_concurrency solo actúa cuando
    # ya han llegado las cabeceras. Cerrar las conexiones que no terminan es cosa de nginx.
    config = uvicorn.Config(
        create_app(server, settings),
        log_level="warning",
        backlog=BACKLOG,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)


def serve_http(server: MCPServer) -> None:
    """Atiende en /mcp hasta Ctrl+C, según las variables de entorno que lee read_settings."""
    with exit_on(SettingsError):
        settings = read_settings(os.environ)
        listener = listen(settings)
    runner = create_runner(server, settings)
    logging.getLogger("asyncio").addFilter(DescriptorWarning())
    # Al salir se cortan las llamadas que no acaban a tiempo. Es lo que has pedido, no un fallo.
    for name in ("uvicorn.error", "asyncio"):
        logging.getLogger(name).addFilter(lambda _: not runner.should_exit)
    url = f"http://{settings.host}:{settings.port}/mcp"
    access = "con token" if settings.token else "sin token"
    if settings.oauth:
        access = f"con tokens de {settings.oauth.issuer} para {settings.oauth.url}"
    print(f"Servidor listo en {url}, {access}. Ctrl+C para salir.", file=sys.stderr)
    runner.run([listener])
