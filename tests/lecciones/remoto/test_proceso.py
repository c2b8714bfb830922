"""Lo que el servidor escribe en stderr. Las pruebas comparten un proceso, y la última lo para."""

import os
import signal
import socket
import sys
import time
from contextlib import ExitStack
from types import SimpleNamespace

import httpx2
import pytest
from apoyo.aprendiz import free_port, wait_for_port
from apoyo.lanzador import start
from apoyo.remoto import LIST_TOOLS, TOKEN, connect, url_of
from mcp import MCPError

from lecciones.comun.ajustes_http import read_settings
from lecciones.comun.curso import IMPORT_ENV

BEARER = {"Authorization": f"Bearer {TOKEN}"}
IMPATIENT_SERVER = """
from lecciones import __main__
from lecciones.comun import servir_http

servir_http.SHUTDOWN_SECONDS = 0.1
__main__.main()
"""


@pytest.fixture(scope="module")
def server():
    port = free_port()
    env = {"MCP_HOST": "", "MCP_PORT": str(port), "MCP_TOKEN": TOKEN}
    argv = [sys.executable, "-c", IMPATIENT_SERVER, "remoto"]
    with start(argv, env=IMPORT_ENV | env) as program:
        wait_for_port(program, port)
        yield SimpleNamespace(port=port, url=url_of(port), program=program, log=program.streams[2])


@pytest.fixture
def http():
    with httpx2.Client(trust_env=False, timeout=60) as http:
        yield http


def test_the_token_is_never_logged(server, http):
    http.post(server.url, json=LIST_TOOLS, headers={"Authorization": f"Bearer {TOKEN}x"})
    http.post(server.url, params={"token": TOKEN}, content=b"{", headers=BEARER)
    http.post(server.url, json=LIST_TOOLS, headers=BEARER | {"Host": "ultimo.example"})
    written = server.log.read_bytes()
    assert b"con token" in written
    assert b"ultimo.example" in written
    assert TOKEN.encode() not in written
    assert TOKEN not in repr(read_settings({"MCP_TOKEN": TOKEN}))


@pytest.mark.skipif(sys.platform != "linux", reason="solo Linux cambia el límite de otro proceso")
def test_running_out_of_descriptors_writes_one_line_and_the_server_recovers(server, http):
    import resource

    before = server.log.read_bytes()
    resource.prlimit(server.program.process.pid, resource.RLIMIT_NOFILE, (40, 40))
    with ExitStack() as connections:
        for _ in range(40):
            connections.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        for _ in range(3000):
            if server.log.read_bytes() != before:
                break
            time.sleep(0.01)
    assert http.post(server.url, json=LIST_TOOLS, headers=BEARER).status_code == 200
    [line] = server.log.read_bytes().removeprefix(before).splitlines()
    assert line.startswith(b"Aviso: el sistema no deja abrir")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows no envía Ctrl+C a un solo proceso")
@pytest.mark.anyio
async def test_ctrl_c_during_a_call_prints_no_traceback(server):
    async def interrupt(done, total, message):
        if done == 1:
            os.kill(server.program.process.pid, signal.SIGINT)

    before = server.log.read_bytes()
    async with connect(server.url, "auto") as client:
        with pytest.raises(MCPError):
            await client.call_tool("long_task", {"steps": 100}, progress_callback=interrupt)
    server.program.wait()
    assert server.log.read_bytes() == before
