"""Encuentra el título de una página HTML que llega por trozos."""

import html
import re
from html.parser import HTMLParser


class TitleParser(HTMLParser):
    """Dale texto con `feed`. `title` es None hasta que se cierra el <title> de la página."""

    # Dentro de <title> todo es texto, como en «vector<int>». No todo Python lo sabe.
    CDATA_CONTENT_ELEMENTS = ("script", "style", "title")  # type: ignore[misc]

    def __init__(self) -> None:
        super().__init__()
        self.title: str | None = None
        self._pieces: list[str] | None = None
        self._open_drawings = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "svg":  # Un dibujo lleva su propio <title>.
            self._open_drawings += 1
        elif tag == "title" and not self._open_drawings:
            self._pieces = []

    def handle_data(self, data: str) -> None:
        if self._pieces is not None:
            self._pieces.append(data)

    def handle_endtag(self, tag: str) -> None:
        if tag == "svg" and self._open_drawings:
            self._open_drawings -= 1
        elif tag == "title" and self._pieces is not None and self.title is None:
            text = html.unescape("".join(self._pieces))
            # Un carácter de control daría órdenes a la terminal que muestre el título.
            self.title = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()

    def parse_html_declaration(self, i: int) -> int:
        # Un navegador se salta «<![ … >». Las versiones antiguas de Python fallan con él.
        if self.rawdata.startswith("<![", i):
            return self.parse_bogus_comment(i)
        return super().parse_html_declaration(i)
