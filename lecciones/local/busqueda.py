"""Lo que comparten los dos buscadores: qué es una consulta y qué es una respuesta."""

import heapq
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple, Protocol

MAX_QUERY = 200
MAX_LIMIT = 200
# Espacios y lo que Windows prohíbe en un nombre. Así ninguna palabra lleva comillas ni comodines.
SEPARATORS = re.compile(r'[\s\x00-\x1f"*?<>|:/\\]+')
MORE_RESULTS = f"Hay más resultados. Añade palabras o sube limit (hasta {MAX_LIMIT})."
# Lo que hay en estas carpetas, o en las que empiezan por un punto, lo ha puesto un programa.
TOOL_FOLDERS = (
    "node_modules",
    "bower_components",
    "site-packages",
    "__pycache__",
    "venv",
    "vendor",
)


class SearchError(Exception):
    """Un fallo previsto, con un código para los programas y un texto para el modelo."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Found:
    """El resultado de una búsqueda, con el mejor archivo primero."""

    paths: list[PurePath]
    warnings: list[str]  # Por qué pueden faltar archivos. Vacía si están todos.


class Backend(Protocol):
    """Lo que debe tener un buscador."""

    name: str

    def find(self, words: list[str], limit: int) -> Found: ...


def fold(text: str) -> str:
    """Quita mayúsculas y acentos: de «Ñoño» deja «nono»."""
    letters = unicodedata.normalize("NFD", text.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return unicodedata.normalize("NFC", plain)  # NFD también parte las sílabas del coreano.


class Match(NamedTuple):
    """Un archivo que encaja. Al ordenar, sus campos se comparan en este orden."""

    is_foreign: bool  # Está en la carpeta de un programa, como node_modules.
    words_outside_name: int
    depth: int
    path: PurePath


def is_tool_folder(name: str) -> bool:
    """Si es una carpeta de dependencias, de cachés o de ajustes."""
    return name.startswith(".") or name.lower() in TOOL_FOLDERS


def match(path: PurePath, roots: Sequence[PurePath], words: list[str]) -> Match | None:
    """Cómo encaja un archivo con unas palabras ya plegadas. Si no encaja, None."""
    inside = [path.relative_to(root) for root in roots if path.is_relative_to(root)]
    below = min(inside, key=lambda each: len(each.parts), default=path)
    # Si bastaran las carpetas de encima de la raíz, «home» encontraría todos los archivos.
    if not any(word in fold(str(below)) for word in words):
        return None
    return Match(
        is_foreign=any(is_tool_folder(folder) for folder in below.parts[:-1]),
        words_outside_name=sum(word not in fold(path.name) for word in words),
        depth=len(below.parts),
        path=path,
    )


def best(matches: Iterable[Match], limit: int) -> Found:
    """Los mejores archivos, y un aviso si no caben todos."""
    first = heapq.nsmallest(limit + 1, matches)
    return Found([each.path for each in first[:limit]], [MORE_RESULTS] if first[limit:] else [])


def search(backend: Backend, query: str, limit: int) -> Found:
    """Busca los archivos que tienen todas las palabras de `query` en su nombre o sus carpetas."""
    if not 1 <= limit <= MAX_LIMIT:
        raise SearchError("INVALID_LIMIT", f"limit debe estar entre 1 y {MAX_LIMIT}.")
    if len(query) > MAX_QUERY:
        raise SearchError("INVALID_QUERY", f"La consulta pasa de {MAX_QUERY} caracteres. Acórtala.")
    words = [word for word in SEPARATORS.split(unicodedata.normalize("NFC", query)) if fold(word)]
    if not words:
        raise SearchError("INVALID_QUERY", "Escribe al menos una palabra del nombre del archivo.")
    return backend.find(words, limit)
