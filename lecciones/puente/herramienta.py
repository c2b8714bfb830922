"""Una herramienta del backend, y cómo se lee de una entrada de GET /tools."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lecciones.puente.contrato import NAME_PATTERN, NAME_RULE, BridgeError, check_sendable
from lecciones.puente.esquemas import check_schema, subschemas, tidy_schema
from lecciones.puente.ruta import Route

ANNOTATION_TYPES = {
    "title": str,
    "readOnlyHint": bool,
    "destructiveHint": bool,
    "idempotentHint": bool,
    "openWorldHint": bool,
}


@dataclass(frozen=True)
class BackendTool:
    """Una herramienta ya revisada. Solo tiene `route` si sale de una descripción OpenAPI."""

    name: str
    description: str | None
    schema: dict[str, Any]
    title: str | None = None
    annotations: dict[str, Any] | None = None
    output_schema: dict[str, Any] | None = None
    route: Route | None = None


def parse_tool(entry: object) -> BackendTool:
    """Revisa una entrada de /tools. Si no se puede ofrecer, el error dice por qué."""
    if not isinstance(entry, dict):
        raise BridgeError("Debe ser un objeto con name, description e inputSchema.")
    check_sendable(entry, "Su definición")
    name = entry.get("name")
    description = entry.get("description")
    if not isinstance(name, str) or not NAME_PATTERN.match(name):
        raise BridgeError(f"Su name debe tener {NAME_RULE}.")
    if not isinstance(description, str | None):
        raise BridgeError("Su description debe ser texto.")
    if "inputSchema" not in entry:
        raise BridgeError('Le falta inputSchema. Sin argumentos, basta {"type": "object"}.')
    schema = tidy_schema(entry["inputSchema"])
    check_schema(schema)
    return BackendTool(
        name,
        description,
        schema,
        title=_optional(entry, "title", _title),
        annotations=_optional(entry, "annotations", _annotations),
        output_schema=_optional(entry, "outputSchema", _output_schema),
    )


def warn(message: str) -> None:
    """Avisa a la persona por stderr, que el cliente guarda en su registro."""
    print(f"Aviso: {message}", file=sys.stderr)


def _optional(entry: dict[str, Any], key: str, read: Callable[[Any], Any]) -> Any:
    """Un campo opcional mal escrito se queda fuera, pero la herramienta sigue sirviendo."""
    if entry.get(key) is None:
        return None
    try:
        return read(entry[key])
    except BridgeError as error:
        warn(f"se ofrece «{entry['name']}» sin su {key}. {error}")
        return None


def _title(title: Any) -> str:
    if not isinstance(title, str):
        raise BridgeError("Debe ser texto.")
    return title


def _annotations(annotations: Any) -> dict[str, Any]:
    if not isinstance(annotations, dict):
        raise BridgeError("Debe ser un objeto.")
    known = {key: annotations[key] for key in ANNOTATION_TYPES if annotations.get(key) is not None}
    if not all(isinstance(value, ANNOTATION_TYPES[key]) for key, value in known.items()):
        raise BridgeError("Su title debe ser texto, y lo demás, true o false.")
    return known


def _output_schema(given: Any) -> dict[str, Any]:
    """El cliente recibe {"result": …}. Si el esquema describe solo el valor, se envuelve igual."""
    schema: dict[str, Any] = tidy_schema(given)
    if not isinstance(schema, dict) or not isinstance(schema.get("properties", {}), dict):
        raise BridgeError("No es un JSON Schema válido.")
    says_nothing = schema == {"type": "object"}
    if not says_nothing and "result" not in schema.get("properties", {}):
        if "type" not in given:
            del schema["type"]
        schema = _wrapped(schema)
    check_schema(schema, "outputSchema")
    return schema


def _wrapped(schema: dict[str, Any]) -> dict[str, Any]:
    root = {word: schema.pop(word) for word in ("$schema", "$id") if word in schema}
    for part in subschemas(schema):
        reference = part.get("$ref")
        if isinstance(reference, str) and reference.partition("/")[0] == "#":
            part["$ref"] = "#/properties/result" + reference.removeprefix("#")
    return root | {"type": "object", "properties": {"result": schema}, "required": ["result"]}
