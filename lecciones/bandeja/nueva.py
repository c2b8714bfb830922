"""Prepara una nota nueva dentro de una bóveda, sin delatar ni destapar nada de lo oculto."""

import os
import posixpath
from datetime import datetime, timedelta
from typing import NamedTuple

from lecciones.bandeja import destino, guardas, plantilla, repaso
from lecciones.bandeja.borrador import Draft, Proposal
from lecciones.bandeja.carpeta import Inbox, free_names, propose_new
from lecciones.boveda.fachada import Catalog, Note, diario
from notas_core import NotesError

TIME_TO_ANSWER = timedelta(minutes=10)
TAKEN = "No se puede crear la nota de ese día, porque su nombre ya está ocupado."


class NewNote(NamedTuple):
    """Una nota nueva, y lo que hay que decir de ella antes de preguntar."""

    folder: str  # Desde la raíz de la bóveda. Está vacía si la bandeja queda fuera.
    heading: str
    proposal: Proposal


def plan(catalog: Catalog, inbox: Inbox, draft: Draft, typed: str) -> NewNote:
    """La nota irá a la carpeta `typed` o, si está vacía, a la bandeja."""
    root = catalog.folder.root
    if typed.strip():
        folder = destino.folder_for(catalog, typed)
        path = destino.real_folder(root, folder)
    else:
        path = inbox.checked_root()
        if not path.is_relative_to(root):
            return NewNote("", "", propose_new(path, draft))
        folder = "".join(f"{part}/" for part in path.relative_to(root).parts)
    # Puedes tener oculta la bandeja entera, para revisar cada nota antes de que se sirva.
    if typed.strip() or not catalog.folder.privacy.hides_path(f"{folder}_.md"):
        guardas.check_path(catalog, f"{folder}{draft.stem}.md")
    # Ocupar el nombre de una nota privada que falta destaparía sus copias.
    hidden = [root / name for name in catalog.folder.privacy.hidden]
    reserved = [note.name for note in hidden if note.parent == path]
    name = folder + next(free_names(path, draft.stem, reserved))
    note = repaso.note_from(name, draft.text.encode())
    guardas.check_text(catalog, None, note)
    heading = f"{destino.namesakes(catalog, draft.stem)}Carpeta de la bóveda: /{folder}\n"
    heading += f"{guardas.visibility(catalog, note)}\n"
    return NewNote(folder, heading, propose_new(path, draft, reserved))


class DayMaker:
    """Prepara la nota de un día que aún no existe."""

    def __init__(self) -> None:
        self._asked_at: dict[str, datetime] = {}

    def start(self, catalog: Catalog, missing: diario.MissingDay) -> Note:
        """La nota tal como la crearía la aplicación. Falla si ahí no se puede escribir."""
        _check_free(catalog, missing)
        template, text = plantilla.find(catalog, missing)
        filled = plantilla.fill(text, catalog, missing, self._now(missing.name))
        note = repaso.note_from(missing.name, filled.encode())
        if template:
            guardas.check_text(catalog, template, note)
            guardas.check_template(catalog, template, note)
        return note

    def _now(self, name: str) -> datetime:
        """La hora de {{time}} es la de la pregunta: si cambiara, habría que preguntar otra vez."""
        now = datetime.now()
        recent = {each: at for each, at in self._asked_at.items() if now - at < TIME_TO_ANSWER}
        self._asked_at = {name: now} | recent
        return self._asked_at[name]


def _check_free(catalog: Catalog, missing: diario.MissingDay) -> None:
    """Si la nota de ese día es privada, ni se toca ni se le pone otra al lado."""
    if any(part.startswith(".") for part in missing.name.split("/")):
        raise NotesError(guardas.HIDDEN_PATH)
    guardas.check_path(catalog, missing.name)
    root = catalog.folder.root
    destino.real_folder(root, posixpath.dirname(missing.name))
    # Una nota privada que falta se recuerda, porque puede estar guardándose.
    private_days = map(missing.naming.daily.day_of, catalog.folder.privacy.hidden)
    if missing.day in private_days or os.path.lexists(root / missing.name):
        raise NotesError(TAKEN)
