"""Las reglas del puente: qué URL, token y respuestas acepta. No sabe nada de MCP ni usa la red."""

import json
import math
import re
from typing import Any
from urllib.parse import urlsplit

from lecciones.comun.peticiones import UrlError, hide, is_loopback, parse_url

DEFAULT_URL = "http://127.0.0.1:8000"
HIDDEN_TOKEN = "[token oculto]"
TOKEN_VARIABLE = "PUENTE_TOKEN"
MAX_DEPTH = 64
MAX_DETAIL = 500
# El nombre acaba en una URL. Sin «/», «%», «?» ni un punto inicial, no puede cambiar la ruta.
NAME_PATTERN = re.compile(r"\A[A-Za-z0-9_-][A-Za-z0-9_.-]{0,127}\Z")
NAME_RULE = "de 1 a 128 letras ASCII, cifras, _, - o puntos, sin empezar por un punto"


class BridgeError(Exception):
    """Un fallo previsto. Su texto llega al modelo, así que nunca lleva el token."""


def check_url(url: str) -> None:
    """Rechaza una URL mal escrita, o que lleva dentro un secreto."""
    try:
        parse_url(url, example=DEFAULT_URL, secret_variable=TOKEN_VARIABLE)
    except UrlError as error:
        raise BridgeError(str(error)) from None


def check_token(token: str, url: str) -> None:
    """Rechaza un token mal escrito, o que viajaría sin cifrar."""
    # Uno más corto aparecería por casualidad en los resultados, y hide() los estropearía.
    if not re.fullmatch(r"[!-~]{8,}", token):
        raise BridgeError(
            f"{TOKEN_VARIABLE} debe tener 8 caracteres ASCII o más, sin espacios ni «Bearer»."
        )
    parts = urlsplit(url)
    if parts.scheme == "http" and not is_loopback(parts.hostname or ""):
        raise BridgeError("El token viajaría sin cifrar a otra máquina. Usa una URL https.")


def check_sendable(value: object, subject: str, depth: int = 0) -> None:
    """Rechaza lo que el módulo json lee sin quejarse, pero no puede viajar en un mensaje MCP."""
    if depth > MAX_DEPTH:
        raise BridgeError(f"{subject} tiene más de {MAX_DEPTH} niveles de anidación.")
    if isinstance(value, float) and not math.isfinite(value):
        raise BridgeError(f"{subject} lleva NaN o un número infinito, que no existen en JSON.")
    # Un «\ud83d» suelto no cabe en UTF-8: al escribirlo, el SDK tumbaría el puente.
    if isinstance(value, str) and re.search(r"[\ud800-\udfff]", value):
        raise BridgeError(f"{subject} lleva texto Unicode roto, como medio emoji.")
    if isinstance(value, list | dict):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            check_sendable(item, subject, depth + 1)


def read_json(body: bytes, token: str) -> Any:
    """El JSON de una respuesta, con el token oculto."""
    try:
        return hide(json.loads(body), token, HIDDEN_TOKEN)
    except (ValueError, RecursionError):
        raise BridgeError(
            "La respuesta del backend no es JSON válido en UTF-8. Revisa la URL y el backend."
        ) from None


def clip(value: object) -> str:
    """Resume un valor ajeno en una línea corta que se puede mostrar sin riesgo."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    line = "".join(char if char.isprintable() else " " for char in text[:MAX_DETAIL]).strip()
    return line + "…" if len(text) > MAX_DETAIL else line


def explain_status(status: int, headers: dict[str, str], body: bytes, token: str) -> str:
    """Explica una respuesta 4xx o 5xx, con el motivo y la espera que dé el backend."""
    reason = _reason(status, headers.get("content-type", ""), body, token)
    sentences = [_problem(status)]
    # «Not Found» a secas es lo que dice un servidor de una ruta que no tiene.
    if status in (404, 405) and reason.lower() in ("", "not found", "method not allowed"):
        sentences.append("Revisa los argumentos o la URL, que va sin /tools.")
    if delay := clip(headers.get("retry-after", "")):
        until = f"{delay} s" if delay.isdigit() else f"hasta {delay}"
        sentences.append(f"Espera {until} antes de repetir.")
    elif status == 429:
        sentences.append("Espera antes de repetir.")
    if reason:
        sentences.append(f"Motivo: {reason}")
    return " ".join(sentences)


def _problem(status: int) -> str:
    if status in (401, 403):
        return f"El backend negó el acceso (HTTP {status}). Revisa {TOKEN_VARIABLE}."
    if status == 404:
        return "El backend no encuentra lo pedido (HTTP 404)."
    if status == 429:
        return "El backend recibe demasiadas peticiones (HTTP 429)."
    if status < 500:
        return f"El backend rechazó la petición (HTTP {status})."
    return f"El backend falló (HTTP {status}). Mira su registro."


def _reason(status: int, content_type: str, body: bytes, token: str) -> str:
    try:
        reason = read_json(body, token)
    except BridgeError:
        # Una página HTML o la traza de un 5xx no ayudan al modelo, y cuentan de más.
        if status >= 500 or not content_type.startswith("text/plain"):
            return ""
        reason = hide(body.decode("utf-8", "replace"), token, HIDDEN_TOKEN)
    # Junto a "message", "error" suele ser solo el nombre del código, y se enseña todo.
    if isinstance(reason, dict) and "message" not in reason:
        reason = reason.get("error") or reason.get("detail") or reason
    return clip(reason) if reason else ""
