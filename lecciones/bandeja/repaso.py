"""La regla de todo cambio: al leer la nota otra vez, lo que ya había debe significar lo mismo."""

from collections import Counter
from collections.abc import Container, Mapping

from lecciones.bandeja.estructura import Role, Structure
from lecciones.bandeja.lineas import Change, Lines
from lecciones.boveda.fachada import MAX_NOTE_BYTES, Note, cabecera, headings, tareas
from notas_core import NotesError, to_text

UNCLOSED = "El texto o la nota dejan abierto un código, un comentario o el front matter. Ciérralo."
NOT_WRITTEN = "No se ha cambiado nada, porque"


def note_from(name: str, data: bytes) -> Note:
    """La nota que leería la bóveda en esos bytes."""
    return Note(name, data, 0, to_text(data, MAX_NOTE_BYTES))


def is_closed(text: str) -> bool:
    """Un bloque sin cerrar anularía lo que se escriba debajo, incluida una marca de privada."""
    if cabecera.OPENING.match(text) and not cabecera.body_start(text):
        return False
    return len(text) + 2 in [heading.start for heading in headings(f"{text}\n\n# fin")]


def checked(old: Note, change: Change) -> Note:
    """La nota que resulta del cambio. Falla, con el motivo, si estropea algo."""
    new = note_from(old.name, change.lines.data())
    before = Lines(old).text()
    after = change.lines.text()
    if is_closed(before) and not is_closed(after):
        raise NotesError(UNCLOSED)
    moved = change.lines.moved()
    _check_places(Structure(before), Structure(after), moved)
    _check_values(old, new, change.keys, "la nota")
    _check_tasks(old, new, moved, change.keys)
    return new


def _check_places(old: Structure, new: Structure, moved: Mapping[int, int]) -> None:
    places = new.places()
    for number, was in enumerate(old.places()):
        now = places[moved[number]]
        if was.role is Role.BLANK:
            continue
        if now.role is not was.role:
            problem = "dejaría de ser lo que es, como un texto que pasa a ser un título o un código"
        elif now.section != (None if was.section is None else moved[was.section]):
            problem = "quedaría en otra sección"
        elif now.parent != (None if was.parent is None else moved[was.parent]):
            problem = "pasaría a depender de otro bloque"
        else:
            continue
        raise NotesError(
            f"{NOT_WRITTEN} la línea {number + 1}, «{old.lines[number].strip()[:60]}», {problem}. "
            "Prueba con otro texto o con otra sección."
        )


def _check_values(
    old: Note | tareas.Task, new: Note | tareas.Task, changing: Container[str], whose: str
) -> None:
    for key, (name, values) in old.fields.items():
        had = Counter(value.written for value in values)
        has = Counter(value.written for value in new.own_values(key))
        if key not in changing and had - has:
            raise NotesError(f"{NOT_WRITTEN} {whose} perdería un valor de «{name}».")


def _check_tasks(old: Note, new: Note, moved: Mapping[int, int], changing: Container[str]) -> None:
    by_line = {task.line - 1: task for task in new.tasks}
    for task in old.tasks:
        whose = f"la tarea de la línea {task.line}"
        same = by_line.get(moved[task.line - 1])
        above = _parent(task)
        parent = by_line.get(moved[above.line - 1]) if above else None
        if not same or _parent(same) is not parent:
            raise NotesError(f"{NOT_WRITTEN} {whose} dejaría de serlo, o pasaría a colgar de otra.")
        _check_values(task, same, changing, whose)


def _parent(task: tareas.Task) -> tareas.Task | None:
    return task.parent if isinstance(task.parent, tareas.Task) else None
