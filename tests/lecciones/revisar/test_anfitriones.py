"""Lo que saben los asistentes, y los fallos que tenían una pista equivocada o ninguna."""

import os
import shutil
import signal
import subprocess
import sys
import time
from datetime import date

import pytest
from mcp.types import Tool

from lecciones.comun.curso import IMPORT_ENV, command
from lecciones.comun.servidor_temporal import accepts, free_port
from lecciones.ordenes.revisar import examen
from lecciones.ordenes.revisar.oferta import LISTS, review_offer, review_tools
from lecciones.ordenes.revisar.programa import full_command

TOOL = {"name": "sumar", "description": "Suma.", "inputSchema": {"type": "object"}}
only_posix = pytest.mark.skipif(sys.platform == "win32", reason="usa señales o guiones de Unix")
APPS = """from mcp.server import MCPServer
from mcp.server.apps import Apps
apps = Apps()
@apps.tool(resource_uri="ui://a")
def ver(): "Ve."
mcp = MCPServer("x")
mcp.run()"""


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("from mcp.server import Server\nServer('x').list_tools()", '"mcp<2"'),
        ("from mcp.server import MCPServer\nMCPServer('x', port=8000)", "van en run()"),
        ("None.nada", "AttributeError"),
        (APPS, "extensions=[apps]"),
        ("import sys\nwhile True: sys.stdout.write('x' * 99999)", "una línea que no termina"),
    ],
    ids=range(5),
)
def test_a_hint_is_given_only_for_a_known_cause(revisar, tmp_path, code, words):
    (tmp_path / "a.py").write_text(code, encoding="utf-8")
    report = revisar(1, tmp_path / "a.py")
    assert words in report and "sangría" not in report and "@mcp.tool()" not in report


def test_a_module_of_this_folder_is_not_found_from_another(revisar, tmp_path, write, monkeypatch):
    write({"src/servidor.py": ""})
    monkeypatch.chdir(tmp_path)
    report = revisar(1, sys.executable, "-m", "src.servidor")
    assert "en otra carpeta" in report and "only-include" not in report


def test_a_server_that_never_flushes_is_a_fault(revisar, fake, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    file, replies = fake()
    file.write_text(file.read_text("utf-8").replace(", flush=True", ""), encoding="utf-8")
    wait = 15 if sys.platform == "win32" else 2
    assert "flush=True" in revisar(1, "--espera", wait, file, replies)


@only_posix
def test_a_script_that_needs_the_path_of_the_terminal_gets_advice(revisar, fake, monkeypatch):
    file, replies = fake("#!/usr/bin/env otro-python")
    file.with_name("otro-python").symlink_to(os.path.realpath(sys.executable))
    script = file.rename(file.with_name("guion"))
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{file.parent}{os.pathsep}{os.environ['PATH']}")
    assert "[consejo] Solo arranca con el PATH" in revisar(0, script, replies)


def test_a_slow_start_says_who_will_not_wait(revisar, fake, monkeypatch):
    monkeypatch.setattr(examen, "SLOW_SECONDS", 1)
    report = revisar(0, *fake("import time; time.sleep(1.1)"))
    assert "Es lento: tarda" in report and "Codex (1 s)" in report and "nuevo:" not in report


def test_the_same_cursor_for_ever_is_named(revisar, fake):
    page = {"result": {"tools": [TOOL], "nextCursor": "2"}}
    assert "repite un cursor" in revisar(
        1, *fake(replies={"tools/list": page, "tools/list2": page})
    )


@pytest.mark.skipif(not shutil.which("node"), reason="necesita Node")
def test_a_javascript_file_is_run_with_node(revisar, tmp_path):
    (tmp_path / "servidor.mjs").write_text("import 'no-instalado';", encoding="utf-8")
    assert "npm install" in revisar(1, tmp_path / "servidor.mjs")


@pytest.mark.parametrize(
    ("name", "rules", "words"),
    [
        ("año", {"type": "integer"}, "rechazan: sumar.año"),
        ("filtro[texto]", {"type": "string"}, "rechazan: sumar.filtro[texto]"),
        ("n", {"anyOf": [{"type": "array"}, {"type": "null"}]}, "no dicen qué contienen"),
        ("n", {"type": "integer", "enum": [1, 2, 3]}, "no son textos"),
        ("n", {"type": "string", "default": str(date.today())}, "calculados al arrancar"),
    ],
)
def test_an_argument_that_some_host_refuses_gets_advice(name, rules, words):
    schema = {"type": "object", "properties": {name: rules | {"description": "Algo."}}}
    [finding] = review_tools([Tool.model_validate(TOOL | {"inputSchema": schema})], [])
    assert words in finding.cause


def test_a_long_name_and_too_many_tools_get_advice():
    tools = [Tool.model_validate(TOOL | {"name": f"t{number}"}) for number in range(130)]
    [many] = review_offer(dict.fromkeys(LISTS, ()) | {"tools": tools})
    [long] = review_tools([Tool.model_validate(TOOL | {"name": "a" * 60})], [])
    assert "130 herramientas" in many.cause and "demasiado largos" in long.cause


def test_a_warning_that_only_the_log_would_show_is_passed_on():
    log = "Servidor listo.\r\nAviso: --permitir nombra «x», pero el backend no la ofrece.\r\n"
    [warning] = review_offer(dict.fromkeys(LISTS, ()), log)
    assert warning.cure == "--permitir nombra «x», pero el backend no la ofrece."


@pytest.mark.parametrize("start", [["uv", "run", "gastos"], ["python", "-m", "gastos"], ["mio"]])
def test_a_folder_gets_its_whole_path_but_a_program_s_name_does_not(tmp_path, monkeypatch, start):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(shutil, "which", lambda name: name)
    (tmp_path / "gastos").mkdir()
    assert full_command([*start, "gastos"])[1:] == [*start[1:], str(tmp_path / "gastos")]


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


@pytest.mark.skipif(sys.platform != "linux", reason="solo Linux deja adoptar a los huérfanos")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_process_not_even_in_a_session_of_its_own(tmp_path, name):
    port = free_port()
    child = f"import socket, time; s = socket.create_server(('127.0.0.1', {port})); time.sleep(90)"
    start = f"subprocess.Popen([sys.executable, '-c', {child!r}], start_new_session=True)"
    (tmp_path / "a.py").write_text(f"import subprocess, sys\n{start}.wait()", encoding="utf-8")
    argv = command("revisar", "--espera", "90", str(tmp_path / "a.py"))
    with subprocess.Popen(argv, env=os.environ | IMPORT_ENV, stdin=subprocess.DEVNULL) as program:
        assert eventually(lambda: accepts(port))
        program.send_signal(getattr(signal, name))
    assert eventually(lambda: not accepts(port))
