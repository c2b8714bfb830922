"""El bucle del anfitrión, con un servidor en memoria y un guion en lugar del modelo."""

import json
from datetime import date
from unittest.mock import Mock

import anyio
import pytest
from mcp import Client, MCPError
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from lecciones.agente import anfitrion
from lecciones.agente.anfitrion import Host
from lecciones.agente.guion import asks
from lecciones.comun.modelos import ModelError

pytestmark = pytest.mark.anyio

QUESTION = "¿Cuándo riego?"
DONE = {"role": "assistant", "content": "Al amanecer."}
CALL = '{"name": "leer_nota", "arguments": {"texto": "uno"}}'
WRITTEN = {"content": CALL}


def read(**arguments):
    return "leer_nota", json.dumps(arguments)


def render(tools, messages):
    """Lo que el modelo tendría a la vista. En estas pruebas, un token son tres de sus bytes."""
    parts = [f"<{each['role']}>{each['content']}{each.get('tool_calls', '')}" for each in messages]
    return f"{tools}{''.join(parts)}".encode()


class StandIn:
    """Da las respuestas en orden y repite la última. Con `window`, recorta como Ollama 0.24."""

    name = "guion"

    def __init__(self, *replies, window=None, **extra):
        self.replies, self.window, self.extra = replies, window, extra
        self.requests, self.prompts = [], []

    async def post(self, path, body, seconds):
        reply = self.replies[min(len(self.requests), len(self.replies) - 1)]
        self.requests.append(json.loads(json.dumps(body)))
        if isinstance(reply, Exception):
            raise reply
        if not body.get("tools") and len(self.replies) > 1:
            reply = self.replies[-1]
        usage = self.read_prompt(body) if self.window else None
        return {"choices": [{"message": reply, **self.extra}], "usage": usage}

    def read_prompt(self, body):
        """Quita mensajes antiguos y, si no basta, el principio."""
        system, *rest = body["messages"]
        for start in range(len(rest)):
            prompt = render(body.get("tools"), [system, *rest[start:]])
            if len(prompt) <= self.window * 3:
                break
        self.prompts.append(prompt[-self.window * 3 :])
        tokens = len(self.prompts[-1]) // 3
        return {"prompt_tokens": tokens, "total_tokens": tokens + 20}

    def results(self):
        return [each["content"] for each in self.requests[-1]["messages"] if each["role"] == "tool"]


@pytest.fixture
async def host_for():
    server = MCPServer("prueba", instructions="Cita la nota.", log_level="CRITICAL")

    @server.tool()
    async def leer_nota(texto: str = "hola", veces: int = 1) -> str:
        """Lee."""
        if texto == "mal":
            raise ToolError("No existe esa nota.")
        if texto == "rechazo":
            raise MCPError(-32602, "Petición rechazada.")
        if texto == "lenta":
            await anyio.sleep_forever()
        return texto * veces

    @server.tool(description="Larga. " * 500)
    def secundaria() -> str:
        return "ejecutada"

    async with Client(server) as client:

        async def create(model, context=16384, **options):
            host = Host(client, model, context, **options)
            await host.load_tools()
            return host

        yield create


async def test_each_call_gets_its_result_and_is_shown(host_for, capsys):
    message = asks(read(texto="uno"), read(texto="dos"))
    message["tool_calls"][0]["firma"] = "abc"
    model = StandIn(message, DONE)
    assert await (await host_for(model)).answer(QUESTION) == "Al amanecer."
    function = model.requests[0]["tools"][0]["function"]
    assert (function["name"], function["description"]) == ("leer_nota", "Lee.")
    assert list(function["parameters"]["properties"]) == ["texto", "veces"]
    system, question, asked, first, second = model.requests[1]["messages"]
    assert "Cita la nota." in system["content"]
    assert (question, asked) == ({"role": "user", "content": QUESTION}, message)
    assert first == {"role": "tool", "tool_call_id": "llamada1", "content": "uno"}
    assert second["tool_call_id"] == "llamada2" and second["content"].startswith("dos\n")
    assert capsys.readouterr() == (
        "",
        '> leer_nota {"texto": "uno"}\n> leer_nota {"texto": "dos"}\n',
    )


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (("leer_nota", '{"texto": '), "Error: Los argumentos deben ser un objeto JSON"),
        (("leer_nota", "[1]"), "Error: Los argumentos deben ser un objeto JSON"),
        (("leer_nota", "[" * 5000), "Error: Los argumentos deben ser un objeto JSON"),
        (read(texto="\ud83d"), "Error: Los argumentos deben ser un objeto JSON"),
        (("borrar\x1b[2J", "{}"), "Elige entre: leer_nota, secundaria."),
        (read(texto="mal"), "No existe esa nota."),
        (read(texto="rechazo"), "Petición rechazada."),
        (read(veces="muchas"), "veces"),
        (read(veces=0), "(Sin resultados.)"),
        (("leer_nota", ""), "hola"),
        (("leer_nota", None), "hola"),
        (("leer_nota", {"texto": "objeto"}), "objeto"),
        (("leer_nota", [1]), "Error: Los argumentos deben ser un objeto JSON"),
        ((None, "{}"), "Elige entre"),
    ],
    ids=range(14),
)
async def test_a_mistake_of_the_model_goes_back_to_it(host_for, capsys, call, words):
    model = StandIn(asks(call), DONE)
    assert await (await host_for(model)).answer(QUESTION) == "Al amanecer."
    assert words in model.results()[0]
    # Con otra cosa que un objeto JSON dentro de un texto, Ollama responde 400.
    [sent] = model.requests[1]["messages"][2]["tool_calls"]
    assert isinstance(json.loads(sent["function"]["arguments"]), dict)
    assert "\x1b" not in capsys.readouterr().err


async def test_after_the_last_round_the_model_answers_without_tools(host_for, capsys):
    model = StandIn(*[asks(read())] * 9, DONE)
    assert await (await host_for(model, rounds=2)).answer(QUESTION) == "Al amanecer."
    assert ["tools" in request for request in model.requests] == [True, True, False]
    assert "se acabaron las rondas" in capsys.readouterr().err


@pytest.mark.parametrize(
    "reply",
    [asks(read()), {"content": " "}, {"content": None}, {"content": "<think>A ver"}, WRITTEN],
)
async def test_a_model_that_never_answers_is_an_error(host_for, reply):
    model = StandIn(reply)
    with pytest.raises(ModelError, match="no llegó a responder"):
        await (await host_for(model, rounds=2)).answer(QUESTION)
    assert len(model.requests) <= 3


async def test_the_deadline_covers_the_tools_too(host_for):
    host = await host_for(StandIn(asks(read(texto="lenta"))), seconds=0.05)
    with pytest.raises(ModelError, match="sube --espera"):
        await host.answer(QUESTION)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (ModelError("library/x does not support tools", 400), "«guion» no sabe usar herramientas"),
        (ModelError('"x" does not support chat', 400), "«guion» no sabe usar herramientas"),
        (ModelError("No hay conexión."), "No hay conexión."),
        (ModelError("no user query found in messages", 500), "Amplía el contexto"),
        (ModelError("request exceeds the available context size", 400), "Amplía el contexto"),
        (ModelError("loaded with context length of only 4096", 400), "contexto.*only 4096"),
        ({"tool_calls": [{"function": 7}]}, "no es la de una API de chat"),
    ],
)
async def test_a_model_that_cannot_help_says_the_way_out(host_for, reply, words):
    with pytest.raises(ModelError, match=words):
        await (await host_for(StandIn(reply))).answer(QUESTION)


@pytest.mark.parametrize(
    ("question", "context", "words"),
    [(" ", 4096, "de 1 a 1000"), ("a" * 1001, 4096, "de 1 a 1000"), ("a" * 999, 512, "no cabe")],
    ids=["vacía", "larga", "sin sitio"],
)
async def test_a_question_that_does_not_fit_is_refused_not_cut(host_for, question, context, words):
    model = StandIn(DONE)
    with pytest.raises(ModelError, match=words):
        await (await host_for(model, context)).answer(question)
    assert model.requests == []


async def test_a_small_context_gets_few_tools_and_no_other_runs(host_for, capsys):
    model = StandIn(asks(("secundaria", "{}")), DONE)
    await (await host_for(model, 4096)).answer(QUESTION)
    assert [tool["function"]["name"] for tool in model.requests[0]["tools"]] == ["leer_nota"]
    assert "no existe" in model.results()[0]
    assert "con --contexto 4096 solo" in capsys.readouterr().err


@pytest.mark.parametrize("window", [4096, None], ids=["con usage", "sin usage"])
@pytest.mark.parametrize("at_once", [1, 6])
@pytest.mark.parametrize("text", ["riego ", "ñ€🍅", '"\n'], ids=["letras", "emoji", "escapes"])
async def test_long_results_never_fill_the_context(host_for, capsys, text, at_once, window):
    greedy = asks(*[read(texto=text, veces=9000)] * at_once)
    model = StandIn(*[greedy] * 9, DONE, window=window)
    assert await (await host_for(model, 4096)).answer(QUESTION) == "Al amanecer."
    sizes = [len(render(request.get("tools"), request["messages"])) for request in model.requests]
    assert 1024 * 3 < max(sizes) < 4096 * 3
    assert "[Recortado" in model.results()[0]
    warnings = capsys.readouterr().err
    assert f"de los {len(text) * 9000} caracteres" in warnings and "desconfía" not in warnings


@pytest.mark.parametrize("times", [500, 1500, 9000])
async def test_the_question_survives_a_context_smaller_than_stated(host_for, capsys, times):
    model = StandIn(*[asks(read(texto="riego ", veces=times))] * 9, DONE, window=4096)
    await (await host_for(model, 65536, rounds=5)).answer(QUESTION)
    assert b"<user>" not in model.prompts[-1]  # El mensaje original sí se perdió.
    assert all(QUESTION.encode() in prompt for prompt in model.prompts)
    assert "desconfía de la respuesta" in capsys.readouterr().err


async def test_an_answer_that_was_cut_short_says_so(host_for, capsys):
    await (await host_for(StandIn(DONE, finish_reason="length"))).answer(QUESTION)
    assert "desconfía de la respuesta" in capsys.readouterr().err


async def test_a_chat_keeps_questions_and_answers_and_says_what_it_forgets(host_for, capsys):
    long = {"role": "assistant", "content": "bla " * 500}
    model = StandIn(asks(read()), long)
    host = await host_for(model, 4096)
    for question in ("primera", "segunda", "tercera"):
        await host.answer(question)
    sent = [[each["content"][:7] for each in request["messages"][1:]] for request in model.requests]
    assert sent[2:] == [["primera", "bla bla", "segunda"], ["segunda", "bla bla", "tercera"]]
    assert "olvida, por falta de sitio: primera" in capsys.readouterr().err


async def test_the_model_is_told_the_date_of_each_question(host_for, monkeypatch):
    model = StandIn(DONE)
    host = await host_for(model)
    for day, words in [(1, "domingo, 2026-03-01"), (2, "lunes, 2026-03-02")]:
        monkeypatch.setattr(anfitrion, "date", Mock(today=lambda day=day: date(2026, 3, day)))
        await host.answer("¿Qué apunté ayer?")
        assert f"Hoy es {words}." in model.requests[-1]["messages"][0]["content"]


@pytest.mark.parametrize(
    "message",
    [
        {"content": "<think>\nA ver…\n</think>\n\nEl martes."},
        {"content": f" <think></think><think>{CALL}</think>El martes."},
        {"content": "A ver…\n</think>\nEl martes."},
        {"content": "[THINK]A ver…[/THINK]El martes."},
        {"content": "<|channel|>analysis<|message|>A ver<|channel|>final<|message|>El martes."},
        {"content": "El martes.", "reasoning_content": "A ver…", "role": None, "tool_calls": None},
        {"content": "El martes.", "tool_calls": [], "refusal": None, "function_call": None},
        {"content": [{"type": "text", "text": "El "}, {"type": "text", "text": "martes."}]},
        {"content": [{"type": "reasoning", "text": "A ver…"}, "El martes."]},
        {"content": [{"type": "refusal", "refusal": "El martes."}]},
        {"content": None, "refusal": "El martes."},
    ],
)
async def test_only_what_the_model_says_is_the_answer(host_for, message):
    host = await host_for(StandIn(message))
    assert await host.answer(QUESTION) == host.history[-1]["content"] == "El martes."


@pytest.mark.parametrize(
    "text",
    [
        "Tu nota dice que piensa entre <think> y </think>.",
        "Se cierra con `</think>`, y una llamada empieza por `<tool_call>`.",
        '{"name": "Ana", "edad": 3}',
        'Usé "leer_nota" y pone: {"riego": "martes"}',
    ],
)
async def test_an_answer_that_only_looks_like_a_thought_or_a_call_is_whole(host_for, text):
    assert await (await host_for(StandIn({"content": text}))).answer(QUESTION) == text


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (CALL, 1),
        (f"<think>A ver…</think>Voy a leerla:\n```json\n{CALL}\n```", 1),
        (f"<tool_call>\n{CALL}\n</tool_call><tool_call>{CALL}</tool_call>", 2),
        (f"[TOOL_CALLS] [{CALL}, {CALL}]", 2),
        (f"[TOOL_REQUEST]{CALL}[END_TOOL_REQUEST]", 1),
        ('{"type": "function", "parameters": {"texto": "uno"}, "name": "leer_nota"}', 1),
        (json.dumps(asks(read(texto="uno"))["tool_calls"]), 1),
    ],
)
async def test_a_call_written_as_text_is_run(host_for, text, count):
    model = StandIn({"content": text}, DONE)
    assert await (await host_for(model)).answer(QUESTION) == "Al amanecer."
    assert [result[:3] for result in model.results()] == ["uno"] * count


async def test_a_written_call_to_a_made_up_tool_goes_back_to_the_model(host_for):
    model = StandIn({"content": '{"name": "abrir", "arguments": {}}'}, DONE)
    assert await (await host_for(model)).answer(QUESTION) == "Al amanecer."
    assert "no existe" in model.results()[0]


@pytest.mark.parametrize(
    "text",
    [
        CALL[:-3],
        json.dumps(asks(read(texto="uno"))),
        '{"tool": "leer_nota", "args": {}}',
        "<function=leer_nota><parameter=texto>uno</parameter></function>",
        '[leer_nota(texto="uno")]',
    ],
)
async def test_a_written_call_that_cannot_be_read_is_not_the_answer(host_for, text):
    with pytest.raises(ModelError, match="no se entiende"):
        await (await host_for(StandIn({"content": text}))).answer(QUESTION)


async def test_what_a_server_leaves_out_is_filled_in_before_it_goes_back(host_for):
    function = {"name": "leer_nota", "arguments": "{}"}
    calls = [{"id": each, "type": None, "function": function} for each in (None, "", 7)]
    model = StandIn({"content": None, "tool_calls": calls}, DONE, window=4096)
    model.read_prompt = lambda body: {"prompt_tokens": None, "total_tokens": None}
    await (await host_for(model)).answer(QUESTION)
    asked, *results = model.requests[1]["messages"][2:]
    assert (asked["role"], asked["content"]) == ("assistant", "")
    assert {call["type"] for call in asked["tool_calls"]} == {"function"}
    ids = [call["id"] for call in asked["tool_calls"]]
    assert [each["tool_call_id"] for each in results] == ids and len(set(ids) - {""}) == 3


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
async def test_what_the_model_thought_goes_back_with_its_call(host_for, field):
    model = StandIn(asks(read()) | {"content": "<think>Uno</think>", field: "Dos"}, DONE)
    await (await host_for(model)).answer(QUESTION)
    assert model.requests[1]["messages"][2][field] == "Dos"
    assert "Uno" not in str(model.requests)


async def with_search(model, search, *questions):
    server = MCPServer("prueba", log_level="CRITICAL")
    server.add_tool(search, "buscar_notas")
    async with Client(server) as client:
        host = Host(client, model)
        await host.load_tools()
        return [await host.answer(question) for question in questions]


async def test_a_model_that_answers_without_looking_is_made_to_look_each_time():
    def search(consulta: str) -> str:
        return f"Sobre {consulta}: al amanecer."

    made_up = {"content": "Según tus notas, de noche."}
    model = StandIn(made_up, DONE, made_up, DONE)
    assert await with_search(model, search, "uno", "dos") == ["Al amanecer."] * 2
    assert model.results()[0].startswith("Sobre dos: al amanecer.")
    assert "de noche" not in str(model.requests)


@pytest.mark.parametrize("first", [DONE, asks(("buscar_notas", '{"consulta": "a"}'))])
async def test_with_no_way_to_look_there_is_no_answer(first):
    def search(consulta: str) -> str:
        raise ToolError("El disco no está montado.")

    with pytest.RaisesGroup(pytest.RaisesExc(ModelError, match="no pudo"), flatten_subgroups=True):
        await with_search(StandIn(first, DONE), search, QUESTION)


async def test_a_model_that_refuses_the_temperature_uses_its_own(host_for, capsys):
    model = StandIn(ModelError("Unsupported value: 'temperature'", 400), DONE)
    host = await host_for(model)
    assert await host.answer(QUESTION) == await host.answer(QUESTION) == "Al amanecer."
    assert [each.get("temperature", "suya") for each in model.requests] == [0.3, "suya", "suya"]
    assert capsys.readouterr().err.count("no admite esa temperatura") == 1
