"""`comprobar --leccion 5` da una pista para cada error habitual. La página prueba el acierto."""

import pytest
from apoyo.comun import assert_hint, check_minimo

RAISE = "raise MCPError(types.INTERNAL_ERROR, str(error)) from error"
MISTAKES = {
    "sin await": ({'await request("GET"': 'request("GET"'}, "[MAL] Paso 2", "await"),
    "sin descripción": ({'description=t["description"], ': ""}, "[MAL] Paso 2", "description"),
    "sin on_call_tool": ({", on_call_tool=call_tool": ""}, "[falta] Paso 3", "on_call_tool="),
    "formulario": ({"json=body": "data=body"}, "[MAL] Paso 3", "json="),
    "solo texto": ({", structured_content=reply": ""}, "[MAL] Paso 3", "structured_content"),
    "argumentos None": ({"arguments or {}": "arguments"}, "[MAL] Paso 3", "puede ser None"),
    "sin is_error": ({", is_error=True": ""}, "[MAL] Paso 4", "is_error=True"),
    "backend caído": (
        {"(httpx2.HTTPError, ValueError)": "ValueError"},
        "[MAL] Paso 4",
        "HTTPError",
    ),
    "sin JSON": ({"(httpx2.HTTPError, ValueError)": "httpx2.HTTPError"}, "[MAL] Paso 4", "ValueE"),
    "sin motivo": ({": {response.text}": ""}, "[MAL] Paso 4", "response.text"),
    "sin MCPError": ({RAISE: "raise"}, "[MAL] Paso 4", "lanza un MCPError"),
    "lista vacía": (
        {RAISE: "return types.ListToolsResult(tools=[])"},
        "[MAL] Paso 4",
        "lista vacía",
    ),
    "run sin await": ({"await mcp.run(": "mcp.run("}, "[MAL] Paso 6", "await delante"),
    "check sin await": ({"await check(": "check("}, "[MAL]", "falta un await"),
    # Llega hasta el último paso con sus propios mensajes, que no nombran al backend.
    "sin arrancar": (
        {"El backend": "Algo", "asyncio.run(main())": "main()"},
        "[MAL] Paso 6",
        "asyncio.run",
    ),
}


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.aprendiz
def test_a_usual_mistake_gets_its_hint(mistake, tmp_path):
    changes, step, words = MISTAKES[mistake]
    assert_hint(check_minimo(tmp_path, 5, changes), step, words)
