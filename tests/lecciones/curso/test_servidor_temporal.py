"""Un proceso en segundo plano escucha al entrar y ya no está al salir."""

import socket
import sys

import pytest

from lecciones.comun import servidor_temporal
from lecciones.comun.servidor_temporal import StartError, free_port, listening

LISTENER = """
import os, socket
with socket.create_server(("127.0.0.1", int(os.environ["PUERTO"]))) as listener:
    listener.settimeout(120)
    while True:
        with listener.accept()[0] as client:
            client.recv(1)  # Si cerrara antes que el cliente, el puerto quedaría en TIME_WAIT.
"""


def test_the_port_is_released_even_after_an_error():
    port = free_port()
    argv = [sys.executable, "-c", LISTENER]
    with pytest.raises(KeyError), listening(argv, port, env={"PUERTO": str(port)}) as process:
        assert process.poll() is None
        raise KeyError
    assert process.poll() is not None
    socket.create_server(("127.0.0.1", port)).close()


def test_a_process_that_exits_is_reported():
    argv = [sys.executable, "-c", "raise SystemExit(3)"]
    with pytest.raises(StartError, match="código 3"), listening(argv, free_port()):
        pass


def test_a_process_that_never_listens_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(servidor_temporal, "START_SECONDS", 0.1)
    argv = [sys.executable, "-c", "import time; time.sleep(120)"]
    with pytest.raises(StartError, match="no abrió su puerto"), listening(argv, free_port()):
        pass
