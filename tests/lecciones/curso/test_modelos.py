"""Las reglas de la URL, la clave y la petición que comparten las lecciones 8 y 9."""

import argparse
import asyncio
import gzip

import pytest
from apoyo.modelos import fake_api

from lecciones.comun import modelos
from lecciones.comun.modelos import Model, ModelError, add_model_options, open_model

KEY = "clave-de-prueba"


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """Apunta las esperas entre dos intentos, en lugar de hacerlas."""
    waited = []

    async def sleep(seconds):
        waited.append(seconds)

    monkeypatch.setattr(modelos.anyio, "sleep", sleep)
    return waited


def post(url, seconds=60, body=None):
    return asyncio.run(Model("m", url, KEY).post("ruta", body or {}, seconds))


def error_of(url, **options):
    with pytest.raises(ModelError) as caught:
        post(url, **options)
    assert str(caught.value).isprintable() and KEY not in str(caught.value)
    return caught.value


def opened(*argv):
    parser = argparse.ArgumentParser()
    add_model_options(parser)
    return open_model(parser.parse_args(argv))


def test_the_request_carries_the_model_the_key_and_any_text(monkeypatch):
    monkeypatch.setenv("MODELO_CLAVE", f" {KEY}\n")
    with fake_api(lambda request: request.send({"bien": 1})) as api:
        model = opened("--modelo", "m", "--url", api.url + "/")
        assert asyncio.run(model.post("ruta", {"texto": "ñ\ud83d"}, 60)) == {"bien": 1}
    [request] = api.requests
    assert (request.path, request.body) == ("/v1/ruta", {"model": "m", "texto": "ñ\ud83d"})
    assert request.headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("http://modelos.example/v1", "https"),
        ("http://localhost.example/v1", "https"),
        ("http://192.0.2.1/v1", "https"),
        ("localhost:8008", "no es válida"),
        ("http://[::1/v1", "no es válida"),
        ("http://127.0.0.1:99999/v1", "no es válida"),
        ("http://127.0.0.1:0/v1", "no es válida"),
        ("", "no es válida"),
        ("https://yo:secreto@modelos.example/v1", "MODELO_CLAVE"),
        ("https://modelos.example/v1?key=secreto", "MODELO_CLAVE"),
    ],
)
def test_notes_leave_the_machine_only_over_https(url, words):
    with pytest.raises(ModelError, match=words) as caught:
        Model("m", url)
    assert "secreto" not in str(caught.value)


@pytest.mark.parametrize(
    ("argv", "warns"),
    [
        (["--modelo", "m"], False),
        (["--modelo", "m", "--url", "http://LOCALHOST:8008/v1"], False),
        (["--modelo", "m", "--url", "http://[::1]:8008/v1"], False),
        (["--modelo", "m", "--url", "https://modelos.example/v1"], True),
        (["--modelo", "grande:cloud", "--permitir-nube"], True),
    ],
)
def test_the_person_is_told_when_notes_will_leave_the_machine(argv, warns, capsys):
    opened(*argv)  # No abre ninguna conexión.
    assert ("saldrá de esta máquina" in capsys.readouterr().err) == warns


@pytest.mark.parametrize(
    ("name", "shown", "words"),
    [
        ("grande:120b-cloud", ({}, 404), "--permitir-nube"),
        ("grande:CLOUD", ({}, 404), "--permitir-nube"),
        (
            "mio",
            ({"remote_host": "https://modelos.example"}, 200),
            "modelos.example.*permitir-nube",
        ),
        ("mio", ({}, 500), "HTTP 500"),
    ],
)
def test_no_note_goes_to_a_forwarded_model_until_it_is_allowed(name, shown, words):
    with fake_api(lambda request: request.send({"bien": 1})) as api:
        api.shown = shown
        options = ["--modelo", name, "--url", api.url]
        with pytest.raises(ModelError, match=words):
            asyncio.run(opened(*options).post("ruta", {"texto": "nota"}, 60))
        assert api.requests == []
        assert asyncio.run(opened(*options, "--permitir-nube").post("ruta", {}, 60)) == {"bien": 1}


@pytest.mark.parametrize(("name", "key"), [("", ""), ("a\nb", ""), ("m", "secreto ñ")])
def test_a_bad_name_or_key_is_refused_without_showing_it(name, key):
    with pytest.raises(ModelError) as caught:
        Model(name, key=key)
    assert "secreto" not in str(caught.value)


@pytest.mark.parametrize(
    ("status", "data", "words"),
    [
        (404, {"error": {"message": "model 'm' not found"}}, "ollama pull m"),
        (404, {"error": {"message": "The model `m` does not exist"}}, "Revisa --modelo"),
        (404, {"error": {"code": 404, "message": "File Not Found"}}, "terminar en /v1"),
        (404, b"404 page not found", "terminar en /v1"),
        (401, {"error": {"message": f"mala: {KEY}"}}, "MODELO_CLAVE"),
        (400, {"error": f"\x1b[2J\nBearer {KEY}"}, "Bearer [clave oculta]"),
        (400, {"error": "x" * 295 + KEY}, "x[clav…"),
        (500, b"<html>", "mira su registro"),
        (200, b"<html>", "no es la de una API"),
        (200, [1], "no es la de una API"),
    ],
)
def test_a_refusal_is_one_line_that_never_shows_the_key(status, data, words):
    with fake_api(lambda request: request.send(data, status)) as api:
        error = error_of(api.url)
    assert words in str(error)
    assert error.status == (0 if status == 200 else status)


@pytest.mark.parametrize("status", [200, 400, 403, 404, 500])
@pytest.mark.parametrize(
    "data",
    [
        {"error": "Sin saldo"},
        {"error": {"message": "Sin saldo", "code": 402}, "choices": None},
        {"error": {"code": "Sin saldo"}},
    ],
)
def test_the_reason_of_the_server_is_told_and_the_url_is_not_blamed(status, data):
    with fake_api(lambda request: request.send(data, status)) as api:
        text = str(error_of(api.url))
    assert "Sin saldo" in text and "--url" not in text


@pytest.mark.parametrize(
    "data",
    [
        [{"error": {"code": 400, "message": "Sin saldo"}}],
        {"object": "error", "message": "Sin saldo"},
        {"error": "Bad Request", "message": "Sin saldo"},
        {"detail": "Sin saldo"},
        b"Sin saldo\n",
    ],
)
def test_the_reason_is_found_wherever_the_server_keeps_it(data):
    with fake_api(lambda request: request.send(data, 400)) as api:
        assert str(error_of(api.url)).endswith("(HTTP 400): Sin saldo")


def test_a_null_error_is_no_error():
    with fake_api(lambda request: request.send({"error": None, "bien": 1})) as api:
        assert post(api.url)["bien"] == 1


@pytest.mark.parametrize(
    ("statuses", "retry_after", "waits", "works"),
    [
        ([429], "7", [7], True),
        ([429], "Sat, 26 Dec 2026 10:00:00 GMT", [0.5], True),
        ([500, 500], "", [0.5, 1], True),
        ([503] * 9, "", [0.5, 1], False),
        ([429], "3600", [], False),
        ([400], "1", [], False),
    ],
)
def test_a_passing_failure_is_tried_again_within_a_bound(
    pauses, statuses, retry_after, waits, works
):
    pending = list(statuses)

    def respond(request):
        request.send({"bien": 1}, pending.pop(0) if pending else 200, Retry_After=retry_after)

    with fake_api(respond) as api:
        assert post(api.url) == {"bien": 1} if works else error_of(api.url).status == statuses[0]
    assert (pauses, len(api.requests)) == (waits, len(waits) + 1)


def test_a_server_that_is_down_says_how_to_start_it():
    with fake_api(None) as api:
        url = api.url
    assert "ollama serve" in str(error_of(url))


def test_a_reply_that_is_not_http_is_not_quoted():
    with fake_api(lambda request: request.wfile.write(f"{KEY}\r\n\r\n".encode())) as api:
        assert "cortó la conexión" in str(error_of(api.url))


def test_notes_never_follow_a_redirect_or_a_proxy(monkeypatch):
    with (
        fake_api(lambda request: request.send({"bien": 1})) as other,
        fake_api(lambda request: request.send({}, 307, Location=other.url)) as api,
    ):
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert "redirige" in str(error_of(api.url))
    assert other.requests == []


def test_the_deadline_covers_a_model_that_answers_byte_by_byte():
    def trickle(request):
        request.send(b" ")
        for _ in range(3000):
            if request.server.closing.wait(0.01):
                return
            request.wfile.write(b" ")

    with fake_api(trickle) as api:
        assert "no respondió en 0.1 s" in str(error_of(api.url, seconds=0.1))


def test_a_huge_reply_is_refused_even_if_it_comes_compressed(monkeypatch):
    monkeypatch.setattr(modelos, "MAX_MIB", 1)
    data = gzip.compress(b" " * 2**21)
    with fake_api(lambda request: request.send(data, Content_Encoding="gzip")) as api:
        assert "pasa de 1 MiB" in str(error_of(api.url))
