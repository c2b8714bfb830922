"""Lo que se le puede pedir a una bóveda. No sabe nada de MCP."""

import gc
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar, Unpack

from lecciones.boveda import cancelacion, respuestas
from lecciones.boveda.buscar.busqueda import Ranker
from lecciones.boveda.buscar.indice import Index
from lecciones.boveda.conjunto.catalogo import Catalog
from lecciones.boveda.conjunto.filtros import Filters, Request
from lecciones.boveda.disco import aplicaciones
from lecciones.boveda.disco.carpeta import MAX_MIB, Folder
from lecciones.boveda.responder import adjuntos, lectura, listas, resultados
from lecciones.boveda.texto.nota import Change, Note
from lecciones.boveda.texto.palabras import fold
from notas_core import NotesError

T = TypeVar("T")
log = logging.getLogger(__name__)


class Vault:
    """Una carpeta de notas. Cada respuesta sale de lo que hay en el disco en ese momento."""

    def __init__(
        self,
        root: Path,
        exclude: Sequence[str] = (),
        watch: bool = True,
        max_mib: int = MAX_MIB,
        ranker: Ranker | None = None,
    ) -> None:
        self._folder = Folder(root, exclude, watch, max_mib)
        self.root = self._folder.root
        self._ranker = ranker
        self._apps = aplicaciones.Settings(self.root)
        self._index: Index | None = Index()
        self._catalog: Catalog | None = None
        self._lock = threading.Lock()
        self._closing = False

    @property
    def has_ranker(self) -> bool:
        """Si en el orden de una búsqueda cuenta algo más que las palabras."""
        return self._ranker is not None

    def rank_with(self, ranker: Ranker) -> None:
        """Desde ahora, `ranker` se entera de cada cambio y opina en cada búsqueda."""
        with self._lock:
            self._ranker = ranker
            self._catalog = None  # Al rehacerlo, se le cuenta qué notas hay.

    def load(self) -> None:
        """Adelanta la lectura. Si falla, la próxima llamada la repite y da el error."""
        try:
            with self._current():
                pass
        except NotesError as error:
            if not self._closing:
                self._folder.warn(str(error))

    def close(self) -> None:
        """Interrumpe la lectura en curso, para salir sin esperar a una bóveda enorme."""
        self._closing = True

    @property
    def indexed(self) -> int:
        """Cuántas notas públicas se han leído hasta ahora."""
        return len(self._folder.notes)

    @contextmanager
    def _current(self, only: str | None = None) -> Iterator[Catalog]:
        """Toda respuesta pasa por aquí: de una en una, y después de mirar el disco."""
        with self._lock, _named_failures():
            yield self._refresh(only)

    def _refresh(self, only: str | None) -> Catalog:
        try:
            if self._index is None:
                gc.collect()  # El último error aún puede retener las notas que se estaban leyendo.
                self._index = Index()
            index = self._index
            index.update(self._until_stopped(self._folder.refresh(only)))
        except BaseException:
            # No se sabe hasta dónde llegó cada uno. Se tira todo, y la próxima vez se relee.
            broken = self._index
            self._index = None
            self._catalog = None
            self._folder.clear()
            if broken:
                broken.close()
            raise
        if self._closing:
            raise NotesError("El servidor se está cerrando.")
        cancelacion.checkpoint()
        if self._catalog is None or self._catalog.version != index.version:
            if self._ranker:
                self._ranker.changed(self._folder.notes)
            self._catalog = Catalog(self._folder, index, self._apps)
        return self._catalog

    def _until_stopped(self, batches: Iterable[list[Change]]) -> Iterator[list[Change]]:
        """Entre dos lotes se puede parar: la carpeta y el índice tienen las mismas notas."""
        for batch in batches:
            yield batch
            if self._closing or cancelacion.requested():
                return

    def answer(self, build: Callable[[Catalog], T], shown: Callable[[T], Iterable[str]]) -> T:
        """Llama a `build` con las notas públicas al día, y con el cerrojo.

        `shown` dice qué notas salen en la respuesta. Si alguna acaba de cambiar, se repite.
        """
        checked: set[str] = set()
        while True:
            with self._current() as catalog:
                reply = build(catalog)
                names = set(shown(reply)) - checked
                if self._folder.confirm(names):
                    return reply
            checked |= names

    def listing(
        self, folder: str = "", start: int = 0, limit: int = 50, **filters: Unpack[Filters]
    ) -> respuestas.Listing:
        """Una página de las notas que cumplen los filtros."""
        request = Request(folder, start, limit, **filters)
        return self.answer(
            lambda catalog: listas.listing(catalog, request),
            lambda reply: (row.nombre for row in reply.notas),
        )

    def search(
        self,
        query: str,
        folder: str = "",
        start: int = 0,
        limit: int = 10,
        *,
        every: bool | None = None,
        **filters: Unpack[Filters],
    ) -> respuestas.Results:
        """Las notas que mejor responden. Con `every`, solo las que tienen todas las palabras."""
        request = Request(folder, start, limit, **filters)
        return self.answer(
            lambda catalog: resultados.search(catalog, query, request, every, self._ranker),
            lambda reply: (hit.nombre for hit in reply.resultados),
        )

    def tasks(
        self,
        folder: str = "",
        start: int = 0,
        limit: int = 50,
        *,
        state: str | None = None,
        **filters: Unpack[Filters],
    ) -> respuestas.Tasks:
        """Una página de las tareas que cumplen los filtros. Sin otro orden, por vencimiento."""
        filters["order"] = filters.get("order") or "vence"
        request = Request(folder, start, limit, **filters)
        return self.answer(
            lambda catalog: listas.tasks(catalog, request, state),
            lambda reply: (row.nombre for row in reply.tareas),
        )

    def summary(self, folder: str = "", start: int = 0) -> respuestas.Summary:
        """Las etiquetas, las propiedades y las carpetas que hay, y los archivos omitidos."""
        with self._current() as catalog:
            return listas.summary(catalog, folder, start)

    def links(self, name: str, start: int = 0, limit: int | None = None) -> respuestas.Neighbours:
        """Las notas a las que enlaza una, las que la enlazan y sus enlaces rotos."""
        return self.answer(
            lambda catalog: listas.links(catalog, catalog.find(name), start, limit),
            lambda reply: [reply.nombre, *reply.entrantes, *reply.salientes],
        )

    def _part(self, name: str) -> tuple[Note, str]:
        if name in self._folder.notes:  # Con su nombre exacto, las demás notas no importan.
            with self._current(only=name) as catalog:
                if name in catalog.notes and self._folder.confirm([name]):
                    return catalog.notes[name], ""
        return self.answer(lambda catalog: catalog.find_part(name), lambda found: [found[0].name])

    def note(self, name: str) -> Note:
        """La nota pública a la que se refiere un nombre."""
        return self._part(name)[0]

    def read(
        self, name: str, section: str | None = None, start: int = 0, line: int | None = None
    ) -> respuestas.Page:
        """Una página de una nota, o de una de sus secciones."""
        note, anchor = self._part(name)
        with _named_failures():
            page = lectura.read(note, anchor, section, start, line)
        page.enlace = aplicaciones.obsidian_link(self.root, note.name)
        return page

    def read_several(self, names: Sequence[str], section: str | None = None) -> respuestas.Texts:
        """El texto de varias notas, o la misma sección de cada una."""
        return self.answer(
            lambda catalog: lectura.read_several(catalog, names, section),
            lambda reply: (row.nombre for row in reply.notas),
        )

    def attachment(self, name: str) -> adjuntos.Attachment:
        """Un archivo que enlaza alguna nota pública."""
        return self.answer(lambda catalog: adjuntos.read(catalog, name), lambda file: file.sources)

    def complete(self, typed: str) -> list[str]:
        """Los nombres cuya ruta, o alguna de sus partes, empieza así."""
        with self._current() as catalog:
            start = "/" + fold(typed.replace("\\", "/"))
            positions = {name: f"/{fold(name)}".find(start) for name in catalog.notes}
        matching = [name for name, position in positions.items() if position >= 0]
        return sorted(matching, key=lambda name: (positions[name], name))


@contextmanager
def _named_failures() -> Iterator[None]:
    """Un fallo imprevisto llega al modelo con su causa, pero sin su texto: puede llevar rutas."""
    try:
        yield
    except NotesError:
        raise
    except MemoryError:
        raise NotesError(
            "No hay memoria para estas notas. Libera memoria, sirve una subcarpeta o usa --excluir."
        ) from None
    except Exception as error:
        log.exception("Fallo al leer la bóveda")
        raise NotesError(
            f"Falló la lectura de la bóveda ({type(error).__name__}). Repite la llamada; el "
            "detalle está en el registro del servidor."
        ) from error
