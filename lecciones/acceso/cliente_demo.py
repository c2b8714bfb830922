"""Protege la bóveda con OAuth, inicia sesión y prueba un token con cada defecto."""

import os
import subprocess

import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth

from lecciones.acceso.proveedor import LIST_TOOLS, samples, serving
from lecciones.comun.consola import Parser, exit_on
from lecciones.comun.curso import LESSON_1
from lecciones.comun.demo import HTTP_SECONDS, DemoError, call, run_demo
from lecciones.comun.servidor_temporal import StartError, http_lesson
from lecciones.comun.sustituto import keep_serving


async def demo(issuer: str, url: str) -> None:
    """Entra sin token, inicia sesión y prueba cada muestra."""
    async with httpx2.AsyncClient(follow_redirects=True, timeout=HTTP_SECONDS) as http:
        refusal = await http.post(url, json=LIST_TOOLS)
        print(f"Sin token: HTTP {refusal.status_code}, {refusal.headers['WWW-Authenticate']}")
        async with Client(url, auth=BrowserAuth("Demo", open_url=http.get)) as client:
            notes = (await call(client, "listar_notas"))["notas"]
            print("Tras iniciar sesión:", ", ".join(note["nombre"] for note in notes))
        for label, token in samples(issuer, url).items():
            headers = {"Authorization": f"Bearer {token}"}
            response = await http.post(url, json=LIST_TOOLS, headers=headers)
            print(f"{label}: HTTP {response.status_code}")
            if response.is_success != (label == "Correcto"):
                raise DemoError("debe entrar el token correcto, y ninguno más.")


def main(argv: list[str]) -> None:
    """Ejecuta la demo."""
    parser = Parser("demo acceso", "Inicia sesión en la bóveda, con un proveedor sustituto.")
    parser.add_argument("--proveedor", metavar="PUERTO", type=int, help="solo sirve el proveedor")
    port = parser.parse_args(argv).proveedor
    print("El proveedor es un sustituto: da un token a cualquiera, sin contraseña.", flush=True)
    if port is not None:
        keep_serving(serving(port), "El proveedor", port)
    os.environ["NO_PROXY"] = "*"  # Todo ocurre en esta máquina: un proxy no llegaría a ella.
    with exit_on(StartError), serving() as issuer:
        vault = ("boveda", str(LESSON_1 / "notas"), "--http")
        env = {"MCP_OAUTH_ISSUER": issuer, "MCP_OAUTH_USERS": "yo"}
        with http_lesson(*vault, env=env, stderr=subprocess.DEVNULL) as (url, _):
            run_demo(demo(issuer, url))
