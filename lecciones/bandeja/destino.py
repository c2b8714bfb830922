"""Decide en qué carpeta de la bóveda va una nota nueva, y qué hay que avisar de su nombre."""

import os
import re
from contextlib import suppress
from pathlib import Path

from lecciones.bandeja.borrador import stem_for
from lecciones.boveda.fachada import Catalog, path_key
from notas_core import NotesError

MAX_NEW_PATH = 240
MAX_NAMESAKES = 5
BAD_FOLDER = (
    "Esa carpeta no existe, y no vale como nombre de una nueva. Escribe una ruta de la bóveda, "
    "como Diario/2027, sin signos especiales ni partes que empiecen por un punto."
)
_PATH_LIKE = re.compile(r"[^/\\]*[/\\](?<!\d.(?=\d))")  # La barra de «25/12» no separa carpetas.


def folder_for(catalog: Catalog, typed: str) -> str:
    """La ruta, con su barra final. Sus partes pueden existir o no, y aquí no se mira el disco.

    Solo se consultan las carpetas que tienen notas públicas. Así, una que solo tiene notas
    privadas da el mismo resultado que una que no existe.
    """
    parts = typed.strip().replace("\\", "/").removeprefix("./").strip("/").split("/")
    known = ""
    while parts and parts[0] not in ("", ".") and (found := _public(catalog, known + parts[0])):
        if len(found) > 1:
            raise NotesError(f"Hay varias carpetas con ese nombre: {', '.join(found)}.")
        known = found[0]
        del parts[0]
    if parts in ([""], ["."]):
        return known
    # «/home/ana/notas» es una ruta del sistema, y no tres carpetas nuevas dentro de la bóveda.
    is_absolute = typed.strip().startswith("/") and not known and len(parts) > 1
    if is_absolute or len("/".join(parts)) > MAX_NEW_PATH or not all(map(_is_plain, parts)):
        raise NotesError(BAD_FOLDER)
    return known + "".join(f"{part}/" for part in parts)


def _public(catalog: Catalog, folder: str) -> tuple[str, ...]:
    with suppress(NotesError):
        return catalog.inside(folder)
    return ()


def _is_plain(part: str) -> bool:
    with suppress(NotesError):
        return stem_for(part) == part and part != "node_modules"
    return False


def check_title(catalog: Catalog, title: str) -> None:
    """«Diario/2026-12-29» es una ruta. «Notas de TCP/IP» y «Plan 25/12» son títulos."""
    if found := _PATH_LIKE.match(title.strip()):
        first = found[0][:-1]
        if " " not in first or _public(catalog, first):
            raise NotesError(
                "titulo es solo el nombre de la nota. Pasa la carpeta en el argumento carpeta o, "
                "si eso no es una carpeta, quita la barra."
            )


def real_folder(root: Path, folder: str) -> Path:
    """Esa carpeta en el disco, exista o no. Falla si se llega a ella por un enlace."""
    path = root / folder
    if Path(os.path.realpath(path)) != path:
        raise NotesError("Esa carpeta es un enlace, y no se escribe a través de uno. Elige otra.")
    return path


def namesakes(catalog: Catalog, stem: str) -> str:
    """Una línea para la pregunta por cada nota pública que ya se llama así."""
    names = [note.name for note in catalog.by_name if path_key(stem) in map(path_key, note.names)]
    counts = {name: catalog.links.counts.incoming[name] for name in names}
    return "".join(
        f"Atención: «{name}» ya se llama así. La nueva podría quedarse con sus enlaces "
        f"(notas que la enlazan: {counts[name]}).\n"
        for name in sorted(names, key=lambda name: -counts[name])[:MAX_NAMESAKES]
    )
