"""Cada fallo de un servidor stdio sale con su causa, y un consejo no cambia el veredicto."""

import subprocess
import sys
import time

import pytest
from apoyo.comun import REPO, assert_one_line_error, run, run_cli
from mcp.types import Tool

from lecciones.comun.servidor_temporal import accepts, free_port
from lecciones.ordenes.revisar.codigo import review_source, review_split
from lecciones.ordenes.revisar.informe import Level
from lecciones.ordenes.revisar.oferta import LISTS, review_offer, review_tools

TOOL = {"name": "sumar", "description": "Suma.", "inputSchema": {"type": "object"}}
BROKEN = {"error": {"code": -32603, "message": "sin base de datos"}}
MODERN = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
DISCOVERED = MODERN | {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}
SDK = 'from mcp.server import MCPServer\nmcp = MCPServer("x")\n'
ADD = '@mcp.tool()\ndef sumar():\n    "Suma."\n'
RUN = 'if __name__ == "__main__":\n    mcp.run()\n'


def listing(*tools, **more):
    return {"result": {"tools": list(tools), **more}}


@pytest.mark.parametrize(
    ("before", "words"),
    [
        ("print('hola')", ["'hola'", "file=sys.stderr"]),
        ("def f(:", ["SyntaxError", "line 1", "paréntesis"]),
        ("import no_instalado", ["no_instalado", "instala el paquete"]),
        ("import os; os.environ['MI_CLAVE']", ["KeyError", 'servidor.py", line 1', "--env"]),
        ("open('pyproject.toml')", ["FileNotFoundError", "rutas completas"]),
        ("raise SystemExit", ["termina al conectar", "mcp.run()"]),
        ("raise SystemExit('Uvicorn running on x')", ["usa su URL"]),
        ("raise SystemExit('invalid peer certificate: UnknownIssuer')", ["UV_SYSTEM_CERTS"]),
        ("open(__file__ + '.tabla', 'x')", ["Tras el primer arranque", "FileExistsError"]),
    ],
)
def test_what_stops_it_starting_is_a_fault(revisar, fake, monkeypatch, before, words):
    monkeypatch.setenv("MI_CLAVE", "solo en la terminal")
    report = revisar(1, *fake(before))
    assert [each for each in words if each not in report] == [], report


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        ({"initialize": BROKEN}, "sin base de datos"),
        ({"tools/list": BROKEN}, "al pedirle la lista tools"),
        ({"resources/list": BROKEN}, "al pedirle la lista resources"),
        ({"tools/list": "muere"}, "termina al pedirle"),
        ({"tools/list": listing()}, "No ofrece ninguna"),
        ({"tools/list": listing(TOOL | {"inputSchema": {}})}, '"type": "object"'),
        ({"tools/list": listing(TOOL, nextCursor="2"), "tools/list2": listing(TOOL)}, "repetido"),
        ({"server/discover": {"result": DISCOVERED}, "tools/list": BROKEN}, "sin base de datos"),
    ],
)
def test_what_stops_it_listing_is_a_fault(revisar, fake, replies, words):
    assert words in revisar(1, *fake(replies=replies))


@pytest.mark.parametrize(
    ("before", "replies", "words"),
    [
        ("", {}, "Solo habla el protocolo anterior"),
        ("", {"server/discover": "muere"}, "Con un cliente del protocolo nuevo"),
        (
            "",
            {
                "initialize": BROKEN,
                "server/discover": {"result": DISCOVERED},
                "tools/list": listing(TOOL, **MODERN),
            },
            "Solo habla el protocolo nuevo",
        ),
        ("open('gastos.db', 'w')", {}, "Crea gastos.db"),
    ],
)
def test_advice_leaves_the_exit_at_zero(revisar, fake, before, replies, words):
    report = revisar(0, *fake(before, replies))
    assert f"[consejo] {words}" in report and "Herramientas (1): sumar" in report


def with_argument(rules):
    return {"inputSchema": {"type": "object", "properties": {"n": rules}}}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (with_argument({"type": "integer", "description": "Un número."}), None),
        (with_argument({"type": "integer"}), "sin descripción: sumar.n"),
        (with_argument({"description": "Un número."}), "sin tipo: sumar.n"),
        (with_argument({"type": "entero"}), "no es válido"),
        ({"inputSchema": {"type": "object", "oneOf": [{}]}}, "rechaza el esquema"),
        ({"name": "sumar.año"}, "rechaza el nombre"),
        ({"name": "a" * 65}, "rechaza el nombre"),
        ({"description": None}, "Sin descripción"),
        ({"description": "a" * 50_000}, "caracteres"),
    ],
)
def test_each_flaw_of_a_tool_gets_one_piece_of_advice(change, words):
    offer = dict.fromkeys(LISTS, ()) | {"tools": [Tool.model_validate(TOOL | change)]}
    findings = [*review_offer(offer), *review_tools(offer["tools"], [])]
    found = [(words in each.cause, each.level) for each in findings]
    assert found == ([(True, Level.ADVICE)] if words else [])


def test_the_sdk_hides_three_faults_that_are_all_reported(revisar, tmp_path):
    code = SDK + "print('hola')\n" + ADD + ADD + RUN + ADD.replace("sumar", "restar")
    (tmp_path / "a.py").write_text(code, encoding="utf-8")
    report = revisar(1, tmp_path / "a.py")
    assert "'hola'" in report and "sumar está repetido" in report and "Pon restar antes" in report


@pytest.mark.parametrize(
    ("code", "late"),
    [
        (ADD + RUN, 0),
        ("import subprocess\nsubprocess.run(['ls'])\n" + ADD + RUN, 0),
        ("def main():\n    mcp.run()\n" + ADD + "main()\n", 0),
        (ADD + RUN + "def sobra(): ...\n", 0),
        ("mcp.run()\n" + ADD, 1),
        ("def main():\n    mcp.run()\nmain()\n" + ADD, 1),
        (RUN + "mcp.add_tool(len)\n", 1),
        (ADD + "    return ayuda()\n" + RUN + "def ayuda(): ...\n", 1),
        ((RUN + ADD).replace("mcp", "app"), 1),
    ],
)
def test_only_what_is_needed_and_below_run_is_late(tmp_path, code, late):
    (tmp_path / "a.py").write_text(SDK + code, encoding="utf-8")
    assert len(list(review_source(tmp_path / "a.py"))) == late


def test_a_tool_lost_to_a_circular_import_is_a_fault(revisar, tmp_path):
    (tmp_path / "a.py").write_text(SDK + ADD + "import b\n" + RUN, encoding="utf-8")
    other = "from a import mcp\n" + ADD.replace("sumar", "restar")
    (tmp_path / "b.py").write_text(other, encoding="utf-8")
    report = revisar(1, tmp_path / "a.py")
    assert "Herramientas (1): sumar" in report and "restar, de b.py" in report


@pytest.mark.parametrize(
    ("main", "other", "lost"),
    [
        ("import b", "from a import mcp\n" + ADD.replace("sumar", "restar"), 1),
        ("from b import x", "import a\n@a.mcp.tool(annotations=X)\nasync def restar(): ...", 1),
        ("import b", "from a import mcp\n" + ADD, 0),  # Se ofrece, pese al import.
        ("import b", 'from a import mcp\n@mcp.tool(name="sumar")\ndef add(): ...', 0),
        ("import b", "from a import mcp\n# @mcp.tool()\ndef restar(): ...", 0),
        ("import b", SDK + ADD.replace("sumar", "restar"), 0),  # Es otro servidor.
        ("import os", "from a import mcp\n" + ADD.replace("sumar", "restar"), 0),
        ("import b", "from a import mcp\ndef f(:", 0),
    ],
)
def test_only_a_missing_tool_in_a_circular_import_is_lost(tmp_path, main, other, lost):
    (tmp_path / "a.py").write_text(main, encoding="utf-8")
    (tmp_path / "b.py").write_text(other, encoding="utf-8")
    assert len(list(review_split(tmp_path / "a.py", {"sumar"}))) == lost


def test_the_verdict_says_that_no_tool_was_called(revisar, fake):
    assert "No se ha llamado a ninguna herramienta" in revisar(0, *fake()).splitlines()[-1]


def test_a_variable_arrives_only_through_env(revisar, fake, monkeypatch):
    monkeypatch.setenv("A", "1")
    server = fake("import os; assert os.environ['A'] + os.environ['B'] == '12=3'")
    assert "Funcionará" in revisar(0, "--env", "A", "--env", "B=2=3", *server)


def test_a_command_is_words_or_one_string_and_its_paths_become_absolute(revisar, fake, monkeypatch):
    file, replies = fake()
    monkeypatch.chdir(file.parent)
    assert "rutas completas" not in revisar(0, sys.executable, file, replies)
    assert "rutas completas" in revisar(0, f'"{sys.executable}" "{file.name}"', replies)


def test_its_text_is_shown_and_not_obeyed(revisar, fake):
    tool = TOOL | {"name": "a\x1b[2J\n[bien]"}
    report = revisar(1, *fake(r"print('\x1b[31m')", {"tools/list": listing(tool)}))
    assert "\x1b" not in report and r"a\x1b[2J\n[bien]" in report


@pytest.mark.parametrize("hangs", [False, True])
def test_no_child_is_left_behind(revisar, fake, tmp_path, hangs):
    port, mark = free_port(), tmp_path / "escucha"
    child = f"""
import pathlib, socket, time
listener = socket.create_server(("127.0.0.1", {port}))
pathlib.Path({str(mark)!a}).touch()
time.sleep(120)"""
    before = f"""
import os, subprocess, sys, time
if not os.path.exists({str(mark)!a}):
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], {subprocess.DEVNULL})
    subprocess.Popen([sys.executable, "-c", {child!a}], **quiet)
while not os.path.exists({str(mark)!a}):
    time.sleep(0.01)
time.sleep({120 * hangs})"""
    wait = ["--espera", 15 if sys.platform == "win32" else 3] if hangs else []
    assert ("Se agota el plazo" in revisar(int(hangs), *wait, *fake(before))) == hangs
    assert mark.exists()
    for _ in range(100):
        if not accepts(port):
            return
        time.sleep(0.05)
    pytest.fail("el hijo del servidor sigue vivo")


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["falta.py"], "no es un ARCHIVO.py"),
        (["--env", "NO_DEFINIDA", "server.py"], "NO_DEFINIDA"),
        (["--espera", "0", "server.py"], "mayor que 0"),
        (["http://127.0.0.1/mcp", "--espera", "5"], "va delante"),
    ],
)
def test_a_mistake_in_the_command_is_one_line(args, words):
    assert_one_line_error(run_cli("revisar", *args), words)


def test_without_the_environment_it_says_to_activate_it():
    argv = [sys.executable, "-E", "-S", "-m", "lecciones", "revisar", "server.py"]
    assert_one_line_error(run(argv, cwd=REPO), "Activa el entorno")
