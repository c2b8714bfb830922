"""Contra un Ollama de verdad, con el modelo all-minilm, que solo sabe inglés."""

import asyncio
import os

import pytest
from mcp import Client

from lecciones.comun.demo import call, stdio_server
from lecciones.comun.modelos import Model
from lecciones.significado.cliente_demo import search_when_ready
from lecciones.significado.vectores import Embedder

URL = os.environ.get("OLLAMA_DE_PRUEBA", "")
pytestmark = pytest.mark.skipif(not URL, reason="OLLAMA_DE_PRUEBA no tiene la URL de un Ollama")

CAR = "The mechanic replaced the brake pads and both front tyres of my car."
NOTES = {
    "1.md": f"We had lentil soup and fresh bread for dinner with the neighbours.\n\n{CAR}",
    "2.md": "Water the tomato plants at dawn, three times a week.",
    "3.md": "A virtual environment keeps the packages of a single Python project.",
    "4.md": "The dentist moved my appointment to Tuesday morning.",
    "5.md": "---\nprivado: sí\n---\nThe automobile repair cost more than the vehicle.",
}


def ask(tmp_path, model, script):
    for name, text in NOTES.items():
        (tmp_path / "notas").mkdir(exist_ok=True)
        (tmp_path / "notas" / name).write_text(text, encoding="utf-8")
    options = ["--modelo", model, "--url", URL, "--cache", str(tmp_path / "cache")]

    async def connected():
        server = stdio_server("significado", str(tmp_path / "notas"), *options)
        async with asyncio.timeout(300), Client(server) as client:
            await script(client)

    asyncio.run(connected())


def test_real_vectors_find_a_note_that_shares_no_word(tmp_path):
    async def script(client):
        found = await search_when_ready(client, "automobile repair")
        assert [(hit["nombre"], hit["fragmento"]) for hit in found["resultados"]] == [("1.md", CAR)]
        found = await search_when_ready(client, "vegetable garden irrigation")
        assert found["resultados"][0]["nombre"] == "2.md"
        assert (await search_when_ready(client, "medieval Norse mythology"))["total"] == 0

    ask(tmp_path, "all-minilm", script)


def test_a_missing_model_leaves_the_words_and_says_how_to_get_it(tmp_path):
    async def script(client):
        while True:
            found = await call(client, "buscar_notas", consulta="dentist")
            assert [hit["nombre"] for hit in found["resultados"]] == ["4.md"]
            if "ollama pull no-existe" in " ".join(found["avisos"]):
                return
            await asyncio.sleep(0.1)

    ask(tmp_path, "no-existe", script)


@pytest.mark.parametrize(("name", "count"), [("smollm2", 1), ("all-minilm", 0)])
def test_ollama_tells_a_chat_model_from_one_of_vectors(name, count):
    assert len(Embedder(Model(name, URL), None).doubts()) == count
