"""Decide a qué nota se refiere un nombre o un enlace.

Un nombre solo se compara con los de las notas conocidas, nunca se abre como una ruta. Por eso
«../x.md» o «C:x.md» no llevan a ningún sitio, y una nota privada es igual que una que no existe.
"""

import difflib
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from lecciones.boveda.carpeta import printable
from lecciones.boveda.nota import SUFFIXES, Link, Note, without_suffix
from lecciones.boveda.palabras import composed, fold
from lecciones.boveda.sintaxis import label, wikilink_target
from notas_core import NotesError

MAX_NAME = 4096
MAX_CHOICES = 10
_ATTACHMENT = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|avif|bmp|heic|pdf|mp[34]|m4a|wav|og[gv]|flac|3gp|webm|mkv|mov"
    r"|canvas|base|excalidraw|csv|txt|json|html?|css|zip|epub|docx?|xlsx?|pptx?|od[tsp])\Z",
    re.IGNORECASE,
)


def _clean(typed: str) -> str:
    if len(typed) > MAX_NAME:
        raise NotesError(f"El nombre pasa de {MAX_NAME} caracteres.")
    return composed(typed).strip().replace("\\", "/").removeprefix("./")


def _base(name: str) -> str:
    return name.rpartition("/")[2]


def _choices(names: Iterable[str]) -> str:
    ordered = sorted(names)
    rest = f" y {len(ordered) - MAX_CHOICES} más" if len(ordered) > MAX_CHOICES else ""
    return ", ".join(ordered[:MAX_CHOICES]) + rest


def _suggestion(wanted: str, names: Iterable[str]) -> str:
    by_base = defaultdict(list)
    for name in names:
        by_base[fold(_base(without_suffix(name)))].append(name)
    base = fold(_base(without_suffix(wanted)))
    close = difflib.get_close_matches(base, by_base, n=3, cutoff=0.6)
    close = close or sorted(other for other in by_base if len(base) > 2 and base in other)[:3]
    near = [name for other in close for name in sorted(by_base[other])[:3]]
    return f" Nombres parecidos: {', '.join(near)}." if near else ""


def find_note(typed: str, notes: Mapping[str, Note], skipped: Mapping[str, str]) -> Note:
    if typed in notes:
        return notes[typed]
    wanted = _clean(typed)
    inside = wanted.removeprefix("!").removeprefix("[[").removesuffix("]]")
    for attempt in dict.fromkeys([wanted, wikilink_target(inside)]):
        fits = _fits(attempt, [*notes, *skipped])
        if len(fits) > 1:
            raise NotesError(f"Hay varias notas con ese nombre: {_choices(map(printable, fits))}.")
        if fits and fits[0] in skipped:
            raise NotesError(skipped[fits[0]])
        if fits:
            return notes[fits[0]]
    raise NotesError(
        "La nota no existe. Usa un nombre de listar_notas o de buscar_notas, relativo a la bóveda."
        + _suggestion(wanted, notes)
    )


def _fits(wanted: str, names: list[str]) -> list[str]:
    """La ruta exacta gana. Si no, vale toda nota cuya ruta termine así, con o sin extensión."""
    if exact := [name for name in names if composed(printable(name)) == wanted]:
        return exact
    tail = "/" + fold(without_suffix(wanted))
    return [name for name in names if f"/{fold(without_suffix(name))}".endswith(tail)]


def find_folder(typed: str, notes: Iterable[str]) -> set[str]:
    """Devuelve la carpeta tal como se escribe en el disco. Solo existe si tiene notas públicas."""
    wanted = _clean(typed).strip("/")
    folders = {posixpath.dirname(name) for name in notes}
    for folder in list(folders):
        while folder := posixpath.dirname(folder):
            folders.add(folder)
    fits = {folder for folder in folders if composed(folder) == wanted}
    fits = fits or {folder for folder in folders if fold(folder) == fold(wanted)}
    if not fits:
        raise NotesError(
            "La carpeta no existe o no tiene notas. Mira las que da listar_notas."
            + _suggestion(wanted, folders - {""})
        )
    return fits


class Links:
    """Resuelve los enlaces contra las notas que hay ahora."""

    def __init__(self, notes: Mapping[str, Note]) -> None:
        self._notes = notes
        self._by_base: dict[str, list[Note]] = defaultdict(list)
        for note in notes.values():
            self._by_base[_base(note.key)].append(note)

    def outgoing(self, source: Note) -> tuple[set[str], set[str]]:
        """Las notas a las que enlaza, y los destinos que no son ninguna."""
        found, broken = set(), set()
        for link in source.links:
            if target := self._resolve(source, link):
                found.add(target.name)
            elif self._means_a_note(link):
                broken.add(label(link.target))
        return found - {source.name}, broken

    def incoming(self, target: Note) -> set[str]:
        base = _base(target.key)
        return {
            source.name
            for source in self._notes.values()
            for link in source.links
            if link.key.endswith(base) and self._resolve(source, link) is target
        } - {target.name}

    @staticmethod
    def _means_a_note(link: Link) -> bool:
        if link.wiki:  # «[[Node.js]]» o «[[25.12.2026]]» son notas aunque lleven un punto.
            return not _ATTACHMENT.search(link.target)
        return posixpath.splitext(link.target)[1].lower() in ("", *SUFFIXES)

    def _resolve(self, source: Note, link: Link) -> Note | None:
        candidates = self._by_base.get(_base(link.key), [])
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(source.key[1:]), link.key))
        fits = [note for note in candidates if note.key == "/" + beside.lstrip("/")]
        if not fits and link.wiki:
            fits = [note for note in candidates if note.key.endswith("/" + link.key)]

        def preference(note: Note) -> tuple[bool, int, int, str]:
            # La que se escribe igual, la más cercana a quien enlaza y la menos profunda.
            same = note.stem == _base(without_suffix(link.target))
            shared = os.path.commonprefix([note.key, source.key]).count("/")
            return not same, -shared, note.key.count("/"), note.name

        return min(fits, key=preference, default=None)
