"""Decide qué adjuntos se sirven: los que enlaza una nota pública y no oculta ninguna regla."""

import posixpath
import re
from collections import defaultdict
from typing import NamedTuple
from urllib.parse import unquote

from lecciones.boveda.cancelacion import cancellable
from lecciones.boveda.conjunto import nombres
from lecciones.boveda.conjunto.catalogo import Catalog
from lecciones.boveda.conjunto.enlaces import Paths
from lecciones.boveda.disco.carpeta import MIB, printable
from lecciones.boveda.disco.recorrido import check_parents
from lecciones.boveda.texto.nota import Link, Note, link_to, path_key
from notas_core import NotesError, read_bytes

# El tipo de cada extensión y sus MiB. Una imagen viaja en base64, que ocupa un tercio más.
KINDS = {
    **dict.fromkeys([".png", ".jpg", ".jpeg", ".gif", ".webp"], ("imagen", 3)),
    **dict.fromkeys([".txt", ".csv", ".canvas", ".base", ".svg"], ("texto", 8)),
    ".pdf": ("pdf", 32),
}
# Un cliente rechaza una imagen cortada, o cuyo tipo no es el que dicen sus primeros bytes.
IMAGES = {
    "png": rb"\x89PNG.{8}IHDR.+IEND",
    "jpeg": rb"\xff\xd8\xff.{20,}\xff\xd9",
    "gif": rb"GIF8.{20,}\0;",
    "webp": rb"RIFF(?P<size>.{4})WEBPVP8",
}
_DOTTED = re.compile(r"(?:^|/)\.(?!\.?/)")  # «.img/», pero no «./» ni «../».


class Attachment(NamedTuple):
    name: str
    kind: str
    data: bytes
    sources: list[str]  # Las notas que lo enlazan.


def read(catalog: Catalog, typed: str) -> Attachment:
    wanted = nombres.attachment_name(typed).lstrip("/")
    suffix = posixpath.splitext(wanted)[1].lower()
    if suffix not in KINDS:
        raise NotesError(f"Solo se leen adjuntos {', '.join(KINDS)}. Para una nota, usa leer_nota.")
    kind, most = KINDS[suffix]
    sources = _linked(catalog, wanted)
    name = nombres.find_attachment(wanted, list(sources))
    try:
        data = read_bytes(catalog.folder.root / name, most * MIB)
    except NotesError:
        raise NotesError("No se puede leer el adjunto. Revisa su descarga y permisos.") from None
    check_parents(catalog.folder.root, [name])
    if len(data) > most * MIB:
        raise NotesError(f"El adjunto pasa de {most} MiB, que es el límite para un {suffix}.")
    return Attachment(name, kind, data, sources[name])


def _linked(catalog: Catalog, wanted: str) -> dict[str, list[str]]:
    """Los archivos con ese nombre a los que lleva algún enlace, y las notas que los enlazan."""
    bases = tuple(path_key(posixpath.basename(name)) for name in (wanted, unquote(wanted)))
    links = [(note, link) for note in cancellable(catalog.by_name) for link in _links(note, bases)]
    # Se mira también lo oculto: el enlace a un archivo oculto no debe abrir otro con su nombre.
    attachments = catalog.folder.attachments
    files = attachments.public() | attachments.hidden()
    paths = Paths(name for name in files if path_key(name).endswith(bases))
    found = defaultdict(list)
    for note, link in links:
        loose = link_to(link.target.lstrip("/"), link.wiki)  # En una web, «/img» es «static/img».
        if name := paths.resolve(note, link) or paths.resolve(note, loose):
            found[name].append(note.name)
    public = [name for name in found if name in attachments.public()]
    # Se decide solo por cómo está escrito, para no decir si el archivo existe.
    if _DOTTED.search(wanted) or (not public and any(_DOTTED.search(to.key) for _, to in links)):
        raise NotesError(
            "No se lee un adjunto oculto, con un nombre o una carpeta que empieza por punto. "
            "Muévelo a una carpeta visible."
        )
    return {name: found[name] for name in public if printable(name) == name}


def _links(note: Note, bases: tuple[str, ...]) -> list[Link]:
    """Los que acaban así. Una propiedad como «cover: img/a.png» también es un enlace."""
    values = [value for own in note.properties.values() for value in own if "." in value[-7:]]
    links = [*note.links, *(link_to(unquote(value), False) for value in values)]
    return [link for link in links if link.key.endswith(bases)]


def image_type(data: bytes) -> str:
    for kind, shape in IMAGES.items():
        found = re.match(shape, data, re.DOTALL)
        if found and (kind != "webp" or int.from_bytes(found["size"], "little") + 8 <= len(data)):
            return f"image/{kind}"
    raise NotesError("El adjunto está cortado o dañado, o no es una imagen PNG, JPEG, GIF o WebP.")
