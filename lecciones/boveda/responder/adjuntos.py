"""Decide qué adjuntos se sirven: los que enlaza una nota pública y no oculta ninguna regla."""

import posixpath
import re
import weakref
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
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
# Lo que un enlace añade tras el archivo: la vista de «Libros.base#Leyendo», o un ancho.
_WITH_ANCHOR = re.compile(rf"(.*?(?:{'|'.join(map(re.escape, KINDS))}))\s*[#|].*", re.IGNORECASE)


class Attachment(NamedTuple):
    """Un adjunto ya leído."""

    name: str
    kind: str
    data: bytes
    sources: list[str]  # Las notas que lo enlazan.


class Served:
    """La lista de los adjuntos que se sirven. La comparten leer_adjunto y la búsqueda."""

    def __init__(self) -> None:
        self._by_suffix = {suffix: _Linked(suffix) for suffix in KINDS}

    def files(self, catalog: Catalog, suffix: str) -> Mapping[str, list[str]]:
        """Los que tienen esa extensión, cada uno con las notas que lo enlazan."""
        return self._by_suffix[suffix].files(catalog)


class _Linked:
    """Los de una extensión. Solo se vuelven a calcular si cambian las notas o los archivos."""

    def __init__(self, suffix: str) -> None:
        self._suffix = suffix
        self._files: dict[str, list[str]] = {}
        self._public: frozenset[str] | None = None
        # Una referencia débil no retiene en memoria una nota que ya no está, o que es privada.
        self._catalog: weakref.ref[Catalog] | None = None
        self._links: weakref.WeakKeyDictionary[Note, list[Link]] = weakref.WeakKeyDictionary()

    def files(self, catalog: Catalog) -> dict[str, list[str]]:
        public = catalog.folder.attachments.public()
        if public is not self._public or self._catalog != weakref.ref(catalog):
            self._files = self._resolve(catalog, public)
            self._public = public
            self._catalog = weakref.ref(catalog)
        return self._files

    def _resolve(self, catalog: Catalog, public: frozenset[str]) -> dict[str, list[str]]:
        candidates = {name for name in public if _suffix(name) == self._suffix}
        if not candidates:
            return {}
        # Se mira también lo oculto: el enlace a un archivo oculto no debe abrir otro con su nombre.
        hidden = {
            name for name in catalog.folder.attachments.hidden() if _suffix(name) == self._suffix
        }
        paths = Paths(candidates | hidden, catalog.apps)
        found = defaultdict(list)
        for note in cancellable(catalog.by_name):
            for link in self._links_of(note):
                name = _destination(paths, note, link)
                if name in candidates and printable(name) == name:
                    found[name].append(note.name)
        return dict(found)

    def _links_of(self, note: Note) -> list[Link]:
        if note not in self._links:
            # Analizar los enlaces es caro, y casi ninguna nota nombra siquiera la extensión.
            is_named = self._suffix[1:].encode() in note.data.lower()
            links = attachment_links(note) if is_named else []
            self._links[note] = [link for link in links if link.key.endswith(self._suffix)]
        return self._links[note]


def attachment_links(note: Note) -> list[Link]:
    """Todo lo que puede llevar a un adjunto. Una propiedad como «cover: img/a.png» también vale."""
    values = [value.written for _, own in note.fields.values() for value in own]
    files = [unquote(value) for value in values if "." in value[-7:] and "://" not in value]
    return [*note.links, *(link_to(file, False) for file in files)]


def linked_files(catalog: Catalog, note: Note) -> set[str]:
    """Los archivos, ocultos o no, a los que llevan los enlaces de una nota."""
    attachments = catalog.folder.attachments
    paths = Paths(attachments.public() | attachments.hidden(), catalog.apps)
    return {_destination(paths, note, link) for link in attachment_links(note)} - {""}


def _destination(paths: Paths, note: Note, link: Link) -> str:
    loose = link_to(link.target.lstrip("/"), link.wiki)  # En una web, «/img» es «static/img».
    return paths.resolve(note, link) or paths.resolve(note, loose) or ""


def _suffix(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


def read(catalog: Catalog, typed: str, served: Served) -> Attachment:
    """El adjunto al que se refiere un nombre, escrito como en una nota."""
    wanted = nombres.attachment_name(typed).lstrip("/")
    if _suffix(wanted) not in KINDS and (anchored := _WITH_ANCHOR.fullmatch(wanted)):
        wanted = anchored[1]
    suffix = _suffix(wanted)
    if suffix not in KINDS:
        raise NotesError(f"Solo se leen adjuntos {', '.join(KINDS)}. Para una nota, usa leer_nota.")
    files = served.files(catalog, suffix)
    if _is_in_dotted_folder(catalog, wanted, files):
        raise NotesError(
            "No se lee un adjunto oculto, con un nombre o una carpeta que empieza por punto. "
            "Muévelo a una carpeta visible."
        )
    name = nombres.find_attachment(wanted, list(files))
    return Attachment(name, KINDS[suffix][0], contents(catalog.folder.root, name), files[name])


def _is_in_dotted_folder(catalog: Catalog, wanted: str, files: Mapping[str, list[str]]) -> bool:
    """Se decide solo por cómo está escrito, para no decir si el archivo existe."""
    if _DOTTED.search(wanted):
        return True
    bases = tuple(path_key(posixpath.basename(name)) for name in (wanted, unquote(wanted)))
    if any(path_key(name).endswith(bases) for name in files):
        return False
    links = (link for note in cancellable(catalog.by_name) for link in attachment_links(note))
    return any(link.key.endswith(bases) and _DOTTED.search(link.key) for link in links)


def contents(root: Path, name: str) -> bytes:
    """Los bytes de un adjunto que se sirve. Falla si pasa del límite de su extensión."""
    suffix = _suffix(name)
    most = KINDS[suffix][1]
    try:
        data = read_bytes(root / name, most * MIB)
    except NotesError:
        raise NotesError("No se puede leer el adjunto. Revisa su descarga y permisos.") from None
    check_parents(root, [name])
    if len(data) > most * MIB:
        raise NotesError(f"El adjunto pasa de {most} MiB, que es el límite para un {suffix}.")
    return data


def image_type(data: bytes) -> str:
    """El tipo MIME de una imagen, según sus bytes y no su extensión."""
    for kind, shape in IMAGES.items():
        found = re.match(shape, data, re.DOTALL)
        if found and (kind != "webp" or int.from_bytes(found["size"], "little") + 8 <= len(data)):
            return f"image/{kind}"
    raise NotesError("El adjunto está cortado o dañado, o no es una imagen PNG, JPEG, GIF o WebP.")
