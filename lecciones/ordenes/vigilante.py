"""Un programa que se pone entre el cliente y un servidor ajeno, y les pasa lo que se dicen.

Hace tres cosas que el cliente del SDK no hace: corta al servidor que escribe sin fin, se fija en
cuándo escribe, y no deja vivo ninguno de sus procesos. Esto último vale también si alguien mata
al cliente, porque entonces se cierra la entrada de este programa.

Recibe la orden y el entorno del servidor en la variable ORDER, como JSON. Lo que ve lo anota en
su stderr, con un par [qué, texto] en cada línea.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

ORDER = "ORDEN_DEL_SERVIDOR"
MAX_MEGABYTES = 10
MAX_BYTES = MAX_MEGABYTES * 1_000_000
CHUNK_BYTES = 65_536
GRACE_SECONDS = 3  # Lo que tiene el servidor para terminar cuando se cierra su entrada.
PR_SET_CHILD_SUBREAPER = 36  # De <linux/prctl.h>.

# Lo que se anota.
STDERR = "stderr"  # Un trozo de lo que el servidor escribe ahí.
LATE = "tarde"  # Un trozo de stdout que llega cuando el cliente ya se ha ido.
UNFINISHED = "sin terminar"  # Si lo último que llegó a tiempo no acaba en un salto de línea.
ENDLESS_LINE = "línea sin fin"
FLOOD = "demasiado"
NOT_STARTED = "no arranca"

client_left = threading.Event()
finished = threading.Event()


def note(kind: str, data: bytes = b"") -> None:
    """Anota algo. Con latin-1, cualquier byte cabe en un JSON y se puede recuperar."""
    sys.stderr.write(json.dumps([kind, data.decode("latin-1")]) + "\n")
    sys.stderr.flush()


def chunks(stream: IO[bytes]) -> Iterator[bytes]:
    """Lo que va llegando, sin esperar a que termine una línea."""
    while chunk := os.read(stream.fileno(), CHUNK_BYTES):
        yield chunk


def limited(stream: IO[bytes], name: bytes) -> Iterator[bytes]:
    """Como `chunks`, pero lo para todo cuando llega demasiado."""
    total = 0
    in_this_line = 0
    for chunk in chunks(stream):
        total += len(chunk)
        in_this_line = 0 if b"\n" in chunk else in_this_line + len(chunk)
        if total > MAX_BYTES:
            note(ENDLESS_LINE if in_this_line > MAX_BYTES / 2 else FLOOD, name)
            finished.set()
            return
        yield chunk


def pass_input(stdin: IO[bytes]) -> None:
    """Del cliente al servidor. Cuando el cliente se va, empieza la cuenta atrás."""
    with suppress(OSError), stdin:
        for chunk in chunks(sys.stdin.buffer):
            stdin.write(chunk)
            stdin.flush()
        client_left.set()
    time.sleep(GRACE_SECONDS)
    finished.set()


def pass_output(stdout: IO[bytes]) -> None:
    """Del servidor al cliente."""
    with suppress(OSError):
        for chunk in limited(stdout, b"stdout"):
            if client_left.is_set():
                note(LATE, chunk)
                continue
            note(UNFINISHED, b"" if chunk.endswith(b"\n") else b"1")
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()


def keep_errors(stderr: IO[bytes]) -> None:
    """Del stderr del servidor a las anotaciones."""
    for chunk in limited(stderr, b"stderr"):
        note(STDERR, chunk)


def adopt_orphans() -> None:
    """En Linux, un proceso que se queda sin padre pasa a ser hijo de este, y así no se escapa."""
    if sys.platform == "linux":
        with suppress(ImportError):  # Hay instalaciones de Python sin ctypes.
            import ctypes

            ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def children() -> Iterator[int]:
    """Los hijos de este proceso, en Linux."""
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):  # Ha terminado mientras se miraba.
            if b"\nPPid:\t%d\n" % os.getpid() in status.read_bytes():
                yield int(status.parent.name)


def end_descendants() -> None:
    """Al morir cada hijo se heredan los suyos, así que se repite hasta que no queda ninguno."""
    if sys.platform == "linux":
        with suppress(PermissionError):  # Un proceso de otro usuario no se deja.
            while pids := list(children()):
                for pid in pids:
                    with suppress(ProcessLookupError, ChildProcessError):
                        os.kill(pid, signal.SIGKILL)
                        os.waitpid(pid, 0)


def watch(server: subprocess.Popen[bytes]) -> None:
    """Pasa los mensajes hasta que el servidor termina, o hasta que hay que pararlo."""
    writer = threading.Thread(target=pass_input, args=[server.stdin])
    readers = [
        threading.Thread(target=pass_output, args=[server.stdout]),
        threading.Thread(target=keep_errors, args=[server.stderr]),
    ]
    for thread in [writer, *readers]:
        thread.start()
    while server.poll() is None and not finished.is_set():
        time.sleep(0.01)
    end_descendants()
    for reader in readers:
        reader.join(timeout=0.5)  # Aún pueden quedar por leer sus últimas palabras.


def main() -> None:
    """Arranca el servidor, lo vigila y termina con todo lo que quede."""
    argv, env = json.loads(os.environ[ORDER])
    adopt_orphans()
    # El SDK envía SIGTERM a todo el grupo, y este programa tiene que ser el último en irse.
    signal.signal(signal.SIGTERM, lambda number, frame: finished.set())
    pipe = subprocess.PIPE
    try:
        server = subprocess.Popen(argv, env=env, stdin=pipe, stdout=pipe, stderr=pipe)
    except (OSError, ValueError) as error:
        note(NOT_STARTED, str(error).encode(errors="replace"))
        return
    watch(server)
    if sys.platform != "win32":  # En Windows, el SDK ya termina todos los procesos.
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)  # Sin esperar a los hilos, que pueden seguir leyendo.


if __name__ == "__main__":
    main()
