"""Qué ve y qué puede hacer un comando, con bubblewrap y sin él."""

import json
import os
import select
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from apoyo.comun import symlink_or_skip
from apoyo.verificador import (
    FAMILY,
    assert_peer_dies,
    greet,
    listener,
    make_policy,
    needs_sandbox,
)

from lecciones.verificador import procesos
from lecciones.verificador.aislamiento import NoSandbox, Sandbox
from lecciones.verificador.errores import VerifierError
from lecciones.verificador.politica import Command
from lecciones.verificador.procesos import Deadline
from lecciones.verificador.taller import CLONE, workspace

both_runners = pytest.mark.parametrize(
    "runner", [pytest.param(Sandbox, marks=needs_sandbox), NoSandbox]
)


@pytest.fixture
def execute(tmp_path):
    def run(code, *args, runner=Sandbox, network=False, extra="", repo="origen"):
        policy = make_policy(tmp_path, ["a"], repos=[repo], extra=extra)
        command = Command("prueba", ("python", "-S", "prueba.py", *map(str, args)), network)
        with workspace() as work:
            (work / CLONE / "prueba.py").write_text(code, encoding="utf-8")
            return runner(policy).run(command, work, Deadline(60))

    return run


@both_runners
def test_no_variable_and_no_home_is_inherited(execute, runner, monkeypatch):
    monkeypatch.setenv("CLAVE_DE_PRUEBA", "secreto")
    code = "import json, os; print(json.dumps([dict(os.environ), os.listdir(os.environ['HOME'])]))"
    outcome = execute(code, runner=runner, extra='entorno = { MODO = "año" }')
    env, home = json.loads(outcome.output)
    assert "secreto" not in outcome.output
    assert (env["MODO"], home) == ("año", [])


@both_runners
def test_output_is_capped_and_keeps_both_ends(execute, runner):
    code = "import sys; sys.stdout.buffer.write(b'inicio' + b'x' * 300_000 + b'\\xff\\r\\nfinal')"
    output = execute(code, runner=runner, extra="salida_kib = 1").output
    assert output.startswith("inicio") and output.endswith("\ufffd\nfinal")
    assert f"[Se omiten {300_014 - 1024} bytes de salida.]" in output
    assert len(output) < 1100


@both_runners
def test_a_missing_program_fails_with_its_name(tmp_path, runner):
    command = Command("no-existe", ("no-existe",))
    with workspace() as work:
        outcome = runner(make_policy(tmp_path, ["a"])).run(command, work, Deadline(60))
    assert outcome.exit_code == 127
    assert "no-existe" in outcome.output


@both_runners
def test_a_program_is_found_in_the_clone_by_its_relative_path(tmp_path, runner):
    name, text = ("a.cmd", "@exit 7") if sys.platform == "win32" else ("a", "#!/bin/sh\nexit 7")
    command = Command(name, (f"./{name}",))
    with workspace() as work:
        (work / CLONE / name).write_text(text, encoding="utf-8")
        (work / CLONE / name).chmod(0o755)
        assert runner(make_policy(tmp_path, ["a"])).run(command, work, Deadline(60)).exit_code == 7


@both_runners
def test_a_timeout_ends_the_whole_tree(execute, runner, monkeypatch):
    flags = ["huye"] if runner is Sandbox else []
    with listener() as (server, port), ThreadPoolExecutor() as pool:
        running = pool.submit(execute, FAMILY, port, *flags, runner=runner, network=True)
        link = greet(server)
        # El reloj salta cuando el nieto ya existe: la prueba no depende de la carga.
        monkeypatch.setattr(procesos, "monotonic", lambda: 1e12)
        assert running.result().exit_code is None
        assert_peer_dies(link)


@both_runners
def test_a_finished_command_leaves_no_child(execute, runner):
    with listener() as (server, port), ThreadPoolExecutor() as pool:
        running = pool.submit(execute, FAMILY, port, "abandona", runner=runner, network=True)
        link = greet(server)
        assert running.result().exit_code == 0
        assert_peer_dies(link)


@needs_sandbox
@pytest.mark.parametrize("network", [False, True])
def test_there_is_no_network_unless_the_command_has_red(execute, network):
    with listener() as (server, port):
        code = f"import socket; socket.create_connection(('127.0.0.1', {port}), timeout=30)"
        outcome = execute(code, network=network)
        assert bool(select.select([server], [], [], 0)[0]) == network
    assert ("ConnectionRefusedError" in outcome.output) != network


SEEN = "import os, sys; print([os.path.exists(path) for path in sys.argv[1:]])"


@needs_sandbox
def test_the_home_the_source_and_the_evidence_are_out_of_sight(execute, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "casa"))
    files = [tmp_path / name / "dato" for name in ("casa", "origen", "evidencias")]
    for path in files:
        path.parent.mkdir()
        path.touch()
    assert execute(SEEN, *files).output == "[False, False, False]\n"
    assert execute(SEEN, *files, runner=NoSandbox).output == "[True, True, True]\n"


@needs_sandbox
def test_a_readable_folder_is_read_only_and_hides_a_repo_inside_it(execute, tmp_path):
    files = [tmp_path / "opt/dato", tmp_path / "opt/origen/dato"]
    files[1].parent.mkdir(parents=True)
    for path in files:
        path.touch()
    code = f"{SEEN}; open(sys.argv[1], 'w')"
    output = execute(code, *files, extra='lectura = ["opt"]', repo="opt/origen").output
    assert output.startswith("[True, False]") and "Read-only file system" in output


@needs_sandbox
def test_only_the_clone_its_home_and_tmp_can_be_written(execute):
    folders = ["/", "/usr", "/etc", "/dev", "/clon", "/casa", "/tmp", "/dev/shm"]
    code = "import os, sys; print(*[path for path in sys.argv[1:] if os.access(path, os.W_OK)])"
    assert execute(code, *folders).output.split() == folders[4:]


@needs_sandbox
@pytest.mark.parametrize(
    ("folder", "words"),
    [("casa", "carpeta personal"), ("origen/sub", "parte de un repositorio"), ("no", "No existe")],
)
def test_a_readable_folder_cannot_undo_the_sandbox(tmp_path, monkeypatch, folder, words):
    monkeypatch.setenv("HOME", str(tmp_path / "casa"))
    (tmp_path / "casa").mkdir()
    (tmp_path / "origen/sub").mkdir(parents=True)
    with pytest.raises(VerifierError, match=words):
        Sandbox(make_policy(tmp_path, ["a"], repos=["origen"], extra=f'lectura = ["{folder}"]'))


@needs_sandbox
def test_memory_is_capped(execute):
    code = "bytes(8 * 2**20); print('cabe'); bytes(96 * 2**20)"
    output = execute(code, extra="memoria_mib = 64").output
    assert output.startswith("cabe") and output.endswith("MemoryError\n")


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap solo existe en Linux")
def test_a_bubblewrap_that_cannot_work_is_explained(tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho sin permiso >&2; exit 1", encoding="utf-8")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(VerifierError, match=r"\(sin permiso\).*--sin-aislamiento"):
        Sandbox(make_policy(tmp_path, ["a"]))


def test_the_workspace_is_removed_even_if_it_was_made_read_only():
    with workspace() as work:
        (work / CLONE / "objeto").touch(mode=0o400)
        (work / CLONE).chmod(0o500)
    assert not work.exists()


def test_removing_the_workspace_does_not_follow_links(tmp_path, monkeypatch):
    outside = tmp_path / "fuera"
    outside.mkdir(mode=0o755)
    before = outside.stat().st_mode

    def fail_once(folder):  # Como root, ningún permiso haría fallar el primer intento.
        monkeypatch.undo()
        raise PermissionError

    with workspace() as work:
        symlink_or_skip(work / CLONE / "enlace", outside)
        monkeypatch.setattr(shutil, "rmtree", fail_once)
    assert not os.path.exists(work)
    assert outside.stat().st_mode == before


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """Una carpeta del PATH del servidor que queda fuera del aislamiento, como ~/.local/bin."""
    for name in ("bin", "opt", "origen"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    return tmp_path / "bin"


def script(path, text):
    path.write_text(text, encoding="utf-8")
    path.chmod(0o755)


def run_first(policy):
    sandbox = Sandbox(policy)
    with workspace() as work:
        return sandbox.problems, sandbox.run(policy.commands[0], work, Deadline(60))


@needs_sandbox
@pytest.mark.parametrize("how", ["archivo", "enlace", "ruta"])
def test_a_program_on_the_path_runs_and_its_neighbours_stay_hidden(tmp_path, tools, how):
    real = tmp_path / "opt/real" if how == "enlace" else tools / "mio"
    script(real, f"#!/bin/sh\nls '{tools}'")
    if how == "enlace":
        (tools / "mio").symlink_to(real)
    (tools / "vecino").touch()
    problems, outcome = run_first(make_policy(tmp_path, [str(real) if how == "ruta" else "mio"]))
    assert (problems, outcome.output) == ({}, "mio\n")


@needs_sandbox
def test_a_program_that_needs_what_the_sandbox_hides_is_named(tmp_path, tools):
    script(tmp_path / "opt/real", "#!/bin/sh\necho bien")
    script(tools / "mio", f"#!/bin/sh\nexec '{tmp_path}/opt/real'")
    problems, outcome = run_first(make_policy(tmp_path, ["mio"]))
    assert f"no ve {tools / 'mio'}" in problems["mio"]
    assert outcome.exit_code == 127 and problems["mio"] in outcome.output
    problems, outcome = run_first(make_policy(tmp_path, ["mio"], extra='lectura = ["opt"]'))
    assert (problems, outcome.output) == ({}, "bien\n")


@needs_sandbox
def test_a_program_inside_a_repo_is_not_let_in(tmp_path, tools):
    script(tmp_path / "origen/mio", "#!/bin/sh\necho bien")
    (tools / "mio").symlink_to(tmp_path / "origen/mio")
    problems, outcome = run_first(make_policy(tmp_path, ["mio"], repos=["origen"]))
    assert (list(problems), outcome.exit_code) == (["mio"], 127)
