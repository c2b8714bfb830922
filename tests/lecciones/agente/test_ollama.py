"""La lección 8 con un Ollama de verdad. .ci/ollama lo arranca y crea los modelos que se nombran."""

import asyncio
import os

import pytest
from apoyo.comun import run_cli
from mcp import Client
from mcp.server import MCPServer

from lecciones.agente import minimo
from lecciones.agente.anfitrion import Host
from lecciones.agente.guion import asks
from lecciones.comun.modelos import Model, ModelError
from server import create_server

URL = os.environ.get("OLLAMA_DE_PRUEBA", "")
pytestmark = pytest.mark.skipif(not URL, reason="necesita el Ollama que arranca .ci/ollama")

QUESTION = "Search my notes for: umbrella"
NOTE = {"Hall.md": "The umbrella is purple.\n"}


def with_host(model, server, script):
    async def connected():
        async with Client(server) as client:
            host = Host(client, model)
            await host.load_tools()
            try:
                return await script(host)
            except ModelError as error:
                return str(error)

    return asyncio.run(connected())


def test_a_real_model_calls_the_vault_and_answers_with_the_result(tmp_path, write):
    write(NOTE)
    # Con ese contexto, Ollama tiene que aceptar los esquemas de todas las herramientas.
    options = ["--modelo", "smollm2", "--url", URL, "--contexto", "32768"]
    result = run_cli("agente", tmp_path, QUESTION, *options)
    assert '> buscar_notas {"consulta":"umbrella"}' in result.stderr
    assert "purple" in result.stdout and result.returncode == 0, result


def test_the_small_host_works_with_a_real_model(tmp_path, write, monkeypatch, capsys):
    write(NOTE)
    monkeypatch.setattr(minimo, "URL", URL)
    monkeypatch.setattr(minimo, "MODEL", "smollm2")
    server = create_server(tmp_path)
    text = with_host(Model("smollm2", URL), server, lambda h: minimo.answer(h.client, QUESTION))
    assert '> buscar_notas {"consulta":"umbrella"}' in capsys.readouterr().err
    assert text not in ("El modelo no dijo nada.", "El modelo no llegó a una respuesta.")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("no-existe", "ollama pull no-existe"),
        ("smollm2-sin-herramientas", "no sabe usar herramientas"),
        ("all-minilm", "no sabe usar herramientas"),
    ],
)
def test_a_real_refusal_gets_its_way_out(name, words):
    assert words in with_host(Model(name, URL), create_server(), lambda host: host.answer(QUESTION))


def test_ollama_drops_the_question_in_silence_and_the_host_does_not(capsys):
    """smollm2-corto tiene 512 tokens de contexto, y el anfitrión cree que son 4096."""
    server = MCPServer("largo", log_level="WARNING")

    @server.tool()
    def buscar_notas(consulta: str) -> str:
        return "It rains a lot. " * 500

    class Spy(Model):
        async def post(self, path, body, seconds):
            # Con este campo, Ollama no ejecuta el modelo: devuelve los mensajes que conservó.
            shown = await super().post(path, body | {"_debug_render_only": True}, seconds)
            self.kept = shown["_debug_info"]["rendered_template"]
            return await super().post(path, body, seconds)

    model = Spy("smollm2-corto", URL)
    with_host(model, server, lambda host: host.answer(QUESTION))
    assert f"user\n{QUESTION}" not in model.kept
    assert QUESTION in model.kept[-200:]
    assert "desconfía de la respuesta" in capsys.readouterr().err


def test_ollama_refuses_a_conversation_with_broken_arguments():
    body = {"messages": [asks(("buscar_notas", "{"))]}
    with pytest.raises(ModelError, match="invalid tool call arguments"):
        asyncio.run(Model("smollm2", URL).post("chat/completions", body, 60))
