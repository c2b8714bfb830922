"""Las páginas de consulta no olvidan nada ni apuntan a algo que no existe."""

import re
import runpy
from types import SimpleNamespace
from urllib.parse import unquote

import pytest
from apoyo.comun import REPO, assert_one_line_error, run_cli
from apoyo.paginas import BLOCK, PAGES, blocks

import server as notas
from lecciones.__main__ import COMMANDS, HELP
from lecciones.bandeja import server as bandeja
from lecciones.bandeja.carpeta import Inbox
from lecciones.boveda import server as boveda
from lecciones.boveda.nucleo import Vault
from lecciones.local import server as local
from lecciones.mapa import server as mapa
from lecciones.remoto import server as remoto
from lecciones.verificador import server as verificador
from lecciones.verificador.politica import load_policy

REFERENCE = "\n".join(text for name, text in PAGES.items() if name.startswith("docs/referencia"))
SOURCES = [REPO / "server.py", *sorted(REPO.glob("lecciones/**/*.py"))]
CODE = "\n".join(path.read_text(encoding="utf-8") for path in SOURCES)


def anchors(text):
    titles = re.findall(r"(?m)^#+ (.+)", BLOCK.sub("", text))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES)
def test_no_relative_link_is_dead(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", PAGES[page]))
    for address in re.findall(r'\]\((?!https?:)([^)]+?)(?: "[^"]*")?\)', prose):
        path, _, anchor = unquote(address).partition("#")
        target = (REPO / page).parent / path if path else REPO / page
        assert target.exists(), address
        assert not anchor or anchor in anchors(target.read_text(encoding="utf-8")), address


@pytest.mark.parametrize("command", ["demo", *COMMANDS])
def test_every_command_is_in_the_reference_and_the_help(command):
    assert re.search(rf"(?m)^\| `{command}\b", REFERENCE)
    assert f"\n  {command}" in HELP


def test_every_option_and_variable_is_in_the_reference():
    names = re.findall(r'add_argument\(\s*"(--[\w-]+)"', CODE)
    names += re.findall(r'"((?:MCP|PUENTE)_[A-Z_]+)"', CODE)
    assert {"--excluir", "MCP_TOKEN"} <= set(names)
    assert [name for name in names if not re.search(rf"{name}\b", REFERENCE)] == []


@pytest.mark.anyio
async def test_every_tool_and_prompt_is_in_the_reference_with_its_arguments(tmp_path, write):
    write({"ajustes.json": '{"search": {"roots": ["."]}}'})
    policy = load_policy(REPO / "lecciones/verificador/politica.toml")
    offered = set()
    for server in [
        notas.create_server(),
        boveda.create_server(Vault(tmp_path), attachments=True),
        bandeja.create_server(Inbox(tmp_path)),
        bandeja.create_server(Inbox(tmp_path), vault=Vault(tmp_path)),
        mapa.create_server(Vault(tmp_path)),
        local.create_server(local.read_settings(tmp_path / "ajustes.json")),
        remoto.create_server(),
        verificador.create_server(SimpleNamespace(policy=policy)),
    ]:
        offered |= {(t.name, *t.input_schema["properties"]) for t in await server.list_tools()}
        offered |= {(p.name, *(a.name for a in p.arguments)) for p in await server.list_prompts()}
        for template in await server.list_resource_templates():
            assert f"`{template.uri_template}`" in REFERENCE
    assert offered == {
        (name, *re.findall(r"(?:^|, )(\w+)", arguments))
        for name, arguments in re.findall(r"`(\w+)\(([^`]*)\)`", REFERENCE)
    }


def test_the_python_example_works(monkeypatch, capsys):
    monkeypatch.chdir(REPO)
    runpy.run_path("tests/lecciones/curso/desde_python.py")
    assert capsys.readouterr().out == "Huerto/Tomates.md\n"


def test_every_promise_names_a_test_that_exists():
    tests = "".join(path.read_text(encoding="utf-8") for path in REPO.glob("tests/**/test_*.py"))
    named = re.findall(r"`(test_\w+)`", PAGES["docs/seguridad.md"])
    assert named
    assert [name for name in named if f"def {name}(" not in tests] == []


def test_both_readmes_and_the_workflow_have_the_same_commands():
    def setup_lines(page):
        lines = [line for block in blocks(PAGES[page]) for line in block.code.splitlines()]
        return [line for line in lines if "-m venv" in line]

    commands = setup_lines("README.md")
    assert commands == setup_lines("README.en.md")
    workflow = (REPO / ".github/workflows/curso.yml").read_text(encoding="utf-8")
    assert re.findall(r"- run: (py -.*)", workflow) == commands[2:] != []
    uv = re.findall(r"- run: (uvx .*)", workflow)
    for page in ("README.md", "README.en.md"):
        assert re.findall(r"(?m)^uvx .*", PAGES[page]) == uv != []


@pytest.mark.parametrize(("page", "lesson"), [("06", "verificador")])
def test_the_map_has_a_line_for_every_file(page, lesson):
    folder = REPO / "lecciones" / lesson
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("[!_]*.py")}
    code_map = PAGES[f"docs/{page}-{lesson}.md"].split("# Mapa del código")[1].split("\n#")[0]
    assert set(re.findall(r"(?m)^\| \[`(.+?\.py)`\]", code_map)) == files


@pytest.mark.parametrize(
    ("args", "words"), [(["bobeda"], "No existe la orden"), (["demo", "7"], "Elige la lección")]
)
def test_an_unknown_command_is_one_line(args, words):
    assert_one_line_error(run_cli(*args), words)
