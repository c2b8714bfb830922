"""Un proceso en segundo plano escucha al entrar y ya no está al salir."""

import socket
import sys

import pytest

from lecciones import segundo_plano
from lecciones.segundo_plano import StartError, free_port, listening

LISTENER = """
import os, socket
with socket.create_server(("127.0.0.1", int(os.environ["PUERTO"]))) as listener:
    listener.settimeout(120)
    while True:
        listener.accept()[0].close()
"""


def test_the_port_is_released_even_after_an_error():
    port = free_port()
    argv = [sys.executable, "-c", LISTENER]
    with pytest.raises(KeyError), listening(argv, port, env={"PUERTO": str(port)}) as process:
        socket.create_connection(("127.0.0.1", port)).close()
        raise KeyError
    assert process.poll() is not None
    socket.create_server(("127.0.0.1", port)).close()


def test_a_process_that_exits_is_reported():
    argv = [sys.executable, "-c", "raise SystemExit(3)"]
    with pytest.raises(StartError, match="código 3"), listening(argv, free_port()):
        pass


def test_a_process_that_never_listens_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(segundo_plano, "START_SECONDS", 0.1)
    argv = [sys.executable, "-c", "import time; time.sleep(120)"]
    with pytest.raises(StartError, match="no abrió su puerto"), listening(argv, free_port()):
        pass
