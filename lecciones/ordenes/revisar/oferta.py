"""Qué se pierde de lo que ofrece un servidor, y qué puede rechazar algún cliente."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator, SchemaError, validators

LISTS = ("tools", "prompts", "resources", "resource_templates")
Offer = dict[str, list[Any]]  # Lo que trae cada una de esas listas.
MAX_CHARACTERS = 50_000
TYPE_KEYS = {"type", "anyOf", "oneOf", "allOf", "$ref"}
IMPORT = re.compile(r"(?m)^ *(?:from|import) (\w+)")
TOOL = re.compile(r"(?m)^@[\w.]+\.tool\((?:annotations=\w+)?\)\n(?:async )?def (\w+)")


class Finding(NamedTuple):
    cause: str
    cure: str
    words: str = ""  # Lo que dijo el servidor.
    fault: bool = True


advice = partial(Finding, fault=False)


def _flaws(tool: Any) -> Iterator[tuple[str, str, str]]:
    """Cada defecto de una herramienta: cuál es, qué hacer y dónde está."""
    name, schema = tool.name, tool.input_schema
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        yield "Algún cliente rechaza el nombre", "Usa hasta 64 letras ASCII, cifras, _ o -.", name
    if not tool.description:
        yield "Sin descripción", "Di al modelo cuándo usarla. En Python, en su docstring.", name
    if schema.keys() & {"anyOf", "oneOf", "allOf"}:
        yield "Algún cliente rechaza el esquema", "Saca anyOf, oneOf y allOf de su raíz.", name
    try:
        validators.validator_for(schema, Draft202012Validator).check_schema(schema)
    except SchemaError as error:
        yield "El esquema no es válido", "Corrígelo.", f"{name} ({error.message})"
        return
    for argument, rules in schema.get("properties", {}).items():
        keys, where = set(rules) if isinstance(rules, dict) else set(), f"{name}.{argument}"
        if not keys & TYPE_KEYS:
            yield "Argumentos sin tipo", "Anota su tipo: sin él, Gemini los rechaza.", where
        if not keys & {"description", "$ref"}:
            cure = 'En Python, escribe Annotated[tipo, Field(description="...")].'
            yield "Argumentos sin descripción", cure, where


def review_offer(offer: Offer, stderr: str) -> Iterator[Finding]:
    tools = offer["tools"]
    if not any(offer.values()):
        cure = "Pon @mcp.tool() sobre cada función, antes de arrancar ese mismo servidor."
        yield Finding("No ofrece ninguna herramienta, recurso ni prompt.", cure)
    repeated = [name for name, times in Counter(tool.name for tool in tools).items() if times > 1]
    # El SDK de Python descarta la repetición, y solo lo dice en su registro.
    for name in repeated + re.findall(r"(?:Tool|Prompt|Resource) already exists:\s+(\S+)", stderr):
        yield Finding(f"{name} está repetido, y el modelo solo verá uno.", "Cambia un nombre.")
    flaws = sorted(flaw for tool in tools for flaw in _flaws(tool))
    for (flaw, cure), same in groupby(flaws, key=lambda each: each[:2]):
        yield advice(f"{flaw}: {', '.join(where for _, _, where in same)}.", cure)
    size = sum(len(tool.model_dump_json(exclude_none=True)) for tool in tools)
    if size > MAX_CHARACTERS:
        cure = "El modelo la lee en cada conversación: deja menos herramientas, o más breves."
        yield advice(f"La lista de herramientas ocupa {size} caracteres.", cure)
    if offer["resource_templates"] and not offer["resources"] and not tools:
        yield advice("Claude no muestra las plantillas de recursos.", "Añade una herramienta.")


def review_source(file: Path) -> Iterator[Finding]:
    """run() no vuelve mientras sirve: lo que el archivo define debajo no llega a existir."""
    try:
        statements = ast.parse(file.read_bytes()).body
    except (SyntaxError, ValueError, OSError):  # El servidor puede usar un Python más nuevo.
        return
    registers = r"(\w+)\.(?:add_)?(?:tool|prompt|resource)\b"
    servers = re.findall(registers, "\n".join(map(ast.unparse, statements)))
    starters = {f"{name}.{run}" for name in ["mcp", *servers] for run in ("run", "run_stdio_async")}
    used: set[str] = set()
    running = 0
    for node in statements:
        name = getattr(node, "name", "esa parte")  # Solo lo tienen las funciones y las clases.
        calls = {ast.unparse(call.func) for call in ast.walk(node) if isinstance(call, ast.Call)}
        if running and (name in used or re.search(rf"(?m)^@?{registers}", ast.unparse(node))):
            cause = f"La línea {node.lineno} de {file.name} no se ejecuta: va después de run()."
            yield Finding(cause, f"Pon {name} antes del if __name__ o del run() (línea {running}).")
        elif not running:
            used |= {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            if calls & starters and hasattr(node, "name"):
                starters.add(name)
            elif calls & starters:
                running = node.lineno


def review_split(file: Path, offered: set[str]) -> Iterator[Finding]:
    """Importar el archivo que está en marcha lo ejecuta otra vez, y crea un segundo servidor."""
    with suppress(OSError):
        imported = IMPORT.findall(file.read_text("utf-8", "replace"))
        for other in file.parent.glob("*.py"):
            code = other.read_text("utf-8", "replace") if other.stem in imported else ""
            lost = ", ".join(name for name in TOOL.findall(code) if name not in offered)
            if lost and other != file and file.stem in IMPORT.findall(code):
                cause = f"No ofrece {lost}, de {other.name}: ese archivo importa {file.name}."
                yield Finding(cause, f"Quita ese import y pon las herramientas en {file.name}.")
