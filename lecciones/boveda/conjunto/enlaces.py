"""Decide a qué nota, o a qué adjunto, lleva cada enlace."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from lecciones.boveda.cancelacion import cancellable
from lecciones.boveda.disco.aplicaciones import Settings
from lecciones.boveda.disco.patrones import with_folders
from lecciones.boveda.texto.nota import SUFFIXES, Link, Note, link_to, path_key, without_suffix
from lecciones.boveda.texto.palabras import composed, plain
from lecciones.boveda.texto.sintaxis import label

ATTACHMENT = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|avif|bmp|heic|pdf|mp[34]|m4a|wav|og[gv]|flac|3gp|webm|mkv|mov"
    r"|canvas|base|excalidraw|csv|txt|json|html?|css|zip|epub|docx?|xlsx?|pptx?|od[tsp])\Z",
    re.IGNORECASE,
)


class Counts(NamedTuple):
    """Cuántos enlaces de cada clase tiene cada nota."""

    incoming: Counter[str]
    outgoing: Counter[str]
    broken: Counter[str]


class Paths:
    """Resuelve enlaces contra unas rutas. En una bóveda de Obsidian, lo hace con sus reglas."""

    def __init__(self, names: Iterable[str], apps: Settings) -> None:
        self._is_obsidian = apps.is_obsidian
        self._lead = plain(apps.lead)
        self.by_tail: dict[str, list[str]] = defaultdict(list)
        self._best: dict[Link, dict[str, str]] = {}
        for name in names:
            parts = f"/{path_key(name)}".split("/")  # «/a/b» se apunta como «/a/b», «a/b» y «b».
            for start in range(len(parts)):
                self.by_tail["/".join(parts[start:])].append(name)

    def resolve(self, source: Note, link: Link) -> str | None:
        """Primero, como una ruta completa. Si no, la más cercana de las que acaban así."""
        for route in self._routes(source, link):
            if fits := self.by_tail.get(f"/{route}"):
                return min(fits, key=lambda name: _preference(name, link))
        best = self._best_by_folder(link)
        folders = list(reversed(with_folders(source.name)[:-1]))  # De la suya hacia la raíz.
        if self._is_obsidian:  # Obsidian prefiere la carpeta de la nota, pero no las de encima.
            folders = folders[:1]
        return next((best[folder] for folder in [*folders, ""] if folder in best), None)

    def _routes(self, source: Note, link: Link) -> list[str]:
        """Las rutas completas que puede ser el enlace, por orden de preferencia."""
        folder = posixpath.dirname(source.key[1:])
        beside = posixpath.normpath(posixpath.join(folder, link.key)).lstrip("/")
        if self._is_obsidian and link.key.startswith(self._lead):
            return [link.key.removeprefix(self._lead), beside]
        if "/" not in link.key:
            return [beside]
        # Un wikilink con carpetas parte de la raíz. Otro enlace parte de su nota.
        return [link.key, beside] if link.wiki else [beside, link.key]

    def _best_by_folder(self, link: Link) -> dict[str, str]:
        """El mejor destino que hay bajo cada carpeta. Se calcula una sola vez por enlace."""
        if link not in self._best:
            best: dict[str, str] = {}
            fits = self.by_tail.get(link.key, [])
            for name in sorted(fits, key=lambda name: _preference(name, link)):
                for folder in ["", *with_folders(name)[:-1]]:
                    best.setdefault(folder, name)
            self._best[link] = best
        return self._best[link]


class Links:
    """Los enlaces entre las notas que hay ahora."""

    def __init__(self, notes: Mapping[str, Note], apps: Settings) -> None:
        self.notes = notes
        self._apps = apps
        self.paths = Paths(notes, apps)
        self._outgoing: dict[Note, tuple[set[str], set[str]]] = {}

    def _names(self, note: Note) -> list[str]:
        """Lo que lleva a una nota, además de su ruta."""
        names = note.names + note.block_references
        title = self._apps.logseq_title
        daily = self._apps.daily
        if title and daily and (day := daily.day_of(note.name)):
            names.append(title.write(day))
        return names

    @cached_property
    def by_title(self) -> dict[str, set[str]]:
        """Las notas que tienen cada título o alias, plegado."""
        found = defaultdict(set)
        for note in self.notes.values():
            for title in self._names(note):
                found[plain(title)].add(note.name)
        return found

    def resolve(self, source: Note, link: Link) -> str | None:
        """La nota a la que lleva un enlace escrito en `source`, si lleva a alguna."""
        if name := self.paths.resolve(source, link):
            return name
        # Un alias o un título también vale, si solo lo tiene una nota.
        owners = self.by_title.get(link.key, ()) if link.wiki else ()
        return min(owners) if len(owners) == 1 else None

    def written_in(self, source: Note) -> list[Link]:
        """En Logseq, «#huerto» también enlaza a la página «huerto», si existe."""
        if not self._apps.is_logseq:
            return source.links
        tags = [link_to(tag, True) for tag in source.tags]
        return source.logseq_links + [tag for tag in tags if self.resolve(source, tag)]

    def outgoing(self, source: Note) -> tuple[set[str], set[str]]:
        """Las notas a las que enlaza, y los destinos que no son ninguna."""
        if source not in self._outgoing:
            ends = {link: self.resolve(source, link) for link in self.written_in(source)}
            found = {end for end in ends.values() if end and end != source.name}
            broken = {label(link.target) for link in ends if not ends[link] and _means_a_note(link)}
            self._outgoing[source] = found, broken
        return self._outgoing[source]

    def incoming(self, target: Note) -> set[str]:
        """Las notas que la enlazan. Solo se resuelven los enlaces que acaban como ella."""
        endings = {posixpath.basename(plain(name)) for name in self._names(target)}
        found = set()
        for source in cancellable(self.notes.values()):
            for link in self.written_in(source):
                is_likely = link.key.rpartition("/")[2] in endings
                if is_likely and self.resolve(source, link) == target.name:
                    found.add(source.name)
        return found - {target.name}

    @cached_property
    def counts(self) -> Counts:
        """Los totales de todas las notas."""
        counts = Counts(Counter(), Counter(), Counter())
        for note in cancellable(self.notes.values()):
            found, broken = self.outgoing(note)
            counts.incoming.update(found)
            counts.outgoing[note.name] = len(found)
            counts.broken[note.name] = len(broken)
        return counts


def _means_a_note(link: Link) -> bool:
    if link.wiki:  # «[[Node.js]]» o «[[25.12.2026]]» son notas aunque lleven un punto.
        return not ATTACHMENT.search(link.target)
    return posixpath.splitext(link.target)[1].lower() in ("", *SUFFIXES)


def _preference(name: str, link: Link) -> tuple[bool, int, str]:
    """La que se escribe igual que el enlace, y después la menos profunda."""
    stem = composed(without_suffix(name).rpartition("/")[2])
    return stem != without_suffix(link.target).rpartition("/")[2], name.count("/"), name
