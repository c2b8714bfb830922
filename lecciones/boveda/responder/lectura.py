"""Lee una nota, o una parte de ella, por páginas."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from lecciones.boveda import respuestas
from lecciones.boveda.cancelacion import cancellable
from lecciones.boveda.conjunto.catalogo import Catalog
from lecciones.boveda.disco.carpeta import printable
from lecciones.boveda.responder import paginas
from lecciones.boveda.texto import anclas
from lecciones.boveda.texto.nota import Note, without_embedded
from lecciones.boveda.texto.sintaxis import Heading, headings, label
from notas_core import NotesError

PAGE_CHARS = 16_000
MAX_NOTES = 40  # Las que se leen de una vez: cabe el diario de un mes.
# Los bloques que la aplicación cambia por una lista al mostrar la nota.
_QUERY = re.compile(r"(?:```|~~~)[ \t]*(dataview|tasks|base|query)(?:js)?[ \t]*$", re.MULTILINE)


class Part(NamedTuple):
    """Lo que se ha pedido de una nota."""

    text: str
    line_at: int  # Dónde empieza la línea que se pidió.
    headings: list[Heading]  # Los de toda la nota.
    offset: int  # Dónde empieza la parte dentro de la nota.
    warnings: list[str]


def _line_start(text: str, line: int) -> int:
    count = text.count("\n") + 1
    if not 1 <= line <= count:
        raise NotesError(f"linea debe estar entre 1 y {count}, que son las que tiene la nota.")
    return len(text) - len(text.split("\n", line - 1)[-1])


@lru_cache(maxsize=1)  # Para no analizar una nota grande otra vez en cada página.
def _part(note: Note, anchor: str, section: str | None, line: int | None) -> Part:
    """`anchor` viene de un enlace: si su sección no existe, se abre la nota, como en Obsidian."""
    stored = note.text
    text = without_embedded(stored)
    warnings = [] if text == stored else ["No van los datos de sus imágenes ni de sus dibujos."]
    wanted = section or anchor
    spans = anclas.find(text, wanted) if wanted else []
    if section and not spans:
        raise NotesError("La nota no tiene esa sección. Léela sin seccion y verás las que tiene.")
    if anchor and not spans:
        warnings.append(f"{note.name} no tiene esa sección o ese bloque: va la nota entera.")
    if not spans:
        wanted = ""
        spans = [range(len(text))]
    position = spans[0].start if line is None else _line_start(text, line)
    if wanted and line is not None:  # La línea elige entre las secciones que se llaman igual.
        spans = [span for span in spans if position in span]
        if not spans:
            raise NotesError("Esa línea no está en esa sección. Pasa solo una de las dos cosas.")
        if position - spans[0].start < PAGE_CHARS // 2:
            position = spans[0].start
    if len(spans) > 1:
        warnings.append(f"Hay {len(spans)} secciones con ese título: van todas.")
    chosen = "".join(text[span.start : span.stop] for span in spans)
    warnings += _about_queries(chosen)
    return Part(chosen, position - spans[0].start, headings(text), spans[0].start, warnings)


def _about_queries(text: str) -> list[str]:
    return [
        f"Un bloque {kind} es una consulta, y sus filas no están en el texto. Pídelas con "
        + ("listar_tareas." if kind == "tasks" else "listar_notas, listar_tareas o calcular.")
        for kind in sorted(set(_QUERY.findall(text)))
    ]


def page_of(text: str, start: int, room: int = PAGE_CHARS) -> tuple[str, int | None]:
    """Un trozo de un texto, y dónde empieza el siguiente."""
    paginas.check(start)
    if start > len(text):
        raise NotesError(f"desde queda más allá del final: el texto tiene {len(text)} caracteres.")
    return text[start : start + room], paginas.following(start + room, len(text))


def read(
    note: Note, anchor: str, section: str | None, start: int, line: int | None
) -> respuestas.Page:
    """Una página de la nota, o de la parte que señalan `anchor`, `section` y `line`."""
    part = _part(note, anchor, section, line)
    start = start or part.line_at
    text, following = page_of(part.text, start)
    warnings = list(part.warnings)
    titles = _titles(part.headings)
    if len(titles) < len(part.headings):  # No caben todas: van las de esta página en adelante.
        first = bisect_left(part.headings, part.offset + start, key=lambda heading: heading.start)
        titles = _titles(part.headings[first : first + paginas.MAX_LISTED])
        warnings.append(
            f"La lista secciones está recortada: van {len(titles)} de {len(part.headings)}. "
            "Las demás están en el texto, y cada página da las suyas."
        )
    return respuestas.Page(note.name, text, titles, following, warnings)


def _titles(found: list[Heading]) -> list[str]:
    return paginas.take(found[: paginas.MAX_LISTED], lambda each: each.title, paginas.SIDE_BUDGET)


def read_several(catalog: Catalog, names: Sequence[str], section: str | None) -> respuestas.Texts:
    """Reparte el sitio a partes iguales. Lo que no gasta una nota corta queda para las largas."""
    if not 1 <= len(names) <= MAX_NOTES:
        raise NotesError(f"nombres debe tener de 1 a {MAX_NOTES} notas.")
    texts = []
    warnings = []
    for typed in cancellable(dict.fromkeys(names)):
        try:
            note, anchor = catalog.find_part(typed)
            part = _part(note, anchor, section, None)
        except NotesError as error:
            warnings.append(f"{printable(label(typed))}: {error}")
        else:
            texts.append((note.name, part.text))
            warnings += part.warnings
    room = paginas.BUDGET - min(paginas.size([warnings, names]), paginas.BUDGET // 2)
    rows = {}
    by_size = sorted(range(len(texts)), key=lambda at: len(texts[at][1]))
    for done, at in enumerate(by_size):
        name, text = texts[at]
        rows[at] = respuestas.Text(name, *page_of(text, 0, room // (len(texts) - done)))
        room -= len(rows[at].texto)
    if any(row.siguiente is not None for row in rows.values()):
        warnings.append("No cabe todo. Sigue cada nota con leer_nota y desde=siguiente.")
    return respuestas.Texts([rows[at] for at in sorted(rows)], list(dict.fromkeys(warnings)))
