"""La ruta corta, desde una carpeta vacía: la primera parte de la lección 1 y la lección 10.

Con CURSO_UV=1 (.ci/propio) también construye el wheel, y llama al paquete instalado desde su
carpeta y desde una URL de git. Con CURSO_INSTALAR=1, además, crea los tres entornos virtuales.
"""

import json
import os
import shutil
import ssl
import sys

import httpx2
import pytest
from apoyo.aprendiz import Learner
from apoyo.comun import REPO, run
from apoyo.lanzador import INSTALL
from apoyo.paginas import PAGES, blocks
from apoyo.remoto import LIST_TOOLS, listening

from lecciones.comun.servidor_temporal import free_port

PARTS = [text for name, text in PAGES.items() if name.startswith("docs/10")]
SERVER, PACKAGE, OWN, VERSION_2, HTTP = PARTS
PAGE = "".join(PARTS)
PROJECT = REPO / "lecciones/propio/mis-gastos"
STILL_STARTS = 'python llamar.py "uvx --offline mis-plantas" ver_plantas'


def learner_in(folder):
    """Alguien con su propia carpeta personal, que es donde caen sus datos y lo que instale."""
    home = str(folder / "usuario")
    own = ("HOME", "USERPROFILE", "UV_TOOL_DIR", "UV_TOOL_BIN_DIR")
    unset = ("GASTOS_DATOS", "PLANTAS_DATOS", "MCP_PUBLIC_HOSTS")
    variables = dict.fromkeys(own, home) | dict.fromkeys(unset, "")
    variables["UV_TOOL_DIR"] += "/programas"
    return Learner(PAGE, folder, variables=variables)


def fresh_copy(folder):
    """Lo que deja copiar.py, sin ninguna receta."""
    for name in ("gastos.py", "test_gastos.py", "pyproject.toml"):
        text = (PROJECT / name).read_text("utf-8")
        text = text.replace("gastos", "plantas").replace("GASTOS", "PLANTAS")
        (folder / name.replace("gastos", "plantas")).write_text(text, encoding="utf-8")
    for block in blocks(PAGES["docs/01-notas.md"], "archivo"):
        if block.target == "llamar.py":
            (folder / block.target).write_text(block.code, encoding="utf-8")


@pytest.mark.aprendiz
def test_the_page_builds_a_package_after_only_the_start_of_lesson_1(tmp_path):
    setup, server = SERVER.split("\n## 2. ")
    package, exercise = PACKAGE.split("\n## Ejercicio")
    with_uv = INSTALL or os.environ.get("CURSO_UV") == "1"
    with learner_in(tmp_path) as learner:
        learner.follow(PAGES["docs/01-notas.md"])
        learner.follow(setup)
        learner.online = with_uv
        learner.env["PYTHONDONTWRITEBYTECODE"] = ""  # O cada uvx compilaría el SDK entero.
        learner.follow(server + package)
        for name in ("gastos.py", "test_gastos.py", "pyproject.toml", ".gitignore"):
            kept = (PROJECT / name).read_text(encoding="utf-8")
            assert (learner.folder / name).read_text(encoding="utf-8") == learner.adapt(kept), name
        learner.solve(exercise)
        learner.online = INSTALL  # Sin pip, el entorno de mis-plantas quedaría vacío.
        learner.follow(OWN)
        learner.online = with_uv
        learner.follow(VERSION_2 + HTTP)
        if with_uv:  # Sin su origen, lo instalado sigue arrancando.
            (learner.folder / ".git").rename(learner.folder / "apagado")
            learner.type_block(blocks(VERSION_2, "instala")[1]._replace(code=STILL_STARTS))
            assert "Cactus" in learner.output
    assert [path.parent.name for path in tmp_path.rglob("plantas.db")] == ["mis-plantas"]
    assert not list(learner.folder.glob("*.db"))


@pytest.mark.aprendiz
def test_version_2_needs_none_of_the_recipes(tmp_path):
    fresh_copy(tmp_path)
    with learner_in(tmp_path) as learner:
        learner.online = False
        learner.follow(VERSION_2)
        assert "def migrate" in (tmp_path / "plantas.py").read_text("utf-8")


@pytest.mark.skipif(not all(map(shutil.which, ["nginx", "openssl"])), reason="hace falta nginx")
def test_your_own_server_answers_over_https_behind_nginx(tmp_path):
    name = "plantas.example.com"
    port = free_port()
    fresh_copy(tmp_path)
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}"]
    files = ["-keyout", "privkey.pem", "-out", "fullchain.pem"]
    run([*request, *files, "-addext", f"subjectAltName=DNS:{name}"], cwd=tmp_path)
    with learner_in(tmp_path) as learner:
        learner.follow(HTTP)
        [block] = [each.code for each in blocks(learner.adapt(HTTP)) if each.language == "nginx"]
        block = block.replace(f"/etc/letsencrypt/live/{name}", str(tmp_path))
        block = block.replace("listen 443", f"listen 127.0.0.1:{port}")
        course = (REPO / "lecciones/remoto/nginx.conf").read_text("utf-8")
        opening = course[: course.index("    upstream")]
        (tmp_path / "nginx.conf").write_text(f"{opening}{block}}}", encoding="utf-8")
        [token] = [path.read_text("utf-8") for path in tmp_path.rglob("token.txt")]
        trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")

        def post(token, host=name):
            headers = {"Host": host, "Authorization": f"Bearer {token}"}
            with httpx2.Client(verify=trust, trust_env=False) as http:
                url = f"https://127.0.0.1:{port}/mcp"
                sni = {"sni_hostname": name}
                return http.post(url, json=LIST_TOOLS, headers=headers, extensions=sni)

        with listening(["nginx", "-p", str(tmp_path), "-c", str(tmp_path / "nginx.conf")], port):
            assert "ver_plantas" in post(token).text
            assert post("otro").status_code == 401
            assert post(token, "otro.example.com").status_code == 421


def test_no_part_is_too_long():
    assert max(len(part.splitlines()) for part in PARTS) <= 700


def test_the_json_for_a_friend_names_the_real_command_and_variables():
    [shown] = [block for block in blocks(PACKAGE) if block.language == "json"]
    entry = json.loads(shown.code)["mcpServers"]["gastos"]
    assert f'\n{entry["args"][-1]} = "gastos:main"' in (PROJECT / "pyproject.toml").read_text(
        "utf-8"
    )
    assert all(f'"{name}"' in (PROJECT / "gastos.py").read_text("utf-8") for name in entry["env"])


def test_the_header_recipe_copes_with_an_empty_or_badly_pasted_key(tmp_path):
    recipes = OWN[OWN.index("## Envía la clave") : OWN.index("Este sustituto usa")]
    fresh_copy(tmp_path)
    with Learner(PAGE, tmp_path) as learner:
        learner.follow(recipes)
        port = learner.ports["8011"]
        for key, currency, words in [
            ("", "USD", "rechaza la clave"),
            ("clave-de-prueba \n", "USD", "0.8"),
            ("contraseña", "USD", "revisar PLANTAS_CLAVE"),
            ("clave-de-prueba", "ZZZ", "no tiene esa moneda"),
        ]:
            env = {"PLANTAS_API": f"http://127.0.0.1:{port}", "PLANTAS_CLAVE": key}
            code = f"import plantas; print(plantas.exchange_rate({currency!r}))"
            result = run([sys.executable, "-c", code], cwd=tmp_path, env=env, merge=True)
            assert words in result.stdout.splitlines()[-1], result.stdout
