"""Decide qué se oculta solo por su ruta, sin abrir nada. Vale para notas, adjuntos y carpetas."""

import posixpath
from collections.abc import Iterator, Set

from lecciones.boveda.disco import motivos
from lecciones.boveda.disco.copias import copied_from
from lecciones.boveda.disco.ignorados import Written, is_ignore_file
from lecciones.boveda.disco.lineas import Reading
from lecciones.boveda.disco.motivos import Reason
from lecciones.boveda.disco.parecidos import NearMisses, last_name
from lecciones.boveda.disco.patrones import (
    EXTENSION,
    Exclusions,
    Patterns,
    as_logseq_shows,
    with_folders,
)
from lecciones.boveda.disco.rotulos import is_label
from lecciones.boveda.texto.palabras import plain


class PathRules:
    """Lo que dicen los patrones en un momento dado. Si cambian, se crea otro."""

    def __init__(self, written: Written) -> None:
        self.written = written
        self.exclusions = Exclusions(written.hiding)
        self.exceptions = Patterns(Reading(rule.pattern, rule) for rule in written.exceptions)
        self.look_for(set())

    def look_for(self, unmatched: Set[Reading]) -> None:
        """Desde ahora se oculta lo que se parece a esos patrones, que no encuentran nada."""
        self._near = NearMisses(reading for reading in unmatched if not reading.tag)
        self._folders: dict[str, Reason | None] = {}  # Muchas notas comparten carpeta.

    def unmatched(self, matched: Set[Reading]) -> set[Reading]:
        """Los patrones que no encuentran nada, y que deberían encontrarlo en esta bóveda."""
        return set(filter(self._should_match, self.exclusions.unmatched(matched)))

    def _should_match(self, reading: Reading) -> bool:
        name = last_name(reading)
        if name.startswith(".") or name == "node_modules":  # El recorrido no entra ahí.
            return False
        path = reading.text.replace("\\", "/").rstrip("/")
        if reading.tag or "/" not in path:
            return True
        path = plain(path.removeprefix("./").lstrip("/"))
        lead = plain(reading.rule.lead)
        if not path.startswith(lead):  # Está por encima de la bóveda, y habla de otra carpeta.
            return False
        parent = posixpath.dirname(reading.rule.inside + path.removeprefix(lead))
        return not (parent and self.exclusions.covering(parent))  # Tampoco entra en lo excluido.

    def reason(self, name: str) -> Reason | None:
        """Por qué se oculta un archivo con esa ruta, exista o no."""
        if is_ignore_file(name):
            return motivos.IS_IGNORE_FILE
        if reading := self.exclusions.covering(name):
            return motivos.by_pattern(reading)
        guess = self._by_name(name) or self._as_a_copy(name)
        return None if guess and self.exceptions.covering(name) else guess

    def is_near_miss(self, name: str) -> bool:
        """Si hay algún patrón sin destino, y por él puede quedar oculto ese archivo."""
        return bool(self._near) and self.reason(name) is not None

    def _by_name(self, name: str) -> Reason | None:
        *folders, shown = with_folders(as_logseq_shows(name))
        for folder in folders:
            if reason := self._of_folder(folder):
                # La «carpeta» de una página de Logseq no existe en el disco.
                return reason if name.startswith(f"{folder}/") else reason._replace(path=name)
        return self._in_logseq_hidden(name) or self._near_miss(EXTENSION.sub("", shown), name)

    def _of_folder(self, folder: str) -> Reason | None:
        if folder not in self._folders:
            path = f"{folder}/"
            if is_label(posixpath.basename(folder)):
                self._folders[folder] = Reason(f"Está en la carpeta {path}.", path=path)
            else:
                self._folders[folder] = self._near_miss(folder, path)
        return self._folders[folder]

    def _near_miss(self, stem: str, path: str) -> Reason | None:
        if self._near:
            for reading in self._near.of(posixpath.basename(stem), path.endswith("/")):
                if stem.startswith(reading.rule.inside):
                    return motivos.by_near_miss(reading, path, path)
        return None

    def _in_logseq_hidden(self, name: str) -> Reason | None:
        for rule in self.written.logseq:
            path = rule.lead + name.removeprefix(rule.inside)
            if name.startswith(rule.inside) and plain(path).startswith(plain(rule.pattern)):
                return Reason(f"Logseq oculta «{rule.pattern}», con :hidden.", path=name)
        return None

    def _as_a_copy(self, name: str) -> Reason | None:
        for path, original in _without_copy_names(name):
            is_guessed = self._by_name(original) and not self.exceptions.covering(original)
            if is_guessed or self.exclusions.covering(original):
                return Reason(f"Por su nombre, es una copia de {original}.", path=path)
        return None


def _without_copy_names(name: str) -> Iterator[tuple[str, str]]:
    """Cada parte de la ruta que se llama como una copia, y la ruta que tendría el original."""
    stem = EXTENSION.sub("", name)
    for path in with_folders(stem):
        folder, slash, base = path.rpartition("/")
        for shorter in copied_from(base):
            copy = name if path == stem else f"{path}/"
            yield copy, folder + slash + shorter + name.removeprefix(path)
