"""Lee el archivo de configuración de un cliente y, si está mal escrito, dice dónde y por qué."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lecciones.ordenes import sintaxis
from lecciones.ordenes.clientes import CLIENTS, Client
from lecciones.ordenes.revisar.informe import Finding, fault
from lecciones.ordenes.sintaxis import BrokenFile, Syntax

SUFFIXES = (".json", ".jsonc", ".toml")
MAX_MEGABYTES = 50
# Para un archivo que no se sabe de quién es. Tiene la forma que usa la mayoría.
SOME_CLIENT = Client(name="", title="tu cliente", personal_files=list, variable="${%s}")

# Lo que unos clientes admiten y otros no, con el nombre que tiene en Syntax: qué pasa y qué hacer.
EXTRAS = {
    "bom": ("empieza por un BOM, una marca invisible", "Guárdalo como UTF-8 sin BOM."),
    "comments": ("hay un comentario, y este cliente no los admite", "Quítalo."),
    "trailing_commas": ("sobra una coma después del último elemento", "Quítala."),
}
# Lo mismo, según lo que dice Python de un JSON o un TOML roto.
REASONS = {
    "extra data": (
        "hay algo después de la llave que cierra el archivo",
        "El archivo es un solo objeto. Si has pegado un segundo, pasa su servidor al primero, con "
        "una coma entre los dos servidores.",
    ),
    "escape|hex value": (
        "hay una barra \\ suelta",
        "En una ruta de Windows, escribe \\\\ o / entre las carpetas.",
    ),
    "expecting ',' delimiter|unclosed": (
        "falta una coma, o cerrar una llave o un corchete",
        "Mira también el final de la línea anterior.",
    ),
    "unterminated|control character|illegal character": (
        "hay un texto sin cerrar",
        "Cierra sus comillas en esa misma línea.",
    ),
    "property name": ("se esperaba un nombre entre comillas dobles", 'Escríbelo así: "nombre".'),
    "expecting ':'": ("faltan los dos puntos", 'Escríbelo así: "nombre": valor.'),
    "expecting '{'": ("el archivo no es un objeto", "Tiene que empezar por { y terminar en }."),
    "twice|overwrite": ("ese nombre ya estaba definido", "Deja uno solo, o cámbiale el nombre."),
    "value": ("falta un valor, o está mal escrito", "Un texto va entre comillas dobles."),
}
PASTED = ("hay comillas tipográficas o un espacio especial", "Vuelve a escribirlos con el teclado.")
OTHER = ("la sintaxis no es válida", "Compara esa línea con lo que escribe config.")


class Unreadable(Exception):
    """El cliente no podría leer el archivo."""

    def __init__(self, line: int, cause: str, cure: str) -> None:
        self.finding = fault(f"Línea {line}: {cause}.", cure)


@dataclass(frozen=True)
class ConfigFile:
    """Un archivo ya leído."""

    path: Path
    client: Client
    text: str
    settings: dict[str, Any]

    def line_of(self, *keys: str) -> int:
        """La línea de la última de esas claves, buscando cada una a partir de la anterior."""
        position = 0
        for key in keys:
            name = re.escape(key)
            as_key = rf'"{name}"\s*[:=.\]]|(?<![\w"/-]){name}(?:\s*=|[.\]])'
            if found := re.compile(as_key).search(self.text, position):
                position = found.start() + 1
        return self.text.count("\n", 0, position) + 1

    def project(self) -> Path | None:
        """La carpeta del proyecto, si el archivo es de uno."""
        if self.path in self.client.personal_files():
            return None
        for name in self.client.project_files:
            if self.path.match(name):
                return self.path.parents[name.count("/")]
        return None


def read(path: Path, client: Client | None) -> ConfigFile:
    """Lee el archivo como lo haría ese cliente. Sin cliente, averigua de cuál es."""
    text = _read_text(path)
    client = client or _owner_by_path(path) or _owner_by_content(path, text)
    try:
        settings = sintaxis.parse(text, client.syntax)
    except BrokenFile as error:
        raise _explain(text, client.syntax, error) from None
    return ConfigFile(path, client, text, settings)


def repeated_keys(file: ConfigFile) -> Iterator[Finding]:
    """En un JSON, de dos claves iguales solo cuenta la última, y nadie avisa."""
    repeated: list[str] = []

    def note(pairs: list[tuple[str, object]]) -> None:
        counts = Counter(key for key, _ in pairs)
        repeated.extend(key for key, times in counts.items() if times > 1)

    if file.client.syntax != sintaxis.TOML and file.settings:
        json.loads(sintaxis.strict_json(file.text, file.client.syntax), object_pairs_hook=note)
    for key in repeated:
        cause = f'Línea {file.line_of(key, key)}: "{key}" está repetido, y solo cuenta el último.'
        yield fault(cause, "Junta los dos en uno, o cambia un nombre.")


def _read_text(path: Path) -> str:
    if path.stat().st_size > MAX_MEGABYTES * 1_000_000:
        raise Unreadable(1, f"el archivo pasa de {MAX_MEGABYTES} MB", "Mira si es el que querías.")
    data = path.read_bytes()
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        cause = "el archivo está en UTF-16" if is_utf16 else "el archivo no está en UTF-8"
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(line, cause, "Ábrelo con un editor y guárdalo como UTF-8.") from None


def _owner_by_path(path: Path) -> Client | None:
    if path.name == "claude_desktop_config.json":
        return CLIENTS["claude-desktop"]
    for client in CLIENTS.values():
        if path in client.personal_files() or any(map(path.match, client.project_files)):
            return client
    return None


def _owner_by_content(path: Path, text: str) -> Client:
    """Algunos clientes se reconocen por la clave bajo la que ponen los servidores."""
    if path.suffix.lower() == ".toml":
        return CLIENTS["codex"]
    with suppress(BrokenFile):
        settings = sintaxis.parse(text, sintaxis.LOOSE_JSON)
        for client in (SOME_CLIENT, CLIENTS["vscode"], CLIENTS["zed"], CLIENTS["opencode"]):
            if client.servers_at[0][0] in settings:
                return client
    return SOME_CLIENT


def _explain(text: str, syntax: Syntax, error: BrokenFile) -> Unreadable:
    """Nunca cita la línea, que podría llevar una clave."""
    as_read = sintaxis.strict_json(text, syntax)
    for extra, explanation in EXTRAS.items():
        # Si el cliente lo admitiera, eso se habría cambiado por espacios: ahí está la diferencia.
        allowed: dict[str, Any] = {extra: True}
        tolerant = sintaxis.strict_json(text, replace(syntax, **allowed))
        line = _first_different_line(as_read, tolerant)
        if line is not None and line <= error.line:
            return Unreadable(line, *explanation)
    broken_line = "".join(text.split("\n")[error.line - 1 : error.line])
    if re.search("[“”‘’\u00a0\u200b]", re.sub(sintaxis.STRING, "", broken_line)):
        return Unreadable(error.line, *PASTED)
    for clue, explanation in REASONS.items():
        if re.search(clue, error.reason.lower()):
            return Unreadable(error.line, *explanation)
    return Unreadable(error.line, *OTHER)


def _first_different_line(one: str, other: str) -> int | None:
    pairs = zip(one.split("\n"), other.split("\n"), strict=True)
    for number, (mine, theirs) in enumerate(pairs, start=1):
        if mine != theirs:
            return number
    return None
