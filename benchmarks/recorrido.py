"""Compara una búsqueda con `--recorrer` con lo mínimo que cuesta mirar las fechas de la carpeta.

Esta parte funciona también en Windows: python -m benchmarks.recorrido BOVEDA
"""

import os
import statistics
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks import muestras
from benchmarks.servidores import connect, ours
from benchmarks.tabla import table
from benchmarks.velocidad import timed_search, wait_for_full_answer, wait_until_settled
from lecciones.comun.consola import Parser

SEARCHES = 100


def bare_walk(folder: str) -> None:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                bare_walk(entry.path)
            elif sys.platform == "win32":
                entry.stat()
            else:
                os.lstat(entry.path)


def measure(vault: Path, queries: list[str]) -> dict[str, str]:
    """Las tres medidas se alternan, para que el ruido de la máquina les afecte por igual."""
    wait_until_settled(vault)
    servers = {"Búsqueda con `--recorrer` (ms)": ours(vault, "--recorrer")}
    if sys.platform == "linux":  # En los demás sistemas siempre se recorre.
        servers["Búsqueda con inotify (ms)"] = ours(vault)
    times: dict[str, list[float]] = {name: [] for name in [*servers, "Recorrido solo (ms)"]}
    with ExitStack() as stack:
        sessions = {name: stack.enter_context(connect(s, vault)) for name, s in servers.items()}
        for session in sessions.values():
            wait_for_full_answer(session)
        for query in queries[:SEARCHES]:
            for name, session in sessions.items():
                times[name].append(timed_search(session, query)[0])
            start = time.perf_counter()
            bare_walk(str(vault))
            times["Recorrido solo (ms)"].append((time.perf_counter() - start) * 1000)
    medians = {name: statistics.median(own) for name, own in times.items()}
    rows = {name: f"{median:.0f}" for name, median in medians.items()}
    if sys.platform == "linux":
        swept, watched, walks = times.values()
        added = statistics.median(one - other for one, other in zip(swept, watched, strict=True))
        rows["Lo que añade, en recorridos"] = f"{added / statistics.median(walks):.2f}"
    return rows


if __name__ == "__main__":
    parser = Parser("", "Mide lo que cuesta recorrer la carpeta en cada llamada.")
    parser.prog = "python -m benchmarks.recorrido"
    parser.add_argument("boveda", metavar="BOVEDA", type=Path, help="obsidian-help, descomprimida")
    root = parser.parse_args().boveda.absolute()
    table("El recorrido", {"obsidian-help": measure(root, muestras.queries(root))})
