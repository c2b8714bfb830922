"""Cada forma de fallar de un backend, por HTTP de verdad."""

import gzip
import json
import time

import anyio
import pytest
from apoyo.puente import TOKEN, FakeBackend, reply

from lecciones.puente.conexion import Backend
from lecciones.puente.contrato import BridgeError
from lecciones.puente.origen import Source

pytestmark = pytest.mark.anyio

PLAIN = {"Content-Type": "text/plain"}
MAYBE = "pudo ejecutarse"


@pytest.fixture(scope="module")
def shared():
    with FakeBackend() as fake:
        yield fake, Backend(fake.url, token=TOKEN, max_kib=64)


@pytest.fixture
def fake(shared):
    fake, _ = shared
    fake.on_get = fake.on_post = None
    fake.seen.clear()
    return fake


@pytest.fixture
def backend(shared):
    return shared[1]


async def failure(call):
    with pytest.raises(BridgeError) as caught:
        await call
    return str(caught.value)


def raw(data):
    return lambda handler: handler.wfile.write(data)


async def test_a_call_posts_its_arguments_as_json_with_the_token(fake, backend):
    arguments = {"texto": "ñ 😀", "nada": None}
    assert await backend.call_tool("eco", arguments) == {"result": arguments}
    [request] = fake.seen
    assert (request.method, request.path) == ("POST", "/tools/eco")
    assert request.headers["Content-Type"] == "application/json"
    assert request.headers["Authorization"] == f"Bearer {TOKEN}"


@pytest.mark.parametrize("prefix", ["/api/v1", "/api/v1/"])
async def test_a_url_keeps_its_path_and_sends_no_token_unless_given(fake, prefix):
    assert await Backend(fake.url + prefix).call_tool("a.b-c_D", {}) == {"result": {}}
    assert fake.posts == ["/api/v1/tools/a.b-c_D"]
    assert "Authorization" not in fake.seen[0].headers


@pytest.mark.parametrize(
    "name", ["", ".", "..", "../x", "a/b", "a\\b", "a?b", "a#b", "%2e%2e", "a;b", "a\n", "a" * 129]
)
async def test_a_name_cannot_change_the_path(fake, backend, name):
    assert "Nombre no válido" in await failure(backend.call_tool(name, {}))
    assert fake.seen == []


DATE = "Wed, 30 Dec 2026 07:28:00 GMT"
GZIP = {"Content-Encoding": "gzip"}
FAILURES = {
    "400": (reply({"error": "falta el año"}, 400), "(HTTP 400). Motivo: falta el año", False),
    "400-texto": (reply("mal año".encode(), 400, PLAIN), "Motivo: mal año", False),
    "401": (reply(b"", 401), "(HTTP 401). Revisa PUENTE_TOKEN", False),
    "404": (reply({"detail": "sin pedido"}, 404), "(HTTP 404). Motivo: sin pedido", False),
    "404-texto": (reply(b"sin pedido", 404, PLAIN), "(HTTP 404). Motivo: sin pedido", False),
    "404-message": (reply({"error": "Not Found", "message": "sin id"}, 404), "sin id", False),
    "404-de-serie": (reply({"detail": "Not Found"}, 404), "la URL, que va sin /tools", False),
    "405": (reply(b"", 405), "la URL, que va sin /tools", False),
    "422": (reply({"detail": [{"loc": "x"}]}, 422), 'Motivo: [{"loc": "x"}]', False),
    "429": (reply(b"", 429, {"Retry-After": "17"}), "(HTTP 429). Espera 17 s antes", False),
    "429-fecha": (reply(b"", 429, {"Retry-After": DATE}), f"Espera hasta {DATE}", False),
    "429-sin-plazo": (reply(b"", 429), "Espera antes de repetir", False),
    "503-con-plazo": (reply(b"", 503, {"Retry-After": "120"}), "Espera 120 s", True),
    "500": (reply(b"Traceback", 500, PLAIN), "falló (HTTP 500). Mira su registro. La herr", True),
    "503-enorme": (reply(b"<p>" * 30_000, 503), "falló (HTTP 503)", True),
    "html": (reply(b"<html>"), "no es JSON", True),
    "latin-1": (reply('{"result": "ñ"}'.encode("latin-1")), "UTF-8", True),
    "sin-result": (reply({"error": "vaya"}), 'falta "result" en {"error": "vaya"}', True),
    "lista": (reply(["result"]), 'falta "result"', True),
    "nan": (reply(b'{"result": NaN}'), "NaN", True),
    "infinito": (reply(b'{"result": 1e999}'), "infinito", True),
    "medio-emoji": (reply({"result": {"\ud83d": 1}}), "Unicode roto", True),
    "anidada": (reply(b"[" * 99 + b"]" * 99), "64 niveles", True),
    "muy-anidada": (reply(b"[" * 9999 + b"]" * 9999), "no es JSON", True),
    "enorme": (reply({"result": "x" * 65_536}), "pasa de 64 KiB", True),
    "enorme-en-gzip": (reply(gzip.compress(b" " * 5_000_000), 200, GZIP), "pasa de 64 KiB", True),
    "gzip-roto": (reply(b"no es gzip", 200, GZIP), "respuesta rota", True),
    "cuelga": (raw(b""), "cortó la conexión", True),
    "a-medias": (reply(b"{", 200, {"Content-Length": "9"}), "cortó la conexión", True),
}


@pytest.mark.parametrize("case", FAILURES)
async def test_each_failure_has_its_own_error_and_the_post_is_never_retried(fake, backend, case):
    fake.on_post, words, may_have_run = FAILURES[case]
    message = await failure(backend.call_tool("eco", {}))
    assert words in message
    assert (MAYBE in message) == may_have_run
    assert fake.posts == ["/tools/eco"]


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
async def test_a_redirect_is_never_followed(fake, backend, status):
    fake.on_get = fake.on_post = reply(b"", status, {"Location": f"{fake.url}/otra?firma=1"})
    expected = f"redirige a «{fake.url}/otra» (HTTP {status})"
    assert expected in await failure(Source(backend).listing())
    assert expected in await failure(backend.call_tool("eco", {}))
    assert [request.path for request in fake.seen] == ["/tools", "/", "/openapi.json", "/tools/eco"]


@pytest.mark.parametrize("listing", [[], {}, {"tools": {}}, None])
async def test_a_listing_outside_the_contract_is_an_error(fake, backend, listing):
    fake.on_get = reply(listing)
    assert "no cumple el contrato" in await failure(Source(backend).listing())


@pytest.mark.parametrize("status", [200, 201, 202, 204])
async def test_an_empty_success_is_a_success(fake, backend, status):
    fake.on_post = reply(b"", status)
    assert await backend.call_tool("eco", {}) == {"result": None}


async def test_a_bom_and_a_reply_of_exactly_the_limit_are_fine(fake, backend):
    fake.on_post = reply('{"result": "ñ"}\r\n'.encode("utf-8-sig").ljust(64 * 1024))
    assert await backend.call_tool("eco", {}) == {"result": "ñ"}


async def test_the_timeout_covers_a_reply_that_trickles():
    def trickle(handler):
        reply(b"")(handler)
        for _ in range(3000):
            handler.wfile.write(b" ")
            time.sleep(0.01)

    with FakeBackend() as fake:
        fake.on_post = trickle
        message = await failure(Backend(fake.url, timeout=0.1).call_tool("eco", {}))
    assert "no respondió en 0.1 s" in message
    assert MAYBE in message


async def test_a_slow_call_does_not_block_another(fake, backend):
    def wait_for_both(handler):
        for _ in range(3000):
            if len(fake.posts) == 2:
                return reply({"result": "juntas"})(handler)
            time.sleep(0.01)
        return reply({"result": "sola"})(handler)

    async def call():
        assert await backend.call_tool("eco", {}) == {"result": "juntas"}

    fake.on_post = wait_for_both
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(call)
        tasks.start_soon(call)


async def test_the_next_call_works_after_a_restart(fake, backend):
    await backend.call_tool("eco", {})
    fake.stop()
    message = await failure(backend.call_tool("eco", {}))
    fake.start()
    assert f"No se puede conectar con el backend en {fake.url}" in message
    assert MAYBE not in message
    assert await backend.call_tool("eco", {"n": 2}) == {"result": {"n": 2}}


async def test_a_tls_failure_is_not_reported_as_a_backend_that_is_down(monkeypatch):
    def speak_plain_http(connection, *args):
        connection.recv(65_536)
        connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    monkeypatch.setenv("no_proxy", "*")
    with FakeBackend() as fake:
        fake._listener.RequestHandlerClass = speak_plain_http
        backend = Backend(fake.url.replace("http:", "https:"))
        assert "Falló el cifrado" in await failure(Source(backend).listing())


async def test_plain_http_ignores_the_proxy_of_the_environment(fake, monkeypatch):
    with FakeBackend() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "nadie.test")
        await Backend(fake.url, token=TOKEN).call_tool("eco", {})
    assert (proxy.seen, fake.posts) == ([], ["/tools/eco"])


ECHOES = {
    "resultado": reply({"result": {TOKEN: [f"Bearer {TOKEN}"]}}),
    "escapado": reply(json.dumps({"result": TOKEN}).replace("/", "\\/").encode()),
    "error": reply({"error": f"no vale {TOKEN}"}, 401),
    "texto": reply(TOKEN.encode(), 400, PLAIN),
    "en-el-corte": reply({"error": "x" * 490 + TOKEN}, 500),
    "redirección": reply(b"", 302, {"Location": f"/{TOKEN}"}),
    "espera": reply(b"", 429, {"Retry-After": TOKEN}),
    "no-es-http": raw(f"{TOKEN}\r\n\r\n".encode()),
}


@pytest.mark.parametrize("case", ECHOES)
async def test_a_token_that_the_backend_echoes_is_hidden(fake, backend, case):
    fake.on_post = ECHOES[case]
    try:
        shown = str(await backend.call_tool("eco", {}))
    except BridgeError as error:
        shown = str(error)
    assert "clave" not in shown
