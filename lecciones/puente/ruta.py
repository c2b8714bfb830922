"""Escribe la petición HTTP de una operación, sin que un valor pueda salirse de su sitio."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import quote, unquote

from lecciones.comun.peticiones import hide
from lecciones.puente.conexion import Reply
from lecciones.puente.contrato import HIDDEN_TOKEN, BridgeError, check_sendable, clip, read_json
from lecciones.puente.openapi import PLACEHOLDER, Json

# Los estilos de OpenAPI, con lo que pone cada uno entre los elementos de una lista.
SEPARATORS = {
    "simple": ",",
    "form": ",",
    "deepObject": ",",
    "spaceDelimited": " ",
    "pipeDelimited": "|",
}


@dataclass(frozen=True)
class Argument:
    """Un argumento, con el nombre que le da la API."""

    name: str
    place: str  # path, query, field (un campo del cuerpo) o body (el cuerpo entero).
    style: str = "form"
    explode: bool = False  # Si cada elemento de una lista o de un objeto va por separado.


@dataclass(frozen=True)
class Route:
    """Todo lo que hace falta para llamar a una operación."""

    method: str
    base: str
    path: str
    arguments: dict[str, Argument]
    body_type: str
    needs_body: bool
    accept: str
    token_header: tuple[str, str] | None

    def with_our_names(self, values: Json) -> Json:
        """Acepta también «año» por «anio»: el modelo lo ha podido leer en una descripción."""
        ours = {argument.name: name for name, argument in self.arguments.items()}
        free = {theirs: name for theirs, name in ours.items() if name not in values}
        return {
            key if key in self.arguments else free.get(key, key): value
            for key, value in values.items()
        }

    def target(self, values: Json, other_paths: Iterable[str]) -> str:
        """La ruta y la consulta, ya escapadas. `other_paths` son las rutas de este método."""
        path = self._filled_path(values)
        _check_destination(unquote(path), self.path, other_paths)
        query = "&".join(self._query(values))
        return self.base + path + (f"?{query}" if query else "")

    def body(self, values: Json) -> Any:
        """El cuerpo de la petición, o None si no lleva."""
        for _, value in self._given(values, "body"):
            return value
        fields = {argument.name: value for argument, value in self._given(values, "field")}
        extras = {name: value for name, value in values.items() if name not in self.arguments}
        body = extras | fields
        return body if body or self.needs_body else None

    def headers(self, token: str, has_body: bool) -> dict[str, str]:
        """Las cabeceras. Ninguna sale de los argumentos."""
        headers = {"Accept": self.accept}
        if has_body:
            headers["Content-Type"] = self.body_type
        if self.token_header:
            name, prefix = self.token_header
            headers[name] = prefix + token
        return headers

    def result(self, reply: Reply, token: str) -> Any:
        """Lo que ha respondido la operación: un JSON, un texto o, si no hay cuerpo, None."""
        if not reply.body:
            return None
        if not reply.media_type or is_json(reply.media_type):
            data = read_json(reply.body, token)
            check_sendable(data, "La respuesta del backend")
            return data
        # Una página que nadie esperaba suele ser un inicio de sesión, y no el resultado.
        is_stray_page = reply.media_type == "text/html" and "html" not in self.accept
        if is_stray_page or not is_text(reply.media_type):
            raise BridgeError(
                f"El backend respondió con {clip(reply.media_type)}, y se esperaba JSON o texto."
            )
        return hide(reply.body.decode(reply.encoding, "replace"), token, HIDDEN_TOKEN)

    def _given(self, values: Json, place: str) -> Iterator[tuple[Argument, Any]]:
        for name, argument in self.arguments.items():
            if argument.place == place and name in values:
                yield argument, values[name]

    def _filled_path(self, values: Json) -> str:
        texts = {each.name: _joined(each, value) for each, value in self._given(values, "path")}
        if "" in texts.values():
            raise BridgeError("Un argumento que va en la ruta no puede estar vacío.")
        # Al partir la ruta por sus huecos, los nombres quedan en las posiciones impares.
        pieces = PLACEHOLDER.split(self.path)
        return "".join(
            texts[piece] if position % 2 else quote(piece, safe="/%:@!$&'()*+,;=")
            for position, piece in enumerate(pieces)
        )

    def _query(self, values: Json) -> Iterator[str]:
        names = {each.name for each in self.arguments.values() if each.place == "query"}
        for argument, value in self._given(values, "query"):
            for name, text in _pairs(argument, value):
                if name != argument.name and name in names:
                    raise BridgeError(f"«{clip(name)}» es otro argumento: dalo por separado.")
                yield f"{quote(name, safe='')}={text}"


def is_json(media_type: str) -> bool:
    """Si ese tipo de contenido es JSON, o un comodín que lo incluye."""
    name = media_type.partition(";")[0].strip().lower()
    return name.endswith(("/json", "+json")) or name in ("*/*", "application/*")


def is_text(media_type: str) -> bool:
    """Si ese tipo de contenido es un texto que termina, y no un flujo de eventos."""
    name = media_type.partition(";")[0].strip().lower()
    is_textual = name.startswith("text/") or name.endswith(("xml", "yaml", "ndjson"))
    return is_textual and name != "text/event-stream"


def _pairs(argument: Argument, value: Any) -> list[tuple[str, str]]:
    """Los pares nombre=valor que ese argumento añade a la consulta."""
    if value is None or (value == [] and argument.style != "json"):
        return []
    if argument.style == "deepObject" and isinstance(value, dict):
        inner = {f"{argument.name}[{key}]": item for key, item in value.items()}
        return _each_pair(inner, "deepObject")
    if argument.style == "json" or not argument.explode:
        return [(argument.name, _joined(argument, value))]
    if isinstance(value, dict):
        return _each_pair(value, "form")
    items = value if isinstance(value, list) else [value]
    return [(argument.name, quote(_as_text(argument, item), safe="")) for item in items]


def _each_pair(fields: Json, style: str) -> list[tuple[str, str]]:
    pairs = []
    for name, value in fields.items():
        pairs += _pairs(Argument(name, "query", style, explode=True), value)
    return pairs


def _joined(argument: Argument, value: Any) -> str:
    """Un valor entero como un solo texto, ya escapado."""
    if argument.style == "json":
        return quote(json.dumps(value, ensure_ascii=False, separators=(",", ":")), safe="")
    if isinstance(value, dict) and argument.explode:
        value = [f"{key}={_as_text(argument, item)}" for key, item in value.items()]
    elif isinstance(value, dict):
        value = [part for pair in value.items() for part in pair]
    if not isinstance(value, list):
        return quote(_as_text(argument, value), safe="")
    separator = SEPARATORS[argument.style]
    texts = [_as_text(argument, item) for item in value]
    # Escaparlo no basta: casi todos los servidores deshacen el escape antes de partir la lista.
    if any(separator in text for text in texts):
        raise BridgeError(
            f"Un elemento de {clip(argument.name)} lleva «{separator}», que es lo que los separa."
        )
    return quote(separator.join(texts), safe=",")


def _as_text(argument: Argument, value: Any) -> str:
    if value is None or isinstance(value, list | dict):
        raise BridgeError(
            f"{clip(argument.name)} va en la URL, donde no cabe un null ni un valor anidado."
        )
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # Para JSON Schema, 5.0 es un entero. Para muchos servidores, no.
    return value if isinstance(value, str) else json.dumps(value)


def _check_destination(path: str, own: str, other_paths: Iterable[str]) -> None:
    """Mira la ruta sin escapes, porque así la ven FastAPI y otros al elegir la operación."""
    steps = re.split(r"[/\\]", path)
    if "." in steps or ".." in steps or steps.count("") > own.split("/").count(""):
        raise BridgeError(
            "No se envió la llamada: un argumento que va en la ruta no puede ser «.» ni «..», ni "
            "llevarlos entre barras, ni empezar o acabar por una barra."
        )
    for other in other_paths:
        is_more_specific = len(PLACEHOLDER.sub("", other)) > len(PLACEHOLDER.sub("", own))
        if is_more_specific and _fits(steps, other):
            raise BridgeError(
                f"No se envió la llamada: con ese valor iría a {clip(other)}, que es otra "
                "operación."
            )


def _fits(steps: list[str], template: str) -> bool:
    # Muchos servidores no distinguen las mayúsculas, ni una barra al final.
    patterns = PLACEHOLDER.sub("?*", template).lower().rstrip("/").split("/")
    given = "/".join(steps).lower().rstrip("/").split("/")
    return len(given) == len(patterns) and all(map(fnmatchcase, given, patterns))
