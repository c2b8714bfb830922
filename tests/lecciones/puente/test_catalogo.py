"""Qué herramientas ofrece el puente y qué argumentos deja pasar."""

import copy
import random
from contextlib import suppress
from unittest.mock import AsyncMock

import pytest
from apoyo.puente import FakeBackend, reply, tool

from lecciones.puente.cambios import Watcher
from lecciones.puente.catalogo import Catalog
from lecciones.puente.conexion import Backend
from lecciones.puente.contrato import BridgeError
from lecciones.puente.esquemas import check_arguments
from lecciones.puente.herramienta import parse_tool

pytestmark = pytest.mark.anyio

DRAFT = "http://json-schema.org/draft-0{}/schema#"
ORDER = tool(
    "pedido",
    properties={
        "cliente": {"type": "string"},
        "lineas": {"type": "array", "items": {"$ref": "#/$defs/linea"}},
        "$ref": {"enum": [{"$ref": "esto es un dato"}]},
    },
    required=["cliente"],
    additionalProperties=False,
    **{"$defs": {"linea": {"properties": {"n": {"minimum": 1}, "x": False}, "required": ["n"]}}},
)


@pytest.fixture
def fake():
    with FakeBackend() as fake:
        yield fake


@pytest.fixture
def catalog(fake):
    return Catalog(Backend(fake.url))


async def test_a_change_in_the_backend_is_known_by_the_very_next_call(fake, catalog):
    assert list(await catalog.tools()) == ["eco"]
    fake.tools = [tool("nueva")]
    assert await catalog.call("nueva", {}) == {"result": {}}
    with pytest.raises(BridgeError, match="«eco» no está disponible"):
        await catalog.call("eco", {})
    fake.tools = [tool("nueva", required=["x"])]
    with pytest.raises(BridgeError, match="falta x"):
        await catalog.call("nueva", {})
    assert fake.posts == ["/tools/nueva"]


async def test_a_malformed_tool_is_skipped_with_one_warning_and_hides_no_other(
    fake, catalog, capsys
):
    malformed = [
        ("texto", "«número 1». Debe ser un objeto"),
        ({"inputSchema": {"type": "object"}}, "«número 2». Su name"),
        (tool(["lista"]), "Su name"),
        (tool("../admin"), "Su name"),
        (tool("dos\nlíneas"), "Su name"),
        ({"name": "a"}, "falta inputSchema"),
        (tool("b", type="array"), '"type": "object"'),
        (tool("c") | {"description": 5}, "description"),
        (tool("d") | {"description": "\ud83d"}, "Unicode roto"),
        (tool("e", maximum=float("inf")), "infinito"),
        (tool("f", properties={"x": {"type": "texto"}}), "válido en $.properties.x.type"),
        (tool("g", properties={"x": {"pattern": "("}}), "válido en $.properties.x.pattern"),
        (tool("h", properties={"x": {"$ref": "#/$defs/nada"}}), "/$defs/nada"),
        (tool("i", required=True, **{"$schema": DRAFT.format(3)}), "una lista"),
        (tool("j", **{"$schema": []}), "no es un JSON Schema válido"),
    ]
    fake.tools = [entry for entry, _ in malformed] + [tool("eco"), tool("eco", required=["x"])]
    assert list(await catalog.tools()) == ["eco"]
    assert await catalog.call("eco", {}) == {"result": {}}
    with pytest.raises(BridgeError, match="«c» no está disponible. Su description"):
        await catalog.call("c", {})
    warnings = capsys.readouterr().err.splitlines()
    for warning, words in zip(warnings, [*(w for _, w in malformed), "repetido"], strict=True):
        assert words in warning


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "falta cliente"),
        ({"cliente": 7}, "cliente no cumple «type: string»"),
        ({"cliente": "a", "otro": 1}, "solo admite estos campos: cliente, lineas"),
        ({"cliente": "a", "lineas": [{"n": 1}, {"n": 0}]}, "lineas.1.n no cumple «minimum: 1»"),
        ({"lineas": [{}]}, "falta lineas.0.n; falta cliente"),
        ({"cliente": "a", "lineas": [{"n": 1, "x": 1}]}, "que el esquema prohíbe"),
        ({"cliente": "a", "lineas": [{"n": float("inf")}]}, "infinito"),
    ],
)
async def test_bad_arguments_never_reach_the_backend(fake, catalog, arguments, words):
    fake.tools = [ORDER]
    with pytest.raises(BridgeError, match=words):
        await catalog.call("pedido", arguments)
    assert fake.posts == []


def test_a_schema_is_read_in_the_draft_that_it_declares():
    pair = {"items": [{"type": "string"}, {"type": "integer"}]}
    old = {"$schema": DRAFT.format(7), "dependencies": {"a": {"required": ["p"]}, "b": ["p"]}}
    schema = parse_tool(tool("a", properties={"p": pair}, **old)).schema
    check_arguments(schema, {"p": ["a", 1]})
    with pytest.raises(BridgeError, match="p.1 no cumple"):
        check_arguments(schema, {"p": ["a", "b"]})


async def test_a_remote_ref_is_never_fetched(fake, catalog):
    remote = f"{fake.url}/esquema.json"
    fake.tools = [
        tool("directa", properties={"x": {"$ref": remote}}),
        tool("dinamica", properties={"x": {"$dynamicRef": remote}}),
        tool("relativa", properties={"x": {"$ref": "esquema.json"}}, **{"$id": f"{fake.url}/a"}),
        # Bajo una clave que JSON Schema no conoce, solo aparece al validar.
        tool("escondida", properties={"x": {"$ref": "#/otra"}}, otra={"$ref": remote}),
        tool("dialecto", **{"$schema": remote}),
    ]
    assert list(await catalog.tools()) == ["escondida", "dialecto"]
    for name in ("directa", "dinamica", "relativa", "escondida"):
        with pytest.raises(BridgeError, match="no está dentro del propio esquema"):
            await catalog.call(name, {"x": 1})
    await catalog.call("dialecto", {})
    assert {request.path for request in fake.seen} == {"/tools", "/tools/dialecto"}


def test_a_circular_ref_is_an_error_of_the_backend():
    with pytest.raises(BridgeError, match="Corrige el backend"):
        check_arguments({"type": "object", "$ref": "#"}, {})


def test_a_damaged_schema_raises_nothing_but_a_bridge_error():
    rng = random.Random(5)
    keys = ["$ref", "$id", "$schema", "type", "required", "items", "properties", "anyOf", "not"]
    values = [None, True, 0, "", "#/required", "#/type", "[", [], [1], {}, {"a": 1}, {"a": {}}]
    accepted = 0
    for _ in range(150):
        entry = copy.deepcopy(ORDER)
        schema = entry["inputSchema"]
        target = rng.choice([schema, schema["$defs"]["linea"], schema["properties"]["lineas"]])
        target[rng.choice(keys)] = rng.choice(values)
        with suppress(BridgeError):
            check_arguments(parse_tool(entry).schema, {"cliente": "a", "lineas": [{"n": 1}]})
            accepted += 1
    assert 0 < accepted < 150


async def test_the_allow_list_limits_both_the_listing_and_the_calls(fake, capsys):
    fake.tools = [tool("leer"), tool("borrar")]
    catalog = Catalog(Backend(fake.url), allowed=["leer", "lerr"])
    with pytest.raises(BridgeError, match="--permitir"):
        await catalog.call("borrar", {})
    assert fake.seen == []
    assert list(await catalog.tools()) == ["leer"]
    [warning] = capsys.readouterr().err.splitlines()
    assert "«lerr», pero el backend no la ofrece" in warning


async def test_the_client_is_told_once_of_a_change_and_never_of_an_outage(fake, catalog):
    watcher, session = Watcher(catalog, interval=0), AsyncMock()
    await watcher.check()
    assert fake.seen == []
    watcher.remember(session, await catalog.tools())
    for fake.on_get in (None, reply(b"", 503), None):
        await watcher.check()
    assert session.send_tool_list_changed.await_count == 0
    fake.tools = [tool("eco", required=["x"])]
    await catalog.tools()  # Que el puente ya lo sepa no significa que lo sepa el cliente.
    await watcher.check()
    await watcher.check()
    assert session.send_tool_list_changed.await_count == 1
