"""Los errores habituales de la lección 8 reciben su pista."""

import pytest
from apoyo.comun import assert_hint, check_minimo

APPEND = "        messages.append(message)\n"
FIRST_CALL = 'in message["tool_calls"]:'
# El guion no usa https, y leer los certificados en cada petición es casi todo el tiempo.
QUICK = {"trust_env=False": "trust_env=False, verify=False"}
MISTAKES = {
    "clave de MCP": ({'"parameters"': '"inputSchema"'}, "[MAL] Paso 1", "parameters"),
    "atributo de JSON": ({"tool.input_schema": "tool.inputSchema"}, "Paso 1", "por input_schema"),
    "otro servidor": ({'"server.py"': '"servidor.py"'}, "[MAL] Paso 1", '"server.py"'),
    "sin await": ({"print(await answer": "print(answer"}, "[MAL] Paso 3", "falta un await"),
    "no arranca": ({"asyncio.run(main(": "(main("}, "[MAL] Paso 3", "asyncio.run"),
    "sin MCPError": ({"(ValueError, MCPError)": "ValueError"}, "[MAL] Paso 4", "MCPError"),
    "ruta": ({"/chat/completions": "/completions"}, "Paso 2", "/chat/completions"),
    "sin tools": ({', "tools": tools': ""}, "Paso 2", "model, messages y tools"),
    "respuesta entera": ({'["choices"][0]["message"]': ""}, "Paso 2", '["message"]'),
    "sin answer": ({"def answer": "def respuesta"}, "[falta] Paso 3", "revisa su nombre"),
    "olvida la petición": ({APPEND: ""}, "Paso 3", "el mensaje del modelo"),
    "solo la primera": ({FIRST_CALL: FIRST_CALL[:-1] + "[:1]:"}, "Paso 3", "por cada llamada"),
    "sin id": ({'"tool_call_id": call["id"], ': ""}, "Paso 3", 'call["id"]'),
    "sin loads": (
        {'json.loads(function["arguments"])': 'function["arguments"]'},
        "Paso 3",
        "json.loads",
    ),
    "sin tope": ({"for _ in range(6)": "while True"}, "Paso 3", "tope"),
    "no captura": ({"(ValueError, MCPError)": "MCPError"}, "[falta] Paso 4", "ValueError"),
    "reenvía lo roto": ({'function["arguments"] = "{}"': "pass"}, "[MAL] Paso 4", "Ollama"),
    "calla el error": ({'== "text")': '== "text" and not result.is_error)'}, "Paso 4", "un error"),
    "no recorta": ({"<= 3000": ">= 0"}, "[falta] Paso 4", "text[:3000]"),
    "recorta callando": ({r' + "\n[Recortado: el resto no cabe.]"': ""}, "Paso 4", "una frase"),
}


@pytest.mark.parametrize(("changes", "step", "words"), MISTAKES.values(), ids=MISTAKES)
@pytest.mark.aprendiz
def test_a_usual_mistake_gets_its_hint(tmp_path, changes, step, words):
    assert_hint(check_minimo(tmp_path, 8, QUICK | changes), step, words)
