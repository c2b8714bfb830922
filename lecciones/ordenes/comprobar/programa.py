"""Ejecuta el archivo de quien aprende como lo hace un cliente: entero, y desde otra carpeta."""

import runpy
import sys
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple
from unittest import mock

from lecciones.ordenes.comprobar.charla import defined, load
from lecciones.ordenes.comprobar.trabajo import Failure, Pending, Work, ensure, expect
from lecciones.ordenes.revisar.codigo import review_source


class Start(NamedTuple):
    """Una llamada a run(): el servidor y sus opciones, entre ellas el transporte."""

    server: Any
    options: dict[str, Any]


def execute(work: Work, file: str, *args: str, home: Path | None = None) -> tuple[Any, list[Start]]:
    """Da el módulo y sus llamadas a run(), que se apuntan pero no llegan a servir.

    Con `home`, el archivo cree estar en esa carpeta, y busca allí lo que tenga a su lado.
    """
    source = work.require(file)
    module = ModuleType("__main__")
    module.__file__ = str((home or work.folder) / file)
    starts = []

    def run(server: Any, transport: str = "stdio", **options: Any) -> None:
        starts.append(Start(server, {"transport": transport, **options}))

    sys.modules["__main__"] = module  # Ahí busca pydantic los tipos anotados.
    with (
        chdir(work.scratch),
        mock.patch.object(sys, "argv", [file, *args]),
        mock.patch("mcp.server.MCPServer.run", run),
        mock.patch("uvicorn.run"),
    ):
        exec(compile(source.read_bytes(), source, "exec"), vars(module))
    work.require_own_core()
    for late in review_source(source):
        raise Failure("que run() fuera lo último", late.cause, late.cure)
    return module, starts


def stdio_server(work: Work, file: str, *args: str, home: Path | None = None) -> Any:
    """El servidor que `python FILE ARGS` arrancaría por stdio."""
    _, starts = execute(work, file, *args, home=home)
    if not starts:
        hint = 'Termina el archivo con if __name__ == "__main__": y mcp.run(), con sus paréntesis.'
        problem = Failure if b"__main__" in work.require(file).read_bytes() else Pending
        raise problem("que arrancara el servidor", "terminó sin hacerlo", hint)
    server, options = starts[0]
    expect("el transporte", options["transport"], "stdio", "Llama a run() sin argumentos.")
    hint = "stdout es el canal del protocolo: añade file=sys.stderr a cada print."
    expect("en stdout", work.printed("stdout"), "", hint)
    return server


def as_written(work: Work, name: str, variable: str) -> Any:
    """Una variable de NAME.py con su valor de verdad, y no con el que le ponen los otros pasos."""
    defined(load(work, name), variable)
    with chdir(work.scratch):
        return runpy.run_path(str(work.require(f"{name}.py")))[variable]


def expect_path(
    work: Work, name: str, variable: str, wanted: str, fits: Callable[[Path], bool], hint: str
) -> None:
    """Exige que una ruta del archivo lleve a lo que debe, se arranque desde donde se arranque."""
    path = Path(as_written(work, name, variable))
    if not path.is_absolute() or path.resolve().is_relative_to(work.scratch.resolve()):
        hint = f"Un cliente arranca tu archivo desde cualquier carpeta. {hint}"
        raise Failure(f"que {variable} no dependiera de la carpeta actual", "sí depende", hint)
    ensure(fits(path), f"que {variable} fuera {wanted}", f"{path}, que no lo es", hint)
