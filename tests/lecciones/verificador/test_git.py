"""Verificaciones enteras sobre repositorios de verdad, sin el protocolo."""

import os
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
from lecciones.verificador.repositorio import Branch, branch_commit, clone
from lecciones.verificador.server import to_report
from lecciones.verificador.sin_commit import uncommitted_notes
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


def main_of(project):
    return Branch("main", project.main_commit())


def test_a_pass_approves_that_commit_and_no_later_one(project, verifier, scratch):
    repo, branch = str(project.origin), "mejora/año"
    project.push(branch, {"a.txt": "1"})
    (project.copy / "nuevo").touch()  # Sin confirmar: si llegara al clon, WRITE fallaría.
    result = verifier.verify(repo, branch, [WRITE, READ], 60)
    (project.copy / "nuevo").unlink()
    evidence = result.evidence
    assert (evidence["estado"], result.logs[-1]) == ("passed", "hola\n")
    assert evidence["commit"] == git(project.copy, "rev-parse", "HEAD")
    assert evidence["python"] == platform.python_version()
    assert list(scratch.iterdir()) == []
    assert approve(verifier.policy, repo, branch).evidence == evidence

    project.push(branch, {"a.txt": "2"})
    with pytest.raises(VerifierError, match="no tiene evidencia"):
        approve(verifier.policy, repo, branch)


def test_it_stops_at_a_required_failure_and_records_the_lack_of_a_sandbox(project, verifier):
    unsafe = Verifier(verifier.policy, sandbox=False)
    evidence = unsafe.verify(str(project.origin), "main", [READ, WRITE], 60).evidence
    assert [step["codigo_de_salida"] for step in evidence["comandos"]] == [1]
    assert (evidence["estado"], evidence["aislamiento"]) == ("failed", False)
    assert evidence["resumen"].endswith("terminó con el código 1. Sin aislamiento.")


def test_required_commands_run_after_an_optional_failure(project, tmp_path):
    policy = make_policy(tmp_path, [OPTIONAL[0], WRITE], repos=[project.origin])
    result = Verifier(policy, sandbox=False).verify(str(project.origin), "main", [FAIL, WRITE], 60)
    report = to_report(policy, result)
    assert (report.status, report.failed_command, report.exit_code) == ("failed", FAIL, 3)
    assert "pasaron: 1 de 2" in report.summary and "no impiden fusionar" in report.summary
    assert (
        f"Falló el comando opcional {FAIL!r}." in approve(policy, str(project.origin), "main").notes
    )


def test_a_command_can_compare_with_the_main_branch(tmp_path):
    project = ToyProject(tmp_path)
    project.push("rama", {"nuevo.txt": "1"})
    texts = [f"git diff --name-only {base}" for base in ("origin/main", "main", "origin/main...")]
    verifier = Verifier(make_policy(tmp_path, texts), sandbox=not SANDBOX_PROBLEM)
    assert verifier.verify("origen.git", "rama", texts, 60).logs == ["nuevo.txt\n"] * 3
    assert verifier.verify("origen.git", "main", texts, 60).logs == [""] * 3


def test_uncommitted_changes_are_said_not_to_be_verified(tmp_path):
    project = ToyProject(tmp_path)
    policy = make_policy(tmp_path, [WRITE], repos=["copia"])
    verifier = Verifier(policy, sandbox=False)
    assert verifier.verify("copia", "main", [WRITE], 60).notes == []
    (project.copy / "LEEME.md").write_text("otro", encoding="utf-8")
    note = f"{project.copy} tiene cambios sin commit, que no se han verificado."
    assert note in to_report(policy, verifier.verify("copia", "main", [WRITE], 60)).summary
    assert note in approve(policy, "copia", "main").notes


def test_a_new_file_in_the_worktree_of_the_branch_is_an_uncommitted_change(tmp_path):
    project = ToyProject(tmp_path)
    git(project.copy, "worktree", "add", "-b", "rama", "../aparte")
    (tmp_path / "aparte/nuevo.py").touch()
    assert uncommitted_notes(str(project.copy), "main", Deadline(60)) == []
    [note] = uncommitted_notes(str(project.copy), "rama", Deadline(60))
    assert "aparte tiene cambios sin commit" in note


def test_looking_for_uncommitted_changes_runs_no_filter_and_writes_nothing(tmp_path):
    project = ToyProject(tmp_path)
    project.push("main", {".gitattributes": "*.md filter=marca\n"})
    git(project.copy, "config", "filter.marca.clean", "touch ../marca; cat")
    git(project.copy, "config", "filter.marca.required", "true")
    os.utime(project.copy / "LEEME.md", (1, 1))  # Con otra fecha, git tiene que leerlo.
    index = (project.copy / ".git/index").read_bytes()
    assert uncommitted_notes(str(project.copy), "main", Deadline(60)) == []
    assert (project.copy / ".git/index").read_bytes() == index
    assert not (tmp_path / "marca").exists()
    git(project.copy, "status")
    assert (tmp_path / "marca").exists()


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

    clone(str(project.origin), "completa", main_of(project), tmp_path / "clon", Deadline(60))
    assert (tmp_path / "clon/LEEME.md").exists()
    assert list(marks.iterdir()) == list((tmp_path / "clon/sub").iterdir()) == []

    # Con los mismos ajustes, un clon corriente sí ejecuta las dos cosas.
    options = [f"--config={key}={value}" for key, value in settings.items()]
    git(tmp_path, "clone", *options, "--branch=completa", str(project.origin), "corriente")
    assert sorted(path.name for path in marks.iterdir()) == ["filtro", "hook"]


def test_the_clone_shares_no_file_with_its_source_and_does_not_name_it(project, tmp_path):
    project.push("otra", {"b.txt": "1"})
    clone(str(project.origin), "otra", main_of(project), tmp_path / "clon", Deadline(60))
    files = [path for path in (tmp_path / "clon").rglob("*") if path.is_file()]
    assert {path.stat().st_nlink for path in files} == {1}
    own = [path for path in files if ".git" in path.parts]
    assert [path for path in own if b"origen.git" in path.read_bytes()] == []


def test_a_repo_can_be_a_url(project, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    git(project.origin, "update-server-info")
    handler = partial(SimpleHTTPRequestHandler, directory=project.origin)
    with LocalServer(handler) as server:
        url = f"{server.url}/"
        policy = make_policy(tmp_path, [WRITE], repos=[url])
        Verifier(policy, sandbox=not SANDBOX_PROBLEM).verify(url, "main", [WRITE], 60)
        assert approve(policy, url, "main").evidence["commit"] == project.main_commit()
