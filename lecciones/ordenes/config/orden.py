"""`config CLIENTE SERVIDOR`: muestra la configuración que conecta los dos, o la instala."""

import argparse
import os
import re
import shutil
import sys
from pathlib import Path

from lecciones.comun.consola import Parser
from lecciones.comun.curso import SERVED
from lecciones.ordenes.clientes import CLIENTS, Client
from lecciones.ordenes.config import servidores
from lecciones.ordenes.config.edicion import CannotEdit, with_value
from lecciones.ordenes.config.entradas import Entry, Server, advice_for, entry_for, inputs_for
from lecciones.ordenes.config.instalar import install
from lecciones.ordenes.config.servidores import tell

LESSONS = ("notas", *SERVED)
NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")  # Hay clientes que no admiten nada más.


def _add_options(parser: Parser) -> None:
    parser.add_argument("--nombre", help="el nombre con el que tu cliente mostrará el servidor")
    parser.add_argument(
        "--instalar",
        action="store_true",
        help="escribe la entrada en el archivo de tu cliente, y guarda una copia del anterior",
    )
    parser.add_argument(
        "--reemplazar",
        action="store_true",
        help="con --instalar, sustituye una entrada distinta que ya tenga ese nombre",
    )


def build_parser() -> Parser:
    """Los argumentos de la orden config."""
    parser = Parser("config", "Da la configuración que conecta un servidor con tu cliente MCP.")
    parser.add_argument("client", metavar="CLIENTE", choices=list(CLIENTS), help="%(choices)s")
    parser.add_argument(
        "target",
        metavar="SERVIDOR",
        help=f"una lección ({', '.join(LESSONS)}), tu ARCHIVO.py, un programa o una URL",
    )
    rest = parser.add_argument(
        "args", metavar="argumentos", nargs=argparse.REMAINDER, help="los de ese servidor"
    )
    rest.required = False
    _add_options(parser)
    return parser


def _read_arguments(argv: list[str]) -> argparse.Namespace:
    chosen = build_parser().parse_args(argv)
    # Las opciones de config también pueden venir mezcladas con los argumentos del servidor.
    trailing = Parser("config", "", add_help=False)
    _add_options(trailing)
    chosen, args = trailing.parse_known_args(chosen.args, chosen)
    chosen.args = args
    if chosen.nombre is not None and (not chosen.nombre or NOT_IN_A_NAME.search(chosen.nombre)):
        sys.exit("--nombre solo admite letras sin tilde, cifras, guiones y guiones bajos.")
    if chosen.reemplazar and not chosen.instalar:
        sys.exit("--reemplazar solo sirve con --instalar. Añade esa opción, o quita --reemplazar.")
    return chosen


def _find_server(client: Client, target: str, args: list[str]) -> tuple[Server, str]:
    """El servidor que nombra la orden, y cómo se llamará si no le pones otro nombre."""
    if target in LESSONS:
        return servidores.from_lesson(client, target, args), target
    if target == "agente":
        sys.exit("El agente no es un servidor, sino un cliente: ejecútalo con la orden agente.")
    if target.startswith(("http://", "https://")):
        if args:
            sys.exit(f"Sobra {args[0]!r}: un servidor HTTP no lleva argumentos.")
        return servidores.from_url(client, target), "remoto"
    name = NOT_IN_A_NAME.sub("_", Path(target).stem)
    if target.lower().endswith(".py"):
        return servidores.from_file(client, target, args), name
    if program := shutil.which(os.path.expanduser(target)):
        return servidores.from_program(program, args), name
    sys.exit(
        f"{target!r} no es un ARCHIVO.py, un programa instalado, una URL ni una lección: "
        f"{', '.join(LESSONS)}."
    )


def _show(client: Client, name: str, entry: Entry, inputs: list[Entry]) -> None:
    """Escribe un archivo entero con ese único servidor, y dice dónde va."""
    keys = (*client.servers_at[0], name)
    try:
        text = with_value("", client.syntax, keys, entry)
    except CannotEdit:
        sys.exit("Un argumento tiene caracteres que no son UTF-8. Cambia el nombre de esa carpeta.")
    if inputs:
        text = with_value(text, client.syntax, ("inputs",), inputs)
    # Las tildes salen como \u00f3: así llegan bien con cualquier codificación de la consola.
    print(text, end="")
    tell(f"Para no pegarlo a mano, repite la orden con --instalar. Va en {client.personal_file()}")
    if client.project_files:
        tell(f"Si lo quieres para un solo proyecto, pégalo en su {Path(client.project_files[0])}")
    tell(f'Si el archivo ya tiene "{keys[0]}", añade solo "{name}". Después, reinicia el cliente.')


def main(argv: list[str]) -> None:
    """La orden config."""
    chosen = _read_arguments(argv)
    client = CLIENTS[chosen.client]
    server, usual_name = _find_server(client, chosen.target, chosen.args)
    name = chosen.nombre or usual_name
    entry = entry_for(client, name, server)
    inputs = inputs_for(client, name, server)
    if chosen.instalar:
        install(client, name, entry, inputs, chosen.reemplazar)
    else:
        _show(client, name, entry, inputs)
    for advice in advice_for(client, server):
        tell(advice)
