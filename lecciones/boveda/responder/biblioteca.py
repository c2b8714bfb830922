"""Guarda en memoria el texto de los PDF que se sirven. Los lee otro hilo, de uno en uno."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from lecciones.boveda.buscar.indice import Index
from lecciones.boveda.disco.recorrido import signature
from lecciones.boveda.responder import adjuntos
from lecciones.boveda.responder.lector_pdf import PdfReader
from lecciones.boveda.texto.hoja import Sheet
from notas_core import NotesError

PDF_MINUTES = 10
MAX_PDF_CHARS = 10_000_000  # Unas 4000 páginas.
MAX_CHARS = 100_000_000  # Entre todos.
BATCH = 16  # Las páginas que entran juntas en el índice.
NO_ROOM = "No cabe: entre todos los PDF hay demasiado texto. Oculta alguno con --excluir."


@dataclass(eq=False)
class Document:
    """Una versión de un PDF, y lo que se lleva leído de ella."""

    name: str
    size: int
    signature: tuple[int, ...]
    sheets: list[Sheet] = field(default_factory=list)
    chars: int = 0
    faults: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    problem: str = ""  # Por qué no se llegó al final.
    is_done: bool = False


class Library:
    """Los PDF tienen un índice propio: así no cambian la puntuación de ninguna nota."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.index = Index()
        self.documents: dict[str, Document] = {}
        self._lock = threading.Lock()  # Protege todo lo de este objeto.
        self._is_working = False
        self._readers: dict[Document, PdfReader] = {}

    @contextmanager
    def holding(self, names: Iterable[str]) -> Iterator[None]:
        """Deja solo esos PDF y encarga los que faltan. Dentro del `with`, nada cambia."""
        current = dict(self._on_disk(names))
        with self._lock:
            self._drop_outdated(current)
            for name in current.keys() - self.documents.keys():
                self.documents[name] = Document(
                    name, current[name].st_size, signature(current[name])
                )
            if not self._is_working and self._next():
                # Es daemon para que, al salir, nadie espere a un PDF largo.
                threading.Thread(target=self._work, daemon=True).start()
                self._is_working = True
            yield

    def close(self) -> None:
        """Deja de leer, y para el proceso que esté en marcha."""
        with self._lock:
            for reader in self._readers.values():
                reader.interrupt()
            self.documents.clear()

    def _on_disk(self, names: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
        for name in names:
            try:
                yield name, os.lstat(os.path.join(self._root, name))
            except OSError:  # Acaba de desaparecer.
                continue

    def _drop_outdated(self, current: Mapping[str, os.stat_result]) -> None:
        outdated = {
            document
            for name, document in self.documents.items()
            if name not in current or signature(current[name]) != document.signature
        }
        if not outdated:
            return
        # Queda sitio libre, así que los que no cabían tienen otra oportunidad.
        outdated.update(each for each in self.documents.values() if each.problem == NO_ROOM)
        for document in outdated:
            del self.documents[document.name]
            if document in self._readers:
                self._readers[document].interrupt()
        self.index.update([(sheet, None) for sheet in each.sheets] for each in outdated)

    def _next(self) -> Document | None:
        """El más pequeño de los que faltan, para que un libro no retrase a diez facturas."""
        pending = [document for document in self.documents.values() if not document.is_done]
        return min(pending, key=lambda document: (document.size, document.name), default=None)

    def _work(self) -> None:
        while True:
            with self._lock:
                document = self._next()
                if document is None:
                    self._is_working = False
                    return
            problem = self._try_to_read(document)
            with self._lock:
                self._readers.pop(document, None)
                document.problem = problem
                document.is_done = True

    def _try_to_read(self, document: Document) -> str:
        """Lo lee, y dice qué ha fallado. Ningún fallo debe dejar sin leer a los demás."""
        try:
            data = adjuntos.contents(self._root, document.name)
            with closing(PdfReader(in_background=True)) as reader:
                with self._lock:
                    self._require_current(document)
                    self._readers[document] = reader
                self._read(document, reader, data)
        except NotesError as error:
            return str(error)
        except Exception as error:
            return f"Fallo inesperado: {type(error).__name__}."
        return ""

    def _read(self, document: Document, reader: PdfReader, data: bytes) -> None:
        deadline = time.monotonic() + PDF_MINUTES * 60
        batch: list[Sheet] = []
        try:
            for page in reader.pages(data):
                self._count(document, page.number, page.text, page.fault)
                if page.text.strip():
                    batch.append(Sheet(document.name, page.number, page.text))
                if len(batch) == BATCH:
                    self._add(document, batch)
                if time.monotonic() > deadline and page.number < reader.count:
                    raise NotesError(f"El PDF tarda más de {PDF_MINUTES} minutos en leerse.")
        finally:  # Las páginas anteriores a un fallo también se buscan.
            self._add(document, batch)

    def _count(self, document: Document, number: int, text: str, fault: str) -> None:
        """Apunta una página, y falla si con ella se pasa de algún límite."""
        with self._lock:
            if document.chars + len(text) > MAX_PDF_CHARS:
                raise NotesError("El PDF tiene demasiado texto. Divídelo.")
            if sum(each.chars for each in self.documents.values()) + len(text) > MAX_CHARS:
                raise NotesError(NO_ROOM)
            document.chars += len(text)
            if fault:
                document.faults[fault].append(number)

    def _add(self, document: Document, batch: list[Sheet]) -> None:
        """Pasa al índice las páginas del lote, y lo deja vacío."""
        with self._lock:
            self._require_current(document)
            self.index.update([[(None, sheet) for sheet in batch]])
            document.sheets += batch
            batch.clear()

    def _require_current(self, document: Document) -> None:
        if self.documents.get(document.name) is not document:
            raise NotesError("El PDF ha cambiado, o ya no se sirve.")
