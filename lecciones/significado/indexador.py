"""Calcula en otro hilo los vectores que faltan, y retira los que ya no valen."""

import sys
import threading
import time
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lecciones.boveda.fachada import Note, Vault
from lecciones.comun.modelos import ModelError
from lecciones.significado.cache import Cache, CacheError, DamagedCache, fingerprint
from lecciones.significado.pasajes import passages
from lecciones.significado.tabla import Table
from lecciones.significado.vectores import BATCH, Embedder
from notas_core import NotesError

# Los segundos entre un fallo y el intento siguiente.
FIRST_PAUSE = 1.0
LONGEST_PAUSE = 60.0
PROGRESS_SECONDS = 10
# Frases sobre cualquier cosa. Con ellas se mide qué es «no parecerse» para cada modelo.
SENTENCES = Path(__file__).with_name("fondo.txt").read_text(encoding="utf-8").splitlines()
BACKGROUND = {fingerprint(sentence): sentence for sentence in SENTENCES}


class Outline(NamedTuple):
    """La huella, el principio y el final de cada pasaje de una nota. No guarda su texto."""

    keys: Sequence[int]
    starts: Sequence[int]
    ends: Sequence[int]


class Outdated(Exception):
    """Las notas cambiaron a media pasada. La siguiente aprovecha lo que ya está hecho."""


class OtherModel(Exception):
    """El mismo nombre de modelo da ahora vectores de otro tamaño."""


class Indexer:
    def __init__(self, vault: Vault, embedder: Embedder, cache: Cache) -> None:
        self._vault = vault
        self._embedder = embedder
        self._cache = cache
        self.notes: Mapping[str, Note] = {}  # Las notas públicas. Se sustituye, no se modifica.
        self.table: Table | None = None
        self.refused: set[Note] = set()  # Las notas con algún pasaje que el modelo rechaza.
        self.problem = ""  # Por qué está parado, si lo está.
        self.doubts: list[str] = []  # Por qué no fiarse del modelo, si hay motivo.
        self._outlines: dict[Note, Outline] = {}
        self._wake = threading.Event()
        self._closing = False
        self._next_report = 0.0
        # Es daemon para que, al salir, nadie espere a un modelo lento.
        threading.Thread(target=self._run, daemon=True).start()

    def wake(self) -> None:
        """Avisa de que hay trabajo nuevo."""
        self._wake.set()

    def close(self) -> None:
        """Deja de calcular vectores."""
        self._closing = True
        self.wake()

    def _run(self) -> None:
        pause: float | None = None  # Sin fallos, duerme hasta que algo cambia.
        while True:
            self._wake.wait(pause)
            self._wake.clear()
            if self._closing:
                return
            if self._try_pass():
                pause = None
            else:
                pause = min(2 * pause, LONGEST_PAUSE) if pause else FIRST_PAUSE

    def _try_pass(self) -> bool:
        try:
            self._pass_with_repair()
        except (Outdated, NotesError):  # El fallo de una bóveda ya lo cuenta cada llamada.
            return False
        except Exception as error:  # Si el hilo muriera, lo privado no saldría de la caché.
            expected = isinstance(error, ModelError | CacheError)
            problem = str(error) if expected else f"Fallo inesperado: {type(error).__name__}."
            if problem != self.problem:
                self._say(f"Aviso: faltan vectores, y se volverá a intentar. {problem}")
            self.problem = problem
            return False
        self.problem = ""
        return True

    def _pass_with_repair(self) -> None:
        try:
            return self._pass()
        except DamagedCache:
            self._say(f"Aviso: {self._cache.rebuild()}")
        except OtherModel:
            self._say("Aviso: el modelo ha cambiado, así que se repiten todos sus vectores.")
            self._cache.forget_model()
        self.table = None
        self.refused = set()
        return self._pass()

    def _pass(self) -> None:
        """Lo que borra va primero, porque no necesita que el modelo responda."""
        notes = self.notes
        self._update_outlines(notes)
        in_cache = self._prune_cache()
        table = self.table = self.table or self._new_table()
        self._require_size(table.vector_bytes, [])

        pending = table.lacking(notes.values())
        # Primero las que ya están en la caché, que no cuestan nada. Después, las recientes.
        pending.sort(key=lambda note: (note not in in_cache, -note.modified))
        done = len(notes) - len(pending)
        for group in self._groups(pending):
            self._index(group, table, notes)
            self.problem = ""
            done += len(group)
            if done == len(notes) or time.monotonic() > self._next_report:
                self._say(f"Significado: {done} de {len(notes)} notas.")
                self._next_report = time.monotonic() + PROGRESS_SECONDS

    def _update_outlines(self, notes: Mapping[str, Note]) -> None:
        for note in self._outlines.keys() - notes.values():
            del self._outlines[note]
            self.refused.discard(note)
            if self.table:
                self.table.remove(note)
        for note in notes.values():
            if note not in self._outlines:
                # Esto espera si hay una búsqueda en curso, y así no le quita el procesador.
                self._require_current([note], notes)
                found = passages(note.title, note.composed_text)
                self._outlines[note] = Outline(
                    array("q", [fingerprint(passage.text) for passage in found]),
                    array("i", [passage.start for passage in found]),
                    array("i", [passage.end for passage in found]),
                )

    def _prune_cache(self) -> set[Note]:
        """Borra lo que ya no es de ninguna nota pública. Da las notas a las que no falta nada."""
        in_use = set(BACKGROUND).union(*(outline.keys for outline in self._outlines.values()))
        kept = self._cache.keep_only(in_use)
        return {note for note, outline in self._outlines.items() if kept.issuperset(outline.keys)}

    def _new_table(self) -> Table:
        if not self.doubts and (doubts := self._embedder.doubts()):
            self.doubts = doubts
            self._say(f"Aviso: {doubts[0]}")
        found = self._cache.get(BACKGROUND)
        missing = {key: text for key, text in BACKGROUND.items() if key not in found}
        found |= self._embedder.for_passages(missing, lambda: None)
        vectors = [found[key] for key in BACKGROUND if key in found]
        if len(vectors) < len(BACKGROUND) / 2:
            raise ModelError("El modelo rechaza frases corrientes. Mira su registro.")
        self._require_size(len(vectors[0]), vectors)
        return Table(vectors)

    def _groups(self, notes: list[Note]) -> Iterator[list[Note]]:
        """Junta las notas cortas hasta que llenan un lote."""
        group = []
        size = 0
        for note in notes:
            group.append(note)
            size += len(self._outlines[note].keys)
            if size >= BATCH or note is notes[-1]:
                yield group
                group = []
                size = 0

    def _index(self, group: list[Note], table: Table, notes: Mapping[str, Note]) -> None:
        def still_public() -> None:
            self._vault.load()
            self._require_current(group, notes)

        self._require_current([], notes)
        keys = {key for note in group for key in self._outlines[note].keys}
        vectors = self._cache.get(keys)
        if len(vectors) < len(keys):
            texts = [p.text for note in group for p in passages(note.title, note.composed_text)]
            missing = {key: text for text in texts if (key := fingerprint(text)) not in vectors}
            vectors |= self._embedder.for_passages(missing, still_public)
        self._require_size(table.vector_bytes, vectors.values())
        for note in group:
            outline = self._outlines[note]
            rows = [row for row in zip(*outline, strict=True) if row[0] in vectors]
            if len(rows) < len(outline.keys):
                self.refused.add(note)
            table.add(note, [vectors[key] for key, _, _ in rows], [(a, b) for _, a, b in rows])

    def _require_current(self, group: list[Note], notes: Mapping[str, Note]) -> None:
        """`Vault.note` mira el disco, y falla si la nota se ha borrado o ya es privada."""
        same = all(self._vault.note(note.name) is note for note in group)
        if not same or self.notes is not notes or self._closing:
            raise Outdated

    def _require_size(self, size: int, vectors: Iterable[bytes]) -> None:
        if {self._embedder.vector_bytes or size, *map(len, vectors)} != {size}:
            raise OtherModel

    def _say(self, line: str) -> None:
        if not self._closing:
            with suppress(OSError):  # El cliente pudo cerrar stderr.
                print(line, file=sys.stderr)
