"""Encuentra las tareas de una nota: las casillas de Markdown y las marcas de Logseq."""

import re
from collections.abc import Iterator

from lecciones.boveda.texto import cabecera, campos
from lecciones.boveda.texto.bloques import BLANK, BULLET, INLINE_CODE, blank
from lecciones.boveda.texto.fila import Row, without_spans
from lecciones.boveda.texto.frases import Prose, readable
from lecciones.boveda.texto.palabras import fold
from lecciones.boveda.texto.valores import Entry, Value, read

MAX_TEXT = 500
MAX_DEPTH = 50  # Tareas dentro de tareas.
DONE = ("x", "X", "-", "DONE", "CANCELED", "CANCELLED")  # Con otra marca, está pendiente.
_WORDS = "TODO|DOING|NOW|LATER|WAIT|WAITING|IN-PROGRESS|STARTED|DONE|CANCELL?ED"
_START = rf"(?:{BULLET}[ \t]*+)++ (?:\[([^\]\n\d])\] | (?<=[-*][ \t]) (?:\#+[ ])? ({_WORDS})) [ \t]"
_TASK = re.compile(
    rf"""\n (?P<margin>[ \t>]*+) {_START} (?P<text>.*)
    (?: \n (?P=margin) [ \t]++ (?!{_START}) .+ )*+  # Lo que cuelga de ella, hasta otra tarea.""",
    re.VERBOSE,
)
_MARGIN = re.compile(rf"\n([ \t>]*+)(?=[^\n{BLANK}])")
# Cómo anuncian una fecha Tasks, Logseq, Kanban, Reminder y todo.txt, con su clave de Dataview.
# Si una tarea tiene dos signos de la misma clave, vale el que va antes en esta lista.
_DATE = r"\ufe0f?[ \xa0<\[{]*(\d{1,4}[./-]\d\d?[./-]\d{1,4}|\d{8}|(?<=\[\[)[\w ,]+\d{4}(?=\]\]))"
_SIGNS = [
    ("due", r"[📅📆🗓]|\b(?:due|vence|deadline)::?|#due/"),
    ("due", r"(?<![\w(])@(?! )"),
    ("scheduled", r"[⏳⌛]|\bscheduled::?"),
    ("reminder", r"⏰|\(@"),
    ("start", "🛫"),
    ("created", "➕"),
    ("completion", r"✅|\b(?:completion|done|closed)::?"),
    ("cancelled", "❌"),
]
_DATES = [(key, re.compile(f"(?:{sign}){_DATE}", re.IGNORECASE)) for key, sign in _SIGNS]
PRIORITIES = {"🔺": "highest", "⏫": "high", "🔼": "medium", "🔽": "low", "⏬": "lowest"}
PRIORITIES |= {"[#A]": "high", "[#B]": "medium", "[#C]": "low"}
_AT_FIELD = re.compile(r"(?<!\S)@(\w{1,60})\(([^()\n]+)\)")  # «@due(2026-12-25)», de TaskPaper.
# Estas dos claves valen lo que la primera de su lista que tenga la tarea.
SYNONYMS = {
    "vence": ("vence", "due", "deadline", "scheduled", "reminder"),
    "terminada": ("terminada", "completion", "completed", "done"),
}
KEYS = ("texto", "marca", "seccion", "padre", *SYNONYMS)
# Una fecha o una prioridad es del elemento de lista en que está escrita, y de ningún otro.
_NOT_SHARED = {"priority", *(key for key, _ in _SIGNS), *SYNONYMS["vence"], *SYNONYMS["terminada"]}
_CHILD = re.compile(rf"\n[ \t>]*+{BULLET}")


class Task(Row):
    """Una tarea. Hereda las claves de su nota, y las etiquetas de las tareas de las que cuelga."""

    def __init__(
        self, found: re.Match[str], line: int, section: str | None, above: "Task | None", note: Row
    ) -> None:
        super().__init__(note.name, found[0].lstrip())
        self.line = line
        self.section = section
        self.parent = above or note
        self.parent_text: str | None = above.text if above else None
        self.first_line = found["text"]
        self.text: str = readable(self.first_line, MAX_TEXT)
        self.mark = found[2] or found[3]  # El carácter de la casilla, o la palabra de Logseq.
        self._note = note

    def entries(self) -> Iterator[Entry]:
        """Sus campos, los de las viñetas que cuelgan de ella y las claves de sus signos."""
        own_text = _CHILD.split(self.composed_text, maxsplit=1)[0]
        written = set()
        for passage in campos.passages(self.composed_text):
            for line in passage.lines:
                is_own = line.span.start < len(own_text)
                for key, values in line.entries:
                    if is_own or fold(key) not in _NOT_SHARED:
                        written.add(fold(key))
                        yield key, values
        for key, span in signed_spans(own_text):
            value = own_text[span.start : span.stop]
            if fold(key) not in written:
                yield key, [PRIORITIES.get(value, value)]
            if key in _NOT_SHARED:
                written.add(key)

    def values(self, key: str) -> list[Value]:
        """Los suyos o, si no tiene esa clave, los de su nota."""
        parts = {
            "texto": self.first_line,
            "marca": self.mark,
            "seccion": self.section,
            "padre": self.parent_text,
        }
        if key in parts:
            text = parts[key]
            return [read(text)] if text else []
        for name in SYNONYMS.get(key, [key]):
            if values := self.own_values(name):
                return values
        return self._note.values(key)


def signed_spans(text: str) -> Iterator[tuple[str, range]]:
    """Las claves de una tarea que no se escriben con «::», y dónde está el valor de cada una."""
    text = INLINE_CODE.sub(blank, text)
    for field in _AT_FIELD.finditer(text):
        yield field[1], range(*field.span(2))
    for key, pattern in _DATES:
        if found := pattern.search(text):
            yield key, range(*found.span(1))
    for sign in PRIORITIES:
        if (position := text.find(sign)) >= 0:
            yield "priority", range(position, position + len(sign))


class _Surroundings(Row):
    """Lo que queda de una nota al quitarle las tareas, que es lo que estas heredan."""

    def entries(self) -> Iterator[Entry]:
        yield from cabecera.front_matter(self.composed_text)
        for passage in campos.passages(self.composed_text):
            for key, values in (entry for line in passage.lines for entry in line.entries):
                if not (passage.is_item and fold(key) in _NOT_SHARED):
                    yield key, values


def mark_span(line: str) -> range | None:
    """Dónde está la marca en la línea de una tarea: la «x» de «- [x] Podar», o «TODO»."""
    if not (task := _TASK.match("\n" + line)):
        return None
    start, end = task.span(2 if task[2] else 3)
    return range(start - 1, end - 1)


def tasks(name: str, text: str) -> list[Task]:
    """Las tareas de una nota, en orden."""
    if not _TASK.search("\n" + text):
        return []
    prose = Prose(text)
    padded = "\n" + prose.text  # Cada posición va una por delante de la que tiene en `text`.
    matches = list(_TASK.finditer(padded))
    spans = [range(max(match.start() - 1, 0), match.end() - 1) for match in matches]
    note = _Surroundings(name, without_spans(text, spans))

    found = []
    above: list[tuple[int, Task]] = []  # Las tareas de las que puede colgar otra, y su sangría.
    line = 1
    previous = range(0)
    for match in matches:
        line += text.count("\n", previous.start, match.start())
        margins = _MARGIN.findall(padded, previous.stop, match.start("text"))
        indents = [len(margin.expandtabs(4)) for margin in margins]
        previous = range(match.start(), match.end())
        while above and (above[-1][0] >= min(indents) or len(above) > MAX_DEPTH):
            above.pop()
        if match["text"].strip(f" \t{BLANK}"):  # Sin texto, es el hueco de una plantilla.
            heading = prose.heading_at(match.start())
            parent = above[-1][1] if above else None
            found.append(Task(match, line, heading.title if heading else None, parent, note))
            above.append((indents[-1], found[-1]))
    return found
