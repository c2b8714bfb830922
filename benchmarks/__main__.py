"""Repite todas las mediciones y escribe sus tablas en Markdown."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from benchmarks import carga, extremos, integridad, relevancia, servidores, velocidad
from lecciones.consola import Parser

ARCHIVE = "obsidian-help.tar.xz"
FILES = (ARCHIVE, "xquad.es.json", "xquad.en.json")


def table(title: str, columns: Mapping[str, Mapping[str, str]]) -> None:
    print(f"\n## {title}\n\n| | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for row in next(iter(columns.values())):
        cells = " | ".join(column[row].replace(".", ",") for column in columns.values())
        print(f"| {row} | {cells} |", flush=True)


def speed(vault: Path, peers: Path | None) -> None:
    servers: dict[str, Callable[[Path], servidores.Server]] = {
        "boveda": servidores.ours,
        "boveda `--recorrer`": lambda copy: servidores.ours(copy, "--recorrer"),
    }
    rivals = {n: partial(d, peers=peers.absolute()) for n, d in servidores.PEERS.items() if peers}
    table("Velocidad", {n: velocidad.measure(s, vault) for n, s in (servers | rivals).items()})
    larger = {name: velocidad.measure(server, vault, copies=10) for name, server in servers.items()}
    table("Con diez veces más notas", larger)


def main() -> None:
    parser = Parser("", "Repite las mediciones de docs/rendimiento.md. Solo en Linux.")
    parser.prog = "python -m benchmarks"
    parser.add_argument("datos", metavar="DATOS", type=Path, help=f"con {', '.join(FILES)}")
    parser.add_argument("--rivales", metavar="CARPETA", type=Path, help="donde los instalaste")
    args = parser.parse_args()
    if sys.platform != "linux":
        parser.error("Las mediciones solo funcionan en Linux")
    needed = [args.datos / name for name in FILES]
    needed += [args.rivales / name for name in ("mvm", "node_modules") if args.rivales]
    for path in needed:
        if not path.exists():
            parser.error(f"Falta {path}")

    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-xf", args.datos / ARCHIVE, "-C", folder], check=True)
        [vault] = Path(folder).iterdir()
        vaults = {"`es/`": vault / "es", "Toda la bóveda": vault}
        table("Integridad", {name: integridad.measure(path) for name, path in vaults.items()})
        table("Relevancia", {"MRR@10": relevancia.measure(args.datos)})
        speed(vault, args.rivales)
        table("Notas enormes", {f"{size} MiB (s)": extremos.measure(size) for size in (1, 8)})
        print("\n## Carga por HTTP\n", flush=True)
        carga.main([str(vault)])


if __name__ == "__main__":
    main()
