"""El recorrido de la lección 4 y sus clientes, por HTTP de verdad."""

import json
import shutil
import socket
import sys
import time
from datetime import UTC, datetime, timedelta

import pytest
from apoyo.argumentos import assert_plain_schemas
from apoyo.comun import REPO, assert_one_line_error, both_eras, run
from apoyo.remoto import TOKEN, connect, serving, url_of
from mcp.types import PromptReference, ResourceTemplateReference

from lecciones.comun.demo import call, text_of
from lecciones.remoto import cliente_avanzado, cliente_basico, server
from lecciones.remoto.cliente_demo import own_page
from lecciones.remoto.conexion import run_client

pytestmark = pytest.mark.filterwarnings("ignore:The logging capability")
needs_curl = pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("curl"), reason="hacen falta sh y curl"
)


@pytest.fixture(scope="module")
def url():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(server, "STEP_SECONDS", 0)
        patch.setenv("MCP_TOKEN", TOKEN)
        with serving(server.create_server(["127.0.0.1"])) as port:
            yield url_of(port)


@pytest.fixture
def closed_url():
    with socket.socket() as reserved:  # El puerto es de la prueba, pero no escucha.
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}/mcp"


@both_eras
@pytest.mark.anyio
async def test_the_tools_answer(url, mode):
    async with connect(url, mode) as client:
        tools = (await client.list_tools()).tools
        assert {tool.name: tool.annotations.open_world_hint for tool in tools} == {
            "add": False,
            "now": False,
            "long_task": False,
            "fetch_url_title": True,
        }
        for a, b, total in [(2, 3, 5), (0.5, -2, -1.5), (2**70, 1, 2**70 + 1)]:
            assert await call(client, "add", a=a, b=b) == {"result": total}
        for arguments, hours in [({"tz_offset_hours": h}, h) for h in (0, -12, 5.75)]:
            before = datetime.now(UTC).replace(microsecond=0)
            moment = datetime.fromisoformat((await call(client, "now", **arguments))["result"])
            assert moment.utcoffset() == timedelta(hours=hours)
            assert before <= moment <= datetime.now(UTC)
        assert_plain_schemas(tools)
        with own_page() as port:
            title = await call(client, "fetch_url_title", url=f"http://127.0.0.1:{port}/")
        assert title == {"result": "Una página de la demo"}


@both_eras
@pytest.mark.anyio
async def test_a_value_out_of_range_names_its_limit(url, mode):
    async with connect(url, mode) as client:
        for tool, arguments, words in [
            ("add", {"a": 1e308, "b": 1e308}, "debe estar entre"),
            ("add", {"a": "nan", "b": 1}, "debe estar entre"),
            ("now", {"tz_offset_hours": 14.5}, "entre -12 y 14"),
            ("now", {"tz_offset_hours": "nan"}, "entre -12 y 14"),
            ("long_task", {"steps": 0}, "entre 1 y 100"),
            ("long_task", {"steps": 101}, "entre 1 y 100"),
            ("fetch_url_title", {"url": "hola"}, "http:// o https://"),
            ("add", {"a": "dos", "b": 1}, "El argumento a debe ser un número"),
            ("long_task", {"steps": None}, "Falta el argumento steps"),
        ]:
            result = await client.call_tool(tool, arguments)
            assert result.is_error
            assert words in text_of(result)


@both_eras
@pytest.mark.anyio
async def test_long_task_reports_every_step(url, mode):
    progress, logs = [], []

    async def on_progress(done, total, message):
        progress.append((done, total))

    async def on_log(params):
        logs.append(params.data)

    async with connect(url, mode, logging_callback=on_log, log_level="info") as client:
        result = await client.call_tool("long_task", {"steps": 2}, progress_callback=on_progress)
    assert text_of(result) == "Pasos completados: 2"
    assert progress == [(1, 2), (2, 2)]
    assert logs == ["Empieza el paso 1", "Empieza el paso 2"]


@both_eras
@pytest.mark.anyio
async def test_the_config_resource_holds_no_secret(url, mode):
    async with connect(url, mode) as client:
        [config] = (await client.read_resource("config://app")).contents
    assert set(json.loads(config.text)) == {"name", "version", "max_steps", "pid"}
    assert TOKEN not in config.text


@both_eras
@pytest.mark.anyio
async def test_greeting_completion_and_prompt(url, mode):
    template = ResourceTemplateReference(uri="greeting://{name}")
    async with connect(url, mode) as client:
        for written, name in [("Íñigo", "Íñigo"), ("Ana%20Mar%C3%ADa", "Ana María")]:
            [greeting] = (await client.read_resource(f"greeting://{written}")).contents
            assert greeting.text == f"¡Hola, {name}!"
        for ref, argument, prefix, names in [
            (template, "name", "ÁL", ["Alba", "Alberto", "Álvaro"]),
            (template, "name", "ini", ["Íñigo"]),
            (template, "name", "berto", []),
            (template, "otro", "a", []),
            (PromptReference(name="summarize"), "name", "a", []),
        ]:
            found = await client.complete(ref, {"name": argument, "value": prefix})
            assert found.completion.values == names
        [message] = (await client.get_prompt("summarize", {"text": "Un {texto} 🙂"})).messages
    assert message.content.text.endswith("\n\nUn {texto} 🙂")


@pytest.mark.parametrize(
    ("client", "line"),
    [(cliente_basico, "add(2, 3): 5"), (cliente_avanzado, "[####################] Paso 3 de 3")],
)
def test_each_client_takes_a_url(url, client, line, monkeypatch, capsys):
    monkeypatch.setenv("MCP_TOKEN", TOKEN)
    run_client("cliente", client.tour, [url])
    assert line in capsys.readouterr().out.splitlines()


@pytest.mark.parametrize(
    ("token", "suffix", "words"),
    [("", "", "MCP_TOKEN"), ("otro", "", "MCP_TOKEN"), (TOKEN, "x", "terminar en /mcp")],
)
def test_a_client_explains_a_refusal(url, token, suffix, words, monkeypatch):
    monkeypatch.setenv("MCP_TOKEN", token)
    with pytest.raises(SystemExit, match=words):
        run_client("cliente", cliente_basico.tour, [url + suffix])


def test_a_client_explains_a_missing_server(closed_url):
    with pytest.raises(SystemExit, match=r"\A.*Arranca el servidor.*\Z"):
        run_client("cliente", cliente_avanzado.tour, [closed_url])


def test_config_is_told_to_use_http_and_of_a_bad_variable(monkeypatch):
    args = server.build_parser().parse_args([])
    monkeypatch.setenv("MCP_FETCH_HOSTS", "notas.example")
    assert server.check_arguments(args).http
    monkeypatch.setenv("MCP_FETCH_HOSTS", "http://notas.example")
    with pytest.raises(SystemExit, match="no vale en MCP_FETCH_HOSTS"):
        server.check_arguments(args)


@pytest.mark.parametrize("text", ["hola", "http://", "http://[x]", "http://127.0.0.1:99999/mcp"])
def test_a_client_explains_a_bad_url(text, capsys):
    with pytest.raises(SystemExit, match="2"):
        run_client("cliente", None, [text])
    assert "no es una URL" in capsys.readouterr().err


def curl_test(url, token=TOKEN):
    return run(["sh", REPO / "lecciones/remoto/curl_test.sh", url], env={"MCP_TOKEN": token})


@needs_curl
def test_the_curl_script_passes_on_the_tour(url):
    result = curl_test(url)
    assert result.returncode == 0, result.stdout
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["bien"] * 12


@needs_curl
def test_every_check_of_the_curl_script_can_fail(url, closed_url):
    with own_page() as port:
        result = curl_test(f"http://127.0.0.1:{port}/mcp")
    assert_one_line_error(result, "Comprobaciones que fallan: 12.")
    assert_one_line_error(curl_test(url, token="otro"), "MCP_TOKEN")
    assert_one_line_error(curl_test(closed_url), "Arranca el servidor")


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="aquí no se puede cambiar de zona horaria")
def test_now_is_in_the_zone_of_the_machine(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "<-04>4")
        time.tzset()
        moment = server.now()
    time.tzset()
    assert moment.endswith("-04:00")
