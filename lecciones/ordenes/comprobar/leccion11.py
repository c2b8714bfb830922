"""Los pasos de la lección 11. El docstring de cada uno es la línea que se muestra."""

import builtins
import os
import symtable
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from starlette.testclient import TestClient

from lecciones.acceso.proveedor import LIST_TOOLS, samples, serving, sign
from lecciones.ordenes.comprobar.programa import execute
from lecciones.ordenes.comprobar.trabajo import Failure, Pending, Step, Work, ensure, expect

URL = "http://127.0.0.1:8011/mcp"
HINTS = {
    "Correcto": "Devuelve un AccessToken. Si ya lo haces, tu servidor escribe por qué lo rechaza.",
    "Con una firma falsa": "Pasa la clave del proveedor a jwt.decode, y quita verify_signature.",
    "Sin firma": 'Pasa tu lista de algoritmos, ["RS256", "ES256"], y quita verify_signature.',
    "Caducado": "Quita verify_exp de las opciones de jwt.decode.",
    "Para otro servidor": "Pasa audience=URL a jwt.decode, y quita verify_aud.",
    "De otro emisor": "Pasa issuer=ISSUER a jwt.decode.",
    "Sin caducidad": 'Pasa options={"require": ["exp"]} a jwt.decode.',
    "De otra persona": 'Lanza un error si claims["sub"] no está en USERS.',
    "De alguien con medio nombre": 'USERS tiene que ser una lista: añade .split(",").',
    "Sin el permiso": 'Pon required_scopes=["notas:leer"], y saca scopes del token.',
}


def _check_names(work: Work, module: ModuleType) -> None:
    """Un import olvidado no se notaría: except Exception lo convierte en un token rechazado."""
    source = work.require("mi_acceso.py").read_text(encoding="utf-8-sig")
    scopes = symtable.symtable(source, "mi_acceso.py", "exec").get_children()
    for scope in scopes:
        scopes += scope.get_children()
        used = [symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()]
        for name in used:
            exists = hasattr(module, name) or hasattr(builtins, name) or name.startswith("__")
            hint = f"Falta import {name} al principio del archivo, o su definición."
            ensure(exists, f"que existiera {name}", f"{scope.get_name()} lo usa, y no está", hint)


@contextmanager
def connect(work: Work) -> Iterator[tuple[TestClient, str]]:
    """Un cliente HTTP que habla en memoria con mi_acceso.py, y la URL de su proveedor."""
    with serving() as issuer:
        os.environ.update(MCP_PORT="8011", MCP_OAUTH_ISSUER=issuer, MCP_OAUTH_USERS="tu,yo")
        os.environ["no_proxy"] = "*"
        module, starts = execute(work, "mi_acceso.py")
        _check_names(work, module)
        hint = "Termina el archivo con el mcp.run(...) de la página, y lee el puerto de MCP_PORT."
        expect("el puerto de run()", [each.options.get("port") for each in starts], [8011], hint)
        app = starts[0].server.streamable_http_app(stateless_http=True)
        with TestClient(app) as http:
            yield http, issuer


def announcing(work: Work) -> None:
    """Paso 1: sin token, el servidor responde 401 y dice dónde conseguirlo"""
    with connect(work) as (http, issuer):
        code = http.post(URL, json=LIST_TOOLS).status_code
        reply = http.get("/.well-known/oauth-protected-resource/mcp")
    expect("sin token, HTTP", code, 401, "Pasa auth= y token_verifier= al crear el MCPServer.")
    expect("al pedir los metadatos, HTTP", reply.status_code, 200, "Pon resource_server_url=URL.")
    hint = "Lee ISSUER de MCP_OAUTH_ISSUER, y pásalo como texto: AnyHttpUrl le añade una barra."
    expect("el proveedor", reply.json()["authorization_servers"], [issuer], hint)


def _status(work: Work, http: TestClient, token: str) -> int:
    try:
        reply = http.post(URL, json=LIST_TOOLS, headers={"Authorization": f"Bearer {token}"})
    except Exception as error:  # Un cliente de verdad recibiría un HTTP 500.
        hint = "verify_token es async def, y captura cualquier error para devolver None."
        if "'coroutine'" in str(error):
            hint = "Falta un await delante de asyncio.to_thread."
        raise Failure("un HTTP 200, 401 o 403", f"HTTP 500, por {error!r}", hint) from None
    written = work.printed("stdout") + work.printed("stderr")
    hint = "Escribe el motivo del rechazo, pero no el token: quien lo leyera podría usarlo."
    ensure(token not in written, "que el token no saliera", "está en tu terminal", hint)
    return reply.status_code


def trying(title: str, *labels: str) -> Step:
    """Un paso que envía esas muestras. Si fallan todas, es que aún está por escribir."""

    def step(work: Work) -> None:
        with connect(work) as (http, issuer):
            tokens = samples(issuer, URL)
            tokens["De alguien con medio nombre"] = sign(issuer, URL, sub="y")
            codes = {label: _status(work, http, tokens[label]) for label in labels}
        if wrong := [label for label in labels if (codes[label] == 200) != (label == "Correcto")]:
            problem = Pending if len(wrong) == len(labels) else Failure
            expected = f"otra respuesta para el token «{wrong[0]}»"
            raise problem(expected, f"HTTP {codes[wrong[0]]}", HINTS[wrong[0]])

    step.__doc__ = title
    return step


STEPS: list[Step] = [
    announcing,
    trying("Paso 2: un token correcto entra", "Correcto"),
    trying("Paso 3: la firma es del proveedor", "Con una firma falsa", "Sin firma", "Caducado"),
    trying("Paso 4: el token es para ti", "Para otro servidor", "De otro emisor", "Sin caducidad"),
    trying(
        "Paso 5: solo entra quien tú digas",
        "De otra persona",
        "De alguien con medio nombre",
        "Sin el permiso",
    ),
]
