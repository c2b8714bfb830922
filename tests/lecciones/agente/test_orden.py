"""La orden `agente` entera: la bóveda real por stdio, y un guion por HTTP en lugar del modelo."""

import httpx2
import pytest
from apoyo.comun import assert_one_line_error, run_cli
from apoyo.modelos import fake_api

from lecciones.agente.guion import script, serving


@pytest.fixture(scope="module")
def url():
    with serving() as url:
        yield url


def test_a_chat_hides_what_is_excluded_and_outlives_an_error(tmp_path, write):
    write({"Huerto.md": "Riego los tomates 🍅", "-Diario/Hoy.md": "Azafrán, tomates y ciruelas"})

    def respond(request):
        if request.body["messages"][-1]["content"] == "falla":
            return request.send({"error": {"message": "model 'guion' not found"}}, 404)
        message = script(request.body)
        return request.send(
            {"choices": [{"message": message | {"content": f"\x1b{message['content']}"}}]}
        )

    with fake_api(respond) as api:
        options = ["--modelo", "guion", "--url", api.url, "--excluir=-Diario/", "--temperatura=0"]
        typed = "falla\n\nmis tomates\nlas ciruelas\nSalir\nya no\n"
        env = {"MODELO_CLAVE": "clave-de-prueba"}
        result = run_cli("agente", tmp_path, *options, typed=typed, env=env)
    first, second = result.stdout.splitlines()
    assert first.startswith("[Soy un guion, no un modelo] La nota termina así: Riego los tomates")
    assert "No encuentro ninguna nota" in second
    assert '> leer_nota {"nombre": "Huerto.md"}' in result.stderr
    assert "ollama pull guion" in result.stderr and result.returncode == 1
    assert "clave-de-prueba" not in result.stdout + result.stderr
    assert {request.body["temperature"] for request in api.requests} == {0}
    sent = str([request.body for request in api.requests])
    assert "Azafrán" not in sent and "Hoy.md" not in sent and "ya no" not in sent


def test_a_missing_folder_is_the_one_line_of_the_vault(tmp_path, url):
    result = run_cli("agente", tmp_path / "nada", "--modelo", "guion", "--url", url, "¿Qué?")
    assert_one_line_error(result, "no existe")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "--modelo"),
        (["--modelo", "m", "sin", "comillas"], "entre comillas"),
        (["--modelo", "m", "--rondas", "0"], "positivos"),
        (["--modelo", "m", "--temperatura", "nan"], "de 0 a 2"),
        (["--modelo", "m", "--url", "ollama"], "La URL no es válida"),
    ],
)
def test_a_mistake_in_the_options_is_one_line(tmp_path, url, options, words):
    assert_one_line_error(run_cli("agente", tmp_path, "--url", url, *options), words)


def test_the_stand_in_refuses_a_bad_port_and_a_bad_request(url):
    assert_one_line_error(run_cli("demo", "agente", "--guion", "70000"), "Elige otro")
    with httpx2.Client(trust_env=False) as http:
        assert http.post(f"{url}/chat/completions", json={"messages": []}).status_code == 400
