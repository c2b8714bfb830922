"""Las peticiones HTTP al backend, con un error distinto para cada forma de fallar."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import anyio
import httpx2

from lecciones import __version__
from lecciones.comun.peticiones import hide, read_capped
from lecciones.puente.contrato import (
    HIDDEN_TOKEN,
    NAME_PATTERN,
    NAME_RULE,
    BridgeError,
    check_sendable,
    check_token,
    check_url,
    clip,
    explain_status,
    read_json,
)

TIMEOUT = 30.0
MAX_KIB = 1024


class NoEffectError(BridgeError):
    """La petición no llegó al backend: repetirla no duplica nada."""


class StatusError(BridgeError):
    """El backend respondió con un código HTTP que no es de éxito."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class TooLargeError(BridgeError):
    """La respuesta pasa de --max-kib."""


@dataclass(frozen=True)
class Reply:
    """Una respuesta de éxito, ya leída entera."""

    body: bytes
    media_type: str
    encoding: str


class Backend:
    """Un backend HTTP. Crearlo no abre ninguna conexión, así que puede estar apagado."""

    def __init__(
        self, url: str, *, token: str = "", timeout: float = TIMEOUT, max_kib: int = MAX_KIB
    ) -> None:
        check_url(url)
        if token:
            check_token(token, url)
        self.url = url
        self.token = token
        self.path = httpx2.URL(url).raw_path.decode("ascii")
        self.folder = self.path.rstrip("/")
        self._timeout = timeout
        self._max_kib = max_kib
        try:
            self._http = httpx2.AsyncClient(
                headers={"Accept": "application/json", "User-Agent": f"mcp-notas/{__version__}"},
                # Una redirección llevaría los argumentos a un sitio que tú no elegiste.
                follow_redirects=False,
                # Una conexión guardada muere si el backend se reinicia, y un POST no se repite.
                limits=httpx2.Limits(max_keepalive_connections=0),
                # Con http, el proxy del entorno vería el token. Con https solo ve un túnel.
                trust_env=url.lower().startswith("https:"),
                timeout=None,  # Este plazo se renueva con cada byte. El de send es total.
            )
        except (httpx2.InvalidURL, ValueError, OSError, ImportError):
            raise BridgeError(
                "No se puede preparar la conexión. Revisa la URL, SSL_CERT_FILE y el proxy "
                "(HTTPS_PROXY, ALL_PROXY)."
            ) from None

    async def call_tool(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Hace un solo POST /tools/NOMBRE y devuelve su respuesta, {"result": …}."""
        if not NAME_PATTERN.match(name):
            raise BridgeError(f"Nombre no válido: debe tener {NAME_RULE}.")
        check_sendable(arguments, "Un argumento")
        with warning_of_effects():
            reply = await self.send("POST", f"{self.folder}/tools/{name}", body=arguments)
            if not reply.body:  # Un 204, o un 202 vacío: ha ido bien y no hay nada que contar.
                return {"result": None}
            data = read_json(reply.body, self.token)
            check_sendable(data, "La respuesta del backend")
            if not isinstance(data, dict) or "result" not in data:
                raise BridgeError(
                    f'El backend no cumple el contrato: falta "result" en {clip(data)}.'
                )
        return data

    async def send(
        self, method: str, target: str, headers: dict[str, str] | None = None, body: object = None
    ) -> Reply:
        """Hace una petición a `target`, una ruta ya escapada. Sin `headers`, lleva el Bearer."""
        if headers is None:
            headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        try:
            # Solo cambia la ruta, así que ninguna petición sale del servidor que dio la persona.
            url = httpx2.URL(self.url).copy_with(raw_path=target.encode("ascii"))
            with anyio.fail_after(self._timeout):
                async with self._http.stream(method, url, headers=headers, json=body) as response:
                    return await self._read(response)
        except httpx2.InvalidURL:
            raise NoEffectError("Los argumentos no caben en una URL. Acórtalos.") from None
        except TimeoutError:
            raise BridgeError(
                f"El backend no respondió en {self._timeout:g} s. Si es lo normal, sube --espera."
            ) from None
        except (httpx2.ConnectError, httpx2.ProxyError) as error:
            if _caused_by_tls(error):
                raise NoEffectError(
                    f"Falló el cifrado con {self.url}. Revisa que use https y su certificado; "
                    "si lo firma tu empresa, indica su autoridad en SSL_CERT_FILE."
                ) from None
            raise NoEffectError(
                f"No se puede conectar con el backend en {self.url}. Arráncalo o revisa la URL."
            ) from None
        except (httpx2.RequestError, OSError):
            # El texto de estos errores cita bytes de la respuesta, que podrían ser el token.
            raise BridgeError("El backend cortó la conexión o envió una respuesta rota.") from None

    async def _read(self, response: httpx2.Response) -> Reply:
        status = response.status_code
        headers = hide(dict(response.headers), self.token, HIDDEN_TOKEN)
        if 300 <= status < 400:
            target = headers.get("location", "").partition("?")[0]
            raise StatusError(
                f"El backend redirige a «{clip(target)}» (HTTP {status}) y el puente no sigue "
                "redirecciones. Dale la URL definitiva.",
                status,
            )
        body = await read_capped(response, self._max_kib * 1024)
        if status >= 400:  # De un error importa más el código que el tamaño.
            raise StatusError(explain_status(status, headers, body or b"", self.token), status)
        if body is None:
            raise TooLargeError(
                f"La respuesta del backend es demasiado grande: pasa de {self._max_kib} KiB. "
                "Pide menos datos o sube --max-kib."
            )
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        return Reply(body, media_type, response.encoding or "utf-8")


@contextmanager
def warning_of_effects() -> Iterator[None]:
    """Añade a un error que la llamada pudo surtir efecto, salvo si consta que no."""
    try:
        yield
    except BridgeError as error:
        was_refused = isinstance(error, StatusError) and 400 <= error.status < 500
        if was_refused or isinstance(error, NoEffectError):
            raise
        # Sin este aviso, el modelo repetiría por su cuenta un cobro o un envío.
        raise BridgeError(
            f"{error} La herramienta pudo ejecutarse: compruébalo antes de repetir la llamada."
        ) from None


def _caused_by_tls(error: BaseException | None) -> bool:
    while error is not None and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    return error is not None
