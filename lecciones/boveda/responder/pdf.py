"""Saca el texto de un PDF, que recibe por stdin, y escribe una línea de JSON por página.

Es un programa aparte porque un PDF dañado puede no acabar nunca o llenar la memoria, y a un
proceso sí se le pueden poner límites. Quien lo arranca es lector_pdf.py.
"""

import faulthandler
import io
import json
import logging
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from lecciones.boveda.responder import topes
from lecciones.comun.instalacion import how_to_install

if TYPE_CHECKING:
    from pypdf import PageObject

MAX_PAGE_CHARS = 1_000_000
SCANNED = "es una imagen sin texto, como las escaneadas"
DAMAGED = "está dañada"
TOO_LONG = "tiene más de un millón de caracteres, y el resto no se lee"
NO_MEMORY = "El PDF necesita demasiada memoria."

Line = dict[str, object]


def extract(data: bytes, first: int) -> Iterator[Line]:
    """Cuántas páginas hay y cada una desde `first`. Si algo falla, lo último es el error."""
    try:
        yield from _lines(data, first)
    except MemoryError:
        yield {"error": NO_MEMORY}
    except Exception:  # Según dónde esté el daño, pypdf lanza casi cualquier cosa.
        yield {"error": "El PDF está dañado, o no es un PDF."}


def _lines(data: bytes, first: int) -> Iterator[Line]:
    try:
        import pypdf
    except ImportError:
        yield {"error": f"Para leer un PDF falta el extra pdf. {how_to_install('pdf')}"}
        return
    reader = pypdf.PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        yield {"error": "El PDF tiene contraseña."}
        return
    count = len(reader.pages)
    if not count:
        yield {"error": "El PDF no tiene ninguna página."}
    elif not 1 <= first <= count:
        yield {"error": f"pagina debe estar entre 1 y {count}, que son las que tiene el PDF."}
    else:
        yield {"pages": count}
        for number in range(first, count + 1):
            text, fault = _read(reader.pages[number - 1])
            yield {"number": number, "text": text, "fault": fault}


def _read(page: "PageObject") -> tuple[str, str]:
    """El texto de una página y, si no está entero, qué le pasa."""
    try:
        text = page.extract_text()
        if not text.strip() and page.images:
            return "", SCANNED
    except MemoryError:
        raise
    except Exception:  # Las demás páginas pueden estar bien.
        return "", DAMAGED
    valid = text[:MAX_PAGE_CHARS].encode("utf-8", errors="replace").decode("utf-8")
    return valid, TOO_LONG if len(text) > MAX_PAGE_CHARS else ""


def main(first: int, seconds: float, in_background: bool) -> None:
    """Cada página tiene `seconds`. El plazo se cumple aunque el servidor ya no esté."""
    topes.limit_memory()
    if in_background:
        topes.lower_priority()
    logging.disable()
    data = sys.stdin.buffer.read()
    faulthandler.dump_traceback_later(seconds, exit=True)
    for line in extract(data, first):
        print(json.dumps(line), flush=True)
        faulthandler.dump_traceback_later(seconds, exit=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]), sys.argv[3] == "fondo")
