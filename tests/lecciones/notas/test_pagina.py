"""Sigue las dos páginas de la lección 1 en una carpeta vacía, como quien aprende."""

import json
import subprocess
import sys

import pytest
from apoyo.aprendiz import Learner
from apoyo.comun import LESSON_1_FILES, REPO, assert_one_line_error, run
from apoyo.paginas import PAGES, blocks, write_block

FIRST_PART = PAGES["docs/01-notas.md"]
PAGE = FIRST_PART + PAGES["docs/01b-guardas.md"]


def paste_request(learner):
    """Pega la petición de la página en `python primero.py`, lee una línea y pulsa Ctrl+D."""
    [request] = blocks(PAGE, "peticion")
    argv, pipe = [learner.python, "primero.py"], subprocess.PIPE
    with subprocess.Popen(argv, cwd=learner.folder, stdin=pipe, stdout=pipe) as server:
        server.stdin.write(request.code.encode())
        server.stdin.flush()
        reply = server.stdout.readline()
    assert server.returncode == 0
    return json.loads(reply)


@pytest.mark.aprendiz
def test_the_page_leads_to_the_files_of_the_repository(tmp_path):
    steps, exercise = PAGE.split("\n## Ejercicio")
    first_server, rest = steps.split("<!-- peticion -->")
    with Learner(PAGE, tmp_path) as learner:
        learner.follow(first_server)
        [reply] = blocks(PAGE, "respuesta")
        assert paste_request(learner) == json.loads(reply.code)
        learner.follow(rest)
        learner.solve(exercise)
    for name in LESSON_1_FILES:
        assert (learner.folder / name).read_bytes() == (REPO / name).read_bytes(), name


def test_llamar_tells_a_wrong_command_or_a_protocol_error_in_one_line(tmp_path):
    for block in blocks(PAGE, "archivo", "cambio"):
        if block.target == "llamar.py":
            write_block(block, tmp_path)
    (tmp_path / "mudo.py").write_bytes(b'from mcp.server import Server\nmcp = Server("mudo")')

    def llamar(*args):
        return run([sys.executable, "llamar.py", *args], cwd=tmp_path)

    for args in ([], ["mudo.py", "leer_nota", "python.md"]):
        assert_one_line_error(llamar(*args), "argumento=valor")
    for args in (["mudo.py"], ["mudo.py", "leer_nota"]):
        result = llamar(*args)
        assert result.stdout + result.stderr == "Error del protocolo: Method not found\n"


def test_a_dozen_line_server_answers_within_the_first_90_lines():
    opening = "\n".join(PAGE.splitlines()[:90])
    [server] = [block for block in blocks(opening, "archivo") if block.target == "primero.py"]
    assert len(server.code.splitlines()) <= 12
    assert blocks(opening, "resultado")


def test_the_assistant_is_connected_early_but_after_the_first_guard():
    before, command, _ = FIRST_PART.partition("python curso.py config claude-desktop")
    assert command and before.count("\n") < 330
    assert "Nombre no válido" in blocks(before, "resultado")[-1].code
