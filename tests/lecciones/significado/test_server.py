"""La orden, la demo y las herramientas, tal como las ve un cliente."""

import json
import sys

import pytest
from apoyo.comun import REPO, assert_one_line_error, run, run_cli
from apoyo.significado import Lab
from mcp import Client

from lecciones.boveda import server as boveda
from lecciones.boveda.nucleo import Vault
from lecciones.comun.curso import IMPORT_ENV
from lecciones.comun.modelos import Model
from lecciones.significado import server
from lecciones.significado.cliente_demo import search_when_ready


@pytest.fixture
def lab(tmp_path):
    pytest.importorskip("numpy", reason="la lección 9 necesita numpy")
    with Lab(tmp_path) as lab:
        lab.write({"a.md": "Llevar el coche al taller.", "b.md": "Sopa de pepino."})
        yield lab


@pytest.mark.anyio
async def test_serves_the_same_tools_as_the_vault(lab):
    vault = Vault(lab.root)
    meaning = server.MeaningAddon(Model("simulado", lab.url), lab.cache)
    ours = boveda.create_server(vault, addons=[meaning])
    lab.callback(ours.close)
    theirs = await boveda.create_server(Vault(lab.root)).list_tools()
    async with Client(ours) as client:
        tools = (await client.list_tools()).tools
        found = await search_when_ready(client, "automóvil")
    assert [(t.name, t.input_schema) for t in tools] == [(t.name, t.input_schema) for t in theirs]
    assert [hit["nombre"] for hit in found["resultados"]] == ["a.md"]


def test_the_demo_finds_by_meaning_over_stdio_and_names_its_stand_in(lab):
    result = run_cli("demo", "significado")
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith("Aquí no hay ningún modelo")
    page = (REPO / "docs" / "09-significado.md").read_text(encoding="utf-8")
    assert page[page.index("Resultados para") :].partition("…")[0] in result.stdout
    assert "Cocina/Gazpacho de verano.md" in result.stdout
    assert "Significado: 4 de 4 notas." in result.stderr


@pytest.mark.parametrize(
    ("place", "words"),
    [("notas/.oculta/c", "entre tus notas"), (".", "ser un archivo"), ("f/c", "No se puede usar")],
)
def test_a_cache_that_cannot_be_is_one_line(lab, tmp_path, place, words):
    (tmp_path / "f").write_bytes(b"")
    with pytest.raises(SystemExit, match=words):
        lab.start("--cache", str(tmp_path / place))
    assert sorted(path.name for path in lab.root.iterdir()) == ["a.md", "b.md"]


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME solo cuenta en Linux")
def test_the_demo_and_a_configured_client_use_the_cache_that_the_terminal_names(lab, tmp_path):
    env = {"XDG_CACHE_HOME": str(tmp_path / "xdg"), "HOME": str(tmp_path)}
    model = ("--modelo", "simulado", "--url", lab.url, "--prefijo-consulta", "query: ")
    demo = run_cli("demo", "significado", lab.root, "automóvil", *model, env=env)
    assert (tmp_path / "xdg" / "mcp-notas" / "significado.sqlite").is_file(), demo.stderr
    config = run_cli("config", "cursor", "significado", lab.root, *model, env=env)
    entry = json.loads(config.stdout)["mcpServers"]["significado"]
    assert entry["env"]["XDG_CACHE_HOME"] == env["XDG_CACHE_HOME"]
    assert "query: automóvil" in lab.sent
    assert any(each.endswith("query: ") for each in entry["args"])


def test_config_checks_the_arguments_and_starts_nothing(lab):
    result = run_cli("config", "cursor", "significado", *lab.arguments())
    assert result.returncode == 0, result.stderr
    assert "simulado" in result.stdout
    assert not lab.cache.parent.exists() and not lab.requests
    wrong = run_cli("config", "cursor", "significado", *lab.arguments("--url", "ollama"))
    assert_one_line_error(wrong, "La URL no es válida")


@pytest.mark.parametrize("argv", ["'significado', '.', '--modelo=m'", "'demo', 'significado'"])
def test_without_numpy_one_line_says_what_to_install(argv, tmp_path):
    code = (
        "import sys; sys.modules['numpy'] = None; "
        f"from lecciones.__main__ import dispatch; dispatch([{argv}])"
    )
    result = run([sys.executable, "-c", code], cwd=tmp_path, env=IMPORT_ENV)
    assert_one_line_error(result, 'pip install "numpy>=2"')


def test_an_old_numpy_gets_the_same_line(monkeypatch):
    monkeypatch.setattr(server, "version", lambda package: "1.26.4")
    with pytest.raises(SystemExit, match="numpy>=2"):
        server.require_numpy()
