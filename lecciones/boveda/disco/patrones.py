"""Qué rutas y qué etiquetas nombra un patrón, al estilo de .gitignore."""

import fnmatch
import itertools
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from pathlib import Path
from urllib.parse import unquote

from lecciones.boveda.disco.copias import original_of
from lecciones.boveda.disco.lineas import Reading, Rule, bare, items_in
from lecciones.boveda.texto.nota import without_suffix
from lecciones.boveda.texto.palabras import plain

# Las clases de git que fnmatch no conoce.
CLASSES = {
    "[:alnum:]": "a-zA-Z0-9",
    "[:alpha:]": "a-zA-Z",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:upper:]": "A-Z",
    "[:space:]": " \t",
    "[:blank:]": " \t",
    "[:xdigit:]": "0-9a-fA-F",
}
EXTENSION = re.compile(r"(?<=[^/])\.[A-Za-z]\w{0,7}$")
_WILDCARD = re.compile(r"[*?\[]")


def with_folders(name: str) -> list[str]:
    """De «a/b/c.md» da «a», «a/b» y «a/b/c.md»."""
    parts = name.split("/")
    return ["/".join(parts[: depth + 1]) for depth in range(len(parts))]


def as_logseq_shows(name: str) -> str:
    """Logseq guarda la página «Trabajo/Nóminas» como Trabajo___Nóminas.md, o con «%2F»."""
    folder, slash, base = name.rpartition("/")
    if without_suffix(base) == base:
        return name
    return folder + slash + unquote(base.replace("___", "/"))


def problem_with(pattern: str) -> str | None:
    """Qué tiene un patrón que no se admite, y cómo se arregla."""
    if set(re.findall(r"\[:\w+:\]", pattern)) - CLASSES.keys():
        return f"otras clases que {', '.join(CLASSES)}. Escribe los caracteres entre corchetes"
    if pattern.count("**/") > 10:
        return "más de diez «**/» en un patrón. Un solo «*» ya cruza carpetas"
    return None


def _globs(folder: Path, typed: str) -> Iterator[str]:
    """Los patrones de fnmatch que puede querer decir lo que se escribió."""
    yield from _expand(typed.replace("\\", ""))  # La barra puede ser el escape de git...
    typed = typed.strip('"')  # Las comillas las pone «Copiar como ruta», en Windows.
    yield from _expand(typed.replace("\\", ""))
    yield from _expand(typed.replace("\\", "/"))  # ...o el separador de Windows.
    if os.path.isabs(full := os.path.expanduser(typed)):
        real = Path(os.path.realpath(full))
        if folder in real.parents:
            yield from _expand("/" + real.relative_to(folder).as_posix())


def _expand(pattern: str) -> Iterator[str]:
    pattern = pattern.rstrip("/")
    # Con una barra, el patrón empieza en su carpeta. Sin ella, vale a cualquier profundidad.
    pattern = pattern.removeprefix("./").lstrip("/") if "/" in pattern else f"**/{pattern}"
    first, *parts = pattern.split("**/")
    for gaps in itertools.product(("", "*/"), repeat=len(parts)):
        glob = first + "".join(gap + part for gap, part in zip(gaps, parts, strict=True))
        yield glob
        yield glob.replace("[", "[[]")  # «Diario [2026]» puede ser un nombre y no una clase.
        for name, characters in CLASSES.items():
            glob = glob.replace(name, characters)
        yield glob.replace("[^", "[!")


def _any_of(globs: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(fnmatch.translate(glob) for glob in globs))


class _Place:
    """Los patrones que cuentan desde una misma carpeta."""

    def __init__(self) -> None:
        # Los que no tienen comodines van en un diccionario: cien cuestan lo mismo que uno.
        self._literal: dict[str, list[Reading]] = defaultdict(list)
        self._wild: list[tuple[Reading, re.Pattern[str], re.Pattern[str]]] = []

    def add(self, reading: Reading) -> None:
        wild = []
        for glob in set(_globs(reading.rule.folder, reading.text)):
            name = plain(glob).removeprefix("*/")
            if _WILDCARD.search(name) or (glob.startswith("*/") and "/" in name):
                wild.append(glob)
            else:
                self._literal[plain(glob)].append(reading)
        if wild:
            self._wild.append((reading, _any_of(wild), _any_of(map(plain, wild))))

    def naming(self, path: str) -> Iterator[Reading]:
        """Los que nombran esa ruta, con su extensión o sin ella, o su título de Logseq."""
        yield from self._fitting(path)
        short = EXTENSION.sub("", path)
        if short != path:  # «Diario/» es una carpeta, y no nombra a Diario.md.
            yield from (each for each in self._fitting(short) if not each.text.endswith("/"))
        shown = as_logseq_shows(path)
        if shown != path:
            title = shown.removeprefix(posixpath.dirname(path) + "/")
            for page in (shown, title):
                for level in [page, *with_folders(without_suffix(page))]:
                    yield from self._fitting(level)

    def _fitting(self, path: str) -> Iterator[Reading]:
        """Compara sin mayúsculas ni tildes, y también tal cual: para git, «[!a]» incluye a «A»."""
        folded = plain(path)
        yield from self._literal.get(folded, ())
        if "/" in folded:
            yield from self._literal.get(f"*/{posixpath.basename(folded)}", ())
        for reading, exact, loose in self._wild:
            if exact.match(path) or loose.match(folded):
                yield reading


class Patterns:
    """Dice cuáles de unos patrones nombran una ruta."""

    def __init__(self, readings: Iterable[Reading]) -> None:
        self.readings = list(dict.fromkeys(readings))
        self._places: dict[tuple[str, str], _Place] = defaultdict(_Place)
        for reading in self.readings:
            self._places[reading.rule.inside, reading.rule.lead].add(reading)
        self._of_the_root = [
            reading
            for (_, lead), place in self._places.items()
            for above in with_folders(lead)[:-1]
            for reading in place.naming(above)
        ]
        self._known: dict[str, tuple[Reading, ...]] = {}  # Cada recorrido repite las preguntas.

    def naming(self, name: str) -> tuple[Reading, ...]:
        """Los que nombran ese archivo o esa carpeta, o aquello de lo que es copia en conflicto."""
        if not self.readings:
            return ()
        if name not in self._known:
            found = list(self._of_the_root)
            for path in {name, original_of(name)}:
                for (inside, lead), place in self._places.items():
                    if path.startswith(inside):
                        found += place.naming(lead + path.removeprefix(inside))
            self._known[name] = tuple(found)
        return self._known[name]

    def match(self, name: str) -> bool:
        """Si alguno nombra ese archivo o esa carpeta."""
        return bool(self.naming(name))

    def covering(self, name: str) -> Reading | None:
        """El primero que nombra esa ruta, o una de sus carpetas."""
        for path in with_folders(name) if self.readings else ():
            if found := self.naming(path):
                return found[0]
        return None


class Exclusions(Patterns):
    """Las líneas que ocultan, cada una entendida de todas las maneras probables."""

    def __init__(self, rules: Sequence[Rule] = ()) -> None:
        self.rules = rules
        self._items = [
            Reading(item, rule) for rule in self.rules for item in items_in(rule.pattern)
        ]
        whole = [reading for rule in self.rules for reading in _whole(rule)]
        super().__init__([*whole, *self._items])

    def unmatched(self, matched: Set[Reading]) -> set[Reading]:
        """Lo que nombran las líneas y no se ha encontrado, sabiendo lo que sí."""
        return {item for item in self._items if matched.isdisjoint([item, *_whole(item.rule)])}


def _whole(rule: Rule) -> list[Reading]:
    """La línea como un solo nombre, que puede llevar comas o empezar por un guion."""
    return [Reading(text, rule) for text in (rule.pattern, bare(rule.pattern)) if text]
