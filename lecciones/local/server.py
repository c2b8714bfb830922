"""Un servidor stdio hecho de módulos: carga los que activa el archivo de ajustes."""

import argparse
import importlib
import sys
from pathlib import Path

from mcp.server import MCPServer

import lecciones
from lecciones.comun.argumentos import TolerantServer
from lecciones.comun.consola import Launch, Parser, exit_on, prepare_stdio
from lecciones.local.ajustes import DEFAULT_FILE, Settings, SettingsError, load_settings

# Cada nombre es una clave de «tools» y un archivo modulo_NOMBRE.py con una función register.
MODULES = [
    "ping",
    "echo",
    "search_files",
]


def create_server(settings: Settings) -> MCPServer:
    """El servidor, con los módulos que activan los ajustes."""
    server = TolerantServer("local", version=lecciones.__version__, log_level="WARNING")
    for name in settings.tools:  # Un módulo desactivado ni siquiera se importa.
        importlib.import_module(f"lecciones.local.modulo_{name}").register(server, settings)
    return server


def read_settings(file: Path | None) -> Settings:
    """Devuelve los ajustes, o termina el programa con una línea que dice qué corregir."""
    with exit_on(SettingsError):
        return load_settings(file, MODULES)


def build_parser() -> Parser:
    """Las opciones de la orden `local`."""
    parser = Parser("local", "Sirve por stdio las herramientas que activa un archivo de ajustes.")
    parser.add_argument(
        "--config",
        type=Path,
        metavar="ARCHIVO",
        help=f"los ajustes (por defecto, {DEFAULT_FILE} en la carpeta actual, si existe)",
    )
    return parser


def check_arguments(args: argparse.Namespace) -> Launch:
    """Revisa los argumentos para `config`, sin arrancar nada."""
    settings = read_settings(args.config)
    args.config = settings.file  # El cliente arrancará el servidor desde otra carpeta.
    if settings.file is None:
        notice = "Sin --config, los ajustes dependen de la carpeta en que arranque el cliente."
        return Launch(notices=[notice])
    return Launch()


def main(argv: list[str]) -> None:
    """Lee los ajustes y arranca el servidor."""
    settings = read_settings(build_parser().parse_args(argv).config)
    source = settings.file or f"por defecto, porque no existe {DEFAULT_FILE.absolute()}"
    print(f"Ajustes: {source}", file=sys.stderr)
    server = create_server(settings)
    prepare_stdio()
    server.run()
