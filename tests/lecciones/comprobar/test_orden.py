"""`comprobar` caza los errores de siempre, con su pista, y acepta otra solución correcta."""

import re
import subprocess
import sys

import pytest
from apoyo.comun import (
    REPO,
    assert_hint,
    assert_one_line_error,
    copy_lesson_1,
    edited,
    first_failure,
    run,
    run_cli,
    symlink_or_skip,
)

from lecciones.ordenes.comprobar.trabajo import Work

CORE, SERVER = "notas_core.py", "server.py"
ANCHORED = 'Path(__file__).resolve().parent / "notas"'
# El archivo, lo que se cambia en él y lo que debe decir la pista.
MISTAKES = {
    "syntax": (CORE, {"class NotesStore:": "class NotesStore"}, "Error de sintaxis"),
    "no_indentation": (CORE, {"\n    ": "\n"}, "sangría"),
    "method_left_out": (CORE, {"    def buscar_notas": "def buscar_notas"}, "sangría"),
    "traversal": (CORE, {" or not NAME_PATTERN.match(nombre)": ""}, "Con ../ se sale"),
    "link": (CORE, {"os.lstat": "os.stat", "O_NOFOLLOW": "O_RDONLY"}, "Un enlace puede"),
    "a_byte_short": (CORE, {"max_bytes) + 1)": "max_bytes))"}, "max_bytes + 1"),
    "no_size_limit": (CORE, {"len(data) > max_bytes": "False"}, "límite de tamaño"),
    "limit_off_by_one": (CORE, {"len(data) > max_bytes": "len(data) >= max_bytes"}, "no con >="),
    "root_as_text": (CORE, {"self.root = Path(root)": "self.root = root and str(root)"}, "Path("),
    "query_not_normalized": (CORE, {"_fold(query)": "consulta.strip().casefold()"}, "la consulta"),
    "warns_on_stdout": (CORE, {", file=sys.stderr": ""}, "stdout es el canal"),
    "never_warns": (CORE, {"if name not in self._warned": "if False"}, "cada nota que omites"),
    "warns_twice": (CORE, {"self._warned.add(name)": "pass"}, "no los repitas"),
    "warns_without_quotes": (CORE, {"{name!r}": "{name}"}, "comillas simples"),
    "banner_on_stdout": (SERVER, {", file=sys.stderr": ""}, "cada print de server.py"),
    "sdk_v1": (SERVER, {"server import MCPServer": "server.fastmcp import FastMCP"}, "SDK 1"),
    "no_tool_error": (SERVER, {"raise ToolError(str(error)) from error": "raise"}, "ToolError"),
    "vague_tool_error": (SERVER, {"ToolError(str(error))": 'ToolError("Falló")'}, "tal cual"),
    "not_read_only": (SERVER, {"annotations=READ_ONLY": ""}, "solo lectura"),
    "runs_on_import": (SERVER, {"mcp = create_server()": "create_server().run()"}, "__main__"),
    "relative_folder": (SERVER, {ANCHORED: 'Path("notas")'}, "cualquier carpeta"),
    "resolved_on_import": (SERVER, {ANCHORED: 'Path("notas").resolve()'}, "cualquier carpeta"),
    "relative_default": (SERVER, {"Path = NOTAS": 'Path = "notas"'}, "cualquier carpeta"),
}
# Las palabras que las pruebas de la lección buscan en un error.
TESTED_WORDS = {
    words
    for path in REPO.glob("tests/test_*.py")
    for words in re.findall(
        r'(?:match=|assert )"([^"]+)"(?:\)| in result)', path.read_text("utf-8")
    )
}

OTHER_CORE = """
import re, sys, unicodedata
from pathlib import Path
MAX_BYTES, MAX_FILES, MAX_RESULTS = 65536, 100, 10
NAME_PATTERN = re.compile(r"[\\w-]{1,60}\\.md", re.ASCII)
class NotesError(ValueError): ...
def need(condition, message):
    if not condition:
        raise NotesError(message)
def read_bytes(path, limit):
    path = Path(path)
    need(path.exists(), "Esa nota no existe")
    need(path.is_file() and not path.is_symlink(), "Eso no es un archivo normal")
    return path.read_bytes()[: limit + 1]
def to_text(data, limit):
    need(len(data) <= limit, "Es demasiado grande")
    text = data.decode("utf-8-sig", "surrogateescape")
    need(not re.search("[\\0\\udc80-\\udcff]", text), "No está en UTF-8")
    return re.sub("\\r\\n?", "\\n", text)
class NotesStore:
    def __init__(self, root):
        self.root, self.told = Path(root), []
        need(self.root.is_dir() and not self.root.is_symlink(), "Mala carpeta")
    def skip(self, name):
        if name not in self.told:
            self.told.append(name)
            sys.stderr.write(f"Me salto '{name}'\\n")
    def listar_notas(self):
        paths = [p for p in self.root.glob("*.md") if p.is_file() and not p.is_symlink()]
        names = sorted(p.name for p in paths if NAME_PATTERN.fullmatch(p.name))
        for name in {p.name for p in paths} - set(names):
            self.skip(name)
        need(len(names) <= MAX_FILES, "Son más de 100")
        return names
    def leer_nota(self, nombre):
        need(isinstance(nombre, str) and NAME_PATTERN.fullmatch(nombre), "Nombre no válido")
        return to_text(read_bytes(self.root / nombre, MAX_BYTES), MAX_BYTES)
    def buscar_notas(self, consulta):
        need(isinstance(consulta, str) and consulta.isprintable(), "La consulta no vale")
        need(2 <= len(consulta.strip()) <= 80, "La consulta no cabe")
        key = lambda text: unicodedata.normalize("NFKC", text).casefold()
        found = []
        for name in self.listar_notas():
            try:
                found += [name] * (key(consulta.strip()) in key(self.leer_nota(name)))
            except NotesError:
                self.skip(name)
        return found[:MAX_RESULTS]
"""


@pytest.fixture
def lesson(tmp_path):
    return copy_lesson_1(tmp_path / "mi lección")


def edit(path, changes):
    path.write_text(edited(path.read_text(encoding="utf-8"), changes), encoding="utf-8")


def hint(result):
    *passed, step, expected, got, last = result.stdout.splitlines()
    assert (result.returncode, result.stderr) == (1, "")
    assert not any("[MAL]" in line for line in passed)
    labels = [line.split()[0] for line in (step, expected, got, last)]
    assert labels == ["[MAL]", "Esperaba:", "Obtuve:", "Pista:"]
    return last


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.aprendiz
def test_a_usual_mistake_gets_its_hint(lesson, mistake, tmp_path):
    if mistake == "link":
        symlink_or_skip(tmp_path / "enlace", REPO / CORE)
    name, changes, words = MISTAKES[mistake]
    edit(lesson / name, changes)
    assert_hint(first_failure(lesson, 1), "[MAL]", words)


def test_wording_that_would_fail_the_lessons_tests_fails_the_check(tmp_path):
    assert len(TESTED_WORDS) == 7
    for number, words in enumerate(TESTED_WORDS):
        lesson = copy_lesson_1(tmp_path / str(number))
        edit(lesson / CORE, {words.replace("100", "{MAX_FILES}"): "otras palabras"})
        assert_hint(first_failure(lesson, 1), "[MAL]", f"buscan «{words}»")


def test_a_missing_warning_is_not_blamed_on_stderr(lesson):
    edit(lesson / CORE, {'name.lower().endswith((".md", ".markdown"))': "False"})
    report = first_failure(lesson, 1)
    assert_hint(report, "[MAL]", "cuyo nombre no cumple NAME_PATTERN")
    assert "stderr" not in report.partition("Pista:")[2]


@pytest.mark.parametrize("name", ["notas/python.md", CORE, SERVER])
def test_a_missing_file_is_named_and_ours_does_not_stand_in(lesson, name):
    (lesson / name).unlink()
    assert_hint(first_failure(lesson, 1), "[falta]", f"Crea {name}")


def test_our_core_does_not_stand_in_for_a_later_lesson_either(lesson):
    (lesson / CORE).unlink()
    (lesson / "mi_bandeja.py").write_text("import notas_core\n", encoding="utf-8")
    assert_hint(first_failure(lesson, 7), "[falta]", f"Crea {CORE}")


@pytest.mark.parametrize(
    ("start", "step"),
    [
        ("def read_bytes", "5: read_bytes"),
        ("def to_text", "5: to_text"),
        ("def _fold", "6: listar"),
    ],
)
def test_a_step_not_yet_written_is_not_a_mistake(lesson, start, step):
    written = (lesson / CORE).read_text(encoding="utf-8").partition(start)[0]
    (lesson / CORE).write_text(written, encoding="utf-8")
    assert first_failure(lesson, 1).startswith(f"[falta] Paso {step}")


@pytest.mark.parametrize("code", ["import time; time.sleep(600)", "os._exit(0)"])
def test_code_that_never_ends_or_closes_python_is_reported(lesson, code):
    edit(lesson / CORE, {"MAX_FILES = 100": code})
    assert "bucle que no acaba" in hint(run_cli("comprobar", lesson, "--espera", "1"))


def test_a_program_that_runs_out_of_time_points_to_the_flag():
    error = subprocess.TimeoutExpired(["python", SERVER], 45)
    assert "--espera" in Work(REPO, REPO, 45).explain(error).args[-1]


def test_another_correct_solution_passes_the_check_untouched_and_then_the_tests(lesson):
    (lesson / CORE).write_text(OTHER_CORE, encoding="utf-8")
    edit(lesson / SERVER, {".check_root()": ""})
    before = sorted(lesson.rglob("*"))
    result = run_cli("comprobar", lesson)
    assert result.returncode == 0, result.stdout
    assert sorted(lesson.rglob("*")) == before
    # Las pruebas por stdio y la de la demo repiten lo que comprobar acaba de ejecutar.
    tests = run([sys.executable, "-m", "pytest", "-q", "-k", "not stdio and not demo"], cwd=lesson)
    assert tests.returncode == 0, tests.stdout


def test_a_missing_folder_or_lesson_is_one_line(tmp_path):
    assert_one_line_error(run_cli("comprobar", tmp_path / "falta"), "No existe la carpeta")
    assert_one_line_error(run_cli("comprobar", tmp_path, "--leccion", "99"), "no existe")


def test_a_subfolder_given_by_mistake_is_one_line(tmp_path, write):
    write({"mi_boveda.py": "", "notas/a.md": ""})
    result = run_cli("comprobar", "notas", "--leccion", "2", cwd=tmp_path)
    assert_one_line_error(result, "sino en esta carpeta")
