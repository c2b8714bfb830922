"""Varios servidores, arrancados a la vez, se turnan en cada consulta.

Así un rato de máquina lenta los frena a todos por igual, y el cociente entre dos apenas cambia.
"""

import random
import shutil
import statistics
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from benchmarks.servidores import Describe, Server, Session, connect
from benchmarks.velocidad import timed_search, wait_for_full_answer, wait_until_settled

OURS = "boveda"


def _start(stack: ExitStack, server: Server, source: Path, home: Path) -> Session:
    """Si `home` ya existe, el servidor aprovecha su copia de la bóveda y el índice que dejó."""
    if home.exists():
        server = replace(server, prepare=[])
    else:
        shutil.copytree(source, home / "boveda")
    wait_until_settled(home / "boveda")
    return stack.enter_context(connect(server, home))


def _asked(servers: Mapping[str, Describe], homes: Path, every: bool) -> dict[str, Server]:
    """Los servidores a los que se les puede pedir lo mismo: todas las palabras, o alguna."""
    asked = {}
    for name, describe in servers.items():
        server = describe(homes / name / "boveda")
        if arguments := server.every_word if every else server.any_word:
            asked[name] = replace(server, arguments=arguments)
    return asked


def measure(
    described: Mapping[str, Describe], vault: Path, queries: list[str], homes: Path, every: bool
) -> dict[str, dict[str, str]]:
    """Cada manera de preguntar tiene sus propios procesos, para no aprovechar lo ya buscado."""
    servers = _asked(described, homes, every)
    rng = random.Random(0)
    times: dict[str, list[float]] = {name: [] for name in servers}
    answered = dict.fromkeys(servers, 0)
    with ExitStack() as stack:
        sessions = {
            name: _start(stack, each, vault, homes / name) for name, each in servers.items()
        }
        for session in sessions.values():
            wait_for_full_answer(session)
        for query in queries:
            for name in rng.sample(list(sessions), len(sessions)):
                elapsed, names = timed_search(sessions[name], query)
                if names is None:
                    raise RuntimeError(f"Falló la búsqueda de {query!r} en {name}")
                times[name].append(elapsed)
                answered[name] += bool(names)
        memory = {name: session.megabytes(sum) for name, session in sessions.items()}
    medians = {name: statistics.median(own) for name, own in times.items()}
    return {
        name: {
            "Mediana (ms)": f"{medians[name]:.1f}",
            "p95 (ms)": f"{statistics.quantiles(times[name], n=20)[-1]:.1f}",
            "Mediana de boveda entre esta": f"{medians[OURS] / medians[name]:.2f}",
            "Consultas con algún resultado": f"{answered[name]}/{len(queries)}",
            "Memoria al acabar (MB)": f"{memory[name]:.0f}",
        }
        for name in servers
    }
