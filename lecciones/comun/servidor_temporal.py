"""Arranca un servidor en otro proceso, espera a que escuche y lo para al terminar."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from lecciones.comun.curso import IMPORT_ENV, command

START_SECONDS = 60
STOP_SECONDS = 10

Process = subprocess.Popen[bytes]


class StartError(Exception):
    """El proceso no llegó a escuchar."""


def free_port() -> int:
    """Un puerto de 127.0.0.1 que ahora mismo está libre."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def accepts(port: int) -> bool:
    """Si alguien escucha en ese puerto de 127.0.0.1."""
    with socket.socket() as probe:
        probe.settimeout(0.2)  # Windows tarda dos segundos en dar un puerto por cerrado.
        return probe.connect_ex(("127.0.0.1", port)) == 0


def stop(process: Process, port: int) -> None:
    """Para el proceso y espera a que suelte el puerto. Si ya terminó, no hace nada."""
    if process.poll() is not None:
        return
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(STOP_SECONDS)
    process.kill()
    process.wait()
    # En Windows, el python.exe de un entorno virtual solo es un lanzador. El servidor es su
    # hijo, y el sistema lo termina un instante después.
    deadline = time.monotonic() + STOP_SECONDS
    while accepts(port) and time.monotonic() < deadline:
        time.sleep(0.02)


@contextmanager
def listening(
    argv: Sequence[str],
    port: int,
    *,
    env: Mapping[str, str] | None = None,
    stderr: int | IO[bytes] | None = None,
) -> Iterator[Process]:
    """Mantiene en marcha `argv`, que debe escuchar en 127.0.0.1:`port`. `env` se suma al actual."""
    with subprocess.Popen(
        argv,
        env={**os.environ, **IMPORT_ENV, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=stderr,
    ) as process:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not accepts(port):
                if process.poll() is not None:
                    raise StartError(
                        f"El servidor terminó con el código {process.returncode}. "
                        f"Para ver por qué, ejecuta: {subprocess.list2cmdline(argv)}"
                    )
                if time.monotonic() > deadline:
                    raise StartError(f"El servidor no abrió su puerto en {START_SECONDS} s.")
                time.sleep(0.02)
            yield process
        finally:
            stop(process, port)


@contextmanager
def http_lesson(
    *args: str, env: Mapping[str, str] | None = None, stderr: int | IO[bytes] | None = None
) -> Iterator[tuple[str, Process]]:
    """Sirve `python -m lecciones ARGS` en un puerto libre. Da su URL y su proceso."""
    port = free_port()
    # Las variables que tengas en tu terminal no deben cambiar una demo ni una prueba.
    clean = {name: "" for name in os.environ if name.startswith("MCP_")}
    settings = {**clean, **(env or {}), "MCP_PORT": str(port)}
    with listening(command(*args), port, env=settings, stderr=stderr) as process:
        yield f"http://127.0.0.1:{port}/mcp", process
