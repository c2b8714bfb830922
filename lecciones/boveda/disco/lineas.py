"""Qué puede querer decir una línea de .notasignore o de --excluir, tal como la escribe la gente."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

_BULLET = re.compile(r"^(?:[-*+•–]|\d{1,3}[.)])\s+(?:\[.\]\s+)?")
# En «Tarea #2.md» la almohadilla es parte del nombre, y en «#uno #dos» abre otra etiqueta.
_COMMENT = re.compile(r"\s(?:#\s|//|<!--|%%).*")
_GLUED_COMMENT = re.compile(r"(?<=[^\s,;])\s*+(?<=[\s/])#.*(?<!\.md)(?<!/)$")
# Separan dos patrones una coma, o un espacio tras lo que sin duda es el final de uno.
_SEPARATOR = re.compile(r"(?<!\\)[,;]|(?:(?<=/)|(?<=\.md))\s++(?:[ye]\s+)?|\s(?=#\S+(?: #|$))")
_WIKILINK = re.compile(r"!?\[\[([^\[\]|#]+)[^\[\]]*\]\]")
_QUOTES = "\"'`“”‘’«» \t\N{NO-BREAK SPACE}"
_ONE_NAME = re.compile(r'"[^"]+"|\[\[[^\[\]]+\]\]')


class Rule(NamedTuple):
    """Una línea, dónde se escribió y la carpeta desde la que cuenta."""

    pattern: str
    folder: Path
    inside: str = ""  # Si es una subcarpeta de la bóveda, su ruta: «trabajo/».
    lead: str = ""  # Si está por encima, el camino de ella a la bóveda: «Notas/».
    source: str = "--excluir"


class Reading(NamedTuple):
    """Una de las maneras de entender una línea."""

    text: str
    rule: Rule

    @property
    def tag(self) -> str:
        """La etiqueta que nombra, o un texto vacío si no nombra ninguna."""
        return self.text[1:].strip("[]") if self.text.startswith("#") else ""


def patterns_in(lines: Iterable[str]) -> list[str]:
    """Las líneas que no están vacías ni son un comentario."""
    stripped = [line.strip() for line in lines]
    return [line for line in stripped if line and not line.startswith("# ")]


def bare(line: str) -> str:
    """La línea sin su viñeta y sin el comentario del final."""
    return _COMMENT.sub("", _BULLET.sub("", line)).strip()


def exception_in(line: str) -> str:
    """La ruta de una línea «!ruta». De cualquier otra da un texto vacío."""
    line = bare(line)
    return line[1:].strip() if line.startswith("!") else ""


def items_in(line: str) -> list[str]:
    """Cada cosa que nombra una línea: de «- Nóminas/, [[Deudas]]» da «Nóminas/» y «Deudas»."""
    line = bare(line)
    if exception_in(line):
        return []
    pieces = [line] if _ONE_NAME.fullmatch(line) else _SEPARATOR.split(line)
    items = [_unwrapped(piece) for piece in pieces]
    return [item for item in dict.fromkeys(items) if item.strip("./")]


def _unwrapped(piece: str) -> str:
    piece = piece.strip(_QUOTES)
    if link := _WIKILINK.fullmatch(piece):
        return link[1].strip()
    return _GLUED_COMMENT.sub("", piece)
