"""Lo que escribe `config` arranca tal cual, como lo arrancaría un cliente."""

import json
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from mcp import Client, StdioServerParameters

from lecciones.comun import instalacion
from lecciones.comun.curso import LESSON_1
from lecciones.comun.demo import call
from lecciones.ordenes import clientes
from lecciones.ordenes.clientes import CLIENTS, value_at
from lecciones.ordenes.config import orden as config
from lecciones.ordenes.config import servidores
from lecciones.ordenes.sintaxis import parse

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

    def printed(client, target, *args, name=None):
        before = sorted(tmp_path.rglob("*"))
        config.main([client, target, *args])
        out, err = capsys.readouterr()
        assert sorted(tmp_path.rglob("*")) == before
        assert str(CLIENTS[client].personal_file()) in err
        assert "t0ken-secreto" not in out + err
        assert out.isascii()
        printed.whole = parse(out, CLIENTS[client].syntax)
        printed.said = err
        return value_at(printed.whole, CLIENTS[client].servers_at[0])[name or target]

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


async def test_your_own_file_for_claude_desktop(entry, start):
    for name in ("server.py", "notas_core.py"):
        shutil.copy(LESSON_1 / name, name)
    printed = entry("claude-desktop", "server.py", "las notas", name="server")
    assert "No hay un .venv" in entry.said and "HTTP" not in entry.said
    async with start(printed) as client:
        assert await call(client, "listar_notas") == {"result": ["idea.md"]}
    lesson_1 = entry("claude-desktop", "notas", "las notas")
    assert lesson_1["args"] == [str(LESSON_1 / "server.py"), printed["args"][1]]


def test_your_own_file_runs_with_your_own_python(entry, write):
    python = f".venv/{instalacion.VENV_PYTHON}"
    write({"mi año/mi bóveda.py": 'mcp.run("streamable-http")', f"mi año/{python}": ""})
    printed = entry("cursor", "mi bóveda.py", "--n", "5", "", name="mi_b_veda")
    assert printed["command"] == str(Path.cwd() / python)
    assert printed["args"] == [str(Path.cwd() / "mi bóveda.py"), "--n", "5", ""]
    assert "pasa su URL" in entry.said


@pytest.mark.parametrize("position", [0, 1, 2])
def test_the_name_can_go_anywhere(entry, position):
    words = ["boveda", "las notas"]
    words[position:position] = ["--nombre", "trabajo"]
    printed = entry("cursor", *words, name="trabajo")
    assert printed["args"][-2:] == ["boveda", str(Path.cwd() / "las notas")]


@pytest.mark.parametrize(
    ("lesson", "args"),
    [
        ("boveda", ["--excluir=-a", "--recorrer", "--excluir", "b c", "--", "-notas"]),
        ("puente", ["--permitir", "a,b", "http://127.0.0.1:9", "--espera=2.5", "--sondeo", "0"]),
        ("verificador", ["--sin-aislamiento", "--politica=~/p.toml"]),
    ],
)
def test_only_the_paths_change_their_meaning(lesson, args):
    parser = servidores.lesson_parser(lesson)
    expected = {
        name: value.expanduser().absolute() if isinstance(value, Path) else value
        for name, value in vars(parser.parse_args(args)).items()
    }
    written = parser.unparse(servidores.read_options(parser, args))
    assert vars(parser.parse_args(written)) == expected


async def test_the_vault_for_vscode_keeps_a_pattern_that_looks_like_its_path(entry, start):
    printed = entry("vscode", "boveda", "--excluir", "las notas", "las notas")
    assert printed["type"] == "stdio"
    async with start(printed) as client:
        assert (await call(client, "buscar_notas", consulta="hola"))["total"] == 1


def test_each_client_gets_the_shape_that_it_reads(entry):
    plain = entry("cursor", "boveda", "las notas")
    assert plain["env"] == {}  # Gemini CLI no arranca un servidor que lleve PYTHONPATH.
    waiting = {"required": True, "startup_timeout_sec": 120}
    as_list = {"type": "local", "command": [plain["command"], *plain["args"]], "environment": {}}
    for client, key, expected in [
        ("gemini", "mcpServers", plain),
        ("lm-studio", "mcpServers", plain),
        ("zed", "context_servers", plain),
        ("codex", "mcp_servers", plain | waiting),
        ("opencode", "mcp", as_list),
    ]:
        entry(client, "boveda", "las notas")
        assert entry.whole == {key: {"boveda": expected}}


def test_an_installed_program_gets_its_whole_path(entry, write, monkeypatch):
    write({"mi año/mis-gastos/x": ""})
    python = Path(sys.executable)
    monkeypatch.setenv("PATH", str(python.parent))
    printed = entry("cursor", python.stem, "--from", "./mis-gastos", "mis-gastos")
    assert Path(printed["command"]) == python
    assert printed["args"] == ["--from", str(Path.cwd() / "mis-gastos"), "mis-gastos"]


@pytest.mark.parametrize("target", ["notas", str(LESSON_1 / "server.py")])
@pytest.mark.parametrize(
    "files", [{"banco.md": "---\nprivado: sí\n---\n1234"}, {".notasignore": "idea.md"}]
)
def test_lesson_1_is_not_given_a_folder_with_private_notes(entry, write, capsys, target, files):
    write({f"mi año/las notas/{name}": text for name, text in files.items()})
    with pytest.raises(SystemExit, match=r'config cursor boveda ".*las notas"'):
        config.main(["cursor", target, "las notas"])
    assert capsys.readouterr().out == ""


def test_local_for_cursor_takes_the_settings_of_this_folder(entry):
    expected = ["local", "--config", str(Path.cwd() / "mcp-settings.json")]
    assert entry("cursor", "local")["args"][-3:] == expected
    assert entry("cursor", "local", "--config=mcp-settings.json")["args"][-3:] == expected


def test_the_bridge_for_claude_code_never_gets_its_token(entry, monkeypatch):
    monkeypatch.setenv("PUENTE_TOKEN", "t0ken-secreto")
    printed = entry("claude-code", "puente", "http://127.0.0.1:9")
    assert printed["args"][-2:] == ["puente", "http://127.0.0.1:9"]


@pytest.mark.skipif(not shutil.which("git"), reason="el verificador necesita git")
def test_the_verifier_finds_git_and_warns_the_person(entry):
    printed = entry("cursor", "verificador", "--politica", "política.toml", "--sin-aislamiento")
    assert shutil.which("git", path=printed["env"]["PATH"])
    assert "tiene tus permisos" in entry.said


@pytest.mark.parametrize(
    ("client", "kind", "variable"),
    [
        ("claude-code", {"type": "http"}, "MCP_TOKEN"),
        ("cursor", {}, "env:MCP_TOKEN"),
        ("vscode", {"type": "http"}, "input:casa-token"),
    ],
)
def test_a_remote_server_gets_its_url_and_never_its_token(
    entry, monkeypatch, client, kind, variable
):
    url = "http://127.0.0.1:8123/mcp"
    assert entry(client, url, name="remoto") == kind | {"url": url}
    assert "define MCP_TOKEN" in entry.said and "inputs" not in entry.whole
    monkeypatch.setenv("MCP_PORT", "8123")
    monkeypatch.setenv("MCP_TOKEN", "t0ken-secreto")
    expected = kind | {"url": url, "headers": {"Authorization": f"Bearer ${{{variable}}}"}}
    for target in ([url], ["remoto"], ["boveda", "las notas", "--http"]):
        assert entry(client, *target, "--nombre=casa", name="casa") == expected
        questions = [(item["id"], item["password"]) for item in entry.whole.get("inputs", [])]
        assert questions == ([("casa-token", True)] if client == "vscode" else [])


def bearer(token):
    return {"headers": {"Authorization": f"Bearer {token}"}}


@pytest.mark.parametrize(
    ("client", "url_key", "rest", "words"),
    [
        ("codex", "url", {"bearer_token_env_var": "MCP_TOKEN"}, "MCP_TOKEN definida"),
        ("gemini", "httpUrl", bearer("${MCP_TOKEN}"), "MCP_TOKEN definida"),
        ("opencode", "url", {"type": "remote", **bearer("{env:MCP_TOKEN}")}, "MCP_TOKEN definida"),
        ("zed", "url", bearer("PEGA_AQUI_TU_TOKEN"), "donde dice PEGA_AQUI_TU_TOKEN"),
        ("lm-studio", "url", bearer("PEGA_AQUI_TU_TOKEN"), "donde dice PEGA_AQUI_TU_TOKEN"),
    ],
)
def test_each_client_is_told_where_the_token_is(entry, monkeypatch, client, url_key, rest, words):
    monkeypatch.setenv("MCP_TOKEN", "t0ken-secreto")
    assert entry(client, "remoto") == {url_key: "http://127.0.0.1:8000/mcp", **rest}
    assert words in entry.said


@pytest.mark.parametrize("client", ["claude-code", "cursor", "vscode"])
def test_with_oauth_the_client_gets_the_public_address_and_no_header(entry, monkeypatch, client):
    monkeypatch.setenv("MCP_OAUTH_ISSUER", "https://id.example")
    monkeypatch.setenv("MCP_OAUTH_USERS", "yo")
    assert entry(client, "remoto")["url"] == "http://127.0.0.1:8000/mcp"
    monkeypatch.setenv("MCP_URL", "https://notas.example/mcp")
    printed = entry(client, "boveda", "las notas", "--http")
    assert printed["url"] == "https://notas.example/mcp" and "headers" not in printed
    assert "inicies sesión" in entry.said and "inputs" not in entry.whole


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({"url": "file:///curso"}, " @ file:///curso"),
        (
            {"url": "https://a.test/c", "vcs_info": {"commit_id": "1f"}},
            " @ git+https://a.test/c@1f",
        ),
    ],
)
def test_under_uvx_nothing_points_into_its_cache(
    entry, tmp_path, write, monkeypatch, origin, source
):
    package = SimpleNamespace(read_text=lambda name: json.dumps(origin))
    monkeypatch.setattr(instalacion.metadata, "distribution", lambda name: package)
    monkeypatch.setattr(instalacion, "EXTRAS", {"pdf": "json", "significado": "no_instalado"})
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "cache/archive-v0/entorno"))
    monkeypatch.setenv("UV", "/bin/uv")
    assert entry("cursor", "notas")["command"] == sys.executable  # Así queda con `uv run`.
    write({"cache/CACHEDIR.TAG": ""})
    printed = entry("cursor", "notas")
    assert printed["command"] == "/bin/uv"
    assert printed["args"][5:7] == [f"mcp-notas[pdf]{source}", "python"]
    assert printed["args"][-1] == "lecciones.leccion1.server"


@pytest.fixture
def uvx(tmp_path, write, monkeypatch):
    """Finge un entorno de uvx al que le faltan los dos extras."""
    package = SimpleNamespace(read_text=lambda name: '{"url": "file:///curso"}')
    monkeypatch.setattr(instalacion.metadata, "distribution", lambda name: package)
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "cache/archive-v0/entorno"))
    monkeypatch.setenv("UV", "/bin/uv")
    write({"cache/CACHEDIR.TAG": ""})
    for module in instalacion.EXTRAS.values():
        monkeypatch.setitem(sys.modules, module, None)


@pytest.mark.parametrize(
    ("args", "extras"),
    [
        (["boveda"], ""),
        (["boveda", "--adjuntos"], "[pdf]"),
        (["significado", "--modelo=m"], "[significado]"),
        (["significado", "--modelo=m", "--adjuntos"], "[pdf,significado]"),
    ],
)
def test_under_uvx_the_command_installs_the_extras_that_it_needs(entry, uvx, args, extras):
    assert f"mcp-notas{extras} @ file:///curso" in entry("cursor", *args, "las notas")["args"]
    assert "Falta" not in entry.said


def test_elsewhere_it_says_which_extra_is_missing(entry, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdf", None)
    entry("cursor", "boveda", "las notas")
    assert "pypdf" not in entry.said
    entry("cursor", "boveda", "las notas", "--adjuntos")
    assert "Falta el extra pdf" in entry.said and 'install "pypdf>=6"' in entry.said


def test_the_way_to_add_an_extra_fits_the_installation(uvx, tmp_path, write, monkeypatch):
    assert '--with "pypdf>=6" justo después de uvx' in instalacion.how_to_install("pdf")
    write({"tool/uv-receipt.toml": "", "pipx/pipx_metadata.json": ""})
    monkeypatch.setitem(sys.modules, "pip", None)
    for folder, words in {"tool": "uv tool", "pipx": "pipx inject", "venv": "uv pip"}.items():
        monkeypatch.setattr(sys, "prefix", str(tmp_path / folder))
        assert words in instalacion.how_to_install("pdf")


def test_claude_desktop_gets_images_that_it_accepts(entry):
    vault, option = ["boveda", "las notas", "--adjuntos"], "--max-imagen-kib"
    *_, flag, kib = entry("claude-desktop", *vault)["args"]
    assert flag == option and 900_000 < int(kib) * 1024 * 4 / 3 < 990_000
    assert entry("claude-desktop", *vault, option, "50")["args"][-2:] == [option, "50"]
    assert option not in entry("cursor", *vault)["args"]
    assert option not in entry("claude-desktop", "boveda", "las notas")["args"]


@pytest.mark.parametrize("mute", ["claude-desktop", "gemini", "zed", "lm-studio"])
def test_where_the_client_cannot_ask_config_says_so(entry, mute):
    assert "--sin-confirmar" not in entry(mute, "bandeja", "las notas")["args"]
    assert servidores.CANNOT_ASK in entry.said and "con --sin-confirmar" in entry.said
    entry(mute, str(LESSON_1 / "lecciones/bandeja/minimo.py"), name="minimo")
    assert servidores.CANNOT_ASK in entry.said
    for client, *args in ([mute, "--sin-confirmar"], ["cursor"]):
        entry(client, "bandeja", "las notas", *args)
        assert servidores.CANNOT_ASK not in entry.said


@pytest.mark.parametrize(
    ("argv", "words"),
    [
        ("cursor boveda falta", "o existe"),
        ("cursor boveda política.toml", "no es una carpeta"),
        ("cursor notas política.toml", "no es una carpeta"),
        ("cursor boveda", "Falta CARPETA"),
        ("cursor", "Falta SERVIDOR."),
        ("cursor agente", "no es un servidor"),
        ("cursor mi_boveda", "ARCHIVO.py"),
        ("cursor mi_boveda.py", "No existe"),
        ("cursor notas --nombre año", "solo admite"),
        ("cursor notas --nombre", "le falta su valor"),
        ("cursor notas --reemplazar", "solo sirve con --instalar"),
        ("cursor boveda repo --http", "MCP_TOKEN"),
        ("cursor verificador --politica falta", "no se puede leer"),
        ("cursor http://127.0.0.1:9/mcp otra", "Sobra"),
        ("claude-desktop http://127.0.0.1:9/mcp", "no admite una URL"),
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


@pytest.mark.parametrize(
    ("system", "folder"), [("win32", "Roaming"), ("darwin", "Library"), ("linux", ".config")]
)
def test_the_destination_belongs_to_this_system(tmp_path, monkeypatch, system, folder):
    monkeypatch.setattr(clientes, "sys", SimpleNamespace(platform=system))
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    monkeypatch.setenv("APPDATA", str(tmp_path / "Roaming"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    destination = CLIENTS["claude-desktop"].personal_file
    assert folder in destination().parts
    package = tmp_path / "Packages/Claude_abc123"
    package.mkdir(parents=True)
    msix = package / "LocalCache/Roaming/Claude/claude_desktop_config.json"
    assert (destination() == msix) == (system == "win32")
