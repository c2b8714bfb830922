"""`revisar SERVIDOR`: averigua cómo arrancarlo, lo visita y da el veredicto."""

import argparse
import logging
import os
import shlex
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio

from lecciones.comun.ajustes_http import SettingsError, read_token
from lecciones.comun.consola import Parser, exit_on
from lecciones.comun.curso import IMPORT_ENV, SERVED, command
from lecciones.comun.instalacion import python_beside
from lecciones.ordenes.revisar.oferta import (
    Finding,
    advice,
    review_offer,
    review_source,
    review_split,
)
from lecciones.ordenes.revisar.visita import Visit
from lecciones.ordenes.servidor_ajeno import Program

FIRST_NEW_VERSION = "2026-07-28"
KINDS = ("Herramientas", "Prompts", "Recursos", "Plantillas")


def say(text: str) -> None:
    """Un carácter de control que venga del servidor se muestra, y la terminal no lo obedece."""
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text[:500])
    print(shown + "..." * (len(text) > 500))


def command_for(target: str, args: list[str]) -> list[str]:
    """La orden que pondrías en un cliente, con sus rutas completas."""
    file = Path(os.path.expanduser(target)).absolute()
    program = None
    if target in SERVED:
        start = command(target)
    elif target.lower().endswith(".py") and os.path.isfile(file):
        start = [str(python_beside(file) or sys.executable), str(file)]
    elif program := shutil.which(os.path.expanduser(target)):
        start = [os.path.abspath(program)]
    else:
        sys.exit(f"{target!r} no es un ARCHIVO.py que exista, un programa del PATH ni una URL.")
    for word in args:
        # En `uv run gastos`, gastos no es una ruta aunque haya una carpeta con ese nombre.
        may_be_path = start[0] != program or any(char in word for char in "./\\~")
        path = os.path.expanduser(word)
        start.append(os.path.abspath(path) if may_be_path and os.path.exists(path) else word)
    return start


async def review(server: Program | str, token: str, seconds: float) -> list[Finding]:
    # Una visita detrás de otra: dos copias a la vez podrían estorbarse con un archivo o un puerto.
    deadline = anyio.current_time() + seconds
    old = await Visit(server, token).run("legacy", deadline)
    if old.wants_sign_in():
        say("El servidor responde, y pide iniciar sesión con OAuth: eso lo hace tu asistente.")
        say("Queda sin revisar lo que ofrece. Para verlo, pon un token de acceso en MCP_TOKEN.")
        sys.exit(0)
    found = [old.fault()] if old.error else []
    hopeless = old.closed() or isinstance(old.error, TimeoutError)
    new = old if hopeless else await Visit(server, token).run("auto", deadline)
    if new.version >= FIRST_NEW_VERSION and not new.error and not old.version:
        found = [advice("Solo habla el protocolo nuevo.", "Muchos clientes aún usan el anterior.")]
    elif not old.error and new.error:
        cause, cure, words, _ = new.fault()
        # Que no entienda el protocolo nuevo se tolera. Que solo sepa arrancar una vez, no.
        once = new.closed() and (await Visit(server, token).run("legacy", deadline)).closed()
        where = "Tras el primer arranque" if once else "Con un cliente del protocolo nuevo"
        found = [Finding(f"{where}: {cause}", cure, words, fault=once or bool(new.version))]
    elif not old.error and new.version < FIRST_NEW_VERSION:
        found = [advice("Solo habla el protocolo anterior.", "Hoy basta, pero actualiza su SDK.")]
    if old.noise is not None:
        cure = "Escribe en stderr: print(..., file=sys.stderr), o console.error en Node."
        found.insert(0, Finding("Envía texto que no es del protocolo.", cure, repr(old.noise)))
    if good := [visit for visit in (old, new) if not visit.error]:
        say(f"Protocolos: {', '.join(sorted({visit.version for visit in good}))}")
        for kind, items in zip(KINDS, good[0].offer.values(), strict=True):
            if items:
                say(f"{kind} ({len(items)}): {', '.join(item.name for item in items)}")
        found += review_offer(good[0].offer, server.stderr() if isinstance(server, Program) else "")
        if isinstance(server, Program) and (files := [w for w in server.argv if w.endswith(".py")]):
            found += review_split(Path(files[0]), {tool.name for tool in good[0].offer["tools"]})
    return found


def review_program(words: list[str], env: dict[str, str], seconds: float) -> list[Finding]:
    if not os.path.exists(os.path.expanduser(words[0])):  # Quizá es una orden entre comillas.
        with suppress(ValueError):  # En Windows, \ separa carpetas y no es un escape.
            parts = shlex.split(words[0], posix=sys.platform != "win32")
            words[:1] = [part.strip('"') for part in parts] or [""]
    argv = command_for(words[0], words[1:])
    env |= IMPORT_ENV if words[0] in SERVED else {}
    with TemporaryDirectory(ignore_cleanup_errors=True) as cwd:
        found = anyio.run(review, Program(argv, env, cwd), "", seconds)
        if left := ", ".join(os.listdir(cwd)):
            cure = "Cambia con cada cliente, y puede ser de solo lectura: usa una ruta completa."
            found.append(advice(f"Crea {left} en la carpeta desde la que se arranca.", cure))
    if len(argv) == len(words) and argv != words:
        cure = f"Dale las rutas completas, como se ha probado: {shlex.join(argv)}"
        found.append(advice("Un cliente arranca en otra carpeta, y con un PATH más corto.", cure))
    for file in [word for word in argv if word.lower().endswith(".py")][:1]:
        found += review_source(Path(file))
    return found


def build_parser() -> Parser:
    parser = Parser("revisar", "Dice si un servidor MCP funcionará en tu asistente.")
    text = "plazo para que responda (por defecto, %(default)s)"
    parser.add_argument("--espera", metavar="SEGUNDOS", type=float, default=20, help=text)
    text = "le pasa esa variable de tu terminal, o NOMBRE=VALOR; se puede repetir"
    parser.add_argument("--env", metavar="NOMBRE", action="append", default=[], help=text)
    text = "un ARCHIVO.py, una orden, una URL o una lección; las opciones van delante"
    parser.add_argument("target", metavar="SERVIDOR", help=text)
    text = "los de ese servidor"
    rest = parser.add_argument("args", metavar="argumentos", nargs=argparse.REMAINDER, help=text)
    rest.required = False
    return parser


def main(argv: list[str]) -> None:
    parser = build_parser()
    args = parser.parse_args(argv)
    if not 0 < args.espera <= 3600:
        parser.error("--espera debe ser mayor que 0 y no pasar de 3600")
    logging.disable()  # El SDK anotaría con una traza lo que aquí se explica.
    if args.target.lower().startswith(("http://", "https://")):
        if args.args or args.env:
            parser.error("Una URL no admite argumentos ni --env, y --espera va delante de ella")
        with exit_on(SettingsError):
            found = anyio.run(review, args.target, read_token(os.environ), args.espera)
    else:
        env = {}
        for name, given, value in (each.partition("=") for each in args.env):
            if not name or not (given or name in os.environ):
                parser.error(f"La variable {name!r} no existe. Usa --env NOMBRE=VALOR")
            env[name] = value if given else os.environ[name]
        found = review_program([args.target, *args.args], env, args.espera)
    for cause, cure, words, fault in sorted(found, key=lambda each: not each.fault):
        say(f"[FALLO] {cause}" if fault else f"[consejo] {cause}")
        for line in words.splitlines()[:8]:
            say(f"    | {line}")
        say(f"    {cure}")
    failed = any(each.fault for each in found)
    verdict = "Así no funcionará bien en tu asistente." if failed else "Funcionará en tu asistente."
    say(f"{verdict} No se ha llamado a ninguna herramienta: pruébalas tú.")
    sys.exit(int(failed))
