"""Arranca un servidor stdio como un asistente y explica sus errores. Para comprobar y revisar."""

import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Any, TextIO, cast

# Si el servidor sale por las buenas, el SDK deja vivos a sus hijos, salvo en Windows. Este shell,
# que encabeza su grupo de procesos, los termina. Los argumentos le llegan aparte, sin interpretar.
SWEEPER = [] if sys.platform == "win32" else ["/bin/sh", "-c", '"$@"; kill -s KILL -- -$$', "sh"]
# Sin búfer, un print se ve enseguida, y no cuando el servidor se cierra.
PYTHON_ENV = {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
OWN_FRAME = r'File "(?!<frozen|.*[/\\][Ll]ib[/\\])'  # En una traza, lo que no es una biblioteca.
INDENTATION = "Revisa la sangría: al pegar se pierde a menudo. Cada nivel son cuatro espacios."
ANCHOR = (
    "Un cliente arranca el servidor desde cualquier carpeta. La ruta de tus notas debe ser "
    'Path(__file__).resolve().parent / "notas".'
)
# Cada clave es una expresión regular. Gana la primera que encaja.
HINTS = {
    "server.fastmcp": "FastMCP es del SDK 1. En el 2 es: from mcp.server import MCPServer",
    "name 'mcperror'": "McpError es del SDK 1. En el 2 es: from mcp import MCPError",
    "coroutine": "Falta un await delante de la llamada a una función async.",
    "indentationerror|taberror|outside function": INDENTATION,
    "null bytes|can't decode|non-utf-8": "Guarda el archivo como UTF-8.",
    "syntaxerror": "Error de sintaxis: mira en esa línea los paréntesis, comillas y «:».",
    "no module named": (
        "Revisa ese import, o instala el paquete en el entorno del servidor. Si es un archivo "
        "tuyo y solo falta una vez instalado, añádelo a only-include, en pyproject.toml."
    ),
    "importerror": "Revisa ese import: el nombre no existe, o es de otra versión del SDK.",
    "carpeta de notas no existe": ANCHOR,
    "nameerror": f"Falta un import o una definición. {INDENTATION}",
    "attributeerror": f"Falta ese nombre, o quedó fuera de su clase. {INDENTATION}",
    "already running asyncio": "Llama a run() una sola vez, y fuera de toda función async.",
    "no such module: fts5": "Tu Python no trae FTS5. Instala el de python.org y repite el entorno.",
    "uvicorn running|to bind": "Sirve por HTTP: déjalo en marcha en otra terminal y usa su URL.",
    "invalid result|inputschema": 'Revisa lo que devuelve. Un esquema lleva "type": "object".',
    "invalid peer certificate": "uv no se fía de tu red. Dale --env UV_SYSTEM_CERTS=1.",
    "timeout": "Ejecútalo a mano para ver dónde se para. Si solo es lento, sube --espera.",
}


class Program:
    def __init__(self, argv: list[str], env: dict[str, str], folder: Path | str) -> None:
        """Además de `env`, solo recibe unas pocas variables de tu terminal, como HOME."""
        self.argv, self.env, self.folder = [*SWEEPER, *argv], PYTHON_ENV | env, folder

    def transport(self) -> Any:
        """Lo que necesita un Client para arrancarlo y pararlo."""
        from mcp import StdioServerParameters, stdio_client  # Tarda, y no siempre hace falta.

        self.log = tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace")  # noqa: SIM115
        program, *args = self.argv
        start = StdioServerParameters(command=program, args=args, env=self.env, cwd=self.folder)
        return stdio_client(start, cast(TextIO, self.log))

    def stderr(self) -> str:
        """El final de lo que escribió allí en su último arranque."""
        self.log.seek(max(0, self.log.seek(0, os.SEEK_END) - 100_000))
        return self.log.read()

    def last_words(self) -> str:
        """Sus últimas líneas. De una traza de Python o de Node, solo el error y dónde ocurrió."""
        lines = [line.strip(" |\r") for line in self.stderr().split("\n")]
        lines = [line for line in lines if re.search(r"[^\W\d]", line) and line[:3] != "at "]
        places = [line for line in lines if re.match(OWN_FRAME, line)]
        errors = [n for n, line in enumerate(lines) if re.match(r"[\w.]*(Error|Exception)", line)]
        words = lines[errors[-1] if errors else -5 :]
        return "\n".join(places[-1:] + words[:3] + words[3:][-2:])


def hint_for(error: str, otherwise: str = "Compara esa parte con la página de la lección.") -> str:
    if camel := re.search(r"(?:no attribute|keyword argument) '([a-z]+(?:[A-Z][a-z]+)+)'", error):
        snake = re.sub("([A-Z])", r"_\1", camel[1]).lower()
        return f"En Python, el SDK separa las palabras con «_»: cambia {camel[1]} por {snake}."
    return next((hint for clue, hint in HINTS.items() if re.search(clue, error.lower())), otherwise)
