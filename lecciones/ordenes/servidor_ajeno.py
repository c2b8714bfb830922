"""Arranca un servidor stdio como un asistente y explica sus errores. Para comprobar y revisar."""

import json
import re
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, TextIO, cast

from lecciones.ordenes import vigilante

OWN_FRAME = r'File "(?!<frozen|.*[/\\][Ll]ib[/\\])'  # En una traza, lo que no es una biblioteca.
ERROR_LINE = r"[\w.]*(Error|Exception)"
INDENTATION = "Revisa la sangría: al pegar se pierde a menudo. Cada nivel son cuatro espacios."
ANCHOR = (
    "Un cliente arranca el servidor desde cualquier carpeta. La ruta de tus notas debe ser "
    'Path(__file__).resolve().parent / "notas".'
)
SDK_1 = 'Está escrito para el SDK 1. Instala "mcp<2" en su entorno (con uvx, --with "mcp<2").'
PORT = f"{SDK_1} Si es tuyo, puedes pasarlo al 2:"
SDK_1_DECORATORS = r"(list|call|read|get|set|(un)?subscribe)_\w+|completion|progress_notification"
RUN_OPTIONS = (
    r"host|port|transport(_security)?|\w+_path|stateless_http|json_response|event_store"
    r"|retry_interval"
)
# Errores cuya causa se sabe. Cada clave es una expresión regular, y gana la primera que encaja.
KNOWN = {
    r"server\.fastmcp|name 'fastmcp' from 'mcp": f"{PORT} from mcp.server import MCPServer",
    "name 'mcperror'": f"{PORT} from mcp import MCPError",
    f"'server' object has no attribute '({SDK_1_DECORATORS})'": (
        f"{PORT} cambia decoradores como @app.list_tools() por Server(..., on_list_tools=...)."
    ),
    r"no module named 'mcp\.|import name '\w+' from 'mcp[.']": (
        "Ese nombre no existe en el SDK instalado. Si está bien escrito, es de otra versión: "
        'un servidor del SDK 1 necesita "mcp<2", y uno del 2, "mcp>=2".'
    ),
    rf"mcpserver\.__init__.* keyword argument '({RUN_OPTIONS})'": (
        "Opciones como host y port van en run(), y no en MCPServer(): "
        'mcp.run("streamable-http", port=8000). Por stdio no hacen falta.'
    ),
    "@tool decorator was used incorrectly": "Faltan los paréntesis: escribe @mcp.tool().",
    "coroutine": "Falta un await delante de la llamada a una función async.",
    "indentationerror|taberror|outside function": INDENTATION,
    "null bytes|non-utf-8 code|unicode error. 'utf-8'": "Guarda el archivo como UTF-8.",
    "syntaxerror": "Error de sintaxis: mira en esa línea los paréntesis, comillas y «:».",
    "finding module specification|: no module named [^']": (
        "Un cliente arranca el servidor en otra carpeta, y desde allí -m solo encuentra lo que "
        "está instalado. Da la ruta completa del archivo, o instala el paquete en ese Python."
    ),
    "attempted relative import": (
        "Ese archivo es parte de un paquete. Instala el paquete y arráncalo con python -m."
    ),
    "no module named": "Revisa ese import, o instala el paquete en el entorno del servidor.",
    "cannot find (module|package)": "Node no lo encuentra: revisa la ruta, o ejecuta npm install.",
    "importerror": "Revisa ese import: el nombre no existe, o es de otra versión del paquete.",
    "carpeta de notas no existe": ANCHOR,
    "already running asyncio": "Llama a run() una sola vez, y fuera de toda función async.",
    "no such module: fts5": "Tu Python no trae FTS5. Instala el de python.org y repite el entorno.",
    "uvicorn running|to bind": "Sirve por HTTP: déjalo en marcha en otra terminal y usa su URL.",
    "invalid result|inputschema": 'Revisa lo que devuelve. Un esquema lleva "type": "object".',
    "invalid peer certificate": "uv no se fía de tu red. Dale --env UV_SYSTEM_CERTS=1.",
}
# Lo más probable en quien copia el código de una lección. En otro servidor sería adivinar.
LIKELY_IN_A_LESSON = {
    "can't decode": "Guarda el archivo como UTF-8.",
    "nameerror": f"Falta un import o una definición. {INDENTATION}",
    "attributeerror": f"Falta ese nombre, o quedó fuera de su clase. {INDENTATION}",
    "timeout": "Ejecútalo a mano para ver dónde se para. Si solo es lento, sube --espera.",
}


@dataclass
class Program:
    """Un servidor stdio. Además de `env`, recibe unas pocas variables de tu terminal, como HOME."""

    argv: list[str]
    env: dict[str, str]
    folder: Path | str
    # Lo que anotó el vigilante en el último arranque, por tipos.
    notes: dict[str, list[bytes]] = field(default_factory=dict, init=False)

    @asynccontextmanager
    async def transport(self) -> AsyncIterator[Any]:
        """Lo que necesita un Client para arrancarlo y pararlo."""
        # El SDK tarda en importarse, y no siempre hace falta.
        from mcp.client.stdio import StdioServerParameters, get_default_environment, stdio_client

        env = get_default_environment() | self.env
        program, *args = self.argv
        if sys.platform == "win32":  # Allí npx es npx.cmd, y Popen no prueba esa extensión.
            program = shutil.which(program, path=env.get("PATH")) or program
        start = StdioServerParameters(
            command=sys.executable,
            args=["-I", "-S", vigilante.__file__],
            env={vigilante.ORDER: json.dumps([[program, *args], env])},
            cwd=self.folder,
        )
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
            try:
                async with stdio_client(start, cast("TextIO", log)) as streams:
                    yield streams
            finally:
                self.notes = _read_notes(log)

    def noted(self, kind: str) -> str:
        """Todo lo que el vigilante anotó de ese tipo, como `vigilante.STDERR`."""
        return b"".join(self.notes.get(kind, [])).decode(errors="replace")

    def last_words(self) -> str:
        """Lo más útil de lo que escribió en stderr."""
        return last_words(self.noted(vigilante.STDERR))


def _read_notes(log: IO[str]) -> dict[str, list[bytes]]:
    notes: dict[str, list[bytes]] = {}
    log.seek(0)
    for line in log:
        with suppress(ValueError):  # La última línea puede haber quedado a medias.
            kind, text = json.loads(line)
            notes.setdefault(kind, []).append(text.encode("latin-1"))
    return notes


def last_words(stderr: str) -> str:
    """Las últimas líneas. De una traza de Python o de Node, solo el error y dónde ocurrió."""
    lines = [line.strip(" |\r")[:1000] for line in stderr.split("\n")[-1000:]]
    lines = [line for line in lines if re.search(r"[^\W\d]", line) and not line.startswith("at ")]
    own_frames = [line for line in lines if re.match(OWN_FRAME, line)]
    errors = [number for number, line in enumerate(lines) if re.match(ERROR_LINE, line)]
    ending = lines[errors[-1] :] if errors else lines[-5:]
    if len(ending) > 5:
        ending = ending[:3] + ending[-2:]
    return "\n".join(own_frames[-1:] + ending)


def first_match(cures: dict[str, str], error: str) -> str:
    """El remedio de la primera expresión que encaja con el error, o un texto vacío."""
    for clue, cure in cures.items():
        if re.search(clue, error.lower()):
            return cure
    return ""


def known_cure(error: str) -> str:
    """Qué hacer ante ese error. Si no se sabe su causa, un texto vacío."""
    if camel := re.search(r"(?:no attribute|keyword argument) '([a-z]+(?:[A-Z][a-z]+)+)'", error):
        snake = re.sub("([A-Z])", r"_\1", camel[1]).lower()
        return f"En Python, el SDK 2 separa las palabras con «_»: cambia {camel[1]} por {snake}."
    return first_match(KNOWN, error)


def hint_for(error: str, otherwise: str = "Compara esa parte con la página de la lección.") -> str:
    """Una pista para quien sigue una lección."""
    if re.search("(from|named) 'notas_core'|'NotesStore' object has no attribute", error):
        return (
            "Si ese nombre está bien escrito, a tu notas_core.py le falta la segunda parte de la "
            "lección 1 (docs/01b-guardas.md). Solo la lección 10 puede hacerse sin ella."
        )
    return known_cure(error) or first_match(LIKELY_IN_A_LESSON, error) or otherwise
