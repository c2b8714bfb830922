"""El token, Host y Origin, y los errores de arranque de cualquier servidor HTTP del curso."""

import hmac
import socket

import httpx2
import pytest
from apoyo.comun import assert_one_line_error, both_eras, run_cli
from apoyo.remoto import LIST_TOOLS, TOKEN, connect, serving, url_of
from mcp.server import MCPServer
from starlette.responses import Response

from lecciones.comun.ajustes_http import SettingsError, read_settings
from lecciones.comun.servidor_temporal import free_port
from lecciones.comun.servir_http import create_app, listen, serve_http
from lecciones.remoto.server import create_server

BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture(scope="module")
def url():
    """Con los ajustes de todas las direcciones, donde el SDK no comprobaría nada por sí solo."""
    with serving(create_server(), MCP_HOST="0.0.0.0", MCP_PUBLIC_HOSTS="Notas.example") as port:
        yield url_of(port)


@pytest.fixture(scope="module")
def http():
    accept = {"Accept": "application/json, text/event-stream"}
    with httpx2.Client(headers=accept, trust_env=False, timeout=60) as http:
        yield http


def test_the_defaults_are_local():
    settings = read_settings({})
    assert (settings.host, settings.port, settings.token) == ("127.0.0.1", 8000, "")


@pytest.mark.parametrize(
    ("given", "host"), [("localhost", "127.0.0.1"), ("::1", "[::1]"), (" 127.0.0.2 ", "127.0.0.2")]
)
def test_loopback_needs_no_token(given, host):
    assert read_settings({"MCP_HOST": given}).host == host


@pytest.mark.parametrize("token", [{}, {"MCP_TOKEN": ""}, {"MCP_TOKEN": " \r\n"}])
@pytest.mark.parametrize(
    "exposed",
    [
        {"MCP_HOST": "0.0.0.0"},
        {"MCP_HOST": "::"},
        {"MCP_HOST": "192.168.1.20"},
        {"MCP_PUBLIC_HOSTS": "notas.example"},
    ],
)
def test_an_exposed_server_refuses_to_start_without_a_token(exposed, token):
    with pytest.raises(SettingsError, match="hace falta MCP_TOKEN"):
        read_settings(exposed | token)
    assert read_settings(exposed | {"MCP_TOKEN": TOKEN}).token == TOKEN


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        *[("MCP_PORT", port) for port in ("ocho", "0", "65536", "-1", "80.5", "²", "9" * 5000)],
        *[("MCP_HOST", host) for host in ("notas.example", "127.0.0.1:80", "a\nb")],
        *[("MCP_PUBLIC_HOSTS", name) for name in ("https://a.example", "a.example:443", "*", "ñ")],
        *[("MCP_TOKEN", token) for token in (f"{TOKEN} b", f"{TOKEN}ñ", f"{TOKEN}\nb")],
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_bad_variable_is_named_in_one_line(variable, value):
    with pytest.raises(SettingsError, match=variable) as caught:
        read_settings({"MCP_TOKEN": TOKEN, variable: value})
    assert "\n" not in str(caught.value)
    assert TOKEN not in str(caught.value)


@pytest.mark.parametrize("exposed", [{"MCP_HOST": "0.0.0.0"}, {"MCP_PUBLIC_HOSTS": "a.example"}])
def test_an_exposed_server_refuses_a_token_that_can_be_guessed(exposed):
    with pytest.raises(SettingsError, match="demasiado corto"):
        read_settings(exposed | {"MCP_TOKEN": "a" * 15})
    assert read_settings(exposed | {"MCP_TOKEN": "a" * 16}).token


@pytest.mark.parametrize("command", ["boveda", "mapa", "completo"])
def test_notes_are_not_served_without_a_token_even_on_loopback(command, tmp_path):
    result = run_cli(command, tmp_path, "--http", env={"MCP_PORT": str(free_port())})
    assert_one_line_error(result, "secrets.token_urlsafe")


def test_a_busy_port_is_a_one_line_error(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        monkeypatch.setenv("MCP_HOST", "127.0.0.1")
        monkeypatch.setenv("MCP_PORT", str(busy.getsockname()[1]))
        with pytest.raises(SystemExit, match=r"\A.*el puerto está ocupado.*\Z"):
            serve_http(create_server(), has_secrets=False)


def test_replies_are_not_held_back_by_nagle():
    port = free_port()
    with (
        listen(read_settings({"MCP_PORT": str(port)})) as listener,
        socket.create_connection(("127.0.0.1", port)),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


@both_eras
@pytest.mark.anyio
async def test_the_token_lets_a_client_in(url, mode):
    async with connect(url, mode) as client:
        result = await client.call_tool("add", {"a": 1, "b": 2})
    assert result.structured_content == {"result": 3}


@pytest.mark.parametrize("method", ["POST", "GET", "DELETE"])
@pytest.mark.parametrize(
    "header",
    ["", "Bearer", TOKEN, f"Basic {TOKEN}", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", "Bearer ñ"],
)
def test_anything_but_the_token_gets_401(url, http, method, header):
    headers = {"Authorization": header.encode()} if header else {}
    response = http.request(method, url, json=LIST_TOOLS, headers=headers)
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


@pytest.mark.anyio
async def test_every_route_compares_the_token_in_constant_time(monkeypatch):
    server = MCPServer("otro", log_level="WARNING")

    @server.custom_route("/extra", ["GET"])
    async def extra(request):
        return Response("dentro")

    compared = []
    real = hmac.compare_digest
    monkeypatch.setattr(hmac, "compare_digest", lambda *p: compared.append(p) or real(*p))
    app = create_app(server, read_settings({"MCP_TOKEN": TOKEN}))
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app)) as http:
        assert (await http.get("http://localhost/extra")).status_code == 401
        assert (await http.get("http://localhost/extra", headers=BEARER)).text == "dentro"
    assert [(len(given), len(expected)) for given, expected in compared] == [(32, 32)] * 2


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": f"bearer {TOKEN}"}, 200),
        ({"Host": "localhost:1234"}, 200),
        ({"Host": "notas.example"}, 200),
        ({"Host": "NOTAS.example:8443", "Origin": "https://notas.example:8443"}, 200),
        ({"Host": "otro.example"}, 421),
        ({"Host": "notas.example.otro.example"}, 421),
        ({"Host": "0.0.0.0:8000"}, 421),
        ({"Origin": "https://otro.example"}, 403),
        ({"Origin": "https://notas.example.otro.example"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked_beyond_loopback(url, http, headers, status):
    assert http.post(url, json=LIST_TOOLS, headers=BEARER | headers).status_code == status
