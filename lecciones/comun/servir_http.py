"""Sirve cualquier MCPServer por Streamable HTTP, con token u OAuth, y comprobando Host y Origin."""

import errno
import hashlib
import hmac
import logging
import math
import os
import socket
import sys
import time

import uvicorn
from mcp.server import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from lecciones.comun.ajustes_http import (
    LOCAL_NAMES,
    Settings,
    SettingsError,
    read_settings,
    require_protection,
)
from lecciones.comun.consola import exit_on

SHUTDOWN_SECONDS = 5
BACKLOG = 128  # Conexiones que pueden esperar su turno. Con las 2048 de uvicorn, fallan de golpe.
WARNING_SECONDS = 60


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
    """La aplicación web del servidor, con todas sus guardas."""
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
        # Se importa aquí porque, sin OAuth, PyJWT solo retrasaría el arranque.
        from lecciones.comun.oauth import require_oauth

        return require_oauth(app, oauth)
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
        """Dice si esa línea debe salir en el registro."""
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
    """El uvicorn que atenderá las peticiones, todavía sin arrancar."""
    # uvicorn no tiene un plazo para recibir la petición, y su limit_concurrency solo actúa cuando
    # ya han llegado las cabeceras. Cerrar las conexiones que no terminan es cosa de nginx.
    config = uvicorn.Config(
        create_app(server, settings),
        log_level="warning",
        backlog=BACKLOG,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)


def serve_http(server: MCPServer, has_secrets: bool = True) -> None:
    """Atiende en /mcp hasta Ctrl+C, según las variables de entorno que lee read_settings.

    Solo un servidor sin nada que esconder puede arrancar sin token ni OAuth, y solo en loopback.
    """
    with exit_on(SettingsError):
        settings = read_settings(os.environ)
        if has_secrets:
            require_protection(settings)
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
