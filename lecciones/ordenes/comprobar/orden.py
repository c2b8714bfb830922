"""`comprobar CARPETA`: lanza las comprobaciones en otro proceso y cuenta cómo van."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lecciones.comun.consola import Parser
from lecciones.comun.curso import IMPORT_ENV, LESSONS, command
from lecciones.ordenes.espera import add_wait_option


def messages(
    folder: Path, scratch: str, seconds: float, lesson: int = 1
) -> Iterator[dict[str, Any]]:
    """Lo que va diciendo el otro proceso, que muere si un paso agota su plazo."""
    args = (str(folder), scratch, str(seconds), str(lesson))
    argv = command(*args, module="lecciones.ordenes.comprobar.ejecutor")
    env = os.environ | IMPORT_ENV | {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONIOENCODING": "utf-8"}
    with subprocess.Popen(
        argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as child:
        assert child.stdout
        try:
            yield from map(json.loads, child.stdout)
        finally:
            child.kill()


def check(folder: Path, scratch: str, seconds: float, lesson: int = 1) -> bool:
    """Muestra cada paso según termina, y dice si han salido bien todos."""
    step = "Arranque"
    pending = False
    failure = [
        f"que el paso terminara con normalidad en {seconds:g} s",
        "tu código se quedó esperando, o cerró Python",
        "Busca un bucle que no acaba. En un equipo lento, da más plazo con --espera.",
    ]
    for message in messages(folder, scratch, seconds, lesson):
        match message:
            case {"start": title}:
                step = title
            case {"passed": None}:
                print(f"[bien] {step}", flush=True)
            case {"passed": reason}:
                print(f"[----] {step} (sin probar: {reason})", flush=True)
            case {"failed": failure, "pending": pending}:
                break
            case {"done": True}:
                print(f"Tu lección {lesson} funciona.")
                return True
    print(f"[falta] {step}" if pending else f"[MAL]  {step}")
    for label, text in zip(("Esperaba", "Obtuve", "Pista"), failure, strict=True):
        print(f"       {label}: {text}")
    if pending:
        print("Hasta aquí, todo bien. Sigue con ese paso de la página y vuelve a comprobar.")
    return False


def build_parser() -> Parser:
    """Las opciones de la orden."""
    parser = Parser("comprobar", "Ejecuta tu código de una lección y lo revisa paso a paso.")
    parser.add_argument("carpeta", metavar="CARPETA", type=Path, help="donde están tus archivos")
    text = "el número de la lección (por defecto, %(default)s)"
    numbers = range(1, len(LESSONS) + 2)
    parser.add_argument("--leccion", metavar="N", type=int, choices=numbers, default=1, help=text)
    add_wait_option(parser, 90, "plazo de cada paso")
    return parser


def main(argv: list[str]) -> None:
    """Sale con 0 si la lección funciona entera."""
    args = build_parser().parse_args(argv)
    folder = args.carpeta.expanduser().resolve()
    if not os.path.isdir(folder):
        sys.exit(f"No existe la carpeta {folder}. Indica la que tiene tus archivos.")
    own = f"mi_{LESSONS[args.leccion - 2]}.py" if args.leccion > 1 else "notas_core.py"
    if os.path.isfile(own) and folder.is_relative_to(Path.cwd()) and not (folder / own).exists():
        sys.exit(f"{own} no está en {folder}, sino en esta carpeta. Indícala con un punto: .")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        passed = check(folder, scratch, args.espera, args.leccion)
    sys.exit(0 if passed else 1)
