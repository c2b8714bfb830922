"""Las respuestas que son listas: de notas, de tareas y el resumen de la bóveda."""

from collections import Counter
from collections.abc import Iterable

from lecciones.boveda import respuestas
from lecciones.boveda.cancelacion import cancellable
from lecciones.boveda.conjunto.catalogo import Catalog, set_aside_warning
from lecciones.boveda.conjunto.claves import columns, modified
from lecciones.boveda.conjunto.filtros import Table
from lecciones.boveda.conjunto.peticion import Request
from lecciones.boveda.disco.carpeta import printable
from lecciones.boveda.responder import paginas
from lecciones.boveda.responder.paginas import MAX_LISTED
from lecciones.boveda.texto import fechas
from lecciones.boveda.texto.nota import Note
from lecciones.boveda.texto.sintaxis import label
from lecciones.boveda.texto.tareas import Task
from lecciones.boveda.texto.valores import Value

COMMON = 5  # Los valores que da el resumen de cada clave.
FIRST_SUMMARY = 5_200  # La primera página es pequeña, porque casi siempre basta.


def _subfolders(notes: Iterable[Note], inside: tuple[str, ...]) -> Counter[str]:
    """Las carpetas directas, con las notas que hay en cada una."""
    depth = inside[0].count("/") + 1
    paths = (note.name.split("/") for note in notes)
    return Counter("/".join(parts[:depth]) for parts in paths if len(parts) > depth)


def listing(catalog: Catalog, request: Request) -> respuestas.Listing:
    """Una página de notas. Las apartadas solo salen si no hay más filtro que la carpeta."""
    paginas.check(request.start, request.limit)
    table = Table(catalog, request)
    if request.tag or request.prop or request.where or request.without:
        notes = table.sort(table.select(catalog.by_name))
    else:
        notes = table.sort(table.meeting(catalog.by_name))

    def row(note: Note) -> respuestas.NoteRow:
        title = catalog.title(note)
        return respuestas.NoteRow(note.name, title, modified(note), table.fields(note))

    rows = paginas.take(notes[request.start :][: request.limit], row)
    folders = sorted(_subfolders(notes, catalog.inside(request.folder)))
    shown = paginas.take(folders[:MAX_LISTED], str, paginas.SIDE_BUDGET)
    warnings = table.report() + paginas.beyond(request.start, len(notes))
    if len(shown) < len(folders):
        warnings.append(
            f"La lista carpetas está recortada: van {len(shown)} de {len(folders)}. "
            "Están todas en resumen_boveda."
        )
    following = paginas.following(request.start + len(rows), len(notes))
    return respuestas.Listing(rows, shown, len(notes), following, warnings)


def tasks(catalog: Catalog, request: Request, state: str | None) -> respuestas.Tasks:
    """Una página de tareas."""
    paginas.check(request.start, request.limit)
    table = Table(catalog, request, "tareas")
    found = table.sort(table.tasks(state))

    def row(task: Task) -> respuestas.TaskRow:
        return respuestas.TaskRow(
            nombre=task.name,
            linea=task.line,
            seccion=task.section,
            texto=task.text,
            hecha=catalog.apps.tasks.is_done(task.mark),
            vence=_first_day(table.keys.values(task, "vence")),
            marca=task.mark,
            padre=task.parent_text,
            campos=table.fields(task),
        )

    rows = paginas.take(found[request.start :][: request.limit], row)
    warnings = table.report() + paginas.beyond(request.start, len(found))
    following = paginas.following(request.start + len(rows), len(found))
    return respuestas.Tasks(rows, len(found), following, warnings)


def _first_day(values: list[Value]) -> str | None:
    if not values:
        return None
    span = values[0].date
    if span and fechas.day_at(span.low) == fechas.day_at(span.high):
        return fechas.day_at(span.low).isoformat()
    return fechas.day_in(values[0].written)


def _by_count(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def _properties(notes: list[Note]) -> list[tuple[str, respuestas.Property]]:
    rows = []
    for name, column in columns(notes).items():
        counts = Counter(value.written for values in column for value in values)
        # Un texto largo que no se repite ocupa mucho, y no sirve para filtrar.
        useful = [(label(text), n) for text, n in _by_count(counts) if n > 1 or len(text) <= 40]
        rows.append((name, respuestas.Property(len(column), len(counts), dict(useful[:COMMON]))))
    return rows


def summary(catalog: Catalog, folder: str, start: int) -> respuestas.Summary:
    """Lo que hay en una carpeta. Las etiquetas y las propiedades de una plantilla no cuentan."""
    paginas.check(start)
    inside = catalog.inside(folder)
    notes = [note for note in catalog.by_name if note.name.startswith(inside)]
    apart = catalog.set_aside(folder)
    counted = [note for note in notes if note.name not in apart]
    keys = _properties(counted)
    tags = _by_count(Counter(tag for note in cancellable(counted) for tag in note.tags))
    folders = _by_count(_subfolders(notes, inside))
    skipped = [
        respuestas.Skipped(printable(name), reason)
        for name, reason in sorted(catalog.folder.skipped.items())
        if name.startswith(inside)
    ]
    lists = {"omitidas": skipped, "etiquetas": tags, "propiedades": keys, "carpetas": folders}
    budget = paginas.BUDGET if start else FIRST_SUMMARY
    page, warnings, following = paginas.together(lists, start, MAX_LISTED, budget)
    return respuestas.Summary(
        notas=len(notes),
        omitidas=skipped[page],
        etiquetas=dict(tags[page]),
        avisos=warnings + set_aside_warning(len(apart)) + catalog.folder.attachments.unread(),
        propiedades=dict(keys[page]),
        carpetas=dict(folders[page]),
        siguiente=following,
    )
