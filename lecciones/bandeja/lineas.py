"""Una nota partida en líneas, para cambiar unas pocas sin tocar ningún otro byte."""

import re
from bisect import bisect_right
from typing import NamedTuple

from lecciones.boveda.fachada import Note, composed

_LINE = re.compile(r"([^\r\n]*)(\r\n?|\n|\Z)")


class Line(NamedTuple):
    """Una línea y su final, que en la última puede estar vacío."""

    text: str
    ending: str
    origin: int | None  # El número que tenía, desde 0. Es None si es nueva.


class Lines:
    """lines[3] es el texto de la cuarta línea, con sus tildes compuestas como en la bóveda."""

    def __init__(self, note: Note) -> None:
        stored = note.data.decode("utf-8")
        self._bom = "\ufeff" if stored.startswith("\ufeff") else ""
        pieces = [piece for piece in _LINE.findall(stored, len(self._bom)) if any(piece)]
        self._lines = [Line(text, ending, at) for at, (text, ending) in enumerate(pieces)]

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, number: int) -> str:
        return composed(self._lines[number].text)

    def text(self, stop: int | None = None) -> str:
        """Las primeras líneas, o todas, tal como las lee la bóveda."""
        return composed("".join(f"{line.text}\n" for line in self._lines[:stop]))

    def data(self) -> bytes:
        """Lo que hay que guardar."""
        return (self._bom + "".join(line.text + line.ending for line in self._lines)).encode()

    def moved(self) -> dict[int, int]:
        """En qué número de línea está ahora cada una de las que había."""
        return {line.origin: at for at, line in enumerate(self._lines) if line.origin is not None}

    def insert(self, number: int, texts: list[str]) -> None:
        """Pone unas líneas delante de esa. Acaban como las que tienen alrededor."""
        around = [*reversed(self._lines[:number]), *self._lines[number:]]
        ending = next((line.ending for line in around if line.ending), "\n")
        added = [Line(text, ending, None) for text in texts]
        if number and not self._lines[number - 1].ending:  # La nota sigue sin acabar en un salto.
            self._lines[number - 1] = self._lines[number - 1]._replace(ending=ending)
            added[-1] = added[-1]._replace(ending="")
        self._lines[number:number] = added

    def replace(self, number: int, span: range, new: str) -> None:
        """Cambia un tramo de una línea. Sus posiciones son las de lines[number]."""
        stored = self._lines[number].text
        start = _stored_position(stored, span.start)
        stop = _stored_position(stored, span.stop)
        changed = stored[:start] + new + stored[stop:]
        self._lines[number] = self._lines[number]._replace(text=changed)


def _stored_position(stored: str, position: int) -> int:
    """En el archivo, una letra y su tilde pueden ser dos caracteres, y aquí cuentan como uno."""
    sizes = range(len(stored) + 1)
    return bisect_right(sizes, position, key=lambda size: len(composed(stored[:size]))) - 1


def locate(text: str, span: range) -> tuple[int, range]:
    """En qué línea de un texto cae un tramo, y qué tramo es de ella."""
    start = text.rfind("\n", 0, span.start) + 1
    return text.count("\n", 0, start), range(span.start - start, span.stop - start)


class Change(NamedTuple):
    """Un cambio ya calculado, y la pregunta que lo describe."""

    question: str
    lines: Lines
    keys: tuple[str, ...] = ()  # Las claves, plegadas, que pueden perder un valor.
    before: str = ""  # Lo que se sustituye, que no debe perderse sin que nadie lo vea.
    after: str = ""
