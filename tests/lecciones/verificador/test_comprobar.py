"""Los errores habituales de la lección 6 reciben su pista."""

import pytest
from apoyo.comun import assert_hint, check_minimo
from apoyo.verificador import needs_git

from lecciones.verificador.juguete import git

pytestmark = needs_git
GUARD = "if orden not in COMMANDS:"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Una carpeta con el repositorio del paso 1. La de quien aprende va a su lado."""
    folder = tmp_path_factory.mktemp("casa")
    git(folder, "init", "practica")
    git(folder / "practica", "commit", "--allow-empty", "--message", "Uno")
    return folder


@pytest.mark.parametrize(
    ("changes", "step", "words"),
    [
        ({'Path(__file__).resolve().parent.parent / "': 'Path("..") / "'}, "Paso 2", "__file__"),
        ({'"practica"': '"practicas"'}, "[MAL] Paso 2", '"practica"'),
        ({".parent.parent": ".parent"}, "[MAL] Paso 2", ".parent.parent"),
        ({"REPO": "ORIGEN"}, "[falta] Paso 2", "tiene que llamarse REPO"),
        ({"mcp.run()": "mcp.run"}, "[MAL] Paso 2", "paréntesis"),
        ({"await clone": "clone"}, "[MAL] Paso 2", "clone es una función async"),
        ({", check=False": ""}, "Paso 2", "check=False"),
        ({"await ctx.report_progress(1": "ctx.report_progress(1"}, "[MAL]", "falta un await"),
        ({"raise ResourceNotFoundError": "raise ToolError"}, "Paso 5", "ResourceNotFoundError"),
        ({'"compileall", "-q"': '"compileall" "-q"'}, "tus dos órdenes", "una coma"),
        ({'"pytest", "-q"': '"pytest" "-q"'}, "tus dos órdenes", "una coma"),
        ({'f"--branch={branch}", ': ""}, "Paso 2", "--branch="),
        ({"COMMANDS[orden], folder": "COMMANDS[orden], REPO"}, "Paso 3", "carpeta del clon"),
        ({"stdin=DEVNULL, ": ""}, "Paso 3", "stdin=DEVNULL"),
        ({"stderr=STDOUT, ": ""}, "Paso 3", "stderr=STDOUT"),
        ({GUARD: "if False:"}, "Paso 3", "está en COMMANDS"),
        ({"move_on_after(MAX_SECONDS)": "move_on_after(None)"}, "Paso 3", "move_on_after"),
        ({"report_progress(1, 2": "report_progress(0, 2"}, "Paso 4", "mayor que el anterior"),
        ({"str(len(logs) + 1)": "len(logs) + 1"}, "Paso 5", "llega como texto"),
        ({"str(len(logs) + 1)": '"1"'}, "Paso 5", "un número nuevo"),
    ],
)
@pytest.mark.aprendiz
def test_a_usual_mistake_gets_its_hint(home, tmp_path, changes, step, words):
    assert_hint(check_minimo(home / tmp_path.name, 6, changes), step, words)


def test_step_2_does_not_mention_an_argument_of_step_3(home):
    changes = {"orden: str, ctx: Context": "ctx: Context", GUARD: 'if not (orden := "sintaxis"):'}
    report = check_minimo(home / "paso2", 6, changes | {'f"--branch={branch}", ': ""})
    assert "rechazara {'rama': 'no-existe'} y" in report
