"""Los pasos de la lección 10. El docstring de cada uno es la línea que se muestra."""

import asyncio
import os
import tempfile
import tomllib
from pathlib import Path
from typing import Any
from unittest import mock

from lecciones.ordenes.comprobar.charla import answer, defined, load, refusal, talk, tool
from lecciones.ordenes.comprobar.programa import as_written, stdio_server
from lecciones.ordenes.comprobar.trabajo import Failure, Pending, Step, Work, expect
from lecciones.propio.cambio import KEY, serving

ADD = "apuntar_gasto"
DINNER = {"concepto": "Cena en L'Olivera", "importe": 10, "categoria": "ocio"}


def _server(work: Work) -> Any:
    """El servidor, con una carpeta de datos vacía en lugar de la de verdad."""
    module = load(work, "gastos")
    module.data_folder = mock.Mock(return_value=Path(tempfile.mkdtemp(dir=work.scratch)))
    return defined(module, "mcp")


def schema(work: Work) -> None:
    """Paso 2: el esquema pone los límites, y las anotaciones dicen la verdad"""
    stdio_server(work, "gastos.py")
    if not (marks := tool(work, _server(work), ADD).annotations):
        raise Pending("unas anotaciones", "no tiene", "Usa @mcp.tool(annotations=ADDS).")
    found = (bool(marks.read_only_hint), marks.destructive_hint)
    expect("read_only_hint y destructive_hint", found, (False, False), "Escribe, y solo añade.")
    for wrong in ({"importe": -3}, {"categoria": "Comidas"}):
        refusal(work, _server(work), ADD, DINNER | wrong, "Pon la regla con Field o con Literal.")


def state(work: Work) -> None:
    """Paso 3: los gastos sobreviven a un reinicio y a las llamadas simultáneas"""
    defined(load(work, "gastos"), "lifespan")
    server = _server(work)
    talk(work, server, lambda c: asyncio.gather(*(c.call_tool(ADD, DINNER) for _ in range(20))))
    hint = "Usa check_same_thread=False, with LOCK, connection y un ? por cada valor."
    if "same thread" in work.printed("stderr"):
        raise Failure("una conexión que valga en varios hilos", "SQLite se negó", hint)
    with mock.patch.object(load(work, "gastos"), "LOCK", create=True) as lock:
        totals = answer(work, server, "ver_gastos", {})["totales"]
    expect("tras 20 cenas en L'Olivera", totals, {"ocio": 200.0}, hint)
    expect("que database use LOCK", lock.__enter__.called, True, hint)


def api(work: Work) -> None:
    """Pasos 4 y 5: usa la API y explica sus fallos, sin enseñar la clave"""
    defined(load(work, "gastos"), "exchange_rate")
    server = _server(work)
    hint = "Captura los errores de httpx2 y escribe tú el mensaje."
    with serving() as url, mock.patch.dict(os.environ, GASTOS_API=url, GASTOS_CLAVE=KEY):
        answer(work, server, ADD, DINNER | {"moneda": "USD"})
        shown = refusal(work, server, ADD, DINNER | {"moneda": "ZZZ"}, hint)
        os.environ["GASTOS_API"] += "/mal"
        shown += refusal(work, server, ADD, DINNER | {"moneda": "USD"}, hint)
    advice = "Crea el servidor con StrictServer, que revisa los nombres."
    refusal(work, server, ADD, DINNER | {"currency": "USD"}, advice)
    totals = answer(work, server, "ver_gastos", {})["totales"]
    expect("10 USD, al cambio de 0.8", totals, {"ocio": 8.0}, "Multiplica por exchange_rate.")
    if KEY in shown + work.printed("stderr"):
        hint += " Deja el registro de httpx2 en WARNING."
        raise Failure("que la clave no saliera", "está en un error o en el registro", hint)


def package(work: Work) -> None:
    """Paso 6: pyproject.toml instala una orden, y solo tu servidor"""
    settings = tomllib.loads(work.require("pyproject.toml").read_text(encoding="utf-8"))
    scripts = list(settings.get("project", {}).get("scripts", {}).values())
    expect("en [project.scripts]", scripts, ["gastos:main"], "Escribe ARCHIVO:FUNCIÓN, sin .py.")
    defined(load(work, "gastos"), "main")
    for key in ("tool", "hatch", "build", "targets", "wheel", "only-include"):
        settings = settings.get(key, {})
    expect("que se incluya gastos.py", "gastos.py" in settings, True, "Ponlo en only-include.")


def data(work: Work) -> None:
    """Paso 7: los datos van a la carpeta del usuario"""
    with mock.patch.dict(os.environ, GASTOS_DATOS=""):
        folder = as_written(work, "gastos", "data_folder")()
    if folder == work.folder or not folder.is_relative_to(Path.home()):
        raise Pending("una carpeta de datos", str(folder), "Parte de Path.home(), no de __file__.")


STEPS: list[Step] = [schema, state, api, package, data]
