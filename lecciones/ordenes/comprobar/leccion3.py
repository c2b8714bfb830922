"""Los pasos de la lección 3. El docstring de cada uno es la línea que se muestra."""

import json
import os
from datetime import date
from pathlib import Path
from typing import Any
from unittest import mock

from lecciones.ordenes.comprobar.charla import answer, defined, load, talk
from lecciones.ordenes.comprobar.programa import execute, stdio_server
from lecciones.ordenes.comprobar.trabajo import Failure, Pending, Step, Work, ensure, expect

FILE = "mi_local.py"
ONLY_IF_ON = "En create_server, llama a register solo si su nombre está en settings.modulos."


def _settings(**changes: object) -> bytes:
    return json.dumps({"modulos": ["reloj"], "carpeta": ".", **changes}).encode()


# Cada error que debe detener el arranque: el archivo, o None si falta, y la pista.
MISTAKES = [
    (_settings(modulos=["reloz"]), "Comprueba cada nombre con MODULES."),
    (_settings(carpeta="ninguna"), "Comprueba la carpeta con is_dir()."),
    (_settings(modulos=7), "Captura el ValidationError que lanza model_validate."),
    (_settings(limite=5), 'Settings necesita extra="forbid".'),
    (b'{"modulos": [', "Captura el ValueError que lanza json.loads."),
    (None, "Captura el OSError que lanza read_bytes."),
]


def _tools(work: Work, server: Any) -> list[str]:
    return [tool.name for tool in talk(work, server, lambda client: client.list_tools()).tools]


def _server(work: Work, home: Path, hint: str) -> Any:
    """El servidor que crea el archivo de quien aprende con el ajustes.json de `home`."""
    try:
        return execute(work, FILE, home=home)[0].mcp
    except (SystemExit, OSError, ValueError) as error:
        raise Failure("que arrancara con unos ajustes correctos", str(error), hint) from None


def module(work: Work) -> None:
    """Paso 1: el módulo reloj solo se ofrece si está activado"""
    try:
        own = load(work, "mi_local")
    except SystemExit as error:
        hint = "Tu servidor rechaza tu propio ajustes.json. Corrige lo que dice ese mensaje."
        raise Failure("que mi_local.py se pudiera importar", str(error), hint) from None
    create = defined(own, "create_server")
    settings = defined(own, "Settings")
    on, off = (create(settings(modulos=names, carpeta=work.scratch)) for names in (["reloj"], []))
    ensure(on is not None, "un servidor", "None", "create_server debe terminar con return server.")
    hint = "Pon register_clock en MODULES, sin paréntesis, y @server.tool sobre hora_actual."
    if "hora_actual" not in (offered := _tools(work, on)):
        raise Failure("hora_actual, con reloj activado", repr(offered), hint)
    expect("sin ningún módulo, las herramientas", _tools(work, off), [], ONLY_IF_ON)
    year = date.today().year
    reply = str(answer(work, on, "hora_actual", {}))
    is_today = str(year) in reply or str(date.today().year) in reply  # Por si justo cambia el año.
    ensure(is_today, "la fecha de hoy", reply, "Devuelve datetime.now() como texto: isoformat.")


def switching(work: Work) -> None:
    """Paso 2: ajustes.json decide qué se ofrece"""
    defined(load(work, "mi_local"), "read_settings")
    for names, tools in ((["reloj"], ["hora_actual"]), ([], [])):
        home = work.notes({"ajustes.json": _settings(modulos=names)})
        hint = 'AJUSTES debe ser Path(__file__).resolve().parent / "ajustes.json".'
        offered = _tools(work, _server(work, home, hint))
        hint = "Crea el servidor con mcp = create_server(read_settings(AJUSTES))."
        expect(f"con los módulos {names}", offered, tools, hint)
    home = work.notes({"ajustes.json": b"\xef\xbb\xbf" + _settings()})
    _server(work, home, "Pasa a json.loads lo que da read_bytes(): así admite el BOM de Windows.")


def files(work: Work) -> None:
    """Paso 3: el módulo archivos busca en la carpeta de los ajustes"""
    if "archivos" not in defined(load(work, "mi_local"), "MODULES"):
        hint = "Escribe register_files y añádelo a MODULES."
        raise Pending("el módulo archivos", "no está en MODULES", hint)
    photos = {f"papeles/foto {number}.jpg": b"" for number in range(25)}
    settings = {"ajustes.json": _settings(modulos=["archivos"], carpeta="papeles")}
    home = work.notes({**settings, **photos, "papeles/facturas/Factura.pdf": b"", "factura": b""})
    anchor = "Haz que la carpeta parta del archivo de ajustes: file.parent / settings.carpeta."
    server = _server(work, home, anchor)

    def search(text: str, server: Any = server) -> Any:
        reply = answer(work, server, "buscar_archivos", {"texto": text})
        if not isinstance(reply, dict) or not {"rutas", "total"} <= reply.keys():
            raise Failure("los campos rutas y total", repr(reply), "Anota -> Files y devuelve uno.")
        return reply

    reply = search("foto")
    ensure(reply["rutas"], "las fotos de la carpeta de los ajustes", "ningún archivo", anchor)
    hint = "Corta rutas con [:20], pero cuenta en total todos los archivos."
    expect(
        "de 25 fotos, las rutas y el total", (len(reply["rutas"]), reply["total"]), (20, 25), hint
    )
    hint = "Usa rglob, casefold() en los dos textos, is_file() y relative_to(...).as_posix()."
    expect("para «fACTURA»", search("fACTURA")["rutas"], ["facturas/Factura.pdf"], hint)

    elsewhere = work.notes({"ajustes.json": _settings(modulos=["archivos"], carpeta="~/papeles")})
    hint = "Llama a settings.carpeta.expanduser() antes de unirla a file.parent."
    with mock.patch.dict(os.environ, HOME=str(home), USERPROFILE=str(home)):
        reply = search("foto", _server(work, elsewhere, hint))
    expect("con la carpeta ~/papeles, el total", reply["total"], 25, hint)


def _outcome(work: Work, settings: bytes | None) -> str | None:
    """None si el programa se detiene y dice algo, con las palabras que sea. Si no, lo que pasó."""
    before = work.printed("stderr")
    try:
        execute(work, FILE, home=work.notes({"ajustes.json": settings} if settings else {}))
    except SystemExit as stop:
        has_message = stop.code and not isinstance(stop.code, int)
        if has_message or work.printed("stderr") != before:
            return None
        hint = 'Pasa a sys.exit un texto que diga qué corregir: sys.exit("...").'
        raise Failure("un mensaje por stderr", "se detuvo sin dar ninguno", hint) from None
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return "arrancó como si nada"


def mistakes(work: Work) -> None:
    """Paso 4: unos ajustes equivocados detienen el arranque con un mensaje"""
    outcomes = [_outcome(work, settings) for settings, _ in MISTAKES]
    problem = Failure if None in outcomes else Pending
    for (settings, hint), outcome in zip(MISTAKES, outcomes, strict=True):
        if outcome:
            case = f"con {settings.decode()}" if settings else "sin ajustes.json"
            raise problem(f"{case}, un sys.exit con un mensaje", outcome, hint)


def stdio(work: Work) -> None:
    """Paso 5: python mi_local.py arranca el servidor por stdio"""
    server = stdio_server(work, FILE, home=work.notes({"ajustes.json": _settings()}))
    hint = "Arranca el servidor que creaste con los ajustes: mcp.run()."
    expect("las herramientas", _tools(work, server), ["hora_actual"], hint)


STEPS: list[Step] = [module, switching, files, mistakes, stdio]
