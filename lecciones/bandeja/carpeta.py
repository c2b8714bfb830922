"""Añade notas a una carpeta: enteras o nada, y nunca encima de otro archivo."""

import errno
import os
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from uuid import uuid4

from lecciones.bandeja.borrador import Draft, Proposal, in_full, prepare
from notas_core import NotesError

IF_TAKEN = "Si otro archivo ocupa antes ese nombre, se le pondrá el siguiente número libre."
CAUSES: dict[int | None, str] = {
    errno.ENOSPC: "el disco está lleno. Libera espacio",
    errno.ENOENT: "la carpeta ya no existe, o la ruta es demasiado larga. Revísala",
    errno.EACCES: "falta el permiso para escribir, u otro programa tiene abierto el archivo",
    errno.EAGAIN: "otro programa no deja de escribir en ella. Ciérralo y repite la llamada",
    errno.EEXIST: "otro servidor tiene el turno. Si no hay ninguno, borra .bandeja-turno.tmp",
    errno.EROFS: "el disco es de solo lectura. Usa otra carpeta",
}


class Inbox:
    def __init__(self, root: Path, reserved: Sequence[str] = ()) -> None:
        self._reserved = reserved  # Nombres que no se usan, aunque estén libres.
        self.root = Path(os.path.realpath(os.path.expanduser(root)))
        if not os.path.isdir(self.root):
            raise NotesError(f"La carpeta {self.root} no existe. Créala o revisa la ruta.")

    def create(self, titulo: str, texto: str) -> Proposal:
        draft = prepare(titulo, texto)
        question = f"¿Guardo la nota «{self.free_name(draft)}»?\n{IF_TAKEN}\n{in_full(draft.text)}"
        return Proposal(question, lambda: self.save(draft))

    def free_name(self, draft: Draft) -> str:
        """Da el nombre que tendría la nota si se guardara ahora."""
        with explained():
            return next(self._free_names(draft.stem))

    def save(self, draft: Draft) -> str:
        """Escribe un archivo temporal y, solo cuando está completo, le da nombre de nota."""
        temporary = self.root / f".bandeja-{uuid4().hex}.tmp"
        with explained():
            try:
                with open(temporary, "xb") as file:
                    file.write(draft.text.encode("utf-8"))
                    file.flush()
                    os.fsync(file.fileno())  # Sin esto, un apagón podría dejar la nota vacía.
                names = self._free_names(draft.stem)
                while True:
                    name = next(names)
                    with suppress(FileExistsError):  # Otro se adelantó: prueba con el siguiente.
                        _publish(temporary, self.root / name)
                        return name
            finally:
                with suppress(OSError):
                    temporary.unlink()

    def _free_names(self, stem: str) -> Iterator[str]:
        taken = {_fold(name) for name in [*os.listdir(self.root), *self._reserved]}
        for number in count(1):
            name = f"{stem}.md" if number == 1 else f"{stem}-{number}.md"
            if _fold(name) not in taken:
                yield name


def _fold(name: str) -> str:
    # «Plan.md» y «plan.md» caben juntas en Linux, pero chocan al copiarlas a Windows o macOS.
    return unicodedata.normalize("NFKC", name).casefold()


if sys.platform == "win32":
    _publish = os.rename  # En Windows falla si el destino existe. En los demás, lo reemplaza.
else:
    import fcntl

    def _publish(source: Path, target: Path) -> None:
        try:
            os.link(source, target)  # Un segundo nombre para el archivo. Falla si ya existe.
        except FileExistsError:
            raise
        except OSError:
            # El disco no admite enlaces duros, como pasa en un USB con exFAT. Entonces los
            # servidores se turnan para mirar y renombrar.
            with turn(target.parent):
                if os.path.lexists(target):
                    raise FileExistsError from None
                os.rename(source, target)


@contextmanager
def turn(folder: Path) -> Iterator[None]:
    """Solo un servidor a la vez tiene el turno de una carpeta. Lo suelta aunque muera."""
    if sys.platform == "win32":  # Falla si el archivo existe, y Windows lo borra al cerrarlo.
        held = os.open(folder / ".bandeja-turno.tmp", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
    else:
        held = os.open(folder, os.O_RDONLY)
    try:
        if sys.platform != "win32":
            fcntl.flock(held, fcntl.LOCK_EX)
        yield
    finally:
        os.close(held)


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:  # Su texto lleva la ruta, que el modelo no debe ver.
        cause = CAUSES.get(error.errno, f"el sistema responde «{error.strerror}»")
        raise NotesError(f"No se ha guardado la nota: {cause}.") from None
