"""Escribe el JSON que conecta un servidor con un cliente MCP. No edita ningún archivo.

De una lección solo conoce dos funciones de su server.py: build_parser y check_arguments.
"""

import argparse
import importlib
import json
import os
import re
import sys
from collections.abc import Collection
from pathlib import Path

from lecciones.comun.consola import Launch, Parser, exit_on
from lecciones.comun.curso import IMPORT_ENV, LESSON_1, SERVED
from lecciones.comun.instalacion import (
    course_python,
    how_to_install,
    missing,
    python_beside,
    under_uvx,
)
from lecciones.comun.servir_http import SettingsError, read_settings, read_token
from lecciones.ordenes.config.entradas import (
    CLIENTS,
    DESKTOP_IMAGE_KIB,
    Entry,
    command_entry,
    destination,
    document,
    servers_key,
    url_entry,
)
from notas_core import NotesError, NotesStore

SERVERS = ("notas", *SERVED)
NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")  # Hay clientes que no admiten nada más.
CANNOT_ASK = (
    "Atención: Claude Desktop no sabe mostrar las preguntas de un servidor, así que este no "
    "guardará nada. Usa otro cliente"
)


def tell(message: str) -> None:
    print(message, file=sys.stderr)  # Así stdout es solo JSON y lo puedes redirigir.


def lesson_parser(lesson: str) -> Parser:
    if lesson == "notas":
        parser = Parser("config CLIENTE notas", "Conecta la lección 1.")
        parser.add_argument("carpeta", metavar="CARPETA", nargs="?", type=Path, help="tus notas")
    else:
        parser = importlib.import_module(f"lecciones.{lesson}.server").build_parser()
    return parser


def _check(lesson: str, options: argparse.Namespace) -> Launch:
    """Un fallo se ve mejor aquí que en el registro del cliente, que nadie mira."""
    if lesson != "notas":
        module = importlib.import_module(f"lecciones.{lesson}.server")
        launch: Launch = module.check_arguments(options)
        return launch
    if options.carpeta:
        with exit_on(NotesError):
            NotesStore(options.carpeta).check_root()
    return Launch()


def _read(parser: Parser, args: list[str]) -> argparse.Namespace:
    options = parser.parse_args(args)
    for name, value in vars(options).items():
        if isinstance(value, Path):
            setattr(options, name, Path(os.path.expanduser(value)).absolute())
    return options


def with_absolute_paths(parser: Parser, args: list[str]) -> list[str]:
    """Un cliente arranca el servidor desde cualquier carpeta: una ruta relativa se perdería."""
    return parser.unparse(_read(parser, args))


def stdio_entry(
    client: str,
    lesson: str,
    args: list[str],
    env: dict[str, str] | None = None,
    extras: Collection[str] = (),
) -> Entry:
    env = dict(env or {})
    if lesson != "notas":
        # Con -P, un archivo de la carpeta de trabajo no puede suplantar a un módulo.
        program = ["-P", "-m", "lecciones", lesson]
        env |= IMPORT_ENV
    elif under_uvx():
        program = ["-P", "-m", "lecciones.leccion1.server"]
    else:
        program = [str(LESSON_1 / "server.py")]
    if under_uvx():
        tell("Si vacías la caché de uv, el siguiente arranque necesitará conexión.")
    else:
        for extra in missing(extras):
            tell(f"Falta el extra {extra}. {how_to_install(extra)}")
    return command_entry(client, [*course_python(extras), *program, *args], env)


def http_entry(client: str, name: str = "remoto") -> Entry:
    """La entrada de una lección que sirve por HTTP: lee las mismas variables que ella."""
    with exit_on(SettingsError):
        settings = read_settings(os.environ)
    if settings.oauth:
        return _running_server(client, str(settings.oauth.url), name)
    loopback = "[::1]" if settings.address.version == 6 else "127.0.0.1"
    host = loopback if settings.address.is_unspecified else settings.host
    entry = _running_server(client, f"http://{host}:{settings.port}/mcp", name)
    if settings.public_hosts:
        tell("Desde otra máquina, usa la URL pública: config CLIENTE https://NOMBRE/mcp")
    return entry


def _running_server(client: str, url: str, name: str) -> Entry:
    if client == "claude-desktop":
        sys.exit("El archivo de Claude Desktop no admite una URL. Usa un conector u otro cliente.")
    with exit_on(SettingsError):
        with_token = bool(read_token(os.environ))
    tell("El cliente no arranca un servidor HTTP: déjalo en marcha en otra terminal.")
    if not with_token:
        tell("Con OAuth basta este JSON: el cliente abrirá el navegador para que inicies sesión.")
        tell("Si el servidor pide un token fijo, define MCP_TOKEN aquí y repite la orden.")
    elif client == "vscode":
        tell('El token no va en el JSON: VS Code te lo pedirá. Copia también el bloque "inputs".')
    else:
        tell("El token no va en el JSON: abre el cliente con la variable MCP_TOKEN definida.")
    return url_entry(client, url, name, with_token)


def _fit_desktop(options: argparse.Namespace, launch: Launch) -> None:
    """Claude Desktop no acepta una imagen grande, ni sabe mostrar una pregunta."""
    if getattr(options, "adjuntos", False) and options.max_imagen_kib is None:
        options.max_imagen_kib = DESKTOP_IMAGE_KIB
    if launch.asks:
        launch.notices.append(
            f"{CANNOT_ASK}, o repite la orden con --sin-confirmar. Entonces solo te protege el "
            "permiso que Claude Desktop pide en cada llamada: no elijas «Permitir siempre»."
        )


def _lesson(client: str, lesson: str, args: list[str], name: str) -> Entry:
    parser = lesson_parser(lesson)
    options = _read(parser, args)
    launch = _check(lesson, options)
    if client == "claude-desktop":
        _fit_desktop(options, launch)
    if launch.http:
        entry = http_entry(client, name)
    else:
        entry = stdio_entry(client, lesson, parser.unparse(options), launch.env, launch.extras)
    for notice in launch.notices:
        tell(notice)
    return entry


def _absolute_if_it_exists(word: str) -> str:
    path = os.path.expanduser(word)
    return str(Path(path).absolute()) if os.path.exists(path) else word


def _own_file(client: str, target: str, args: list[str]) -> Entry:
    file = Path(os.path.expanduser(target)).absolute()
    try:
        code = file.read_bytes()
    except OSError:
        sys.exit(f"No existe {file}, o no se puede leer. Revisa la ruta.")
    if re.search(rb"streamable.http", code):
        tell("Si tu servidor usa HTTP, este JSON no sirve: pasa su URL en lugar del archivo.")
    if client == "claude-desktop" and re.search(rb"\b[Ee]licit\(", code):
        tell(f"{CANNOT_ASK}.")
    if own := python_beside(file):
        python = [str(own)]
    else:
        python = course_python()
        tell(f"No hay un .venv junto a {file.name}, así que se usará el Python del curso.")
    # De tu archivo no se sabe qué argumentos son rutas: lo es el que nombra algo que existe.
    return command_entry(client, [*python, str(file), *map(_absolute_if_it_exists, args)], {})


def _add_name_option(parser: Parser) -> None:
    parser.add_argument("--nombre", help="el nombre con el que tu cliente mostrará el servidor")


def build_parser() -> Parser:
    parser = Parser("config", "Escribe el JSON que conecta un servidor con tu cliente MCP.")
    parser.add_argument("client", metavar="CLIENTE", choices=CLIENTS, help="%(choices)s")
    parser.add_argument(
        "lesson",
        metavar="SERVIDOR",
        help=f"una lección ({', '.join(SERVERS)}), tu ARCHIVO.py o la URL de un servidor HTTP",
    )
    rest = parser.add_argument(
        "args", metavar="argumentos", nargs=argparse.REMAINDER, help="los de ese servidor"
    )
    rest.required = False
    _add_name_option(parser)
    return parser


def main(argv: list[str]) -> None:
    chosen = build_parser().parse_args(argv)
    # --nombre también puede venir mezclado con los argumentos del servidor.
    trailing = Parser("config", "", add_help=False)
    _add_name_option(trailing)
    chosen, args = trailing.parse_known_args(chosen.args, chosen)
    client, target, name = chosen.client, chosen.lesson, chosen.nombre
    if name is not None and (not name or NOT_IN_A_NAME.search(name)):
        sys.exit("--nombre solo admite letras sin tilde, cifras, guiones y guiones bajos.")

    if target in SERVERS:
        name = name or target
        entry = _lesson(client, target, args, name)
    elif target.startswith(("http://", "https://")):
        if args:
            sys.exit(f"Sobra {args[0]!r}: tras una URL solo puede ir --nombre.")
        name = name or "remoto"
        entry = _running_server(client, target, name)
    elif target.lower().endswith(".py"):
        name = name or NOT_IN_A_NAME.sub("_", Path(target).stem)
        entry = _own_file(client, target, args)
    elif target == "agente":
        sys.exit("El agente no es un servidor, sino un cliente: ejecútalo con la orden agente.")
    else:
        sys.exit(f"{target!r} no es un ARCHIVO.py, una URL ni una lección: {', '.join(SERVERS)}.")

    # Las tildes salen como \u00f3: así llegan bien con cualquier codificación de la consola.
    print(json.dumps(document(client, name, entry), indent=2))
    key = servers_key(client)
    tell(f"Pégalo en {destination(client)}.")
    tell(f'Si ese archivo ya tiene "{key}", añade dentro solo "{name}". Reinicia el cliente.')
