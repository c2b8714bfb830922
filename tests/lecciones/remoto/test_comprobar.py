"""`comprobar --leccion 4` acepta el archivo terminado y da una pista para cada error habitual."""

import pytest
from apoyo.comun import assert_hint, check_minimo

MISTAKES = {
    "stdio": ({'run("streamable-http", ': "run("}, "[MAL] Paso 1", "habla por stdio"),
    "toda la red": ({'host="127.0.0.1"': 'host="0.0.0.0"'}, "[MAL] Paso 1", "toda tu red"),
    "puerto fijo": ({"port=PORT, ": ""}, "[MAL] Paso 1", "MCP_PORT"),
    "con sesiones": ({", stateless_http=True": ""}, "[MAL] Paso 1", "stateless_http=True"),
    "otra carpeta": ({'/ "notas"': '/ "nota"'}, "[MAL] Paso 1", '/ "notas"'),
    "ruta relativa": (
        {'Path(__file__).resolve().parent / "notas"': '"notas"'},
        "[MAL] Paso 1",
        "Path(__file__)",
    ),
    "ToolError en un recurso": (
        {"MCPError(INVALID_PARAMS, ": "ToolError("},
        "[MAL] Paso 2",
        "solo sirve en las herramientas",
    ),
    "sin prompt": ({"@mcp.prompt()": ""}, "[falta] Paso 3", "su decorador"),
    "sin la f": ({'f"Resume': '"Resume'}, "[MAL] Paso 3", "la f delante"),
    "complete sin async": ({"async def complete": "def complete"}, "[MAL] Paso 4", "async def"),
    "sin filtrar": ({" if name.startswith(argument.value)": ""}, "[MAL] Paso 4", "empiezan por"),
    "sin await": ({"await ctx.": "ctx."}, "[MAL]", "falta un await"),
    "al revés": ({"len(found), len(names)": "len(names), len(found)"}, "[MAL] Paso 5", "primero"),
    "sin verificador": (
        {", token_verifier=FixedToken()": "", ", auth=auth": ""},
        "[falta] Paso 6",
        "auth=",
    ),
    "verify_token sin async": ({"async def verify": "def verify"}, "[MAL] Paso 6", "async def"),
    "cualquier token": ({"TOKEN.encode())": "token.encode())"}, "[MAL] Paso 6", "los dos tokens"),
    "arranca sin token": ({"if not TOKEN:": "if TOKEN is None:"}, "[MAL] Paso 6", "sys.exit()"),
}


def test_the_finished_file_passes_whatever_its_own_names_and_messages_are(tmp_path):
    names = {"store": "mis_notas", "FixedToken": "Portero"}
    messages = {"str(error)": '"No puede ser."', ', len(names), f"Leída {name}"': ""}
    assert check_minimo(tmp_path, 4, names | messages) == ""


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.aprendiz
def test_a_usual_mistake_gets_its_hint(mistake, tmp_path):
    changes, step, words = MISTAKES[mistake]
    assert_hint(check_minimo(tmp_path, 4, changes), step, words)
