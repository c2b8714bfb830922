"""La carpeta que se revisa, y cómo se explica un fallo."""

import importlib
import sys
import tempfile
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lecciones.ordenes.servidor_ajeno import ANCHOR as ANCHOR
from lecciones.ordenes.servidor_ajeno import INDENTATION as INDENTATION
from lecciones.ordenes.servidor_ajeno import hint_for as hint_for


class Failure(Exception):
    def __init__(self, expected: str, got: str, hint: str) -> None:
        got = " ".join(got.split())
        super().__init__(expected, got if len(got) <= 300 else f"{got[:300]}...", hint)


class Pending(Failure):
    """No es un error: quien aprende aún no ha llegado a ese paso."""


def ensure(holds: object, expected: str, got: str, hint: str) -> None:
    """Hace fallar el paso si no se cumple la condición."""
    if not holds:
        raise Failure(expected, got, hint)


def expect(what: str, got: object, wanted: object, hint: str) -> None:
    """Hace fallar el paso si un valor no es el esperado."""
    ensure(got == wanted, f"{what}: {wanted!r}", repr(got), hint)


def attempt(method: Callable[..., object], *args: object) -> object:
    """El resultado, o el NotesError: un rechazo de más merece la misma pista que un dato malo."""
    try:
        return method(*args)
    except ValueError as error:
        return error


@dataclass
class Work:
    folder: Path
    scratch: Path
    seconds: float

    def require(self, name: str) -> Path:
        """La ruta de un archivo de quien aprende. Si falta, ese paso está por hacer."""
        if not (self.folder / name).is_file():
            raise Pending(
                f"el archivo {name}",
                f"no está en {self.folder}",
                f"Crea {name} con ese nombre exacto. El Bloc de notas puede añadirle .txt.",
            )
        return self.folder / name

    def module(self, name: str) -> Any:
        """Importa un archivo de quien aprende."""
        self.require(f"{name}.py")  # Si faltara, Python importaría el del curso.
        module = importlib.import_module(name)
        self.require_own_core()
        return module

    def require_own_core(self) -> None:
        """Si el código revisado ha importado notas_core, tiene que ser el de su carpeta."""
        if "notas_core" in sys.modules:
            self.require("notas_core.py")

    def notes(self, files: Mapping[str, bytes]) -> Path:
        """Una carpeta de notas nueva. A su lado, fuera de ella, queda secreto.md."""
        root = Path(tempfile.mkdtemp(dir=self.scratch), "notas")
        for name, data in {"../secreto.md": b"SECRETO", **files}.items():
            root.mkdir(exist_ok=True)
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_bytes(data)
        return root

    def store(self, files: Mapping[str, bytes]) -> Any:
        """Su NotesStore, sobre una carpeta nueva con esos archivos."""
        return self.module("notas_core").NotesStore(self.notes(files))

    def refusal(
        self, hint: str, method: Callable[..., object], *args: object, saying: str = ""
    ) -> str:
        """Exige un NotesError que contenga `saying`, y devuelve su mensaje."""
        expected = f"un NotesError de {method.__name__}({', '.join(map(repr, args))})"
        try:
            result = method(*args)
        except self.module("notas_core").NotesError as error:
            if saying not in str(error):
                hint = f"Rechazarlo es correcto, pero las pruebas buscan «{saying}» en el mensaje."
                raise Failure(f"{expected} que dijera «{saying}»", str(error), hint) from None
            return str(error)
        except Exception as error:
            raise Failure(expected, f"{type(error).__name__}: {error}", hint) from None
        raise Failure(expected, f"devolvió {result!r}", hint)

    def printed(self, stream: str) -> str:
        """Todo lo que el código revisado ha escrito en "stdout" o en "stderr"."""
        getattr(sys, stream).flush()
        return (self.scratch / stream).read_text(encoding="utf-8", errors="replace")

    def explain(self, error: BaseException) -> Failure:
        """Convierte una excepción inesperada en dónde mirar y qué probar."""
        frames = traceback.extract_tb(error.__traceback__)
        places = [(Path(frame.filename), frame.lineno) for frame in frames]
        if isinstance(error, SyntaxError) and error.filename:
            places.append((Path(error.filename), error.lineno))
        own = [f" ({p.name}, línea {line})" for p, line in places if p.parent == self.folder]
        got = f"{type(error).__name__}{own[-1] if own else ''}: {error}"
        return Failure("que tu código se ejecutara sin errores", got, hint_for(got))


# Su docstring es la línea que se muestra. Si devuelve un texto, es por qué no se pudo probar.
Step = Callable[[Work], str | None]
