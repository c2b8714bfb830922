"""Reconoce una copia: por su nombre, o porque se llama casi igual y dice casi lo mismo."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from lecciones.boveda.texto.cabecera import body_start
from lecciones.boveda.texto.nota import path_key, without_suffix
from lecciones.boveda.texto.palabras import fold

# Lo que añaden al nombre de una copia en conflicto Syncthing, Dropbox, Nextcloud, Obsidian Sync,
# Seafile, pCloud, rclone y OneDrive, en varios idiomas.
_CONFLICT = re.compile(
    r"""[ ]?[(\[] [^()\[\]/]* (?:confli[ct]|konflikt) [^/]* [)\]]
    | [._](?:sync-)?conflict (?:-\d[\w-]*|\d+) | -(?:DESKTOP|LAPTOP)-[A-Z0-9]{7} (?:-\d+)?""",
    re.IGNORECASE | re.VERBOSE,
)
# Lo que añaden al duplicar Windows, macOS, Linux, Obsidian, Drive, un navegador o una persona.
_COPY = r"(?:c[oó]pia(?:[ ]de[ ]seguridad)?|copy|[ck]opie|duplicad[oa]|backup|respaldo|bak)"
_COPY_AFFIXES = [
    re.compile(rf"^{_COPY}(?: \(?\d+\)?)? (?:de|of) ", re.IGNORECASE),
    re.compile(rf"[ ._–—-]++{_COPY}\d*$", re.IGNORECASE),
    re.compile(rf" ?\((?:[^ ()]+ )?{_COPY}(?: \d+)?\)$", re.IGNORECASE),
    re.compile(r"(?: \d\d?| ?\(\d{1,3}\))$"),
]
MAX_COMPARED = 500_000  # Cuántos caracteres se comparan de cada nota.
ENOUGH_PAIRS = 10
_HEADING = re.compile(r"^#+ .*", re.MULTILINE)


def original_of(name: str) -> str:
    """El nombre del que es copia un archivo en conflicto. Los demás nombres no cambian."""
    return _CONFLICT.sub("", name)


@lru_cache(maxsize=1024)  # Muchas notas comparten carpeta.
def copied_from(stem: str) -> list[str]:
    """De qué puede ser copia un nombre sin extensión: de «a copia 2», «a copia» y «a»."""
    found = []
    while shorter := _without_an_affix(stem):
        found.append(shorter)
        stem = shorter
    return found


def _without_an_affix(stem: str) -> str:
    for affix in (_CONFLICT, *_COPY_AFFIXES):
        if found := affix.search(stem):
            return stem[: found.start()] + stem[found.end() :]
    return ""


def word_pairs(text: str) -> set[tuple[str, ...]]:
    """Cada dos palabras seguidas. La cabecera y los encabezados suelen venir de una plantilla."""
    text = text[:MAX_COMPARED]
    own = _HEADING.sub("", text[body_start(text) :])
    pairs: set[tuple[str, ...]] = set()
    for line in fold(own if own.strip() else text).split("\n"):
        words = re.findall(r"\w+", line)
        pairs.update([tuple(words)] if len(words) == 1 else itertools.pairwise(words))
    return pairs


def mostly_same(copy: set[tuple[str, ...]], original: set[tuple[str, ...]]) -> bool:
    """Si la copia tiene la mitad del original, o la mitad de ella viene de él."""
    shared = len(copy & original)
    if shared >= ENOUGH_PAIRS and 2 * shared >= len(copy):
        return True
    return shared > 0 and 2 * shared >= len(original)


class Candidate(NamedTuple):
    """Algo oculto de lo que una nota puede ser copia."""

    original: str
    by_name: bool  # Si no basta el nombre, hay que comparar los textos.


class Originals:
    """Las notas y las carpetas ocultas, ordenadas para encontrar pronto las de una copia."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._names: dict[str, set[str]] = defaultdict(set)  # Los que comparten una ruta plegada.
        self._children: dict[str, set[str]] = defaultdict(set)  # Lo que hay en cada carpeta.
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        """Apunta una nota o una carpeta oculta."""
        self._names[path_key(name)].add(name)
        for folder, part, _ in _steps(path_key(name)):
            self._children[folder].add(part)

    def discard(self, name: str) -> None:
        """La olvida, porque ya no está oculta."""
        self._names[path_key(name)].discard(name)

    def in_conflict(self, name: str) -> list[str]:
        """Aquellas de las que esa nota es una copia en conflicto."""
        if not self._names or original_of(name) == name:
            return []
        return sorted(self._names.get(path_key(original_of(name)), ()))

    def may_have_copied(self, name: str) -> bool:
        """Si, por su ruta, esa nota puede ser copia de alguna."""
        return bool(self.in_conflict(name) or list(self.candidates(name)))

    def candidates(self, name: str) -> Iterator[Candidate]:
        """Las que tienen su misma ruta, salvo por una parte que en ellas es más corta."""
        for folder, part, rest in _steps(path_key(name)) if self._names else ():
            if folder not in self._children:
                return
            for shorter in sorted(self._children[folder] & shorter_names(part)):
                by_name = not rest and shorter in copied_from(part)
                for original in sorted(self._names.get(folder + shorter + rest, ())):
                    yield Candidate(original, by_name)
                # De una carpeta excluida no se conocen las notas: se prueba con su pareja.
                for whole in sorted(self._names.get(folder + shorter, ())) if rest else ():
                    below = name.split("/")[-rest.count("/") :]
                    yield Candidate("/".join([whole, *below]), False)


def possible_originals(name: str) -> Iterator[str]:
    """Las rutas de las notas de las que esa podría ser copia."""
    stem = without_suffix(name)
    for folder, part, rest in _steps(stem):
        for shorter in shorter_names(part):
            yield folder + shorter + rest + name.removeprefix(stem)


def shorter_names(stem: str) -> set[str]:
    """Cómo puede llamarse el original: como un principio de ese nombre, o sin lo de la copia."""
    return {stem[:end] for end in range(1, len(stem))}.union(copied_from(stem))


def _steps(path: str) -> Iterator[tuple[str, str, str]]:
    """Cada parte de una ruta, con lo que lleva delante y lo que lleva detrás."""
    for part in re.finditer("[^/]+", path):
        yield path[: part.start()], part[0], path[part.end() :]
