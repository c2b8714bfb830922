"""Lección 7, por MCP: quién decide, qué ve y qué se escribe."""

import os
from argparse import Namespace
from types import SimpleNamespace

import pytest
from apoyo.argumentos import assert_plain_schemas
from apoyo.bandeja import NO, YES, Person
from apoyo.comun import both_eras
from mcp import Client, MCPError
from mcp.types import ClientCapabilities, ElicitResult, ErrorData, InputRequiredResult

from lecciones.bandeja import server as bandeja
from lecciones.bandeja.carpeta import Inbox
from lecciones.bandeja.permiso import can_ask
from lecciones.comun.argumentos import REFUSED
from lecciones.comun.demo import stdio_server, text_of

pytestmark = pytest.mark.anyio

NOTE = {"titulo": "Plan", "texto": "Regar."}


def connect(root, person, mode="auto", **options):
    server = bandeja.create_server(Inbox(root), **options)
    return Client(server, mode=mode, elicitation_callback=person)


@both_eras
async def test_what_is_written_is_what_was_shown(tmp_path, mode):
    person = Person()
    texts = ["# Año\r\n\r\n{text} 👩\u200d💻 \n", '["parece", "JSON"]', "null", "o\u0301\tsin fin"]
    async with connect(tmp_path, person, mode) as client:
        for number, text in enumerate(texts):
            result = await client.call_tool("crear_nota", {"titulo": "../Año: 1", "texto": text})
            name = result.structured_content["result"]
            assert name == (f"Año 1-{number + 1}.md" if number else "Año 1.md")
            heading, shown = person.questions[number].message.split("\n\n", 1)
            assert f"«{name}»" in heading and f"caracteres: {len(shown)})" in heading
            assert (tmp_path / name).read_bytes().decode() == shown == text.replace("\r\n", "\n")
    assert len(person.questions) == len(os.listdir(tmp_path)) == len(texts)
    [field] = person.questions[0].requested_schema["properties"].values()
    assert (field["type"], field["default"]) == ("boolean", False)


@both_eras
async def test_anything_but_a_yes_writes_nothing(tmp_path, mode):
    untouched = []
    person = Person(meanwhile=lambda: untouched.append(os.listdir(tmp_path) == []))
    async with connect(tmp_path, person, mode) as client:
        for person.answer in [
            NO,
            ElicitResult(action="accept", content={}),
            ElicitResult(action="decline", content={"confirmo": True}),
            ElicitResult(action="cancel"),
        ]:
            result = await client.call_tool("crear_nota", NOTE)
            assert result.is_error and "no lo confirmó" in text_of(result)
        for content in (None, {"confirmo": "quizá"}):
            person.answer = ElicitResult(action="accept", content=content)
            result = await client.call_tool("crear_nota", NOTE)
            assert result.is_error and text_of(result) == REFUSED
        person.answer = ErrorData(code=-32603, message="No se pudo abrir la ventana")
        with pytest.raises(MCPError, match="ventana"):
            await client.call_tool("crear_nota", NOTE)
    assert untouched == [True] * 7 and os.listdir(tmp_path) == []


@both_eras
async def test_the_model_cannot_answer_for_the_person(tmp_path, mode):
    person = Person(NO)
    forged = {"answer": {"action": "accept", "data": {"confirmo": True}}, "confirmo": True}
    async with connect(tmp_path, person, mode) as client:
        result = await client.call_tool("crear_nota", NOTE | forged | {"confirm": False})
    assert result.is_error and "no admite 'answer'" in result.content[0].text
    assert os.listdir(tmp_path) == []


async def test_a_yes_counts_only_for_the_note_that_was_shown_and_only_once(tmp_path):
    async with connect(tmp_path, Person()) as client:

        async def send(arguments, **answer):
            call = client.session.call_tool
            return await call("crear_nota", arguments, allow_input_required=True, **answer)

        asked = await send(NOTE)
        unasked = {"input_responses": dict.fromkeys(asked.input_requests, YES)}
        answered = unasked | {"request_state": asked.request_state}
        assert isinstance(await send(NOTE, **unasked), InputRequiredResult)
        for change in ({"texto": "Otra cosa."}, {"titulo": "Otro"}):
            with pytest.raises(MCPError, match="requestState"):
                await send(NOTE | change, **answered)
        assert os.listdir(tmp_path) == []
        assert (await send(NOTE, **answered)).structured_content == {"result": "Plan.md"}
        assert isinstance(await send(NOTE, **answered), InputRequiredResult)
    assert os.listdir(tmp_path) == ["Plan.md"]


@pytest.mark.parametrize(("mode", "shown"), [("auto", ["Plan", "Plan-2"]), ("legacy", ["Plan"])])
async def test_a_name_taken_while_the_person_thinks_is_not_replaced(tmp_path, write, mode, shown):
    person = Person(meanwhile=lambda: write({"Plan.md": "ajena"}))
    async with connect(tmp_path, person, mode) as client:
        result = await client.call_tool("crear_nota", NOTE)
    assert result.structured_content == {"result": "Plan-2.md"}
    for question, stem in zip(person.questions, shown, strict=True):
        assert f"«{stem}.md»" in question.message
    assert (tmp_path / "Plan.md").read_bytes() == b"ajena"


@both_eras
async def test_a_client_that_cannot_ask_gets_the_way_out(tmp_path, mode):
    async with connect(tmp_path, None, mode) as client:
        result = await client.call_tool("crear_nota", NOTE)
    assert result.is_error and "--sin-confirmar" in text_of(result)
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    ("modes", "able"), [({}, True), ({"url": {}}, False), ({"url": {}, "form": {}}, True)]
)
def test_only_a_client_with_forms_can_ask(modes, able):
    capabilities = ClientCapabilities.model_validate({"elicitation": modes})
    assert can_ask(SimpleNamespace(client_capabilities=capabilities)) is able


@both_eras
async def test_without_confirmation_nobody_is_asked(tmp_path, mode):
    person = Person(NO)
    for callback in (None, person):
        async with connect(tmp_path, callback, mode, confirm=False) as client:
            await client.call_tool("crear_nota", NOTE)
    assert sorted(os.listdir(tmp_path)) == ["Plan-2.md", "Plan.md"] and person.questions == []


@pytest.mark.parametrize("confirm", [True, False])
async def test_a_bad_note_is_refused_before_the_question(tmp_path, confirm):
    person = Person()
    async with connect(tmp_path, person, confirm=confirm) as client:
        for change, words in [
            ({"texto": "x" * 70_000}, "texto pasa de"),
            ({"texto": "a\u202eb"}, "U+202E"),
            ({"texto": None}, "Falta el argumento texto"),
            ({"titulo": ".."}, "Ponle letras"),
            ({"titulo": ["a"]}, "titulo debe ser un texto"),
        ]:
            result = await client.call_tool("crear_nota", NOTE | change)
            assert result.is_error and words in text_of(result)
    assert person.questions == os.listdir(tmp_path) == []


async def test_one_tool_with_true_annotations(tmp_path):
    [tool] = await bandeja.create_server(Inbox(tmp_path)).list_tools()
    assert_plain_schemas([tool])
    assert (tool.name, list(tool.input_schema["properties"])) == ("crear_nota", ["titulo", "texto"])
    assert tool.annotations.model_dump(exclude_none=True) == dict.fromkeys(
        ["read_only_hint", "destructive_hint", "idempotent_hint", "open_world_hint"], False
    )


async def test_the_old_era_asks_over_real_stdio(tmp_path):
    server = stdio_server("bandeja", str(tmp_path))
    async with Client(server, mode="legacy", elicitation_callback=Person()) as client:
        result = await client.call_tool("crear_nota", {"titulo": "Año 🎉", "texto": "ñ\n"})
    assert result.structured_content == {"result": "Año 🎉.md"}
    assert (tmp_path / "Año 🎉.md").read_bytes() == "ñ\n".encode()


def test_the_flag_reaches_the_server_and_config_warns_of_it(tmp_path, monkeypatch):
    started = []
    server = SimpleNamespace(run=lambda: None)
    monkeypatch.setattr(bandeja, "prepare_stdio", lambda: None)
    monkeypatch.setattr(
        bandeja, "create_server", lambda _, confirm, vault: started.append(confirm) or server
    )
    for flags in ([], ["--sin-confirmar"]):
        bandeja.main([str(tmp_path), *flags])
        args = bandeja.build_parser().parse_args([str(tmp_path), *flags])
        assert len(bandeja.check_arguments(args).notices) == len(flags)
    assert started == [True, False]


def test_a_missing_folder_is_one_line(tmp_path):
    missing = tmp_path / "no existe"
    for folder in (str(missing), "~nadie-se-llama-así", __file__):
        with pytest.raises(SystemExit, match="Créala"):
            bandeja.main([folder])
    with pytest.raises(SystemExit, match="Créala"):
        bandeja.check_arguments(Namespace(carpeta=missing))
    assert not missing.exists()
