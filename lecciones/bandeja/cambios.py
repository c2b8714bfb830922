"""De cada cambio da la pregunta que lo describe y la nota que resultaría. No toca el disco."""

import hashlib
import re

from lecciones.bandeja.borrador import in_full
from lecciones.boveda.fachada import BULLET, Note, anclas, body_start, headings, mark_span
from notas_core import NotesError

SPACING = "Irá tras una línea en blanco, salvo que continúe una lista o una tabla."
UNCLOSED = "El texto o la nota dejan abierto un código, un comentario o el front matter. Ciérralo."
# Da primero el BOM, o un texto vacío si no lo hay, y luego cada línea con su final.
LINE = re.compile(r"\A\ufeff?|[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
LIST_OR_TABLE = re.compile(rf"[ \t|]|{BULLET}")


def append(note: Note, text: str, section: str) -> tuple[str, bytes]:
    before, place = _up_to(note.text, section) if section else (note.text, "")
    lines = LINE.findall(note.data.decode("utf-8"))
    count = len(LINE.findall(before))
    previous = lines[count - 1] if count > 1 else "\n"
    continues = LIST_OR_TABLE.match(previous) and LIST_OR_TABLE.match(text)
    added = f"\n{text}" if previous.strip() and not continues else text
    # Si la nota no acababa en un salto de línea, sigue sin acabar en uno.
    added = f"{added}\n" if previous.endswith(("\r", "\n")) else f"\n{added}"
    _check_structure(note.text, "".join(LINE.findall(note.text)[:count]) + added)
    ending = ["\n", *re.findall(r"\r\n?|\n", "".join(lines[:count]))][-1]
    lines.insert(count, added.replace("\n", ending))
    question = f"¿Añado esto al final de {place}«{note.name}»?\n{SPACING}\n{in_full(text)}"
    return question, "".join(lines).encode("utf-8")


def _up_to(text: str, section: str) -> tuple[str, str]:
    """La nota hasta lo último que hay escrito en esa sección, y cómo nombrar la sección."""
    titles = {heading.start: heading.title for heading in headings(text)}
    spans = [span for span in anclas.find(text, section) if span.start in titles]
    if len(spans) != 1:
        raise NotesError(
            f"La nota tiene {len(spans)} secciones con ese título, y debe ser una. Míralas con "
            "leer_nota. Si se repite, pon delante la que la contiene: «Lunes#Tareas»."
        )
    title, *inner = [title for start, title in titles.items() if start in spans[0]]
    below = f", bajo «{inner[-1]}»," if inner else ""
    return text[: spans[0].stop].rstrip(), f"la sección «{title}»{below} de "


def _check_structure(text: str, start: str) -> None:
    """Un bloque sin cerrar anularía lo que se escriba debajo, incluida una marca de privada."""
    probe = f"{start}\n\n# fin"
    is_closed = len(start) + 2 in [heading.start for heading in headings(probe)]
    if not is_closed or (text.strip() and body_start(probe) != body_start(f"{text}\n")):
        raise NotesError(UNCLOSED)


def mark(note: Note, line: int, text: str, done: bool) -> tuple[str, bytes]:
    twins = {task.line: task for task in note.tasks if task.text == text}
    lines = LINE.findall(note.data.decode("utf-8"))
    if line not in twins or not (span := mark_span(lines[line].rstrip("\r\n"))):
        raise NotesError("En esa línea no hay una tarea con ese texto. Repite listar_tareas.")
    task, written = twins[line], lines[line]
    if (task.mark in "xX-" or task.mark in ("DONE", "CANCELED", "CANCELLED")) == done:
        raise NotesError(f"La tarea ya está así, con la marca «{task.mark}». No se ha cambiado.")
    marks = {True: "x", False: " "} if len(span) == 1 else {True: "DONE", False: "TODO"}
    lines[line] = written[: span.start] + marks[done] + written[span.stop :]
    place = f"Línea {line}, sección «{task.section}»" if task.section else f"Línea {line}"
    question = f"¿Marco como {'hecha' if done else 'pendiente'} esta tarea de «{note.name}»?\n"
    question += f"{place}. Solo cambia su marca: de [{task.mark}] a [{marks[done]}].\n"
    if len(twins) > 1:  # Si la nota cambia, otra igual podría ocupar esa línea sin que se notara.
        version = hashlib.sha256(note.data).hexdigest()[:12]
        question += f"Hay {len(twins)} con el mismo texto en esta versión de la nota ({version}).\n"
    return f"{question}\n{text}", "".join(lines).encode("utf-8")
