"""Cuenta la historia entera: una rama falla, se bloquea, se arregla, se aprueba y se fusiona."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from mcp import Client
from mcp.types import TextResourceContents

from lecciones.comun.consola import Parser, exit_on
from lecciones.comun.curso import IMPORT_ENV, command
from lecciones.comun.demo import DemoError, run_demo, stdio_server, text_of
from lecciones.verificador.aislamiento import sandbox_problem
from lecciones.verificador.errores import VerifierError
from lecciones.verificador.hook import install
from lecciones.verificador.juguete import COMMANDS, RIGHT, TEST, WRONG, ToyProject
from lecciones.verificador.repositorio import find_git

BRANCH = "descuento"


def expect(condition: object, problem: str) -> None:
    """Detiene la demo si algo no sale como cuenta."""
    if not condition:
        raise DemoError(problem)


async def verify(client: Client, project: ToyProject, expected: str) -> Any:
    """Pide una verificación como lo haría el editor, y devuelve su informe."""

    async def show(progress: float, total: float | None, message: str | None) -> None:
        if progress == int(progress):  # Los valores intermedios solo dicen que sigue vivo.
            print(f"   Progreso: {message}")

    arguments = {"repo": str(project.origin), "branch": BRANCH, "commands": COMMANDS}
    result = await client.call_tool("verify_repo", arguments, progress_callback=show)
    expect(not result.is_error, text_of(result))
    report: Any = result.structured_content
    expect(report["status"] == expected, f"se esperaba {expected}. {report['summary']}")
    print(f"   Verificador: {report['status']}, con el código {report['exit_code']}")
    return report


def gate(project: ToyProject, *, opens: bool) -> str:
    """Ejecuta `aprobar` como lo haría el aprobador y devuelve el commit aprobado."""
    result = subprocess.run(
        command("aprobar", "--politica", str(project.policy), str(project.origin), BRANCH),
        env=os.environ | IMPORT_ENV | {"PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    verdict = result.stderr.strip()
    expect((result.returncode == 0) == opens, f"la compuerta no hizo lo esperado. {verdict}")
    print(f"   Compuerta: {verdict}")
    return result.stdout.strip()


async def play(folder: Path, sandbox: bool) -> None:
    """Hace los tres papeles en un repositorio nuevo, dentro de esa carpeta."""
    project = ToyProject(folder)
    with exit_on(VerifierError):
        install(project.policy, str(project.origin))
    flags = [] if sandbox else ["--sin-aislamiento"]
    server = stdio_server("verificador", "--politica", str(project.policy), *flags)
    async with Client(server) as client:
        print(f"1. El editor sube la rama {BRANCH}, con un fallo a propósito.")
        project.push(BRANCH, {"precios.py": WRONG, "test_precios.py": TEST})
        report = await verify(client, project, "failed")
        [log] = (await client.read_resource(report["log_url"])).contents
        lines = log.text.splitlines() if isinstance(log, TextResourceContents) else []
        errors = [line for line in lines if line.startswith("AssertionError")]
        expect(errors, f"el registro no explica el fallo. {report['summary']}")
        print(f"   Registro: {errors[0]}")
        gate(project, opens=False)
        expect(project.refuses(BRANCH), "main aceptó un commit que falla.")
        print("   El editor intenta subirla a main, y el origen la rechaza.")

        print("2. El editor sube el arreglo, que nadie ha verificado todavía.")
        project.push(BRANCH, {"precios.py": RIGHT})
        gate(project, opens=False)

        print("3. El editor pide otra verificación.")
        report = await verify(client, project, "passed")
        commit = gate(project, opens=True)

    print("4. El aprobador fusiona el commit aprobado.")
    project.merge(commit)
    expect(project.main_commit() == report["commit"], "main no quedó en el commit verificado.")
    print("   main apunta al commit verificado.")
    expect(project.refuses(f"{commit}~1"), "main aceptó un push forzado.")
    print("   main rechaza un push forzado.")
    how = "bubblewrap" if report["sandbox"] else "ninguno; el código corrió con tus permisos"
    print(f"Aislamiento: {how}.")


def main(argv: list[str]) -> None:
    """Ejecuta la demo."""
    parser = Parser("demo verificador", "Edita, verifica y aprueba en un repositorio de juguete.")
    parser.add_argument("--carpeta", type=Path, help="deja el juguete en esta carpeta nueva")
    parser.add_argument("--sin-aislamiento", action="store_true", help="no usa bubblewrap")
    args = parser.parse_args(argv)
    with exit_on(VerifierError):
        find_git()
    # Solo la demo renuncia por su cuenta al aislamiento, porque el código que ejecuta es suyo.
    sandbox = not args.sin_aislamiento and sandbox_problem() is None
    if args.carpeta is None:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            run_demo(play(Path(folder), sandbox))
        return
    try:
        args.carpeta.mkdir(parents=True)
    except OSError:
        sys.exit(f"No se puede crear {args.carpeta}. Elige una carpeta que aún no exista.")
    run_demo(play(args.carpeta.absolute(), sandbox))
