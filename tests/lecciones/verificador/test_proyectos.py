"""Un proyecto de Python y uno de Node, aislados y con los comandos de la política de ejemplo.

Descargan paquetes, así que pytest solo recoge estas pruebas cuando lo llama .ci/proyectos.
"""

import ast
import json
import os
import sys

import pytest
from apoyo.comun import REPO, run, run_cli
from apoyo.verificador import write_policy
from mcp import Client

from lecciones.comun.demo import call, stdio_server
from lecciones.verificador.juguete import ToyProject
from lecciones.verificador.politica import load_policy

__test__ = "VERIFICAR_PROYECTOS" in os.environ
pytestmark = pytest.mark.anyio

SAMPLE = load_policy(REPO / "lecciones/verificador/politica.toml")
CERTIFICATES = ("PIP_CERT", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS")
PROXIES = ("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy")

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
    names = ("PIP_INDEX_URL", *CERTIFICATES, *PROXIES)
    env |= {name: os.environ[name] for name in names if os.environ.get(name)}
    readable = sorted({env[name] for name in CERTIFICATES if name in env})
    variables = [f"{name} = {json.dumps(value)}" for name, value in env.items()]
    return "\n".join([f"lectura = {json.dumps(readable)}", "[entorno]", *variables])


async def fails_then_passes(project, word, name, source):
    """Sube `source` con una resta y después con una suma. Devuelve la última evidencia."""
    commands = [c for c in SAMPLE.commands if word in c.text and c.required]
    tables = [{"orden": command.text, "red": command.network} for command in commands]
    policy = write_policy(project.policy.parent, tables, extra=registry_settings())
    request = {"repo": "origen.git", "branch": "suma", "commands": [c.text for c in commands]}
    gate = ["aprobar", "--politica", policy, "origen.git", "suma"]
    async with Client(stdio_server("verificador", "--politica", str(policy))) as client:
        project.push("suma", {name: source.replace("+", "-")})
        report = await call(client, "verify_repo", **request)
        assert report["failed_command"] == commands[-1].text, report["log_tail"]
        assert "-1" in report["log_tail"]
        assert run_cli(*gate).returncode == 1

        project.push("suma", {name: source})
        report = await call(client, "verify_repo", **request)
        assert report["status"] == "passed", report["log_tail"]
        assert run_cli(*gate).stdout.strip() == report["commit"]
    [path] = policy.parent.glob(f"evidencias/{report['commit']}-*/evidencia.json")
    evidence = json.loads(path.read_text(encoding="utf-8"))
    assert evidence["aislamiento"]
    for step in evidence["comandos"]:
        print(f"{step['segundos']:6.1f} s  {step['orden']}")
    return evidence


async def test_a_python_project_works_in_the_sandbox(tmp_path):
    project = ToyProject(tmp_path)
    project.push("suma", {"requirements-dev.txt": "pytest\n", "test_suma.py": PYTHON_TEST})
    source = "def suma(a, b):\n    return a + b\n"
    evidence = await fails_then_passes(project, "python", "suma.py", source)
    assert evidence["python"] == sys.version.split()[0]


async def test_a_node_project_works_in_the_sandbox(tmp_path):
    project = ToyProject(tmp_path)
    project.push("suma", {"package.json": json.dumps(PACKAGE), "suma.test.js": NODE_TEST})
    output_of("npm", "install", "--package-lock-only", "--no-audit", cwd=project.copy)
    source = "module.exports = (a, b) => a + b;\n"
    evidence = await fails_then_passes(project, "npm", "suma.js", source)
    assert f"v{evidence['node']}" == output_of("node", "--version")
