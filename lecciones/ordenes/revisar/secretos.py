"""Tapa los valores de las variables y de las cabeceras, que suelen ser claves."""

import json
import re
from urllib.parse import quote

SHORT = 4  # Un valor con menos caracteres, como "1" o "es", aparece en cualquier frase.
MIN_PIECE = 6


class Secrets:
    """Los valores que no se deben mostrar, cada uno con el nombre que sale en su lugar."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def add(self, name: str, value: str) -> None:
        """Apunta un valor, y las formas en que un servidor podría repetirlo."""
        # De «Bearer abc…» puede repetir solo el token, y de una clave larga, solo una línea.
        pieces = [piece for piece in re.split(r"[\s,;]+", value) if len(piece) >= MIN_PIECE]
        for text in [value.strip(), *value.split()[1:][-1:], *pieces]:
            for form in _forms(text):
                self._names.setdefault(form, name)

    def hide(self, text: str) -> str:
        """Tapa todos los valores en un texto ajeno. Los cortos, cuando son una palabra entera."""
        return self._replace(text, list(self._names))

    def hide_long(self, text: str) -> str:
        """Para una frase nuestra que cita algo ajeno: los valores cortos la estropearían."""
        return self._replace(text, [value for value in self._names if len(value) >= SHORT])

    def _replace(self, text: str, values: list[str]) -> str:
        # Los más largos van primero, por si un valor contiene a otro.
        present = sorted((value for value in values if value in text), key=len, reverse=True)
        if not present:
            return text
        pattern = "|".join(map(_pattern, present))
        return re.sub(pattern, lambda found: f"<valor de {self._names[found[0]]}>", text)


def _forms(text: str) -> set[str]:
    """El texto tal cual, y como queda dentro de un JSON, de un error de Python o de una URL."""
    raw = text.encode(errors="replace")
    forms = {text, json.dumps(text)[1:-1], repr(text)[1:-1], repr(raw)[2:-1], quote(raw, safe="")}
    return forms - {""}


def _pattern(value: str) -> str:
    if len(value) < SHORT:
        return rf"(?<!\w){re.escape(value)}(?!\w)"
    return re.escape(value)
