"""Ejecuta un programa sin shell, con un plazo y un tope de salida."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from time import monotonic, sleep
from typing import IO

from lecciones.verificador.arbol import process_tree

POLL_SECONDS = 0.005
DRAIN_SECONDS = 2
NOT_STARTED = 127  # El código que da un shell cuando no encuentra un programa.


class Deadline:
    """El plazo que comparten varios procesos. Para cancelarlos, `tick` lanza una excepción."""

    def __init__(self, seconds: float, tick: Callable[[], None] = lambda: None) -> None:
        self._end = monotonic() + seconds
        self._tick = tick

    def expired(self) -> bool:
        """Dice si ya pasó el plazo."""
        self._tick()
        return monotonic() >= self._end


@dataclass(frozen=True)
class Outcome:
    exit_code: int | None  # None si se agotó el plazo.
    output: str
    seconds: float
    is_cut: bool = False  # Si la salida pasó del tope.


class CappedOutput:
    """Guarda el principio y el final de una salida: el error suele estar al final."""

    def __init__(self, max_bytes: int) -> None:
        self._half = max_bytes // 2
        self._data = bytearray()
        self.dropped = 0

    def drain(self, pipe: IO[bytes]) -> None:
        """Lee la tubería hasta que se cierra."""
        with pipe:
            while chunk := pipe.read(65536):
                self._data += chunk
                extra = max(0, len(self._data) - 2 * self._half)
                del self._data[self._half : self._half + extra]
                self.dropped += extra

    def text(self) -> str:
        """Lo guardado, con un aviso donde falta un trozo."""
        gap = f"\n[Se omiten {self.dropped} bytes de salida.]\n" if self.dropped else ""
        data = self._data[: self._half] + gap.encode("utf-8") + self._data[self._half :]
        return data.decode("utf-8", errors="replace").replace("\r\n", "\n")


def run(
    argv: Sequence[str], cwd: Path, env: dict[str, str], deadline: Deadline, max_bytes: int = 65536
) -> Outcome:
    """Termine como termine, no deja vivo el proceso ni lo que este haya arrancado."""
    started = monotonic()
    output = CappedOutput(max_bytes)
    with ExitStack() as stack:
        try:
            process = stack.enter_context(process_tree(argv, cwd, env))
        except OSError as error:
            return Outcome(NOT_STARTED, f"No se puede ejecutar {argv[0]!r}: {error.strerror}\n", 0)
        # En otro hilo, porque en Windows no se puede leer una tubería con un plazo.
        reader = threading.Thread(target=output.drain, args=(process.stdout,), daemon=True)
        reader.start()
        while (exit_code := process.poll()) is None and not deadline.expired():
            sleep(POLL_SECONDS)
    reader.join(DRAIN_SECONDS)  # Sin aislamiento, un proceso huido puede retener la tubería.
    seconds = round(monotonic() - started, 3)
    return Outcome(exit_code, output.text(), seconds, is_cut=output.dropped > 0)
