"""El servidor de la lección 3, visto desde un cliente y desde la terminal."""

import json
import os
import sys

import jsonschema
import pytest
from apoyo.argumentos import assert_plain_schemas
from apoyo.comun import both_eras, run_cli
from mcp import Client

from lecciones.comun.demo import call, stdio_server, text_of
from lecciones.local import cliente_demo, modulo_search_files
from lecciones.local.busqueda import MORE_RESULTS
from lecciones.local.server import build_parser, check_arguments, create_server, main, read_settings

pytestmark = pytest.mark.anyio
ROOTS = {"search": {"roots": ["."]}}
EVERYTHING = {"everything": {"enabled": True, "path": "falta/es.exe"}}
ANY_BYTES_IN_NAMES = sys.platform == "linux"


@pytest.fixture
def config(tmp_path):
    def write(settings):
        file = tmp_path / "mcp-settings.json"
        file.write_text(json.dumps(settings), encoding="utf-8")
        return file

    return write


@both_eras
async def test_every_tool_answers_over_stdio(config, tmp_path, mode):
    file = tmp_path / "Ñoño 💡.txt"
    file.touch()
    (tmp_path / "plan.md").touch()
    if ANY_BYTES_IN_NAMES:  # Solo por stdio se ve que uno de estos nombres tumba al servidor.
        broken = tmp_path / os.fsdecode(b"a\xf1o")
        broken.mkdir()
        (broken / "plan.txt").touch()
        (tmp_path / os.fsdecode(b"plan \xf1")).touch()
    async with Client(stdio_server("local", "--config", str(config(ROOTS))), mode=mode) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert await call(client, "ping") == {"ok": True, "message": "pong"}
        for text in ["", " año\r\n💡 ", '{"a": null}']:
            assert await call(client, "echo", text=text) == {"ok": True, "text": text}
        plans = await call(client, "search_files", query="plan")
        found = await client.call_tool("search_files", {"query": "Ñoño"})
        refused = await client.call_tool("search_files", {"query": "Ñoño", "limit": 0})

    assert [item["name"] for item in plans["items"]] == ["plan.md"]
    if ANY_BYTES_IN_NAMES:
        assert "no son UTF-8 (2 en total)" in plans["warnings"][0]
    assert all(tool.annotations.read_only_hint for tool in tools.values())
    items = [{"name": file.name, "path": str(file)}]
    assert found.structured_content == {"ok": True, "backend": "scandir", "items": items}
    assert refused.is_error
    assert refused.structured_content == {
        "ok": False,
        "error_code": "INVALID_LIMIT",
        "message": "limit debe estar entre 1 y 200.",
    }
    for result in (found, refused):
        assert json.loads(text_of(result)) == result.structured_content
        jsonschema.validate(result.structured_content, tools["search_files"].output_schema)


@pytest.mark.parametrize("name", ["ping", "echo", "search_files"])
async def test_a_tool_that_is_off_is_neither_listed_nor_callable(config, name):
    settings = read_settings(config(ROOTS | EVERYTHING | {"tools": {name: False}}))
    async with Client(create_server(settings)) as client:
        listed = {tool.name for tool in (await client.list_tools()).tools}
        result = await client.call_tool(name, {"text": "a", "query": "a"})
    assert {"ping", "echo", "search_files"} - listed == {name}
    assert result.is_error
    assert "No existe la herramienta" in text_of(result)


@pytest.mark.parametrize(
    ("windows", "settings", "answer"),
    [
        (True, {}, None),
        (False, EVERYTHING, None),
        (True, EVERYTHING, "EVERYTHING_UNAVAILABLE"),
        (True, EVERYTHING | ROOTS, "EVERYTHING_UNAVAILABLE"),
        (False, EVERYTHING | ROOTS, "scandir"),
        (True, ROOTS, "scandir"),
    ],
)
async def test_the_system_and_the_settings_choose_the_backend(
    config, monkeypatch, capsys, windows, settings, answer
):
    monkeypatch.setattr(modulo_search_files, "ON_WINDOWS", windows)
    async with Client(create_server(read_settings(config(settings)))) as client:
        listed = [tool.name for tool in (await client.list_tools()).tools]
        reply = (await client.call_tool("search_files", {"query": "a"})).structured_content or {}
    assert reply.get("backend", reply.get("error_code")) == answer
    assert ("search_files" in listed) == (answer is not None)
    assert ("no se ofrece" in capsys.readouterr().err) == (answer is None)


@pytest.mark.parametrize(("limit", "count"), [({}, 2), ({"limit": None}, 2), ({"limit": 3}, 3)])
async def test_default_limit_applies_unless_the_call_gives_one(config, tmp_path, limit, count):
    for number in range(4):
        (tmp_path / f"foto {number}.jpg").touch()
    settings = read_settings(config(ROOTS | {"everything": {"default_limit": 2}}))
    async with Client(create_server(settings)) as client:
        reply = await call(client, "search_files", query="foto", **limit)
    assert (len(reply["items"]), reply["warnings"]) == (count, [MORE_RESULTS])


async def test_arguments_are_taken_as_models_send_them(config, tmp_path):
    (tmp_path / "foto.jpg").touch()
    async with Client(create_server(read_settings(config(ROOTS)))) as client:
        assert_plain_schemas((await client.list_tools()).tools)
        quoted = await call(client, "search_files", query="foto", limit="5")
        invented = await client.call_tool("search_files", {"query": "foto", "folder": "x"})
        wrong = await client.call_tool("search_files", {"query": "foto", "limit": "muchos"})
        missing = await client.call_tool("echo", {"text": None})
        too_many = await client.call_tool("search_files", {"query": "foto", "limit": 201})
        blank = await client.call_tool("search_files", {"query": " "})
    assert [item["name"] for item in quoted["items"]] == ["foto.jpg"]
    assert "'folder'. Sus argumentos son: query, limit." in text_of(invented)
    assert text_of(wrong) == "El argumento limit debe ser un número entero."
    assert text_of(missing) == "Falta el argumento text, que es un texto."
    assert too_many.structured_content["error_code"] == "INVALID_LIMIT"
    assert blank.structured_content["error_code"] == "INVALID_QUERY"
    assert all(result.is_error for result in (invented, wrong, missing, too_many, blank))


def test_config_gets_the_settings_checked_and_named(config, tmp_path, monkeypatch):
    def check(*argv):
        args = build_parser().parse_args(argv)
        return check_arguments(args).notices, args.config

    monkeypatch.chdir(tmp_path)
    [notice], file = check()
    assert ("Sin --config" in notice, file) == (True, None)
    with pytest.raises(SystemExit, match="falta.json: no existe"):
        check("--config", "falta.json")
    file = config(ROOTS)
    assert check() == ([], file)
    config({"tools": {"eco": False}})
    with pytest.raises(SystemExit, match="'tools.eco'"):
        check()


def test_bad_settings_in_the_current_folder_stop_the_start(config, tmp_path, monkeypatch, capsys):
    config({"tools": {"eco": False}})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=r"\A.*'tools.eco'.*\Z"):  # Una sola línea.
        main([])
    assert capsys.readouterr() == ("", "")


def test_it_says_where_it_looked_for_settings_and_exits_with_its_client(tmp_path):
    result = run_cli("local", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (0, "")
    assert f"no existe {tmp_path / 'mcp-settings.json'}" in result.stderr
    assert "espera a un cliente" in result.stderr


def test_the_demo_names_the_mistake_in_your_settings(config):
    with pytest.raises(SystemExit, match="tools.echo debe ser true o false"):
        cliente_demo.main(["--config", str(config({"tools": {"echo": 0}}))])
