"""El puente entero, con un cliente MCP de cada versión del protocolo."""

import json
import os
import subprocess
import threading
from contextlib import AsyncExitStack

import anyio
import pytest
from apoyo.comun import both_eras
from apoyo.puente import TOKEN, FakeBackend, reply, tool
from mcp import Client, MCPError
from mcp.client.stdio import stdio_client
from mcp.types import ToolListChangedNotification

from lecciones.comun.curso import IMPORT_ENV, command
from lecciones.comun.demo import call, stdio_server, text_of
from lecciones.puente import cliente_demo, server
from lecciones.puente.conexion import Backend


async def error_of(client, name, arguments=None):
    result = await client.call_tool(name, arguments)
    assert result.is_error
    return text_of(result)


async def check_replies(client, fake):
    for value in [None, "ñ 😀", [1, 2.5, None], {"a": {"b": None}}, 10**30]:
        fake.on_post = reply({"result": value, "ms": 3})
        result = await client.call_tool("eco")
        assert result.structured_content == json.loads(text_of(result))
        assert result.structured_content == {"result": value, "ms": 3}
    fake.on_post = reply({"result": "\ud83d"})
    assert "Unicode roto" in await error_of(client, "eco")
    fake.on_post = reply({"error": f"\ud83d {TOKEN}"}, 400)
    assert (await error_of(client, "eco")).endswith("Motivo: [token oculto]")
    fake.on_post = reply({"result": "x" * 9000})
    assert "pasa de 8 KiB" in await error_of(client, "eco")
    assert "--permitir" in await error_of(client, "borrar")
    fake.on_post = None


def connect_to(fake, mode, log):
    """Basta un proceso de verdad, y es el protocolo anterior el que depende de serve()."""
    if mode == "auto":
        backend = Backend(fake.url, token=TOKEN, max_kib=8)
        return server.create_server(backend, ["eco", "nueva", "rota"], poll_interval=0.02)
    options = ["--sondeo", "0.1", "--max-kib", "8", "--permitir", "eco,nueva,rota"]
    bridge = stdio_server("puente", fake.url, *options, env={"PUENTE_TOKEN": f"{TOKEN}\n"})
    return stdio_client(bridge, log)


@both_eras
@pytest.mark.anyio
async def test_the_bridge_starts_without_its_backend_and_follows_it(mode, tmp_path, capsys):
    notify, notices = anyio.create_memory_object_stream(10)

    async def on_message(message):
        if isinstance(message, ToolListChangedNotification):
            await notify.send(message)

    async def next_listing(client):
        with anyio.fail_after(60):
            await notices.receive()
        return {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}

    log = tmp_path / "stderr.txt"
    async with AsyncExitStack() as stack:
        stack.enter_context(notify)
        stack.enter_context(notices)
        fake = stack.enter_context(FakeBackend())
        fake.tools = [tool("eco"), tool("borrar"), tool("rota", type="array")]
        fake.stop()
        transport = connect_to(fake, mode, stack.enter_context(log.open("w", encoding="utf-8")))
        client = await stack.enter_async_context(
            Client(transport, mode=mode, message_handler=on_message)
        )
        assert client.server_capabilities.tools.list_changed
        if mode == "auto":
            await stack.enter_async_context(client.listen(tools_list_changed=True))

        with pytest.raises(MCPError, match="No se puede conectar"):
            await client.list_tools()
        fake.start()
        assert list(await next_listing(client)) == ["eco"]
        await check_replies(client, fake)

        new = tool("nueva", properties={"x": {"default": None}}, required=["x"])
        fake.tools = [*fake.tools, new]
        assert (await next_listing(client))["nueva"] == new["inputSchema"]
        assert await call(client, "nueva", x=1) == {"result": {"x": 1}}
        assert "falta x" in await error_of(client, "nueva")

    assert {request.headers["Authorization"] for request in fake.seen} == {f"Bearer {TOKEN}"}
    stderr = log.read_text(encoding="utf-8", errors="replace") + capsys.readouterr().err
    assert ("espera a un cliente" in stderr) == (mode == "legacy")
    assert "se omite la herramienta" in stderr
    assert "clave" not in stderr
    assert "Traceback" not in stderr


def test_the_bridge_exits_when_its_client_leaves_during_a_call():
    arrived, finished = threading.Event(), threading.Event()
    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "prueba", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "eco"}},
    ]
    with FakeBackend() as fake:
        fake.on_post = lambda handler: (arrived.set(), finished.wait(120))
        with subprocess.Popen(
            command("puente", fake.url, "--espera", "600"),
            env=os.environ | IMPORT_ENV | {"PUENTE_TOKEN": ""},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            encoding="utf-8",
        ) as bridge:
            try:
                for message in messages:
                    print(json.dumps({"jsonrpc": "2.0", **message}), file=bridge.stdin, flush=True)
                assert arrived.wait(60)
                bridge.stdin.close()
                assert bridge.wait(60) == 0
            finally:
                finished.set()


def test_the_demo_lists_your_own_backend_and_calls_nothing(monkeypatch, capfd):
    monkeypatch.setenv("PUENTE_TOKEN", TOKEN)
    with FakeBackend() as fake:
        fake.tools = [tool("suma", properties={"a": {}, "b": {}})]
        cliente_demo.main([fake.url])
    assert "suma(a, b): Prueba." in capfd.readouterr().out
    [request] = fake.seen
    assert (request.method, request.headers["Authorization"]) == ("GET", f"Bearer {TOKEN}")


@pytest.mark.parametrize("main", [server.main, cliente_demo.main])
def test_a_bad_url_or_certificate_file_ends_in_one_line(main, monkeypatch, tmp_path):
    with pytest.raises(SystemExit, match=r"\ALa URL no es válida.*\Z"):
        main(["no-es-una-url"])
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "no-existe.pem"))
    with FakeBackend() as fake, pytest.raises(SystemExit, match=r"\A.*SSL_CERT_FILE.*\Z"):
        main([fake.url.replace("http:", "https:")])
