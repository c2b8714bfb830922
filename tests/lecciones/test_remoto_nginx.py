"""Llamadas en curso y procesos que se paran, también tras un nginx con nuestra configuración."""

import asyncio
import json
import re
import shutil
import signal
import ssl
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import httpx2
import pytest
from apoyo import REPO, both_eras
from apoyo_remoto import certificate_or_skip
from mcp import Client, MCPError
from mcp.client.oauth import BearerAuth

from lecciones.segundo_plano import free_port, listening, stop

TOKEN = "token-de-las-pruebas"
NAME = "notas.example.com"
needs_nginx = pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("nginx"), reason="hace falta nginx para Linux"
)
# El servidor de la lección, pero long_task se queda parada tras su primer aviso de progreso.
# Si el aviso llega, es que nadie lo ha retenido hasta el final de la respuesta.
STALLING_SERVER = """
import asyncio, contextlib
from lecciones import servir_http
from lecciones.remoto import server

async def report_and_stall(*args, report=server.Context.report_progress):
    await report(*args)
    await asyncio.Event().wait()

server.Context.report_progress = report_and_stall
servir_http.SHUTDOWN_SECONDS = 0.1
with contextlib.suppress(KeyboardInterrupt):
    server.main([])
"""


@contextmanager
def stalling_server(stderr=None):
    port = free_port()
    env = {"MCP_HOST": "", "MCP_PORT": str(port), "MCP_TOKEN": TOKEN, "MCP_PUBLIC_HOSTS": NAME}
    argv = [sys.executable, "-c", STALLING_SERVER]
    with listening(argv, port, env=env, stderr=stderr) as process:
        yield SimpleNamespace(port=port, process=process)


@pytest.fixture(scope="module")
def server():
    with stalling_server() as server:
        yield server


@contextmanager
def nginx(folder, first, second, certificate=None):
    """Arranca nginx.conf con otros puertos. Con un certificado, activa su bloque de TLS."""
    port = free_port()
    text = (REPO / "lecciones/remoto/nginx.conf").read_text(encoding="utf-8")
    changes = {":8001": f":{first.port}", ":8002": f":{second.port}", ":8080": f":{port}"}
    if certificate:
        text = re.sub(r"(?m)^    #(?! \S)", "    ", text)
        changes[":8080"] = f":{free_port()}"
        changes["listen 443"] = f"listen 127.0.0.1:{port}"
        changes["/etc/ssl/notas/fullchain.pem"] = f'"{certificate[0]}"'
        changes["/etc/ssl/notas/privkey.pem"] = f'"{certificate[1]}"'
    for old, new in changes.items():
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    (folder / "nginx.conf").write_text(text, encoding="utf-8")
    with listening(["nginx", "-p", str(folder), "-c", str(folder / "nginx.conf")], port):
        yield port


def connect(port, mode, **options):
    return Client(f"http://127.0.0.1:{port}/mcp", mode=mode, auth=BearerAuth(TOKEN), **options)


async def first_notices(port, mode):
    notices = asyncio.Queue()

    async def on_progress(done, total, message):
        notices.put_nowait(message)

    async def on_log(params):
        notices.put_nowait(params.data)

    async with connect(port, mode, logging_callback=on_log, log_level="info") as client:
        call = client.call_tool("long_task", {"steps": 2}, progress_callback=on_progress)
        task = asyncio.create_task(call)
        seen = {await asyncio.wait_for(notices.get(), 30) for _ in range(2)}
        assert task.cancel(), "la llamada ya había terminado"
    return seen


async def answering_pids(client):
    pids = set()
    for _ in range(4):
        [config] = (await client.read_resource("config://app")).contents
        pids.add(json.loads(config.text)["pid"])
    return pids


@both_eras
@pytest.mark.anyio
async def test_progress_arrives_while_the_task_runs(server, mode):
    assert await first_notices(server.port, mode) == {"Empieza el paso 1", "Paso 1 de 2"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows no envía Ctrl+C a un solo proceso")
@pytest.mark.anyio
async def test_ctrl_c_during_a_call_prints_no_traceback():
    with stalling_server(subprocess.PIPE) as server:

        async def interrupt(done, total, message):
            server.process.send_signal(signal.SIGINT)

        async with connect(server.port, "auto") as client:
            with pytest.raises(MCPError):
                await client.call_tool("long_task", {"steps": 2}, progress_callback=interrupt)
        [line] = server.process.communicate(timeout=30)[1].splitlines()
    assert line.startswith(b"Servidor listo")


@needs_nginx
@both_eras
@pytest.mark.anyio
async def test_progress_crosses_nginx_as_it_happens(server, mode, tmp_path):
    with nginx(tmp_path, server, server) as port:
        assert await first_notices(port, mode) == {"Empieza el paso 1", "Paso 1 de 2"}


@needs_nginx
@pytest.mark.anyio
async def test_a_large_request_crosses_nginx(server, tmp_path):
    with nginx(tmp_path, server, server) as port:
        async with connect(port, "auto") as client:
            result = await client.call_tool("add", {"a": 1, "b": 2, "relleno": "x" * 2_000_000})
    assert result.structured_content == {"result": 3}


@needs_nginx
@pytest.mark.anyio
async def test_a_request_dropped_by_one_process_goes_to_the_other(server, tmp_path):
    dropped = []

    async def drop(reader, writer):
        dropped.append(await reader.read(4))
        writer.close()

    async with await asyncio.start_server(drop, "127.0.0.1", 0) as listener:
        dying = SimpleNamespace(port=listener.sockets[0].getsockname()[1])
        with nginx(tmp_path, dying, server) as port:
            async with connect(port, "legacy") as client:
                assert await answering_pids(client) == {server.process.pid}
    assert b"POST" in dropped


@needs_nginx
def test_the_tls_block_serves_only_its_name(server, tmp_path):
    certificate = certificate_or_skip(tmp_path, NAME)
    trust = ssl.create_default_context(cafile=certificate[0])
    with (
        nginx(tmp_path, server, server, certificate) as port,
        httpx2.Client(verify=trust, trust_env=False, timeout=60) as http,
    ):
        for host, token, status in [
            (NAME, TOKEN, 200),
            (NAME, "x", 401),
            ("localhost", TOKEN, 421),
        ]:
            response = http.post(
                f"https://127.0.0.1:{port}/mcp",
                json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
                headers={"Host": host, "Authorization": f"Bearer {token}"},
                extensions={"sni_hostname": NAME},
            )
            assert response.status_code == status


@needs_nginx
@pytest.mark.anyio
async def test_calls_go_on_when_one_process_stops(server, tmp_path):
    with stalling_server() as leaving, nginx(tmp_path, server, leaving) as port:
        async with connect(port, "auto") as new, connect(port, "legacy") as old:
            for client in (new, old):
                assert await answering_pids(client) == {server.process.pid, leaving.process.pid}
            stop(leaving.process, leaving.port)
            for client in (new, old):
                assert await answering_pids(client) == {server.process.pid}
