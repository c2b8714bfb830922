"""Qué se pierde de lo que ofrece un servidor, y qué puede rechazar algún cliente."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, validators
from mcp.types import Tool

from lecciones.ordenes.revisar.informe import Finding, advice, fact, fault

# Las listas que se le piden a un servidor, y cómo se llaman en el informe.
LISTS = {
    "tools": "Herramientas",
    "prompts": "Prompts",
    "resources": "Recursos",
    "resource_templates": "Plantillas",
}
Offer = dict[str, list[Any]]  # Lo que trae cada una de esas listas.
Schema = dict[str, Any]
Flaw = tuple[str, str]  # Qué pasa y qué hacer.

MAX_CHARACTERS = 50_000
MAX_TOOLS = 128
MAX_NAME = 64
USUAL_SERVER_NAME = "mi-servidor"  # Para medir el prefijo cuando no se sabe el nombre de verdad.
TYPE_KEYS = {"type", "anyOf", "oneOf", "allOf", "$ref"}
COMBINERS = ("anyOf", "oneOf", "allOf")

BAD_NAME = ("Algún cliente rechaza el nombre", "Usa hasta 64 letras ASCII, cifras, _ o -.")
LONG_NAME = (
    "Nombres demasiado largos",
    "Acórtalos: el cliente les pone delante mcp__SERVIDOR__, y el total no puede pasar de 64.",
)
NO_DESCRIPTION = ("Sin descripción", "Di al modelo cuándo usarla. En Python, en su docstring.")
COMBINED_ROOT = ("Algún cliente rechaza el esquema", "Saca anyOf, oneOf y allOf de su raíz.")
INVALID_SCHEMA = ("El esquema no es válido", "Corrígelo.")
BAD_ARGUMENT_NAME = (
    "Argumentos con un nombre que algunos modelos rechazan",
    "La API de Anthropic rechaza entonces todas las peticiones. Usa hasta 64 letras ASCII, cifras, "
    "_, . o -: anio en vez de año.",
)
UNTYPED = ("Argumentos sin tipo", "Anota su tipo: sin él, Gemini los rechaza.")
UNDESCRIBED = (
    "Argumentos sin descripción",
    'En Python, escribe Annotated[tipo, Field(description="...")].',
)
NO_ITEMS = (
    "Listas que no dicen qué contienen",
    'VS Code rechaza un array sin "items". En Python, escribe list[str] o el tipo que sea.',
)
ENUM_NOT_TEXT = (
    "Opciones (enum) que no son textos",
    'Gemini las rechaza. Usa textos, como Literal["1", "2"], o un entero con mínimo y máximo.',
)
FROZEN_DEFAULT = (
    "Valores por defecto que parecen calculados al arrancar",
    "Un valor como date.today() no cambia mientras el servidor siga en marcha. Pon None, y "
    "calcúlalo dentro de la función.",
)


def describe(offer: Offer) -> Iterator[Finding]:
    """Una línea por cada lista que trae algo."""
    for name, title in LISTS.items():
        if items := offer[name]:
            yield fact(f"{title} ({len(items)}): {', '.join(item.name for item in items)}")


def review_offer(offer: Offer, stderr: str = "") -> Iterator[Finding]:
    """Lo que se ve al mirar las listas en conjunto."""
    tools = offer["tools"]
    counts = Counter(tool.name for tool in tools)
    repeated = [name for name, times in counts.items() if times > 1]
    # El SDK de Python descarta la repetición, y solo lo dice en su registro.
    repeated += re.findall(r"(?:Tool|Prompt|Resource) already exists:\s+(\S+)", stderr)
    for name in repeated:
        yield fault(f"{name} está repetido, y el modelo solo verá uno.", "Cambia un nombre.")
    if warnings := re.findall(r"(?m)^Aviso: (.*\S)", stderr):
        yield advice(
            "El servidor da algún aviso, que tu asistente no te mostrará.", " ".join(warnings[:5])
        )
    if len(tools) > MAX_TOOLS:
        cure = f"VS Code y la API de OpenAI admiten {MAX_TOOLS} entre todos tus servidores."
        yield advice(f"Ofrece {len(tools)} herramientas.", f"{cure} Deja menos.")
    size = sum(len(tool.model_dump_json(exclude_none=True)) for tool in tools)
    if size > MAX_CHARACTERS:
        cure = "El modelo la lee en cada conversación: deja menos herramientas, o más breves."
        yield advice(f"La lista de herramientas ocupa {size} caracteres.", cure)
    if offer["resource_templates"] and not offer["resources"] and not tools:
        yield advice("Claude no muestra las plantillas de recursos.", "Añade una herramienta.")


def review_tools(tools: list[Tool], again: list[Tool], server_name: str = "") -> Iterator[Finding]:
    """Un consejo por cada clase de defecto. `again` son las herramientas de otro arranque."""
    prefix = f"mcp__{server_name or USUAL_SERVER_NAME}__"
    twins = {tool.name: tool for tool in again}
    places: dict[Flaw, list[str]] = {}
    for tool in tools:
        for flaw in _tool_flaws(tool, prefix):
            places.setdefault(flaw, []).append(tool.name)
        for flaw, place in _schema_flaws(tool, twins.get(tool.name, tool)):
            places.setdefault(flaw, []).append(place)
    for (problem, cure), where in places.items():
        yield advice(f"{problem}: {', '.join(where)}.", cure)


def _tool_flaws(tool: Tool, prefix: str) -> Iterator[Flaw]:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", tool.name):
        yield BAD_NAME
    elif len(prefix + tool.name) > MAX_NAME:
        yield LONG_NAME
    if not tool.description:
        yield NO_DESCRIPTION
    if tool.input_schema.keys() & COMBINERS:
        yield COMBINED_ROOT


def _schema_flaws(tool: Tool, twin: Tool) -> Iterator[tuple[Flaw, str]]:
    """Cada defecto de los argumentos de una herramienta, y dónde está."""
    schema = tool.input_schema
    try:
        validators.validator_for(schema, Draft202012Validator).check_schema(schema)
    except SchemaError as error:
        yield INVALID_SCHEMA, f"{tool.name} ({error.message})"
        return
    twin_arguments = _members(twin.input_schema, "properties")
    for name, rules in _members(schema, "properties").items():
        for flaw in _argument_flaws(name, rules, twin_arguments.get(name, rules)):
            yield flaw, f"{tool.name}.{name}"
    for name, rules in _members(schema, "$defs").items():  # Los tipos que citan los argumentos.
        for flaw in _nested_flaws(rules):
            yield flaw, f"{tool.name} ({name})"


def _argument_flaws(name: str, rules: Schema, twin: Schema) -> Iterator[Flaw]:
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", name):
        yield BAD_ARGUMENT_NAME
    if not rules.keys() & TYPE_KEYS:
        yield UNTYPED
    if not rules.keys() & {"description", "$ref"}:
        yield UNDESCRIBED
    default = rules.get("default")
    if default != twin.get("default") or _is_today(str(default)):
        yield FROZEN_DEFAULT
    yield from _nested_flaws(rules)


def _nested_flaws(rules: Schema) -> Iterator[Flaw]:
    """Lo que un cliente rechaza a cualquier profundidad."""
    parts = list(_with_parts(rules))
    if any("array" in str(part.get("type")) and "items" not in part for part in parts):
        yield NO_ITEMS
    options = [option for part in parts for option in _as_list(part.get("enum"))]
    if any(isinstance(option, int | float) for option in options):
        yield ENUM_NOT_TEXT


def _with_parts(schema: object) -> Iterator[Schema]:
    """Un esquema y todos los que lleva dentro."""
    if not isinstance(schema, dict):
        return
    yield schema
    inner = list(_members(schema, "properties").values())
    for key in ("items", "prefixItems", "additionalProperties", *COMBINERS):
        inner += _as_list(schema.get(key))
    for part in inner:
        yield from _with_parts(part)


def _members(schema: Schema, key: str) -> dict[str, Schema]:
    """Los esquemas con nombre que hay bajo esa clave. Uno puede ser solo `true`, sin reglas."""
    members = schema.get(key)
    if not isinstance(members, dict):
        return {}
    return {name: rules if isinstance(rules, dict) else {} for name, rules in members.items()}


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_today(text: str) -> bool:
    """Si el texto es el día, el mes o el año de hoy, aquí o en UTC."""
    for day in (date.today(), datetime.now(UTC).date()):
        if text.startswith((f"{day:%Y-%m-%d}", f"{day:%d/%m/%Y}")):
            return True
        if text in (f"{day:%Y-%m}", f"{day:%Y}"):
            return True
    return False
