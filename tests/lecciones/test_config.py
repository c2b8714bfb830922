"""Lo que escribe `config` arranca tal cual, como lo arrancaría un cliente."""

import json
import os
import shutil
import sys

import pytest
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BearerAuth

from lecciones import config
from lecciones.arranque import command
from lecciones.demo import call, text_of
from lecciones.segundo_plano import free_port, http_lesson, listening

pytestmark = pytest.mark.anyio
POLICY = 'repos = ["repo"]\nevidencias = "evidencias"\n[[comandos]]\norden = "git status"\n'


@pytest.fixture
def entry(tmp_path, write, monkeypatch, capsys):
    """Ejecuta `config` en una carpeta con espacios y tildes, y da la entrada del servidor."""
    write({"mi año/las notas/idea.md": "hola", "mi año/las notas/las notas/x.md": "hola"})
    write({"mi año/mcp-settings.json": '{"search": {"roots": ["las notas"]}}'})
    write({"mi año/política.toml": POLICY, "mi año/repo/x": ""})
    write({"otra/notas_core.py": "raise SystemExit('suplantado')"})
    monkeypatch.chdir(tmp_path / "mi año")
    for name in ("MCP_HOST", "MCP_PORT", "MCP_TOKEN", "MCP_PUBLIC_HOSTS"):
        monkeypatch.delenv(name, raising=False)

    def printed(client, lesson, *args):
        before = sorted(tmp_path.rglob("*"))
        config.main([client, lesson, *args])
        out, err = capsys.readouterr()
        assert sorted(tmp_path.rglob("*")) == before
        assert config.destination(client) in err
        assert "t0ken-secreto" not in out + err
        return json.loads(out)["servers" if client == "vscode" else "mcpServers"][lesson]

    return printed


@pytest.fixture
def start(tmp_path, monkeypatch):
    def client(entry):
        # Sin SYSTEMROOT, Python no puede usar sockets en Windows; todos los clientes la pasan.
        bare = {name: os.environ[name] for name in ["SYSTEMROOT"] if name in os.environ}
        monkeypatch.setattr("mcp.client.stdio.get_default_environment", lambda: bare)
        options = {key: entry[key] for key in ("command", "args", "env")}
        return Client(StdioServerParameters(**options, cwd=tmp_path / "otra"))

    return client


async def test_lesson_1_for_claude_desktop(entry, start):
    async with start(entry("claude-desktop", "notas", "las notas")) as client:
        assert await call(client, "listar_notas") == {"result": ["idea.md"]}


async def test_the_vault_for_vscode_keeps_a_pattern_that_looks_like_its_path(entry, start):
    printed = entry("vscode", "boveda", "--excluir", "las notas", "las notas")
    assert printed["type"] == "stdio"
    async with start(printed) as client:
        assert (await call(client, "buscar_notas", consulta="hola"))["total"] == 1


async def test_local_for_cursor_takes_the_settings_of_this_folder(entry, start):
    assert entry("cursor", "local", "--config=mcp-settings.json")["args"][-1].count("mi año") == 1
    async with start(entry("cursor", "local")) as client:
        found = await call(client, "search_files", query="idea")
    assert [item["name"] for item in found["items"]] == ["idea.md"]


async def test_the_bridge_for_claude_code(entry, start, monkeypatch):
    monkeypatch.setenv("PUENTE_TOKEN", "t0ken-secreto")
    port = free_port()
    printed = entry("claude-code", "puente", f"http://127.0.0.1:{port}")
    monkeypatch.delenv("PUENTE_TOKEN")
    with listening(command("--puerto", str(port), module="lecciones.puente.backend"), port):
        async with start(printed) as client:
            assert await call(client, "reverse_text", texto="hola") == {"result": "aloh"}


@pytest.mark.skipif(not shutil.which("git"), reason="el verificador necesita git")
async def test_the_verifier_finds_git(entry, start):
    printed = entry("cursor", "verificador", "--politica", "política.toml", "--sin-aislamiento")
    async with start(printed) as client:
        request = {"repo": "ajeno", "branch": "main", "commands": ["git status"]}
        assert "política" in text_of(await client.call_tool("verify_repo", request))


async def test_a_remote_server_gets_its_url_and_never_its_token(entry, monkeypatch):
    with http_lesson("remoto", env={"MCP_TOKEN": "t0ken-secreto"}) as (url, _):
        monkeypatch.setenv("MCP_PORT", url.removesuffix("/mcp").rpartition(":")[2])
        monkeypatch.setenv("MCP_TOKEN", "t0ken-secreto")
        printed = entry("claude-code", "remoto")
        async with Client(printed["url"], auth=BearerAuth("t0ken-secreto")) as client:
            assert await call(client, "add", a=1, b=2) == {"result": 3}
    headers = {"Authorization": "Bearer ${MCP_TOKEN}"}
    assert printed == {"type": "http", "url": url, "headers": headers}
    headers = {"Authorization": "Bearer ${env:MCP_TOKEN}"}
    assert entry("cursor", "boveda", "las notas", "--http") == {"url": url, "headers": headers}


@pytest.mark.parametrize(
    ("argv", "words"),
    [
        ("cursor boveda falta", "No existe"),
        ("cursor boveda política.toml", "no es una carpeta"),
        ("cursor notas política.toml", "no es una carpeta"),
        ("cursor boveda", "Falta CARPETA"),
        ("cursor", "Falta LECCION."),
        ("otro notas", "claude-desktop"),
        ("claude-desktop remoto", "no admite una URL"),
    ],
)
def test_a_mistake_is_one_line_and_no_json(entry, capsys, argv, words):
    with pytest.raises(SystemExit) as stopped:
        config.main(argv.split())
    out, err = capsys.readouterr()
    [line] = (err or stopped.value.code).splitlines()
    assert words in line
    assert out == ""


def test_the_destination_belongs_to_this_system():
    folder = {"win32": "%APPDATA%", "darwin": "Library"}.get(sys.platform, ".config")
    assert folder in config.destination("claude-desktop")
