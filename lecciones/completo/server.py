"""Junta en un servidor lo que ya tienen las lecciones 2, 7, 9 y 12. No añade nada propio."""

import argparse
import sys
from pathlib import Path

from lecciones.bandeja import server as bandeja
from lecciones.bandeja.carpeta import Inbox
from lecciones.boveda import server as boveda
from lecciones.comun.consola import Launch, Parser, exit_on
from lecciones.mapa.server import MapAddon
from lecciones.significado import server as significado
from notas_core import NotesError

NAME = "completo"
# Las opciones que solo tienen sentido junto a otra.
DEPENDENTS = {
    "modelo": ("url", "permitir_nube", "cache", "prefijo_consulta", "prefijo_pasaje"),
    "bandeja": ("sin_confirmar",),
}
NO_WRITING_OVER_HTTP = (
    "--bandeja no puede ir con --http: quien tuviera el token podría escribir en tus notas, y "
    "sería él mismo quien respondiera a la pregunta. Quita una de las dos opciones."
)


def build_parser() -> Parser:
    """Los argumentos de la orden completo."""
    parser = Parser(NAME, "Sirve tus notas y su mapa. Solo lee, salvo que añadas --bandeja.")
    boveda.add_options(parser)
    significado.add_options(parser, required=False)
    parser.add_argument(
        "--bandeja",
        metavar="CARPETA",
        type=Path,
        help="deja escribir: las notas nuevas van ahí, y se puede cambiar cualquier nota pública",
    )
    bandeja.add_confirm_option(parser)
    return parser


def _refuse_mismatches(args: argparse.Namespace) -> None:
    """Una opción que no va a hacer nada es un error, para que nadie crea que está activa."""
    if args.bandeja and args.http:
        sys.exit(NO_WRITING_OVER_HTTP)
    parser = build_parser()
    for needed, options in DEPENDENTS.items():
        given = [name for name in options if getattr(args, name) != parser.get_default(name)]
        if given and getattr(args, needed) is None:
            flag = given[0].replace("_", "-")
            sys.exit(f"--{flag} solo sirve con --{needed}. Añade esa opción, o quita --{flag}.")


def _open_inbox(args: argparse.Namespace) -> Inbox:
    with exit_on(NotesError):
        return Inbox(args.bandeja)


def check_arguments(args: argparse.Namespace) -> Launch:
    """Revisa los argumentos para `config`, sin arrancar nada."""
    _refuse_mismatches(args)
    reader = boveda if args.modelo is None else significado
    launch: Launch = reader.check_arguments(args)
    if args.bandeja:
        _open_inbox(args)
        launch.asks = not args.sin_confirmar
    if args.sin_confirmar:
        launch.notices.append(bandeja.REACH)
    return launch


def serve(args: argparse.Namespace, must_ask: bool = True) -> None:
    """Sin `must_ask`, un cliente que no sabe mostrar preguntas puede escribir sin ellas."""
    _refuse_mismatches(args)
    addons: list[boveda.Addon] = [MapAddon()]
    if args.modelo is not None:
        addons.append(significado.open_addon(args))
    if args.bandeja:
        addons.append(bandeja.WritingAddon(_open_inbox(args), not args.sin_confirmar, must_ask))
    if args.sin_confirmar:
        print(bandeja.REACH, file=sys.stderr)
    boveda.serve(args, NAME, addons)


def main(argv: list[str]) -> None:
    """La orden completo."""
    serve(build_parser().parse_args(argv))
