"""Decide qué es privado, para todos los servidores. Ocultar es inmediato; volver a mostrar espera.

Lo que escribiste tú, una marca o un patrón, oculta siempre. Lo demás son suposiciones: un rótulo,
un nombre parecido al de un patrón o una copia. Esas las deshacen «privado: no» y «!ruta».

Mientras un editor guarda una nota, esta puede faltar, estar vacía o tener solo su principio.
Por eso lo que estaba oculto sigue oculto hasta que el archivo lleva un rato sin cambiar.
"""

import os
import time
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from pathlib import Path

from lecciones.boveda.disco import copias, ignorados, marca, motivos, rotulos
from lecciones.boveda.disco.copias import Originals
from lecciones.boveda.disco.etiquetas import TagHits, TagPatterns, Tags
from lecciones.boveda.disco.lineas import Reading
from lecciones.boveda.disco.motivos import Reason
from lecciones.boveda.disco.patrones import Exclusions, with_folders
from lecciones.boveda.disco.rutas import PathRules
from lecciones.boveda.texto.cabecera import body_start
from lecciones.boveda.texto.nota import MAX_NOTE_BYTES
from notas_core import NotesError, read_bytes


class Privacy:
    """Las reglas que hay ahora, y las notas que se ocultan por ellas."""

    def __init__(self, typed_root: Path, exclude: Sequence[str]) -> None:
        self._root = Path(os.path.realpath(typed_root))
        self._files = ignorados.IgnoreFiles(typed_root, exclude)
        # Las notas que hubo que abrir para decidir. Se recuerdan aunque su archivo falte.
        self.hidden: dict[str, Reason] = {}
        self._hidden_text: dict[str, int] = {}  # La huella del texto por el que se ocultaron.
        self.version = 0  # Cambia cuando `hides_path` puede responder otra cosa.
        self._start_over(self._files.read())

    def _start_over(self, written: ignorados.Written) -> None:
        self.paths = PathRules(written)
        self._tags = TagPatterns(self.exclusions.readings)
        self._originals = Originals(self.hidden)
        self._changed_originals: set[str] = set()
        self.excluded: set[str] = set()  # Lo que nombra un patrón. Ni siquiera se abre.
        self._tag_hits: dict[str, TagHits] = {}
        self.unmatched: set[Reading] = set()  # Los patrones que no encuentran nada.
        self._matches_changed = True
        self.version += 1

    @property
    def exclusions(self) -> Exclusions:
        """Los patrones que ocultan."""
        return self.paths.exclusions

    def update(self, rule_files: Iterable[str] = ()) -> bool:
        """Relee los archivos de patrones, también esos nuevos. Dice si algo ha cambiado."""
        written = self._files.read(rule_files)
        if written == self.paths.written:
            return False
        self._start_over(written)
        return True

    def saw_excluded(self, names: Iterable[str], scope: Set[str] | None) -> None:
        """Apunta lo excluido que hay entre los nombres de `scope`, o en toda la bóveda."""
        now = set(names) if scope is None else (self.excluded - scope).union(names)
        for name in now - self.excluded:
            self._originals.add(name)
            self._changed_originals.add(name)
        self._matches_changed |= now != self.excluded
        self.excluded = now

    def hides_path(self, name: str) -> bool:
        """Si algo con esa ruta queda oculto, exista o no, por un patrón o por su carpeta."""
        return self.paths.reason(name) is not None

    def would_hide(self, name: str, text: str) -> Reason | None:
        """Por qué quedaría oculta una nota con esa ruta y ese texto. No cambia nada."""
        tags = Tags(text)
        return self._reason(name, tags, self._tags.hits(name, tags))

    def would_reveal(self, name: str, old: str, new: str) -> bool:
        """Si cambiar así una nota desharía una suposición, de ahora o de más adelante."""
        named = [each for path in with_folders(name) for each in self.exclusions.naming(path)]
        named += self._tags.hits(name, Tags(new)).exact
        # En cuanto un patrón encuentra algo, deja de ocultar lo que se le parece.
        if {each.rule for each in named} & {each.rule for each in self.unmatched}:
            return True
        return marca.is_marked_public(new) and not marca.is_marked_public(old)

    def hides_unread(self, name: str) -> bool:
        """Si hay que callar el nombre de una nota, o de una carpeta, que no se puede leer."""
        is_hidden_folder = self.hides_path(f"{name}/_")
        return name in self.hidden or is_hidden_folder or bool(self.would_hide(name, ""))

    def hides(self, name: str, text: str) -> bool:
        """Si la nota que se acaba de leer es privada. Si lo es, queda apuntado."""
        tags = Tags(text)
        hits = self._tags.hits(name, tags)
        self._record_tags(name, hits)
        if reason := self._reason(name, tags, hits):
            self.hide(name, reason)
            self._hidden_text[name] = hash(text)
        return reason is not None

    def hide(self, name: str, reason: Reason) -> None:
        """Oculta una nota, y sus copias con ella."""
        self.hidden[name] = reason
        self._originals.add(name)
        self._changed_originals.add(name)

    def release(self, name: str, text: str, info: os.stat_result) -> bool:
        """Deja de ocultar una nota, salvo que lo leído pueda ser un guardado a medias."""
        if name not in self.hidden:
            return True
        is_same_text = self._hidden_text.get(name) == hash(text)  # Cambió la regla, y no la nota.
        # El front matter se escribe lo primero: si ya pasó entero y sin marca, la quitaste tú.
        was_removed = self.hidden[name] == motivos.MARK_ON_TOP and not _ends_in_its_header(text)
        if not (is_same_text or was_removed or _is_still(info)):
            return False
        del self.hidden[name]
        self._hidden_text.pop(name, None)
        self._originals.discard(name)
        self._changed_originals.add(name)
        return True

    def forget(self, name: str) -> None:
        """La nota ya no está. Si era privada se recuerda, porque puede estar guardándose."""
        self._record_tags(name, TagHits())

    def _record_tags(self, name: str, hits: TagHits) -> None:
        before = self._tag_hits.pop(name, TagHits())
        self._matches_changed |= before.exact != hits.exact
        if hits.exact or hits.near:
            self._tag_hits[name] = hits

    def to_review(self, known: Collection[str]) -> set[str]:
        """Las notas que hay que juzgar otra vez, porque dependen de algo que ha cambiado."""
        found = self._after_new_matches(known) if self._matches_changed else set()
        if self._changed_originals:
            changed = Originals(self._changed_originals)
            self._changed_originals = set()
            found.update(name for name in known if changed.may_have_copied(name))
        return found

    def _after_new_matches(self, known: Collection[str]) -> set[str]:
        self._matches_changed = False
        matched = {reading for name in self.excluded for reading in self.exclusions.naming(name)}
        matched.update(reading for hits in self._tag_hits.values() for reading in hits.exact)
        unmatched = self.paths.unmatched(matched)
        if unmatched == self.unmatched:
            return set()
        self.unmatched = unmatched
        self.paths.look_for(unmatched)
        self.version += 1
        guessed = {name for name, reason in self.hidden.items() if reason.is_guess}
        guessed.update(name for name, hits in self._tag_hits.items() if hits.near)
        return {name for name in known if name in guessed or self.paths.is_near_miss(name)}

    def _reason(self, name: str, tags: Tags, hits: TagHits) -> Reason | None:
        reasons = [*self._by_its_text(tags, hits), *self._by_its_path(name, tags.text)]
        if written := [reason for reason in reasons if not reason.is_guess]:
            return written[0]
        if not reasons or self.paths.exceptions.covering(name) or marca.is_marked_public(tags.text):
            return None
        return reasons[0]

    def _by_its_text(self, tags: Tags, hits: TagHits) -> Iterator[Reason]:
        if marca.is_marked_private(tags.text):
            yield motivos.MARK_ON_TOP if marca.in_front_matter(tags.text) else motivos.MARK_BELOW
        for reading in hits.exact:
            yield motivos.by_pattern(reading, "Tiene la etiqueta del patrón")
        if label := rotulos.label_in(tags):
            yield Reason(f"Tiene {label}.")
        for reading, tag in hits.near:
            if reading in self.unmatched:
                yield motivos.by_near_miss(reading, f"Su etiqueta #{tag}")

    def _by_its_path(self, name: str, text: str) -> Iterator[Reason]:
        if reason := self.paths.reason(name):
            yield reason
        for original in self._originals.in_conflict(name):
            yield motivos.by_conflict(original, self.hidden.get(original))
        for original, by_name in self._originals.candidates(name):
            if by_name:
                yield Reason(f"Por su nombre, es una copia de {original}.")
            elif self._repeats(name, text, original):
                yield Reason(f"Por su texto, es una copia de {original}.", original=original)

    def _repeats(self, name: str, text: str, original: str) -> bool:
        """Si el texto es casi el del original. Mientras este se guarda, vale lo ya decidido."""
        decided = name in self.hidden and self.hidden[name].original == original
        try:
            data = read_bytes(self._root / original, MAX_NOTE_BYTES)
            if decided and not _is_still(os.lstat(self._root / original)):
                return True
        except (NotesError, OSError):
            return decided
        theirs = copias.word_pairs(marca.rough_text(data))
        return copias.mostly_same(copias.word_pairs(text), theirs)


def _is_still(info: os.stat_result) -> bool:
    return abs(time.time() - max(info.st_mtime, info.st_ctime)) >= ignorados.STILL_SECONDS


def _ends_in_its_header(text: str) -> bool:
    """Si el texto está vacío, o abre un front matter o un conflicto de git y no lo cierra."""
    start = text.lstrip()[:3]
    return not body_start(text) and any(mark.startswith(start) for mark in ("---", "+++", "<<<"))
