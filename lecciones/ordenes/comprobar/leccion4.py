"""Los pasos de la lección 4. El docstring de cada uno es la línea que se muestra."""

import os
import secrets
import threading
import time
from itertools import pairwise

import httpx2
from mcp import MCPError
from mcp.types import METHOD_NOT_FOUND, PromptReference, ResourceTemplateReference

from lecciones.comun.servidor_temporal import accepts, free_port
from lecciones.ordenes.comprobar.charla import answer, ask, call, progress, refusal, text_of
from lecciones.ordenes.comprobar.programa import Start, execute
from lecciones.ordenes.comprobar.trabajo import ANCHOR, Failure, Pending, Step, Work, ensure, expect

NOTES = {"pan.md": "Pan con tomate", "pasta.md": "Pasta con tomate", "sopa.md": "Sopa de ajo"}
TEMPLATE = "nota://{nombre}"
# Lo que responde el SDK cuando oculta la excepción de un recurso.
HIDDEN = "Error creating resource from template nota://nada.md"
TOKEN = secrets.token_urlsafe()
BEFORE_MAIN = "Si ya lo escribiste, revisa su decorador, con paréntesis, y que vaya antes de run()."


def prepare(work: Work, token: str = TOKEN) -> Start:
    """Ejecuta mi_remoto.py hasta su run(), como si estuviera al lado de unas notas conocidas."""
    port = free_port()
    notes = work.notes({name: text.encode() for name, text in NOTES.items()})
    os.environ.update(MCP_PORT=str(port), MCP_TOKEN=token)
    _, starts = execute(work, "mi_remoto.py", home=notes.parent)
    hint = 'Termina el archivo con mcp.run(...), dentro de if __name__ == "__main__":'
    ensure(starts, "que mi_remoto.py arrancara el servidor", "terminó sin llamar a run()", hint)
    options = starts[0].options
    hint = 'Sin "streamable-http" como primer argumento, run() habla por stdio.'
    expect("el transporte", options["transport"], "streamable-http", hint)
    hint = "Lee el puerto de MCP_PORT, conviértelo con int() y pásalo a run() como port=."
    expect("el puerto que dice MCP_PORT", options.get("port"), port, hint)
    if (host := options.get("host", "127.0.0.1")) not in ("127.0.0.1", "localhost"):
        hint = "Con otra dirección, tus notas pueden quedar al alcance de toda tu red."
        raise Failure("host: '127.0.0.1'", repr(host), hint)
    hint = "Pasa stateless_http=True a run(), para que atienda cada petición por separado."
    expect("stateless_http", options.get("stateless_http", False), True, hint)
    return starts[0]


def serve(work: Work) -> str:
    """Lo arranca de verdad, en un hilo que termina con este proceso, y da su URL."""
    server, options = prepare(work)
    thread = threading.Thread(target=server.run, kwargs=options, daemon=True)
    thread.start()
    while not accepts(options["port"]):  # El plazo lo pone quien ejecuta los pasos.
        hint = "Revisa las opciones de run(). Ejecuta python mi_remoto.py para ver el error."
        ensure(thread.is_alive(), "que el servidor escuchara", "se cerró al arrancar", hint)
        time.sleep(0.01)
    return f"http://127.0.0.1:{options['port']}/mcp"


def status(work: Work, url: str, token: str = "") -> int:
    """El código HTTP con que responde a una petición suelta de tools/list."""
    headers = {b"Authorization": f"Bearer {token}".encode()} if token else {}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    with httpx2.Client(trust_env=False, timeout=work.seconds) as http:
        return http.post(url, json=message, headers=headers).status_code


def over_http(work: Work) -> None:
    """Paso 1: el servidor escucha por HTTP y busca en tus notas"""
    code = status(work, serve(work))  # Será 401 cuando pida el token, en el paso 6.
    hint = "Deja en run() solo las opciones de la página: la ruta debe ser /mcp."
    ensure(code in (200, 401), "que atendiera una petición en /mcp", f"HTTP {code}", hint)
    server = prepare(work).server
    reply = text_of(call(work, server, "buscar_notas", {"consulta": "ajo"}))
    ensure("carpeta de notas no existe" not in reply, "que encontrara tus notas", reply, ANCHOR)
    found = answer(work, server, "buscar_notas", {"consulta": "ajo"})
    hint = "Devuelve un dict[str, str], y busca notas/ a partir de Path(__file__)."
    expect("el nombre y el texto de cada nota", found, {"sopa.md": NOTES["sopa.md"]}, hint)
    refusal(work, server, "buscar_notas", {"consulta": "a"}, "Captura el NotesError.")


def resource(work: Work) -> None:
    """Paso 2: cada nota es un recurso"""
    server = prepare(work).server
    listed = ask(work, server, "list_resource_templates").resource_templates
    if TEMPLATE not in (templates := [each.uri_template for each in listed]):
        raise Pending(f"la plantilla {TEMPLATE}", f"el servidor ofrece {templates}", BEFORE_MAIN)
    reply = ask(work, server, "read_resource", "nota://pan.md")
    text = reply if isinstance(reply, MCPError) else reply.contents[0].text
    expect("el texto de nota://pan.md", text, NOTES["pan.md"], "Devuelve store.leer_nota(nombre).")
    reply = ask(work, server, "read_resource", "nota://nada.md")
    if not isinstance(reply, MCPError) or str(reply) == HIDDEN:
        hint = "Convierte el NotesError en un MCPError: ToolError solo sirve en las herramientas."
        got = str(reply) if isinstance(reply, MCPError) else f"el texto {reply.contents[0].text!r}"
        raise Failure("un error que dijera por qué no se lee nota://nada.md", got, hint)


def prompt(work: Work) -> None:
    """Paso 3: el prompt resumir lleva el texto de la nota"""
    server = prepare(work).server
    names = [each.name for each in ask(work, server, "list_prompts").prompts]
    if "resumir" not in names:
        raise Pending("el prompt resumir", f"el servidor ofrece {names}", BEFORE_MAIN)
    reply = ask(work, server, "get_prompt", "resumir", {"nombre": "sopa.md"})
    if NOTES["sopa.md"] not in str(reply):
        hint = "Su argumento se llama nombre. Pon {nota(nombre)} en el texto, con la f delante."
        got = reply if isinstance(reply, MCPError) else [each.content for each in reply.messages]
        raise Failure("un mensaje con el texto de sopa.md", str(got), hint)


def completion(work: Work) -> None:
    """Paso 4: el nombre de la nota se autocompleta"""
    server = prepare(work).server
    for ref in (ResourceTemplateReference(uri=TEMPLATE), PromptReference(name="resumir")):
        reply = ask(work, server, "complete", ref, {"name": "nombre", "value": "pa"})
        if isinstance(reply, MCPError) and reply.code == METHOD_NOT_FOUND:
            raise Pending("una función con @mcp.completion()", "todavía no está", BEFORE_MAIN)
        hint = "Debe ser async def, recibir tres argumentos y devolver Completion(values=...)."
        ensure(not isinstance(reply, MCPError), "una lista de nombres", str(reply), hint)
        hint = "Da los que empiezan por argument.value, tanto para el recurso como para el prompt."
        expect("para «pa»", sorted(reply.completion.values), ["pan.md", "pasta.md"], hint)


def reporting(work: Work) -> None:
    """Paso 5: buscar_notas avisa de su progreso"""
    server, options = prepare(work)
    notices = progress(work, server, "buscar_notas", {"consulta": "tomate"})
    expected = "un aviso por cada nota leída"
    if not notices:
        raise Pending(expected, "ningún aviso", "Llama a ctx.report_progress tras leer cada nota.")
    grows = len(notices) > 1 and all(a < b for (a, _), (b, _) in pairwise(notices))
    if not grows or any(total is not None and done > total for done, total in notices):
        hint = "Avisa tras leer cada nota: primero cuántas llevas, y después cuántas son."
        raise Failure("con dos notas, avisos que crecen, como (1, 2) y (2, 2)", str(notices), hint)
    hint = "Quita json_response de run(): con él, los avisos no viajan por HTTP."
    expect("json_response", options.get("json_response", False), False, hint)


def guarding(work: Work) -> None:
    """Paso 6: solo entra quien trae el token"""
    url = serve(work)
    if status(work, url) != 401:
        hint = "Pasa auth= y token_verifier= al crear el MCPServer."
        raise Pending("HTTP 401 para quien no trae el token", "lo dejó entrar", hint)
    hint = "verify_token es async def, y devuelve un AccessToken si recibe el valor de MCP_TOKEN."
    expect("con el token correcto, HTTP", status(work, url, TOKEN), 200, hint)
    hint = "Compara los dos tokens enteros, con encode(), y devuelve None si no son iguales."
    for wrong in (TOKEN[:-1], f"{TOKEN}x", "contraseña"):
        expect("con otro token, HTTP", status(work, url, wrong), 401, hint)
    try:
        prepare(work, token="")
    except SystemExit:
        return
    hint = "Si TOKEN está vacío, sal con sys.exit() y un mensaje antes de llamar a run()."
    raise Failure("que no arrancara sin MCP_TOKEN", "arrancó", hint)


STEPS: list[Step] = [over_http, resource, prompt, completion, reporting, guarding]
