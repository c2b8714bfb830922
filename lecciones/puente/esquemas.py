"""Revisa el JSON Schema de una herramienta y, con él, los argumentos de cada llamada."""

from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError
from jsonschema.validators import validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from lecciones.puente.contrato import BridgeError, clip

MAX_PROBLEMS = 5
# Si no se le da un registro, jsonschema descarga cualquier URL que encuentre en un $ref.
NO_DOWNLOADS: Registry[Any] = Registry()


def check_schema(schema: Any) -> None:
    # Con un solo esquema que no cumpla esto, el SDK rechaza la lista entera.
    if not isinstance(schema, dict) or schema.get("type") != "object":
        raise BridgeError('Su inputSchema debe ser un objeto con "type": "object".')
    if not isinstance(schema.get("required", []), list):
        raise BridgeError('En su inputSchema, "required" debe ser una lista.')
    try:
        validator_for(schema, Draft202012Validator).check_schema(schema)
        _follow_references(schema)
    except Exception as error:  # Ante un esquema roto, jsonschema lanza casi de todo.
        raise BridgeError(f"Su inputSchema {_schema_fault(error)}.") from None


def check_arguments(schema: dict[str, Any], arguments: dict[str, Any]) -> None:
    validator = validator_for(schema, Draft202012Validator)(schema, registry=NO_DOWNLOADS)
    try:
        errors = list(islice(validator.iter_errors(arguments), MAX_PROBLEMS))
    except Exception as error:  # Hay defectos, como un $ref circular, que solo salen al usarlo.
        raise BridgeError(
            f"No se envió la llamada: el inputSchema {_schema_fault(error)}. Corrige el backend."
        ) from None
    if errors:
        problems = dict.fromkeys(clip(_argument_fault(error)) for error in errors)
        raise BridgeError(f"Argumentos no válidos: {'; '.join(problems)}.")


def _follow_references(schema: dict[str, Any]) -> None:
    root = Resource.from_contents(schema, default_specification=DRAFT202012)
    pending = [(root, NO_DOWNLOADS.resolver_with_root(root))]
    while pending:
        resource, resolver = pending.pop()
        for keyword in ("$ref", "$dynamicRef"):
            if keyword in resource.contents:
                resolver.lookup(resource.contents[keyword])
        for child in resource.subresources():
            if isinstance(child.contents, dict):  # También llegan true, false y listas de nombres.
                pending.append((child, resolver.in_subresource(child)))


def _schema_fault(error: Exception) -> str:
    if isinstance(error, Unresolvable):
        return f"tiene un $ref a «{clip(error.ref)}», que no está dentro del propio esquema"
    if isinstance(error, SchemaError):
        return f"no es un JSON Schema válido en {clip(error.json_path)}"
    return "no es un JSON Schema válido"


def _argument_fault(error: ValidationError) -> str:
    # Los mensajes de jsonschema están en inglés y repiten el valor entero, por largo que sea.
    path = [str(step) for step in error.absolute_path]
    where = ".".join(path) or "la llamada"
    rule: Any = error.validator_value
    given: Any = error.instance
    schema: Any = error.schema
    if error.validator == "required" and isinstance(rule, list):
        return "falta " + ", ".join(".".join([*path, key]) for key in rule if key not in given)
    if error.validator == "additionalProperties":
        known = [*schema.get("properties", {}), *schema.get("patternProperties", {})]
        return f"{where} solo admite estos campos: {', '.join(known) or 'ninguno'}"
    if error.validator is None:
        return f"{where} lleva un valor que el esquema prohíbe"
    return f"{where} no cumple «{error.validator}: {clip(rule)}»"
