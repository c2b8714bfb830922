"""Calcula cómo queda una nota al cambiar la fecha de una tarea, o uno de sus campos."""

import re
from datetime import date

from lecciones.bandeja import propiedades, repaso
from lecciones.bandeja.estructura import margin
from lecciones.bandeja.lineas import Change, locate
from lecciones.bandeja.propiedades import Spot
from lecciones.bandeja.tarea import LOGSEQ_DAY, SIGNS, TASKS_SIGN, TaskLines
from lecciones.boveda.fachada import Note, TaskSettings, diario, field_spans, fold, tareas
from notas_core import NotesError

_NEW_NAMES = {"vence": "due", "terminada": "completion"}
_DATES = {*SIGNS, *tareas.SYNONYMS["vence"], *tareas.SYNONYMS["terminada"]}
_IN_LOGSEQ = {"due": "DEADLINE", "scheduled": "SCHEDULED"}
_LOGSEQ_DAY = re.compile(r"<([\d-]+(?: [^\W\d]+)?)")


def change(
    note: Note, line: int, text: str, typed_key: str, value: str, settings: TaskSettings
) -> Change:
    """Cambia el valor en la tarea de esa línea. Si la tarea no lo tiene, se lo añade."""
    found = TaskLines(note, line, text, settings)
    key = _own_key(found.task, fold(typed_key))
    day = diario.day_named(value) if key in _DATES else None
    if key in _DATES and day is None:
        raise NotesError(f"{typed_key} es una fecha. Escríbela como AAAA-MM-DD, hoy o mañana.")
    whole = found.lines.text()
    spot = propiedades.only_spot(_spots(found, key), found.task, key)
    if spot:
        before = whole[spot.span.start : spot.span.stop].strip()
        value = _replace(found, whole, spot, day, value)
    else:
        before = ""
        value = _add(found, key if key in _DATES else typed_key, day, value)
    changed = repaso.note_from(note.name, found.lines.data())
    for task in (each for each in changed.tasks if each.line == line):
        propiedades.check_result(found.task, task, key, value)
    question = f"¿Cambio «{typed_key}» en esta tarea de «{note.name}»?\n{found.place()}"
    values = f"Antes: {before or '(no tiene)'}\nDespués: {value}"
    return Change(f"{question}\n{values}\n\n{text}", found.lines, (key,), before, value)


def _own_key(task: tareas.Task, key: str) -> str:
    """«vence» es la fecha que da listar_tareas, que en la línea puede llamarse «scheduled»."""
    if key in tareas.KEYS and key not in tareas.SYNONYMS:
        raise NotesError(f"{key} no es un campo, y no se cambia. Para la marca, usa marcar_tarea.")
    written = (name for name in tareas.SYNONYMS.get(key, ()) if task.own_values(name))
    return next(written, _NEW_NAMES.get(key, key))


def _spots(found: TaskLines, key: str) -> list[Spot]:
    """Un campo con «::» puede ir en una viñeta de debajo. Una fecha va en la propia tarea."""
    lines = found.own() if key in _DATES else found.with_children()
    start = len(found.lines.text(lines.start))
    text = found.lines.text(lines.stop)[start:]
    lead = len(text) - len(text.lstrip())
    text = text[lead : lead + len(found.task.composed_text)]
    spans = [(name, span) for name, span in field_spans(text) if fold(name) == key]
    spans = spans or [(name, span) for name, span in tareas.signed_spans(text) if fold(name) == key]
    offset = start + lead
    return [Spot(name, range(offset + span.start, offset + span.stop)) for name, span in spans]


def _replace(found: TaskLines, whole: str, spot: Spot, day: date | None, value: str) -> str:
    """Escribe el valor como estaba escrito el anterior, y devuelve lo que leerá la bóveda."""
    old = whole[spot.span.start : spot.span.stop].strip()
    if day and (logseq := _LOGSEQ_DAY.match(whole, spot.span.start - 1)):
        found.lines.replace(*locate(whole, range(*logseq.span(1))), LOGSEQ_DAY.write(day))
        return day.isoformat()
    if day:
        value = _like(old, day)
    written = _priority_sign(value, found.is_logseq) if old in tareas.PRIORITIES else value
    propiedades.replace_value(found.lines, whole, spot, written)
    return value


def _like(old: str, day: date) -> str:
    """El día, con el formato de otra fecha y con su enlace o su hora, si los tiene."""
    if iso := re.search(r"\d{4}-\d\d-\d\d", old):
        return old[: iso.start()] + day.isoformat() + old[iso.end() :]
    bare = old.strip("[]")
    old_day = diario.day_named(bare)
    formats = diario.formats_of(bare, old_day) if old_day else []
    # Con «03/04/2026» no se sabe el orden, y la fecha nueva podría leerse al revés.
    if formats and len({layout.is_month_first for layout, _ in formats}) == 1:
        layout, spanish = formats[0]
        if layout.is_month_first is None or (old_day and old_day.day > 12):
            return old.replace(bare, layout.write(day, spanish))
    return day.isoformat()


def _priority_sign(level: str, is_logseq: bool) -> str:
    signs = {name: sign for sign, name in tareas.PRIORITIES.items() if (len(sign) > 1) == is_logseq}
    if level not in signs:
        raise NotesError(f"La prioridad debe ser una de estas: {', '.join(signs)}.")
    return signs[level]


def _add(found: TaskLines, key: str, day: date | None, value: str) -> str:
    """Escribe un campo que la tarea no tenía, y devuelve lo que leerá la bóveda."""
    propiedades.check_new_key(key)
    value = day.isoformat() if day else value
    if found.is_logseq:
        _add_in_logseq(found, key, day, value)
    elif day and key in SIGNS:
        found.add_date(key, day)
    elif key == "priority" and not found.writes_dataview():
        found.add_at_the_end(_priority_sign(value, is_logseq=False))
    elif sign := TASKS_SIGN.search(found.first):  # Tasks no ve un signo que tenga texto detrás.
        found.lines.replace(found.number, range(sign.start(), sign.start()), f"[{key}:: {value}] ")
    else:
        found.add_at_the_end(f"[{key}:: {value}]")
    return value


def _add_in_logseq(found: TaskLines, key: str, day: date | None, value: str) -> None:
    mark = tareas.mark_span(found.first)
    if key == "priority" and mark:
        sign = _priority_sign(value, is_logseq=True)
        found.lines.replace(found.number, range(mark.stop, mark.stop), f" {sign}")
        return
    field = f"{key}:: {value}"
    if day and key in _IN_LOGSEQ:
        field = f"{_IN_LOGSEQ[key]}: <{LOGSEQ_DAY.write(day)}>"
    found.lines.insert(found.number + 1, [f"{margin(found.first)}  {field}"])
