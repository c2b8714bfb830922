"""Convierte una operación de OpenAPI en una herramienta, y anota adónde va cada argumento."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from lecciones.puente.contrato import BridgeError, check_sendable, clip
from lecciones.puente.esquemas import check_schema
from lecciones.puente.herramienta import BackendTool
from lecciones.puente.openapi import MALFORMED, PLACEHOLDER, Description, Json, Operation, portable
from lecciones.puente.ruta import SEPARATORS, Argument, Route, is_json, is_text
from lecciones.puente.traduccion import Translator

WHOLE_BODY = "cuerpo"
MAX_ARGUMENT_NAME = 60
# OpenAPI manda ignorar estas cabeceras si aparecen como parámetros.
OWN_HEADERS = {"accept", "content-type", "authorization"}
READS = {"readOnlyHint": True, "destructiveHint": False, "idempotentHint": True}
REPLACES = {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": True}
ANNOTATIONS = {
    "GET": READS,
    "HEAD": READS,
    "OPTIONS": READS,
    "PUT": REPLACES,
    "DELETE": REPLACES,
    "PATCH": {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": False},
    # Un POST puede crear o borrar. Sin destructiveHint, el cliente supone lo peor.
    "POST": {"readOnlyHint": False, "idempotentHint": False},
}


def as_tool(description: Description, operation: Operation, has_token: bool) -> BackendTool:
    """La herramienta de esa operación. Si no se puede servir, el error dice por qué."""
    if operation.method not in ANNOTATIONS:
        raise BridgeError(f"El puente no envía peticiones {operation.method}.")
    try:
        builder = Builder(description, operation)
        route = builder.route(has_token)
        schema = builder.schema()
        text = _describe(operation)
    except MALFORMED:
        raise BridgeError("Está mal escrita en la descripción OpenAPI.") from None
    check_sendable([text, schema], "Su definición")
    check_schema(schema)
    annotations = ANNOTATIONS[operation.method]
    return BackendTool(operation.name, text, schema, annotations=annotations, route=route)


class Builder:
    """Reúne los argumentos de una operación: primero los de la URL, y después los del cuerpo."""

    def __init__(self, description: Description, operation: Operation) -> None:
        self._description = description
        self._operation = operation
        self._translator = Translator(description)
        self._arguments: dict[str, Argument] = {}
        self._properties: Json = {}
        self._required: list[str] = []
        self._extras: Json | bool = False

    def route(self, has_token: bool) -> Route:
        """Recorre la operación y dice cómo se hace su petición."""
        operation = self._operation
        if not operation.path.startswith("/") or {"?", "#"} & set(operation.path):
            raise BridgeError("Su ruta debe empezar por «/» y no llevar «?» ni «#».")
        token_header = self._description.token_header(operation) if has_token else None
        supplied = OWN_HEADERS | {token_header[0].lower()} if token_header else OWN_HEADERS
        for parameter in self._parameters():
            self._add_parameter(parameter, supplied)
        body = self._description.resolve(operation.details.get("requestBody") or {})
        body_type = self._add_body(body)
        return Route(
            method=operation.method,
            base=quote(self._description.base_path(operation), safe="/%:@"),
            path=operation.path,
            arguments=self._arguments,
            body_type=body_type,
            needs_body=bool(body_type and body.get("required")),
            accept=self._accept(),
            token_header=token_header,
        )

    def schema(self) -> Json:
        """El inputSchema de los argumentos que ha encontrado route()."""
        schema = {
            "type": "object",
            "properties": self._properties,
            "required": self._required,
            "additionalProperties": self._extras,
        }
        definitions = self._translator.definitions()
        return schema | {"$defs": definitions} if definitions else schema

    def _parameters(self) -> Iterable[Json]:
        # Un hueco de la ruta es un argumento aunque nadie lo declare.
        parameters = {
            ("path", name): {"in": "path", "name": name, "schema": {"type": "string"}}
            for name in PLACEHOLDER.findall(self._operation.path)
        }
        for owner in (self._operation.shared, self._operation.details):
            for parameter in map(self._description.resolve, owner.get("parameters") or []):
                key = (parameter["in"], parameter["name"])
                if parameter["in"] != "path" or key in parameters:
                    parameters[key] = parameter
        return parameters.values()

    def _add_parameter(self, parameter: Json, supplied_headers: set[str]) -> None:
        place = parameter["in"]
        name = parameter["name"]
        is_required = place == "path" or bool(parameter.get("required"))
        if place not in ("path", "query"):
            if is_required and name.lower() not in supplied_headers:
                raise BridgeError(
                    f"Exige «{clip(name)}» en {clip(place)}, y el puente solo rellena la ruta, "
                    "la consulta y el cuerpo."
                )
            return
        style = parameter.get("style", "simple" if place == "path" else "form")
        if style not in SEPARATORS or (place == "path" and style != "simple"):
            raise BridgeError(f"El puente no escribe «{clip(name)}» con el estilo {clip(style)}.")
        explode = parameter.get("explode", style == "form")
        schema = parameter.get("schema", {})
        if content := parameter.get("content"):
            style = "json"
            schema = content[_json_type(content, f"«{clip(name)}»")].get("schema", {})
        # En una URL no existe null: lo que no se quiere dar, se omite.
        schema = _described(self._translator.without_null(schema), parameter)
        self._add(Argument(name, place, style, explode), schema, is_required)

    def _add_body(self, body: Json) -> str:
        content = body.get("content")
        if not content:
            return ""
        media_type = _json_type(content, "Su cuerpo")
        schema = (content[media_type] or {}).get("schema", {})
        is_required = bool(body.get("required"))
        fields = self._translator.fields(schema)
        if fields is None or self._arguments.keys() & map(portable, fields["properties"]):
            self._add(Argument(WHOLE_BODY, "body"), _described(schema, body), is_required)
        else:
            required = fields.get("required", []) if is_required else []
            for name, field in fields["properties"].items():
                self._add(Argument(name, "field"), field, name in required)
            if (extras := fields["additionalProperties"]) is not False:
                self._extras = self._translator.argument(extras) or True
        return "application/json" if "*" in media_type else media_type

    def _add(self, argument: Argument, schema: Any, is_required: bool) -> None:
        # Por un solo argumento llamado «año» o «filtro[texto]», hay modelos que lo rechazan todo.
        name = portable(argument.name)[:MAX_ARGUMENT_NAME] or "argumento"
        while name in self._arguments:
            name += "_"
        self._arguments[name] = argument
        self._properties[name] = self._translator.argument(schema)
        if is_required:
            self._required.append(name)

    def _accept(self) -> str:
        responses = self._operation.details.get("responses") or {}
        successes = [reply for status, reply in responses.items() if status.startswith("2")]
        # Una respuesta descrita en otro archivo no impide llamar a la operación.
        local = [reply for reply in successes if reply.get("$ref", "#").startswith("#")]
        contents = [self._description.resolve(reply).get("content") or {} for reply in local]
        offered = [media_type for content in contents for media_type in content]
        readable = [*filter(is_json, offered), *filter(is_text, offered)]
        if offered and not readable:
            raise BridgeError(f"Responde con {clip(offered[0])}, y solo se pasan JSON y texto.")
        return _as_header(readable[0]) if readable else "application/json"


def _json_type(content: Json, subject: str) -> str:
    types = sorted(filter(is_json, content), key=lambda name: name != "application/json")
    if not types:
        raise BridgeError(f"{subject} va en {clip(', '.join(content))}, y solo se envía JSON.")
    return _as_header(types[0])


def _as_header(media_type: str) -> str:
    if not (media_type.isascii() and media_type.isprintable()):
        raise BridgeError(f"«{clip(media_type)}» no es un tipo de contenido válido.")
    return media_type


def _described(schema: Any, owner: Json) -> Any:
    if isinstance(schema, dict) and owner.get("description"):
        return schema | {"description": owner["description"]}
    return schema


def _describe(operation: Operation) -> str:
    details = operation.details
    parts = [details.get("summary"), details.get("description")]
    if details.get("deprecated"):
        parts.append("La API la da por obsoleta.")
    parts.append(f"Hace la petición {operation.method} {operation.path}.")
    return "\n".join(dict.fromkeys(part.strip() for part in parts if part))
