"""`config --instalar` añade su entrada sin perder nada, o no toca el archivo."""

import json
import os
import random
import sys

import pytest
from apoyo.comun import symlink_or_skip

from lecciones.ordenes.clientes import CLIENTS, value_at
from lecciones.ordenes.config import archivo
from lecciones.ordenes.config import orden as config
from lecciones.ordenes.config.edicion import with_value
from lecciones.ordenes.sintaxis import JSON, LOOSE_JSON, TOML, parse

URL = "http://127.0.0.1:8123/mcp"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="son permisos de POSIX")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(variable, str(tmp_path))
    for variable in ("XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path


def given(client, content):
    path = CLIENTS[client].personal_file()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def install(client, *args):
    config.main([client, URL, "--instalar", *args])
    return CLIENTS[client].personal_file().read_bytes().decode()


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def refusal(home, client, *args):
    before = snapshot(home)
    with pytest.raises(SystemExit) as stopped:
        install(client, *args)
    assert snapshot(home) == before
    [line] = stopped.value.code.splitlines()
    assert str(CLIENTS[client].personal_file()) in line
    return line


def only_gains(before, after):
    """Cada carácter del texto anterior sigue en el nuevo, y en su orden."""
    rest = iter(after)
    return all(character in rest for character in "".join(before.split()))


@pytest.mark.parametrize("client", CLIENTS)
def test_it_installs_what_it_prints_and_a_second_time_changes_nothing(home, capsys, client):
    config.main([client, "notas"])
    printed = capsys.readouterr().out
    config.main([client, "notas", "--instalar"])
    path = CLIENTS[client].personal_file()
    assert snapshot(home) == {path: printed.encode()}
    assert f"Se ha añadido el servidor notas a {path}" in capsys.readouterr().out
    config.main([client, "--instalar", "notas"])
    assert snapshot(home) == {path: printed.encode()}
    assert "No ha cambiado nada" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("client", "text"),
    [
        ("cursor", " \n"),
        ("cursor", '{"mcpServers":{"año":{"command":"x"}},"n":1.50,"u":"\\u00f1 // }"}'),
        ("cursor", '{\r\n\t"mcpServers": {\r\n\t}\r\n}\r\n'),
        ("claude-code", '{"projects": {"/a": {"mcpServers": {"remoto": {"url": "otra"}}}}}'),
        ("gemini", '{\n  "tema": "oscuro" // el mío, {\n}'),
        ("zed", "// Solo un comentario"),
        ("zed", '\ufeff// {\n{\n  "a": [1,], /* } */\n  "context_servers": { // aquí\n  },\n}\n'),
        ("vscode", '{"servers": {"a": {"url": "http://x"}, /* fin, */}}'),
        ("codex", 'model = "m" # el mío\r\n[mcp_servers.otro]\r\ncommand = "x"'),
        ("codex", '\ufeffnota = """\n[otra]\n"""\nfilas = [\n  [1, 2],\n]\n'),
    ],
)
def test_everything_else_stays_and_a_copy_is_kept(client, text, capsys):
    path = given(client, text)
    after = install(client)
    settings = parse(after, CLIENTS[client].syntax)
    assert URL in value_at(settings, CLIENTS[client].servers_at[0])["remoto"].values()
    assert only_gains(text, after)
    assert after.count("\r\n") == (after.count("\n") if "\r\n" in text else 0)
    [copy] = path.parent.glob("*.copia-*")
    assert copy.read_bytes() == text.encode()
    assert str(copy) in capsys.readouterr().out


def test_opencode_gets_it_in_the_file_and_the_place_that_it_already_uses(home):
    path = given("opencode", '{"mcp": {"servers": {}}}')
    path.rename(path.with_suffix(".jsonc"))
    assert list(json.loads(install("opencode"))["mcp"]["servers"]) == ["remoto"]
    assert not path.exists()


def test_a_mark_that_the_client_refuses_is_dropped_and_said(capsys):
    given("cursor", '\ufeff{"a": 1}')
    assert json.loads(install("cursor"))["a"] == 1
    assert "BOM" in capsys.readouterr().out


def test_vscode_keeps_its_other_questions(monkeypatch):
    monkeypatch.setenv("MCP_TOKEN", "t0ken-secreto")
    given("vscode", '{"inputs": [{"id": "otra"}]}')
    text = install("vscode")
    assert [each["id"] for each in json.loads(text)["inputs"]] == ["otra", "remoto-token"]
    assert install("vscode") == text and "t0ken-secreto" not in text


def test_another_entry_of_that_name_needs_reemplazar_and_shows_no_secret(home, capsys):
    args = ["--excluir", "Diario", "--api-key", "s3cr", "--token=s3cr", "https://yo:s3cr@a.test"]
    old = {"command": "antigua", "args": args, "env": {"X": "s3cr"}, "headers": {"A": "s3cr"}}
    path = given("cursor", json.dumps({"mcpServers": {"remoto": old, "otro": old}}))
    assert "--reemplazar" in refusal(home, "cursor")
    servers = json.loads(install("cursor", "--reemplazar"))["mcpServers"]
    assert servers == {"remoto": {"url": URL}, "otro": old}
    shown = capsys.readouterr().out
    assert shown.count('-     "Diario",') == shown.count(f'+   "url": "{URL}"') == 2
    assert "s3cr" not in shown
    install("cursor", "--nombre", "tercero")
    assert "antigua" in path.with_name("mcp.json.copia-1").read_text(encoding="utf-8")
    assert path.with_name("mcp.json.copia-2").exists()


def test_a_toml_entry_is_replaced_in_its_place_with_its_subtables():
    old = '[ mcp_servers."remoto" ]\ncommand = "a#b"\n[mcp_servers.remoto.env]\nA = "1"\n'
    rest = '\n# El otro.\n[mcp_servers.remoto2]\ncommand = "x"\n'
    given("codex", f"a = 1\n{old}{rest}")
    assert install("codex", "--reemplazar") == f'a = 1\n[mcp_servers.remoto]\nurl = "{URL}"\n{rest}'


@pytest.mark.parametrize(
    ("client", "content", "words"),
    [
        ("cursor", '{\n"a": 1,\n"b" 2}', "línea 3"),
        ("cursor", '{"a": 1} // Cursor no admite comentarios', "no es un JSON válido"),
        ("cursor", "[]", "no es un JSON válido"),
        ("cursor", '{"mcpServers": []}', '"mcpServers" debería ser'),
        ("cursor", "{}".encode("utf-16"), "UTF-8"),
        ("zed", '{"context_servers": {"remoto": {/* mío */}}}', "comentarios"),
        ("codex", "a = ", "no es un TOML válido"),
        ("codex", '[mcp_servers.remoto]\nurl = "x" # mío\n', "comentarios"),
        ("codex", 'mcp_servers = {a = {command = "x"}, b = {url = "y"}}', "sin --instalar"),
        ("codex", '[mcp_servers]\nremoto = {command = "x"}', "sin --instalar"),
        ("codex", 'a = """\n[mcp_servers.remoto]\n[b]\n"""', "sin --instalar"),
    ],
)
def test_what_it_cannot_keep_it_does_not_touch(home, client, content, words):
    given(client, content)
    assert words in refusal(home, client, "--reemplazar")


def test_a_read_only_file_stays_as_it_is(home):
    given("cursor", "{}").chmod(0o444)
    assert "solo lectura" in refusal(home, "cursor")


def test_what_the_client_saves_meanwhile_is_not_lost(home):
    path = given("cursor", '{"nuevo": 1}')
    with pytest.raises(OSError, match="otro programa"):
        archivo.save(path, b"{}", b'{"mcpServers": {}}')
    assert snapshot(home) == {path: b'{"nuevo": 1}'}


@posix_only
def test_permissions_and_a_link_are_kept_and_new_files_are_private(home, write):
    write({"dotfiles/mcp.json": "{}", ".cursor/x": ""})
    real = home / "dotfiles/mcp.json"
    real.chmod(0o640)
    os.utime(real, (0, 0))
    link = CLIENTS["cursor"].personal_file()
    symlink_or_skip(link, real)
    install("cursor")
    install("codex")
    assert link.is_symlink() and URL in real.read_text(encoding="utf-8")
    assert real.stat().st_mtime > 0
    files = [real, link.with_name("mcp.json.copia-1"), CLIENTS["codex"].personal_file()]
    assert [file.stat().st_mode & 0o777 for file in files] == [0o640, 0o600, 0o600]


@pytest.mark.parametrize("syntax", [JSON, LOOSE_JSON, TOML], ids=["json", "holgado", "toml"])
def test_any_text_survives_any_number_of_changes(syntax):
    chance = random.Random(25)
    pieces = [*"\"'\\#{}[],:=\n\t\x7f ñ🎉", "//", "/*", "*/", "C:\\Users\\u", "\n[s.a]\n"]
    text = ""
    expected = {}
    for _ in range(100):
        name = chance.choice("abcde")
        words = ["".join(chance.choices(pieces, k=6)) for _ in range(3)]
        expected[name] = {"args": words[1:], "env": {"A": words[0]}}
        text = with_value(text, syntax, ("s", name), expected[name])
        assert parse(text, syntax) == {"s": expected}
