"""El verificador y la compuerta como los usa un cliente."""

import json
import os
import signal
import subprocess
import sys
import tempfile

import anyio
import pytest
from apoyo.argumentos import assert_plain_schemas
from apoyo.comun import assert_one_line_error, both_eras, run_cli
from apoyo.verificador import (
    FAMILY,
    SANDBOX_PROBLEM,
    assert_peer_dies,
    greet,
    listener,
    needs_git,
    write_policy,
)
from mcp import Client, MCPError
from mcp.types import INVALID_PARAMS

from lecciones.comun.curso import IMPORT_ENV, command
from lecciones.comun.demo import call, text_of
from lecciones.verificador import aprobar, cliente_demo
from lecciones.verificador import server as server_module
from lecciones.verificador.juguete import ToyProject
from lecciones.verificador.politica import load_policy
from lecciones.verificador.verificacion import Verifier

FLAGS = ["--sin-aislamiento"] if SANDBOX_PROBLEM else []
PASS, FAIL = "python -S -c \"print('bien')\"", "python -S falla.py"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = ToyProject(tmp_path_factory.mktemp("proyecto"))
    noisy = "print('ruido ' * 2000, 'falló 🐛'); raise SystemExit(3)"
    project.push("main", {"falla.py": noisy, "familia.py": FAMILY})
    project.push("rama", {"precios.py": ""})
    return project


class Scene:
    """Una política cuyo último comando no termina, y la carpeta donde irán los clones."""

    def __init__(self, project, folder, listening, port):
        self.hang = f"python -S familia.py {port}"
        optional = [
            {"orden": text, "red": True, "obligatorio": False} for text in (FAIL, self.hang)
        ]
        policy = write_policy(folder, [PASS, *optional], [project.origin], "tiempo_maximo = 120")
        self.args = ["verificador", "--politica", str(policy), *FLAGS]
        self.policy = policy
        self.gate = ["aprobar", "--politica", str(policy), str(project.origin), "rama"]
        self.request = {"repo": str(project.origin), "branch": "rama"}
        self.scratch = folder / "temporal"
        self.scratch.mkdir()
        self.env = {"TMPDIR": str(self.scratch)}
        self.accept = lambda: greet(listening)


@pytest.fixture
def scene(project, tmp_path):
    with listener() as (listening, port):
        yield Scene(project, tmp_path, listening, port)


@needs_git
@both_eras
@pytest.mark.anyio
async def test_a_client_verifies_reads_the_log_and_cancels(scene, mode, monkeypatch, capsys):
    monkeypatch.setattr(tempfile, "tempdir", str(scene.scratch))
    verifier = Verifier(load_policy(scene.policy), sandbox=not SANDBOX_PROBLEM)
    async with Client(server_module.create_server(verifier), mode=mode) as client:
        [tool] = (await client.list_tools()).tools
        assert_plain_schemas([tool])
        assert f"obligatorio: {PASS}" in tool.description
        assert tool.input_schema["properties"]["timeout_seconds"]["default"] == 120

        refused = await client.call_tool("verify_repo", scene.request | {"commands": ["ls"]})
        assert refused.is_error and "no permite el comando 'ls'" in text_of(refused)

        async with anyio.create_task_group() as group:
            hang = scene.request | {"commands": [scene.hang]}
            group.start_soon(client.call_tool, "verify_repo", hang)
            link = await anyio.to_thread.run_sync(scene.accept)
            assert len(list(scene.scratch.iterdir())) == 1
            group.cancel_scope.cancel()
        await anyio.to_thread.run_sync(assert_peer_dies, link)

        seen = {}

        async def note(progress, total, message):
            seen.setdefault(message, (progress, total))

        request = scene.request | {"commands": [PASS, FAIL]}
        result = await client.call_tool("verify_repo", request, progress_callback=note)
        report = result.structured_content
        assert [seen[name] for name in ("Clonando", PASS, FAIL)] == [(1, 4), (2, 4), (3, 4)]
        assert (report["status"], report["exit_code"]) == ("failed", 3)
        assert (report["failed_command"], report["sandbox"]) == (FAIL, not SANDBOX_PROBLEM)
        assert len(report["log_tail"]) == 4000 and report["log_tail"].endswith("falló 🐛\n")
        assert list(scene.scratch.iterdir()) == []

        [log] = (await client.read_resource(report["log_url"])).contents
        assert log.text.startswith(f"$ {PASS}\nbien\n\n$ {FAIL}\nruido")
        with pytest.raises(MCPError, match="No existe la evidencia") as caught:
            await client.read_resource("verificador://registros/otra")
        assert caught.value.code == INVALID_PARAMS

        as_models_do = {"commands": PASS, "timeout_seconds": None}
        passed = await call(client, "verify_repo", **scene.request, **as_models_do)
        assert (passed["status"], passed["failed_command"]) == ("passed", None)
    aprobar.main(scene.gate[1:])
    assert capsys.readouterr().out.strip() == passed["commit"]


@needs_git
@pytest.mark.parametrize("how", ["stdin", "SIGHUP"])
def test_a_server_that_is_stopped_leaves_no_process_and_no_clone(scene, how):
    if how == "SIGHUP" and sys.platform == "win32":
        pytest.skip("Windows termina un proceso sin avisarle")
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    arguments = scene.request | {"commands": [scene.hang]}
    params = {"name": "verify_repo", "arguments": arguments, "_meta": meta}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    env = os.environ | IMPORT_ENV | scene.env
    # Si las pruebas corren bajo nohup, el servidor heredaría la orden de ignorar la señal.
    reset = None if how == "stdin" else lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
    with subprocess.Popen(
        command(*scene.args), env=env, stdin=subprocess.PIPE, bufsize=0, preexec_fn=reset
    ) as server:
        server.stdin.write(json.dumps(message).encode() + b"\n")
        link = scene.accept()
        if how == "stdin":
            server.stdin.close()
        else:
            server.send_signal(signal.SIGHUP)
        assert_peer_dies(link)
        server.wait(60)
    assert list(scene.scratch.iterdir()) == []


def test_every_way_to_ask_for_a_stop_cleans_up_unless_it_is_ignored(monkeypatch):
    handlers = {}
    monkeypatch.setattr(signal, "signal", handlers.__setitem__)
    monkeypatch.setattr(signal, "getsignal", lambda _: signal.SIG_IGN)
    server_module.clean_up_on_signals(None)
    assert handlers == {}
    monkeypatch.setattr(signal, "getsignal", lambda _: signal.SIG_DFL)
    server_module.clean_up_on_signals(None)
    more = {"SIGBREAK"} if sys.platform == "win32" else {"SIGHUP", "SIGQUIT"}
    assert {stop.name for stop in handlers} == {"SIGINT", "SIGTERM", *more}
    assert len(set(handlers.values())) == 1


def test_progress_keeps_growing_during_a_long_command(monkeypatch):
    values = []

    class Context:
        async def report_progress(self, value, total, message):
            values.append(value)

    monkeypatch.setattr(server_module, "HEARTBEAT_SECONDS", 0)
    progress = server_module.Progress(Context(), total=3)
    anyio.run(anyio.to_thread.run_sync, lambda: [progress(step, "") for step in (1, 1, 1, 2)])
    assert values == sorted(set(values)) and list(map(int, values)) == [1, 1, 1, 2]


@needs_git
def test_the_gate_blocks_with_one_line_and_no_commit(scene):
    result = run_cli(*scene.gate)
    assert_one_line_error(result, "Bloqueada. El commit actual de rama")
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("programs", "flags", "words"),
    [
        ([], ["--sin-aislamiento"], "No se encuentra git"),
        (["git", "git.exe"], [], "No se encuentra bubblewrap.*--sin-aislamiento"),
    ],
)
def test_it_refuses_to_start_without_git_or_bubblewrap(
    tmp_path, monkeypatch, programs, flags, words
):
    for name in programs:
        (tmp_path / name).touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match=rf"\A{words}.*\Z"):
        server_module.main(["--politica", str(write_policy(tmp_path, ["a"])), *flags])


def test_the_demo_without_git_is_one_line(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match=r"\ANo se encuentra git.*\Z"):
        cliente_demo.main([])


def test_a_missing_policy_is_one_line(tmp_path):
    result = run_cli("aprobar", "--politica", tmp_path / "no.toml", "repo", "rama")
    assert_one_line_error(result, "no se puede leer")


@needs_git
def test_a_policy_inside_its_repo_gets_a_warning(tmp_path, monkeypatch, capsys):
    for name in ("prepare_stdio", "clean_up_on_signals", "MCPServer.run"):
        monkeypatch.setattr(f"lecciones.verificador.server.{name}", lambda *_: None)
    policy = write_policy(tmp_path, ["a"], repos=["."])
    server_module.main(["--politica", str(policy), *FLAGS])
    assert f"Aviso: saca {policy} del repositorio" in capsys.readouterr().err


@needs_git
def test_a_missing_program_is_named_at_start(tmp_path, monkeypatch, capsys):
    for name in ("prepare_stdio", "clean_up_on_signals", "MCPServer.run"):
        monkeypatch.setattr(f"lecciones.verificador.server.{name}", lambda *_: None)
    policy = write_policy(tmp_path, ["python -V", ".venv/bin/pytest", "git status", "no-existe a"])
    server_module.main(["--politica", str(policy), *FLAGS])
    [notice] = [line for line in capsys.readouterr().err.splitlines() if "encuentra" in line]
    assert "No se encuentra 'no-existe'" in notice


def test_the_description_lists_each_repo_with_its_own_commands(tmp_path):
    commands = [{"orden": "pytest", "repos": ["api"]}, {"orden": "npm test", "repos": ["web"]}]
    policy = load_policy(write_policy(tmp_path, commands, repos=["api", "web"]))
    assert server_module.describe(policy).splitlines()[-4:] == [
        f"Comandos del repo {tmp_path / 'api'}",
        "- obligatorio: pytest",
        f"Comandos del repo {tmp_path / 'web'}",
        "- obligatorio: npm test",
    ]
