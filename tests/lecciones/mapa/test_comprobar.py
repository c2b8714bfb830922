import shutil

import pytest
from apoyo.comun import assert_hint, check_minimo, run_cli


def test_the_finished_file_passes(tmp_path):
    assert check_minimo(tmp_path, 12, {}) == ""


@pytest.mark.parametrize(
    ("mistake", "step", "hint"),
    [
        ({" -> dict[str, str | list[str]]": ""}, "[MAL] Paso 1", "Anota lo que devuelve"),
        ({"raise ToolError(str(error)) from error": "raise"}, "[MAL] Paso 1", "NotesError"),
        ({"extensions=[apps], ": ""}, "Paso 1", "extensions=[apps]"),
        ({"apps.add_html_resource(URI, PAGE)\n": ""}, "[MAL] Paso 1", "página de la lección"),
        ({"notifications/initialized": "initialized"}, "[MAL] Paso 2", "Cargando"),
        ({"element.textContent": "element.innerHTML"}, "[MAL] Paso 2", "textContent"),
        ({'<nav id="enlaces">': '<nav id="enlace">'}, "[MAL] Paso 2", "getElementById"),
        ({"tools/call": ""}, "[falta] Paso 4", "onclick"),
        ({'name: "ver_nota"': 'name: "leer_nota"'}, "[MAL] Paso 4", "ver_nota"),
    ],
)
@pytest.mark.aprendiz
def test_each_usual_mistake_gets_its_hint(tmp_path, mistake, step, hint):
    assert_hint(check_minimo(tmp_path, 12, mistake), step, hint)


@pytest.mark.skipif(not shutil.which("node"), reason="hace falta Node.js")
def test_a_missing_brace_is_named(tmp_path):
    report = check_minimo(tmp_path, 12, {"  return element;\n}": "  return element;"})
    assert_hint(report, "[MAL] Paso 2", "una llave")


def test_without_node_it_says_what_was_not_checked(tmp_path):
    check_minimo(tmp_path, 12, {})
    result = run_cli("comprobar", tmp_path, "--leccion", "12", env={"PATH": str(tmp_path)})
    assert "sin Node.js no se puede revisar" in result.stdout
