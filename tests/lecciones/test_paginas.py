"""Lo que enseñan las páginas es lo que hay en el código y lo que hace el programa."""

import shlex
import shutil
import sys

import pytest
from apoyo import REPO, run, run_cli
from paginas import blocks, is_excerpt, is_output, write_block

PAGES = {
    path.name: path.read_text(encoding="utf-8")
    for path in sorted([*REPO.glob("*.md"), *REPO.glob("docs/*.md")])
}
LESSON_PAGES = [name for name in PAGES if name.startswith("0")]


def marked(mark):
    return [
        pytest.param(block, id=f"{name}-{block.target}")
        for name, text in PAGES.items()
        for block in blocks(text)
        if block.mark == mark
    ]


@pytest.mark.parametrize("block", marked("extracto"))
def test_an_excerpt_is_in_its_source(block):
    assert is_excerpt(block.code, (REPO / block.target).read_text(encoding="utf-8")), block.code


@pytest.mark.parametrize("page", PAGES)
def test_no_python_block_escapes_the_checks(page):
    assert [b.code for b in blocks(PAGES[page]) if b.language == "python" and not b.mark] == []


@pytest.mark.parametrize("block", marked("salida"))
def test_a_command_prints_what_its_page_shows(block):
    if block.target.startswith("demo verificador") and not shutil.which("git"):
        pytest.skip("la demo del verificador necesita git")
    result = run_cli(*shlex.split(block.target), cwd=REPO)
    assert result.returncode == 0, result.stderr
    assert is_output(block.code, result.stdout), result.stdout


@pytest.mark.parametrize("page", LESSON_PAGES)
def test_the_exercise_fails_until_its_solution_is_applied(page, tmp_path):
    statement, solution = PAGES[page].split("\n## Ejercicio")[1].split("<details>")
    [test] = [block for block in blocks(statement) if block.mark == "prueba"]
    for name in ("lecciones", "notas"):
        shutil.copytree(REPO / name, tmp_path / name)
    for path in REPO.glob("*.py"):
        shutil.copy(path, tmp_path)
    write_block(test, tmp_path)
    pytest_command = [sys.executable, "-m", "pytest", "-q", test.target]

    assert run(pytest_command, cwd=tmp_path).returncode == pytest.ExitCode.TESTS_FAILED
    for block in blocks(solution):
        if block.mark in ("archivo", "añade", "cambio"):
            write_block(block, tmp_path)
    solved = run(pytest_command, cwd=tmp_path)
    assert solved.returncode == 0, solved.stdout
