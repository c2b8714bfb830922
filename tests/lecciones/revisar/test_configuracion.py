"""`revisar` con el archivo de un cliente, que puede ser de un desconocido y llevar claves."""

import json
import sys

import pytest

from lecciones.ordenes.clientes import CLIENTS

DESKTOP = "claude_desktop_config.json"
KEY = "clave-muy-secreta-1234"


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "casa"))
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.chdir(tmp_path)


def with_server(**entry):
    return json.dumps({"mcpServers": {"a": entry}}, indent=1)


def entry_of(server, **more):
    return with_server(command=sys.executable, args=list(map(str, server)), **more)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        (DESKTOP, '{\n"mcpServers": {},\n}', "Línea 2: sobra una coma"),
        (DESKTOP, '{"mcpServers": {}}\n{"mcpServers": {}}', "Línea 2: hay algo después"),
        (DESKTOP, '\ufeff{"mcpServers": {}}', "BOM"),
        (DESKTOP, '{"a":\n"C:\\Users"}', "Línea 2: hay una barra"),
        (DESKTOP, with_server(url="http://127.0.0.1:1/mcp"), "Línea 4, en a: Claude Desktop no"),
        (DESKTOP, with_server(command="python -m servidor"), "una orden entera"),
        (DESKTOP, with_server(command="no-instalado"), "no existe"),
        (DESKTOP, '{"servers": {"a": {"command": "x"}}}', 'no lee "servers"'),
        (".gemini/settings.json", with_server(command="x", env={"PYTHONPATH": "y"}), "PYTHONPATH"),
        ("config.toml", '[mcp_servers.a]\ncommand = "x\n', "Línea 2: hay un texto sin cerrar"),
    ],
    ids=range(10),
)
def test_a_broken_file_gets_its_line_its_cause_and_its_cure(revisar, write, name, text, words):
    write({name: text})
    assert words in revisar(1, name)


def test_nothing_is_started_without_a_yes(revisar, write, fake, tmp_path):
    mark = tmp_path / "arrancado"
    write({"a.json": entry_of(fake(f"open({str(mark)!a}, 'w')"))})
    report = revisar(3, "a.json")
    assert "ejecutar " in report and "--arrancar" in report and not mark.exists()
    assert "Herramientas (1): sumar" in revisar(0, "a.json", "--arrancar") and mark.exists()


@pytest.mark.parametrize(("answer", "code"), [("sí", 0), ("", 3)])
def test_a_terminal_is_asked_first(revisar, write, fake, monkeypatch, answer, code):
    write({"a.json": entry_of(fake())})
    monkeypatch.setattr(sys, "stdin", type("Terminal", (), {"isatty": lambda _: True})())
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: answer)
    assert ("sumar" in revisar(code, "a.json").partition("==")[2]) == (code == 0)


def test_the_name_of_a_client_finds_its_file(revisar, fake):
    file = CLIENTS["cursor"].personal_file()
    file.parent.mkdir(parents=True)
    file.write_text(entry_of(fake()), encoding="utf-8")
    assert f"Archivo: {file}" in revisar(0, "cursor", "--arrancar")


def test_a_value_from_env_or_headers_is_never_printed(revisar, write, fake):
    server = fake("import os; raise SystemExit('No vale ' + os.environ['CLAVE'])")
    settings = json.loads(entry_of(server, env={"CLAVE": KEY}))
    settings["mcpServers"]["b"] = {"url": "no es una url", "headers": {"Authorization": KEY[::-1]}}
    write({"a.json": json.dumps(settings), "roto.json": f'{{"env": {{"CLAVE": "{KEY}" "b": 1}}}}'})
    report = revisar(1, "a.json", "--arrancar") + revisar(1, "roto.json")
    assert "No vale <valor de CLAVE>" in report
    assert KEY not in report and KEY[::-1] not in report
