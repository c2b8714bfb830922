"""Dónde están los bloques y los encabezados de una nota, para no buscarlos en cada consulta."""

from array import array
from bisect import bisect_right
from collections.abc import Sequence

from lecciones.boveda.texto.bloques import Block, blocks
from lecciones.boveda.texto.sintaxis import Heading, headings


class Outline:
    """Hay uno por nota, así que guarda los encabezados como números y un solo texto."""

    __slots__ = ("_levels", "_starts", "blocks", "titles")

    def __init__(self, found_blocks: Sequence[Block], found_headings: Sequence[Heading]) -> None:
        self.blocks = tuple(found_blocks)
        self.titles = "\n".join([heading.title for heading in found_headings])
        self._starts = array("I", [heading.start for heading in found_headings])
        self._levels = bytes([heading.level for heading in found_headings])

    @classmethod
    def of(cls, text: str) -> "Outline":
        """El esquema de un texto que aún no se ha analizado."""
        found = blocks(text)
        return cls(found, headings(text, found))

    def blocks_before(self, end: int) -> list[Block]:
        """Los bloques del texto si se corta en la posición `end`."""
        inside = [block for block in self.blocks if block.start < end]
        if inside and inside[-1].end > end:
            inside[-1] = inside[-1]._replace(end=end)
        return inside

    def count_up_to(self, position: int) -> int:
        """Cuántos encabezados empiezan como muy tarde en esa posición."""
        return bisect_right(self._starts, position)

    def heading(self, number: int, titles: Sequence[str]) -> Heading:
        """Un encabezado, contando desde 0. `titles` son las líneas de self.titles."""
        return Heading(self._starts[number], self._levels[number], titles[number])
