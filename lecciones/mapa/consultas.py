"""Lo que la página pregunta por su cuenta: qué notas tienen un nombre, y qué dice una de ellas."""

import difflib
import re
from dataclasses import dataclass
from urllib.parse import quote

from lecciones.boveda.fachada import AmbiguousName, Catalog, Note, Prose, Vault, fold, readable
from notas_core import NotesError

MAX_FOUND = 8
PAGE_CHARS = 400
# Los signos que una persona no ve en su aplicación. Un código en línea se deja como está.
MARKS = re.compile(
    r"""(?P<code> `[^`]+` )
    | \[\[ (?:[^\[\]|]*\|)? (?P<link>[^\[\]]+) \]\]
    | (?<![\w*=]) (?P<mark>\*\*|==|\*|_) (?P<stressed>[^\s*=_](?:[^*=_]*[^\s*=_])?) (?P=mark) (?!\w)
    """,
    re.VERBOSE,
)


@dataclass
class Choice:
    nombre: str
    titulo: str


@dataclass
class Found:
    notas: list[Choice]
    total: int
    problema: str | None  # Por qué ese texto no es el nombre de una sola nota.


@dataclass
class Reading:
    nombre: str
    texto: str
    siguiente: int | None
    obsidian: str | None


def find(vault: Vault, text: str) -> Found:
    """Las notas que se llaman así, o casi."""
    return vault.answer(
        lambda catalog: _find(catalog, text),
        lambda reply: (choice.nombre for choice in reply.notas),
    )


def read(vault: Vault, name: str, start: int = 0) -> Reading:
    """Unas frases de la nota, desde esa posición, sin su código, sus títulos ni sus datos."""
    return vault.answer(lambda catalog: _read(catalog, name, start), lambda reply: [reply.nombre])


def _find(catalog: Catalog, text: str) -> Found:
    problem = None
    try:
        exact = [catalog.find(text).name]
    except AmbiguousName as error:
        exact = [name for name in error.names if name in catalog.notes]
        problem = f"Hay varias notas que se llaman «{text}»."
    except NotesError as error:
        exact = []
        is_unreadable = str(error) in catalog.folder.skipped.values()
        problem = str(error) if is_unreadable else f"No hay ninguna nota que se llame «{text}»."
    names = list(dict.fromkeys(exact + _alike(catalog, text)))
    choices = [Choice(name, catalog.title(catalog.notes[name])) for name in names[:MAX_FOUND]]
    return Found(choices, len(names), problem)


def _spellings(catalog: Catalog) -> dict[str, list[str]]:
    """La ruta, el título y los alias de cada nota, sin mayúsculas ni tildes."""
    return {note.name: [*map(fold, [note.name, *note.names])] for note in catalog.by_name}


def _alike(catalog: Catalog, text: str) -> list[str]:
    """Las notas que tienen en su nombre todas esas palabras o, si no hay, las más parecidas."""
    spellings = catalog.derived(_spellings)
    words = re.findall(r"[^\s\[\]/\\]+", fold(text))
    names = []
    for name, known in spellings.items():
        together = "\n".join(known)
        if all(word in together for word in words):
            names.append(name)
    if names:
        return sorted(names, key=len)
    every = {spelling for known in spellings.values() for spelling in known}
    close = difflib.get_close_matches(" ".join(words), every, n=MAX_FOUND)
    return [name for spelling in close for name, known in spellings.items() if spelling in known]


def _read(catalog: Catalog, name: str, start: int) -> Reading:
    note = catalog.find(name)
    prose = Prose(note.composed_text, note.outline)
    text = ""
    following = None
    for position, sentence in prose.sentences_from(max(start, 0)):
        if len(text) >= PAGE_CHARS:
            following = position
            break
        line_start = prose.original.rfind("\n", 0, position) + 1
        opens_a_line = not re.search(r"\w", prose.original[line_start:position])
        text += "\n" if opens_a_line else " "
        text += MARKS.sub(_as_shown, readable(sentence, len(sentence)))
    return Reading(note.name, text.strip(), following, _obsidian_address(catalog, note))


def _as_shown(found: re.Match[str]) -> str:
    return found["code"] or found["link"] or MARKS.sub(_as_shown, found["stressed"])


def _obsidian_address(catalog: Catalog, note: Note) -> str | None:
    """Obsidian conoce una bóveda por el nombre de su carpeta, así que no hace falta su ruta."""
    root = catalog.folder.root
    if not (root / ".obsidian").is_dir():
        return None
    vault_name = quote(root.name, safe="", errors="replace")
    return f"obsidian://open?vault={vault_name}&file={quote(note.name, safe='')}"
