"""Decide a qué nota se refiere un nombre.

Un nombre solo se compara con los de las notas conocidas, nunca se abre como una ruta. Por eso
«../x.md» o «C:x.md» no llevan a ningún sitio, y una nota privada es igual que una que no existe.
"""

import difflib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from lecciones.boveda.conjunto.enlaces import ATTACHMENT, Links
from lecciones.boveda.disco.carpeta import printable
from lecciones.boveda.disco.patrones import with_folders
from lecciones.boveda.texto.anclas import MAX_NAME, is_wikilink, split_link
from lecciones.boveda.texto.nota import Note, path_key, without_suffix
from lecciones.boveda.texto.palabras import composed, fold, plain
from lecciones.boveda.texto.sintaxis import BLOCK_REFERENCE
from notas_core import NotesError

MAX_CHOICES = 10


class AmbiguousName(NotesError):
    """El nombre vale para varios archivos."""

    def __init__(self, message: str, names: list[str]) -> None:
        super().__init__(message)
        self.names = names


def _clean(typed: str) -> str:
    if len(typed) > MAX_NAME:
        raise NotesError(f"El nombre pasa de {MAX_NAME} caracteres.")
    return composed(typed).strip().replace("\\", "/").removeprefix("./")


def _suggestion(wanted: str, names: Iterable[str]) -> str:
    by_base = defaultdict(list)
    for name in names:
        by_base[fold(posixpath.basename(without_suffix(name)))].append(name)
    base = fold(posixpath.basename(without_suffix(wanted)))
    close = difflib.get_close_matches(base, by_base, n=3, cutoff=0.6)
    close = close or sorted(other for other in by_base if len(base) > 2 and base in other)[:3]
    near = [name for other in close for name in sorted(by_base[other])[:3]]
    return f" Nombres parecidos: {', '.join(near)}." if near else ""


def near(wanted: str, known: Iterable[str]) -> str:
    """Una frase con lo más parecido a algo que no existe o, si nada lo es, con lo primero."""
    by_fold = {fold(each): each for each in known}
    wanted = fold(wanted)
    close = [key for key in by_fold if len(wanted) > 2 and wanted in key][:3]
    close += difflib.get_close_matches(wanted, by_fold, n=3, cutoff=0.6)
    if close:
        return f" Se parecen: {', '.join(by_fold[key] for key in dict.fromkeys(close))}."
    return f" Hay, entre otras: {', '.join(list(by_fold.values())[:5])}." if by_fold else ""


def find_part(typed: str, links: Links, skipped: Mapping[str, str]) -> tuple[Note, str]:
    """La nota y, si el nombre es «nota#sección», lo que va tras el «#»."""
    if typed in links.notes:
        return links.notes[typed], ""

    def named(name: str) -> list[str]:
        paths = [*links.paths.by_tail.get(path_key(name), ()), *skipped]
        return _fits(name, paths) or list(links.by_title.get(plain(name), ()))

    wanted = _clean(typed)
    anchor = ""
    # Un «#» puede ser parte del nombre, como en «Tarea #2.md» o en «[[C#]]».
    fits = named(wanted) or named(wanted.removeprefix("[[").removesuffix("]]"))
    if not fits and (is_wikilink(wanted) or ("#" in wanted and wanted == without_suffix(wanted))):
        wanted, anchor = split_link(composed(typed).strip())
        wanted = _clean(wanted)
        fits = named(wanted)
    if not fits and ATTACHMENT.search(wanted):
        raise NotesError(
            "Eso no es una nota Markdown. Las imágenes, los PDF y otros adjuntos se leen con "
            "leer_adjunto. Si no tienes esa herramienta, hay que añadir --adjuntos al servidor."
        )
    if not fits:
        raise NotesError(
            "La nota no existe. Usa un nombre de listar_notas o de buscar_notas, relativo a la "
            "bóveda." + _suggestion(wanted, links.notes)
        )
    name = _only(fits, "varias notas")
    if name in skipped:
        raise NotesError(skipped[name])
    return links.notes[name], wanted if BLOCK_REFERENCE.fullmatch(wanted) else anchor


def attachment_name(typed: str) -> str:
    """De «![[foto.png|300]]» o de «../img/mi%20foto.png» deja con qué debe acabar la ruta."""
    wanted = _clean(typed)
    if is_wikilink(wanted) or "#page=" in wanted:
        wanted = split_link(wanted)[0]
    return re.sub(r"^(\.\./)+", "", wanted)


def find_attachment(wanted: str, served: list[str]) -> str:
    """El adjunto al que se refiere un nombre, entre los que se sirven."""
    if fits := _fits(wanted, served) or _fits(unquote(wanted), served):
        return _only(fits, "varios adjuntos")
    raise NotesError(
        "El adjunto no existe, o ninguna nota lo enlaza. Usa el nombre que aparece en la nota."
    )


def _only(fits: list[str], several: str) -> str:
    if len(fits) > 1:
        first = printable(", ".join(sorted(fits)[:MAX_CHOICES]))
        rest = f" y {len(fits) - MAX_CHOICES} más" if len(fits) > MAX_CHOICES else ""
        raise AmbiguousName(f"Hay {several} con ese nombre: {first}{rest}.", sorted(fits))
    return fits[0]


def _fits(wanted: str, names: list[str]) -> list[str]:
    """La ruta exacta gana. Si no, vale toda ruta que termine así, con o sin extensión."""
    if exact := [name for name in names if composed(printable(name)) == wanted]:
        return exact
    key = path_key(wanted)
    fits = [name for name in names if f"/{path_key(name)}".endswith(f"/{key}")]
    fits = [name for name in fits if path_key(name) == key] or fits  # La que parte de la raíz.
    # Entre «Papa» y «Papá», la que tiene las mismas tildes.
    tail = f"/{without_suffix(wanted)}".lower()
    same = [name for name in fits if composed(f"/{without_suffix(name)}").lower().endswith(tail)]
    return same or fits


def find_folder(typed: str, notes: Iterable[str]) -> set[str]:
    """Devuelve la carpeta tal como se escribe en el disco. Solo existe si tiene notas públicas."""
    wanted = _clean(typed).strip("/")
    parents = {posixpath.dirname(name) for name in notes}
    folders = {folder for parent in parents for folder in with_folders(parent)}
    fits = {folder for folder in folders if composed(folder) == wanted}
    fits = fits or {folder for folder in folders if plain(folder) == plain(wanted)}
    if not fits:
        raise NotesError(
            "La carpeta no existe o no tiene notas. Mira las que da listar_notas."
            + _suggestion(wanted, folders - {""})
        )
    return fits
