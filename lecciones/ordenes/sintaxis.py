"""Lee el archivo de ajustes de un cliente igual que él: como JSON, más o menos estricto, o TOML."""

import json
import re
import tomllib
from dataclasses import dataclass
from typing import Any

BOM = "\ufeff"  # Una marca invisible que algunos editores de Windows ponen al principio.
# Los textos entre comillas se buscan también, para saltarlos: en "http://x" no hay un comentario.
STRING = r'"(?:[^"\\\n]|\\.)*+"?'
STRING_OR_COMMENT = re.compile(STRING + r"|//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)")
STRING_OR_LAST_COMMA = re.compile(STRING + r"|,(?=\s*+[}\]])")


@dataclass(frozen=True)
class Syntax:
    """Lo que un cliente admite en su archivo."""

    name: str
    comments: bool = False
    trailing_commas: bool = False  # Una coma después del último elemento.
    bom: bool = False


JSON = Syntax("JSON")
JSON_WITH_COMMENTS = Syntax("JSON", comments=True)
LOOSE_JSON = Syntax("JSON", comments=True, trailing_commas=True, bom=True)
TOML = Syntax("TOML", comments=True, trailing_commas=True, bom=True)


class BrokenFile(Exception):
    """El texto no cumple la sintaxis. `reason` es lo que dice Python, en inglés."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(f"línea {line}: {reason}")
        self.line = line
        self.reason = reason


def _blank(found: re.Match[str]) -> str:
    text = found[0]
    return text if text.startswith('"') else re.sub(r"[^\r\n]", " ", text)


def without_comments(text: str) -> str:
    """Cambia cada comentario de un JSON por espacios, así que nada cambia de sitio."""
    return STRING_OR_COMMENT.sub(_blank, text)


def strict_json(text: str, syntax: Syntax) -> str:
    """Cambia por espacios lo que ese cliente admite y el JSON estricto no."""
    if syntax.bom and text.startswith(BOM):
        text = " " + text[1:]
    if syntax.comments:
        text = without_comments(text)
    if syntax.trailing_commas:
        text = STRING_OR_LAST_COMMA.sub(_blank, text)
    return text


def parse(text: str, syntax: Syntax) -> dict[str, Any]:
    """Los ajustes que hay en ese texto, o BrokenFile. Un archivo vacío no tiene ninguno."""
    try:
        return _parse_toml(text) if syntax == TOML else _parse_json(strict_json(text, syntax))
    except (RecursionError, ValueError) as error:  # Miles de niveles, o un número sin fin.
        raise BrokenFile(1, str(error)) from None


def _parse_json(text: str) -> dict[str, Any]:
    try:
        settings = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise BrokenFile(error.lineno, error.msg) from None
    if not isinstance(settings, dict):
        raise BrokenFile(1, "Expecting '{'")
    return settings


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix(BOM))
    except tomllib.TOMLDecodeError as error:
        # Hasta Python 3.14, la línea solo viene dentro del mensaje.
        reason, _, place = str(error).rpartition(" (at ")
        found = re.match(r"line (\d+)", place)
        raise BrokenFile(int(found[1]) if found else len(text.splitlines()), reason) from None
