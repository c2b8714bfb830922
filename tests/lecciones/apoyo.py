"""Ayudas que usan las pruebas de varias lecciones."""

import os
import subprocess
from pathlib import Path

import pytest

from lecciones.arranque import IMPORT_ENV, command
from notas_core import NotesError

REPO = Path(__file__).resolve().parents[2]

# El protocolo 2026-07-28 y el anterior, que empieza con initialize.
both_eras = pytest.mark.parametrize("mode", ["auto", "legacy"])


def run(argv, *, cwd=None, env=None):
    """Ejecuta un programa hasta que termina y recoge lo que escribe."""
    return subprocess.run(
        argv,
        cwd=cwd,
        env={**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=600,
    )


def run_cli(*args, cwd=None, env=None):
    return run(command(*map(str, args)), cwd=cwd, env=IMPORT_ENV | (env or {}))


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
