"""Parte la prosa de una nota en frases, y las deja como las vería quien lee."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from lecciones.boveda.texto.bloques import BLANK, BULLET, Kind, blank, blank_out
from lecciones.boveda.texto.cabecera import FIELD, body_start
from lecciones.boveda.texto.esquema import Outline
from lecciones.boveda.texto.palabras import WORD, fold_composed
from lecciones.boveda.texto.sintaxis import Heading

REACH = 3000  # Un párrafo se mira hasta esta distancia, por si es la nota entera.
_NOT_PROSE = set(Kind) - {Kind.HTML}
_LOWERCASE = "a-zß-ÿα-ωа-я"
_ADDRESS = r"\((?:[^()\n]|\([^()\n]*\))*+\)"
# Lo que no se lee: imágenes, la dirección de un enlace, etiquetas de HTML y direcciones enormes.
# Lo que se les parece dentro de un código, o en «a[i](x)», sí se lee: es el grupo `kept`.
_NOISE = re.compile(
    r"(?P<kept>`[^`\n]++`|\[(?<=[a-zA-Z0-9]\[)[^\[\]\n]*+\]\()"
    rf"|!\[\[[^\[\]\n]*\]\]|!\[[^\[\]\n]*\](?:{_ADDRESS}|\[[^\[\]\n]*\])"
    rf"|\]{_ADDRESS}|\[(?=(?:[^\[\]\n]|\[[^\[\]\n]*\])*+\]\()"
    r"|<[/!a-zA-Z][^<>]*>|https?://\S{100,}| \^[a-zA-Z0-9-]+$",
    re.MULTILINE,
)
# Líneas que no son prosa: encabezados, propiedades, marcas de Logseq y direcciones solas.
_OTHER_LINE = re.compile(
    rf"^[ \t>]*+(?:{BULLET})?(?:#{{1,6}}[ \t]|#\+|{FIELD}|\[[^\[\]\n^]+\]: |https?://\S++$).*",
    re.MULTILINE,
)
_SENTENCE_END = re.compile(
    rf"""# Un punto, salvo el de una inicial, una abreviatura o el número de una lista.
    \.(?<!\b[A-Z]\.)(?<!\b[A-Z]{{2}}\.)(?<!\b(?:Sr|Dr|St|Mr|ej|vs)\.)(?<!\b(?:Sra|Dra|pág)\.)
        (?<!^\d\.)(?<!^\d\d\.)(?<!\s\s\d\.) ["”»)*_{BLANK}]*+ [ \n]++ (?![{_LOWERCASE}])
    | \? ["”»)*_]*+ [ \n]++ (?![{_LOWERCASE}]) | ! ["”»)*_]*+ [ \n]++ (?![{_LOWERCASE}])
    | 。 | ！ | ？
    | \n (?=[ \t>]*+ (?:{BULLET}|\||{BLANK}*+\n))  # Un elemento, una fila u otro párrafo.
    # Una línea corta, seguida de una mayúscula, no se partió por ser demasiado ancha.
    | \n (?<![^\n]{{60}}\n) (?![ \t>{BLANK}]*+[{_LOWERCASE}])
    """,
    re.VERBOSE | re.MULTILINE,
)
_MARGIN = re.compile(rf"(?:[\s>{BLANK}]|{BULLET}|\[![\w-]+\][+-]?)*+")
_QUOTE_MARGIN = re.compile(r"\n[ \t>]+")


class Prose:
    """Una nota con todo lo que no es prosa tapado. Las posiciones son las del texto original."""

    def __init__(self, text: str, outline: Outline | None = None) -> None:
        """`outline` ahorra analizar el texto. Vale el de la nota entera para su principio."""
        self.original = text
        self._outline = outline or Outline.of(text)
        self.text = text
        if blocks := self._outline.blocks_before(len(text)):
            self.text = blank_out(text, blocks, _NOT_PROSE)
        if body := body_start(text):
            self.text = BLANK * (body - 1) + "\n" + self.text[body:]

    @cached_property
    def folded(self) -> str:
        """El texto original, sin mayúsculas ni tildes."""
        return fold_composed(self.original)

    @cached_property
    def headings(self) -> list[Heading]:
        """Los encabezados, en su orden."""
        count = self._outline.count_up_to(len(self.original))
        return [self._outline.heading(number, self._titles) for number in range(count)]

    def heading_at(self, position: int) -> Heading | None:
        """El encabezado de la sección en que cae esa posición."""
        count = self._outline.count_up_to(position)
        return self._outline.heading(count - 1, self._titles) if count else None

    @cached_property
    def _titles(self) -> list[str]:
        return self._outline.titles.split("\n")

    def line_at(self, position: int) -> int:
        """El número de la línea en que cae esa posición, desde 1."""
        return self.original.count("\n", 0, position) + 1

    def paragraph(self, position: int, earliest: int = 0) -> range:
        """El párrafo en que cae esa posición, sin empezar antes de `earliest`."""
        start = max(position - REACH, earliest)
        end = min(position + REACH, len(self.text))
        before = self.text.rfind("\n\n", start, position)
        after = self.text.find("\n\n", position, end)
        if after < 0 and end < len(self.text):
            after = self.text.rfind("\n", position + 1, end)
        return range(start if before < 0 else before + 2, end if after < 0 else after)

    def sentences(self, paragraph: range) -> Iterator[tuple[int, str]]:
        """Dónde empieza cada frase del párrafo, y su texto con lo que no se lee tapado."""
        text = self.text[paragraph.start : paragraph.stop]
        if "#" in text or ":" in text:  # Sin estos signos no hay líneas que tapar.
            text = _OTHER_LINE.sub(blank, text)
        if "]" in text or "<" in text or "^" in text or "://" in text:  # Ni sin estos, ruido.
            text = _NOISE.sub(_blank_noise, text)
        ends = [found.end() for found in _SENTENCE_END.finditer(text)]
        for start, end in pairwise([0, *ends, len(text)]):
            sentence = _MARGIN.sub("", text[start:end], count=1)
            if WORD.search(sentence) or not sentence.isascii():  # Puede ser solo un emoji.
                yield paragraph.start + end - len(sentence), sentence

    def sentences_from(self, position: int) -> Iterator[tuple[int, str]]:
        """Las frases que hay desde esa posición hasta el final."""
        while position < len(self.text):
            paragraph = self.paragraph(position, earliest=position)
            yield from self.sentences(paragraph)
            position = max(paragraph.stop, position + 1)

    def line_around(self, position: int) -> tuple[int, str]:
        """Para lo que no es prosa: dónde empieza su línea, y la línea sin direcciones."""
        start = max(self.original.rfind("\n", 0, position) + 1, position - REACH)
        line = self.original[start : position + REACH].partition("\n")[0]
        return start, _NOISE.sub(_blank_noise, line)

    def sentence_around(self, position: int) -> tuple[int, str]:
        """La frase en que cae esa posición o, si no es prosa, su línea."""
        for start, sentence in self.sentences(self.paragraph(position)):
            if start <= position < start + len(sentence):
                return start, sentence
        return self.line_around(position)


def readable(sentence: str, width: int, focus: int = 0) -> str:
    """La frase en una línea. Si no cabe en `width`, el trozo que rodea a la posición `focus`."""
    whole = _tidy(sentence)
    if len(whole) <= width:
        return whole
    focus = len(_tidy(sentence[:focus]))
    start = max(min(focus - width // 4, len(whole) - width + 1), 0)
    if start:  # Los cortes caen entre dos palabras, si el texto las separa.
        start += whole[start : start + 20].find(" ") + 1
    piece = ("…" if start else "") + whole[start:]
    if len(piece) <= width:
        return piece
    space = piece.rfind(" ", width - 20, width)
    return piece[: space if space > 0 else width - 1] + "…"


def _blank_noise(found: re.Match[str]) -> str:
    return found["kept"] or blank(found)


def _tidy(sentence: str) -> str:
    if "\n" in sentence:
        sentence = _QUOTE_MARGIN.sub(" ", sentence)
    return " ".join(sentence.replace(BLANK, "").split())
