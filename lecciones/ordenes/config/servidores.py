"""Averigua cómo llega un cliente a cada clase de servidor, y avisa de lo que no irá bien.

De una lección solo conoce dos funciones de su server.py: build_parser y check_arguments.
"""

import argparse
import importlib
import os
import re
import sys
from collections.abc import Collection
from pathlib import Path

from lecciones.boveda.privadas import hidden_notes
from lecciones.comun.ajustes_http import SettingsError, read_settings, read_token
from lecciones.comun.consola import Launch, Parser, exit_on, program_name
from lecciones.comun.curso import INSTALLED, LESSON_1, PACKAGE
from lecciones.comun.instalacion import (
    course_python,
    how_to_install,
    missing,
    python_beside,
    under_uvx,
)
from lecciones.ordenes.clientes import DESKTOP_IMAGE_KIB, Client
from lecciones.ordenes.config.entradas import Address, Program, Server
from notas_core import NotesError, NotesStore

CANNOT_ASK = "no sabe mostrar las preguntas de un servidor, así que este no guardará nada"


def tell(message: str) -> None:
    """Un aviso para la persona. Va a stderr, y así stdout solo lleva la configuración."""
    print(message, file=sys.stderr)


def from_lesson(client: Client, lesson: str, args: list[str]) -> Server:
    """Revisa los argumentos: un fallo se ve mejor aquí que en el registro del cliente."""
    parser = lesson_parser(lesson)
    options = read_options(parser, args)
    launch = _check(client, lesson, options)
    wants_images = getattr(options, "adjuntos", False) and options.max_imagen_kib is None
    if wants_images and client.name == "claude-desktop":
        options.max_imagen_kib = DESKTOP_IMAGE_KIB

    server: Server
    if launch.http:
        server = _lesson_address(client)
    else:
        command = [*_lesson_command(lesson, launch.extras), *parser.unparse(options)]
        server = Program(command, launch.env)
    for notice in launch.notices:
        tell(notice)
    if launch.asks and not client.can_ask:
        tell(
            f"Atención: {client.title} {CANNOT_ASK}. Usa otro cliente, o repite la orden con "
            f"--sin-confirmar. Entonces solo te protege el permiso que pida {client.title}: "
            "haz que lo pida en cada llamada, y no elijas «Permitir siempre»."
        )
    return server


def lesson_parser(lesson: str) -> Parser:
    """Los argumentos que admite esa lección."""
    if lesson == "notas":
        parser = Parser("config CLIENTE notas", "Conecta la lección 1.")
        parser.add_argument("carpeta", metavar="CARPETA", nargs="?", type=Path, help="tus notas")
    else:
        parser = importlib.import_module(f"lecciones.{lesson}.server").build_parser()
    return parser


def read_options(parser: Parser, args: list[str]) -> argparse.Namespace:
    """Las rutas salen absolutas, porque un cliente arranca el servidor desde cualquier carpeta."""
    options = parser.parse_args(args)
    for name, value in vars(options).items():
        if isinstance(value, Path):
            setattr(options, name, _absolute(value))
    return options


def _absolute(path: str | Path) -> Path:
    return Path(os.path.expanduser(path)).absolute()


def _check(client: Client, lesson: str, options: argparse.Namespace) -> Launch:
    if lesson != "notas":
        module = importlib.import_module(f"lecciones.{lesson}.server")
        launch: Launch = module.check_arguments(options)
        return launch
    if options.carpeta:
        _check_lesson_1(client, options.carpeta)
    return Launch()


def _check_lesson_1(client: Client, folder: Path) -> None:
    with exit_on(NotesError):
        NotesStore(folder).check_root()
    if hidden := hidden_notes(folder):
        sys.exit(
            f"En esa carpeta hay notas privadas, como {hidden[0]!r}, y la lección 1 no sabe "
            f'ocultarlas. Usa la bóveda: {program_name()} config {client.name} boveda "{folder}"'
        )


def _lesson_command(lesson: str, extras: Collection[str]) -> list[str]:
    if under_uvx():
        tell("Si vacías la caché de uv, el siguiente arranque necesitará conexión.")
    else:
        for extra in missing(extras):
            tell(f"Falta el extra {extra}. {how_to_install(extra)}")
    python = course_python(extras)
    # Con -P, un archivo de la carpeta de trabajo no puede suplantar a un módulo.
    if lesson == "notas" and under_uvx():
        return [*python, "-P", "-m", "lecciones.leccion1.server"]
    if lesson == "notas":
        return [*python, str(LESSON_1 / "server.py")]
    if INSTALLED or under_uvx():
        return [*python, "-P", "-m", "lecciones", lesson]
    return [*python, "-P", str(PACKAGE / "ordenes" / "arrancar.py"), lesson]


def _lesson_address(client: Client) -> Address:
    """La dirección de una lección que sirve por HTTP: sale de las mismas variables que lee ella."""
    with exit_on(SettingsError):
        settings = read_settings(os.environ)
    if settings.oauth:
        return from_url(client, str(settings.oauth.url))
    loopback = "[::1]" if settings.address.version == 6 else "127.0.0.1"
    host = loopback if settings.address.is_unspecified else settings.host
    address = from_url(client, f"http://{host}:{settings.port}/mcp")
    if settings.public_hosts:
        tell("Desde otra máquina, usa la URL pública: config CLIENTE https://NOMBRE/mcp")
    return address


def from_url(client: Client, url: str) -> Address:
    """Un servidor HTTP. Se entiende que pide un token si la terminal tiene MCP_TOKEN."""
    if not client.url_keys:
        sys.exit(f"El archivo de {client.title} no admite una URL. Usa un conector u otro cliente.")
    with exit_on(SettingsError):
        return Address(url, with_token=bool(read_token(os.environ)))


def from_file(client: Client, target: str, args: list[str]) -> Program:
    """Un servidor tuyo, escrito en Python."""
    file = _absolute(target)
    try:
        code = file.read_bytes()
    except OSError:
        sys.exit(f"No existe {file}, o no se puede leer. Revisa la ruta.")
    if args and file.resolve() == LESSON_1 / "server.py":
        _check_lesson_1(client, _absolute(args[0]))
    if re.search(rb"streamable.http", code):
        tell("Si tu servidor usa HTTP, esta entrada no sirve: pasa su URL en lugar del archivo.")
    if not client.can_ask and re.search(rb"\b[Ee]licit\(", code):
        tell(f"Atención: {client.title} {CANNOT_ASK}. Usa otro cliente.")
    if own := python_beside(file):
        python = [str(own)]
    else:
        python = course_python()
        tell(f"No hay un .venv junto a {file.name}, así que se usará el Python del curso.")
    return Program([*python, str(file), *map(_absolute_if_it_exists, args)])


def from_program(program: str, args: list[str]) -> Program:
    """Un programa instalado, como el paquete de la lección 10, o uvx con sus argumentos."""
    # En `uvx --from . mis-gastos`, la última palabra no es una ruta aunque exista esa carpeta.
    words = [_absolute_if_it_exists(word) if re.search(r"[./\\~]", word) else word for word in args]
    return Program([str(_absolute(program)), *words])


def _absolute_if_it_exists(word: str) -> str:
    """De un servidor ajeno no se sabe qué argumentos son rutas: lo es el que nombra algo real."""
    return str(_absolute(word)) if os.path.exists(os.path.expanduser(word)) else word
