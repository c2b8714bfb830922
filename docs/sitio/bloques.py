"""Viste los bloques de código de una página: su título, sus pestañas y el archivo hasta aquí."""

import re
import textwrap
from pathlib import PurePosixPath

from apoyo.paginas import BLOCK, EDIT_MARKS

TITLES_BY_MARK = {
    "archivo": "Guarda como {}",
    "añade": "Añade al final de {}",
    "cambio": "Cambia en {}",
    "extracto": "Del archivo {}",
    "servidor": "En otra terminal",
    "salida": "Resultado",
    "resultado": "Resultado",
    "peticion": "Petición",
    "respuesta": "Respuesta",
}
TITLES_BY_LANGUAGE = {
    "shell": "Terminal",
    "bash": "Terminal de Linux o macOS",
    "powershell": "PowerShell, en Windows",
}
TABS = {"bash": "Linux y macOS", "powershell": "Windows"}
LANGUAGES_BY_SUFFIX = {
    ".py": "python",
    ".md": "markdown",
    ".toml": "toml",
    ".json": "json",
    ".yml": "yaml",
    ".html": "html",
    ".css": "css",
    ".js": "javascript",
    ".sh": "bash",
    ".conf": "nginx",
}


def fenced(code: str, language: str, title: str) -> str:
    """Un bloque de código, con más acentos graves en su borde que los que lleve dentro."""
    longest = max(map(len, re.findall("`+", code)), default=0)
    fence = "`" * max(3, longest + 1)
    options = f' title="{title}"' if title else ""
    lines = code.removesuffix("\n")
    return f"{fence}{language or 'text'}{options}\n{lines}\n{fence}"


def whole_file(name: str, text: str) -> str:
    """Un archivo entero, con el color de su lenguaje."""
    return fenced(text, LANGUAGES_BY_SUFFIX.get(PurePosixPath(name).suffix, "text"), name)


def _inside(opening: str, content: str) -> str:
    return f"{opening}\n\n{textwrap.indent(content, '    ')}"


def _paired(found: list[re.Match[str]], text: str) -> set[re.Match[str]]:
    """Los bloques de bash seguidos de su versión para PowerShell, y estas versiones."""
    paired = set()
    for first, second in zip(found, found[1:], strict=False):
        are_neighbours = not text[first.end() : second.start()].strip()
        if are_neighbours and [first["language"], second["language"]] == list(TABS):
            paired |= {first, second}
    return paired


def _titled(block: re.Match[str]) -> str:
    title = TITLES_BY_MARK.get(block["mark"]) or TITLES_BY_LANGUAGE.get(block["language"], "")
    code = re.sub(f"(?m)^{block['indent']}", "", block["code"])
    return fenced(code, block["language"], title.format(block["target"]))


def dress_blocks(text: str, states: list[str]) -> str:
    """La página para el sitio. `states` trae el archivo tras cada bloque que lo cambia."""
    found = list(BLOCK.finditer(text))
    tabbed = _paired(found, text)
    edits = [block for block in found if block["mark"] in EDIT_MARKS]
    file_after = dict(zip(edits, states, strict=True))
    pieces = []
    position = 0
    for block in found:
        shown = _titled(block)
        if block in tabbed:
            shown = _inside(f'=== "{TABS[block["language"]]}"', shown)
        if block["mark"] in ("añade", "cambio"):
            file = whole_file(block["target"], file_after[block])
            shown += "\n\n" + _inside('??? hasta-aqui "Ver el archivo hasta aquí"', file)
        pieces += [text[position : block.start()], textwrap.indent(shown, block["indent"])]
        position = block.end()
    return "".join(pieces) + text[position:]
