"""Propone cambios en las notas públicas de una bóveda, y los aplica si siguen siendo los mismos."""

import time
from collections.abc import Callable

from lecciones.bandeja import cambios
from lecciones.bandeja.borrador import Proposal, checked_text, prepare
from lecciones.bandeja.carpeta import Inbox, explained, turn
from lecciones.bandeja.reemplazo import replace
from lecciones.boveda.fachada import KINDS, MAX_NOTE_BYTES, Catalog, Note, Vault, path_key
from notas_core import NotesError, to_text

RETRIES, PAUSE_SECONDS = 60, 0.05
CHANGED = "No se ha guardado nada: la bóveda cambió mientras la persona decidía. Repite la llamada."


class Editor:
    def __init__(self, inbox: Inbox, vault: Vault) -> None:
        self._inbox, self._vault = inbox, vault

    def append(self, nombre: str, texto: str, seccion: str) -> Proposal:
        text = checked_text(texto).strip("\n")
        found, anchor = self._vault.answer(lambda catalog: catalog.find_part(nombre), lambda _: ())
        return self._propose(found.name, lambda note: cambios.append(note, text, seccion or anchor))

    def mark(self, nombre: str, linea: int, texto: str, hecha: bool) -> Proposal:
        return self._propose(nombre, lambda note: cambios.mark(note, linea, texto, hecha))

    def _propose(self, name: str, change: Callable[[Note], tuple[str, bytes]]) -> Proposal:
        def plan() -> tuple[Note, str, bytes]:
            note = self._vault.note(name)
            question, data = change(note)
            _check_attachments(note.data, data)
            return note, question, data

        first, shown, _ = plan()
        path = self._vault.root / first.name

        def write(retries: int = RETRIES) -> str:
            try:
                with turn(path.parent):
                    note, question, data = plan()  # Sobre la nota de ahora, con lo que se editó.
                    if question != shown:
                        raise NotesError(CHANGED)
                    replace(path, note.data, data)
                    return note.name
            except (BlockingIOError, FileExistsError, PermissionError):  # Otro la está usando.
                if not retries:
                    raise
            time.sleep(PAUSE_SECONDS)
            return write(retries - 1)

        return Proposal(shown, explained()(write))

    def create(self, titulo: str, texto: str, carpeta: str) -> Proposal:
        draft, root = prepare(titulo, texto), self._vault.root
        _check_attachments(b"", draft.text.encode("utf-8"))

        def plan(catalog: Catalog) -> tuple[str, str, Proposal]:
            folder, *others = catalog.inside(carpeta)
            path = root / folder if carpeta else self._inbox.root
            if others or not path.is_dir() or path.resolve() != path:
                raise NotesError("La carpeta ya no existe, es un enlace o hay varias. Revísala.")
            # Ocupar el nombre de una nota privada que falta destaparía sus copias en conflicto.
            hidden = [root / name for name in catalog.folder.privacy.hidden]
            inbox = Inbox(path, [note.name for note in hidden if note.parent == path])
            if not path.is_relative_to(root):
                return "", "", inbox.create(titulo, texto)
            folder = "".join(f"{part}/" for part in path.relative_to(root).parts)
            heading = f"{_namesakes(catalog, draft.stem)}Carpeta de la bóveda: /{folder}\n"
            return folder, heading, inbox.create(titulo, texto)

        def write() -> str:
            folder, heading, proposal = self._vault.answer(plan, lambda _: ())
            if heading != shown:
                raise NotesError(CHANGED)
            return folder + proposal.apply()

        _, shown, first = self._vault.answer(plan, lambda _: ())
        return Proposal(shown + first.question, write)


def _namesakes(catalog: Catalog, stem: str) -> str:
    names = [note.name for note in catalog.by_name if path_key(stem) in map(path_key, note.names)]
    return "".join(
        f"Atención: «{name}» ya se llama así. La nueva podría quedarse con sus enlaces "
        f"(notas que la enlazan: {catalog.links.counts.incoming[name]}).\n"
        for name in sorted(names, key=lambda name: -catalog.links.counts.incoming[name])[:5]
    )


def _check_attachments(old: bytes, new: bytes) -> None:
    """La bóveda sirve los adjuntos que enlaza una nota pública, aunque sean de una privada."""
    before, after = (Note("", data, 0, to_text(data, MAX_NOTE_BYTES)).links for data in (old, new))
    if any(link.key.endswith(tuple(KINDS)) for link in set(after) - set(before)):
        raise NotesError("El texto enlaza un adjunto, y eso lo haría público. Quita ese enlace.")
