"""Cómo hablan con un modelo las lecciones 8 y 9: por HTTP, con la API compatible con OpenAI."""

import argparse
import functools
import json
import math
import os
import re
import sys
from typing import Any

import anyio
import httpx2

from lecciones.comun.peticiones import UrlError, hide, is_loopback, parse_url, read_capped

OLLAMA_URL = "http://127.0.0.1:11434/v1"
KEY_VARIABLE = "MODELO_CLAVE"
MAX_MIB = 32
MAX_REASON = 300
TRY_LATER = (408, 429, 502, 503, 504)  # Con estos códigos HTTP, el servidor está ocupado o caído.
PAUSES = (0.5, 1.0)  # Los segundos antes de cada reintento, si el servidor no pide más.
MAX_PAUSE = 60

# Leer los certificados del sistema tarda más que una petición local, así que se hace una vez.
_certificates = functools.cache(httpx2.create_ssl_context)


class ModelError(Exception):
    """Un fallo previsto, en una línea que nunca lleva la clave."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status  # El código HTTP de un rechazo; 0 si el fallo fue otro.


class Model:
    """Un modelo y el servidor que lo ofrece. Crearlo no abre ninguna conexión."""

    def __init__(
        self, name: str, url: str = OLLAMA_URL, key: str = "", may_forward: bool = False
    ) -> None:
        try:
            address = parse_url(url, example=OLLAMA_URL, secret_variable=KEY_VARIABLE)
        except UrlError as error:
            raise ModelError(str(error)) from None
        self.is_local = is_loopback(address.host)
        if not self.is_local and address.scheme != "https":
            raise ModelError("Tus notas viajarían sin cifrar a otra máquina. Usa una URL https.")
        if not name.strip() or not name.isprintable():
            raise ModelError("Pon en --modelo el nombre de un modelo. Míralos con: ollama list")
        if not re.fullmatch(r"[!-~]*", key):  # Lo demás no llega intacto en una cabecera.
            raise ModelError(f"{KEY_VARIABLE} solo admite caracteres ASCII visibles, sin espacios.")
        # Ollama reenvía a su nube lo que se le pide a un modelo como «gpt-oss:120b-cloud».
        if self.is_local and not may_forward and name.lower().endswith((":cloud", "-cloud")):
            raise ModelError(_forwarded(name, "su nube"))
        self.name = name
        self.url = str(address).rstrip("/")
        self.query_prefix = ""  # Estos dos los piden algunos modelos de vectores.
        self.passage_prefix = ""
        self._key = key
        # Quien escribe la URL de otra máquina ya ha elegido adónde van sus notas.
        self._is_cleared = may_forward or not self.is_local
        self._url_advice = f"Revisa --url, que suele terminar en /v1: ahora es {self.url}"

    async def post(self, path: str, body: dict[str, Any], seconds: float) -> dict[str, Any]:
        """Envía `body` y el nombre del modelo a URL/path. `seconds` es el plazo total."""
        # json.dumps lo escapa todo a ASCII, así que ni medio emoji impide el envío.
        content = json.dumps({"model": self.name, **body})
        try:
            with anyio.fail_after(seconds):
                if not self._is_cleared:
                    await self._refuse_if_forwarded()
                response, reply = await self._send(f"{self.url}/{path}", content)
        except TimeoutError:
            raise ModelError(f"El modelo no respondió en {seconds:g} s.") from None
        except (httpx2.ConnectError, httpx2.ProxyError):
            advice = "Arráncalo (ollama serve)" if self.is_local else "Mira la red y el certificado"
            raise ModelError(
                f"No hay conexión con el servidor del modelo en {self.url}. "
                f"{advice} o revisa --url."
            ) from None
        except (httpx2.RequestError, OSError):
            # El texto de estos errores cita bytes de la respuesta, que podrían ser la clave.
            raise ModelError("El modelo cortó la conexión. Mira su registro.") from None
        # LM Studio, entre otros, da algunos errores con un 200.
        if not response.is_success or (isinstance(reply, dict) and reply.get("error")):
            raise ModelError(self._explain(response.status_code, reply), response.status_code)
        if not reply or not isinstance(reply, dict):
            raise ModelError(f"La respuesta no es la de una API de modelos. {self._url_advice}")
        self._is_cleared = True  # El modelo existe, y se acaba de ver que no se reenvía.
        return reply

    async def _refuse_if_forwarded(self) -> None:
        """Un modelo de Ollama puede vivir en otra máquina, se llame como se llame."""
        url = f"{self.url.removesuffix('/v1')}/api/show"
        response, reply = await self._send(url, json.dumps({"model": self.name}))
        # Un servidor que no es Ollama no conoce esa ruta. Si está fallando, no se sabe qué es.
        if response.status_code in (500, *TRY_LATER):
            raise ModelError(self._explain(response.status_code, reply), response.status_code)
        if isinstance(reply, dict) and (host := reply.get("remote_host")):
            raise ModelError(_forwarded(self.name, one_line(str(host), MAX_REASON)))

    async def _send(self, url: str, text: str) -> tuple[httpx2.Response, Any]:
        """Tras un fallo pasajero, espera y lo repite."""
        for pause in (*PAUSES, math.inf):
            async with self._client() as http, http.stream("POST", url, content=text) as response:
                reply = await _read(response)
            asked = response.headers.get("Retry-After", "")
            wait = max(pause, float(asked) if asked.isdecimal() else 0)
            if response.status_code not in (500, *TRY_LATER) or wait > MAX_PAUSE:
                break
            await anyio.sleep(wait)
        return response, reply

    def _client(self) -> httpx2.AsyncClient:
        headers = {"Content-Type": "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        try:
            return httpx2.AsyncClient(
                headers=headers,
                verify=_certificates(),
                follow_redirects=False,  # Las notas acabarían en un sitio que tú no elegiste.
                trust_env=not self.is_local,  # Un proxy las sacaría de esta máquina.
                timeout=None,  # Este plazo se renueva con cada byte. El de post es total.
            )
        except (httpx2.InvalidURL, ValueError, OSError, ImportError):
            raise ModelError(
                "No se puede preparar la conexión. Revisa SSL_CERT_FILE, HTTPS_PROXY y ALL_PROXY."
            ) from None

    def _explain(self, status: int, reply: Any) -> str:
        reason = hide(_reason(reply), self._key, "[clave oculta]")
        said = f"(HTTP {status}): {one_line(reason, MAX_REASON) or 'mira su registro.'}"
        if 300 <= status < 400:
            return f"El servidor redirige a otra dirección (HTTP {status}). {self._url_advice}"
        if status in (401, 403):
            return f"Revisa {KEY_VARIABLE}. El servidor del modelo negó el acceso {said}"
        if status == 404 and re.search(r"(?i)model.*(not found|not exist)", reason[:MAX_REASON]):
            return (
                f"El servidor no tiene el modelo «{self.name}». Revisa --modelo o, si usas "
                f"Ollama, descárgalo: ollama pull {self.name}"
            )
        if status == 405 or (status == 404 and re.search("(?i)^$|not found", reason)):
            return f"Ahí no hay una API de modelos (HTTP {status}). {self._url_advice}"
        return f"El servidor del modelo dio un error {said}"


def _forwarded(name: str, place: str) -> str:
    return (
        f"Ollama reenvía el modelo «{name}» a {place}, así que tus notas saldrían de esta máquina. "
        "No se ha enviado ninguna. Elige otro modelo o, si estás de acuerdo, añade --permitir-nube."
    )


def _reason(reply: Any) -> str:
    """El motivo de un error, que cada servidor guarda en un sitio. De una página HTML, nada."""
    while reply and isinstance(reply, list | dict):
        if isinstance(reply, list):
            reply = reply[0]
        else:
            reply = reply.get("message") or reply.get("error") or reply.get("detail") or str(reply)
    return reply if isinstance(reply, str) and not reply.startswith("<") else ""


def one_line(text: str, limit: int) -> str:
    """Deja un texto ajeno en una línea corta, sin caracteres que den órdenes a la terminal."""
    line = "".join(char if char.isprintable() else " " for char in text[:limit]).strip()
    return line + "…" if len(text) > limit else line


async def _read(response: httpx2.Response) -> Any:
    """El JSON de la respuesta o, si no lo es, su texto."""
    data = await read_capped(response, MAX_MIB * 2**20)
    if data is None:
        raise ModelError(f"La respuesta del modelo pasa de {MAX_MIB} MiB. Revisa --url.")
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return data.decode(errors="replace").strip()


def add_model_options(parser: argparse.ArgumentParser, required: bool = True) -> None:
    """Añade las opciones que dicen qué modelo se usa, y dónde está."""
    parser.add_argument(
        "--modelo", metavar="NOMBRE", required=required, help="uno de `ollama list`"
    )
    parser.add_argument(
        "--url",
        default=OLLAMA_URL,
        help=f"una API compatible con OpenAI; por omisión, la de Ollama: {OLLAMA_URL}. "
        f"Si pide una clave, ponla en la variable {KEY_VARIABLE}",
    )
    parser.add_argument(
        "--permitir-nube",
        action="store_true",
        help="admite un modelo que Ollama reenvía a otra máquina, con el texto de tus notas",
    )


def open_model(args: argparse.Namespace) -> Model:
    """El modelo que piden las opciones. Avisa por stderr si las notas van a salir de aquí."""
    # La clave no es una opción porque los argumentos se ven en la lista de procesos.
    key = os.environ.get(KEY_VARIABLE, "").strip()
    model = Model(args.modelo, args.url, key, args.permitir_nube)
    if args.permitir_nube or not model.is_local:
        place = "donde Ollama lo reenvíe" if model.is_local else model.url
        print(f"Aviso: el texto de tus notas saldrá de esta máquina hacia {place}", file=sys.stderr)
    return model
