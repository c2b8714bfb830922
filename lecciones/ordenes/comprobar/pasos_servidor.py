"""Los pasos del servidor y de la demo. El docstring de cada uno es la línea que se muestra.

El SDK se importa dentro de cada paso: tarda un segundo, y un fallo del núcleo no lo necesita.
"""

import subprocess
import sys
from contextlib import chdir
from pathlib import Path

from lecciones.ordenes.comprobar.charla import answer, call, load, refusal, talk
from lecciones.ordenes.comprobar.trabajo import (
    ANCHOR,
    INDENTATION,
    Failure,
    Step,
    Work,
    expect,
    hint_for,
)

TOOLS = {"buscar_notas": ["consulta"], "leer_nota": ["nombre"], "listar_notas": []}
NOTES = {"a.md": b"uno", "b.md": b"dos"}


def _run(work: Work, script: str) -> str:
    """Ejecuta un archivo desde otra carpeta, sin darle nada por stdin, y devuelve su stdout."""
    ran = subprocess.run(
        [sys.executable, work.require(script)],
        cwd=work.scratch,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=work.seconds,
    )
    if ran.returncode:
        got = ran.stderr[-280:] or ran.stdout[-280:]
        raise Failure(f"que {script} terminara sin errores", got, hint_for(got))
    return ran.stdout


def imports(work: Work) -> None:
    """Paso 7: server.py se importa y crea el servidor"""
    from mcp.server import MCPServer

    with chdir(work.scratch):  # Para que anywhere note una ruta que se resuelve al importar.
        module = load(work, "server")
    for name, server in (("create_server()", module.create_server()), ("mcp", module.mcp)):
        if not isinstance(server, MCPServer):
            hint = f"create_server debe terminar con return server. {INDENTATION}"
            raise Failure(f"que {name} fuera un MCPServer", repr(server), hint)


def tools(work: Work) -> None:
    """Paso 7: ofrece tres herramientas de solo lectura"""
    offered = talk(work, work.module("server").mcp, lambda client: client.list_tools()).tools
    found = {tool.name: list(tool.input_schema.get("properties", {})) for tool in offered}
    hint = f"Cada una lleva @server.tool(...) y va dentro de create_server. {INDENTATION}"
    expect("las herramientas y sus argumentos", found, TOOLS, hint)
    for tool in offered:
        marks = tool.annotations
        expect(
            f"read_only_hint y open_world_hint de {tool.name}",
            marks and (marks.read_only_hint, marks.open_world_hint),
            (True, False),
            "Márcala como de solo lectura con annotations=READ_ONLY, que lleva esos dos valores.",
        )


def results(work: Work) -> None:
    """Paso 7: las herramientas responden, y sus errores llegan al modelo"""
    create_server = work.module("server").create_server
    server = create_server(work.notes(NOTES))
    hint = "Devuelve lo que da NotesStore(root), y anota el tipo: -> list[str] o -> str."
    for tool, arguments, wanted in [
        ("listar_notas", {}, list(NOTES)),
        ("buscar_notas", {"consulta": "dos"}, ["b.md"]),
        ("leer_nota", {"nombre": "a.md"}, "uno"),
    ]:
        expect(tool, answer(work, server, tool, arguments), {"result": wanted}, hint)

    server = create_server(work.notes({f"{number}.md": b"" for number in range(101)}))
    hint = "Deja pasar el mensaje del NotesError tal cual, con as_tool_error."
    for tool, arguments, saying in [
        ("leer_nota", {"nombre": "../secreto.md"}, "Nombre no válido"),
        ("leer_nota", {"nombre": "falta.md"}, "no existe"),
        ("buscar_notas", {"consulta": "x"}, "La consulta"),
        ("listar_notas", {}, "más de 100"),
    ]:
        text = refusal(work, server, tool, arguments, hint)
        if saying not in text or work.scratch.name in text:
            raise Failure(f"un error de {tool} que dijera «{saying}», sin rutas", text, hint)


def anywhere(work: Work) -> None:
    """Paso 7: encuentra tus notas aunque arranque en otra carpeta"""
    module = work.module("server")
    own = work.folder / "notas"
    with chdir(work.scratch):
        default = getattr(module, "NOTAS", None)
        if not isinstance(default, Path) or default.resolve() != own.resolve():
            raise Failure(f"que NOTAS fuera el Path {own}", repr(default), ANCHOR)
        found = call(work, module.mcp, "listar_notas", {}).structured_content
    wanted = work.module("notas_core").NotesStore(own).listar_notas()
    expect("tus notas", found, {"result": wanted}, ANCHOR)


def quiet(work: Work) -> None:
    """Paso 7: el servidor no escribe en stdout"""
    hint = "stdout es el canal del protocolo: añade file=sys.stderr a cada print de server.py."
    expect("en stdout", work.printed("stdout") + _run(work, "server.py"), "", hint)


def stdio(work: Work) -> None:
    """Paso 7: python server.py CARPETA sirve por stdio"""
    from mcp import MCPError, StdioServerParameters

    args = ["-B", str(work.require("server.py")), str(work.notes(NOTES))]
    process = StdioServerParameters(command=sys.executable, args=args)
    hint = 'Bajo if __name__ == "__main__", toma CARPETA de sys.argv y llama a run().'
    try:
        reply = talk(work, process, lambda client: client.call_tool("listar_notas", {}))
    except* (MCPError, TimeoutError):
        raise Failure("una respuesta", "el servidor terminó, o no respondió", hint) from None
    expect("las notas de CARPETA", reply.structured_content, {"result": list(NOTES)}, hint)


def demo(work: Work) -> None:
    """Paso 8: cliente_demo.py escribe sus tres líneas"""
    output = _run(work, "cliente_demo.py")
    store = work.module("notas_core").NotesStore(work.folder / "notas")
    values = {
        "listar_notas": store.listar_notas(),
        "buscar_notas": store.buscar_notas("permisos"),
        "leer_nota": store.leer_nota("python.md"),
    }
    wanted = [f"{tool}: { {'result': value} }" for tool, value in values.items()]
    hint = "Escribe el nombre de cada herramienta y su structured_content, y nada más."
    expect("las líneas", output.splitlines(), wanted, hint)


STEPS: list[Step] = [imports, tools, results, anywhere, quiet, stdio, demo]
