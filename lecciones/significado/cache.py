"""Guarda los vectores en un archivo SQLite, para no pedírselos dos veces al modelo."""

import hashlib
import os
import sqlite3
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from lecciones.comun.modelos import Model

VERSION = 1
SIGNATURE = b"MCPn"  # SQLite reserva para ella cuatro bytes de la cabecera: su application_id.
SIGNATURE_OFFSET = 68
WAIT_SECONDS = 30  # Lo que se espera a otro servidor que esté escribiendo.
# vault, model y passage son huellas: en el archivo no hay texto ni nombres.
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS vectors (
    vault INTEGER NOT NULL, passage INTEGER NOT NULL, model INTEGER NOT NULL,
    checksum INTEGER NOT NULL, vector BLOB NOT NULL, UNIQUE (vault, passage, model)
);
PRAGMA application_id = {int.from_bytes(SIGNATURE)};
PRAGMA user_version = {VERSION};
COMMIT;
"""
# Con estos códigos, el archivo está bien y falla otra cosa: el disco, un permiso, un bloqueo.
NOT_DAMAGE = ("BUSY", "LOCKED", "FULL", "IOERR", "READONLY", "CANTOPEN", "PERM", "NOMEM")


class CacheError(Exception):
    """La caché no se puede usar. El texto puede llegar al asistente, así que no lleva rutas."""


class DamagedCache(CacheError):
    """El archivo no es una caché sana. `rebuild` lo arregla."""


def fingerprint(text: str) -> int:
    """Un número de 64 bits que identifica a un texto y del que no se puede recuperar."""
    digest = hashlib.sha256(text.encode("utf-8", errors="surrogatepass")).digest()
    return int.from_bytes(digest[:8], signed=True)


def default_path() -> Path:
    """Dónde va la caché si no eliges otro archivo."""
    if sys.platform == "win32":
        folder = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local")
    elif sys.platform == "darwin":
        folder = Path.home() / "Library" / "Caches"
    else:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return folder / "mcp-notas" / "significado.sqlite"


def location_env() -> dict[str, str]:
    """La variable que mueve la caché. Un cliente MCP no se la pasa al servidor por sí solo."""
    folder = os.environ.get("XDG_CACHE_HOME")
    return {"XDG_CACHE_HOME": folder} if folder else {}


class Cache:
    """La parte del archivo que es de una bóveda y de un modelo. Crearla no toca el disco."""

    def __init__(self, path: Path, vault: str, model: str) -> None:
        self.path = path
        self._vault = fingerprint(vault)
        self._model = fingerprint(model)

    def check(self) -> None:
        """Crea el archivo si falta, y falla si no sirve."""
        with self._open():
            self.path.chmod(0o600)

    def get(self, passages: Iterable[int]) -> dict[int, bytes]:
        """Los vectores que ya hay de esos pasajes, por su huella."""
        sql = "SELECT checksum, vector FROM vectors WHERE vault = ? AND passage = ? AND model = ?"
        found = {}
        with self._open() as db:
            for passage in passages:
                for checksum, vector in db.execute(sql, (self._vault, passage, self._model)):
                    # SQLite no nota que se haya estropeado un byte dentro de un dato.
                    if not isinstance(vector, bytes) or zlib.crc32(vector) != checksum:
                        raise DamagedCache("La caché está dañada.")
                    found[passage] = vector
        return found

    def put(self, vectors: Mapping[int, bytes]) -> None:
        """Guarda un lote en una transacción: si el programa muere, queda entero o no queda."""
        rows = [
            (self._vault, passage, self._model, zlib.crc32(vector), vector)
            for passage, vector in vectors.items()
        ]
        with self._open() as db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?, ?)", rows)

    def keep_only(self, passages: set[int]) -> set[int]:
        """Borra los demás pasajes de la bóveda, sean del modelo que sean. Da los que ya tiene."""
        kept = set()
        gone = []
        with self._open() as db:
            sql = "SELECT passage, model FROM vectors WHERE vault = ?"
            for passage, model in db.execute(sql, [self._vault]):
                if passage not in passages:
                    gone.append((self._vault, passage))
                elif model == self._model:
                    kept.add(passage)
            db.executemany("DELETE FROM vectors WHERE vault = ? AND passage = ?", gone)
        return kept

    def forget_model(self) -> None:
        """Borra los vectores de este modelo."""
        with self._open() as db:
            sql = "DELETE FROM vectors WHERE vault = ? AND model = ?"
            db.execute(sql, (self._vault, self._model))

    def rebuild(self) -> str:
        """Deja sitio para una caché nueva, y devuelve el aviso que lo cuenta."""
        warning = f"La caché {self.path} estaba dañada y se vuelve a crear."
        with _explained():
            with self.path.open("rb") as file:
                file.seek(SIGNATURE_OFFSET)
                is_ours = file.read(len(SIGNATURE)) == SIGNATURE
            if is_ours:
                self.path.unlink()
                return warning
            # Sin la firma, podría ser un documento tuyo que pusiste en --cache por error.
            aside = self.path
            while aside.exists():
                aside = aside.with_name(aside.name + ".apartado")
            self.path.rename(aside)
            return f"{warning} El archivo anterior es ahora {aside.name}: bórralo si no lo quieres."

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """Una conexión por operación: entre una y otra, cualquiera puede borrar el archivo."""
        with _explained():
            if not self.path.exists():
                self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
                self.path.touch(0o600)  # SQLite lo crearía legible para los demás usuarios.
            with closing(sqlite3.connect(self.path, timeout=WAIT_SECONDS)) as db, db:
                _prepare(db)
                yield db


def cache_for(root: Path, model: Model, file: Path | None) -> Cache:
    """El mismo nombre en otro servidor puede ser otro modelo, así que la URL también cuenta."""
    path = Path(os.path.realpath(os.path.expanduser(file or default_path())))
    if path.is_relative_to(root):
        raise CacheError("La caché no puede estar entre tus notas. Elige otro sitio con --cache.")
    if os.path.exists(path) and not os.path.isfile(path):
        raise CacheError("La caché tiene que ser un archivo. Añade su nombre a la ruta de --cache.")
    # Un prefijo cambia los vectores. Sin ninguno, valen los que ya estaban guardados.
    prefixes = f"\0{model.query_prefix}\0{model.passage_prefix}".rstrip("\0")
    return Cache(path, str(root), f"{model.url} {model.name}{prefixes}")


def _prepare(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA secure_delete = ON")  # Sin esto, lo borrado seguiría dentro del archivo.
    signature, version, tables = db.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not tables:
        db.executescript(SCHEMA)
    elif signature != int.from_bytes(SIGNATURE):
        raise CacheError("La caché es una base de datos de otro programa. Elige otra con --cache.")
    elif version != VERSION:
        raise CacheError("La caché es de otra versión de mcp-notas. Elige otra con --cache.")


@contextmanager
def _explained() -> Iterator[None]:
    advice = "Revisa sus permisos y el espacio libre, o elige otro archivo con --cache."
    try:
        yield
    except OSError as error:
        raise CacheError(f"No se puede usar la caché ({error.strerror}). {advice}") from None
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        code = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
        if code.startswith(NOT_DAMAGE):
            raise CacheError(f"No se puede usar la caché ({error}). {advice}") from None
        raise DamagedCache("La caché está dañada.") from None
