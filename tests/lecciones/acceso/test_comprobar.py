"""`comprobar --leccion 11` acepta el archivo terminado, y nota cada comprobación que falta."""

import pytest
from apoyo.comun import assert_hint, check_minimo, first_failure
from apoyo.paginas import PAGES, blocks, write_block

REQUIRE = '{"require": ["exp"]}'
NO_USERS = {'claims["sub"] not in USERS': "False"}
NO_SCOPE = {'    required_scopes=["notas:leer"],\n': ""}
MISTAKES = {
    "sin auth": ({", auth=auth, token_verifier=Verifier()": ""}, "[MAL] Paso 1", "auth="),
    "sin metadatos": ({"server_url=URL": "server_url=None"}, "[MAL] Paso 1", "resource_server_url"),
    "con una barra": ({"url=ISSUER": 'url=ISSUER + "/"'}, "[MAL] Paso 1", "una barra"),
    "no entra nadie": ({"return await": "await"}, "[falta] Paso 2", "Devuelve un AccessToken"),
    "sin async": (
        {"async def": "def", "await asyncio.to_thread(read_token, ": "read_token("},
        "[MAL] Paso 2",
        "async def",
    ),
    "sin firma": ({REQUIRE: '{"verify_signature": False}'}, "[falta] Paso 3", "verify_signature"),
    "sin capturar": ({"except Exception": "except KeyError"}, "[MAL] Paso 3", "cualquier error"),
    "sin destinatario": ({REQUIRE: '{"verify_aud": False}'}, "[MAL] Paso 4", "audience=URL"),
    "sin emisor": ({"issuer=ISSUER, ": ""}, "[MAL] Paso 4", "issuer=ISSUER"),
    "sin caducidad": ({REQUIRE: "{}"}, "[MAL] Paso 4", '"require"'),
    "sin lista": (NO_USERS, "[MAL] Paso 5", "USERS"),
    "sin partir": ({'.split(",")': ""}, "[MAL] Paso 5", ".split"),
    "sin import": ({"import httpx2\n": ""}, "[MAL] Paso 1", "import httpx2"),
    "sin await": ({"return await": "return"}, "[MAL] Paso 2", "Falta un await"),
    "con el token": ({"{error!r}": "{token}"}, "[MAL] Paso 3", "pero no el token"),
    "sin permiso": (NO_SCOPE, "[MAL] Paso 5", "required_scopes"),
    "sin el último paso": (NO_USERS | NO_SCOPE, "[falta] Paso 5", "USERS"),
}


def test_the_finished_file_passes_whatever_its_own_names_are(tmp_path):
    assert check_minimo(tmp_path, 11, {"read_token": "leer", "USERS": "PERSONAS"}) == ""


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.aprendiz
def test_a_usual_mistake_gets_its_hint(mistake, tmp_path):
    changes, step, words = MISTAKES[mistake]
    assert_hint(check_minimo(tmp_path, 11, changes), step, words)


@pytest.mark.parametrize("lesson", [11, 12])
def test_after_only_the_short_route_it_names_the_missing_part(tmp_path, lesson):
    assert check_minimo(tmp_path, lesson, {}) == ""
    for block in blocks(PAGES["docs/01-notas.md"], "archivo", "añade", "cambio"):
        if block.target == "notas_core.py":
            write_block(block, tmp_path)
    assert_hint(first_failure(tmp_path, lesson), "Paso 1", "segunda parte de la lección 1")
