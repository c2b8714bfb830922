"""Muchos clientes buscan a la vez en una bóveda por HTTP. Solo para Linux: lee /proc."""

import asyncio
import os
import random
import secrets
import statistics
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from mcp import Client, MCPError
from mcp.client.oauth import BearerAuth

from lecciones.comun.consola import Parser, exit_on
from lecciones.comun.demo import DemoError, call, run_demo
from lecciones.comun.servidor_temporal import StartError, http_lesson

QUERIES = 200


@dataclass
class Tally:
    milliseconds: list[float] = field(default_factory=list)
    errors: int = 0
    wrong: int = 0


def megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text(encoding="utf-8")
    return int(status.split("VmRSS:")[1].split()[0]) * 1024 / 1e6


async def reference_answers(client: Client) -> dict[str, Any]:
    """Elige nombres de notas como consultas y guarda su respuesta sin nadie más conectado."""
    names: set[str] = set()
    start = 0
    while start is not None:
        page = await call(client, "listar_notas", desde=start, limite=200)
        names.update(PurePosixPath(note["nombre"]).stem for note in page["notas"])
        start = page["siguiente"]
    usable = sorted(name for name in names if any(map(str.isalpha, name)))
    queries = random.Random(0).sample(usable, min(QUERIES, len(usable)))
    answers = {query: await call(client, "buscar_notas", consulta=query) for query in queries}
    # Si todas las respuestas fueran iguales, una entregada a otro cliente pasaría por buena.
    if len({repr(answer["resultados"]) for answer in answers.values()}) < 2:
        raise DemoError("la bóveda necesita al menos dos notas distintas.")
    return answers


async def search(client: Client, queries: list[str], answers: dict[str, Any], tally: Tally) -> None:
    for query in queries:
        start = time.perf_counter()
        try:
            answer = await call(client, "buscar_notas", consulta=query)
            tally.wrong += answer != answers[query]
        except (DemoError, MCPError):
            tally.errors += 1
        tally.milliseconds.append((time.perf_counter() - start) * 1000)


async def measure(url: str, token: str, pid: int, clients: int, searches: int) -> None:
    def connect(mode: str) -> Client:
        return Client(url, mode=mode, auth=BearerAuth(token), keep_open_on_network_error=True)

    async with connect("auto") as client:
        answers = await reference_answers(client)
    queries = random.Random(1).choices(list(answers), k=searches)
    tally = Tally()
    connected = asyncio.Barrier(clients + 1)

    async def one_client(number: int) -> None:
        async with connect("legacy" if number % 2 else "auto") as client:
            await client.list_tools()  # Si no, la pediría dentro de su primera búsqueda.
            await connected.wait()
            await search(client, queries[number::clients], answers, tally)

    before = megabytes(pid)
    async with asyncio.TaskGroup() as group:
        for number in range(clients):
            group.create_task(one_client(number))
        await connected.wait()
        start = time.perf_counter()
    seconds = time.perf_counter() - start

    times = tally.milliseconds
    rows = {
        "Clientes / búsquedas": f"{clients} / {len(times)}",
        "Errores / respuestas distintas": f"{tally.errors} / {tally.wrong}",
        "Llamadas por segundo": f"{len(times) / seconds:.0f}",
        "Mediana (ms)": f"{statistics.median(times):.0f}",
        "p95 (ms)": f"{statistics.quantiles(times, n=20, method='inclusive')[-1]:.0f}",
        "Memoria antes / después (MB)": f"{before:.0f} / {megabytes(pid):.0f}",
    }
    print("| Medida | Valor |\n| --- | --- |")
    for label, value in rows.items():
        print(f"| {label} | {value} |")
    if tally.errors or tally.wrong:
        raise DemoError(f"hubo {tally.errors} errores y {tally.wrong} respuestas distintas.")


def main(argv: list[str]) -> None:
    parser = Parser("carga", "Mide `boveda CARPETA --http` con muchos clientes a la vez.")
    parser.prog = "python -m benchmarks.carga"
    parser.add_argument("vault", metavar="BOVEDA", type=Path, help="la carpeta de notas")
    parser.add_argument("--clientes", metavar="N", type=int, default=50, help="por omisión, 50")
    parser.add_argument("--busquedas", metavar="N", type=int, default=5000, help="en total; 5000")
    args = parser.parse_args(argv)
    if args.clientes < 1 or args.busquedas < max(2, args.clientes):
        parser.error("Hacen falta un cliente y dos búsquedas, y al menos una por cliente")
    if not args.vault.is_dir():
        parser.error(f"{str(args.vault)!r} no es una carpeta")
    if sys.platform != "linux":
        parser.error("Esta medición solo funciona en Linux")
    os.environ["NO_PROXY"] = "*"  # Todo ocurre en esta máquina: un proxy no llegaría a ella.
    token = secrets.token_urlsafe()
    lesson = ("boveda", str(args.vault.absolute()), "--http")
    with exit_on(StartError), http_lesson(*lesson, env={"MCP_TOKEN": token}) as (url, process):
        run_demo(measure(url, token, process.pid, args.clientes, args.busquedas))


if __name__ == "__main__":
    main(sys.argv[1:])
