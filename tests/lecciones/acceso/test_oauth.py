"""Qué tokens entran, qué se anota de los demás y qué pasa cuando el proveedor cambia o falla."""

import asyncio
import base64
import json
import random
import ssl
import threading
import time
from contextlib import asynccontextmanager, contextmanager

import httpx2
import jwt
import pytest
from apoyo.comun import both_eras
from apoyo.remoto import LIST_TOOLS, certificate_or_skip, in_thread, url_of
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from mcp import Client
from mcp.client.oauth import BearerAuth
from mcp.server import MCPServer
from mcp.server.auth.middleware.auth_context import get_access_token
from starlette.responses import Response

from lecciones.comun import oauth, proveedor
from lecciones.comun.servir_http import create_app, create_runner, read_settings
from lecciones.comun.sustituto import LocalServer, QuietHandler

pytestmark = pytest.mark.anyio

URL = "https://notas.example/mcp"
METADATA = "/.well-known/oauth-protected-resource/mcp"
OPENID = "/.well-known/openid-configuration"
FIRST, SECOND = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
SECRET = "un secreto de treinta y dos bytes o más"


def public(key, kid, algorithm="ES256", **more):
    key = key if algorithm == "HS256" else key.public_key()
    return jwt.get_algorithm_by_name(algorithm).to_jwk(key, as_dict=True) | {"kid": kid, **more}


def encoded(text):
    return base64.urlsafe_b64encode(text.encode()).rstrip(b"=").decode()


class Provider:
    """Un proveedor cuyas páginas cambia la prueba. No responde mientras `awake` esté apagado."""

    def __init__(self, url):
        self.url, self.asked, self.awake = url, [], threading.Event()
        self.awake.set()
        self.pages = {OPENID: {"issuer": url, "jwks_uri": f"{url}/claves"}}
        self.publish(public(FIRST, "1"))

    def publish(self, *keys):
        self.pages["/claves"] = {"keys": keys}

    def token(self, key=FIRST, kid="1", algorithm="ES256", **changes):
        claims = {"iss": self.url, "aud": URL, "sub": "yo", "scope": "openid notas:leer"}
        claims |= {"exp": time.time() + 3600, **changes}
        payload = json.dumps({name: value for name, value in claims.items() if value is not None})
        return jwt.api_jws.encode(payload.encode(), key, algorithm, {"kid": kid})

    def settings(self, **changes):
        variables = {"MCP_OAUTH_ISSUER": self.url, "MCP_OAUTH_USERS": "a|1, yo", "MCP_URL": URL}
        return read_settings(variables | changes)


@contextmanager
def running_provider(tls=None):
    class Handler(QuietHandler):
        def do_GET(self):
            provider.asked.append(self.path)
            provider.awake.wait(60)
            page = provider.pages.get(self.path)
            if isinstance(page, bytes):
                self.wfile.write(page)
            else:
                self.send_json(404 if page is None else 200, page)

    server = LocalServer(Handler)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    provider = Provider(f"https://localhost:{server.port}" if tls else server.url)
    with server:
        yield provider
        provider.awake.set()


@pytest.fixture
def provider():
    with running_provider() as provider:
        yield provider


def small_server():
    server = MCPServer("prueba", log_level="WARNING")
    server.add_tool(lambda: get_access_token().subject, "quien")

    @server.custom_route("/extra", ["GET"])
    async def extra(request):
        return Response("dentro")

    return server


@asynccontextmanager
async def connected(provider, **changes):
    """Un cliente HTTP en memoria. Su ruta /extra no necesita que el servidor haya arrancado."""
    transport = httpx2.ASGITransport(create_app(small_server(), provider.settings(**changes)))
    async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as http:
        yield http


@pytest.fixture
async def http(provider):
    async with connected(provider) as http:
        yield http


@pytest.fixture
def no_pause(monkeypatch):
    monkeypatch.setattr(proveedor, "PAUSE_SECONDS", 0)


async def status(http, token):
    headers = {"Authorization": f"Bearer {token}".encode()}
    return (await http.get("/extra", headers=headers)).status_code


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"sub": "a|1"},
        {"aud": ["https://otro.example", URL]},
        {"scope": ["notas:leer"]},
        {"scope": None, "scp": "notas:leer"},
        {"scope": "openid", "scp": ["notas:leer"]},
        {"client_id": 7, "jti": 8},
    ],
    ids=str,
)
async def test_a_good_token_gets_in_however_its_provider_writes_it(provider, http, changes, caplog):
    ahead = time.time() + 30  # El reloj del proveedor va un poco adelantado.
    assert await status(http, provider.token(iat=ahead, nbf=ahead, **changes)) == 200
    assert "rechazado" not in caplog.text


async def test_every_family_of_asymmetric_keys_works(provider, http):
    big = rsa.generate_private_key(65537, 2048)
    keys = {"RS256": big, "PS512": big, "EdDSA": ed25519.Ed25519PrivateKey.generate()}
    provider.publish({"kty": "desconocido"}, *(public(keys[name], name, name) for name in keys))
    for name, key in keys.items():
        assert await status(http, provider.token(key, name, name)) == 200


@pytest.mark.parametrize(
    ("changes", "code", "reason"),
    [
        ({"key": SECOND}, 401, "firma es falsa"),
        ({"kid": "otra"}, 401, "su clave"),
        ({"kid": "para cifrar"}, 401, "su clave"),
        ({"kid": "de otro algoritmo"}, 401, "su clave"),
        ({"kid": "simétrica"}, 401, "su clave"),
        ({"key": None, "algorithm": "none"}, 401, "asimétrica"),
        ({"key": SECRET, "algorithm": "HS256", "kid": "simétrica"}, 401, "asimétrica"),
        ({"iss": "http://127.0.0.1"}, 401, "MCP_OAUTH_ISSUER"),
        *[({"aud": other}, 401, "MCP_URL") for other in (f"{URL}2", URL[:-4], [f"{URL}/"], 7)],
        *[({name: None}, 401, "le falta iss, aud") for name in ("iss", "aud", "sub", "exp")],
        ({"exp": 0}, 401, "caducado"),
        *[({"exp": odd}, 401, "no es un número") for odd in ("9999999999", float("inf"), [])],
        ({"nbf": time.time() + 86400}, 401, "reloj"),
        *[({"sub": who}, 401, f"{who!r} no está") for who in ("visita", "YO", "", "y", "a\nb")],
        ({"sub": ["yo"]}, 401, "su sub no es un texto"),
        *[({"scope": less}, 403, "notas:leer") for less in (None, "", "notas:leer2", ["notas"])],
        *[({"scope": odd}, 403, "notas:leer") for odd in (7, {"notas:leer": False})],
    ],
)
async def test_a_flawed_token_is_refused_and_the_log_says_why_without_it(
    provider, http, caplog, changes, code, reason
):
    provider.publish(
        public(FIRST, "1"),
        public(FIRST, "para cifrar", use="enc"),
        public(FIRST, "de otro algoritmo", alg="ES384"),
        public(SECRET.encode(), "simétrica", "HS256"),
    )
    token = provider.token(**changes)
    assert await status(http, token) == code
    [line] = [record.message for record in caplog.records if record.name == oauth.__name__]
    assert reason in line and "\n" not in line
    assert not any(part in caplog.text for part in token.split(".") if part)


async def test_the_clock_margin_does_not_extend_a_token(provider, http):
    assert await status(http, provider.token(exp=time.time() - 1)) == 401


async def test_junk_is_a_401_and_does_not_flood_the_provider(provider, http, monkeypatch):
    monkeypatch.setattr(proveedor, "PAUSE_SECONDS", 3600)
    chance, good = random.Random(11), provider.token()
    junk = ["", "ñ", "..", "a.b.c", f"{encoded('[' * 5000)}.e30.", f"{encoded('[]')}.e30."]
    for field in ("alg", "kid", "crit", "b64"):
        for value in (None, 7, [], {}, [[]], False, "\ud800"):
            junk.append(f"{encoded(json.dumps({'alg': 'ES256', field: value}))}.e30.AAAA")
    junk += [provider.token(kid=f"inventada {number}") for number in range(50)]
    junk += [good[:cut] + good[cut + 1 :] for cut in chance.sample(range(len(good)), 50)]
    assert set(await asyncio.gather(*(status(http, token) for token in junk))) == {401}
    assert await status(http, provider.token(kid="otra más")) == 401
    assert await status(http, good) == 200
    assert provider.asked == [OPENID, "/claves"]


async def test_only_the_metadata_is_public(provider, http):
    for path in ("/mcp", "/extra", "/no-existe", f"{METADATA}/", f"{METADATA}/%2e%2e/extra"):
        for method in ("GET", "POST", "OPTIONS"):
            reply = await http.request(method, path, params={"access_token": provider.token()})
            assert reply.status_code == 401
    assert reply.headers["WWW-Authenticate"] == (
        f'Bearer resource_metadata="https://notas.example{METADATA}", scope="notas:leer"'
    )
    metadata = (await http.get(METADATA)).json()
    assert (metadata["resource"], metadata["authorization_servers"]) == (URL, [provider.url])


async def test_a_public_address_with_a_prefix_moves_the_metadata(provider):
    async with connected(provider, MCP_URL="https://Casa.example:443/notas/mcp") as http:
        url = (await http.get(METADATA.replace("/mcp", "/notas/mcp"))).json()["resource"]
        assert url == "https://casa.example/notas/mcp"
        assert await status(http, provider.token(aud=url)) == 200


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("/", OPENID),
        ("/realms/casa", f"/realms/casa{OPENID}"),
        ("/casa", "/.well-known/oauth-authorization-server/casa"),
        ("/casa", f"{OPENID}/casa"),
    ],
)
async def test_the_metadata_is_found_where_each_standard_puts_it(provider, path, page):
    provider.url += path
    metadata = provider.pages.pop(OPENID) | {"issuer": provider.url}
    provider.pages |= {f"{path}{OPENID}": b"HTTP/1.0 200 OK\r\n\r\n<html>", page: metadata}
    async with connected(provider) as http:
        assert await status(http, provider.token()) == 200


async def test_a_token_with_no_key_name_or_with_null_fields_gets_in(provider, http):
    claims = jwt.decode(provider.token(), options={"verify_signature": False})
    payload = json.dumps(claims | {"client_id": None, "jti": None}).encode()
    assert await status(http, jwt.api_jws.encode(payload, FIRST, "ES256")) == 200


async def test_the_owner_can_set_the_audience_and_the_scope_as_entra_needs(provider):
    entra = {"MCP_OAUTH_AUDIENCE": "1f0c-77", "MCP_OAUTH_SCOPE": "api://1f0c-77/leer"}
    async with connected(provider, **entra) as http:
        assert (await http.get(METADATA)).json()["scopes_supported"] == ["api://1f0c-77/leer"]
        assert await status(http, provider.token(aud="1f0c-77", scope=None, scp="leer")) == 200
        assert await status(http, provider.token(aud="1f0c-77")) == 403
        assert await status(http, provider.token(scp="leer")) == 401


async def test_an_issuer_may_write_its_default_port(monkeypatch):
    issuer = "https://id.example:443/casa"
    pages = {"issuer": issuer, "jwks_uri": f"{issuer}/claves", "keys": [public(FIRST, "1")]}
    in_memory = httpx2.MockTransport(lambda _: httpx2.Response(200, json=pages))
    provider = Provider(issuer)
    async with connected(provider) as http:
        real = httpx2.AsyncClient
        monkeypatch.setattr(httpx2, "AsyncClient", lambda **_: real(transport=in_memory))
        assert await status(http, provider.token()) == 200


async def test_a_new_key_under_the_same_name_costs_one_download(provider, http, monkeypatch):
    monkeypatch.setattr(proveedor, "PAUSE_SECONDS", 0)
    assert await status(http, provider.token()) == 200
    monkeypatch.setattr(proveedor, "PAUSE_SECONDS", 3600)
    provider.publish(public(SECOND, "1"))
    assert await status(http, provider.token(SECOND)) == 200
    assert {await status(http, provider.token()) for _ in range(5)} == {401}
    assert provider.asked.count("/claves") == 2


async def test_a_rotated_key_works_with_no_restart(provider, http, no_pause):
    assert await status(http, provider.token()) == 200
    provider.publish(public(SECOND, "2"))
    assert await status(http, provider.token(SECOND, "2")) == 200
    assert await status(http, provider.token()) == 401


@pytest.mark.parametrize("page", [OPENID, "/claves"])
@pytest.mark.parametrize("reply", [None, b"", b"HTTP/1.0 200 OK\r\n\r\n<html>", [], {"keys": [7]}])
async def test_known_keys_outlive_a_broken_provider(provider, http, no_pause, caplog, page, reply):
    assert await status(http, provider.token()) == 200
    provider.publish(public(SECOND, "2"))
    healthy, provider.pages[page] = provider.pages[page], reply
    assert await status(http, provider.token(SECOND, "2")) == 401
    assert "No llegan las claves" in caplog.text
    assert await status(http, provider.token()) == 200
    provider.pages[page] = healthy
    assert await status(http, provider.token(SECOND, "2")) == 200


async def test_a_failing_provider_is_not_flooded_either(provider, http, monkeypatch):
    monkeypatch.setattr(proveedor, "PAUSE_SECONDS", 3600)
    del provider.pages["/claves"]
    assert {await status(http, provider.token()) for _ in range(20)} == {401}
    assert provider.asked == [OPENID, "/claves"]


async def test_a_slow_provider_holds_up_only_the_unknown_key(provider, http, no_pause, monkeypatch):
    monkeypatch.setattr(proveedor, "MAX_SECONDS", 60)
    assert await status(http, provider.token()) == 200
    provider.awake.clear()
    provider.publish(public(FIRST, "1"), public(SECOND, "2"))
    waiting = asyncio.create_task(status(http, provider.token(SECOND, "2")))
    async with asyncio.timeout(30):
        while len(provider.asked) < 3:
            await asyncio.sleep(0.01)
        assert await status(http, provider.token()) == 200
    assert not waiting.done()
    provider.awake.set()
    assert await waiting == 200


async def test_a_silent_provider_is_given_up_on(provider, http, monkeypatch, caplog):
    monkeypatch.setattr(proveedor, "MAX_SECONDS", 0.05)
    provider.awake.clear()
    assert await status(http, provider.token()) == 401
    assert "TimeoutError" in caplog.text


async def test_metadata_that_names_another_issuer_or_drops_https_is_not_used(
    provider, http, no_pause, caplog
):
    good = provider.pages[OPENID]
    elsewhere = good["jwks_uri"].replace("127.0.0.1", "localhost")
    for change, reason in [
        ({"issuer": f"{provider.url}/"}, "Corrige MCP_OAUTH_ISSUER"),
        ({"jwks_uri": elsewhere}, "sin https"),
    ]:
        provider.pages[OPENID] = good | change
        assert await status(http, provider.token()) == 401
        assert reason in caplog.text
    assert "/claves" not in provider.asked


async def test_a_provider_on_loopback_is_not_reached_through_a_proxy(provider, http, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", provider.url)  # Como proxy, solo sabe responder 404.
    assert await status(http, provider.token()) == 200


async def test_the_certificate_of_the_provider_is_checked(tmp_path, no_pause, monkeypatch, caplog):
    certificate, key = certificate_or_skip(tmp_path, "localhost")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setenv("no_proxy", "*")
    with running_provider(tls) as provider:
        async with connected(provider) as http:
            assert await status(http, provider.token()) == 401
            assert "No llegan las claves" in caplog.text and not provider.asked
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
            assert await status(http, provider.token()) == 200


def test_a_withdrawn_key_stops_working_by_itself(provider, no_pause, monkeypatch):
    monkeypatch.setattr(proveedor, "REFRESH_SECONDS", 0.01)
    headers = {"Authorization": f"Bearer {provider.token()}"}
    with (
        in_thread(create_runner(small_server(), provider.settings())) as port,
        httpx2.Client(headers=headers, trust_env=False, timeout=60) as http,
    ):
        for host, code in (("notas.example", 200), ("otro.example", 421)):
            reply = http.post(url_of(port), json=LIST_TOOLS, headers={"Host": host})
            assert reply.status_code == code
        provider.publish()
        codes = (http.post(url_of(port), json=LIST_TOOLS).status_code for _ in range(2000))
        assert 401 in codes


@both_eras
async def test_a_tool_knows_who_calls(provider, mode):
    with in_thread(create_runner(small_server(), provider.settings())) as port:
        for who in ("yo", "a|1"):
            auth = BearerAuth(provider.token(sub=who))
            async with Client(url_of(port), mode=mode, auth=auth) as client:
                assert (await client.call_tool("quien")).content[0].text == who
