"""Lección 7 con --boveda, por MCP: las cuatro herramientas, sus preguntas y la línea de órdenes."""

import asyncio
from types import SimpleNamespace

import pytest
from apoyo.argumentos import assert_plain_schemas
from apoyo.bandeja import NO, YES, Person, files
from apoyo.comun import both_eras
from mcp import Client
from mcp.types import ElicitResult

from lecciones.bandeja import server as bandeja
from lecciones.bandeja.carpeta import Inbox
from lecciones.boveda.nucleo import Vault
from lecciones.comun.argumentos import REFUSED
from lecciones.comun.demo import call, stdio_server, text_of

pytestmark = pytest.mark.anyio

OLD = {"d/n.md": b"# Hoy\n- [ ] regar\n"}
DIARY = {"d/2026-01-30.md": b""}
MOVED = "# Hoy\n- [ ] regar 📅 2027-01-08\n"
TICK = {"nombre": "d/n.md", "linea": 2, "texto": "regar"}
ADD = {"nombre": "n", "texto": "- podar", "seccion": "hoy"}
MOVE = TICK | {"clave": "vence", "valor": "2027-01-08"}
TO_A_DAY = {"nombre": "2027-01-08", "texto": "- podar"}
each_tool = pytest.mark.parametrize(
    ("tool", "arguments", "shown", "change"),
    [
        ("marcar_tarea", TICK, "Línea 2, sección «Hoy»", {"d/n.md": b"# Hoy\n- [x] regar\n"}),
        ("anadir_a_nota", ADD, "«Hoy» de «d/n.md»", {"d/n.md": OLD["d/n.md"] + b"- podar\n"}),
        ("crear_nota", {"titulo": "m", "texto": "b", "carpeta": "d"}, "/d/", {"d/m.md": b"b"}),
        ("cambiar_propiedad", MOVE, "Después: 2027-01-08", {"d/n.md": MOVED.encode()}),
        ("anadir_a_nota", TO_A_DAY, "¿Creo «d/2027-01-08.md»?", {"d/2027-01-08.md": b"- podar\n"}),
    ],
    ids=["marcar", "anadir", "crear", "cambiar", "dia"],
)


@pytest.fixture(autouse=True)
def notes(write):
    write(OLD)


def connect(root, person, mode="auto", confirm=True):
    server = bandeja.create_server(Inbox(root), confirm, Vault(root))
    return Client(server, mode=mode, elicitation_callback=person)


@both_eras
@each_tool
async def test_each_tool_writes_only_after_a_yes(
    tmp_path, write, mode, tool, arguments, shown, change
):
    write(DIARY)
    person = Person()
    async with connect(tmp_path, None, mode) as client:
        assert "--sin-confirmar" in text_of(await client.call_tool(tool, arguments))
    async with connect(tmp_path, person, mode) as client:
        for person.answer in (NO, ElicitResult(action="accept"), ElicitResult(action="decline")):
            assert (await client.call_tool(tool, arguments | {"save": True})).is_error
            result = await client.call_tool(tool, arguments)
            assert result.is_error and REFUSED in text_of(result)
        assert files(tmp_path) == OLD | DIARY
        person.answer = YES
        result = await client.call_tool(tool, arguments)
    assert [result.structured_content["result"]] == list(change)
    assert files(tmp_path) == OLD | DIARY | change
    question = person.questions[-1]
    assert shown in question.message and f"\n\n{arguments['texto']}" in question.message
    assert len(person.questions) == 4 and len(question.requested_schema["properties"]) == 1


@each_tool
async def test_one_yes_sent_many_times_is_one_write(
    tmp_path, write, tool, arguments, shown, change
):
    write(DIARY)
    async with connect(tmp_path, Person()) as client:

        def send(**answer):
            return client.session.call_tool(tool, arguments, allow_input_required=True, **answer)

        asked = await send()
        yes = {"input_responses": dict.fromkeys(asked.input_requests, YES)}
        await asyncio.gather(*(send(**yes, request_state=asked.request_state) for _ in range(5)))
        assert files(tmp_path) == OLD | DIARY | change
        (tmp_path / next(iter(change))).unlink()
        write(OLD)  # Aunque todo vuelva a estar como cuando se preguntó.
        again = await send(**yes, request_state=asked.request_state)
        assert files(tmp_path) == OLD | DIARY
        [question] = again.input_requests.values()
        assert question.params.message.startswith("Ya dijiste que sí")
        await send(**yes, request_state=again.request_state)
        assert files(tmp_path) == OLD | DIARY | change


@both_eras
async def test_an_edit_during_the_question_survives(tmp_path, write, mode):
    person = Person(meanwhile=lambda: write({"d/n.md": "mío\n# Hoy\n- otra\n# Luego\n"}))
    async with connect(tmp_path, person, mode) as client:
        await client.call_tool("anadir_a_nota", ADD)
    assert files(tmp_path) == {"d/n.md": "mío\n# Hoy\n- otra\n- podar\n# Luego\n".encode()}


@both_eras
async def test_a_twin_that_takes_the_line_needs_another_yes(tmp_path, write, mode):
    edited = {"d/n.md": b"# Hoy\n- [ ] regar\n- [ ] regar\n"}

    def edit():
        write(edited)
        person.answer = YES if len(person.questions) == 1 else NO

    person = Person(meanwhile=edit)
    async with connect(tmp_path, person, mode) as client:
        assert (await client.call_tool("marcar_tarea", TICK)).is_error
    assert files(tmp_path) == edited and len(person.questions) == (2 if mode == "auto" else 1)


async def test_nothing_is_asked_about_a_private_note(tmp_path, write):
    write({"d/n.md": OLD["d/n.md"] + b"privado:: true\n"})
    person = Person()
    async with connect(tmp_path, person) as client:
        assert "no existe" in text_of(await client.call_tool("anadir_a_nota", ADD))
        assert "no existe" in text_of(await client.call_tool("marcar_tarea", TICK))
    assert person.questions == []


async def test_four_tools_with_true_annotations(tmp_path):
    tools = await bandeja.create_server(Inbox(tmp_path), vault=Vault(tmp_path)).list_tools()
    assert_plain_schemas(tools)
    assert {
        tool.name: (
            list(tool.input_schema["properties"]),
            [hint for hint, value in tool.annotations.model_dump().items() if value],
        )
        for tool in tools
    } == {
        "crear_nota": (["titulo", "texto", "carpeta"], []),
        "anadir_a_nota": (["nombre", "texto", "seccion"], []),
        "marcar_tarea": ([*TICK, "hecha"], ["destructive_hint"]),
        "cambiar_propiedad": (
            ["nombre", "clave", "valor", "linea", "texto"],
            ["destructive_hint", "idempotent_hint"],
        ),
    }


async def test_the_flags_work_over_real_stdio(tmp_path, write):
    write({"Fuera.md": "a"})
    flags = "--boveda", str(tmp_path), "--excluir", "Fuera.md", "--sin-confirmar"
    async with Client(stdio_server("bandeja", str(tmp_path / "d"), *flags)) as client:
        await client.call_tool("marcar_tarea", TICK)
        await client.call_tool("anadir_a_nota", {"nombre": "Fuera.md", "texto": "b"})
    assert files(tmp_path) == {"Fuera.md": b"a", "d/n.md": b"# Hoy\n- [x] regar\n"}


@pytest.mark.parametrize("confirm", [True, False])
def test_start_up_and_config_say_how_far_it_reaches(tmp_path, monkeypatch, capsys, confirm):
    monkeypatch.setattr(bandeja, "prepare_stdio", lambda: None)
    monkeypatch.setattr(bandeja, "create_server", lambda *_: SimpleNamespace(run=lambda: None))
    argv = [str(tmp_path), "--boveda", str(tmp_path), *([] if confirm else ["--sin-confirmar"])]
    bandeja.main(argv)
    launch = bandeja.check_arguments(bandeja.build_parser().parse_args(argv))
    assert launch.asks == confirm
    for said in (capsys.readouterr().err, " ".join(launch.notices)):
        assert ("todas tus notas públicas" in said) != confirm


@pytest.mark.parametrize(
    ("flags", "words"),
    [(["--excluir", "a"], "solo sirve con --boveda"), (["--boveda", "~nadie/nada"], "no existe")],
)
def test_a_wrong_flag_is_one_line(tmp_path, flags, words):
    with pytest.raises(SystemExit, match=words):
        bandeja.main([str(tmp_path), *flags])


async def test_the_reply_shows_the_value_that_was_replaced(tmp_path, write):
    write({"p.md": "estado:: pausado\n- [x] regar ✅ 2026-01-02"})
    async with connect(tmp_path, None, confirm=False) as client:
        changed = await call(
            client, "cambiar_propiedad", nombre="p", clave="estado", valor="activo"
        )
        task = {"nombre": "p", "linea": 2, "texto": "regar ✅ 2026-01-02"}
        unticked = await call(client, "marcar_tarea", **task, hecha=False)
    assert changed == {"result": "p.md", "antes": "pausado", "despues": "activo"}
    assert "2026-01-02" in unticked["antes"] and unticked["despues"] == "- [ ] regar"
