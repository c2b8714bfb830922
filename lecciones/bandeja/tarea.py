"""Una tarea dentro de su nota: qué líneas son suyas, y con qué estilo escribe sus campos."""

import hashlib
import re
from datetime import date

from lecciones.bandeja.estructura import ITEM, indent
from lecciones.bandeja.lineas import Lines
from lecciones.boveda.fachada import DateFormat, Note, TaskSettings, tareas
from notas_core import NotesError

# El signo con que Tasks escribe cada fecha.
SIGNS = {"due": "📅", "scheduled": "⏳", "start": "🛫", "created": "➕", "completion": "✅"}
TASKS_SIGN = re.compile("[📅📆🗓⏳⌛🛫➕✅❌🔁🔺⏫🔼🔽⏬🆔⛔🏁]")
_TASKS_FIELD = re.compile(r"[\[(](?:due|scheduled|start|created|completion|repeat|priority)::")
_ENDING = re.compile(r" \^[\w-]+$")  # El nombre de un bloque debe seguir siendo lo último.
LOGSEQ_DAY = DateFormat.moment("YYYY-MM-DD ddd")


class TaskLines:
    """La tarea que hay en una línea, si aún tiene el texto que dio listar_tareas."""

    def __init__(self, note: Note, line: int, text: str, settings: TaskSettings) -> None:
        self.lines = Lines(note)
        self.number = line - 1
        self._note = note
        self._settings = settings
        self._twins = {task.line: task for task in note.tasks if task.text == text}
        if line not in self._twins:
            raise NotesError("En esa línea no hay una tarea con ese texto. Repite listar_tareas.")
        self.task = self._twins[line]
        self.is_logseq = len(self.task.mark) > 1

    @property
    def first(self) -> str:
        """Su primera línea, tal como está ahora."""
        return self.lines[self.number]

    def own(self) -> range:
        """Sus líneas, sin las de los elementos que cuelgan de ella."""
        below = self.with_children()[1:]
        return range(self.number, next((n for n in below if ITEM.match(self.lines[n])), below.stop))

    def with_children(self) -> range:
        """Sus líneas, y las de todo lo que cuelga de ella."""
        stop = self.number + 1
        while stop < len(self.lines) and indent(self.lines[stop]) > indent(self.first):
            stop += 1
        return range(self.number, stop)

    def uses_tasks(self) -> bool:
        """Si la lleva el complemento Tasks: porque tiene sus signos, o porque está activado."""
        has_signs = TASKS_SIGN.search(self.first) or _TASKS_FIELD.search(self.first)
        is_seen = self._settings.is_on and self._settings.is_task(self.task.mark, self.first)
        return not self.is_logseq and bool(has_signs or is_seen)

    def writes_dataview(self) -> bool:
        """Si escribe «[due:: …]» en vez de «📅 …». Manda lo que ya hay en su línea."""
        if TASKS_SIGN.search(self.first):
            return False
        return bool(_TASKS_FIELD.search(self.first)) or self._settings.writes_dataview

    def add_date(self, key: str, day: date) -> None:
        """Escribe al final una de las fechas de SIGNS."""
        self.add_at_the_end(f"[{key}:: {day}]" if self.writes_dataview() else f"{SIGNS[key]} {day}")

    def add_at_the_end(self, text: str) -> None:
        """Tasks lee sus campos desde el final de la línea."""
        position = len(without_ending(self.first))
        self.lines.replace(self.number, range(position, position), f" {text}")

    def set_mark(self, mark: str) -> None:
        """Cambia el carácter de su casilla, o su palabra de Logseq."""
        if span := tareas.mark_span(self.first):
            self.lines.replace(self.number, span, mark)

    def place(self) -> str:
        """Dónde está, para una pregunta."""
        task = self.task
        place = f"Línea {task.line}" + (f", sección «{task.section}»." if task.section else ".")
        if len(self._twins) == 1:
            return place
        # Si la nota cambia, otra igual podría ocupar esa línea sin que se notara.
        version = hashlib.sha256(self._note.data).hexdigest()[:12]
        return f"{place} Hay {len(self._twins)} iguales en esta versión de la nota ({version})."


def without_ending(line: str) -> str:
    """La línea sin su «^nombre» ni sus espacios finales."""
    return _ENDING.sub("", line.rstrip())
