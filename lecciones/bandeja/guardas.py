"""Lo que ninguna escritura puede hacer: destapar una nota privada, o el adjunto de una."""

from lecciones.boveda.fachada import Catalog, Note, adjuntos
from notas_core import NotesError

LINKS_A_FILE = "El texto enlaza un adjunto, y eso lo haría público. Quita ese enlace."
HIDDEN_PATH = "Ahí no se puede escribir: esa ruta queda oculta, exista o no. Elige otra."
REVEALS = (
    "No se ha guardado nada, porque eso cambiaría qué notas se ocultan, como hace «privado: no». "
    "Solo lo puede escribir la persona."
)


def check_text(catalog: Catalog, old: Note | None, new: Note) -> None:
    """Falla si el cambio enlaza un adjunto nuevo, o deshace algo que oculta notas."""
    check_attachments(old, new)
    if catalog.folder.privacy.would_reveal(new.name, old.text if old else "", new.text):
        raise NotesError(REVEALS)


def check_attachments(old: Note | None, new: Note) -> None:
    """La bóveda sirve lo que enlaza una nota pública. No se mira si existe, para no delatarlo."""
    added = set(adjuntos.attachment_links(new))
    added -= set(adjuntos.attachment_links(old)) if old else set()
    if any(link.key.endswith(tuple(adjuntos.KINDS)) for link in added):
        raise NotesError(LINKS_A_FILE)


def check_template(catalog: Catalog, template: Note, new: Note) -> None:
    """Desde otra carpeta, un enlace de la plantilla puede llevar a otro archivo con su nombre."""
    if adjuntos.linked_files(catalog, new) - adjuntos.linked_files(catalog, template):
        raise NotesError(LINKS_A_FILE)


def check_path(catalog: Catalog, name: str) -> None:
    """Falla si una nota con esa ruta quedaría oculta, diga lo que diga."""
    if catalog.folder.privacy.hides_path(name):
        raise NotesError(HIDDEN_PATH)


def visibility(catalog: Catalog, note: Note) -> str:
    """Una frase para la pregunta, que dice si el asistente podrá leer la nota."""
    if catalog.folder.privacy.would_hide(note.name, note.text):
        return "La nota será privada: el asistente no podrá leerla."
    return "La nota será pública: el asistente podrá leerla."
