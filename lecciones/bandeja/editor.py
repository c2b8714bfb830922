"""Propone cambios en las notas públicas de una bóveda, y los aplica si siguen siendo los mismos."""

import posixpath
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from lecciones.bandeja import (
    anadido,
    atributos,
    campos,
    destino,
    guardas,
    marcas,
    nueva,
    propiedades,
    repaso,
)
from lecciones.bandeja.borrador import (
    Proposal,
    Write,
    checked_text,
    checked_value,
    in_full,
    prepare,
)
from lecciones.bandeja.carpeta import Inbox, explained, save_new, turn
from lecciones.bandeja.lineas import Change
from lecciones.bandeja.reemplazo import replace
from lecciones.boveda.fachada import Catalog, Keys, Note, Vault, diario
from notas_core import NotesError

RETRIES = 60
PAUSE_SECONDS = 0.05
CHANGED = "No se ha guardado nada: la bóveda cambió mientras la persona decidía. Repite la llamada."

# Recibe las notas, la que hay que cambiar y la sección que llevaba su nombre, como en «nota#A».
Edit = Callable[[Catalog, Note, str], Change]


class Plan(NamedTuple):
    """Lo que hay que escribir, calculado con las notas de un momento dado."""

    name: str
    old: bytes | None  # Es None si la nota aún no existe.
    new: bytes
    change: Change


class Editor:
    """Cada método público es una herramienta, y recibe sus mismos argumentos."""

    def __init__(self, inbox: Inbox, vault: Vault) -> None:
        self._inbox = inbox
        self._vault = vault
        self._days = nueva.DayMaker()

    def append(self, nombre: str, texto: str, seccion: str) -> Proposal:
        """Propone añadir un texto a una nota."""
        text = checked_text(texto).strip("\n")

        def edit(catalog: Catalog, note: Note, anchor: str) -> Change:
            return anadido.append(note, text, seccion or anchor, catalog.apps.is_logseq)

        return self._propose(nombre, edit)

    def mark(self, nombre: str, linea: int, texto: str, hecha: bool) -> Proposal:
        """Propone marcar o desmarcar una tarea."""

        def edit(catalog: Catalog, note: Note, _: str) -> Change:
            return marcas.mark(note, linea, texto, hecha, catalog.apps.tasks)

        return self._propose(nombre, edit, may_create=False)

    def set_value(
        self, nombre: str, clave: str, valor: str, linea: int | None, texto: str
    ) -> Proposal:
        """Propone cambiar una propiedad de una nota o, con `linea`, un campo de una tarea."""
        key = checked_value(clave, "clave")
        value = checked_value(valor, "valor")
        if (linea is None) != (not texto):
            raise NotesError("Para cambiar una tarea hacen falta las dos cosas: linea y texto.")

        def edit(catalog: Catalog, note: Note, _: str) -> Change:
            spelling = catalog.derived(Keys).spelling(key)
            if linea is None:
                return propiedades.change(note, spelling, value, catalog.apps.is_logseq)
            return campos.change(note, linea, texto, spelling, value, catalog.apps.tasks)

        return self._propose(nombre, edit, may_create=linea is None)

    def _propose(self, typed: str, edit: Edit, may_create: bool = True) -> Proposal:
        def plan(catalog: Catalog) -> Plan:
            try:
                note, anchor = catalog.find_part(typed)
            except diario.MissingDay as missing:
                if not may_create:
                    raise
                return self._plan_day(catalog, missing, edit)
            return self._plan_edit(catalog, note, edit(catalog, note, anchor))

        def current() -> Plan:
            return self._vault.answer(plan, lambda made: [made.name])

        shown = current()

        def write() -> str:
            path = destino.real_folder(self._vault.root, posixpath.dirname(shown.name))
            with turn(path if shown.old is not None else self._vault.root):
                made = current()  # Sobre la nota de ahora, con lo que se haya editado.
                if made.change.question != shown.change.question:
                    raise NotesError(CHANGED)
                if made.old is not None:
                    replace(self._vault.root / made.name, made.old, made.new)
                    return made.name
            save_new(path, [posixpath.basename(made.name)], made.new)
            return made.name

        change = shown.change
        return Proposal(change.question, lambda: _patiently(write), change.before, change.after)

    def _plan_edit(self, catalog: Catalog, note: Note, change: Change) -> Plan:
        new = repaso.checked(note, change)
        guardas.check_text(catalog, note, new)
        with explained():
            atributos.check_replaceable(self._vault.root / note.name)
        if catalog.folder.privacy.would_hide(new.name, new.text):
            warning = guardas.visibility(catalog, new)
            change = change._replace(question=f"{warning}\n{change.question}")
        return Plan(note.name, note.data, new.data, change)

    def _plan_day(self, catalog: Catalog, missing: diario.MissingDay, edit: Edit) -> Plan:
        """La nota de un día que aún no existe: su plantilla, con el cambio ya hecho."""
        empty = self._days.start(catalog, missing)
        change = edit(catalog, empty, missing.anchor)
        new = repaso.checked(empty, change)
        guardas.check_text(catalog, empty, new)
        question = f"La nota de ese día no existe. ¿Creo «{new.name}»?"
        question += f"\n{guardas.visibility(catalog, new)}\n{in_full(new.text)}"
        return Plan(new.name, None, new.data, change._replace(question=question))

    def create(self, titulo: str, texto: str, carpeta: str) -> Proposal:
        """Propone una nota nueva, en la bandeja o en una carpeta de la bóveda."""
        draft = prepare(titulo, texto)
        guardas.check_attachments(None, repaso.note_from("", draft.text.encode()))

        def plan(catalog: Catalog) -> nueva.NewNote:
            destino.check_title(catalog, titulo)
            return nueva.plan(catalog, self._inbox, draft, carpeta)

        shown = self._vault.answer(plan, lambda _: ())

        def write() -> str:
            made = self._vault.answer(plan, lambda _: ())
            if made.heading != shown.heading:
                raise NotesError(CHANGED)
            return made.folder + made.proposal.apply()

        return Proposal(shown.heading + shown.proposal.question, write)


def _patiently(write: Write) -> str:
    """Si otro programa está usando la nota, espera un poco y vuelve a intentarlo."""
    with explained():
        for _ in range(RETRIES):
            with suppress(BlockingIOError, FileExistsError, PermissionError):
                return write()
            time.sleep(PAUSE_SECONDS)
        return write()
