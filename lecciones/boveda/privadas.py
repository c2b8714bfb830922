"""`privadas CARPETA`: te dice qué oculta la bóveda, y de qué duda. Nada de esto llega al modelo."""

import argparse
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from lecciones.boveda.disco import carpeta, dudas
from lecciones.boveda.disco.carpeta import MAX_MIB, Folder, printable
from lecciones.boveda.disco.privacidad import IGNORE_FILE, IgnoreError
from lecciones.comun.consola import Parser, program_name
from notas_core import NotesError


def positive(typed: str) -> int:
    if not typed.isdecimal() or int(typed) < 1:
        raise argparse.ArgumentTypeError("debe ser un número entero mayor que 0")
    return int(typed)


def add_folder_options(parser: Parser, nargs: str | None = None) -> None:
    parser.add_argument(
        "carpeta", metavar="CARPETA", nargs=nargs, type=Path, help="la carpeta de tus notas"
    )
    parser.add_argument(
        "--excluir",
        metavar="PATRON",
        action="append",
        default=[],
        help="oculta las notas, carpetas o #etiquetas que encajen; se puede repetir",
    )
    parser.add_argument(
        "--max-mib",
        metavar="MIB",
        type=positive,
        default=MAX_MIB,
        help="lo que pueden ocupar todas las notas juntas (por defecto, %(default)s)",
    )


@contextmanager
def exit_on_failure() -> Iterator[None]:
    """En tu terminal sí se puede decir cuál es el .notasignore que falla."""
    try:
        yield
    except NotesError as error:
        sys.exit(f"{error} Es {error.path}" if isinstance(error, IgnoreError) else str(error))


def review(folder: Path, exclude: Sequence[str], max_mib: int) -> dudas.Report:
    logging.getLogger(carpeta.__name__).disabled = True  # El informe ya dice lo mismo.
    try:
        with exit_on_failure():
            return dudas.review(Folder(folder.expanduser(), exclude, watch=False, max_mib=max_mib))
    finally:
        logging.getLogger(carpeta.__name__).disabled = False


def hidden_notes(folder: Path) -> list[str]:
    """Lo que la bóveda ocultaría en esa carpeta. Si no se puede saber, termina con la causa."""
    return list(review(folder, (), MAX_MIB).hidden)


def notices(folder: Path, exclude: Sequence[str], max_mib: int = MAX_MIB) -> list[str]:
    """Para `config` y para la demo, porque nadie lee el stderr de un servidor stdio."""
    report = review(folder, exclude, max_mib)
    count = len(report.doubts) + len(report.unused)
    if not count:
        return []
    options = "".join(f' --excluir "{pattern}"' for pattern in exclude)
    order = f'{program_name()} privadas "{folder}"{options}'
    return [f"Hay dudas sobre lo que es privado ({count}). Míralas con: {order}"]


def build_parser() -> Parser:
    parser = Parser("privadas", "Muestra qué notas oculta la bóveda, y de cuáles duda.")
    add_folder_options(parser)
    return parser


def main(argv: list[str]) -> None:
    args = build_parser().parse_args(argv)
    report = review(args.carpeta, args.excluir, args.max_mib)
    lines = [f"Ocultas: {len(report.hidden)}"]
    lines += [f"  {name}: {reason}" for name, reason in report.hidden.items()]
    lines += [f"Patrones que no ocultan nada: {len(report.unused)}"]
    lines += [f"  {pattern}" for pattern in report.unused]
    lines += [f"Se sirven, pero podrían ser privadas: {len(report.doubts)}"]
    for doubt in report.doubts:
        lines += [f"  {doubt.name}: {doubt.reason}"]
        lines += [f"    Para ocultarlo, añade a {IGNORE_FILE}: {line}" for line in doubt.lines]
    print(printable("\n".join(lines)))
