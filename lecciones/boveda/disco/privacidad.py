"""Decide qué es privado. Ocultar es inmediato; volver a mostrar espera.

Mientras un editor guarda un archivo, este puede faltar, estar vacío o tener solo su principio.
Por eso lo que estaba oculto sigue oculto hasta que el archivo lleva un rato sin cambiar.
"""

import logging
import os
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from lecciones.boveda.disco import marca
from lecciones.boveda.disco.marca import is_marked_private as is_marked_private
from lecciones.boveda.disco.marca import is_marked_private_bytes as is_marked_private_bytes
from lecciones.boveda.disco.patrones import (
    Exclusions,
    Rule,
    original_of,
    patterns_in,
    problem_with,
    with_folders,
)
from lecciones.boveda.texto.cabecera import body_start
from lecciones.boveda.texto.nota import path_key
from notas_core import MAX_BYTES, NotesError, read_bytes, to_text

IGNORE_FILE = ".notasignore"
STILL_SECONDS = 4.0
MARK_ON_TOP = "Su front matter tiene la marca de nota privada."

log = logging.getLogger(__name__)


def read_patterns(root: Path, extra: Sequence[str]) -> list[str]:
    """Los patrones de .notasignore y de --excluir. Si no se pueden conocer, no se sirve nada."""
    return _checked(patterns_in([*_read_lines(root / IGNORE_FILE), *extra]))


def _checked(patterns: list[str]) -> list[str]:
    for pattern in patterns:
        if problem := problem_with(pattern):
            raise NotesError(
                f"No se sirve ninguna nota: {IGNORE_FILE} y --excluir no admiten {problem}."
            )
    return patterns


def _read_lines(path: Path) -> list[str]:
    for _ in range(5):  # Un editor que guarda puede sustituirlo justo al abrirlo.
        if not os.path.lexists(path):
            return []
        with suppress(NotesError):
            return to_text(read_bytes(path, MAX_BYTES), MAX_BYTES).split("\n")
    raise NotesError(
        f"No se sirve ninguna nota porque no se puede leer un {IGNORE_FILE}. Debe ser un archivo "
        "normal, en UTF-8, de 64 KiB como mucho y con permiso de lectura."
    )


class IgnoreError(NotesError):
    """Un .notasignore no sirve. Su ruta va aparte, porque es para ti y no para el modelo."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message)
        self.path = path


class IgnoreFile:
    """El .notasignore de una carpeta, exista o no, con los patrones que aún hay que recordar."""

    def __init__(self, folder: Path, inside: str = "", lead: str = "") -> None:
        self._place = folder, inside, lead
        self._path = folder / IGNORE_FILE
        self._in_force: list[str] = []
        self._seen: object = None
        self._changed_at = self._looked_at = 0.0

    def rules(self) -> list[Rule]:
        try:
            written = read_patterns(self._path.parent, ())
        except NotesError as error:
            raise IgnoreError(str(error), self._path) from None
        if not written:
            if self._in_force and self._seen:
                log.warning(
                    "Aviso: %s falta o está vacío. Sus patrones valen hasta que reinicies.",
                    self._path,
                )
            self._seen = None
        elif self._is_still(written):
            self._in_force = written
        else:
            self._in_force = list(dict.fromkeys([*self._in_force, *written]))
        self._looked_at = time.time()
        return [Rule(pattern, *self._place) for pattern in self._in_force]

    def _is_still(self, written: list[str]) -> bool:
        try:
            info = os.lstat(self._path)  # Después de leer: la fecha es tan nueva como el texto.
        except OSError:
            return False
        now, modified = time.time(), max(info.st_mtime, info.st_ctime)
        if self._seen != (written, modified):
            self._seen = written, modified
            # El reloj de un disco de red puede mentir, pero el cambio fue tras la última mirada.
            self._changed_at = min(max(modified, self._looked_at), now)
        return now - self._changed_at >= STILL_SECONDS


class Privacy:
    def __init__(self, typed_root: Path, exclude: Sequence[str]) -> None:
        self._root = Path(os.path.realpath(typed_root))
        self._exclude = _checked(patterns_in(exclude))
        self._files = {"": IgnoreFile(self._root)}
        # Si la bóveda se alcanza por un enlace, cuentan las carpetas de encima de las dos rutas.
        self._above = [
            IgnoreFile(parent, lead=f"{root.relative_to(parent).as_posix()}/")
            for root in dict.fromkeys([self._root, Path(os.path.abspath(typed_root))])
            for parent in root.parents
        ]
        self.exclusions = Exclusions(self._root, self._exclude)
        # Las notas que se ocultan por lo que dicen. Se recuerdan aunque su archivo falte.
        self.hidden: dict[str, str] = {}
        self._hidden_keys: Counter[str] = Counter()  # Sus rutas plegadas, para las copias.
        self.update()

    def update(self, files: Iterable[str] = ()) -> bool:
        """Relee cada .notasignore, y los nuevos que haya en `files`. Dice si algo cambió."""
        for name in files:
            if f"/{name}".lower().endswith(f"/{IGNORE_FILE}"):
                inside = name[: -len(IGNORE_FILE)]
                self._files.setdefault(inside, IgnoreFile(self._root / inside, inside))
        rules = [rule for file in [*self._files.values(), *self._above] for rule in file.rules()]
        if rules == self.exclusions.rules[len(self._exclude) :]:
            return False
        self.exclusions = Exclusions(self._root, self._exclude, rules)
        return True

    def is_copy_of_hidden(self, name: str) -> bool:
        original = original_of(name)
        return original != name and self._hidden_keys[path_key(original)] > 0

    def hides_path(self, name: str) -> bool:
        """Si algo con esa ruta queda oculto, exista o no, por un patrón o por su carpeta."""
        return any(map(self.exclusions.match, with_folders(name)))

    def would_hide(self, name: str, text: str) -> bool:
        """Si una nota con esa ruta y ese texto quedaría oculta. No cambia nada."""
        if self.hides_path(name) or marca.is_marked_private(text) or self.is_copy_of_hidden(name):
            return True
        return self.exclusions.rule_for_tags(name, marca.possible_tags(text)) is not None

    def hides(self, name: str, text: str) -> bool:
        """Si la nota es privada por lo que dice, o por ser copia de una que lo es."""
        reason = None
        if marca.is_marked_private(text):
            reason = MARK_ON_TOP if marca.in_front_matter(text) else "Tiene la marca de privada."
        elif self.is_copy_of_hidden(name):
            reason = f"Es una copia en conflicto de {original_of(name)}."
        elif self.exclusions.has_tags and (
            rule := self.exclusions.rule_for_tags(name, marca.possible_tags(text))
        ):
            reason = f"Tiene la etiqueta del patrón {rule.pattern}"
        if reason:
            self.hide(name, reason)
        return reason is not None

    def hide(self, name: str, reason: str) -> None:
        self._hidden_keys[path_key(name)] += name not in self.hidden
        self.hidden[name] = reason

    def release(self, name: str, text: str, info: os.stat_result) -> bool:
        """Deja de ocultar una nota, salvo que lo leído pueda ser un guardado a medias."""
        if name not in self.hidden:
            return True
        is_recent = abs(time.time() - max(info.st_mtime, info.st_ctime)) < STILL_SECONDS
        # El front matter se escribe lo primero: si ya pasó entero y sin marca, la quitaste tú.
        was_removed = self.hidden[name] == MARK_ON_TOP and not _ends_in_its_header(text)
        if is_recent and not was_removed:
            return False
        del self.hidden[name]
        self._hidden_keys[path_key(name)] -= 1
        return True


def _ends_in_its_header(text: str) -> bool:
    """Si el texto está vacío, o abre un front matter o un conflicto de git y no lo cierra."""
    start = text.lstrip()[:3]
    return not body_start(text) and any(mark.startswith(start) for mark in ("---", "+++", "<<<"))
