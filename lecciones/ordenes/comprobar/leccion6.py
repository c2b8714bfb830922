"""Los pasos de la lección 6. El docstring de cada uno es la línea que se muestra.

No cambian tu repositorio de práctica ni ejecutan su código: verifican otro, hecho para la ocasión.
"""

import importlib.util
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any
from unittest import mock

from mcp import MCPError
from mcp.types import INTERNAL_ERROR

from lecciones.ordenes.comprobar.charla import (
    answer,
    ask,
    call,
    defined,
    load,
    progress,
    refusal,
    tool,
)
from lecciones.ordenes.comprobar.programa import as_written, expect_path, stdio_server
from lecciones.ordenes.comprobar.trabajo import Failure, Pending, Step, Work, ensure, expect
from lecciones.verificador.juguete import git

# Deja una salida más larga que cualquier resumen, y falla escribiendo en stderr.
NOISY = "import sys; print('INICIO' + ' relleno' * 1000, flush=True); sys.exit('FINAL')"


@cache
def _repository(scratch: Path) -> Path:
    """Un repositorio en el que dato.txt dice una cosa en cada rama, y otra sin confirmar."""
    git(scratch, "init", "--initial-branch=main", "practica")
    repo = scratch / "practica"
    (repo / "test_bien.py").write_text("def test_bien(): assert 1 + 1 == 2\n", encoding="utf-8")
    for branch in ("otra", "main"):
        git(repo, "checkout", "-B", branch)
        (repo / "dato.txt").write_text(branch, encoding="utf-8")
        git(repo, "add", ".")
        git(repo, "commit", "--message", branch)
    (repo / "dato.txt").write_text("sin confirmar", encoding="utf-8")
    return repo


def _request(work: Work, code: str) -> tuple[Any, dict[str, str]]:
    """Tu servidor, y los argumentos con los que verificar ejecuta ese código de Python."""
    module = load(work, "mi_verificador")
    module.REPO = _repository(work.scratch)
    if hasattr(module, "COMMANDS"):
        module.COMMANDS = {"sintaxis": [sys.executable, "-S", "-c", code]}
    return defined(module, "mcp"), {"rama": "otra", "orden": "sintaxis"}


def _field(report: Any, name: str) -> Any:
    if not isinstance(report, dict) or name not in report:
        hint = "Si ya lo escribiste, revisa la clase Report y que verificar lleve -> Report."
        raise Pending(f"el campo {name} en la respuesta", repr(report), hint)
    return report[name]


def _has_commits(repo: Path) -> bool:
    return bool(subprocess.run(["git", "ls-remote", repo], capture_output=True).stdout)


def starts(work: Work) -> None:
    """Paso 2: el servidor arranca, y REPO es tu repositorio de práctica"""
    ensure(shutil.which("git"), "git", "no está en el PATH", "Instálalo y abre otra terminal.")
    hint = (
        'Escribe REPO = Path(__file__).resolve().parent.parent / "practica". '
        "Si ya lo tienes así, repite el paso 1."
    )
    expect_path(work, "mi_verificador", "REPO", "un repositorio con commits", _has_commits, hint)
    stdio_server(work, "mi_verificador.py")


def clones(work: Work) -> None:
    """Paso 2: verificar clona una rama, y avisa si no existe"""
    server, request = _request(work, "")
    if "orden" not in tool(work, server, "verificar").input_schema["properties"]:
        del request["orden"]  # Llega en el paso 3.
    answer(work, server, "verificar", request)
    request["rama"] = "no-existe"
    if call(work, server, "verificar", request).is_error:
        hint = "Pasa check=False a run_process, y mira tú el código de salida de git."
    else:
        hint = "Pasa la rama a git clone con --branch=, y mira su código de salida."
    refusal(work, server, "verificar", request, hint)


def runs_in_the_clone(work: Work) -> None:
    """Paso 3: la orden se ejecuta en un clon, que después se borra"""
    defined(load(work, "mi_verificador"), "COMMANDS")
    seen = work.scratch / "visto.txt"
    code = f"""
import os, pathlib, sys
data = pathlib.Path("dato.txt").read_text() if os.path.exists("dato.txt") else "no está"
pathlib.Path({str(seen)!a}).write_text("|".join([data, os.getcwd(), sys.stdin.read()]), "utf-8")
"""
    server, request = _request(work, code)
    with (_repository(work.scratch) / "dato.txt").open("rb") as file:
        os.dup2(file.fileno(), 0)  # Una orden que herede stdin encontrará algo que leer.
    correct = _field(answer(work, server, "verificar", request), "correcto")
    hint = "Ejecuta COMMANDS[orden], y compara su código de salida con 0."
    expect("correcto, tras una orden que sale bien", correct and seen.exists(), True, hint)
    data, folder, typed = seen.read_text(encoding="utf-8").split("|")
    expect("un archivo de la rama", data, "otra", "Ejecuta la orden en la carpeta del clon.")
    expect("lo que la orden lee de stdin", typed, "", "Pasa stdin=DEVNULL a run_process.")
    hint = "Clona dentro de un with tempfile.TemporaryDirectory(), que borra la carpeta al salir."
    expect("si el clon sigue en el disco", os.path.exists(folder), False, hint)


def reports_failures(work: Work) -> None:
    """Paso 3: un fallo se cuenta, y una orden no permitida o sin fin se rechaza"""
    server, request = _request(work, NOISY)
    report = answer(work, server, "verificar", request)
    hint = "Una orden sale bien solo si su código de salida es 0."
    expect("correcto, tras una orden que falla", report["correcto"], False, hint)
    tail = _field(report, "final")
    hint = "Quédate con el final: output[-200:]."
    ensure("INICIO" not in tail, "en final, solo lo último que escribió", "está el principio", hint)
    hint = "Junta las dos salidas: pasa stderr=STDOUT a run_process."
    ensure("FINAL" in tail, "en final, el error de la orden", "falta lo escrito en stderr", hint)
    hint = "Antes de clonar, comprueba que la orden está en COMMANDS."
    refusal(work, server, "verificar", request | {"orden": "git --version"}, hint)
    server, request = _request(work, "import time; time.sleep(0.5)")
    module = load(work, "mi_verificador")
    defined(module, "MAX_SECONDS")
    with mock.patch.object(module, "MAX_SECONDS", 0.1):
        hint = "Ejecuta el programa dentro de with anyio.move_on_after(MAX_SECONDS)."
        refusal(work, server, "verificar", request, hint)


def reports_progress(work: Work) -> None:
    """Paso 4: el cliente recibe el progreso"""
    server, request = _request(work, "")
    values = [done for done, _ in progress(work, server, "verificar", request)]
    hint = "Llama a ctx.report_progress antes de cada parte del trabajo, con await delante."
    if not values:
        raise Pending("avisos de progreso", "no llegó ninguno", hint)
    ensure(len(values) >= 2, "varios avisos de progreso", "solo llegó uno", hint)
    hint = "El protocolo exige que cada aviso lleve un número mayor que el anterior."
    expect("los valores del progreso", values, sorted(set(values)), hint)


def offers_the_log(work: Work) -> None:
    """Paso 5: cada registro se puede leer entero como un recurso"""
    server, request = _request(work, NOISY)
    address = _field(answer(work, server, "verificar", request), "registro")
    answer(work, server, "verificar", _request(work, "print('POSTERIOR')")[1])
    reply = ask(work, server, "read_resource", address)
    log = f"un error: {reply}" if isinstance(reply, MCPError) else reply.contents[0].text
    if not ("INICIO" in log and "FINAL" in log):
        if log.startswith("un error"):
            hint = "La dirección debe encajar con la de @mcp.resource, y numero llega como texto."
        else:
            hint = "Guarda en logs la salida entera, con un número nuevo para cada verificación."
        raise Failure(f"en {address}, todo lo que escribió esa orden", log[-80:], hint)
    missing = ask(work, server, "read_resource", f"{address}999")
    if not isinstance(missing, MCPError) or missing.code == INTERNAL_ERROR:
        hint = "Si numero no está en logs, lanza ResourceNotFoundError, y no ToolError."
        raise Failure(f"un error que dijera que no existe {address}999", str(missing), hint)


def own_commands(work: Work) -> str | None:
    """Al final: tus dos órdenes dan por buena una rama correcta"""
    if not importlib.util.find_spec("pytest"):
        return "este Python no tiene pytest"
    server, request = _request(work, "")
    load(work, "mi_verificador").COMMANDS = as_written(work, "mi_verificador", "COMMANDS")
    for name in ("sintaxis", "pruebas"):
        report = answer(work, server, "verificar", request | {"orden": name})
        hint = "Revisa su lista en COMMANDS. Si falta una coma, Python junta los dos textos."
        ensure(report["correcto"], f"que la orden {name} saliera bien", report["final"], hint)
    return None


STEPS: list[Step] = [
    starts,
    clones,
    runs_in_the_clone,
    reports_failures,
    reports_progress,
    offers_the_log,
    own_commands,
]
