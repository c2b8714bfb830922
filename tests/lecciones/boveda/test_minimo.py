"""El servidor que se escribe en la lección 2, y las pistas que da `comprobar` sobre él."""

import shutil
import sys

import pytest
from apoyo.comun import REPO, assert_hint, check_minimo, copy_lesson_1
from mcp import Client, StdioServerParameters

from lecciones.comun.demo import call, text_of

WORDS = """[f'"{word}"' for word in re.findall(r"\\w+", query)]"""
MISTAKES = {
    "relativa": ({"Path(__file__).resolve().parent /": "Path() /"}, "Paso 2", "Path(__file__)"),
    "otra carpeta": ({'/ "boveda"': '/ "notas"'}, "[MAL] Paso 2", '/ "boveda"'),
    "glob": ({"rglob": "glob"}, "Paso 2", "con rglob"),
    "sin captura": ({"except NotesError": "except KeyError"}, "Paso 2", "captura el NotesError"),
    "sin aviso": ({"warnings.append(": "str("}, "Paso 2", "añade un aviso"),
    "dict": ({") -> Results:": ") -> dict:"}, "Paso 3", "Anota lo que devuelve"),
    "todas": ({'" OR "': '" "'}, "Paso 3", "Basta con una"),
    "sin orden": ({" ORDER BY rank": ""}, "Paso 3", "ORDER BY rank"),
    "columna": ({"notas, 1,": "notas, 0,"}, "Paso 3", "la columna"),
    "split": ({WORDS: "query.split()"}, "es solo texto", "entre comillas"),
    "sin comillas": ({"""f'"{word}"'""": "word"}, "es solo texto", "entre comillas"),
    "vacía": ({"if not words:": "if False:"}, "es solo texto", "sin palabras"),
    "corte": ({"desde:end": "desde:limite"}, "Paso 4", "desde + limite"),
    "total": ({"], len(hits),": "], len(hits[desde:end]),"}, "Paso 4", "todas las páginas"),
    "última": ({"end < len": "end <= len"}, "Paso 4", "None si no"),
    "avisos": ({"None, warnings)": "None, [])"}, "Paso 4", "Pon en avisos"),
    "descripción": ({'description="Cuántas notas saltar.", ': ""}, "[MAL] Paso 5", "Annotated"),
    "límite": ({", le=20": ""}, "Paso 5", "ge, le"),
    "sin run": ({"mcp.run()": "mcp.run"}, "[MAL] Paso 6", "mcp.run()"),
    "print": ({", file=sys.stderr": ""}, "Paso 6", "file=sys.stderr"),
    "sin carpeta": ({"BOVEDA = Path(sys.argv[1])": "pass"}, "Paso 6", "sys.argv[1]"),
}


@pytest.mark.parametrize(("changes", "step", "hint"), MISTAKES.values(), ids=MISTAKES)
@pytest.mark.aprendiz
def test_a_usual_mistake_gets_its_hint(tmp_path, changes, step, hint):
    (tmp_path / "boveda").mkdir()
    assert_hint(check_minimo(tmp_path, 2, changes), step, hint)


def test_a_vault_that_was_never_created_does_not_pass(tmp_path):
    assert_hint(check_minimo(tmp_path, 2, {}), "[MAL] Paso 2", "es el paso 1")


@pytest.mark.anyio
async def test_it_serves_a_folder_over_stdio_and_never_hides_a_problem(tmp_path, write):
    script = copy_lesson_1(tmp_path / "mis-notas") / "mi_boveda.py"
    shutil.copy(REPO / "lecciones" / "boveda" / "minimo.py", script)
    write({"mía/a/Canción 💡.md": "Una nana.", "mía/antigua.md": "año".encode("cp1252")})
    args = [str(script), str(tmp_path / "mía")]
    async with Client(StdioServerParameters(command=sys.executable, args=args)) as client:
        reply = await call(client, "buscar_notas", consulta="¿NOT cancion?")
        shutil.rmtree(tmp_path / "mía")
        gone = await client.call_tool("buscar_notas", {"consulta": "nana"})
    assert reply["resultados"] == [{"nombre": "a/Canción 💡.md", "fragmento": "Una nana."}]
    assert "'antigua.md'. La nota no es texto UTF-8" in reply["avisos"][0]
    assert gone.is_error
    assert "no existe" in text_of(gone)
