"""Añade notas a una carpeta: enteras o nada, y nunca encima de otro archivo."""

import errno
import os
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from uuid import uuid4

from lecciones.bandeja.borrador import Draft, Proposal, in_full, prepare
from lecciones.boveda.fachada import Root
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
    """La carpeta a la que van las notas nuevas."""

    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.realpath(os.path.expanduser(root)))
        if not os.path.isdir(self.root):
            raise NotesError(f"La carpeta {self.root} no existe. Créala o revisa la ruta.")
        self._disk = Root(self.root)

    def checked_root(self) -> Path:
        """Su ruta. Falla si ya no está, o si se ha desmontado su disco: la nota se perdería."""
        with explained():
            os.stat(self.root)
        self._disk.check()
        return self.root

    def create(self, titulo: str, texto: str) -> Proposal:
        """Propone una nota nueva. Recibe los argumentos de crear_nota."""
        draft = prepare(titulo, texto)
        question = propose_new(self.checked_root(), draft).question
        return Proposal(question, lambda: propose_new(self.checked_root(), draft).apply())


def propose_new(folder: Path, draft: Draft, reserved: Sequence[str] = ()) -> Proposal:
    """La pregunta para guardar un borrador. Los nombres de `reserved` no se usan."""

    def write() -> str:
        with explained():
            return save_new(folder, free_names(folder, draft.stem, reserved), draft.text.encode())

    name = next(free_names(folder, draft.stem, reserved))
    return Proposal(f"¿Guardo la nota «{name}»?\n{IF_TAKEN}\n{in_full(draft.text)}", write)


def free_names(folder: Path, stem: str, reserved: Sequence[str] = ()) -> Iterator[str]:
    """«Plan.md», «Plan-2.md», «Plan-3.md»… sin los que ya están ocupados."""
    with explained():
        present = os.listdir(folder) if os.path.isdir(folder) else []
    taken = {_fold(name) for name in [*present, *reserved]}
    for number in count(1):
        name = f"{stem}.md" if number == 1 else f"{stem}-{number}.md"
        if _fold(name) not in taken:
            yield name


def save_new(folder: Path, names: Iterable[str], data: bytes) -> str:
    """Escribe un archivo temporal y, cuando está completo, le da el primer nombre libre."""
    folder.mkdir(parents=True, exist_ok=True)
    temporary = folder / f".bandeja-{uuid4().hex}.tmp"
    try:
        with open(temporary, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # Sin esto, un apagón podría dejar la nota vacía.
        for name in names:
            with suppress(FileExistsError):  # Otro se adelantó: prueba con el siguiente.
                _publish(temporary, folder / name)
                return name
        raise FileExistsError(errno.EEXIST, "el nombre ya está ocupado")
    finally:
        with suppress(OSError):
            temporary.unlink()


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
    """Convierte un fallo del disco en un mensaje con su causa."""
    try:
        yield
    except OSError as error:  # Su texto lleva la ruta, que el modelo no debe ver.
        cause = CAUSES.get(error.errno, f"el sistema responde «{error.strerror}»")
        raise NotesError(f"No se ha guardado la nota: {cause}.") from None
