"""Lee el YAML de uso diario: textos, listas y mapas. Nunca falla, aunque esté mal escrito.

Todo valor suelto es un texto. Qué número o qué fecha significa se decide en valores.py.
"""

import re
from collections.abc import Container

from lecciones.boveda.texto.palabras import fold
from lecciones.boveda.texto.valores import Quoted

MAX_DEPTH = 5  # «a.b.c» tiene tres niveles.
WIKILINK = r"\[\[[^\[\]]+\]\]"
_QUOTED = r""""(?:[^"\\]|\\.){0,2000}+"|'(?:[^']|''){0,2000}+'"""
# Una clave sin sangría, el resto de su línea y las líneas que cuelgan de ella.
_ENTRY = re.compile(
    r"""^("[^"\n]*"|'[^'\n]*'|[^\s#:-][^:\n]*):(.*)((?:\n(?:[ \t#-].*)?$)*)""", re.MULTILINE
)
_MAP = re.compile(r"""\s*+(?:"[^"\n]*"|'[^'\n]*'|[\w@$][^:\n"']*):(?!\S)""")
_MAP_ITEM = re.compile(r"""(?!\s)(?:"[^"]*"|\[[^\[\]]*\]|[^,])+""")
_ESCAPE = re.compile(r"""\\(?:(["\\/nt_ ])|(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5}))""")
_SCALAR = re.compile(r"""("(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')\s*(?:#.*)?""")
_LIST = re.compile(r"\[(?!\[[^\[])(.*)\](?: +#.*)?")
_LIST_ITEM = re.compile(rf"{_QUOTED}|(?:{WIKILINK}|{{[^{{}}]*}})(?= *(?:,|$))|[^,\s][^,]*")
_BLOCK_OPENING = re.compile(r"[|>][+\-\d]{0,2}(?: +#.*)?")  # «|» o «>»: debajo va un texto largo.
_NO_CONTENT = re.compile(r"\s*(?:#|---|$)")


def mapping(block: str, only: Container[str] | None = None, depth: int = 1) -> dict[str, object]:
    """Las claves de un bloque, con sus valores. Con `only` se ahorra leer las demás."""
    found: dict[str, object] = {}
    if depth > MAX_DEPTH:
        return found
    for typed, rest, below in _ENTRY.findall(block):
        key = _unescaped(typed.strip(" \t\"'"))
        if only is None or fold(key) in only:
            found[key] = _value(rest.strip(), below.split("\n")[1:], depth + 1)
    return found


def _value(rest: str, below: list[str], depth: int) -> object:
    """El valor que empieza tras los dos puntos, o tras un guion, y sigue en las líneas de abajo."""
    if _BLOCK_OPENING.fullmatch(rest):  # Dentro de un texto largo, «#» no abre un comentario.
        return Quoted(_joined([line for line in below if line.startswith((" ", "\t"))]))
    if rest.startswith(("'", '"')) and _SCALAR.fullmatch(whole := _joined([rest, *below])):
        return _single(whole, depth)
    content = [line for line in below if not _NO_CONTENT.match(line)]
    if rest and not rest.startswith("# "):
        return _on_one_line(_joined([rest, *content]), depth)
    if not content:
        return ""
    block = _dedented(below[below.index(content[0]) :])
    if block.startswith("-"):
        return [_item(lines, depth) for lines in _items(block)]
    if _MAP.match(block):
        return mapping(block, None, depth)
    return _on_one_line(_joined(content), depth)


def _joined(lines: list[str]) -> str:
    return " ".join(line.strip() for line in lines if line.strip())


def _dedented(lines: list[str]) -> str:
    """Quita a todas las líneas la sangría de la primera, o la que tengan si es menor."""
    indent = len(lines[0]) - len(lines[0].lstrip())
    return "\n".join(line[:indent].lstrip() + line[indent:] for line in lines)


def _items(block: str) -> list[list[str]]:
    """Las líneas de cada elemento de una lista, con un espacio en el sitio de su guion."""
    items: list[list[str]] = []
    has_children = False
    for line in block.split("\n"):
        # Un guion con sangría de más es una errata, salvo en un mapa o en un texto largo.
        is_misplaced = line.lstrip().startswith("-") and not has_children
        if line.lstrip().startswith("---") and not has_children:
            continue
        if line.startswith("-") or is_misplaced:
            text = line.lstrip()[1:]
            items.append([f" {text}"])
            has_children = bool(_MAP.match(text) or _BLOCK_OPENING.fullmatch(text.strip()))
        else:
            items[-1].append(line)
    return items


def _item(lines: list[str], depth: int) -> object:
    first, *below = lines
    if _MAP.match(first):
        return mapping(_dedented(lines), None, depth)
    if first.strip().startswith("- "):  # Una lista dentro de otra.
        return _single(first.strip().lstrip("- "), depth)
    return _value(first.strip(), below, depth)


def _on_one_line(text: str, depth: int) -> object:
    if items := _LIST.fullmatch(text):
        return [_single(item.strip(), depth) for item in _LIST_ITEM.findall(items[1])]
    return _single(text, depth)


def _single(text: str, depth: int) -> object:
    if text.startswith("{") and text.endswith("}") and _MAP.match(text, 1):
        return mapping("\n".join(_MAP_ITEM.findall(text[1:-1])), None, depth)
    if quoted := _SCALAR.fullmatch(text):
        inner = quoted[1][1:-1]
        return Quoted(inner.replace("''", "'") if text[0] == "'" else _unescaped(inner))
    if not text.startswith("#"):  # « #» abre un comentario, salvo en «tags: #uno #dos».
        text = text.partition(" #")[0].rstrip()
    return "" if text.lower() in ("null", "~") else text


def _unescaped(text: str) -> str:
    """Hay programas que guardan «ó» como \\xf3 o \\u00f3, y un emoji como dos mitades de UTF-16."""
    if "\\" not in text:
        return text
    text = _ESCAPE.sub(_character, text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _character(escape: re.Match[str]) -> str:
    if escape[2]:
        return chr(int(escape[2][1:], 16))
    return " " if escape[1] in "nt_" else escape[1]
