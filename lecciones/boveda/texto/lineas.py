"""Parte una nota en filas, una por cada línea en que está escrita una clave.

En «- Pan [gasto:: 2] [tipo:: comida]», el tipo es el de ese gasto, y no el de los demás.
"""

from collections.abc import Container, Iterable, Iterator
from functools import cached_property

from lecciones.boveda.texto import cabecera, campos
from lecciones.boveda.texto.fila import Row, without_spans
from lecciones.boveda.texto.palabras import fold
from lecciones.boveda.texto.valores import Entry


class Piece(Row):
    """Un trozo de una nota, cuyas claves ya se han leído."""

    def __init__(self, name: str, text: str, entries: list[Entry], parent: Row | None) -> None:
        super().__init__(name, text)
        self.parent = parent
        self._entries = entries

    def entries(self) -> Iterator[Entry]:
        """Las claves que se le dieron al crearlo."""
        return iter(self._entries)


class Split:
    """Una nota, partida por una clave."""

    def __init__(self, note: Row, key: str) -> None:
        self._name = note.name
        self._text = note.composed_text
        self._key = key
        self._passages = campos.passages(self._text)

    def _has_key(self, line: campos.Line) -> bool:
        return any(fold(name) == self._key and values for name, values in line.entries)

    def _others(self, lines: Iterable[campos.Line]) -> list[Entry]:
        """Las claves de las líneas que no son una fila."""
        return [entry for line in lines if not self._has_key(line) for entry in line.entries]

    @cached_property
    def _with_rows(self) -> list[campos.Passage]:
        return [each for each in self._passages if any(map(self._has_key, each.lines))]

    def companions(self) -> set[str]:
        """Las claves que acompañan a la suya en un elemento de lista, como «tipo» a «gasto»."""
        lines = [line for each in self._with_rows if each.is_item for line in each.lines]
        return {fold(name) for line in lines for name, _ in line.entries}

    def rows(self, companions: Container[str]) -> list[Row]:
        """Sus filas. Si la clave está también en el front matter, el resto de la nota es otra."""
        rest = self._rest(companions)
        rows: list[Row] = [rest] if rest.own_values(self._key) else []
        for passage in self._with_rows:
            lines = [line for line in passage.lines if self._has_key(line)]
            text = self._without(passage.span, lines)
            around = Piece(self._name, text, self._others(passage.lines), rest)
            for line in lines:
                own = self._text[line.span.start : line.span.stop].lstrip()
                # En un bloque de Logseq, lo que describe el gasto va en la línea de encima.
                whole = f"{text}\n{own}" if passage.is_item and len(lines) == 1 else own
                rows.append(Piece(self._name, whole, line.entries, around))
        return rows

    def _without(self, span: range, lines: list[campos.Line]) -> str:
        holes = [range(line.span.start - span.start, line.span.stop - span.start) for line in lines]
        return without_spans(self._text[span.start : span.stop], holes).lstrip()

    def _rest(self, companions: Container[str]) -> Row:
        """Lo que heredan las filas. Un gasto sin tipo no toma el de otro elemento de la lista."""
        entries = list(cabecera.front_matter(self._text))
        taken = []
        for passage in self._passages:
            lines = [line for line in passage.lines if self._has_key(line)]
            others = self._others(passage.lines)
            if not passage.is_item:
                entries += others
                taken += [line.span for line in lines]
            elif lines:
                taken.append(passage.span)
            else:
                entries += [entry for entry in others if fold(entry[0]) not in companions]
        return Piece(self._name, without_spans(self._text, taken), entries, None)


def records(note: Row) -> list[Row]:
    """Lo que una nota dice de sí misma, y cada elemento o línea que habla de otra cosa."""
    text = note.composed_text
    general = list(cabecera.front_matter(text))
    found: list[list[Entry]] = []
    for passage in campos.passages(text):
        if passage.is_item:
            found.append([entry for line in passage.lines for entry in line.entries])
            continue
        for line in passage.lines:
            if len(line.entries) > 1:
                found.append(line.entries)
            else:
                general += line.entries
    itself = Piece(note.name, "", general, None)
    return [itself, *(Piece(note.name, "", entries, itself) for entries in found)]
