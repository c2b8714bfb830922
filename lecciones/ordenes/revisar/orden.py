"""`revisar SERVIDOR`: averigua qué hay que revisar, lo revisa y da el veredicto."""

import argparse
import logging
import os
import shlex
import sys
from pathlib import Path

from lecciones.comun.ajustes_http import SettingsError, read_token
from lecciones.comun.consola import Parser, exit_on
from lecciones.comun.curso import IMPORT_ENV, SERVED
from lecciones.ordenes.clientes import CLIENTS, Client
from lecciones.ordenes.espera import add_wait_option
from lecciones.ordenes.revisar.archivo import SUFFIXES
from lecciones.ordenes.revisar.configuracion import review_files
from lecciones.ordenes.revisar.examen import ANY_FOLDER, Target, examine
from lecciones.ordenes.revisar.informe import VERDICTS, Finding, advice, exit_code, say, show
from lecciones.ordenes.revisar.programa import NotAServer, full_command, split_command
from lecciones.ordenes.revisar.remoto import Remote
from lecciones.ordenes.revisar.secretos import Secrets
from lecciones.ordenes.servidor_ajeno import Program


def build_parser() -> Parser:
    """Las opciones de la orden."""
    parser = Parser("revisar", "Dice si un servidor MCP funcionará en tu asistente.")
    add_wait_option(parser, 20, "plazo para que responda en cada conexión")
    text = "le pasa esa variable de tu terminal, o NOMBRE=VALOR; se puede repetir"
    parser.add_argument("--env", metavar="NOMBRE", action="append", default=[], help=text)
    text = "arranca los servidores de una configuración sin preguntarte"
    parser.add_argument("--arrancar", action="store_true", help=text)
    text = "de qué cliente es el archivo de configuración, si su ruta no lo dice"
    parser.add_argument("--cliente", metavar="CLIENTE", choices=CLIENTS, help=text)
    text = (
        "un ARCHIVO.py o .js, una orden, una URL o una lección, con las opciones delante; o una "
        f"configuración: un ARCHIVO.json o .toml, o un cliente ({', '.join(CLIENTS)})"
    )
    parser.add_argument("target", metavar="SERVIDOR", help=text)
    text = "los de ese servidor"
    rest = parser.add_argument("args", metavar="argumentos", nargs=argparse.REMAINDER, help=text)
    rest.required = False
    return parser


def names_a_configuration(args: argparse.Namespace) -> bool:
    """`codex` es un cliente, pero `codex mcp-server` es una orden. `node s.js a.json`, también."""
    if args.target in CLIENTS:
        return not args.args or args.args[0].startswith("--")
    is_one_word = len(split_command(args.target)) == 1
    return is_one_word and args.target.lower().endswith(SUFFIXES)


def files_of(client: Client) -> list[Path]:
    """El archivo personal de ese cliente y los del proyecto de esta carpeta, si existen."""
    personal = client.personal_file()
    candidates = [personal, *(Path.cwd() / name for name in client.project_files)]
    files = [path for path in dict.fromkeys(candidates) if os.path.isfile(path)]
    if not files:
        cure = f"Créala con config {client.name} SERVIDOR --instalar."
        sys.exit(f"{client.title} no tiene configuración: no existe {personal}. {cure}")
    return files


def review_configuration(parser: Parser, args: argparse.Namespace) -> list[Finding]:
    """Un archivo de configuración, o los de un cliente."""
    if args.args or args.env:
        parser.error("Una configuración no admite argumentos ni --env: ya lleva los suyos")
    if args.target in CLIENTS:
        client = CLIENTS[args.target]
        return review_files(files_of(client), client, args.espera, args.arrancar)
    path = Path(os.path.abspath(os.path.expanduser(args.target)))
    if not os.path.isfile(path):
        sys.exit(f"No existe el archivo {path}. Si escribes el nombre del cliente, lo busco yo.")
    return review_files([path], CLIENTS.get(args.cliente), args.espera, args.arrancar)


def review_url(parser: Parser, args: argparse.Namespace) -> list[Finding]:
    """Un servidor HTTP, con el token de MCP_TOKEN."""
    if args.args or args.env:
        parser.error("Una URL no admite argumentos ni --env, y --espera va delante de ella")
    token = read_token(os.environ)
    secrets = Secrets()
    secrets.add("MCP_TOKEN", token)
    found = examine(Target(Remote(args.target, token)), args.espera, secrets)
    show(found, secrets)
    return found


def review_program(parser: Parser, args: argparse.Namespace) -> list[Finding]:
    """Un servidor stdio: un archivo, una orden o una lección."""
    env = read_env(parser, args.env)
    secrets = Secrets()
    for name, value in env.items():
        secrets.add(name, value)
    words = [*split_command(args.target), *args.args]
    argv = full_command(words)
    if words[0] in SERVED:
        env |= IMPORT_ENV
    found = examine(Target(Program(argv, env, ANY_FOLDER)), args.espera, secrets)
    if len(argv) == len(words) and argv != words:  # Es la misma orden, con otras rutas.
        tried = secrets.hide_long(shlex.join(argv))
        cure = f"Dale las rutas completas, como se ha probado: {tried}"
        found.append(advice("Un cliente arranca en otra carpeta, y con un PATH más corto.", cure))
    show(found, secrets)
    return found


def read_env(parser: Parser, options: list[str]) -> dict[str, str]:
    """Las variables de --env, que son NOMBRE=VALOR o solo NOMBRE."""
    env = {}
    for option in options:
        name, has_value, value = option.partition("=")
        if not name or not (has_value or name in os.environ):
            parser.error(f"La variable {name!r} no existe. Usa --env NOMBRE=VALOR")
        env[name] = value if has_value else os.environ[name]
    return env


def review(parser: Parser, argv: list[str]) -> list[Finding]:
    """Elige la revisión por lo que se ha escrito."""
    args = parser.parse_args(argv)
    is_url = args.target.lower().startswith(("http://", "https://"))
    if not is_url and names_a_configuration(args):
        # Una configuración no lleva argumentos, así que lo que va detrás son más opciones.
        before = argv[: -len(args.args) - 1]
        return review_configuration(parser, parser.parse_args([*before, *args.args, args.target]))
    if args.cliente:
        parser.error("--cliente solo vale con un ARCHIVO.json o .toml")
    return review_url(parser, args) if is_url else review_program(parser, args)


def main(argv: list[str]) -> None:
    """Sale con 0 si funcionará, con 1 si hay algún fallo y con 3 si queda algo sin revisar."""
    logging.disable()  # El SDK anotaría con una traza lo que aquí se explica.
    try:
        with exit_on(SettingsError, NotAServer):
            found = review(build_parser(), argv)
    except PermissionError as error:
        sys.exit(f"No tienes permiso para leer {error.filename}.")
    code = exit_code(found)
    say(VERDICTS[code])
    sys.exit(code)
