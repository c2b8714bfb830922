"""Una nota en memoria, con sus nombres, sus propiedades, sus etiquetas y sus enlaces."""

import re
from datetime import date
from functools import cached_property, lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from lecciones.boveda.texto import fechas, tareas
from lecciones.boveda.texto.bloques import blocks
from lecciones.boveda.texto.cabecera import LEADING_FIELD, body_start, properties
from lecciones.boveda.texto.esquema import Outline
from lecciones.boveda.texto.fila import Row
from lecciones.boveda.texto.formatos import LOGSEQ_TITLE
from lecciones.boveda.texto.palabras import composed, for_index, name_key, plain
from lecciones.boveda.texto.sintaxis import UUID, headings, label, link_targets
from notas_core import to_text

MAX_NOTE_BYTES = 8 * 1024 * 1024
SUFFIXES = (".md", ".markdown")
# Lo bien que una consulta nombra a una nota, de menos a más. «Parecido» es sin tildes ni signos.
SIMILAR_TITLE = 1
SIMILAR_FILE = 2
SAME_TITLE = 3
SAME_FILE = 4
_EMBEDDED = re.compile(r";base64,[A-Za-z0-9+/=]{200,}")
_DRAWING = re.compile(r"(# Drawing\n```(?:compressed-)?json\n)((?:(?!```$).*\n)*+)", re.MULTILINE)
_BLOCK_ID = re.compile(rf"id:: ({UUID})".encode())
_LEADING_FIELDS = re.compile(rf"\A(?:{LEADING_FIELD.pattern})++")  # El front matter de Logseq.
_WORD = re.compile(r"[^\W_]\S*")


class Link(NamedTuple):
    """Un enlace, tal como está escrito."""

    target: str
    key: str  # El destino sin extensión, mayúsculas ni tildes.
    wiki: bool


def without_suffix(name: str) -> str:
    """El nombre de una nota sin su «.md»."""
    return name.rpartition(".")[0] if name.lower().endswith(SUFFIXES) else name


def path_key(name: str) -> str:
    """Lo que tienen en común las maneras de escribir una ruta."""
    return plain(without_suffix(name))


@lru_cache(maxsize=4096)  # Muchas notas enlazan a las mismas: así comparten memoria.
def link_to(target: str, wiki: bool) -> Link:
    """El enlace a ese destino. `wiki` dice si va entre dobles corchetes."""
    return Link(target, path_key(target), wiki)


def without_embedded(text: str) -> str:
    """Una imagen pegada, o un dibujo de Excalidraw, son miles de letras que no dicen nada."""
    text = _EMBEDDED.sub(lambda data: f";base64,…{len(data[0]) * 3 // 4000}kB…", text)
    # Los saltos se quedan, para que las líneas de debajo conserven su número.
    return _DRAWING.sub(lambda data: f"{data[1]}…" + "\n" * data[2].count("\n"), text)


class Note(Row):
    """Guarda los bytes, que ocupan menos que un str, y calcula lo demás cuando se pide."""

    def __init__(self, name: str, data: bytes, modified: float, text: str) -> None:
        self.name = name
        self.data = data
        self.modified = modified
        self.stem = composed(without_suffix(name).rpartition("/")[2])
        original = text
        text = composed(without_embedded(original))
        self._is_clean = text == original
        found = properties(text, only=("title", "titulo", "aliases", "alias"))
        found_blocks = blocks(text)
        sections = headings(text, found_blocks)
        self.outline = Outline(found_blocks, sections)  # El de composed_text.

        titles = found.get("title", []) + found.get("titulo", [])
        if "___" in self.stem or "%" in self.stem:  # Logseq guarda «casa/obra» como casa___obra.
            titles.append(unquote(self.stem.replace("___", "/")))
        # Un encabezado de nivel 1 es el título si abre la nota y no hay otro de ese nivel.
        top = [section for section in sections if section.level == 1 and section.title]
        lone = [top[0].title] if len(top) == 1 and top[0] == sections[0] else []
        self.titled_by_heading = bool(lone) and not titles
        self.title = label([*titles, *lone, self.stem][0])
        aliases = found.get("aliases", []) + found.get("alias", [])
        aliases = [alias.removeprefix("[[").removesuffix("]]") for alias in aliases]
        if name.startswith("journals/") and (day := fechas.day_in(self.stem)):
            aliases.append(LOGSEQ_TITLE.write(date.fromisoformat(day)))
        self.names = list(dict.fromkeys([self.stem, *titles, *lone, *aliases]))

    @property
    def text(self) -> str:
        """El texto tal como está guardado, pero con saltos de línea de Unix."""
        return to_text(self.data, MAX_NOTE_BYTES)

    @property
    def composed_text(self) -> str:
        """Como se busca: cada letra y su tilde en un solo carácter, y sin imágenes pegadas."""
        return self.text if self._is_clean else composed(without_embedded(self.text))

    @cached_property
    def key(self) -> str:
        """La ruta sin extensión, mayúsculas ni tildes, con una barra delante."""
        return "/" + path_key(self.name)

    @cached_property
    def name_ranks(self) -> dict[str, int]:
        """Las maneras de nombrarla. Las exactas llevan un «=» delante."""
        ranks = {}
        for name in self.names:
            ranks[name_key(name)] = SIMILAR_TITLE
            ranks[f"={name.lower()}"] = SAME_TITLE
        ranks[name_key(self.stem)] = SIMILAR_FILE
        ranks[name_key(self.key)] = SIMILAR_FILE
        ranks[f"={self.stem.lower()}"] = SAME_FILE
        return ranks

    @cached_property
    def word_count(self) -> int:
        """Cuántas palabras tiene, sin las propiedades con que empieza."""
        text = self.composed_text
        return len(_WORD.findall(for_index(_LEADING_FIELDS.sub("", text[body_start(text) :]))))

    @cached_property
    def block_references(self) -> list[str]:
        """Cómo se enlaza cada bloque suyo al que Logseq ha puesto un identificador."""
        return [f"(({uuid.decode()}))" for uuid in _BLOCK_ID.findall(self.data)]

    @cached_property
    def links(self) -> list[Link]:
        """Sus enlaces a otras notas y a adjuntos."""
        return _links(self.composed_text, is_logseq=False)

    @cached_property
    def logseq_links(self) -> list[Link]:
        """Los mismos, tal como los entiende Logseq."""
        return _links(self.composed_text, is_logseq=True)

    @cached_property
    def tasks(self) -> list[tareas.Task]:
        """Sus casillas y sus tareas de Logseq, en orden."""
        return tareas.tasks(self.name, self.composed_text)


def _links(text: str, is_logseq: bool) -> list[Link]:
    return [link_to(target, wiki) for target, wiki in link_targets(text, is_logseq) if target]


Change = tuple[Note | None, Note | None]  # La nota de antes y la de ahora.
