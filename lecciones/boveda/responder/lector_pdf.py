"""Arranca el programa de pdf.py y recoge sus páginas, para buscar en ellas o para leerlas."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lecciones.boveda.responder import pdf, topes
from lecciones.comun.curso import IMPORT_ENV, command
from notas_core import NotesError

PAGE_SECONDS = 20.0


class PdfPage(NamedTuple):
    """Una página. `fault` dice qué le pasa si su texto no está entero."""

    number: int
    text: str
    fault: str


class PdfReader:
    """Un proceso que lee un PDF desde la página `first`. Hay que cerrarlo."""

    def __init__(self, first: int = 1, in_background: bool = False) -> None:
        self.count = 0  # Las páginas que tiene el PDF. Se sabe al recibir la primera.
        priority = "fondo" if in_background else "normal"
        argv = command(str(first), str(PAGE_SECONDS), priority, module=pdf.__name__)
        try:
            self._process = subprocess.Popen(
                argv,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | IMPORT_ENV,
            )
        except OSError:
            raise NotesError("No se pudo arrancar el lector de PDF. Libera memoria.") from None

    def pages(self, data: bytes) -> Iterator[PdfPage]:
        """Las páginas, según van saliendo. Si no se llega a la última, falla con la causa."""
        assert self._process.stdin and self._process.stdout
        with suppress(OSError), self._process.stdin:  # Si el proceso ha muerto, se verá abajo.
            self._process.stdin.write(data)
        last_news = time.monotonic()
        for line in self._process.stdout:
            if not line.endswith(b"\n"):  # Murió mientras la escribía.
                break
            last_news = time.monotonic()
            found = json.loads(line)
            if "error" in found:
                raise NotesError(found["error"])
            if "pages" in found:
                self.count = found["pages"]
            else:
                yield PdfPage(**found)
        if code := self._process.wait():
            raise NotesError(_cause(code, time.monotonic() - last_news))

    def interrupt(self) -> None:
        """Hace que `pages` termine enseguida. Se puede llamar desde otro hilo."""
        self._process.kill()

    def close(self) -> None:
        """Para el proceso, si sigue en marcha, y libera lo que ocupa."""
        with suppress(OSError), self._process:
            self.interrupt()


def _cause(exit_code: int, silent_seconds: float) -> str:
    if exit_code == topes.OUT_OF_MEMORY:
        return pdf.NO_MEMORY
    if silent_seconds > PAGE_SECONDS * 0.9:  # Los relojes de los dos procesos no van a la par.
        return f"Una página del PDF no se pudo leer en {PAGE_SECONDS:.0f} s. Puede estar dañado."
    return "El lector de PDF se cerró a medias. El archivo puede estar dañado."
