"""Lee de las variables de entorno dónde escucha un servidor HTTP y a quién deja entrar."""

import ipaddress
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from pydantic import AnyHttpUrl, TypeAdapter

LOCAL_NAMES = ("127.0.0.1", "localhost", "[::1]")
HOST_NAME = re.compile(r"[a-z0-9_.-]+|\[[0-9a-f:.]+\]")
# Un emisor se compara letra a letra, así que no se le puede añadir una barra al final.
EXACT_URL = TypeAdapter(AnyHttpUrl, config={"url_preserve_empty_path": True})
SCOPE = "notas:leer"
MIN_TOKEN = 16  # Uno más corto se puede adivinar a fuerza de probar.
MAKE_A_TOKEN = 'Crea uno con: python -c "import secrets; print(secrets.token_urlsafe())"'


class SettingsError(Exception):
    """Una variable de entorno impide arrancar. Su texto nunca lleva el token."""


@dataclass(frozen=True)
class OAuth:
    """Quién emite los tokens, para qué dirección, y qué cuentas pueden entrar."""

    issuer: AnyHttpUrl
    url: AnyHttpUrl
    users: list[str]
    audience: str  # Lo que debe decir el aud de un token.
    scope: str  # El permiso que debe traer.


@dataclass(frozen=True)
class Settings:
    """Los ajustes de un servidor HTTP, ya revisados."""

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
    """El token fijo, o un texto vacío si no hay ninguno."""
    token = environ.get("MCP_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]*", token):  # Lo demás no llega intacto en una cabecera.
        raise SettingsError("MCP_TOKEN solo admite caracteres ASCII visibles, sin espacios.")
    return token


def read_url(variable: str, text: str) -> AnyHttpUrl:
    """Una URL por la que puede viajar un token. `variable` es su nombre, para el error."""
    with suppress(ValueError):
        url = EXACT_URL.validate_python(text)
        is_secure = url.scheme == "https" or url.host in LOCAL_NAMES
        if is_secure and not re.search(r"[@%?#]", str(url)):
            return url
    raise SettingsError(f"{variable} debe ser una URL https (o http en loopback), sin @, ?, # ni %")


def read_oauth(environ: Mapping[str, str], settings: Settings) -> OAuth | None:
    """Los ajustes de OAuth, si hay alguna de sus variables."""
    issuer = environ.get("MCP_OAUTH_ISSUER", "").strip()
    users = environ.get("MCP_OAUTH_USERS", "").replace(",", " ").split()
    url = environ.get("MCP_URL", "").strip()
    audience = environ.get("MCP_OAUTH_AUDIENCE", "").strip()
    scope = environ.get("MCP_OAUTH_SCOPE", "").strip()
    if not (issuer or users or url or audience or scope):
        return None
    if not issuer:
        raise SettingsError("Define MCP_OAUTH_ISSUER, o quita MCP_URL y las demás MCP_OAUTH_….")
    if settings.token:
        raise SettingsError("MCP_TOKEN y MCP_OAUTH_ISSUER no pueden ir juntas. Quita una.")
    if not users:
        raise SettingsError("Falta MCP_OAUTH_USERS: entraría cualquier cuenta del proveedor.")
    if not url and (settings.public_hosts or settings.host not in LOCAL_NAMES):
        raise SettingsError("Falta MCP_URL, la dirección pública: https://notas.example.com/mcp")
    if not re.fullmatch(r"[!#-\[\]-~]*", scope):  # Va entre comillas en una cabecera.
        raise SettingsError("MCP_OAUTH_SCOPE es un solo permiso, en ASCII y sin espacios.")
    address = read_url("MCP_URL", url or f"http://{settings.host}:{settings.port}/mcp")
    provider = read_url("MCP_OAUTH_ISSUER", issuer)
    return OAuth(provider, address, users, audience or str(address), scope or SCOPE)


def read_settings(environ: Mapping[str, str]) -> Settings:
    """Todos los ajustes. Rechaza los que dejarían entrar a otras máquinas sin un buen token."""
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
    if public_hosts or not address.is_loopback:
        cause = "MCP_PUBLIC_HOSTS" if address.is_loopback else f"MCP_HOST={host}"
        _require_long_token(settings.token, f"Con {cause} pueden llegar otras máquinas")
    return settings


def _require_long_token(token: str, danger: str) -> None:
    if not token:
        raise SettingsError(f"{danger}, así que hace falta MCP_TOKEN. {MAKE_A_TOKEN}")
    if len(token) < MIN_TOKEN:
        raise SettingsError(
            f"{danger}, y MCP_TOKEN es demasiado corto: necesita {MIN_TOKEN} caracteres o más. "
            f"{MAKE_A_TOKEN}"
        )


def require_protection(settings: Settings) -> None:
    """A loopback llegan los demás usuarios de la máquina, y cualquiera a través de un proxy."""
    if not settings.token and not settings.oauth:
        raise SettingsError(
            "Por HTTP, otro usuario de esta máquina podría leer tus notas, así que hace falta "
            f"MCP_TOKEN, o bien OAuth. {MAKE_A_TOKEN}"
        )
