"""Pasa los esquemas de una descripción OpenAPI a un JSON Schema que se entiende por sí solo."""

from typing import Any

from lecciones.puente.esquemas import is_pattern
from lecciones.puente.openapi import Description, Json, portable

NULL = {"type": "null"}
# Solo se copian las palabras conocidas. Las demás (xml, discriminator, $id…) confunden a los hosts.
PLAIN_WORDS = {
    *("type", "description", "format", "default", "enum", "const", "deprecated"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "minItems", "maxItems", "uniqueItems"),
    *("required", "dependentRequired", "minProperties", "maxProperties"),
}
ONE_SCHEMA = {"items", "additionalProperties", "propertyNames"}
SCHEMA_LISTS = {"allOf", "anyOf", "oneOf", "prefixItems"}
SCHEMA_MAPS = {"properties", "patternProperties"}


class Translator:
    """Traduce los esquemas de una operación, y reúne aquellos a los que remiten con $ref."""

    def __init__(self, description: Description) -> None:
        self._description = description
        self._names: dict[str, str] = {}
        self._pending: list[str] = []

    def argument(self, schema: Any) -> Json:
        """El esquema de un argumento, con su tipo a la vista y no detrás de un $ref."""
        translated = self._translate(self._description.resolve(schema))
        if isinstance(translated, dict):
            return translated
        return {} if translated else {"not": {}}

    def definitions(self) -> Json:
        """El $defs de lo traducido. Cada esquema va una vez, aunque se contenga a sí mismo."""
        definitions = {}
        while self._pending:
            reference = self._pending.pop()
            target = self._description.resolve({"$ref": reference})
            definitions[self._names[reference]] = self._translate(target)
        return definitions

    def without_null(self, schema: Any) -> Any:
        """De «esto o null», que es como FastAPI escribe lo opcional, deja solo «esto»."""
        schema = self._description.resolve(schema)
        if not isinstance(schema, dict):
            return schema
        plain = {word: value for word, value in schema.items() if word != "nullable"}
        options = [option for option in plain.get("anyOf", []) if option != NULL]
        if len(options) != 1:
            return plain
        del plain["anyOf"]
        return {**self._description.resolve(options[0]), **plain}

    def fields(self, schema: Any) -> Json | None:
        """Los campos de un objeto, con los que hereda por allOf. None si no son una lista fija."""
        parts = self._parts(self.without_null(schema))
        properties: Json = {}
        for part in parts:
            has_variants = part.keys() & {"anyOf", "oneOf", "patternProperties"}
            if has_variants or part.get("type") not in (None, "object", ["object", "null"]):
                return None
            for name, field in (part.get("properties") or {}).items():
                is_inherited = name in properties
                properties[name] = {"allOf": [properties[name], field]} if is_inherited else field
        required = [name for part in parts for name in _required(part)]
        if not properties or not properties.keys() >= set(required):
            return None
        extras = [part["additionalProperties"] for part in parts if "additionalProperties" in part]
        return self._writable(
            {
                "properties": properties,
                "required": required,
                "additionalProperties": extras[0] if extras and False not in extras else False,
            }
        )

    def _parts(self, schema: Any) -> list[Json]:
        pending = [schema]
        parts: list[Json] = []
        while pending:
            part = self._description.resolve(pending.pop(0))
            if isinstance(part, dict) and part not in parts:
                parts.append(part)
                pending += part.get("allOf", [])
        return parts

    def _writable(self, schema: Json) -> Json:
        """Quita los campos readOnly, como un id: los pone el servidor, y no hay que enviarlos."""
        read_only = {
            name
            for part in self._parts(schema)
            for name, field in (part.get("properties") or {}).items()
            if any(piece.get("readOnly") for piece in self._parts(field))
        }
        writable = dict(schema)
        writable.pop("required", None)
        if required := [name for name in _required(schema) if name not in read_only]:
            writable["required"] = required
        if properties := schema.get("properties"):
            kept = [name for name in properties if name not in read_only]
            writable["properties"] = {name: properties[name] for name in kept}
        return writable

    def _translate(self, schema: Any) -> Any:
        if isinstance(schema, bool):
            return schema
        translated: Json = {}
        for word, value in self._writable(schema).items():
            if value is not None or word == "const":
                translated |= self._keyword(word, value)
        # Las variantes de un oneOf suelen solaparse, y el backend las distingue por otros medios.
        if "oneOf" in translated and "anyOf" not in translated:
            translated["anyOf"] = translated.pop("oneOf")
        _update_limits(translated)
        return _or_null(translated) if schema.get("nullable") is True else translated

    def _keyword(self, word: str, value: Any) -> Json:
        if word == "$ref":
            return {word: f"#/$defs/{self._name_for(value)}"}
        if word in ONE_SCHEMA:
            return {word: self._translate(value)}
        if word in SCHEMA_LISTS:
            return {word: [self._translate(item) for item in value]}
        if word in SCHEMA_MAPS:
            return {word: {name: self._translate(item) for name, item in value.items()}}
        if word == "example" and isinstance(value, str | int | float):
            return {"examples": [value]}
        if word == "pattern" and not is_pattern(value):
            return {}  # Está escrito para otro lenguaje, y lo comprobará el backend.
        return {word: value} if word in PLAIN_WORDS else {}

    def _name_for(self, reference: str) -> str:
        if reference not in self._names:
            name = portable(reference.removeprefix("#/components/schemas/")) or "_"
            while name in self._names.values():
                name += "_"
            self._names[reference] = name
            self._pending.append(reference)
        return self._names[reference]


def _required(schema: Json) -> list[str]:
    names = schema.get("required")
    # Hay generadores que escriben "required": true dentro del propio campo.
    return list(dict.fromkeys(names)) if isinstance(names, list) else []


def _update_limits(schema: Json) -> None:
    """En OpenAPI 3.0, exclusiveMinimum es un sí o un no. En JSON Schema es el propio límite."""
    for limit, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if not isinstance(schema.get(exclusive), bool):
            continue
        is_exclusive = schema.pop(exclusive)
        if is_exclusive and limit in schema:
            schema[exclusive] = schema.pop(limit)


def _or_null(schema: Json) -> Json:
    about = {word: value for word, value in schema.items() if word in ("description", "default")}
    rules = {word: value for word, value in schema.items() if word not in about}
    return {"anyOf": [rules, NULL], **about}
