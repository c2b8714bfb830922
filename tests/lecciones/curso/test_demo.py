"""Una demo que falla lo dice en una línea, sin traza."""

import httpx2
import pytest

from lecciones.comun.demo import run_demo


@pytest.mark.parametrize(
    "error",
    [
        httpx2.ReadTimeout(""),
        httpx2.ConnectError("All connection attempts failed"),
        ExceptionGroup("del cliente", [httpx2.ReadError("")]),
    ],
)
def test_a_server_that_does_not_answer_over_http_is_one_line(error):
    async def demo():
        raise error

    with pytest.raises(SystemExit) as stop:
        run_demo(demo())
    assert stop.value.code == "La demo falló: el servidor no respondió. Vuelve a ejecutarla."
