"""`privadas CARPETA`: te dice qué oculta la bóveda, y por qué. Nada de esto llega al modelo."""

import argparse
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from lecciones.boveda.disco import carpeta
from lecciones.boveda.disco.carpeta import MAX_MIB, Folder, printable
from lecciones.boveda.disco.ignorados import IGNORE_FILE, IgnoreError
from lecciones.boveda.disco.motivos import Reason
from lecciones.comun.consola import Parser, program_name
from notas_core import NotesError


def positive(typed: str) -> int:
    """Lee un argumento que debe ser un número mayor que cero."""
    if not typed.isdecimal() or int(typed) < 1:
        raise argparse.ArgumentTypeError("debe ser un número entero mayor que 0")
    return int(typed)


def add_folder_options(parser: Parser, nargs: str | None = None) -> None:
    """Añade la carpeta, y las opciones que deciden qué notas entran."""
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


def read_folder(path: Path, exclude: Sequence[str], max_mib: int) -> Folder:
    """Lee las notas como lo haría el servidor. Si no se puede, termina con la causa."""
    logging.getLogger(carpeta.__name__).disabled = True  # El informe ya dice lo mismo.
    try:
        with exit_on_failure():
            folder = Folder(path.expanduser(), exclude, watch=False, max_mib=max_mib)
            for _ in folder.refresh():
                pass
            return folder
    finally:
        logging.getLogger(carpeta.__name__).disabled = False


def hidden_notes(path: Path) -> list[str]:
    """Lo que la bóveda ocultaría en esa carpeta."""
    return list(read_folder(path, (), MAX_MIB).hidden())


def _unmatched(folder: Folder) -> list[str]:
    """Los patrones de una carpeta superior no cuentan: pueden estar ahí por otras notas."""
    return sorted({each.text for each in folder.privacy.unmatched if not each.rule.lead})


def notices(path: Path, exclude: Sequence[str], max_mib: int = MAX_MIB) -> list[str]:
    """Para `config` y para la demo, porque casi nadie lee el stderr de un servidor stdio."""
    folder = read_folder(path, exclude, max_mib)
    found = []
    if guessed := sum(reason.is_guess for reason in folder.hidden().values()):
        found.append(f"Notas que se ocultan porque parecen privadas: {guessed}.")
    if unmatched := _unmatched(folder):
        found.append(f"Patrones que no encuentran nada: {len(unmatched)}.")
    options = "".join(f' --excluir "{pattern}"' for pattern in exclude)
    order = f'{program_name()} privadas "{path}"{options}'
    about_privacy = [" ".join([*found, f"Míralo con: {order}"])] if found else []
    return about_privacy + folder.attachments.unread()


def way_back(name: str, reason: Reason) -> str:
    """Lo que hay que hacer para que se sirva una nota oculta."""
    if not reason.is_guess:
        return reason.way_back
    path = reason.path or name
    return f"escribe en ella «privado: no», o añade a {IGNORE_FILE} la línea !/{path}"


def build_parser() -> Parser:
    """Los argumentos de la orden privadas."""
    parser = Parser("privadas", "Muestra qué notas oculta la bóveda, por qué, y cómo deshacerlo.")
    add_folder_options(parser)
    return parser


def main(argv: list[str]) -> None:
    """La orden privadas."""
    args = build_parser().parse_args(argv)
    folder = read_folder(args.carpeta, args.excluir, args.max_mib)
    hidden = folder.hidden()
    lines = [f"Notas ocultas: {len(hidden)}"]
    for name, reason in hidden.items():
        lines += [f"  {name}: {reason.text}", f"    Para mostrarla, {way_back(name, reason)}"]
    if attachments := sorted(folder.attachments.hidden()):
        lines += [f"Otros archivos ocultos: {len(attachments)}"]
        lines += [f"  {name}" for name in attachments]
    unmatched = _unmatched(folder)
    lines += [f"Patrones que no encuentran nada: {len(unmatched)}"]
    lines += [f"  {pattern}" for pattern in unmatched]
    print(printable("\n".join(lines)))
