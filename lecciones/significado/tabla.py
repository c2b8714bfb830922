"""Los vectores en memoria, y cuánto se parece cada nota a una consulta. Solo aquí se usa numpy."""

import threading
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lecciones.boveda.fachada import Note
from lecciones.significado.pasajes import Span

SHORTLIST = 500  # Los pasajes que se comparan con exactitud, tras un cálculo aproximado.
GROWTH = 1024  # Las filas que se añaden cuando la tabla se llena.
# Con un modelo real, casi nada destaca más. Si algo pasa, se encoge toda la escala.
MAX_STANDOUT = 15
MIN_SPREAD = 1e-4  # Por debajo, las diferencias son el redondeo de float16.

Floats = NDArray[np.float32]


class Match(NamedTuple):
    standout: float  # Cuántas desviaciones típicas destaca el pasaje sobre las frases de fondo.
    span: Span


def _matrix(vectors: Sequence[bytes]) -> Floats:
    numbers = np.frombuffer(b"".join(vectors), dtype="<f2")
    return numbers.astype(np.float32).reshape(len(vectors), -1)


def _products(matrix: Floats, vector: Floats) -> Floats:
    """Como matrix @ vector, pero sin repartir entre varios hilos una cuenta tan pequeña."""
    products: Floats = np.einsum("ij,j->i", matrix, vector)
    return products


def _signs(matrix: NDArray[Any]) -> NDArray[np.uint64]:
    """Un bit por número, que dice si es positivo. Cada vector queda en una columna."""
    padded = np.pad(matrix > 0, ((0, 0), (0, -matrix.shape[1] % 64)))
    return np.packbits(padded, axis=1).view(np.uint64).T


class Table:
    """Una fila por pasaje. Un hilo la llena mientras otro la consulta."""

    def __init__(self, background: Sequence[bytes]) -> None:
        self.vector_bytes = len(background[0])
        # Todos los vectores de un modelo comparten una dirección, que no dice nada del texto.
        # Se estima con las frases de fondo, y se le quita a cada uno.
        mean = _matrix(background).mean(axis=0)
        self._common = mean / (np.linalg.norm(mean) or 1)
        self._background = self._distinctive(background)
        self._vectors = np.zeros((0, len(self._common)), np.float16)
        self._signs = _signs(self._vectors)
        self._spans = np.zeros((0, 2), np.int32)
        self._owners: list[Note | None] = []  # De qué nota es cada fila.
        self._free: list[int] = []
        self._rows: dict[Note, NDArray[np.int32]] = {}
        self._lock = threading.Lock()

    def _distinctive(self, vectors: Sequence[bytes]) -> Floats:
        matrix = _matrix(vectors)
        matrix -= np.outer(_products(matrix, self._common), self._common)
        return matrix

    def lacking(self, notes: Iterable[Note]) -> list[Note]:
        """Las que aún no están en la tabla."""
        return [note for note in notes if note not in self._rows]

    def add(self, note: Note, vectors: Sequence[bytes], spans: Sequence[Span]) -> None:
        """Añade los vectores de una nota."""
        with self._lock:
            if len(vectors) > len(self._free):
                self._grow(len(vectors) + GROWTH)
            rows = [self._free.pop() for _ in vectors]
            if rows:
                matrix = self._distinctive(vectors)
                self._vectors[rows] = matrix
                self._signs[:, rows] = _signs(matrix)
                self._spans[rows] = spans
            for row in rows:
                self._owners[row] = note
            self._rows[note] = np.array(rows, np.int32)

    def remove(self, note: Note) -> None:
        """Quita los vectores de una nota."""
        with self._lock:
            rows = self._rows.pop(note, np.array([], np.int32)).tolist()
            for row in rows:
                self._owners[row] = None
            self._free += rows

    def _grow(self, extra: int) -> None:
        old = len(self._owners)
        # resize alarga la matriz donde está. Con una copia, habría dos en memoria a la vez.
        self._vectors.resize((old + extra, len(self._common)), refcheck=False)
        self._spans.resize((old + extra, 2), refcheck=False)
        signs = np.zeros((len(self._signs), old + extra), np.uint64)
        signs[:, :old] = self._signs[:, :old]
        self._signs = signs
        self._owners += [None] * extra
        self._free += range(old, old + extra)

    def matches(self, vector: bytes, also: Iterable[Note]) -> dict[Note, Match]:
        """El mejor pasaje de las notas que más se parecen a la consulta, y de las de `also`."""
        query = self._distinctive([vector])[0]
        with self._lock:
            asked = [self._rows[note] for note in also if note in self._rows]
            rows = np.unique(np.concatenate([self._shortlist(query), *asked]))
            similarity = _products(self._vectors[rows].astype(np.float32), query)
            owners = [self._owners[row] for row in rows.tolist()]
            spans = self._spans[rows].tolist()
        # Cada modelo tiene su escala. La regla común es cuánto varía el parecido de esta misma
        # consulta con las frases de fondo, que no tienen que ver con ella. Su media es cero.
        spread = max(
            _products(self._background, query).std(),
            similarity.max(initial=0) / MAX_STANDOUT,
            MIN_SPREAD,
        )
        best: dict[Note, Match] = {}
        standouts = (similarity / spread).tolist()
        for position in np.argsort(-similarity).tolist():
            note = owners[position]
            if note is not None and note not in best:
                best[note] = Match(standouts[position], tuple(spans[position]))
        return best

    def _shortlist(self, query: Floats) -> NDArray[np.intp]:
        """Dos vectores parecidos coinciden en casi todos sus signos, y eso se cuenta deprisa."""
        if len(self._owners) <= SHORTLIST:
            return np.arange(len(self._owners))
        different = np.zeros(len(self._owners), np.uint16)
        for of_rows, of_query in zip(self._signs, _signs(query[np.newaxis]), strict=True):
            different += np.bitwise_count(of_rows ^ of_query)
        different[self._free] = len(query) + 1
        return np.argpartition(different, SHORTLIST)[:SHORTLIST]
