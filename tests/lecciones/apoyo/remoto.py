"""Lo que comparten las pruebas de la lección 4."""

import re
import shutil
import socket
import sys
import threading
from contextlib import contextmanager

import pytest
from mcp import Client
from mcp.client.oauth import BearerAuth

from apoyo.comun import REPO, run
from lecciones.comun.ajustes_http import read_settings
from lecciones.comun.servidor_temporal import free_port, listening
from lecciones.comun.servir_http import create_runner

TOKEN = "token-de-las-pruebas"
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def url_of(port):
    return f"http://127.0.0.1:{port}/mcp"


def connect(url, mode, **options):
    return Client(url, mode=mode, auth=BearerAuth(TOKEN), **options)


@contextmanager
def in_thread(runner):
    """Pone en marcha un uvicorn en 127.0.0.1 y da su puerto. Otro proceso costaría un segundo."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=runner.run, args=[[listener]], daemon=True)
        port = listener.getsockname()[1]
        thread.start()
        try:
            yield port
        finally:
            runner.should_exit = True
            thread.join(60)


def serving(server, **variables):
    """Sirve un MCPServer como lo hace serve_http, con token."""
    return in_thread(create_runner(server, read_settings({"MCP_TOKEN": TOKEN, **variables})))


@contextmanager
def nginx(folder, first, second, certificate=None, changes=None):
    """Arranca nginx.conf con otros puertos. Con un certificado, activa su bloque de TLS."""
    port = free_port()
    text = (REPO / "lecciones/remoto/nginx.conf").read_text(encoding="utf-8")
    changes = {":8001;": f":{first};", ":8002;": f":{second};", **(changes or {})}
    changes[":8080;"] = f":{free_port() if certificate else port};"
    if certificate:
        text = re.sub(r"(?m)^    #(?! \S)", "    ", text)
        changes["listen 443"] = f"listen 127.0.0.1:{port}"
        changes["/etc/ssl/notas/fullchain.pem"] = f'"{certificate[0]}"'
        changes["/etc/ssl/notas/privkey.pem"] = f'"{certificate[1]}"'
    for old, new in changes.items():
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    (folder / "nginx.conf").write_text(text, encoding="utf-8")
    with listening(["nginx", "-p", str(folder), "-c", str(folder / "nginx.conf")], port):
        yield port


def certificate_or_skip(folder, name):
    """Crea un certificado autofirmado para `name`. Da su archivo y el de su clave."""
    if sys.platform == "win32" or not shutil.which("openssl"):
        pytest.skip("hace falta el openssl de un sistema Unix para crear un certificado")
    certificate, key = folder / "certificado.pem", folder / "clave.pem"
    options = f"-x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN={name}"
    files = ["-out", certificate, "-keyout", key]
    made = run(
        ["openssl", "req", *options.split(), "-addext", f"subjectAltName=DNS:{name}", *files]
    )
    assert made.returncode == 0, made.stderr
    return certificate, key
