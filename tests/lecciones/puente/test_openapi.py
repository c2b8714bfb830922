"""El puente ante una descripción OpenAPI: dónde la busca, qué ofrece y qué peticiones hace."""

import copy
import json
import os
import random
import re
import subprocess
from contextlib import suppress

import pytest
from apoyo.puente import TOKEN, FakeApi, reply, tool
from mcp import Client

from lecciones.comun.curso import IMPORT_ENV, command
from lecciones.puente import cliente_demo, server
from lecciones.puente.catalogo import Catalog
from lecciones.puente.conexion import Backend
from lecciones.puente.contrato import BridgeError
from lecciones.puente.openapi import Description
from lecciones.puente.operaciones import as_tool

pytestmark = pytest.mark.anyio

TEXT = {"type": "string"}
NUMBER = {"type": "integer"}


def op(name="a", *parameters, body=None, **more):
    details = {"operationId": name, "parameters": list(parameters), **more}
    if body is not None:
        content = {"application/json": {"schema": body}}
        details["requestBody"] = {"required": True, "content": content}
    return details


def param(name, schema=None, place="query", **more):
    return {"name": name, "in": place, "schema": schema or {}, **more}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def obj(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


ONE = {"/r": {"get": op()}}
ALL_METHODS = {"/r": {name: op(name) for name in ("get", "post", "put", "patch", "delete")}}


@pytest.fixture
def api():
    with FakeApi() as api:
        yield api


def bridge(api, allowed=None, path="", token=""):
    return Catalog(Backend(api.url + path, token=token), allowed)


@pytest.mark.parametrize(
    ("given", "at", "servers", "path", "called"),
    [
        ("", "/openapi.json", [], "/r", "/r"),
        ("/", "/", [], "/r", "/r"),
        ("/docs/api.json", "/docs/api.json", [], "/r", "/r"),
        ("/v3/api-docs", "/v3/api-docs", [], "/r", "/r"),
        ("/api/", "/api/openapi.json", [], "/r", "/api/r"),
        ("/api", "/api/openapi.json", [], "/api/r", "/api/r"),
        ("/api", "/api/openapi.json", ["/beta", "/api"], "/r", "/api/r"),
        ("/api", "/api/openapi.json", ["./v2/"], "/r", "/api/v2/r"),
        ("", "/openapi.json", ["/{version}"], "/r", "/v1/r"),
    ],
)
async def test_the_description_is_found_and_says_where_to_call(
    api, given, at, servers, path, called
):
    servers = [{"url": url, "variables": {"version": {"default": "v1"}}} for url in servers]
    api.describe({path: {"get": op()}}, at, servers=servers)
    catalog = bridge(api, path=given)
    await catalog.tools()
    api.seen.clear()
    assert await catalog.call("a", {}) == {"result": {"ok": True}}
    assert [request.path for request in api.seen] == [at, called]


@pytest.mark.parametrize(
    "other", [reply(b"<html>"), reply([{"id": 1}]), reply(b"", 401), reply(b"", 302)]
)
async def test_whatever_else_answers_at_tools_or_at_the_root_is_passed_over(api, other):
    api.pages = {"/tools": other, "/": other}
    api.describe(ONE)
    assert list(await bridge(api).tools()) == ["a"]


@pytest.mark.parametrize("status", [401, 503])
async def test_a_backend_with_tools_never_turns_into_its_whole_api(api, status):
    api.describe(ONE | {"/tools": {"get": op("lista")}})
    api.pages["/tools"] = reply({"tools": [tool("eco")]})
    running = bridge(api)
    assert list(await running.tools()) == ["eco"]
    api.pages["/tools"] = reply(b"", status)
    for catalog in (running, bridge(api)):
        with pytest.raises(BridgeError, match=f"HTTP {status}"):
            await catalog.tools()


@pytest.mark.parametrize(
    ("page", "words"),
    [
        (b"# API\r\nopenapi: '3.0.3'\r\npaths: {}", "en YAML"),
        ({"swagger": "2.0", "paths": {}}, "Swagger 2"),
        ({"openapi": "4.0.0", "paths": {}}, "OpenAPI 4.0.0"),
        ({"openapi": "3.1.0"}, 'no tiene "paths"'),
        (b"<html>Swagger UI</html>", "página de documentación"),
        (b" " * 2**21, "No se puede leer /docs.*--max-kib"),
    ],
    ids=["yaml", "swagger", "version", "sin-paths", "html", "enorme"],
)
async def test_a_description_that_cannot_be_read_names_the_cause(api, page, words):
    api.pages["/docs"] = reply(page)
    with pytest.raises(BridgeError, match=words):
        await bridge(api, path="/docs").tools()


async def test_an_api_is_only_read_unless_an_operation_is_named(api):
    api.describe(ALL_METHODS)
    assert list(await bridge(api).tools()) == ["get"]
    showcase = Catalog(Backend(api.url), show_all=True)
    for catalog in (bridge(api), bridge(api, ["get"]), showcase):
        for name in ("post", "put", "patch", "delete"):
            with pytest.raises(BridgeError, match="--permitir"):
                await catalog.call(name, {})
    assert api.calls == []
    chosen = bridge(api, ["delete"])
    assert list(await chosen.tools()) == ["delete"]
    api.answer = reply(b"", 204)
    assert await chosen.call("delete", {}) == {"result": None}
    assert [(call.method, call.body) for call in api.calls] == [("DELETE", b"")]


async def test_annotations_follow_the_method(api):
    api.describe(ALL_METHODS)
    async with Client(server.create_server(Backend(api.url), list(ALL_METHODS["/r"]))) as client:
        hints = {each.name: each.annotations for each in (await client.list_tools()).tools}
    assert [name for name in hints if hints[name].read_only_hint] == ["get"]
    assert [name for name in hints if hints[name].destructive_hint is False] == ["get"]
    assert [name for name in hints if hints[name].idempotent_hint] == ["get", "put", "delete"]


async def test_names_are_valid_distinct_and_do_not_depend_on_the_order(api):
    given = ["libros.listar", "añadir más", "2fa", None, "x/y", "x y", "l" * 90, "l" * 91]
    paths = {f"/r/{n}": {"get": op(name)} for n, name in enumerate(given)}
    api.describe(paths)
    tools = await bridge(api).tools()
    assert list(tools)[:4] == ["libros_listar", "aniadir_mas", "_2fa", "get_r_3"]
    assert len(tools) == len(given)
    assert all(re.fullmatch(r"[A-Za-z_][\w-]{0,49}", name) for name in tools)
    api.describe(dict(reversed(paths.items())))
    assert await bridge(api).tools() == tools


@pytest.mark.parametrize(
    ("style", "value", "query"),
    [
        ({}, "a&b=c#d +ñ", "?q=a%26b%3Dc%23d%20%2B%C3%B1"),
        ({}, False, "?q=false"),
        ({}, 5.0, "?q=5"),
        ({}, "", "?q="),
        ({}, None, ""),
        ({}, ["a,b", 2], "?q=a%2Cb&q=2"),
        ({}, {"x&y": 1, "z": [2, 3]}, "?x%26y=1&z=2&z=3"),
        ({"explode": False}, ["a", "b"], "?q=a,b"),
        ({"explode": False}, {"x": 1}, "?q=x,1"),
        ({"style": "pipeDelimited"}, ["a", "b"], "?q=a%7Cb"),
        ({"style": "spaceDelimited"}, ["a", "b"], "?q=a%20b"),
        ({"style": "deepObject"}, {"x": {"y": 1}}, "?q%5Bx%5D%5By%5D=1"),
        ({"content": {"application/json": {}}}, {"x": 1}, "?q=%7B%22x%22%3A1%7D"),
        ({"content": {"application/json": {}}}, [], "?q=%5B%5D"),
    ],
)
async def test_a_query_is_written_in_its_style(api, style, value, query):
    api.describe({"/r": {"get": op("a", param("q", **style))}})
    await bridge(api).call("a", {"q": value})
    assert [call.path for call in api.calls] == [f"/r{query}"]


async def test_a_value_stays_in_its_own_segment_or_parameter(api):
    listed = param("lista", explode=False)
    own = op("a", param("id", place="path"), param("filtro"), param("admin"), listed)
    others = {"/r/{id}/claves": {"get": op("b")}, "/r/todos": {"get": op("c")}}
    api.describe({"/r/{id}": {"get": own}} | others)
    catalog = bridge(api, ["a"])
    for value in ["", ".", "..", "../x", "..\\x", "/x", "x/", "1/claves", "Todos", None, [[1]]]:
        with pytest.raises(BridgeError):
            await catalog.call("a", {"id": value})
    for more in [{"filtro": {"admin": True}}, {"lista": ["a,b"]}, {"filtro": "x" * 70_000}]:
        with pytest.raises(BridgeError):
            await catalog.call("a", {"id": 1} | more)
    assert api.calls == []
    await catalog.call("a", {"id": "a/b?c#d%2e;ñ{id}\n"})
    assert api.calls[0].path == "/r/a%2Fb%3Fc%23d%252e%3B%C3%B1%7Bid%7D%0A"


async def test_arguments_come_from_the_path_the_query_and_the_body(api):
    schemas = {
        "Base": obj("id", "nombre", id=NUMBER | {"readOnly": True}, nombre=TEXT),
        "Nodo": {"allOf": [ref("Base"), obj(hijos={"type": "array", "items": ref("Nodo")})]},
    }
    components = {"schemas": schemas, "parameters": {"Id": param("id", NUMBER, "path")}}
    details = op("a", param("año", NUMBER), param("id", TEXT), body=ref("Nodo"))
    item = {"parameters": [{"$ref": "#/components/parameters/Id"}], "put": details}
    api.describe({"/r/{id}": item}, components=components)
    catalog = bridge(api, ["a"])
    schema = (await catalog.tools())["a"].schema
    assert list(schema["properties"]) == ["id", "anio", "id_", "nombre", "hijos"]
    assert schema["required"] == ["id", "nombre"]
    body = {"nombre": "a", "hijos": [{"nombre": "b", "hijos": [{"nombre": "c"}]}]}
    for year in ("anio", "año"):
        await catalog.call("a", {"id": 7, year: 1, "id_": "x", "toolCallId": "t"} | body)
        assert api.calls[-1].path == "/r/7?a%C3%B1o=1&id=x"
        assert json.loads(api.calls[-1].body) == body
    with pytest.raises(BridgeError, match="falta hijos.0.nombre"):
        await catalog.call("a", {"id": 7, "nombre": "a", "hijos": [{}]})
    with pytest.raises(BridgeError, match=r"nombre, hijos \(sobra name\)"):
        await catalog.call("a", {"id": 7, "nombre": "a", "name": "b"})


@pytest.mark.parametrize(
    ("schema", "arguments", "sent"),
    [
        ({"type": "array"}, {"cuerpo": []}, []),
        ({"type": "boolean"}, {"cuerpo": False}, False),
        ({"type": "object"}, {"cuerpo": {"x": 1}}, {"x": 1}),
        (obj(id=NUMBER), {"cuerpo": {"id": 2}}, {"id": 2}),
        ({"oneOf": [obj(x=TEXT), obj(y=TEXT)]}, {"cuerpo": {"x": "a"}}, {"x": "a"}),
        ({"anyOf": [obj(x=TEXT), {"type": "null"}]}, {"x": "a"}, {"x": "a"}),
        (obj(x=TEXT), {"x": None}, {}),
        (obj(x=TEXT | {"nullable": True, "enum": ["a"]}), {"x": None}, {"x": None}),
        (obj(x=TEXT) | {"additionalProperties": True}, {"y": 1, "toolCallId": "t"}, {"y": 1}),
    ],
)
async def test_a_body_goes_field_by_field_or_whole(api, schema, arguments, sent):
    api.describe({"/r/{id}": {"post": op(body=schema)}})
    await bridge(api, ["a"]).call("a", {"id": "1"} | arguments)
    [call] = api.calls
    assert (json.loads(call.body), call.headers["Content-Type"]) == (sent, "application/json")


async def test_what_only_openapi_understands_is_translated_or_left_out(api):
    old = {"minimum": 0, "exclusiveMinimum": True, "required": True, "example": {"$id": "x"}}
    api.describe({"/r": {"get": op("a", param("n", old | {"pattern": "(", "xml": {}}))}})
    schema = (await bridge(api).tools())["a"].schema
    assert schema["properties"] == {"n": {"exclusiveMinimum": 0}}


async def test_an_operation_that_cannot_be_served_is_skipped_with_its_reason(api, capsys):
    with FakeApi() as outside:
        cases = {
            "apunta fuera": op("b", param("q", {"items": {"$ref": f"{outside.url}/e.json"}})),
            "no lleva a nada": op("c", param("q", ref("Falta"))),
            "a sí mismo": op("d", param("q", ref("Bucle"))),
            "multipart/form-data": op("e", requestBody={"content": {"multipart/form-data": {}}}),
            "Exige «X-Sede»": op("f", param("X-Sede", place="header", required=True)),
            "image/png": op("g", responses={"200": {"content": {"image/png": {}}}}),
            "estilo matrix": op("h", param("q", style="matrix")),
            "mal escrita": op("i", "texto"),
        }
        paths = {f"/r/{n}": {"get": details} for n, details in enumerate(cases.values())}
        api.describe(paths | ONE, components={"schemas": {"Bucle": ref("Bucle")}})
        assert list(await bridge(api).tools()) == ["a"]
    assert outside.seen == []
    for warning, words in zip(capsys.readouterr().err.splitlines(), cases, strict=True):
        assert words in warning


KEY = {"type": "apiKey", "in": "header", "name": "X-Clave"}
AS_BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.mark.parametrize(
    ("scheme", "security", "expected"),
    [
        (KEY, {"security": [{"s": []}]}, {"X-Clave": TOKEN}),
        (KEY, {}, {"X-Clave": TOKEN}),
        (KEY, {"security": []}, {}),
        ({"type": "http", "scheme": "Bearer"}, {"security": [{}, {"s": []}]}, AS_BEARER),
        ({"type": "oauth2"}, {"security": [{"s": ["leer"]}]}, AS_BEARER),
        ({}, {}, AS_BEARER),
    ],
)
async def test_the_token_goes_where_the_scheme_says_and_only_to_the_given_origin(
    api, scheme, security, expected
):
    with FakeApi() as other:
        api.describe(
            {"/r": {"get": op(**security)}},
            servers=[{"url": f"{other.url}/v1"}],
            components={"securitySchemes": {"s": scheme}},
        )
        api.answer = reply([TOKEN])
        assert await bridge(api, token=TOKEN).call("a", {}) == {"result": ["[token oculto]"]}
    [call] = api.calls
    assert (call.path, other.seen) == ("/v1/r", [])
    assert {name: value for name, value in call.headers.items() if TOKEN in value} == expected


async def test_a_token_never_goes_in_the_url(api):
    schemes = {"s": KEY | {"in": "query"}}
    api.describe(ONE, security=[{"s": []}], components={"securitySchemes": schemes})
    with pytest.raises(BridgeError, match="no sabe enviar"):
        await bridge(api, token=TOKEN).call("a", {})
    assert api.calls == []


async def test_text_is_passed_on_and_only_a_write_may_have_had_an_effect(api):
    api.describe(ALL_METHODS)
    catalog = bridge(api, ["get", "post"], token=TOKEN)
    csv = {"Content-Type": "text/csv; charset=iso-8859-1"}
    api.answer = reply(f"año,{TOKEN}".encode("latin-1"), headers=csv)
    assert await catalog.call("get", {}) == {"result": "año,[token oculto]"}
    for kind in ("text/html", "image/png"):
        api.answer = reply(b"<p>", headers={"Content-Type": kind})
        for name in ("get", "post"):
            with pytest.raises(BridgeError, match=kind) as caught:
                await catalog.call(name, {})
            assert ("pudo ejecutarse" in str(caught.value)) == (name == "post")


def containers(node):
    if isinstance(node, dict | list) and node:
        yield node
        for child in node.values() if isinstance(node, dict) else node:
            yield from containers(child)


def test_a_damaged_description_raises_nothing_but_a_bridge_error():
    details = op("a", param("id", NUMBER, "path"), body=ref("N"), security=[{"s": []}])
    details["responses"] = {"200": {"content": {"application/json": {}}}}
    whole = {
        "paths": {"/r/{id}": {"post": details, "servers": [{"url": "/v1"}]}},
        "components": {"schemas": {"N": obj("n", n=ref("N"))}, "securitySchemes": {"s": KEY}},
    }
    values = [None, True, 7, "", "\ud83d", "#/paths", [], [1], {}, {"a": 1}, ref("N")]
    rng = random.Random(5)
    served = 0
    for _ in range(300):
        document = copy.deepcopy(whole)
        node = rng.choice(list(containers(list(document.values())))[1:])
        node[rng.choice(list(node) if isinstance(node, dict) else [0])] = rng.choice(values)
        description = Description(document, "/openapi.json")
        for operation in description.operations()[0]:
            with suppress(BridgeError):
                served += bool(as_tool(description, operation, has_token=True))
    assert 0 < served < 300


def test_the_demo_lists_every_operation_and_calls_none(api, capsys):
    api.describe({"/r/{id}": {"get": op("ver", summary="Ver uno"), "delete": op("borrar")}})
    cliente_demo.main([api.url])
    offered, others = capsys.readouterr().out.split("--permitir")
    assert "ver(id): Ver uno [GET /r/{id}]" in offered
    assert "borrar(id): Hace la petición DELETE /r/{id}." in others
    assert api.calls == []


def test_start_up_says_when_there_are_too_many_tools(api):
    api.describe({f"/r/{n}": {"get": op(f"a{n}")} for n in range(41)})
    env = os.environ | IMPORT_ENV | {"PUENTE_TOKEN": ""}
    done = subprocess.run(command("puente", api.url), env=env, input=b"", capture_output=True)
    assert b"41 herramientas, demasiadas" in done.stderr
