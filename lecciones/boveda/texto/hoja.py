"""Una página de un PDF, preparada para que el buscador la trate como a una nota."""

import re
import unicodedata
from pathlib import PurePosixPath

from lecciones.boveda.texto.esquema import Outline
from lecciones.boveda.texto.nota import Note
from lecciones.boveda.texto.palabras import composed

# LaTeX puede dibujar la tilde y su letra por separado, y entonces «lección» sale «lecci´ on».
_MARKS = {"´": "\u0301", "¨": "\u0308", "˜": "\u0303"}
_LOOSE_MARK = re.compile(r"([´¨](?= ?[aeiıouAEIOU])|˜(?= ?[nN])) ?(.)")
_BROKEN_WORD = re.compile(r"(?<=[^\W\d_]) ?[-‐\N{SOFT HYPHEN}]\n(?=[a-zß-ÿ])")
_NO_MARKDOWN = Outline([], [])


class Sheet(Note):
    """Su texto no es Markdown, así que no tiene encabezados, código ni propiedades."""

    def __init__(self, file: str, number: int, text: str) -> None:
        # El salto inicial impide que un «---» pase por front matter.
        text = "\n" + _repaired(text)
        # Este nombre solo la distingue y la ordena. Con el del archivo, una palabra de su ruta
        # encontraría todas sus páginas, y basta con que encuentre la primera.
        super().__init__(f"{file.encode().hex()} {number:06}", text.encode(), 0, text)
        self.names = [composed(PurePosixPath(file).stem)] if number == 1 else []
        self.outline = _NO_MARKDOWN
        self.file = file
        self.number = number


def _repaired(text: str) -> str:
    """Deshace lo que la maquetación hizo a las palabras, para que se puedan encontrar."""
    lines = [" ".join(line.split()) for line in text.replace("\0", "").splitlines()]
    text = _LOOSE_MARK.sub(_accented, "\n".join(lines))
    return composed(_BROKEN_WORD.sub("", text))


def _accented(found: re.Match[str]) -> str:
    mark, letter = found.groups()
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _MARKS[mark])
