"""Escribe el JSON que conecta una lección con un cliente MCP. No edita ningún archivo."""

import argparse
import importlib
import json
import os
import sys
from pathlib import Path

from lecciones.arranque import IMPORT_ENV, LESSON_1, LESSONS, command
from lecciones.boveda.nucleo import Vault
from lecciones.consola import Parser, exit_on
from lecciones.servir_http import SettingsError, read_settings
from notas_core import NotesError, NotesStore

CLIENTS = ("claude-desktop", "claude-code", "cursor", "vscode")
PROJECT_FILES = {
    "claude-code": ".mcp.json",
    "cursor": ".cursor/mcp.json",
    "vscode": ".vscode/mcp.json",
}


def tell(message: str) -> None:
    print(message, file=sys.stderr)  # Así stdout es solo JSON y lo puedes redirigir.


def destination(client: str) -> str:
    if client in PROJECT_FILES:
        return f"{Path(PROJECT_FILES[client])}, en la carpeta de tu proyecto"
    folders = {"win32": r"%APPDATA%\Claude", "darwin": "~/Library/Application Support/Claude"}
    path = Path(folders.get(sys.platform, "~/.config/Claude"), "claude_desktop_config.json")
    return f"{path}, o en el archivo que abra Ajustes > Desarrollador > Editar configuración"


def lesson_parser(lesson: str) -> Parser:
    if lesson == "notas":
        parser = Parser("config CLIENTE notas", "Conecta la lección 1.")
        parser.add_argument("carpeta", metavar="CARPETA", nargs="?", type=Path, help="tus notas")
    else:
        parser = importlib.import_module(f"lecciones.{lesson}.server").build_parser()
    return parser


def with_absolute_paths(parser: Parser, args: list[str]) -> list[str]:
    """Un cliente arranca el servidor desde cualquier carpeta: una ruta relativa se perdería."""
    for name, path in vars(parser.parse_args(args)).items():
        if not isinstance(path, Path):
            continue
        absolute = path.expanduser().absolute()
        if not os.path.exists(absolute):
            sys.exit(f"No existe {absolute}. Revisa la ruta.")
        wanted = vars(parser.parse_args(args)) | {name: absolute}
        for at, arg in enumerate(args):
            option = arg[: arg.find("=") + 1] if arg.startswith("--") else ""
            attempt = [*args[:at], f"{option}{absolute}", *args[at + 1 :]]
            # En «diario --excluir diario», solo el primero es la ruta.
            if (
                Path(arg.removeprefix(option)) == path
                and vars(parser.parse_args(attempt)) == wanted
            ):
                args = attempt
                break
    return args


def stdio_entry(client: str, lesson: str, args: list[str]) -> dict[str, object]:
    env = dict(IMPORT_ENV)
    program, *arguments = command(lesson, *args)
    if lesson == "notas":
        env, arguments = {}, [str(LESSON_1 / "server.py"), *args]
    elif lesson == "verificador":
        env["PATH"] = os.environ.get("PATH", os.defpath)  # El del cliente puede no tener git o npm.
    elif lesson == "puente":
        tell('Si tu backend pide un token, añade tú PUENTE_TOKEN al bloque "env".')
    kind = {"type": "stdio"} if client == "vscode" else {}
    return {**kind, "command": program, "args": arguments, "env": env}


def http_entry(client: str) -> dict[str, object]:
    if client == "claude-desktop":
        sys.exit("El archivo de Claude Desktop no admite una URL. Elige otro cliente.")
    with exit_on(SettingsError):
        settings = read_settings(os.environ)
    loopback = "[::1]" if settings.address.version == 6 else "127.0.0.1"
    host = loopback if settings.address.is_unspecified else settings.host
    entry: dict[str, object] = {} if client == "cursor" else {"type": "http"}
    entry["url"] = f"http://{host}:{settings.port}/mcp"
    tell("El cliente no arranca un servidor HTTP: déjalo en marcha en otra terminal.")
    if settings.public_hosts:
        tell("Desde otra máquina, cambia la URL por la pública, con https.")
    if settings.token:
        variable = "${MCP_TOKEN}" if client == "claude-code" else "${env:MCP_TOKEN}"
        entry["headers"] = {"Authorization": f"Bearer {variable}"}
        tell("El token no va en el JSON: abre el cliente con la variable MCP_TOKEN definida.")
    return entry


def build_parser() -> Parser:
    parser = Parser("config", "Escribe el JSON que conecta una lección con tu cliente MCP.")
    parser.add_argument("client", metavar="CLIENTE", choices=CLIENTS, help="%(choices)s")
    parser.add_argument(
        "lesson", metavar="LECCION", choices=("notas", *LESSONS), help="%(choices)s"
    )
    rest = parser.add_argument("args", nargs=argparse.REMAINDER, help="los de esa lección")
    rest.required = False
    return parser


def main(argv: list[str]) -> None:
    chosen = build_parser().parse_args(argv)
    client, lesson, args = chosen.client, chosen.lesson, chosen.args
    parser = lesson_parser(lesson)
    if lesson == "local" and not args:
        if os.path.exists("mcp-settings.json"):
            args = ["--config", "mcp-settings.json"]
        else:
            tell("Sin --config, los ajustes dependen de la carpeta en que arranque el cliente.")
    args = with_absolute_paths(parser, args)
    options = parser.parse_args(args)
    with exit_on(NotesError):  # Mejor aquí que en el registro del cliente, que nadie mira.
        if lesson == "boveda":
            Vault(options.carpeta, options.excluir)
        elif lesson == "notas" and options.carpeta:
            NotesStore(options.carpeta).check_root()
    over_http = lesson == "remoto" or getattr(options, "http", False)
    entry = http_entry(client) if over_http else stdio_entry(client, lesson, args)
    key = "servers" if client == "vscode" else "mcpServers"
    # Las tildes salen como \u00f3: así llegan bien con cualquier codificación de la consola.
    print(json.dumps({key: {lesson: entry}}, indent=2))
    tell(f"Pégalo en {destination(client)}.")
    tell(f'Si ese archivo ya tiene "{key}", añade dentro solo "{lesson}". Reinicia el cliente.')
