"""Los errores habituales de la lección 7 reciben su pista."""

import pytest
from apoyo.comun import assert_hint, check_minimo

PARAMETER = "answer: Annotated[Answer, Resolve(ask)]"
CONDITION = "    if not answer.confirmo:"
WITH_CONTEXT = {
    "import Elicit,": "import Context, Elicit,",
    "def crear_nota": "async def crear_nota",
    PARAMETER: "ctx: Context",
    CONDITION: "    reply = await ctx.elicit(ask(titulo, texto).message, Answer)\n"
    '    if reply.action != "accept" or not reply.data.confirmo:',
}
MISTAKES = {
    "ruta relativa": ({"Path(__file__).resolve().parent": "Path()"}, "Paso 1", "__file__"),
    "sin parent": ({".resolve().parent": ".resolve()"}, "[MAL] Paso 1", ".parent"),
    "carpeta actual": ({"Path(__file__).resolve().parent": "Path.cwd()"}, "Paso 1", "cualquier"),
    "no arranca": ({"mcp.run()": "mcp.run"}, "[MAL] Paso 1", "paréntesis"),
    "herramienta tardía": (
        {"mcp.run()": "mcp.run()\n@mcp.tool()\ndef borrar_nota(): ..."},
        "[MAL] Paso 1",
        "borrar_nota antes del if __name__",
    ),
    "sin mkdir": ({"BANDEJA.mkdir(exist_ok=True)": "pass"}, "Paso 1", "mkdir"),
    "otro campo": ({"confirmo": "acepto"}, "[MAL] Paso 3", "Llama confirmo"),
    "confirma el modelo": ({PARAMETER: "answer: Answer"}, "Paso 1", "El modelo rellena"),
    "otra codificación": ({'"utf-8"': '"cp1252"'}, "Paso 1", "UTF-8"),
    "reemplaza": ({'"xb"': '"wb"'}, "no reemplaza", '"xb"'),
    "error oculto": ({"except FileExistsError": "except KeyError"}, "no reemplaza", "ToolError"),
    "match": ({"re.fullmatch": "re.match"}, "no reemplaza", "fullmatch"),
    "solo lectura": ({"read_only_hint=False": "read_only_hint=True"}, "Paso 2", "Escribe"),
    "calla que no borra": ({"destructive_hint=False, ": ""}, "Paso 2", "Solo añade"),
    "no pregunta": ({f", {PARAMETER}": "", CONDITION: "    if False:"}, "Paso 3", "Pregunta"),
    "casilla marcada": ({"default=False": "default=True"}, "Paso 3", "default=False"),
    "sin casilla": ({"bool = Field(default=False": 'str = Field(default=""'}, "Paso 3", "un bool"),
    "no muestra el texto": ({"\\n{texto}": ""}, "Paso 3", "texto entero"),
    "no mira la casilla": ({"not answer.confirmo": "not answer"}, "Paso 3", "Mira confirmo"),
    "el no parece un sí": ({'raise ToolError("La persona': 'return ("La'}, "Paso 3", "ToolError"),
    "ctx.elicit": (WITH_CONTEXT, "Paso 4", "Usa Resolve"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.aprendiz
def test_a_usual_mistake_gets_its_hint(tmp_path, mistake):
    changes, step, words = MISTAKES[mistake]
    assert_hint(check_minimo(tmp_path, 7, changes), step, words)
