"""Lo que enseñan las páginas es lo que hay en el código y lo que hace el programa."""

import re
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from apoyo.aprendiz import COMMAND_MARKS
from apoyo.comun import REPO, run_cli
from apoyo.paginas import PAGES, blocks, is_excerpt, is_output


def marked(mark):
    return [
        pytest.param(block, id=f"{name}-{block.target}")
        for name, text in PAGES.items()
        for block in blocks(text, mark)
    ]


@pytest.mark.parametrize("block", marked("extracto"))
def test_an_excerpt_is_in_its_source(block):
    assert is_excerpt(block.code, (REPO / block.target).read_text(encoding="utf-8")), block.code


@pytest.mark.parametrize("page", PAGES)
def test_no_python_block_escapes_the_checks(page):
    assert [b.code for b in blocks(PAGES[page]) if b.language == "python" and not b.mark] == []


@pytest.fixture(scope="module")
def outputs():
    """Ejecuta a la vez las órdenes de las páginas, que casi solo esperan a que arranque el SDK."""
    commands = {block.target for text in PAGES.values() for block in blocks(text, "salida")}
    with ThreadPoolExecutor(3) as pool:
        return {line: pool.submit(run_cli, *shlex.split(line), cwd=REPO) for line in commands}


@pytest.mark.parametrize("block", marked("salida"))
def test_a_command_prints_what_its_page_shows(block, outputs):
    if block.target.startswith("demo verificador") and not shutil.which("git"):
        pytest.skip("la demo del verificador necesita git")
    result = outputs[block.target].result()
    assert result.returncode == 0, result.stderr
    assert is_output(block.code, result.stdout), result.stdout


@pytest.mark.parametrize("page", PAGES)
def test_no_mark_is_misspelled_or_apart_from_its_block(page):
    known = {"extracto", "salida", "archivo", "añade", "cambio", "resultado", *COMMAND_MARKS}
    marks = [block.mark for block in blocks(PAGES[page]) if block.mark]
    assert set(marks) <= known | {"peticion", "respuesta"}
    assert marks == re.findall(r"(?m)^ *<!-- (\w+)(?:: .*)? -->$", PAGES[page])
    commands = blocks(PAGES[page], *COMMAND_MARKS)
    assert {block.language for block in commands} <= {"shell", "bash", "powershell"}


@pytest.mark.parametrize("page", [name for name in PAGES if re.match(r"docs/\d", name)])
def test_a_lesson_says_what_it_needs_and_ends_with_three_questions_and_a_link(page):
    opening = PAGES[page].partition("\n## ")[0]
    review = PAGES[page].partition("\n## Repaso\n")[2]
    assert "**Necesitas:**" in opening
    assert review.count("<details>") == 3 and "](" in review.rpartition("</details>")[2]
