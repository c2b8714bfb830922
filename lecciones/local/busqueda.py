"""Lo que comparten los dos buscadores: qué es una consulta y qué es una respuesta."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import PurePath
from typing import Protocol

MAX_QUERY = 200
MAX_LIMIT = 200
# Espacios y lo que Windows prohíbe en un nombre. Así ninguna palabra lleva comillas ni comodines.
SEPARATORS = re.compile(r'[\s\x00-\x1f"*?<>|:/\\]+')
MORE_RESULTS = f"Hay más resultados. Añade palabras o sube limit (hasta {MAX_LIMIT})."


class SearchError(Exception):
    """Un fallo previsto, con un código para los programas y un texto para el modelo."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Found:
    paths: list[PurePath]
    warnings: list[str]  # Por qué pueden faltar archivos. Vacía si están todos.


class Backend(Protocol):
    name: str

    def find(self, words: list[str], limit: int) -> Found: ...


def fold(text: str) -> str:
    """Quita mayúsculas y acentos: de «Ñoño» deja «nono»."""
    letters = unicodedata.normalize("NFD", text.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return unicodedata.normalize("NFC", plain)  # NFD también parte las sílabas del coreano.


def search(backend: Backend, query: str, limit: int) -> Found:
    """Busca los archivos cuyo nombre contiene todas las palabras de `query`."""
    if not 1 <= limit <= MAX_LIMIT:
        raise SearchError("INVALID_LIMIT", f"limit debe estar entre 1 y {MAX_LIMIT}.")
    if len(query) > MAX_QUERY:
        raise SearchError("INVALID_QUERY", f"La consulta pasa de {MAX_QUERY} caracteres. Acórtala.")
    words = [word for word in SEPARATORS.split(unicodedata.normalize("NFC", query)) if fold(word)]
    if not words:
        raise SearchError("INVALID_QUERY", "Escribe al menos una palabra del nombre del archivo.")
    return backend.find(words, limit)
