"""Sigue las lecciones como las pruebas, y apunta cómo queda cada archivo en cada paso."""

import shutil
import tempfile
from itertools import groupby
from pathlib import Path

from apoyo.aprendiz import COMMAND_MARKS, SHELLS, Learner
from apoyo.comun import REPO
from apoyo.paginas import EDIT_MARKS, PAGES, blocks, write_block

FIRST_PART = "docs/01-notas.md"
SECOND_PART = "docs/01b-guardas.md"
SHORT_ROUTE = "10"  # Esta lección parte de la primera parte de la 1. Las demás, de la segunda.
MOVES_FILES = ("mkdir ", "cd ", "cp ")


def _follow(learner: Learner, page: str) -> list[str]:
    """El archivo entero después de cada bloque que lo cambia. No arranca ningún servidor."""
    states = []
    for block in blocks(PAGES[page]):
        if block.mark in EDIT_MARKS:
            write_block(block, learner.folder)
            states.append((learner.folder / block.target).read_text(encoding="utf-8"))
        elif block.mark == "prepara" and block.language in SHELLS:
            learner.type_block(block)
        elif block.mark in COMMAND_MARKS and block.language in SHELLS:
            for line in block.code.splitlines():
                if line.startswith(MOVES_FILES):
                    learner.interpret(line, learner.env)
    return states


def _lesson_number(page: str) -> str:
    return Path(page).name[:2]


def files_so_far() -> dict[str, list[str]]:
    """Por cada página de una lección, el texto del archivo tras cada uno de sus cambios."""
    states = {}
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        (work / "1").mkdir()
        learner = Learner("", work / "1")
        for page in (FIRST_PART, SECOND_PART):
            states[page] = _follow(learner, page)
            shutil.copytree(work / "1", work / page)
        notes_folder = learner.folder.name

        later = [page for page in PAGES if _lesson_number(page).isdigit() and page not in states]
        for number, pages in groupby(later, _lesson_number):
            start = FIRST_PART if number == SHORT_ROUTE else SECOND_PART
            shutil.copytree(work / start, work / number)
            # El curso, donde las páginas lo esperan.
            (work / number / "mcp-notas").symlink_to(REPO)
            learner = Learner("", work / number / notes_folder)
            for page in pages:
                states[page] = _follow(learner, page)
    return states
