"""Todos los servidores del curso pasan: los terminados y los que escribe quien aprende."""

import json
import shutil
import sys
from contextlib import ExitStack

import pytest
from apoyo.comun import REPO, copy_lesson_1
from apoyo.puente import tool
from apoyo.verificador import write_policy

from lecciones.acceso import proveedor
from lecciones.comun.curso import PACKAGE, SERVED
from lecciones.comun.servidor_temporal import free_port, listening
from lecciones.comun.sustituto import LocalServer, QuietHandler
from lecciones.significado import simulado

OVER_HTTP = ("remoto", "acceso")
FINISHED = [name for name in SERVED if name not in OVER_HTTP and (PACKAGE / name).is_dir()]
MINIMAL = sorted({path.parent.name for path in PACKAGE.glob("*/minimo.py")} - {"agente"})
BOTH_ERAS = "Protocolos: 2025-11-25, 2026-07-28"
slow_on_windows = pytest.mark.skipif(sys.platform == "win32", reason="allí tarda cada arranque")


class Backend(QuietHandler):
    def do_GET(self):
        self.send_json(200, {"tools": [tool("eco")]})


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def home(tmp_path):
    """Las opciones con las que un servidor guarda sus datos en la carpeta de la prueba."""
    return [f"--env={name}={tmp_path}" for name in ("HOME", "USERPROFILE", "LOCALAPPDATA")]


@pytest.mark.parametrize("file", ["server.py", "lecciones/propio/mis-gastos/gastos.py"])
def test_the_first_server_and_your_own_pass(revisar, home, file):
    assert BOTH_ERAS in revisar(0, *home, REPO / file)


@slow_on_windows
@pytest.mark.parametrize("lesson", FINISHED)
def test_a_finished_server_passes(revisar, tmp_path, stack, home, lesson):
    args = [copy_lesson_1(tmp_path) / "notas"]
    if lesson == "local":
        args = []
    elif lesson == "puente":
        args = [stack.enter_context(LocalServer(Backend)).url]
    elif lesson == "significado":
        pytest.importorskip("numpy")
        args += ["--modelo", "simulado", "--url", stack.enter_context(simulado.serving())]
    elif lesson == "verificador":
        if not shutil.which("git"):
            pytest.skip("hace falta git")
        (tmp_path / "origen.git").mkdir()
        args = ["--sin-aislamiento", "--politica", write_policy(tmp_path, ["git status"])]
    assert BOTH_ERAS in revisar(0, *home, lesson, *args)


@slow_on_windows
@pytest.mark.parametrize("lesson", MINIMAL)
def test_a_learners_server_passes(revisar, tmp_path, stack, monkeypatch, lesson):
    file = shutil.copy(PACKAGE / lesson / "minimo.py", copy_lesson_1(tmp_path) / f"mi_{lesson}.py")
    settings = json.dumps({"modulos": ["reloj"], "carpeta": "."})
    (tmp_path / "ajustes.json").write_text(settings, encoding="utf-8")
    if lesson not in OVER_HTTP:
        backend = stack.enter_context(LocalServer(Backend)).url
        assert BOTH_ERAS in revisar(0, f"--env=BACKEND_URL={backend}", file)
        return
    port, issuer = free_port(), stack.enter_context(proveedor.serving())
    url = f"http://127.0.0.1:{port}/mcp"
    token = proveedor.sign(issuer, url)
    env = {"MCP_PORT": str(port), "MCP_TOKEN": token, "MCP_OAUTH_ISSUER": issuer}
    with listening([sys.executable, str(file)], port, env=env):
        if lesson == "acceso":
            assert "iniciar sesión" in revisar(3, url)
        monkeypatch.setenv("MCP_TOKEN", token)
        assert BOTH_ERAS in revisar(0, url)
