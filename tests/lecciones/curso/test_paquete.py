"""El paquete .mcpb lleva solo el código de completo, y arranca con lo que le pasa un cliente."""

import json
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from apoyo.bandeja import NO, Person
from apoyo.comun import REPO, assert_one_line_error, run, run_cli
from mcp import Client, StdioServerParameters

from lecciones import __version__
from lecciones.completo.server import build_parser
from lecciones.ordenes.paquete.entrada import arguments

UNSET = "${user_config.x}"


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paquete")
    result = run_cli("paquete", cwd=folder)
    assert result.returncode == 0, result.stderr
    with zipfile.ZipFile(folder / "mcp-notas.mcpb") as archive:
        yield archive


@pytest.fixture(scope="module")
def unpacked(bundle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cliente") / "mi extensión"
    bundle.extractall(folder)
    return folder


def test_it_holds_no_test_no_note_and_no_path_of_this_machine(bundle):
    names = bundle.namelist()
    not_code = {name for name in names if not name.endswith((".py", ".html", ".css", ".js"))}
    assert not_code == {"manifest.json", "pyproject.toml", "LICENSE"}
    assert [name for name in names if "test" in name or "demo" in name] == []
    assert [name for name in names if f"{REPO}".encode() in bundle.read(name)] == []


def test_the_manifest_asks_only_for_the_folder(bundle):
    manifest = json.loads(bundle.read("manifest.json"))
    assert manifest["version"] == __version__
    assert manifest["server"]["entry_point"] in bundle.namelist()
    options = manifest["user_config"]
    assert [name for name in options if options[name].get("required")] == ["carpeta"]
    assert "default" not in options["bandeja"]
    assert "runtimes" not in manifest["compatibility"]


def test_it_installs_what_the_course_does_and_reads_pdfs(bundle):
    course = tomllib.loads((REPO / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    project = tomllib.loads(bundle.read("pyproject.toml").decode())["project"]
    assert project["dependencies"] == [*course["dependencies"], "pypdf>=6"]


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ((UNSET, UNSET, UNSET), (False, [], None)),
        (("false", " ", ""), (False, [], None)),
        (("true", " #privado ", "-mi bandeja"), (True, ["#privado"], Path("-mi bandeja"))),
        (("false", "--http", UNSET), (False, ["--http"], None)),
    ],
)
def test_the_form_becomes_options(form, expected):
    args = build_parser().parse_args(arguments("-mis notas", *form))
    assert (args.adjuntos, args.excluir, args.bandeja) == expected
    assert (args.carpeta.name, args.http, args.sin_confirmar) == ("-mis notas", False, False)


@pytest.mark.parametrize("folder", ["", UNSET])
def test_with_no_folder_it_serves_none(folder):
    with pytest.raises(SystemExit, match="Falta la carpeta"):
        arguments(folder, UNSET, UNSET, UNSET)


@pytest.mark.anyio
async def test_unpacked_it_serves_read_only(unpacked, tmp_path, write):
    write({"año.md": "Una canción", "Diario/hoy.md": "Otra canción"})
    args = [str(unpacked / "entrada.py"), str(tmp_path), "true", "Diario/", UNSET]
    async with Client(StdioServerParameters(command=sys.executable, args=args)) as client:
        tools = (await client.list_tools()).tools
        reply = await client.call_tool("buscar_notas", {"consulta": "cancion"})
        assert client.server_info.version == __version__
    assert [hit["nombre"] for hit in reply.structured_content["resultados"]] == ["año.md"]
    assert {"leer_adjunto", "ver_mapa"} <= {tool.name for tool in tools}
    assert all(tool.annotations.read_only_hint for tool in tools)


@pytest.mark.anyio
@pytest.mark.parametrize(("person", "saved"), [(Person(NO), False), (None, True)])
async def test_with_its_folder_it_writes_asking_if_it_can(unpacked, tmp_path, person, saved):
    args = [str(unpacked / "entrada.py"), str(tmp_path), UNSET, UNSET, str(tmp_path)]
    program = StdioServerParameters(command=sys.executable, args=args)
    async with Client(program, elicitation_callback=person) as client:
        await client.call_tool("crear_nota", {"titulo": "Idea", "texto": "Una"})
    assert (tmp_path / "Idea.md").exists() == saved


def test_every_module_in_it_finds_what_it_imports(bundle, unpacked):
    files = [name for name in bundle.namelist() if name.endswith(".py") and "__" not in name]
    # El formulario no ofrece un modelo, así que de la lección 9 solo se cargan sus opciones.
    files = [name for name in files if "/significado/" not in name]
    modules = ", ".join(name.removesuffix(".py").replace("/", ".") for name in files)
    (unpacked / "todo.py").write_text(f"import {modules}", encoding="utf-8")
    result = run([sys.executable, "-E", unpacked / "todo.py"], cwd=unpacked)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("target", "words"), [("nota.md", "no acaba en .mcpb"), ("no/a.mcpb", "No se pudo escribir")]
)
def test_a_wrong_target_is_one_line_and_overwrites_nothing(target, words, tmp_path, write):
    write({"nota.md": "mía"})
    assert_one_line_error(run_cli("paquete", target, cwd=tmp_path), words)
    assert (tmp_path / "nota.md").read_text(encoding="utf-8") == "mía"
