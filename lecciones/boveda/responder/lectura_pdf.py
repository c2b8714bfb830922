"""Compone lo que responde leer_adjunto de un PDF: las páginas que caben, y cómo seguir."""

import time
from collections.abc import Iterator
from typing import Any

from lecciones.boveda.responder.lector_pdf import PdfPage, PdfReader
from lecciones.boveda.responder.lectura import PAGE_CHARS, page_of
from notas_core import NotesError

CALL_SECONDS = 10  # Pasado este tiempo no se espera a más páginas: el cliente se cansaría.
MAX_PAGES = 50


def read(reader: PdfReader, data: bytes, last: int, start: int) -> dict[str, Any]:
    """Desde el carácter `start` de la primera página de `reader`, hasta la página `last`."""
    coming = reader.pages(data)
    first = next(coming)
    text, following = page_of(first.text, start)
    pages = [first._replace(text=text)]
    warnings = []
    try:
        if following is None:
            _add_whole_pages(pages, coming, min(last, reader.count))
    except NotesError as error:  # Lo que ya se ha leído vale igual.
        warnings.append(str(error))
    reached = pages[-1].number
    warnings += [_fault(page) for page in pages if page.fault or not page.text.strip()]
    warnings += _how_to_go_on(reached, reader.count, following)
    return {
        "pagina": first.number,
        "hasta": reached,
        "paginas": reader.count,
        "texto": "\n\n".join(map(_with_number, pages)) if last > first.number else text,
        "siguiente": following,
        "avisos": warnings,
    }


def _add_whole_pages(pages: list[PdfPage], coming: Iterator[PdfPage], last: int) -> None:
    deadline = time.monotonic() + CALL_SECONDS
    room = PAGE_CHARS - len(_with_number(pages[0]))
    while pages[-1].number < last and len(pages) < MAX_PAGES and time.monotonic() < deadline:
        page = next(coming)
        room -= len("\n\n" + _with_number(page))
        if room < 0:
            return
        pages.append(page)


def _with_number(page: PdfPage) -> str:
    return f"[Página {page.number}]\n{page.text}"


def _fault(page: PdfPage) -> str:
    fault = page.fault or "no tiene texto: está en blanco, o el PDF está escaneado"
    return f"La página {page.number} {fault}."


def _how_to_go_on(reached: int, count: int, following: int | None) -> list[str]:
    warnings = []
    if following is not None:
        warnings.append(f"La página sigue: repite con pagina={reached} y desde={following}.")
    if reached < count:
        warnings.append(
            f"El PDF tiene más páginas: esta respuesta llega a la {reached} de {count}. Sigue con "
            f"pagina={reached + 1}, y añade hasta={count} para recibir todas las que quepan."
        )
    return warnings
