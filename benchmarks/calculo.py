"""Lo que tarda y lo que ocupa `calcular`, en un diario de tres años y en una bóveda real."""

import json
import random
import statistics
import tempfile
from datetime import date, timedelta
from pathlib import Path

from benchmarks.servidores import connect, ours
from benchmarks.velocidad import QUERIES, timed_search, wait_until_settled

ROUNDS = 5
KINDS = ["comida", "ocio", "casa", "transporte", "salud"]
CALLS: dict[str, dict[str, object]] = {
    "Gasto por tipo": {"valor": "gasto", "por": "tipo"},
    "Comida, por meses": {"valor": "gasto", "por": "archivo.fecha:mes", "donde": ["tipo=comida"]},
    "Ánimo según el sueño": {"valor": "ánimo", "por": "sueño"},
    "Etiquetas": {"por": "archivo.etiquetas"},
    "Enlaces rotos": {"por": "archivo.enlaces_rotos"},
    "Tareas por proyecto": {"de": "tareas", "por": "proyecto"},
}


def write_diary(folder: Path, days: int) -> None:
    """Un diario inventado, con una semilla fija: dos gastos y una tarea cada día."""
    rng = random.Random(0)
    for number in range(days):
        lines = [f"---\nánimo: {rng.randint(1, 5)}\nsueño: {rng.randint(45, 95) / 10}\n---"]
        for kind in rng.choices(KINDS, k=2):
            lines.append(f"- Algo [gasto:: {rng.randint(100, 9000) / 100}] [tipo:: {kind}]")
        lines.append(f"- [ ] [[Tema {number % 300}]] #t{number % 80} [proyecto:: p{number % 9}]")
        name = f"{date(2010, 1, 1) + timedelta(number)}.md"
        (folder / name).write_text("\n".join(lines), encoding="utf-8")


def measure(vault: Path) -> dict[str, str]:
    """Cada llamada, ya repetida, junto a tres búsquedas con --recorrer en la misma bóveda."""
    wait_until_settled(vault)
    rows = {}
    with connect(ours(vault), vault) as plain, connect(ours(vault, "--recorrer"), vault) as swept:
        for name, arguments in CALLS.items():
            size = len(json.dumps(plain.call("calcular", **arguments), ensure_ascii=False))
            times = [plain.milliseconds("calcular", **arguments) for _ in range(ROUNDS)]
            rows[name] = f"{statistics.median(times):.0f} ms, {size} caracteres"
        swept.search(QUERIES[0])
        search = statistics.median(timed_search(swept, query)[0] for query in QUERIES)
    return rows | {"Tres búsquedas con `--recorrer`": f"{3 * search:.0f} ms"}


def measure_diary(days: int) -> dict[str, str]:
    """Lo mismo, en un diario con tantas notas."""
    with tempfile.TemporaryDirectory() as folder:
        write_diary(Path(folder), days)
        return measure(Path(folder))
