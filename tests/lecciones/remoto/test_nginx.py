"""Llamadas en curso y servidores que se paran, también tras un nginx con nuestra configuración."""

import asyncio
import queue
import shutil
import socket
import ssl
import sys
from contextlib import ExitStack

import httpx2
import pytest
from apoyo.aprendiz import free_port, wait_for_port
from apoyo.comun import REPO, both_eras, copy_lesson_1
from apoyo.lanzador import start
from apoyo.paginas import PAGES, blocks, write_block
from apoyo.remoto import LIST_TOOLS, TOKEN, certificate_or_skip, connect, nginx, serving, url_of
from mcp.server.mcpserver import Context

from lecciones.comun.demo import call
from lecciones.remoto.server import create_server

NAME = "notas.example.com"
needs_nginx = pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("nginx"), reason="hace falta nginx para Linux"
)
pytestmark = pytest.mark.filterwarnings("ignore:The logging capability")
cancelled = queue.Queue()


def named_server(name):
    """El servidor de la lección, con una herramienta que dice quién es y otra que no termina."""
    server = create_server()
    server.add_tool(lambda: name, "quien")

    @server.tool()
    async def esperar(marca: str, ctx: Context) -> None:
        await ctx.info("registro")
        await ctx.report_progress(1, 2, "progreso")
        try:
            await asyncio.Event().wait()
        except asyncio.CancelledError:
            cancelled.put(marca)
            raise

    return serving(server, MCP_PUBLIC_HOSTS=NAME)


@pytest.fixture(scope="module")
def direct():
    with named_server("uno") as port:
        yield port


@pytest.fixture(scope="module")
def proxied(direct, tmp_path_factory):
    with nginx(tmp_path_factory.mktemp("nginx"), direct, direct) as port:
        yield port


@pytest.fixture(params=["direct", pytest.param("proxied", marks=needs_nginx)])
def url(request):
    return url_of(request.getfixturevalue(request.param))


async def who_answers(client):
    return {(await client.call_tool("quien")).content[0].text for _ in range(4)}


@both_eras
@pytest.mark.anyio
async def test_notices_arrive_during_a_call_and_leaving_cancels_it(url, mode):
    notices = asyncio.Queue()

    async def on_progress(done, total, message):
        notices.put_nowait(message)

    async def on_log(params):
        notices.put_nowait(params.data)

    async with connect(url, mode, logging_callback=on_log, log_level="info") as client:
        waiting = client.call_tool("esperar", {"marca": url + mode}, progress_callback=on_progress)
        task = asyncio.create_task(waiting)
        seen = {await asyncio.wait_for(notices.get(), 30) for _ in range(2)}
        assert task.cancel(), "la llamada ya había terminado"
    assert seen == {"registro", "progreso"}
    assert await asyncio.to_thread(cancelled.get, timeout=30) == url + mode


@needs_nginx
def test_nginx_closes_a_request_that_never_ends_and_python_never_sees_it(tmp_path):
    head = b"POST /mcp HTTP/1.1\r\nHost: localhost\r\n"
    hurry = {f"{part}_timeout 10s": f"{part}_timeout 100ms" for part in ("header", "body")}
    with socket.create_server(("127.0.0.1", 0)) as python, ExitStack() as stack:
        behind = python.getsockname()[1]
        port = stack.enter_context(nginx(tmp_path, behind, behind, changes=hurry))
        for unfinished in (b"", head, head + b"Content-Length: 9\r\n\r\n{"):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", port), 30))
            client.sendall(unfinished)
            assert client.recv(1) == b""
        python.setblocking(False)
        with pytest.raises(BlockingIOError):
            python.accept()


@needs_nginx
def test_nginx_limits_the_requests_of_one_address(direct, tmp_path):
    head = b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\nExpect: 100-continue"
    statuses = []
    with ExitStack() as stack:
        port = stack.enter_context(nginx(tmp_path, direct, direct))
        for _ in range(101):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", port), 30))
            client.sendall(head + b"\r\n\r\n")
            statuses.append(int(client.recv(100).split()[1]))
    assert statuses == [100] * 100 + [429]


@needs_nginx
@pytest.mark.anyio
async def test_a_large_request_crosses_nginx(proxied):
    async with connect(url_of(proxied), "auto") as client:
        assert await call(client, "add", a=1, b=2, _relleno="x" * 2_000_000) == {"result": 3}


@needs_nginx
@pytest.mark.anyio
async def test_a_request_dropped_by_one_process_goes_to_the_other(direct, tmp_path):
    dropped = []

    async def drop(reader, writer):
        dropped.append(await reader.read(4))
        writer.close()

    async with await asyncio.start_server(drop, "127.0.0.1", 0) as dying:
        with nginx(tmp_path, dying.sockets[0].getsockname()[1], direct) as port:
            async with connect(url_of(port), "legacy") as client:
                assert await who_answers(client) == {"uno"}
    assert b"POST" in dropped


@needs_nginx
def test_the_tls_block_serves_only_its_name(direct, tmp_path):
    certificate = certificate_or_skip(tmp_path, NAME)
    trust = ssl.create_default_context(cafile=certificate[0])
    with (
        nginx(tmp_path, direct, direct, certificate) as port,
        httpx2.Client(verify=trust, trust_env=False, timeout=60) as http,
    ):
        for host, token, status in [
            (NAME, TOKEN, 200),
            (NAME, "x", 401),
            ("localhost", TOKEN, 421),
        ]:
            response = http.post(
                f"https://127.0.0.1:{port}/mcp",
                json=LIST_TOOLS,
                headers={"Host": host, "Authorization": f"Bearer {token}"},
                extensions={"sni_hostname": NAME},
            )
            assert response.status_code == status
        # Esta ruta también cruza nginx, que por sí solo respondería 404.
        metadata = f"https://127.0.0.1:{port}/.well-known/oauth-protected-resource/mcp"
        response = http.get(metadata, headers={"Host": NAME}, extensions={"sni_hostname": NAME})
        assert response.status_code == 401


@needs_nginx
@pytest.mark.anyio
async def test_calls_go_on_when_one_process_stops(direct, tmp_path):
    with ExitStack() as leaving:
        second = leaving.enter_context(named_server("dos"))
        with nginx(tmp_path, direct, second) as port:
            async with connect(url_of(port), "auto") as new, connect(url_of(port), "legacy") as old:
                for client in (new, old):
                    assert await who_answers(client) == {"uno", "dos"}
                leaving.close()
                for client in (new, old):
                    assert await who_answers(client) == {"uno"}


@needs_nginx
@pytest.mark.parametrize("public_name", [False, True])
def test_the_learners_server_works_behind_it(tmp_path, public_name):
    folder = copy_lesson_1(tmp_path / "mis-notas")
    shutil.copy(REPO / "lecciones/remoto/minimo.py", folder / "mi_remoto.py")
    if public_name:
        section = PAGES["docs/04-remoto.md"].split("## Dale un nombre público")[1]
        for block in blocks(section, "cambio"):
            write_block(block, folder)
    behind = free_port()
    env = {"MCP_PORT": str(behind), "MCP_TOKEN": TOKEN, "MCP_PUBLIC_HOSTS": NAME}
    headers = {"Authorization": f"Bearer {TOKEN}", "Accept": "application/json, text/event-stream"}
    with start([sys.executable, "mi_remoto.py"], cwd=folder, env=env) as program:
        wait_for_port(program, behind)
        with nginx(tmp_path, behind, behind) as port, httpx2.Client(trust_env=False) as http:
            statuses = [
                http.post(url_of(port), json=LIST_TOOLS, headers=headers | host).status_code
                for host in ({}, {"Host": NAME}, {"Host": "otro.example"})
            ]
    assert statuses == [200, 200 if public_name else 421, 421]
