"""Sigue las páginas de las demás lecciones desde una carpeta con la lección 1 terminada."""

import re
import sys

import pytest
from apoyo.aprendiz import WINDOWS, Learner
from apoyo.comun import REPO, copy_lesson_1, run
from apoyo.lanzador import INSTALL
from apoyo.paginas import PAGES, blocks, write_block

from lecciones.comun.curso import LESSONS

# La lección 10 tiene su propia carpeta, y la sigue propio/test_ruta_corta.py.
each_lesson = pytest.mark.parametrize(
    ("number", "name"),
    [pytest.param(n, name, id=name) for n, name in enumerate(LESSONS, 2) if name != "propio"],
)


def minimo(name):
    return (REPO / "lecciones" / name / "minimo.py").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Con CURSO_INSTALAR=1, el de un entorno que solo tiene lo que instala la lección 1."""
    if not INSTALL:
        return sys.executable
    venv = tmp_path_factory.mktemp("entorno")
    path = venv / ("Scripts" if WINDOWS else "bin") / "python"
    for argv in (
        [sys.executable, "-m", "venv", venv],
        [path, "-m", "pip", "install", "-q", "-r", REPO / "requirements-dev.txt"],
    ):
        result = run(argv)
        assert result.returncode == 0, result.stderr
    return path


@each_lesson
@pytest.mark.aprendiz
def test_the_page_builds_its_small_server_and_then_the_exercise(number, name, python, tmp_path):
    page = PAGES[f"docs/{number:02}-{name}.md"]
    steps, exercise = page.split("\n## Ejercicio")
    with Learner(page, copy_lesson_1(tmp_path / "mis-notas"), python) as learner:
        for block in blocks(learner.adapt(PAGES["docs/01-notas.md"]), "archivo", "cambio"):
            if block.target in ("llamar.py", "curso.py"):
                write_block(block, learner.folder)
        learner.follow(steps)
        written = (learner.folder / f"mi_{name}.py").read_text(encoding="utf-8")
        assert written == learner.adapt(minimo(name))
        learner.solve(exercise)


@each_lesson
def test_the_small_server_is_short_and_stands_alone(number, name):
    assert len(minimo(name).splitlines()) <= 80
    assert not re.search(r"(?m)^\s*(from|import) lecciones", minimo(name))
    page = PAGES[f"docs/{number:02}-{name}.md"]
    assert f"python curso.py comprobar . --leccion {number}" in page
    assert re.search(rf"python curso\.py config .*mi_{name}", page) or name == "agente"
