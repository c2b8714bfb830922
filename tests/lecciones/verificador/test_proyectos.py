"""Cada política de ejemplo, aislada: un fallo, su arreglo y la fusión a través del hook.

Descargan paquetes, así que pytest solo recoge estas pruebas cuando lo llama .ci/proyectos.
"""

import ast
import json
import os
import sys

import pytest
from apoyo.comun import REPO, run, run_cli
from mcp import Client

from lecciones.comun.demo import call, stdio_server
from lecciones.verificador.juguete import ToyProject
from lecciones.verificador.politica import load_policy

__test__ = "VERIFICAR_PROYECTOS" in os.environ
pytestmark = pytest.mark.anyio

CERTIFICATES = ("PIP_CERT", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS")
PROXIES = ("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy")

PYPROJECT = """\
[build-system]
requires = ["flit_core>=3.11"]
build-backend = "flit_core.buildapi"

[project]
name = "suma"
version = "1.0"
description = "Suma"
requires-python = ">=3.11"

[dependency-groups]
dev = ["pytest"]
"""
PYTHON_SOURCE = "def suma(a, b):\n    return a + b\n"
PYTHON_TEST = """\
import multiprocessing

from suma import suma


def test_suma(tmp_path):
    with multiprocessing.Lock():  # Necesita /dev/shm.
        assert suma(2, 3) == 5
"""
NODE_TEST = """\
const assert = require("node:assert");
const test = require("node:test");
const isNumber = require("is-number");
const suma = require("./suma.js");

test("suma", () => {
  new WebAssembly.Memory({ initial: 1 }); // Reserva gigas de memoria virtual.
  assert.ok(isNumber(suma(2, 3)));
  assert.strictEqual(suma(2, 3), 5);
});
"""
PACKAGE = {"scripts": {"test": "node --test"}, "dependencies": {"is-number": "7.0.0"}}


def output_of(*argv, cwd=None):
    result = run(argv, cwd=cwd)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def registry_settings():
    """Nada se hereda: como haría un operador, la política recibe los ajustes de pip y de npm."""
    env = {"npm_config_registry": output_of("npm", "config", "get", "registry")}
    for line in output_of(sys.executable, "-m", "pip", "config", "list").splitlines():
        key, _, value = line.partition("=")
        if key in ("global.index-url", "global.cert"):
            env[f"PIP_{key[7:].upper().replace('-', '_')}"] = ast.literal_eval(value)
    names = ("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL", *CERTIFICATES, *PROXIES)
    env |= {name: os.environ[name] for name in names if os.environ.get(name)}
    readable = sorted({env[name] for name in CERTIFICATES if name in env})
    variables = [f"{name} = {json.dumps(value)}" for name, value in env.items()]
    return "\n".join([f"lectura = {json.dumps(readable)}", "[entorno]", *variables, ""])


def use_sample(project, name):
    """La política tal como se publica, más el repositorio y los ajustes de red de esta máquina."""
    text = (REPO / "lecciones/verificador" / name).read_text(encoding="utf-8")
    text = text.replace("proyecto.git", "origen.git")
    text = text.replace("[[comandos]]", f"{registry_settings()}[[comandos]]", 1)
    project.policy.write_text(text, encoding="utf-8")
    assert (
        run_cli("aprobar", "--politica", project.policy, "--instalar", "origen.git").returncode == 0
    )
    return [command.text for command in load_policy(project.policy).commands]


async def fails_then_merges(project, sample, name, source):
    """Sube `source` con una resta y después con una suma. Devuelve la última evidencia."""
    commands = use_sample(project, sample)
    request = {"repo": "origen.git", "branch": "suma", "commands": commands}
    gate = ["aprobar", "--politica", project.policy, "origen.git", "suma"]
    async with Client(stdio_server("verificador", "--politica", str(project.policy))) as client:
        project.push("suma", {name: source.replace("+", "-")})
        report = await call(client, "verify_repo", **request)
        assert report["failed_command"] == commands[-1], report["log_tail"]
        assert "-1" in report["log_tail"]
        assert project.refuses("suma")

        project.push("suma", {name: source})
        report = await call(client, "verify_repo", **request)
        assert report["status"] == "passed", report["log_tail"]
    project.merge(run_cli(*gate).stdout.strip())
    assert project.main_commit() == report["commit"]
    [path] = project.policy.parent.glob(f"evidencias/{report['commit']}-*/evidencia.json")
    evidence = json.loads(path.read_text(encoding="utf-8"))
    assert evidence["aislamiento"]
    for step in evidence["comandos"]:
        print(f"{step['segundos']:6.1f} s  {step['orden']}")
    return evidence


def python_project(folder):
    project = ToyProject(folder)
    files = {
        "pyproject.toml": PYPROJECT,
        "src/suma/__init__.py": "",
        "tests/test_a.py": PYTHON_TEST,
    }
    project.push("main", files)
    return project


async def test_pip_with_a_src_layout(tmp_path):
    project = python_project(tmp_path)
    name = "src/suma/__init__.py"
    evidence = await fails_then_merges(project, "politica.toml", name, PYTHON_SOURCE)
    assert evidence["python"] == sys.version.split()[0]


async def test_uv(tmp_path):
    project = python_project(tmp_path)
    output_of("uv", "lock", "--python", sys.executable, cwd=project.copy)
    project.push("main", {".gitignore": ".venv\n"})
    await fails_then_merges(project, "politica-uv.toml", "src/suma/__init__.py", PYTHON_SOURCE)


async def test_npm(tmp_path):
    project = ToyProject(tmp_path)
    (project.copy / "package.json").write_text(json.dumps(PACKAGE), encoding="utf-8")
    output_of("npm", "install", "--package-lock-only", "--no-audit", cwd=project.copy)
    project.push("main", {"suma.test.js": NODE_TEST})
    source = "module.exports = (a, b) => a + b;\n"
    evidence = await fails_then_merges(project, "politica-npm.toml", "suma.js", source)
    assert f"v{evidence['node']}" == output_of("node", "--version")
