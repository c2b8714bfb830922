"""Revisa el JSON Schema de una herramienta y, con él, los argumentos de cada llamada."""

import copy
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError
from jsonschema.validators import extend, validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from lecciones.puente.contrato import BridgeError, clip

MAX_PROBLEMS = 5
# Si no se le da un registro, jsonschema descarga cualquier URL que encuentre en un $ref.
NO_DOWNLOADS: Registry[Any] = Registry()
# Un patrón como ^(\w+\s?)*$ puede tardar años con una frase corriente, y Python no deja
# interrumpirlo. El puente no ejecuta ninguno, ni las reglas cuyo resultado puede depender de uno.
NEED_PATTERNS = ("pattern", "patternProperties", "unevaluatedProperties", "not", "if", "contains")
JAVASCRIPT_ONLY = re.compile(r"\\[pPu]\{[^{}]*\}|(?<=\()\?<\w+>")


def subschemas(schema: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """El esquema y todos los que lleva dentro."""
    yield schema
    with suppress(AttributeError, TypeError):  # Si está roto, check_schema dirá dónde.
        for child in DRAFT202012.subresources_of(schema):
            if isinstance(child, dict):
                yield from subschemas(child)


def tidy_schema(schema: Any) -> Any:
    """Da una copia sin los descuidos que no dejan dudas: omitir "type" o escribir null."""
    if not isinstance(schema, dict | None):
        return schema
    tidy = copy.deepcopy(schema or {})
    for part in subschemas(tidy):
        # Muchos lenguajes escriben "description": null en vez de omitir el campo.
        for keyword, value in list(part.items()):
            if value is None and keyword not in ("const", "default"):
                del part[keyword]
    return {"type": "object", **tidy}


def is_pattern(text: Any) -> bool:
    """Si es una expresión regular, aunque use lo que tiene JavaScript y Python no, como \\p{L}."""
    try:
        re.compile(JAVASCRIPT_ONLY.sub("x", text))
    except (re.error, TypeError, OverflowError):
        return False
    return True


def check_schema(schema: Any, field: str = "inputSchema") -> None:
    """Rechaza un esquema roto: con uno solo, el SDK rechazaría la lista entera."""
    if not isinstance(schema, dict) or schema.get("type") != "object":
        raise BridgeError(f'Su {field} debe ser un objeto con "type": "object".')
    if not isinstance(schema.get("required", []), list):
        raise BridgeError(f'En su {field}, "required" debe ser una lista.')
    formats = FormatChecker(formats=())
    formats.checks("regex")(is_pattern)
    try:
        validator: Any = validator_for(schema, Draft202012Validator)
        validator.check_schema(schema, format_checker=formats)
        _follow_references(schema)
    except Exception as error:  # Ante un esquema roto, jsonschema lanza casi de todo.
        raise BridgeError(f"Su {field} {_schema_fault(error)}.") from None


def without_idle_nulls(schema: dict[str, Any], arguments: dict[str, Any]) -> dict[str, Any]:
    """Un modelo escribe null en lo que no quiere dar. Se quita, salvo si el esquema lo admite."""
    nulls = {name: None for name, value in arguments.items() if value is None}
    if not nulls:
        return arguments
    refused = {error.path[0] for error in _errors(schema, nulls, False) if error.path}
    return {name: value for name, value in arguments.items() if name not in refused}


def check_arguments(
    schema: dict[str, Any], arguments: dict[str, Any], with_patterns: bool = False
) -> None:
    """Rechaza unos argumentos que no cumplen el esquema. Los patrones son cosa del backend."""
    if faults := find_faults(schema, arguments, with_patterns):
        raise BridgeError(f"Argumentos no válidos: {faults}.")


def find_faults(schema: dict[str, Any], data: dict[str, Any], with_patterns: bool = False) -> str:
    """Dice en qué no cumplen el esquema esos datos, o da un texto vacío si lo cumplen."""
    errors = islice(_errors(schema, data, with_patterns), MAX_PROBLEMS)
    return "; ".join(dict.fromkeys(clip(_argument_fault(error)) for error in errors))


def _errors(
    schema: dict[str, Any], data: dict[str, Any], with_patterns: bool
) -> Iterator[ValidationError]:
    has_patterns = re.search(r'"pattern": "|"patternProperties": \{', json.dumps(schema))
    draft = validator_for(schema, Draft202012Validator)
    validator = _lenient(draft, skip_patterns=bool(has_patterns) and not with_patterns)
    rules = copy.deepcopy(schema)
    for part in subschemas(rules):
        part.pop("$schema", None)  # Al leerlo, jsonschema volvería a su validador de serie.
    try:
        yield from validator(rules, registry=NO_DOWNLOADS).iter_errors(data)
    except Exception as error:  # Hay defectos, como un $ref circular, que solo salen al usarlo.
        raise BridgeError(
            f"El esquema de la herramienta {_schema_fault(error)}. Corrige el backend."
        ) from None


@cache
def _lenient(draft: Any, skip_patterns: bool) -> Any:
    """El validador de esa versión de JSON Schema, con decimales exactos y con nullable."""
    checks = {**draft.VALIDATORS, "multipleOf": _multiple_of}
    if skip_patterns:
        checks |= dict.fromkeys(NEED_PATTERNS, _no_check)
        checks["additionalProperties"] = _additional_unless_patterned
        # Sin sus patrones, dos opciones de un oneOf podrían cumplirse a la vez.
        checks["oneOf"] = Draft202012Validator.VALIDATORS["anyOf"]
    lenient = {keyword: _unless_nullable(check) for keyword, check in checks.items()}
    return extend(draft, lenient)  # type: ignore[no-untyped-call]


def _no_check(validator: Any, rule: Any, value: Any, schema: Any) -> Any:
    return ()


def _additional_unless_patterned(validator: Any, rule: Any, value: Any, schema: Any) -> Any:
    if "patternProperties" in schema:
        return ()
    return Draft202012Validator.VALIDATORS["additionalProperties"](validator, rule, value, schema)


def _multiple_of(validator: Any, step: float, value: Any, schema: Any) -> Iterator[ValidationError]:
    # En coma flotante, 19.99 / 0.01 da 1998.9999999999998. Con fracciones da 1999.
    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError("multipleOf")


def _unless_nullable(check: Callable[..., Any]) -> Callable[..., Any]:
    # Con "nullable": true, OpenAPI 3.0 dice que null vale. JSON Schema no conoce esa palabra.
    def lenient_check(validator: Any, rule: Any, value: Any, schema: dict[str, Any]) -> Any:
        if value is None and schema.get("nullable") is True:
            return ()
        return check(validator, rule, value, schema)

    return lenient_check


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
        fault = f"{where} solo admite estos campos: {', '.join(known) or 'ninguno'}"
        if "patternProperties" in schema:
            return fault
        return f"{fault} (sobra {', '.join(key for key in given if key not in known)})"
    if error.context:  # De «esto o null», lo que ayuda es saber en qué falla «esto».
        options = [each for each in error.context if each.validator_value != "null"]
        if len({tuple(each.relative_schema_path)[:1] for each in options}) == 1:
            return _argument_fault(options[0])
    if error.validator is None:
        return f"{where} lleva un valor que el esquema prohíbe"
    return f"{where} no cumple «{error.validator}: {clip(rule)}»"
