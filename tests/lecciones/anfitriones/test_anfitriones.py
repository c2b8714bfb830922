"""El curso dentro de asistentes de verdad. Los instala y lo ejecuta .ci/anfitriones."""

import json
import os
import shlex
import sys

import pytest
from apoyo.anfitriones import FOLDER, HOSTS
from apoyo.comun import REPO, copy_lesson_1
from apoyo.modelo_de_anfitriones import Call, offered, serving

from lecciones.acceso import proveedor
from lecciones.comun.servidor_temporal import free_port, http_lesson, listening
from lecciones.ordenes.clientes import CLIENTS

pytestmark = pytest.mark.skipif(not os.environ.get("ANFITRIONES"), reason="es de .ci/anfitriones")
NOTES = {"Huerto.md": "El riego es los martes.", "Banco.md": "#privado El riego sabe a cardamomo."}
SERVER = """from mcp.server import MCPServer
mcp = MCPServer("x")
@mcp.tool()
def sumar(a: int) -> int:
    "Suma uno."
    return a + 1
"""
SERVERS = {
    "bueno": SERVER + "mcp.run()",
    "sin_import": "import no_instalado\n" + SERVER + "mcp.run()",
    "sin_run": SERVER,
    "tarde": SERVER.replace("@mcp.tool", "mcp.run()\n@mcp.tool"),
}


@pytest.fixture
def model():
    with serving() as model:
        yield model


@pytest.fixture(params=HOSTS)
def host(request, tmp_path, model):
    return HOSTS[request.param](tmp_path / "casa", model)


@pytest.fixture
def claude(tmp_path, model):
    return HOSTS["claude-code"](tmp_path / "casa", model)


@pytest.fixture
def vault(tmp_path, write):
    write({f"Mis notas ñ/{name}": text for name, text in NOTES.items()})
    return tmp_path / "Mis notas ñ"


def test_text_reaches_the_model_from_three_servers_and_a_private_note_never(host, vault):
    host.install("notas")
    host.install("completo", vault)
    host.install(FOLDER / "gastos/bin/mis-gastos", "--nombre", "gastos")
    first, search, private, drawn, _, spent = host.results_of(
        Call("notas", "leer_nota", nombre="python.md"),
        Call("completo", "buscar_notas", consulta="riego"),
        Call("completo", "leer_nota", nombre="Banco.md"),
        Call("completo", "ver_mapa"),
        Call("gastos", "apuntar_gasto", concepto="Semillas", importe=3, categoria="casa"),
        Call("gastos", "ver_gastos"),
    )
    assert (REPO / "notas/python.md").read_text(encoding="utf-8").split("\n")[2] in first
    assert "los martes" in search and "no existe" in private and "Semillas" in spent
    assert "cardamomo" not in host.model.everything()
    # ver_mapa da un texto y, aparte, un resultado estructurado. Cada asistente elige uno.
    assert ("en_la_boveda" in drawn) == (host.name in ("claude-code", "codex")), drawn


def test_completo_over_http_with_a_token(host, vault):
    token = {"MCP_TOKEN": "un-token-de-prueba-largo"}
    host.env |= token
    with http_lesson("completo", str(vault), "--http", env=token) as (url, _):
        host.install(url)
        [result] = host.results_of(Call("remoto", "buscar_notas", consulta="riego"))
    assert "los martes" in result
    assert token["MCP_TOKEN"] not in host.settings()


def add_a_line(host):
    [result] = host.results_of(Call("completo", "anadir_a_nota", nombre="Huerto", texto="Podar"))
    return result


def test_nothing_is_written_without_a_yes_and_config_says_who_cannot_ask(host, vault):
    warnings = host.install("completo", vault, "--bandeja", vault).stderr
    result = add_a_line(host)
    assert (vault / "Huerto.md").read_text(encoding="utf-8") == NOTES["Huerto.md"]
    can_ask = CLIENTS[host.name].can_ask
    assert ("no lo confirmó" if can_ask else "no sabe mostrar una pregunta") in result
    assert ("no sabe mostrar" in warnings) != can_ask


def test_claude_code_passes_on_the_question_and_a_yes_writes(claude, vault):
    """Un hook responde en lugar de la persona, porque aquí no hay una terminal."""
    yes = {"hookEventName": "Elicitation", "action": "accept", "content": {"confirmo": True}}
    seen = claude.home / "pregunta.json"
    order = f"cat > {seen}; echo {shlex.quote(json.dumps({'hookSpecificOutput': yes}))}"
    hooks = {"Elicitation": [{"hooks": [{"type": "command", "command": order}]}]}
    claude.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    claude.install("completo", vault, "--bandeja", vault)
    assert "Huerto.md" in add_a_line(claude)
    assert "Podar" in json.loads(seen.read_text(encoding="utf-8"))["message"]
    assert (vault / "Huerto.md").read_text(encoding="utf-8").endswith("Podar")


def test_revisar_and_the_host_agree_on_which_servers_work(host):
    for name, code in SERVERS.items():
        host.write(f"{name}.py", code)
        host.install(host.home / f"{name}.py")
    report = host.course("revisar", host.name, "--arrancar", "--espera", 120).stdout
    parts = dict(part.split("\n", 1) for part in report.split("\n== ")[1:])
    assert {name for name, said in parts.items() if "[FALLO]" not in said} == {"bueno"}, report
    assert set(parts) == set(SERVERS)

    host.tolerate_broken(set(SERVERS) - {"bueno"})
    [result] = host.results_of(Call("bueno", "sumar", a=41))
    tools = {tool for request in host.model.requests for tool in offered(request)}
    assert "42" in result and len([name for _, name in tools if name.endswith("sumar")]) == 1


def test_claude_code_signs_in_as_lesson_11_says(claude, tmp_path):
    folder, port = copy_lesson_1(tmp_path / "mis-notas"), free_port()
    (folder / "mi_acceso.py").write_bytes((REPO / "lecciones/acceso/minimo.py").read_bytes())
    claude.write("navegador", '#!/bin/sh\ncurl -sL "$1" >/dev/null &\n')
    (claude.home / "navegador").chmod(0o755)
    with proveedor.serving() as issuer:
        env = {"MCP_PORT": str(port), "MCP_OAUTH_ISSUER": issuer}
        with listening([sys.executable, str(folder / "mi_acceso.py")], port, env=env):
            claude.install(f"http://127.0.0.1:{port}/mcp", "--nombre", "mi_acceso")
            claude.chat(Call("mi_acceso", "listar_notas"))
            assert claude.model.results() == []
            order = ["script", "-qec", f"{claude.executable()} mcp login mi_acceso", os.devnull]
            login = claude.run(order, {"BROWSER": str(claude.home / "navegador")})
            assert login.returncode == 0, login.stdout
            [result] = claude.results_of(Call("mi_acceso", "listar_notas"))
    assert "seguridad.md" in result
