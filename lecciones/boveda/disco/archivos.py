"""Los archivos que no son notas, como las imágenes y los PDF, y cuáles se pueden enseñar."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Set
from pathlib import Path

from lecciones.boveda.disco.patrones import Exclusions
from lecciones.boveda.disco.privacidad import Privacy
from lecciones.boveda.disco.recorrido import Sweep

OTHER_NOTES = (".txt", ".org")
# Lo que deja iCloud en lugar de una nota que no ha descargado: «.Nota.md.icloud».
_PLACEHOLDER = re.compile(r"(.*/)?\.([^/]+\.(?:md|markdown))\.icloud", re.IGNORECASE)


class Attachments:
    """Se pone al día con cada recorrido de las notas, sin mirar el disco por su cuenta."""

    def __init__(self, root: Path, privacy: Privacy) -> None:
        self._root = root
        self._privacy = privacy
        self._names: set[str] = set()
        self._public: frozenset[str] = frozenset()
        self._checked_with: int | None = None  # La versión de las reglas con que se calculó.

    def update(self, found: Iterable[str], scope: Set[str] | None) -> None:
        """Apunta lo que hay entre los nombres de `scope`, o en toda la bóveda si es None."""
        names = set(found) if scope is None else (self._names - scope).union(found)
        if names != self._names:
            self._names = names
            self._checked_with = None

    def public(self) -> frozenset[str]:
        """Los que no oculta ninguna regla. Mientras no cambien, devuelve el mismo objeto."""
        if self._checked_with != self._privacy.version:
            visible = (name for name in self._names if not _is_dotted(name))
            self._public = frozenset(n for n in visible if not self._privacy.hides_path(n))
            self._checked_with = self._privacy.version
        return self._public

    def hidden(self) -> set[str]:
        """Los demás. Para darlos recorre las carpetas excluidas, así que no es inmediato."""
        everything = Sweep(self._root).everything(Exclusions()).walk.others
        return {name for name in everything if not _is_dotted(name)} - self.public()

    def unread(self) -> list[str]:
        """El aviso de los que parecen notas y no se leen. Los ocultos no cuentan."""
        suffixes = (posixpath.splitext(name)[1].lower() for name in self.public())
        counts = Counter(suffix for suffix in suffixes if suffix in OTHER_NOTES)
        warnings = [
            f"Archivos {suffix} que no se leen como notas, porque no son .md: {count}."
            for suffix, count in sorted(counts.items())
        ]
        placeholders = filter(None, map(_PLACEHOLDER.fullmatch, self._names))
        originals = [found.expand(r"\1\2") for found in placeholders]
        if count := sum(not self._privacy.hides_unread(name) for name in originals):
            warnings.append(f"Notas que no se leen, porque iCloud no las ha descargado: {count}.")
        return warnings


def _is_dotted(name: str) -> bool:
    return posixpath.basename(name).startswith(".")
