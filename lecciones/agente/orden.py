"""La orden `agente`: arranca la bóveda por stdio y le pasa tus preguntas al modelo."""

import argparse
import asyncio
import io
import re
import signal
import sys

from mcp import Client, MCPError

from lecciones.agente.anfitrion import Host
from lecciones.comun.consola import Parser, exit_on
from lecciones.comun.demo import stdio_server
from lecciones.comun.modelos import Model, ModelError, add_model_options, open_model

# Una nota podría hacer que el modelo escribiera caracteres que dan órdenes a la terminal.
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


async def ask(host: Host, question: str) -> bool:
    """Escribe la respuesta o el error, y dice si hubo respuesta."""
    try:
        print(CONTROL.sub("", await host.answer(question)), flush=True)
    except ModelError as error:
        print(error, file=sys.stderr)
        return False
    return True


async def chat(host: Host) -> bool:
    """Lee preguntas hasta que la persona sale, y dice si todas tuvieron respuesta."""
    print("Escribe una pregunta y pulsa Intro. Para terminar, escribe: salir", file=sys.stderr)
    all_answered = True
    while True:
        print("Tú: ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if not line or line.strip().lower() == "salir":
            return all_answered
        if line.strip():
            all_answered &= await ask(host, line.strip())


async def run(args: argparse.Namespace, model: Model) -> bool:
    """Arranca la bóveda, y hace la pregunta o abre la charla."""
    options = [f"--excluir={pattern}" for pattern in args.excluir]
    started = False
    answered = False
    try:
        async with Client(stdio_server("boveda", *options, "--", args.carpeta)) as client:
            started = True
            host = Host(client, model, args.contexto, args.rondas, args.espera)
            host.temperature = args.temperatura
            await host.load_tools()
            answered = await (chat(host) if args.pregunta is None else ask(host, args.pregunta))
    except* MCPError:
        if started:  # Si no llegó a arrancar, ella misma ha dicho por qué.
            print("La bóveda se cerró. Repite la orden.", file=sys.stderr)
    return answered


def build_parser() -> Parser:
    """Las opciones de la orden `agente`."""
    parser = Parser("agente", "Un modelo responde a tus preguntas con lo que dicen tus notas.")
    parser.add_argument("carpeta", metavar="CARPETA", help="la carpeta de tus notas")
    parser.add_argument("pregunta", metavar="PREGUNTA", nargs="?", help="sin ella, abre una charla")
    add_model_options(parser)
    parser.add_argument(
        "--excluir", metavar="PATRON", action="append", default=[], help="como en boveda"
    )
    for flag, unit, default, meaning in [
        ("--contexto", "TOKENS", Host.context, "el contexto que le da su servidor al modelo"),
        ("--rondas", "N", Host.rounds, "cuántas veces puede pedir herramientas en una pregunta"),
        ("--espera", "SEGUNDOS", Host.seconds, "el plazo total de una pregunta"),
        ("--temperatura", "T", Host.temperature, "cuánto azar hay en la respuesta, de 0 a 2"),
    ]:
        text = f"{meaning}; por omisión, {default}"
        parser.add_argument(flag, metavar=unit, type=type(default), default=default, help=text)
    return parser


def main(argv: list[str]) -> None:
    """Responde a una pregunta o, sin ella, abre una charla."""
    parser = build_parser()
    args = parser.parse_intermixed_args(argv)  # Así PREGUNTA puede ir detrás de las opciones.
    if not all(0 < number < 10**8 for number in (args.contexto, args.rondas, args.espera)):
        parser.error("--contexto, --rondas y --espera son positivos, de 8 cifras como mucho")
    if not 0 <= args.temperatura <= 2:
        parser.error("--temperatura es un número de 0 a 2, como 0.7")
    with exit_on(ModelError):
        model = open_model(args)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Sin esto, Ctrl+C espera a otra línea de stdin.
    if not asyncio.run(run(args, model)):
        sys.exit(1)
