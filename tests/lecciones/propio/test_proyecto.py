"""El proyecto de la lección 10, con una API que falla de verdad y con fechas pasadas."""

import runpy
import sqlite3
import sys
import threading
from contextlib import closing

import pytest
from apoyo.comun import REPO, both_eras, run
from mcp import Client

from lecciones.comun.demo import call, text_of
from lecciones.comun.sustituto import LocalServer, QuietHandler

pytestmark = pytest.mark.anyio
BREAD = {"concepto": "Pan", "importe": 1.1, "categoria": "comida"}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("GASTOS_DATOS", str(tmp_path / "aún no existe"))
    monkeypatch.setenv("GASTOS_CLAVE", "secreta")
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)  # No cambia el nivel de las demás.
    return runpy.run_path(str(REPO / "lecciones/propio/mis-gastos/gastos.py"))


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ((401, {}), "GASTOS_CLAVE"),
        ((500, {"eco": "secreta"}), "HTTP 500"),
        ((200, ["otra cosa"]), "no es un cambio"),
        ((404, {}), "revisar GASTOS_API"),
        ((200, {"rates": {"USD": "secreta"}}), "no es un cambio"),
        ((200, {"rates": {"USD": 0}}), "no es un cambio"),
        ((200, {"rates": {"MXN": 20}}), "no tiene esa moneda"),
        (None, "no responde"),
    ],
)
async def test_a_failing_api_is_explained_and_nothing_is_saved(
    project, monkeypatch, caplog, reply, words
):
    finished = threading.Event()

    class Api(QuietHandler):
        def do_GET(self):
            if reply:
                self.send_json(*reply)
            else:
                finished.wait(60)

    if not reply:
        project["exchange_rate"].__globals__["TIMEOUT"] = 0.05
    caplog.set_level("DEBUG")
    with LocalServer(Api) as api:
        monkeypatch.setenv("GASTOS_API", api.url)
        async with Client(project["mcp"]) as client:
            result = await client.call_tool("apuntar_gasto", BREAD | {"moneda": "USD"})
            finished.set()
            assert (await call(client, "ver_gastos"))["recientes"] == []
    assert result.is_error and words in text_of(result)
    assert "secreta" not in text_of(result) + caplog.text


async def test_a_misnamed_argument_is_refused_and_a_client_s_own_is_not(project):
    async with Client(project["mcp"]) as client:
        result = await client.call_tool("apuntar_gasto", BREAD | {"currency": "MXN"})
        assert (await call(client, "ver_gastos", toolCallId="1"))["recientes"] == []
    assert result.is_error and "'moneda'" in text_of(result)


@both_eras
async def test_totals_cover_the_whole_period_and_the_list_is_bounded(project, mode):
    async with Client(project["mcp"], mode=mode) as client:
        for _ in range(22):
            await call(client, "apuntar_gasto", **BREAD)
        with closing(sqlite3.connect(project["data_folder"]() / "gastos.db")) as db, db:
            db.execute("UPDATE gastos SET fecha = date(fecha, '-30 days') WHERE numero = 1")
        month = await call(client, "ver_gastos")
        longer = await call(client, "ver_gastos", dias=32)
    assert (month["totales"], longer["totales"]) == ({"comida": 23.1}, {"comida": 24.2})
    assert [row["numero"] for row in month["recientes"]] == list(range(22, 2, -1))


def test_its_tests_stop_before_they_touch_the_real_data(tmp_path):
    """Quien aprende cambia el nombre de la variable en su servidor, y no en sus pruebas."""
    project, home = REPO / "lecciones/propio/mis-gastos", tmp_path / "usuario"
    server = (project / "gastos.py").read_bytes().replace(b"GASTOS_DATOS", b"OTRO_NOMBRE")
    (tmp_path / "gastos.py").write_bytes(server)
    (tmp_path / "test_gastos.py").write_bytes((project / "test_gastos.py").read_bytes())
    env = {"HOME": str(home), "USERPROFILE": str(home)}
    result = run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, env=env)
    assert "2 errors" in result.stdout and not list(home.rglob("*.db")), result.stdout
