"""Verificaciones enteras sobre repositorios de verdad, sin el protocolo."""

import platform
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler
from threading import Event

import pytest
from apoyo.verificador import SANDBOX_PROBLEM, make_policy, needs_git

from lecciones.comun.sustituto import LocalServer
from lecciones.verificador import procesos, verificacion
from lecciones.verificador.compuerta import approve
from lecciones.verificador.errores import VerifierError
from lecciones.verificador.juguete import ToyProject, git
from lecciones.verificador.procesos import Deadline
from lecciones.verificador.repositorio import branch_commit, clone
from lecciones.verificador.verificacion import Verifier

pytestmark = needs_git

# Con -S, Python no carga sus paquetes y arranca antes.
WRITE = "python -S -c \"open('nuevo', 'x').write('hola')\""
READ = "python -S -c \"print(open('nuevo').read())\""
FAIL = 'python -S -c "raise SystemExit(3)"'
SLEEP = 'python -S -c "import time; time.sleep(60)"'
OPTIONAL = [{"orden": text, "obligatorio": False} for text in (FAIL, SLEEP)]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return ToyProject(tmp_path_factory.mktemp("año con espacios"))


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (tmp_path / "temporal").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporal"))
    return tmp_path / "temporal"


@pytest.fixture
def verifier(project, tmp_path, scratch):
    policy = make_policy(tmp_path, [WRITE, READ, *OPTIONAL], repos=[project.origin])
    return Verifier(policy, sandbox=not SANDBOX_PROBLEM)


def test_a_pass_approves_that_commit_and_no_later_one(project, verifier, scratch):
    repo, branch = str(project.origin), "mejora/año"
    project.push(branch, {"a.txt": "1"})
    (project.copy / "nuevo").touch()  # Sin confirmar: si llegara al clon, WRITE fallaría.
    result = verifier.verify(repo, branch, [WRITE, READ], 60)
    (project.copy / "nuevo").unlink()
    evidence = result.evidence
    assert (evidence["estado"], result.last_log) == ("passed", "hola\n")
    assert evidence["commit"] == git(project.copy, "rev-parse", "HEAD")
    assert evidence["python"] == platform.python_version()
    assert list(scratch.iterdir()) == []
    assert approve(verifier.policy, repo, branch) == evidence

    project.push(branch, {"a.txt": "2"})
    with pytest.raises(VerifierError, match="no tiene evidencia"):
        approve(verifier.policy, repo, branch)


def test_it_stops_at_the_first_failure_and_records_the_lack_of_a_sandbox(project, verifier):
    unsafe = Verifier(verifier.policy, sandbox=False)
    evidence = unsafe.verify(str(project.origin), "main", [WRITE, FAIL, READ], 60).evidence
    assert [step["codigo_de_salida"] for step in evidence["comandos"]] == [0, 3]
    assert (evidence["estado"], evidence["aislamiento"]) == ("failed", False)
    assert evidence["resumen"].endswith("terminó con el código 3. Sin aislamiento.")


def test_a_timeout_is_recorded_and_removes_the_clone(project, verifier, scratch, monkeypatch):
    def jump_the_clock(step, name):
        if name == SLEEP:
            monkeypatch.setattr(procesos, "monotonic", lambda: 1e12)

    result = verifier.verify(str(project.origin), "main", [SLEEP, READ], 60, jump_the_clock)
    assert result.evidence["estado"] == "timeout"
    assert [step["codigo_de_salida"] for step in result.evidence["comandos"]] == [None]
    assert list(scratch.iterdir()) == []


def test_a_second_verification_waits_and_closing_cancels_both(project, verifier, scratch):
    verify = partial(verifier.verify, str(project.origin), "main", [SLEEP], 60)
    running, waiting = Event(), Event()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(verify, lambda step, name: name == SLEEP and running.set())
        assert running.wait(60)
        second = pool.submit(verify, lambda step, name: step == 0 and waiting.set())
        assert waiting.wait(60)
        verifier.close()
    assert all("cerrando" in str(call.exception()) for call in (first, second))
    assert list(scratch.iterdir()) == list(verifier.policy.evidence_dir.iterdir()) == []


BRANCHES = ["", "-b", "--help", "main~1", "ma*", "a b", "a..b", "a\nb", "a:b", "\udcff", "a" * 201]


@pytest.mark.parametrize(
    "change",
    [{"repo": "otro"}, {"texts": ["ls"]}, {"seconds": 901}, {"seconds": 0}]
    + [{"branch": branch} for branch in BRANCHES],
)
def test_a_bad_request_is_refused_before_a_clone(project, tmp_path, monkeypatch, change):
    verifier = Verifier(make_policy(tmp_path, [READ], repos=[project.origin]), sandbox=False)
    monkeypatch.setattr(verificacion, "workspace", lambda: pytest.fail("empezó a clonar"))
    request = {"repo": str(project.origin), "branch": "main", "texts": [READ], "seconds": 60}
    with pytest.raises(VerifierError, match="política|no es un nombre de rama"):
        verifier.verify(**request | change)


def test_only_a_branch_with_that_exact_name_counts(project):
    for ref in ("refs/tags/v1", "refs/heads/a/refs/heads/v1"):
        git(project.origin, "update-ref", ref, "refs/heads/main")
    with pytest.raises(VerifierError, match="La rama 'v1' no existe"):
        branch_commit(str(project.origin), "v1", Deadline(60))


def test_a_folder_that_is_no_repo_is_one_line(tmp_path):
    with pytest.raises(VerifierError, match=r"\AFalló git ls-remote.*git repository.*\Z"):
        branch_commit(str(tmp_path), "main", Deadline(60))


def test_the_clone_runs_no_hook_or_filter_and_fetches_no_submodule(project, tmp_path, monkeypatch):
    modules = f'[submodule "sub"]\npath = sub\nurl = {project.origin.as_posix()}\n'
    (project.copy / "sub").mkdir()
    git(project.copy, "update-index", "--add", "--cacheinfo", f"160000,{project.main_commit()},sub")
    project.push("completa", {".gitattributes": "*.md filter=marca\n", ".gitmodules": modules})

    marks, hooks = tmp_path / "marcas", tmp_path / "hooks"
    marks.mkdir()
    hooks.mkdir()
    for name in ("post-checkout", "reference-transaction"):
        (hooks / name).write_bytes(f"#!/bin/sh\ntouch '{marks.as_posix()}/hook'\n".encode())
        (hooks / name).chmod(0o755)
    settings = {
        "core.hooksPath": hooks.as_posix(),
        "filter.marca.smudge": f"touch '{marks.as_posix()}/filtro'; cat",
        "submodule.recurse": "true",
        "protocol.file.allow": "always",
    }
    for key, value in settings.items():
        git(tmp_path, "config", "--file", "ajustes", key, value)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "ajustes"))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "otro"))  # Como cuando lo llama un hook.

    clone(str(project.origin), "completa", tmp_path / "clon", Deadline(60))
    assert (tmp_path / "clon/LEEME.md").exists()
    assert list(marks.iterdir()) == list((tmp_path / "clon/sub").iterdir()) == []

    # Con los mismos ajustes, un clon corriente sí ejecuta las dos cosas.
    options = [f"--config={key}={value}" for key, value in settings.items()]
    git(tmp_path, "clone", *options, "--branch=completa", str(project.origin), "corriente")
    assert sorted(path.name for path in marks.iterdir()) == ["filtro", "hook"]


def test_the_clone_shares_no_file_with_its_source_and_does_not_name_it(project, tmp_path):
    clone(str(project.origin), "main", tmp_path / "clon", Deadline(60))
    files = [path for path in (tmp_path / "clon").rglob("*") if path.is_file()]
    assert {path.stat().st_nlink for path in files} == {1}
    assert [path for path in files if b"origen.git" in path.read_bytes()] == []


def test_a_repo_can_be_a_url(project, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    git(project.origin, "update-server-info")
    handler = partial(SimpleHTTPRequestHandler, directory=project.origin)
    with LocalServer(handler) as server:
        url = f"{server.url}/"
        policy = make_policy(tmp_path, [WRITE], repos=[url])
        Verifier(policy, sandbox=not SANDBOX_PROBLEM).verify(url, "main", [WRITE], 60)
        assert approve(policy, url, "main")["commit"] == project.main_commit()
