"""Esquemas tal como los escriben los backends, y argumentos tal como los envían los modelos."""

import random

import pytest
from apoyo.puente import FakeBackend, reply, tool
from mcp import Client

from lecciones.puente import server
from lecciones.puente.catalogo import Catalog
from lecciones.puente.conexion import Backend
from lecciones.puente.contrato import BridgeError
from lecciones.puente.esquemas import check_arguments
from lecciones.puente.herramienta import parse_tool

DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}
CENTS = {"type": "number", "multipleOf": 0.01}
NULLABLE = {"type": "string", "nullable": True}


@pytest.fixture
def fake():
    with FakeBackend() as fake:
        yield fake


def test_every_price_is_a_multiple_of_a_cent_and_no_other_number_is():
    rng = random.Random(5)
    schema = {"properties": {"precio": CENTS}}
    for cents in [1999, 0, -7, *(rng.randrange(10**9) for _ in range(100))]:
        check_arguments(schema, {"precio": float(f"{cents}e-2")})
        with pytest.raises(BridgeError, match="precio no cumple «multipleOf: 0.01»"):
            check_arguments(schema, {"precio": float(f"{cents}1e-3")})


@pytest.mark.parametrize("draft", [{}, DRAFT_7])
@pytest.mark.parametrize(
    ("rule", "good", "bad"),
    [
        (NULLABLE, None, 7),
        (NULLABLE | {"enum": ["a"]}, None, "b"),
        ({"$ref": "#", "nullable": True}, None, "a"),
        ({"type": "array", "items": NULLABLE}, ["a", None], None),
        ({"type": "string", "nullable": False}, "a", None),
        ({"anyOf": [CENTS, {"type": "boolean"}]}, 19.99, 19.999),
        ({"$ref": "#"}, {"precio": 19.99}, {"precio": 19.999}),
        ({"type": "string", "description": None, "enum": None}, "a", 7),
        ({"const": None}, None, "a"),
    ],
)
def test_a_rule_accepts_what_its_author_meant_and_nothing_more(draft, rule, good, bad):
    schema = parse_tool(tool("a", properties={"x": rule, "precio": CENTS}, **draft)).schema
    check_arguments(schema, {"x": good})
    with pytest.raises(BridgeError, match="válidos: x"):
        check_arguments(schema, {"x": bad})


@pytest.mark.parametrize(
    ("given", "offered"),
    [
        ({}, {}),
        (None, {}),
        ({"description": None, "required": None, "properties": None}, {}),
        (
            {"properties": {"default": {"default": None, "title": None}}},
            {"properties": {"default": {"default": None}}},
        ),
    ],
)
def test_an_empty_or_null_part_of_a_definition_is_accepted(given, offered):
    parsed = parse_tool({"name": "a", "description": None, "inputSchema": given})
    assert (parsed.description, parsed.schema) == (None, {"type": "object", **offered})


@pytest.mark.anyio
async def test_null_means_the_default_unless_the_schema_takes_it(fake):
    properties = {"id": CENTS, "limite": CENTS, "nota": NULLABLE, "fin": {"type": ["null"]}}
    fake.tools = [tool("eco", properties=properties, required=["id"])]
    catalog = Catalog(Backend(fake.url))
    reply = await catalog.call("eco", dict.fromkeys(properties) | {"id": 1})
    assert reply == {"result": {"id": 1, "nota": None, "fin": None}}
    with pytest.raises(BridgeError, match="falta id"):
        await catalog.call("eco", {"id": None})


@pytest.mark.anyio
async def test_a_name_that_some_clients_refuse_is_offered_with_one_warning(fake, capsys):
    names = ["agenda.listar", "a" * 70, "b" * 64]
    fake.tools = [tool(name) for name in names]
    catalog = Catalog(Backend(fake.url))
    assert list(await catalog.tools()) == names
    assert await catalog.call("agenda.listar", {}) == {"result": {}}
    for name, warning in zip(names[:2], capsys.readouterr().err.splitlines(), strict=True):
        assert f"«{name}», pero algunos clientes rechazan" in warning


SLOW = r"^(\w+\s?)*$"
SENTENCE = "una frase corriente que tiene bastantes palabras y que acaba con un punto."


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ({"pattern": SLOW}, SENTENCE),
        ({"pattern": SLOW, **DRAFT_7}, SENTENCE),
        ({"pattern": r"^(?<letras>\p{L}+)$"}, "año"),
        ({"propertyNames": {"pattern": SLOW}}, {SENTENCE: 1}),
        ({"patternProperties": {SLOW: {}}, "additionalProperties": False}, {SENTENCE: 1}),
        ({"patternProperties": {SLOW: {}}, "unevaluatedProperties": False}, {SENTENCE: 1}),
        ({"not": {"pattern": "^a"}}, "b"),
        ({"oneOf": [{"pattern": "^a"}, {"pattern": "^b"}]}, "b"),
        ({"if": {"pattern": "^a"}, "then": False}, "b"),
    ],
)
def test_a_pattern_is_left_to_the_backend_and_the_rest_is_still_checked(rule, value):
    schema = parse_tool(tool("a", properties={"x": rule, "precio": CENTS})).schema
    assert schema["properties"]["x"] == rule
    check_arguments(schema, {"x": value})
    with pytest.raises(BridgeError, match="válidos: precio"):
        check_arguments(schema, {"x": value, "precio": "caro"})


def test_a_backend_can_still_check_its_own_patterns():
    with pytest.raises(BridgeError, match="x no cumple «pattern"):
        check_arguments({"properties": {"x": {"pattern": "^a"}}}, {"x": "b"}, with_patterns=True)


@pytest.mark.anyio
async def test_an_unknown_argument_is_refused_unless_a_client_added_it_or_extras_are_allowed(fake):
    properties = {"precio": CENTS, "session_id": {}}
    closed = tool("cerrada", properties=properties, additionalProperties=False)
    fake.tools = [closed, tool("abierta", properties=properties)]
    catalog = Catalog(Backend(fake.url))
    sent = {"precio": 1, "session_id": "s"}
    assert await catalog.call("cerrada", sent | {"toolCallId": "x"}) == {"result": sent}
    assert await catalog.call("abierta", {"price": 1}) == {"result": {"price": 1}}
    with pytest.raises(BridgeError, match=r"precio, session_id \(sobra price\)"):
        await catalog.call("cerrada", {"price": 1})


TREE = {"type": "object", "properties": {"hijos": {"type": "array", "items": {"$ref": "#"}}}}


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"type": "object", "properties": {"result": {"type": "integer"}}}, 3, "tres"),
        ({"type": "array", "items": {"type": "integer"}}, [3], 3),
        (TREE, {"hijos": [{"hijos": []}]}, {"hijos": [3]}),
    ],
)
@pytest.mark.anyio
async def test_title_annotations_and_output_schema_reach_the_client(fake, schema, good, bad):
    hints = {"readOnlyHint": True, "openWorldHint": False}
    fake.tools = [tool("a") | {"title": "Sumar", "annotations": hints, "outputSchema": schema}]
    async with Client(server.create_server(Backend(fake.url))) as client:
        [offered] = (await client.list_tools()).tools
        assert offered.title == "Sumar"
        assert offered.annotations.model_dump(by_alias=True, exclude_none=True) == hints
        assert "result" in offered.output_schema["properties"]
        fake.on_post = reply({"result": good})
        assert (await client.call_tool("a")).structured_content == {"result": good}
        fake.on_post = reply({"result": bad})
        assert "se ejecutó, pero" in (await client.call_tool("a")).content[0].text


@pytest.mark.parametrize(
    "extra",
    [
        {"title": 7},
        {"annotations": []},
        {"annotations": {"readOnlyHint": "sí"}},
        {"outputSchema": "texto"},
        {"outputSchema": {"$ref": "otro.json"}},
    ],
)
def test_a_bad_optional_field_is_left_out_and_its_tool_is_kept(extra, capsys):
    assert parse_tool(tool("a") | extra) == parse_tool(tool("a"))
    assert f"sin su {next(iter(extra))}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("argv", "words"),
    [
        (["no-es-una-url"], "La URL no es válida"),
        (["--espera", "nan"], "--espera debe"),
        (["--sondeo", "0.01"], "--sondeo debe"),
        (["--max-kib", "0"], "--max-kib debe"),
        (["--permitir", "a,../b"], "Cada nombre de --permitir"),
    ],
)
def test_the_lesson_checks_its_own_command_line(argv, words, capsys):
    with pytest.raises(SystemExit) as stop:
        server.check_arguments(server.build_parser().parse_args(argv))
    assert words in f"{stop.value} {capsys.readouterr().err}"


def test_config_is_told_of_the_token_but_never_given_it(monkeypatch):
    monkeypatch.setenv("PUENTE_TOKEN", "un-secreto")
    launch = server.check_arguments(server.build_parser().parse_args([]))
    assert "PUENTE_TOKEN" in launch.notices[0]
    assert "un-secreto" not in repr(launch)
