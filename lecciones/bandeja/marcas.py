"""Calcula cómo queda una nota al marcar una tarea, igual que si la marcaras en tu aplicación."""

import re
from contextlib import suppress
from datetime import date

from lecciones.bandeja import repeticion
from lecciones.bandeja.lineas import Change
from lecciones.bandeja.tarea import LOGSEQ_DAY, TASKS_SIGN, TaskLines, without_ending
from lecciones.boveda.fachada import Note, TaskSettings, bloques, tareas
from notas_core import NotesError


def _either(sign: str, value: str, keys: str) -> re.Pattern[str]:
    """Un campo de Tasks, escrito con su signo o al estilo de Dataview, y el espacio de delante."""
    return re.compile(rf" {{0,2}}(?:{sign}\ufe0f? *{value}|[\[(](?:{keys})::[^\])]*[\])])")


_DONE_DATE = _either("✅", r"\d{4}-\d\d-\d\d", "completion")
# Lo que es de una vez concreta, y no pasa a la siguiente.
_NOT_REPEATED = _either("[✅❌🆔⛔]", r"[\w-]+(?:, *[\w-]+)*", "completion|cancelled|id|dependsOn")
_RULE = re.compile(rf"🔁\ufe0f?((?:(?!{TASKS_SIGN.pattern})[^#^⏰(\[])*)|[\[(]repeat::([^\])]*)")
_REPEATER = re.compile(
    r"""(?:SCHEDULED|DEADLINE):[ ]< (?P<written> (?P<day>\d{4}-\d\d-\d\d) (?:[ ][^\W\d]+)? )
    (?:[ ][\d:-]+)? [ ] (?P<rule>[.+][^\s>]*)""",
    re.VERBOSE,
)
_MOVED = ("due", "scheduled", "start", "reminder")  # La primera que haya es la de referencia.
_KEYS = ("completion", "due", "scheduled")


def mark(note: Note, line: int, text: str, done: bool, settings: TaskSettings) -> Change:
    """Marca la tarea como hecha o, si `done` es falso, como pendiente."""
    found = TaskLines(note, line, text, settings)
    if settings.is_done(found.task.mark) == done:
        raise NotesError(f"La tarea ya está así, con la marca «{found.task.mark}». No se cambia.")
    own = found.own()
    before = [found.lines[number] for number in own]
    following = _mark(found, done, settings)
    after = [found.lines[number] for number in own]
    old = "\n".join(each.strip() for each in before if each not in after)
    new = "\n".join(each.strip() for each in after if each not in before)
    details = f"Antes: {old}\nDespués: {new}"
    if following:
        place = found.with_children().stop if settings.repeats_below else found.number
        found.lines.insert(place, [following])
        details += f"\nSe repite, así que se añade la siguiente: {following.strip()}"
    question = f"¿Marco como {'hecha' if done else 'pendiente'} esta tarea de «{note.name}»?"
    return Change(f"{question}\n{found.place()}\n{details}\n\n{text}", found.lines, _KEYS, old, new)


def _mark(found: TaskLines, done: bool, settings: TaskSettings) -> str:
    """Cambia las líneas de la tarea. Si Tasks escribiría la siguiente, la devuelve."""
    today = date.today()
    if done and _move_logseq_dates(found, today):
        return ""  # Sigue pendiente, para otro día.
    if found.is_logseq:
        found.set_mark("DONE" if done else "TODO")
        return ""
    following = _next_task(found.first, today) if done else ""
    gets_a_date = done and found.uses_tasks() and settings.sets_done_date
    if (gets_a_date or not done) and (old := _DONE_DATE.search(_without_code(found.first))):
        found.lines.replace(found.number, range(*old.span()), "")
    if gets_a_date:
        found.add_date("completion", today)
    found.set_mark("x" if done else " ")
    return following


def _without_code(line: str) -> str:
    return bloques.INLINE_CODE.sub(bloques.blank, line)


def _move_logseq_dates(found: TaskLines, today: date) -> bool:
    """Adelanta cada SCHEDULED y cada DEADLINE que se repite, y dice si había alguno."""
    repeats = False
    for number in found.own():
        for dated in reversed(list(_REPEATER.finditer(found.lines[number]))):
            day = repeticion.next_in_logseq(dated["rule"], _day(dated["day"]), today)
            found.lines.replace(number, range(*dated.span("written")), LOGSEQ_DAY.write(day))
            repeats = True
    return repeats


def _next_task(line: str, today: date) -> str:
    """La línea de la vez siguiente, o un texto vacío si la tarea no se repite."""
    repeated = _RULE.search(_without_code(line))
    if not repeated:
        return ""
    rule = (repeated[1] or repeated[2] or "").strip()
    line = _NOT_REPEATED.sub("", without_ending(line))
    spans = dict(tareas.signed_spans(line))
    spans |= {key: range(*at.span(1)) for key in ("start", "created") if (at := _field(key, line))}
    days = {key: _day(line[spans[key].start : spans[key].stop]) for key in _MOVED if key in spans}
    reference = next(iter(days.values()), today)
    shift = repeticion.next_in_tasks(rule, reference, today) - reference
    changes = {spans[key]: str(day + shift) for key, day in days.items()}
    if "created" in spans:
        changes[spans["created"]] = str(today)
    if box := tareas.mark_span(line):
        changes[box] = " "
    for span in sorted(changes, key=lambda span: -span.start):
        line = line[: span.start] + changes[span] + line[span.stop :]
    return line


def _field(key: str, line: str) -> re.Match[str] | None:
    return re.search(rf"[\[(]{key}:: *([^\])]*)", line)


def _day(written: str) -> date:
    """Las dos aplicaciones solo entienden AAAA-MM-DD, y a partir del año 9000 no hay sitio."""
    with suppress(ValueError):
        if (day := date.fromisoformat(written.strip())).year < 9000:
            return day
    raise repeticion.not_worked_out(f"{written}, que no existe o no es una fecha AAAA-MM-DD")
