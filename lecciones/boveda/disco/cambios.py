"""«¿Qué ha cambiado?» es una interfaz con dos respuestas. Solo aquí se sabe cuál se usa.

La de recorrido.py vale en todas partes. La de vigia.py es más rápida, pero solo para Linux.
"""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from lecciones.boveda.disco.patrones import Exclusions
from lecciones.boveda.disco.recorrido import Signatures
from lecciones.boveda.disco.recorrido import Survey as Survey
from lecciones.boveda.disco.recorrido import Sweep as Sweep
from lecciones.boveda.texto.nota import Note


class Detector(Protocol):
    def everything(self, exclusions: Exclusions) -> Survey:
        """Da todas las notas, hayan cambiado o no."""

    def changed(self, exclusions: Exclusions, only: str | None, known: Signatures) -> Survey:
        """Mira lo que pueda haber cambiado desde la última vez. Con `only`, basta esa nota."""

    def missed(self, notes: Iterable[Note]) -> set[str]:
        """De unas notas que se van a mostrar, las que cambiaron sin que `changed` lo viera."""


def detector(root: Path, watch: bool) -> Detector:
    """La mejor forma que hay en este sistema de saber qué ha cambiado."""
    if watch and sys.platform == "linux":
        from lecciones.boveda.disco.vigia import KernelQueue  # Solo aquí hace falta ctypes.

        return KernelQueue(root)
    return Sweep(root)
