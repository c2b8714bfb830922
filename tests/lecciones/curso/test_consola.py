"""Un error de uso da un consejo que sirve, con la orden tal como se lanzó."""

import sys

import pytest

from lecciones.ordenes.comprobar.orden import build_parser


def complaint(capsys, *argv):
    with pytest.raises(SystemExit):
        build_parser().parse_args(argv)
    return capsys.readouterr().err


@pytest.mark.parametrize(
    ("script", "program"),
    [
        ("curso.py", "python curso.py"),
        ("entorno/bin/mcp-notas", "mcp-notas"),
        ("entorno/Scripts/mcp-notas.exe", "mcp-notas"),
        ("mcp-notas/lecciones/__main__.py", "python -m lecciones"),
    ],
)
def test_the_advice_names_the_command_as_it_was_launched(monkeypatch, capsys, script, program):
    monkeypatch.setattr(sys, "argv", [script])
    assert complaint(capsys) == f"Falta CARPETA. Consulta {program} comprobar --help\n"


@pytest.mark.parametrize(
    ("extra", "advice"),
    [
        (["--lección", "6"], "No existe la opción --lección. La más parecida es --leccion"),
        (["-leccion=6"], "No existe la opción -leccion. La más parecida es --leccion"),
        (["--color"], "No existe la opción --color"),
        (["notas", "-", "2025"], "Sobra notas - 2025. Un texto con espacios va entre comillas"),
    ],
)
def test_a_mistyped_flag_is_told_from_a_text_without_quotes(capsys, extra, advice):
    assert complaint(capsys, "Mis", *extra).startswith(f"{advice}. Consulta")
