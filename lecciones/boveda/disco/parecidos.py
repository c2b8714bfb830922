"""Qué se parece a un patrón que no encuentra nada, por una errata o por un cambio de nombre."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from lecciones.boveda.disco.lineas import Reading
from lecciones.boveda.disco.patrones import EXTENSION
from lecciones.boveda.texto.palabras import ENYE, plain

MIN_LETTERS = 4  # En un nombre más corto, cambiar una letra es escribir otro nombre.
MAX_EXTRA_WORDS = 3
MAX_NAME = 255


def words_of(text: str) -> list[str]:
    """Las palabras y los números de un texto, sin mayúsculas, tildes ni signos."""
    return re.findall(r"[^\W\d_]+|\d+", plain(text).replace(ENYE, "n"))


def slips(word: str) -> set[str]:
    """La palabra, y lo que queda al quitarle cada letra.

    Dos palabras comparten alguna si en una sobra, falta, cambia o se ha movido una letra.
    """
    if not MIN_LETTERS <= len(word) <= MAX_NAME or word.isdigit():
        return {word}
    return {word, *(word[:at] + word[at + 1 :] for at in range(len(word)))}


def _runs(words: list[str]) -> Iterator[str]:
    """Lo que queda de un nombre al quitarle unas pocas palabras del principio o del final."""
    for dropped in range(1, min(MAX_EXTRA_WORDS + 1, len(words))):
        for start in range(dropped + 1):
            run = "".join(words[start : start + len(words) - dropped])
            if len(run) > 2:
                yield run


def last_name(reading: Reading) -> str:
    """De «trabajo/nóminas/» da «nóminas»."""
    return re.split(r"[/\\]", (reading.tag or reading.text).rstrip("/\\"))[-1]


class NearMisses:
    """Unos patrones sin comodines. Buscar entre cien cuesta lo mismo que entre dos."""

    def __init__(self, readings: Iterable[Reading]) -> None:
        self._whole: dict[str, list[Reading]] = defaultdict(list)
        self._slips: dict[str, list[Reading]] = defaultdict(list)
        self._shortened: dict[str, list[Reading]] = defaultdict(list)
        self._longest = 0
        for reading in sorted(readings):
            words = words_of(EXTENSION.sub("", last_name(reading)))
            if words and not re.search(r"[*?]", reading.text):
                self._add(reading, words)

    def __bool__(self) -> bool:
        return bool(self._whole)

    def _add(self, reading: Reading, words: list[str]) -> None:
        whole = "".join(words)
        self._whole[whole].append(reading)
        self._longest = max(self._longest, len(whole))
        for slip in slips(whole):
            self._slips[slip].append(reading)
        for run in _runs(words):
            if 2 * len(run) >= len(whole):
                self._shortened[run].append(reading)

    def of(self, name: str, is_folder: bool = False) -> Iterator[Reading]:
        """Los que se parecen a un nombre sin extensión."""
        words = words_of(name)
        whole = "".join(words)
        for slip in sorted(slips(whole)) if len(whole) <= self._longest + 1 else ():
            yield from self._slips.get(slip, ())
        renamed = list(self._shortened.get(whole, ()))
        for run in _runs(words):
            renamed += self._whole.get(run, ())
        yield from (reading for reading in renamed if _can_name(reading, is_folder))


def _can_name(reading: Reading, is_folder: bool) -> bool:
    """La carpeta «Diario/» puede ser ahora «Diario 2026/», pero no «Diario de a bordo.md»."""
    if is_folder:
        return not EXTENSION.search(reading.text)
    return not reading.text.endswith(("/", "\\"))
