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
    step, pending = "Arranque", False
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
    parser = Parser("comprobar", "Ejecuta tu código de una lección y lo revisa paso a paso.")
    parser.add_argument("carpeta", metavar="CARPETA", type=Path, help="donde están tus archivos")
    text, numbers = "el número de la lección (por defecto, %(default)s)", range(1, len(LESSONS) + 2)
    parser.add_argument("--leccion", metavar="N", type=int, choices=numbers, default=1, help=text)
    text = "plazo de cada paso (por defecto, %(default)s)"
    parser.add_argument("--espera", metavar="SEGUNDOS", type=float, default=90, help=text)
    return parser


def main(argv: list[str]) -> None:
    parser = build_parser()
    args = parser.parse_args(argv)
    if not 0 < args.espera <= 3600:
        parser.error("--espera debe ser mayor que 0 y no pasar de 3600")
    folder = args.carpeta.expanduser().resolve()
    if not os.path.isdir(folder):
        sys.exit(f"No existe la carpeta {folder}. Indica la que tiene tus archivos.")
    own = f"mi_{LESSONS[args.leccion - 2]}.py" if args.leccion > 1 else "notas_core.py"
    if os.path.isfile(own) and folder.is_relative_to(Path.cwd()) and not (folder / own).exists():
        sys.exit(f"{own} no está en {folder}, sino en esta carpeta. Indícala con un punto: .")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        passed = check(folder, scratch, args.espera, args.leccion)
    sys.exit(0 if passed else 1)
