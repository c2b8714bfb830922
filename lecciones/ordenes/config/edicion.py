"""Pone un valor en el texto de un archivo de ajustes sin tocar el resto, ni sus comentarios.

Python sabe leer JSON y TOML, pero al escribirlos perdería los comentarios y el formato. Por eso
aquí se busca el sitio en el texto, y se cambia solo ese trozo.
"""

import copy
import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from lecciones.ordenes.sintaxis import (
    BOM,
    STRING,
    TOML,
    BrokenFile,
    Syntax,
    parse,
    strict_json,
    without_comments,
)

Keys = tuple[str, ...]
SEPARATORS = re.compile(r"[\s:,]*")
TOML_STRING = re.compile(STRING + r"|'[^'\n]*'")
HAS_COMMENTS = "lo que hay que sustituir lleva comentarios, y se perderían"


class CannotEdit(Exception):
    """El cambio no se puede hacer sin perder algo. Su texto dice por qué."""


class Member(NamedTuple):
    """Dónde empieza y dónde acaba, en el texto, el valor de una clave."""

    start: int
    end: int


def with_value(text: str, syntax: Syntax, keys: Keys, value: Any) -> str:
    """El mismo texto, con ese valor al final de esas claves."""
    wanted = _changed(parse(text, syntax), keys, value)
    newline = "\r\n" if "\r\n" in text else "\n"
    if syntax == TOML:
        edited = _edit_toml(text, keys, value, newline)
    else:
        edited = _edit_json(text, syntax, keys, value, newline)
    # La última palabra la tiene el lector: el texto nuevo debe decir justo lo que se quería.
    with suppress(BrokenFile):
        if parse(edited, syntax) == wanted:
            return edited
    raise CannotEdit("sus servidores están escritos de una forma que no se puede conservar")


def _changed(settings: dict[str, Any], keys: Keys, value: Any) -> dict[str, Any]:
    changed = copy.deepcopy(settings)
    inner = changed
    for key in keys[:-1]:
        inner = inner.setdefault(key, {})
        if not isinstance(inner, dict):
            raise CannotEdit(f'"{key}" debería ser un grupo de ajustes con nombre, entre llaves')
    inner[keys[-1]] = value
    return changed


def _edit_json(text: str, syntax: Syntax, keys: Keys, value: Any, newline: str) -> str:
    if not strict_json(text, syntax).strip():  # Está vacío, o solo tiene comentarios.
        text = (text + newline + "{}").lstrip() + newline
    plain = strict_json(text, syntax)  # Cada cosa sigue en la misma posición que en `text`.
    indented = re.search(r'(?m)^([ \t]+)"', plain)
    layout = _Layout(indented[1] if indented else "  ", newline)

    place = Member(plain.index("{"), plain.rindex("}") + 1)
    for depth, key in enumerate(keys):
        members = _members(plain, place)
        if key not in members:
            for inner_key in reversed(keys[depth + 1 :]):
                value = {inner_key: value}
            member = f"{json.dumps(key)}: {layout.dump(value, depth + 1)}"
            return _append(text, place, member, depth, layout)
        place = members[key]

    old = text[place.start : place.end]
    if without_comments(old) != old:
        raise CannotEdit(HAS_COMMENTS)
    return text[: place.start] + layout.dump(value, len(keys)) + text[place.end :]


class _Layout(NamedTuple):
    """La sangría y los saltos de línea que ya usa el archivo."""

    indent: str
    newline: str

    def new_line(self, depth: int) -> str:
        return self.newline + self.indent * depth

    def dump(self, value: Any, depth: int) -> str:
        return json.dumps(value, indent=self.indent).replace("\n", self.new_line(depth))


def _members(plain: str, place: Member) -> dict[str, Member]:
    """Las claves del objeto que ocupa ese trozo de un JSON válido."""
    decoder = json.JSONDecoder()
    members = {}
    position = _skip(plain, place.start + 1)
    while plain[position] != "}":
        key, after_key = decoder.raw_decode(plain, position)
        start = _skip(plain, after_key)
        _, end = decoder.raw_decode(plain, start)
        members[key] = Member(start, end)
        position = _skip(plain, end)
    return members


def _skip(plain: str, position: int) -> int:
    found = SEPARATORS.match(plain, position)
    return found.end() if found else position


def _append(text: str, place: Member, member: str, depth: int, layout: _Layout) -> str:
    """Añade una clave al final de un objeto, detrás de su último comentario."""
    before = text[: place.end - 1].rstrip()
    code = without_comments(before).rstrip()
    if not code.endswith(("{", ",")):
        before = before[: len(code)] + "," + before[len(code) :]
    closing = layout.new_line(depth) + text[place.end - 1 :]
    return before + layout.new_line(depth + 1) + member + closing


def _edit_toml(text: str, keys: Keys, table: dict[str, Any], newline: str) -> str:
    """Pone la tabla en el sitio de la anterior o, si no la hay, al final."""
    mark = BOM if text.startswith(BOM) else ""
    new = _toml_table(keys, table).replace("\n", newline)
    pieces = []
    # Cada sección va desde una cabecera, como [mcp_servers.notas], hasta la siguiente.
    for section in re.split(r"(?m)^(?=[ \t]*\[)", text.removeprefix(BOM)):
        if _header(section)[: len(keys)] == keys:
            pieces.append(new + _what_follows(section))
            new = ""
        else:
            pieces.append(section)
    kept = "".join(pieces)
    if new and kept:
        kept += newline if kept.endswith("\n") else newline * 2
    return mark + kept + new


def _header(section: str) -> Keys:
    """Las claves que nombra la primera línea de una sección, con comillas o sin ellas."""
    first_line = section.partition("\n")[0].strip()
    keys = []
    with suppress(BrokenFile):  # Una fila de una lista de listas también empieza por un corchete.
        inner: object = parse(first_line, TOML) if first_line.startswith("[") else {}
        while isinstance(inner, dict) and inner:
            [(key, inner)] = inner.items()
            keys.append(key)
    return tuple(keys)


def _what_follows(section: str) -> str:
    """Las líneas en blanco y los comentarios del final, que hablan de la sección siguiente."""
    lines = section.splitlines(keepends=True)
    following: list[str] = []
    while lines[-1].strip()[:1] in ("", "#"):
        following.insert(0, lines.pop())
    if "#" in TOML_STRING.sub("", "".join(lines)):
        raise CannotEdit(HAS_COMMENTS)
    return "".join(following)


def _toml_table(keys: Keys, table: dict[str, Any]) -> str:
    lines = [f"[{'.'.join(keys)}]"]
    lines += [f"{key} = {_toml_value(value)}" for key, value in table.items()]
    return "\n".join(lines) + "\n"


def _toml_value(value: object) -> str:
    if isinstance(value, dict):
        pairs = [f"{key} = {_toml_value(inner)}" for key, inner in value.items()]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml_value, value)) + "]"
    if isinstance(value, str):
        return '"' + re.sub(r'[^ -~]|["\\]', _toml_escape, value) + '"'
    return json.dumps(value)  # Los números, true y false se escriben igual.


def _toml_escape(found: re.Match[str]) -> str:
    """Como en JSON, salvo para un emoji, que JSON parte en dos y TOML no."""
    code = ord(found[0])
    return f"\\U{code:08x}" if code > 0xFFFF else json.dumps(found[0])[1:-1]
