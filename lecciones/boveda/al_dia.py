"""Mantiene al día las notas públicas y su índice. Lo que se les puede pedir está en nucleo.py."""

import gc
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from lecciones.boveda import cancelacion
from lecciones.boveda.buscar.busqueda import Ranker
from lecciones.boveda.buscar.indice import Index
from lecciones.boveda.conjunto.catalogo import Catalog
from lecciones.boveda.disco import aplicaciones
from lecciones.boveda.disco.carpeta import MAX_MIB, Folder
from lecciones.boveda.texto.nota import Change
from notas_core import NotesError

T = TypeVar("T")
log = logging.getLogger(__name__)


class LiveNotes:
    """Las notas de una carpeta. Antes de cada respuesta se mira qué ha cambiado en el disco."""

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
        """Adelanta la lectura y dice cuántas oculta. Si falla, la repetirá la próxima llamada."""
        try:
            with self._current():
                count = len(self._folder.hidden())
            log.warning("Notas ocultas: %d. La orden privadas dice cuáles, y por qué.", count)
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
        with self._lock, named_failures():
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
        if self._apps.have_changed():
            self._apps = aplicaciones.Settings(self.root)
            self._catalog = None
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


@contextmanager
def named_failures() -> Iterator[None]:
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
