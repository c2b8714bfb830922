"""Mantiene en memoria las notas públicas de una carpeta, al día con el disco."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from lecciones.boveda.disco import cambios, marca, recorrido
from lecciones.boveda.disco.archivos import Attachments
from lecciones.boveda.disco.patrones import original_of
from lecciones.boveda.disco.privacidad import Privacy
from lecciones.boveda.disco.raiz import Root
from lecciones.boveda.texto.nota import MAX_NOTE_BYTES, Change, Note, path_key
from notas_core import NotesError, read_bytes, to_text

MIB = 1024 * 1024
MAX_MIB = 1024
# Una nota demasiado grande se lee igual, hasta aquí: su marca de privada puede estar al final.
MAX_CHECKED = 32 * MIB
BATCH = 64
BATCH_BYTES = 2 * MIB
# Hay discos que apuntan la hora de dos en dos segundos. Una nota más reciente que eso puede
# volver a cambiar sin que cambien su fecha ni su tamaño, así que su firma aún no vale.
CLOCK_STEP = 2.5

Files = Mapping[str, os.stat_result]
log = logging.getLogger(__name__)


def printable(name: str) -> str:
    """Un nombre que no es Unicode válido tumbaría el servidor al escribir la respuesta."""
    return name.encode("utf-8", errors="replace").decode("utf-8")


class Folder:
    """Una nota privada no entra en `notes` ni en `skipped`: nada posterior puede filtrarla."""

    def __init__(
        self, root: Path, exclude: Sequence[str], watch: bool, max_mib: int = MAX_MIB
    ) -> None:
        self.disk = Root(root)
        self.root = self.disk.path
        self.privacy = Privacy(root, exclude)
        self.attachments = Attachments(self.root, self.privacy)
        self._detector = cambios.detector(self.root, watch)
        self._max_mib = max_mib
        self._logged: set[str] = set()
        self.notes: dict[str, Note] = {}
        self.clear()

    def clear(self) -> None:
        """Olvida lo leído, pero no lo que era privado. La próxima vez se lee todo."""
        self.notes.clear()
        self.skipped: dict[str, str] = {}
        self._signatures: dict[str, tuple[int, ...] | None] = {}
        self._sizes: dict[str, int] = {}
        self._copies: dict[str, tuple[str, os.stat_result]] = {}  # En conflicto, con su original.
        self._pending: set[str] = set()  # Lo que hay que releer aunque no cambie.
        self._synced_with: object = None

    def refresh(self, only: str | None = None) -> Iterator[list[Change]]:
        """Se pone al día y entrega los cambios por lotes. Con `only`, basta con esa nota."""
        # Si nadie recoge todos los lotes, la próxima vez se recorre la carpeta entera.
        previous, self._synced_with = self._synced_with, None
        identity = self.disk.check()
        if only and original_of(only) != only:
            only = None  # Una copia depende de su original.
        walk, scope = self._survey(identity == previous, only)
        self.attachments.update(walk.others, scope)

        looked_at = set(self._signatures if scope is None else scope | self._pending)
        gone, stale = looked_at.difference(walk.files, walk.unchanged), walk.files
        if gone or stale:
            self._check_size(gone, stale)
        yield [self._forget(name) for name in gone]
        for name, reason in walk.problems.items():
            self._signatures[name] = None
            self._skip(name, reason)
        yield from self._read_all(stale, walk.began)
        for pattern in sorted(walk.exclusions.unused if scope is None else ()):
            self.warn(f"el patrón {pattern!r} no oculta nada. Revisa cómo está escrito.")
        self._synced_with = identity

    def confirm(self, names: Iterable[str]) -> bool:
        """Si esas notas siguen igual. Las que no, se releen en el siguiente `refresh`."""
        missed = self._detector.missed(self.notes[name] for name in names if name in self.notes)
        self._pending |= missed
        self._signatures |= dict.fromkeys(missed)
        return not missed

    def walk(self) -> recorrido.Walk:
        """Un recorrido aparte, para ver lo que no son notas públicas."""
        while True:
            walk = cambios.Sweep(self.root).everything(self.privacy.exclusions).walk
            if not self.privacy.update(walk.others):
                return walk

    def _survey(self, is_synced: bool, only: str | None) -> cambios.Survey:
        if is_synced:
            survey = self._detector.changed(self.privacy.exclusions, only, self._signatures)
        else:
            self.privacy.update()
            survey = self._detector.everything(self.privacy.exclusions)
        # Los patrones se leen después de mirar: así valen para todo lo que se ha visto.
        if self.privacy.update(survey.walk.others):
            return self._survey(False, None)
        if survey.scope is not None:
            for name in self._pending - survey.scope:
                survey.walk.visit(name)
        return survey

    def _check_size(self, gone: set[str], stale: Files) -> None:
        for name in gone:
            self._sizes.pop(name, None)
        self._signatures |= dict.fromkeys(stale)  # Desde aquí se conocen, aunque falte leerlas.
        self._sizes |= {name: min(info.st_size, MAX_NOTE_BYTES) for name, info in stale.items()}
        if len(self._sizes) > recorrido.MAX_NOTES:
            raise NotesError(f"Hay más de {recorrido.MAX_NOTES} notas. Sirve una subcarpeta.")
        if sum(self._sizes.values()) > self._max_mib * MIB:
            raise NotesError(
                f"Las notas ocupan más de {self._max_mib} MiB, y todas van a la memoria. "
                "Sirve una subcarpeta, usa --excluir o sube el límite con --max-mib."
            )

    def _read_all(self, stale: Files, now: float) -> Iterator[list[Change]]:
        if not stale:
            return
        # Las copias van al final, cuando ya se sabe si su original es privado.
        for name, info in stale.items():
            if (original := original_of(name)) != name:
                self._copies[name] = path_key(original), info
        first = {name: info for name, info in stale.items() if name not in self._copies}
        changed = set(map(path_key, first)) if self._copies else set()
        last = {n: info for n, (key, info) in self._copies.items() if n in stale or key in changed}
        for batch in _batches([*first.items(), *last.items()]):
            contents = {name: self._read(name) for name in batch}
            recorrido.check_parents(self.root, batch)
            yield [self._store(name, contents[name], info, now) for name, info in batch.items()]

    def _read(self, name: str, retries: int = 4) -> bytes | NotesError:
        try:
            return read_bytes(os.path.join(self.root, name), MAX_CHECKED)
        except NotesError as error:  # Un editor que guarda puede sustituirla justo al abrirla.
            return self._read(name, retries - 1) if retries else error

    def _forget(self, name: str) -> Change:
        self._signatures.pop(name, None)
        self._copies.pop(name, None)
        self.skipped.pop(name, None)
        self._pending.discard(name)
        return self.notes.pop(name, None), None

    def _store(
        self, name: str, data: bytes | NotesError, info: os.stat_result, now: float
    ) -> Change:
        old = self.notes.pop(name, None)
        self.skipped.pop(name, None)
        self._pending.discard(name)
        text = self._public_text(name, data, info)
        is_settled = min(abs(now - info.st_mtime), abs(now - info.st_ctime)) > CLOCK_STEP
        is_done = is_settled and name not in self._pending
        self._signatures[name] = recorrido.signature(info) if is_done else None
        if text is None or isinstance(data, NotesError):
            return old, None
        if old and old.data == data:
            old.modified = info.st_mtime
            self.notes[name] = old
            return None, None
        self.notes[name] = Note(name, data, info.st_mtime, text)
        return old, self.notes[name]

    def _public_text(self, name: str, data: bytes | NotesError, info: os.stat_result) -> str | None:
        """El texto, o None si la nota es privada o hay que omitirla."""
        if isinstance(data, NotesError):
            self._pending.add(name)
            if os.path.lexists(self.root / name):
                self._skip(name, str(data))
            return None
        if len(data) > MAX_CHECKED:
            self.privacy.hide(name, "Es tan grande que no se comprueba si es privada. Divídela.")
            self.warn(f"se oculta {name!r}. {self.privacy.hidden[name]}")
            return None
        problem = None if printable(name) == name else "Su nombre no es UTF-8 válido. Renómbrala."
        try:
            text = to_text(data, MAX_NOTE_BYTES)
        except NotesError as error:
            text, problem = marca.rough_text(data), str(error)
        if self.privacy.hides(name, text):
            return None
        if not self.privacy.release(name, text, info):
            self._pending.add(name)
            return None
        if problem:
            self._skip(name, problem)
            return None
        return text

    def _skip(self, name: str, reason: str) -> None:
        if name not in self.privacy.hidden and not self.privacy.is_copy_of_hidden(name):
            self.skipped[name] = reason
            self.warn(f"se omite {name!r}. {reason}")

    def warn(self, message: str) -> None:
        """Va a stderr, que ves tú y no el modelo, y una sola vez."""
        if message not in self._logged:
            self._logged.add(message)
            log.warning("Aviso: %s", message)


def _batches(files: Iterable[tuple[str, os.stat_result]]) -> Iterator[Files]:
    """Lotes pequeños, para no tener a la vez en memoria varias copias de muchas notas grandes."""
    batch: dict[str, os.stat_result] = {}
    size = 0
    for name, info in files:
        batch[name] = info
        size += info.st_size
        if len(batch) == BATCH or size > BATCH_BYTES:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch
