"""El texto con que empieza la nota de un día: su plantilla, rellena. No se ejecuta nada de ella."""

import re
import textwrap
from datetime import datetime
from pathlib import PurePosixPath

from lecciones.bandeja.estructura import ITEM, indent
from lecciones.boveda.fachada import Catalog, DateFormat, Note, diario, path_key
from notas_core import NotesError

# La misma negativa para una que falta y para una privada, que es como si faltara.
NO_TEMPLATE = (
    "La nota de ese día no existe, y no se crea porque tampoco está la plantilla de las notas "
    "diarias. Créala desde tu aplicación de notas."
)
_PLACEHOLDER = re.compile(r"\{\{ *(title|date|time) *(?::([^{}]{1,100}))?\}\}", re.IGNORECASE)
_ABOUT_THE_TEMPLATE = re.compile(r"\s*(?:template|template-including-parent|id)::", re.IGNORECASE)


def find(catalog: Catalog, missing: diario.MissingDay) -> tuple[Note | None, str]:
    """La nota en que está la plantilla, y su texto. Si no hay ninguna ajustada, está vacío."""
    daily = missing.naming.daily
    if not daily.template:
        return None, ""
    for note in catalog.by_name:
        if daily.is_logseq and (text := _logseq_template(note, daily.template)):
            return note, text
        if not daily.is_logseq and path_key(note.name) == path_key(daily.template):
            return note, note.text
    raise NotesError(NO_TEMPLATE)


def fill(text: str, catalog: Catalog, missing: diario.MissingDay, now: datetime) -> str:
    """Cambia {{title}}, {{date}} y {{time}}, también con un formato como {{date:dddd}}."""
    moment = datetime.combine(missing.day, now.time())

    def filled(found: re.Match[str]) -> str:
        name = found[1].lower()
        if name == "title":
            return PurePosixPath(missing.name).stem
        layout = DateFormat.moment(found[2].strip()) if found[2] else None
        return (layout or catalog.apps.template_formats[name]).write(moment, missing.naming.spanish)

    return _PLACEHOLDER.sub(filled, text)


def _logseq_template(note: Note, name: str) -> str:
    """En Logseq, una plantilla es el bloque que lleva «template:: nombre», con sus hijos."""
    if b"template::" not in note.data:
        return ""
    lines = note.text.split("\n")
    wanted = f"template:: {name}".lower()
    marks = [at for at, line in enumerate(lines) if line.lower().strip(" \t-") == wanted]
    starts = [at for at in range(marks[0] + 1) if ITEM.match(lines[at])] if marks else []
    if not starts:
        return ""
    stop = marks[0] + 1
    while stop < len(lines) and indent(lines[stop]) > indent(lines[starts[-1]]):
        stop += 1
    block = lines[starts[-1] : stop]
    if any(line.strip() == "template-including-parent:: false" for line in block):
        children = [at for at in range(1, len(block)) if ITEM.match(block[at])]
        block = block[children[0] :] if children else ["-"]
    kept = [line for line in block if not _ABOUT_THE_TEMPLATE.match(line)]
    kept[0] = re.sub(r"(?i)- template::.*", "-", kept[0])
    return textwrap.dedent("\n".join(kept)) + "\n"
