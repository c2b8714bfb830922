"""Ayudas que usan las pruebas de varias lecciones."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from apoyo.lanzador import start
from lecciones.comun.curso import IMPORT_ENV, LESSONS, command
from notas_core import NotesError

REPO = Path(__file__).resolve().parents[3]

LESSON_1_FILES = [
    *("notas_core.py", "server.py", "cliente_demo.py", "notas/python.md", "notas/seguridad.md"),
    *("requirements.txt", "requirements-dev.txt", ".github/workflows/ci.yml"),
    *("tests/test_notas_core.py", "tests/test_mcp.py"),
]

# El protocolo 2026-07-28 y el anterior, que empieza con initialize.
both_eras = pytest.mark.parametrize("mode", ["auto", "legacy"])


def run(argv, **options):
    """Ejecuta un programa hasta que termina. Las opciones son las de lanzador.start."""
    with start(argv, **options) as program:
        return program.wait()


def run_cli(*args, env=None, **options):
    return run(command(*map(str, args)), env=IMPORT_ENV | (env or {}), **options)


def copy_lesson_1(folder):
    """Deja en `folder` los archivos finales de la lección 1."""
    for name in LESSON_1_FILES:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPO / name, folder / name)
    return folder


def edited(text, changes):
    for old, new in changes.items():
        assert old in text, old
        text = text.replace(old, new)
    return text


def first_failure(folder, lesson):
    """El paso en que se para `comprobar` y lo que dice de él, en un texto. Si no se para, ""."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        args = (str(folder), scratch, "300", str(lesson))
        argv = command(*args, module="lecciones.ordenes.comprobar.ejecutor")
        result = run(argv, cwd=folder, env=IMPORT_ENV)
    assert result.stdout, result.stderr
    *_, step, last = map(json.loads, result.stdout.splitlines())
    if "done" in last:
        return ""
    state = "[falta]" if last["pending"] else "[MAL]"
    return "{} {}\nEsperaba: {}\nObtuve: {}\nPista: {}".format(
        state, step["start"], *last["failed"]
    )


def check_minimo(folder, lesson, changes):
    """Lo que dice first_failure del minimo.py de una lección, tras hacerle unos cambios."""
    name = LESSONS[lesson - 2]
    source = (REPO / "lecciones" / name / "minimo.py").read_text(encoding="utf-8")
    (copy_lesson_1(folder) / f"mi_{name}.py").write_text(edited(source, changes), encoding="utf-8")
    return first_failure(folder, lesson)


def assert_hint(report, step, words):
    title, _, rest = report.partition("\n")
    assert step in title and words in rest.partition("\nPista: ")[2], report or "no falló nada"


def assert_one_line_error(result, words):
    assert result.returncode != 0
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert words in result.stderr


def symlink_or_skip(link, target):
    try:
        link.symlink_to(target, target_is_directory=target.is_dir())
        os.readlink(link)  # Wine dice que lo ha creado y no crea nada.
    except OSError:
        pytest.skip("este sistema no deja crear enlaces simbólicos")


def listed(vault, **options):
    return [row.nombre for row in vault.listing(limit=200, **options).notas]


def found(vault, query, **options):
    return [hit.nombre for hit in vault.search(query, limit=50, **options).resultados]


def outcome(function, *args, **kwargs):
    """La respuesta o el error previsto, para comparar dos bóvedas."""
    try:
        return function(*args, **kwargs)
    except NotesError as error:
        return str(error)
