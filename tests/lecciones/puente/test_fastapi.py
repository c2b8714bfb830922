"""El puente ante una aplicación de FastAPI. Sin FastAPI se salta; .ci/puente lo instala."""

import socket
import threading
from typing import Annotated, Literal

import pytest
import uvicorn
from mcp import Client
from pydantic import BaseModel, Field

from lecciones.comun.demo import call, text_of
from lecciones.puente.conexion import Backend
from lecciones.puente.server import create_server

fastapi = pytest.importorskip("fastapi")
pytestmark = pytest.mark.anyio

KEY = "una-clave-de-prueba"


class Shelf(BaseModel):
    nombre: str = Field(pattern=r"^(\w+\s?)*$")
    nota: str | None = "sin nota"
    baldas: list["Shelf"] = []


def library():
    def check_key(key: str = fastapi.Security(fastapi.security.APIKeyHeader(name="X-Clave"))):
        if key != KEY:
            raise fastapi.HTTPException(401)

    app = fastapi.FastAPI(dependencies=[fastapi.Depends(check_key)])

    @app.get("/libros")
    def buscar(
        año: int | None = None,
        temas: Annotated[list[str] | None, fastapi.Query()] = None,
        orden: Literal["titulo", "fecha"] = "titulo",
    ):
        return [año, temas, orden]

    @app.get("/libros/{titulo}", operation_id="leer")
    def read(titulo: str):
        if titulo == "perdido":
            raise fastapi.HTTPException(404, "Ese libro no existe.")
        return titulo

    @app.get("/libros/{titulo}/socios", operation_id="socios")
    def members(titulo: str):
        return "datos personales"

    @app.post("/estantes", operation_id="crear", status_code=201)
    def create(shelf: Shelf):
        return shelf

    @app.put("/estantes/{nombre}", operation_id="cambiar")
    def change(nombre: str, shelf: Shelf):
        return [nombre, shelf.nombre]

    @app.delete("/libros", operation_id="borrar", status_code=204)
    def delete(ids: list[int]):
        assert ids == [1, 2]

    return app


@pytest.fixture(scope="module", params=["", "/api/v1"])
def backend(request):
    app = library()
    if request.param:
        app = fastapi.FastAPI()
        app.mount(request.param, library())
    web = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=web.run, args=[[listener]], daemon=True)
        thread.start()
        yield Backend(f"http://127.0.0.1:{listener.getsockname()[1]}{request.param}", token=KEY)
        web.should_exit = True
        thread.join()


async def error_of(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert result.is_error
    return text_of(result)


async def test_a_stock_app_is_read_with_no_option(backend):
    async with Client(create_server(backend)) as client:
        search, *others = (await client.list_tools()).tools
        assert [each.name for each in others] == ["leer", "socios"]
        assert search.name == "buscar_libros_get"
        assert search.input_schema["properties"]["anio"] == {"type": "integer"}
        found = await call(client, search.name, anio=1967, temas=["a,b", "c&d"], orden=None)
        assert found == {"result": [1967, ["a,b", "c&d"], "titulo"]}
        assert await call(client, "leer", titulo="¿Y tú? #1") == {"result": "¿Y tú? #1"}
        missing = await error_of(client, "leer", titulo="perdido")
        assert missing.endswith("(HTTP 404). Motivo: Ese libro no existe.")
        assert "anio, temas, orden" in await error_of(client, search.name, year=1967)
        assert "--permitir" in await error_of(client, "borrar", cuerpo=[1, 2])


async def test_the_named_operations_write_and_no_other_is_reached(backend):
    async with Client(create_server(backend, ["leer", "crear", "cambiar", "borrar"])) as client:
        inner = {"nombre": "b", "nota": "n", "baldas": []}
        shelf = {"nombre": "a", "nota": None, "baldas": [inner]}
        assert await call(client, "crear", **shelf) == {"result": shelf}
        assert await call(client, "cambiar", nombre="x", cuerpo=shelf) == {"result": ["x", "a"]}
        assert await call(client, "borrar", cuerpo=[1, 2]) == {"result": None}
        sentence = "una frase corriente que tiene bastantes palabras y acaba con un punto."
        assert "HTTP 422" in await error_of(client, "crear", nombre=sentence)
        assert "nota no cumple «type: string»" in await error_of(
            client, "crear", nombre="a", nota=1
        )
        assert "otra operación" in await error_of(client, "leer", titulo="x/socios")
