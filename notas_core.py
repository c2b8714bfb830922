"""Lista, busca y lee las notas Markdown de una carpeta. No sabe nada de MCP."""

import os
import re
import stat
import sys
import unicodedata
from pathlib import Path

MAX_BYTES = 64 * 1024
MAX_FILES = 100
MAX_RESULTS = 10
# Termina en \Z porque $ dejaría pasar un salto de línea al final.
NAME_PATTERN = re.compile(r"\A[A-Za-z0-9_-]{1,60}\.md\Z")
NAME_RULE = "de 1 a 60 letras ASCII, cifras, _ o -, y después .md"


class NotesError(ValueError):
    """Un fallo previsto. Su texto llega al modelo, así que nunca lleva una ruta."""


def read_bytes(path: str | Path, max_bytes: int) -> bytes:
    """La única función que abre notas. Lee un byte de más, que delata si el archivo no cabe."""
    try:
        before = os.lstat(path)
        _check_regular(before)
        with open(path, "rb", opener=_open_carefully) as file:
            # Entre lstat y open pudieron cambiar el archivo: cuenta el que se abrió.
            opened = os.fstat(file.fileno())
            _check_regular(opened)
            if not os.path.samestat(before, opened):
                raise NotesError("La nota cambió mientras se abría. Vuelve a intentarlo.")
            data = file.read(min(opened.st_size, max_bytes) + 1)
            grew = len(data) > opened.st_size
            return data + file.read(max_bytes + 1 - len(data)) if grew else data
    except FileNotFoundError:
        raise NotesError("La nota no existe. Busca su nombre con listar_notas.") from None
    except OSError:
        raise NotesError("No se puede leer la nota. Revisa sus permisos y su descarga.") from None


def _open_carefully(path: str, flags: int) -> int:
    # No sigue un enlace ni se queda esperando a un FIFO. Windows no tiene estas opciones.
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))


def _check_regular(info: os.stat_result) -> None:
    if not stat.S_ISREG(info.st_mode):
        raise NotesError("No es un archivo normal. Pon en su lugar una copia de la nota.")


def to_text(data: bytes, max_bytes: int) -> str:
    """Convierte lo leído en texto sin BOM y con \\n al final de cada línea."""
    if len(data) > max_bytes:
        raise NotesError(f"La nota es demasiado grande: pasa de {max_bytes // 1024} KiB. Divídela.")
    problem = "La nota no es texto UTF-8. Guárdala como UTF-8."
    if b"\0" in data:  # Un archivo UTF-16 puede pasar por UTF-8, pero lleno de ceros.
        raise NotesError(problem)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise NotesError(problem) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _fold(text: str) -> str:
    # «ó» puede guardarse como un carácter o como «o» más una tilde suelta.
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


class NotesStore:
    """Las notas que hay directamente en la carpeta `root`."""

    def __init__(self, root: str | Path) -> None:
        self.root = Path(root)
        self._warned: set[str] = set()

    def check_root(self) -> None:
        """Falla si la carpeta no sirve. Un enlace podría llevar a cualquier otra."""
        if os.path.islink(self.root):
            raise NotesError("La carpeta de notas es un enlace. Indica la carpeta real.")
        if not os.path.isdir(self.root):
            raise NotesError("La carpeta de notas no existe o no es una carpeta. Revisa la ruta.")

    def listar_notas(self) -> list[str]:
        """Devuelve los nombres de las notas, en orden."""
        self.check_root()
        names = []
        try:
            with os.scandir(self.root) as entries:
                for entry in entries:
                    if self._is_note(entry):
                        names.append(entry.name)
                    if len(names) > MAX_FILES:
                        raise NotesError(f"Hay más de {MAX_FILES} notas. Usa la lección 2.")
        except OSError:
            raise NotesError("No se puede listar la carpeta. Revisa sus permisos.") from None
        return sorted(names)

    def leer_nota(self, nombre: str) -> str:
        """Devuelve el texto de una nota."""
        # El patrón no admite barras ni «..»: ningún nombre válido sale de la carpeta.
        if not isinstance(nombre, str) or not NAME_PATTERN.match(nombre):
            raise NotesError(f"Nombre no válido: debe tener {NAME_RULE}.")
        self.check_root()
        return to_text(read_bytes(self.root / nombre, MAX_BYTES), MAX_BYTES)

    def buscar_notas(self, consulta: str) -> list[str]:
        """Devuelve los primeros nombres de las notas que contienen la consulta."""
        if not isinstance(consulta, str) or re.search(r"[\x00-\x1f\x7f]", consulta):
            raise NotesError("La consulta debe ser texto, sin caracteres de control.")
        query = unicodedata.normalize("NFC", consulta.strip())
        if not 2 <= len(query) <= 80:
            raise NotesError("La consulta debe tener de 2 a 80 caracteres.")
        found = []
        for name in self.listar_notas():
            try:
                if _fold(query) in _fold(self.leer_nota(name)):
                    found.append(name)
            except NotesError as error:
                self._warn(name, str(error))
        return found[:MAX_RESULTS]

    def _is_note(self, entry: os.DirEntry[str]) -> bool:
        name = entry.name
        if entry.is_dir(follow_symlinks=False):
            if not name.startswith("."):
                self._warn(name, "Es una subcarpeta. Saca sus notas o usa la lección 2.")
        elif NAME_PATTERN.match(name):
            if entry.is_file(follow_symlinks=False):
                return True
            self._warn(name, "Es un enlace o un archivo especial. Pon en su lugar una copia.")
        elif name.lower().endswith((".md", ".markdown")):
            self._warn(name, f"El nombre debe tener {NAME_RULE}. Renómbrala o usa la lección 2.")
        return False

    def _warn(self, name: str, reason: str) -> None:
        if name not in self._warned:
            self._warned.add(name)
            # Va a stderr porque stdout es el canal por el que habla el protocolo.
            print(f"Aviso: se omite {name!r}. {reason}", file=sys.stderr)
