"""Con una URL, cada rechazo tiene su remedio, y pedir OAuth no es un fallo."""

import pytest

from lecciones.comun.servidor_temporal import free_port, http_lesson
from lecciones.comun.sustituto import LocalServer, QuietHandler

WELL_KNOWN = "/.well-known/oauth-"


def answering(status, challenge="Bearer", metadata=None):
    class Handler(QuietHandler):
        def do_GET(self):
            self.send_json(200 if self.path == metadata else 404, {"authorization_servers": []})

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(status)
            self.send_header("WWW-Authenticate", challenge)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", "0")
            self.end_headers()

    return LocalServer(Handler)


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (200, "/mcp"),
        (401, "MCP_TOKEN"),
        (403, "MCP_TOKEN"),
        (404, "/mcp"),
        (421, "MCP_PUBLIC_HOSTS"),
        (500, "registro"),
        (502, "proxy"),
    ],
)
def test_a_refusal_gets_its_cure(revisar, status, words):
    with answering(status) as server:
        assert words in revisar(1, server.url)


def test_nobody_listening_is_a_fault(revisar):
    assert "No hay conexión" in revisar(1, f"http://127.0.0.1:{free_port()}/mcp")


@pytest.mark.parametrize(
    "options",
    [
        {"challenge": f'Bearer resource_metadata="{WELL_KNOWN}protected-resource"'},
        {"metadata": f"{WELL_KNOWN}protected-resource/mcp"},
        {"metadata": f"{WELL_KNOWN}authorization-server"},
    ],
)
def test_asking_to_sign_in_is_neither_a_fault_nor_a_pass(revisar, options):
    with answering(401, **options) as server:
        report = revisar(3, f"{server.url}/mcp")
    assert "OAuth" in report and "sin revisar" in report and "Funcionará" not in report


def test_lesson_4_passes_with_its_token_and_no_other(revisar, monkeypatch):
    token = "t" * 40
    with http_lesson("remoto", env={"MCP_TOKEN": token}) as (url, _):
        assert "HTTP 401" in revisar(1, url)
        monkeypatch.setenv("MCP_TOKEN", "otro-token")
        report = revisar(1, url)
        assert "MCP_TOKEN" in report and "otro-token" not in report
        monkeypatch.setenv("MCP_TOKEN", token)
        assert "Protocolos: 2025-11-25, 2026-07-28" in revisar(0, url)
