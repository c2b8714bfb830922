"""Las dos peticiones HTTP del contrato, con un error distinto para cada forma de fallar."""

import ssl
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
    """La petición no llegó al backend, o él la rechazó: repetirla no duplica nada."""


class Backend:
    """Un backend HTTP. Crearlo no abre ninguna conexión, así que puede estar apagado."""

    def __init__(
        self, url: str, *, token: str = "", timeout: float = TIMEOUT, max_kib: int = MAX_KIB
    ) -> None:
        check_url(url)
        headers = {"Accept": "application/json", "User-Agent": f"mcp-notas/{__version__}"}
        if token:
            check_token(token, url)
            headers["Authorization"] = f"Bearer {token}"
        self.url = url
        self._token = token
        self._timeout = timeout
        self._max_kib = max_kib
        try:
            self._http = httpx2.AsyncClient(
                base_url=url,
                headers=headers,
                # Una redirección llevaría los argumentos a un sitio que tú no elegiste.
                follow_redirects=False,
                # Una conexión guardada muere si el backend se reinicia, y un POST no se repite.
                limits=httpx2.Limits(max_keepalive_connections=0),
                # Con http, el proxy del entorno vería el token. Con https solo ve un túnel.
                trust_env=url.lower().startswith("https:"),
                timeout=None,  # Este plazo se renueva con cada byte. El de _request es total.
            )
        except (httpx2.InvalidURL, ValueError, OSError, ImportError):
            raise BridgeError(
                "No se puede preparar la conexión. Revisa la URL, SSL_CERT_FILE y el proxy "
                "(HTTPS_PROXY, ALL_PROXY)."
            ) from None

    async def list_tools(self) -> list[Any]:
        """Devuelve las entradas de GET /tools, todavía sin revisar."""
        reply = await self._request("GET", "tools")
        tools = reply.get("tools") if isinstance(reply, dict) else None
        if not isinstance(tools, list):
            raise BridgeError('El backend no cumple el contrato: falta {"tools": […]} en /tools.')
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Hace un solo POST /tools/NOMBRE y devuelve su respuesta, {"result": …}."""
        if not NAME_PATTERN.match(name):
            raise BridgeError(f"Nombre no válido: debe tener {NAME_RULE}.")
        check_sendable(arguments, "Un argumento")
        try:
            reply = await self._request("POST", f"tools/{name}", arguments)
            check_sendable(reply, "La respuesta del backend")
            if not isinstance(reply, dict) or "result" not in reply:
                raise BridgeError(
                    f'El backend no cumple el contrato: falta "result" en {clip(reply)}.'
                )
        except NoEffectError:
            raise
        except BridgeError as error:
            # Sin este aviso, el modelo repetiría por su cuenta un cobro o un envío.
            raise BridgeError(
                f"{error} La herramienta pudo ejecutarse: compruébalo antes de repetir la llamada."
            ) from None
        return reply

    async def _request(self, method: str, path: str, arguments: object = None) -> Any:
        try:
            with anyio.fail_after(self._timeout):
                async with self._http.stream(method, path, json=arguments) as response:
                    return await self._read(response)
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

    async def _read(self, response: httpx2.Response) -> Any:
        status = response.status_code
        if 300 <= status < 400:
            location = hide(response.headers.get("Location", ""), self._token, HIDDEN_TOKEN)
            target = location.partition("?")[0]
            raise BridgeError(
                f"El backend redirige a «{clip(target)}» (HTTP {status}) y el puente no sigue "
                "redirecciones. Dale la URL definitiva."
            )
        body = await read_capped(response, self._max_kib * 1024)
        if status >= 400:  # De un error importa más el código que el tamaño.
            content_type = response.headers.get("Content-Type", "")
            problem = explain_status(status, content_type, body or b"", self._token)
            raise NoEffectError(problem) if status < 500 else BridgeError(problem)
        if body is None:
            raise BridgeError(
                f"La respuesta del backend es demasiado grande: pasa de {self._max_kib} KiB. "
                "Pide menos datos o sube --max-kib."
            )
        return read_json(body, self._token)


def _caused_by_tls(error: BaseException | None) -> bool:
    while error is not None and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    return error is not None
