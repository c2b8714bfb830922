"""Mantiene en memoria las notas públicas de una carpeta, al día con el disco."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from lecciones.boveda.disco import cambios, copias, marca, motivos, recorrido
from lecciones.boveda.disco.archivos import Attachments
from lecciones.boveda.disco.privacidad import Privacy
from lecciones.boveda.disco.raiz import Root
from lecciones.boveda.texto.nota import MAX_NOTE_BYTES, Change, Note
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
        self._pending: set[str] = set()  # Lo que hay que releer aunque no cambie.
        self._synced_with: object = None

    def refresh(self, only: str | None = None) -> Iterator[list[Change]]:
        """Se pone al día y entrega los cambios por lotes. Con `only`, basta con esa nota."""
        # Si nadie recoge todos los lotes, la próxima vez se recorre la carpeta entera.
        previous = self._synced_with
        self._synced_with = None
        identity = self.disk.check()
        if only and any(name in self._signatures for name in copias.possible_originals(only)):
            only = None  # Una copia depende de su original.
        walk, scope = self._survey(identity == previous, only)
        self.attachments.update(walk.others, scope)
        self.privacy.saw_excluded(walk.excluded, scope)
        yield from self._take(walk, self._signatures if scope is None else scope | self._pending)

        # Que una nota sea privada puede depender de otra que se ha leído después que ella.
        while dependent := self.privacy.to_review(self._signatures):
            again = recorrido.Walk(self.root, self.privacy.exclusions, None)
            for name in dependent:
                again.visit(name)
            yield from self._take(again, dependent)
        for reading in sorted(self.privacy.unmatched):
            if not reading.rule.lead:  # El de una carpeta superior puede ser para otras notas.
                self.warn(f"el patrón {reading.text!r} no encuentra nada. Revisa cómo se escribe.")
        self._synced_with = identity

    def _take(self, walk: recorrido.Walk, looked_at: Iterable[str]) -> Iterator[list[Change]]:
        """Lee las notas que ha encontrado un recorrido, y olvida las que buscó y ya no están."""
        if len(walk.unchanged) == len(self._signatures):
            gone = set()  # Es lo normal, y comparar miles de nombres se nota en cada llamada.
        else:
            gone = set(looked_at).difference(walk.files, walk.unchanged)
        if gone or walk.files:
            self._check_size(gone, walk.files)
        yield [self._forget(name) for name in gone]
        for name, reason in walk.problems.items():
            self._signatures[name] = None
            self._skip(name, reason)
        for batch in _batches(walk.files):
            contents = {name: self._read(name) for name in batch}
            recorrido.check_parents(self.root, batch)
            yield [self._store(name, contents[name], batch[name], walk.began) for name in batch]

    def confirm(self, names: Iterable[str]) -> bool:
        """Si esas notas siguen igual. Las que no, se releen en el siguiente `refresh`."""
        missed = self._detector.missed(self.notes[name] for name in names if name in self.notes)
        self._pending |= missed
        self._signatures |= dict.fromkeys(missed)
        return not missed

    def hidden(self) -> dict[str, motivos.Reason]:
        """Cada nota oculta, con su motivo. Es para quien las escribe, y nunca para el modelo."""
        privacy = self.privacy
        found = {name: why for name, why in privacy.hidden.items() if name in self._signatures}
        for excluded in privacy.excluded:
            for name in recorrido.notes_at(self.root, excluded):
                if reason := privacy.paths.reason(name):
                    found[name] = reason
        return dict(sorted(found.items()))

    def _survey(self, is_synced: bool, only: str | None) -> cambios.Survey:
        if is_synced:
            survey = self._detector.changed(self.privacy.exclusions, only, self._signatures)
        else:
            self.privacy.update()
            survey = self._detector.everything(self.privacy.exclusions)
        # Los patrones se leen después de mirar: así valen para todo lo que se ha visto.
        if self.privacy.update(survey.walk.rule_files):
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

    def _read(self, name: str, retries: int = 4) -> bytes | NotesError:
        try:
            return read_bytes(os.path.join(self.root, name), MAX_CHECKED)
        except NotesError as error:  # Un editor que guarda puede sustituirla justo al abrirla.
            return self._read(name, retries - 1) if retries else error

    def _forget(self, name: str) -> Change:
        self._signatures.pop(name, None)
        self.privacy.forget(name)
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
            self.privacy.hide(name, motivos.TOO_LARGE)
            self.warn(f"se oculta {name!r}. {motivos.TOO_LARGE.text} Divídela.")
            return None
        problem = None if printable(name) == name else "Su nombre no es UTF-8 válido. Renómbrala."
        try:
            text = to_text(data, MAX_NOTE_BYTES)
        except NotesError as error:
            text = marca.rough_text(data)
            problem = str(error)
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
        if not self.privacy.hides_unread(name):
            self.skipped[name] = reason
            self.warn(f"se omite {name!r}. {reason}")

    def warn(self, message: str) -> None:
        """Va a stderr, que ves tú y no el modelo, y una sola vez."""
        if message not in self._logged:
            self._logged.add(message)
            log.warning("Aviso: %s", message)


def _batches(files: Files) -> Iterator[Files]:
    """Lotes pequeños, para no tener a la vez en memoria varias copias de muchas notas grandes."""
    batch: dict[str, os.stat_result] = {}
    size = 0
    for name, info in files.items():
        batch[name] = info
        size += info.st_size
        if len(batch) == BATCH or size > BATCH_BYTES:
            yield batch
            batch = {}
            size = 0
    if batch:
        yield batch
