"""La compuerta y su hook, sobre repositorios de verdad."""

import shutil

import pytest
from apoyo.verificador import make_policy, needs_git

from lecciones.comun.demo import DemoError
from lecciones.verificador import aprobar, repositorio
from lecciones.verificador.compuerta import approve
from lecciones.verificador.errores import VerifierError
from lecciones.verificador.hook import install, receive
from lecciones.verificador.juguete import ToyProject, git
from lecciones.verificador.verificacion import Verifier

pytestmark = needs_git

CHECK = "git ls-files probar.sh src"
TESTS = "def test_a():\n    pass\n\n\ndef test_b():\n    pass\n"
FILES = {"probar.sh": "", "src/a.py": "", "tests/test_a.py": TESTS, "pyproject.toml": ""}
ABSENT = "0" * 40


class Project(ToyProject):
    def configure(self, extra=""):
        self.rules = make_policy(self.policy.parent, [CHECK], extra=extra)

    def verified(self, files, branch="rama"):
        """Sube los archivos a una rama, la verifica y devuelve su commit."""
        self.push(branch, files)
        result = Verifier(self.rules, sandbox=False).verify("origen.git", branch, [CHECK], 60)
        self.notes = " ".join(result.notes)
        return result.evidence["commit"]

    def approve(self, accepted=None, branch="rama"):
        return approve(self.rules, "origen.git", branch, accepted)

    def receive(self, old, new, name):
        return receive(self.rules, "origen.git", [f"{old} {new} refs/heads/{name}"])

    def rename_main(self, name):
        git(self.origin, "branch", "--move", "main", name)

    def run(self, *args):
        aprobar.main(["--politica", str(self.policy), *args])


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "el año d'Ana"
    folder.mkdir()
    project = Project(folder)
    project.push("main", FILES)
    project.configure()
    return project


def test_ordinary_work_needs_nobody_to_accept_it(project, capsys):
    more = TESTS.replace("pass", "assert 1") + "def test_c(): pass\n"
    (project.copy / "LEEME.md").unlink()
    commit = project.verified({"src/a.py": "1", "tests/test_a.py": more, "tests/test_b.py": TESTS})
    assert project.notes == ""
    aprobar.main(["origen.git", "--politica", str(project.policy), "rama"])
    printed = capsys.readouterr()
    assert printed.out == f"{commit}\n"
    assert printed.err.endswith(f"git push origin {commit}:main\n")


@pytest.mark.parametrize(
    ("name", "extra"), [("main", ""), ("master", ""), ("estable", 'principal = "estable"')]
)
def test_a_branch_must_contain_the_tip_of_the_main_one(project, name, extra):
    project.push("main", {"src/b.py": ""})
    git(project.copy, "checkout", "--detach", "main~1")
    project.rename_main(name)
    project.configure(extra)
    project.verified({"src/a.py": "1"})
    assert f"no incluye lo último de {name}" in project.notes
    with pytest.raises(VerifierError, match=f"no incluye lo último de {name}"):
        project.approve()
    git(project.copy, "merge", "main")
    commit = project.verified({"src/a.py": "2"})
    assert project.approve().evidence["commit"] == commit


def test_with_main_and_master_the_default_branch_is_the_main_one(project):
    project.rename_main("master")
    git(project.origin, "branch", "main", "master~1")
    project.verified({"src/a.py": "1"})
    assert project.approve().main.name == "master"


def test_a_missing_main_branch_is_said_and_blocks_if_the_policy_names_it(project):
    project.rename_main("tronco")
    project.verified({"src/a.py": "1"})
    assert "No hay main ni master" in project.approve().notes[-1]
    project.configure('principal = "tornco"')
    with pytest.raises(VerifierError, match="'tornco', no existe"):
        project.approve()


def test_a_branch_that_touches_its_own_checks_is_blocked_with_their_names(project):
    git(project.copy, "mv", "tests/test_a.py", "tests/apartado.py")
    project.verified({"pyproject.toml": 'addopts = "--co"', "probar.sh": "1", "ñ/conftest.py": ""})
    names = (
        "cambia 'probar.sh', cambia 'pyproject.toml', borra 'tests/test_a.py', "
        "añade 'ñ/conftest.py'."
    )
    assert names in project.notes
    with pytest.raises(VerifierError, match=names):
        project.approve()


def test_taking_a_test_out_of_its_file_is_deleting_it(project):
    project.verified({"tests/test_a.py": TESTS.replace("test_b", "no_b")})
    with pytest.raises(VerifierError, match="quita pruebas de 'tests/test_a.py'"):
        project.approve()


def test_the_policy_changes_what_is_protected(project):
    project.verified({"pyproject.toml": "1", "src/a.py": "1"})
    project.configure('protegidos = ["src/", "!pyproject.toml"]')
    with pytest.raises(VerifierError, match="comprobaciones: cambia 'src/a.py'. Una"):
        project.approve()


def test_a_person_accepts_the_changes_of_one_commit_only(project):
    first = project.verified({"pyproject.toml": "1", "src/a.py": "1"})
    with pytest.raises(VerifierError, match=f"--aceptar {first[:12]}"):
        project.receive(project.main_commit(), first, "main")
    with pytest.raises(VerifierError, match="12 caracteres"):
        project.approve("")
    project.run("origen.git", "rama", "--aceptar", first[:12])
    assert "aceptó estos cambios: cambia 'pyproject.toml'" in project.approve().notes[-1]
    assert project.receive(project.main_commit(), first, "main")

    project.configure('protegidos = ["src"]')  # Eso no lo ha aceptado nadie.
    with pytest.raises(VerifierError, match="toca sus propias"):
        project.approve()
    project.configure()
    project.verified({"src/a.py": "2"})
    with pytest.raises(VerifierError, match="apunta ahora a"):
        project.approve(first)
    with pytest.raises(VerifierError, match="toca sus propias"):
        project.approve()


def test_accepting_does_not_stand_in_for_evidence(project):
    project.push("rama", {"pyproject.toml": "1"})
    with pytest.raises(VerifierError, match="no tiene evidencia"):
        project.approve(git(project.copy, "rev-parse", "HEAD"))


def test_a_replacement_in_the_origin_does_not_hide_a_change(project):
    commit = project.verified({"pyproject.toml": "1"})
    git(project.copy, "checkout", "main")
    project.push("inocente", {"src/a.py": "1"})
    git(project.origin, "replace", commit, "inocente")
    with pytest.raises(VerifierError, match="cambia 'pyproject.toml'"):
        project.approve()


def test_an_answer_of_git_that_was_cut_blocks(project, monkeypatch):
    project.verified({"src/a.py": "1"})
    monkeypatch.setattr(repositorio, "MAX_OUTPUT_MIB", 0)
    with pytest.raises(VerifierError, match="da más de 0 MiB"):
        project.approve()


def test_the_main_branch_moves_only_to_an_approved_commit(project):
    project.run("--instalar", "origen.git")
    before = project.main_commit()
    with pytest.raises(DemoError, match="El commit que subes a main.*no tiene evidencia"):
        project.push("main", {"src/a.py": "roto"})
    assert project.main_commit() == before
    commit = project.verified({"src/a.py": "1"})
    project.merge(commit)
    assert project.main_commit() == commit

    project.policy.unlink()
    with pytest.raises(DemoError, match="no se puede leer"):
        project.push("main", {"src/a.py": "roto"})


def test_the_main_branch_cannot_be_rewound_deleted_or_displaced(project):
    project.rename_main("master")
    first = project.verified({"src/a.py": "1"})
    second = project.verified({"src/a.py": "2"})
    with pytest.raises(VerifierError, match="no incluye lo último de master"):
        project.receive(second, first, "master")
    with pytest.raises(VerifierError, match="no se puede borrar"):
        project.receive(second, ABSENT, "master")
    for name in ("main", "Master"):
        with pytest.raises(VerifierError, match="no tiene evidencia"):
            project.receive(ABSENT, "1" * 40, name)
    assert project.receive(first, ABSENT, "rama") == project.receive(ABSENT, first, "a/main") == []


def test_installing_again_is_fine_but_another_hook_is_never_replaced(project):
    hook = project.origin / "hooks/pre-receive"
    shutil.rmtree(hook.parent)
    assert install(project.policy, "origen.git") == install(project.policy, "origen.git") == "main"
    for text in (b"#!/bin/sh\nexit 0\n", b"\xff", hook.read_bytes() + b"./otro\n"):
        hook.write_bytes(text)
        with pytest.raises(VerifierError, match="Ya hay otro hook"):
            install(project.policy, "origen.git")
        assert hook.read_bytes() == text


@pytest.mark.parametrize(
    ("repo", "words"),
    [
        ("copia", "es una copia de trabajo"),
        ("https://example.invalid/a.git", "no en una URL"),
        ("vacio.git", "no tiene main ni master"),
        ("origen.git", "core.hooksPath"),
    ],
)
def test_a_hook_that_would_guard_nothing_is_not_installed(project, repo, words):
    git(project.policy.parent, "init", "--bare", "vacio.git")
    git(project.origin, "config", "core.hooksPath", "otros")
    make_policy(project.policy.parent, [CHECK], repos=[repo])
    with pytest.raises(SystemExit, match=words):
        project.run(f"--instalar={repo}")
    assert list(project.policy.parent.rglob("pre-receive")) == []
