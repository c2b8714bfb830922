"""Repite todas las mediciones y escribe sus tablas en Markdown."""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

from benchmarks import (
    busqueda,
    calculo,
    carga,
    crecimiento,
    extremos,
    integridad,
    llamadas,
    muestras,
    recorrido,
    relevancia,
    velocidad,
)
from benchmarks.servidores import PEERS, Describe, ours
from benchmarks.tabla import table
from lecciones.comun.consola import Parser

ARCHIVE = "obsidian-help.tar.xz"
FILES = (ARCHIVE, "xquad.es.json", "xquad.en.json")
PARTS = [
    *["busqueda", "arranque", "recorrido", "relevancia", "servidores"],
    *["escala", "llamadas", "integridad", "extremos", "carga"],
    *["privacidad", "calculo", "crecimiento"],
]
WAYS = {"alguna palabra": False, "todas las palabras": True}
BOTH_WAYS: dict[str, Describe] = {
    "boveda": ours,
    "boveda `--recorrer`": lambda vault: ours(vault, "--recorrer"),
}


def parse() -> argparse.Namespace:
    parser = Parser("", "Repite las mediciones de docs/rendimiento.md. Solo en Linux.")
    parser.prog = "python -m benchmarks"
    parser.add_argument("datos", metavar="DATOS", type=Path, help=f"con {', '.join(FILES)}")
    parser.add_argument("--rivales", metavar="CARPETA", type=Path, help="donde los instalaste")
    parser.add_argument("--anterior", metavar="CARPETA", type=Path, help="otra versión del curso")
    parser.add_argument("--solo", nargs="+", choices=PARTS, default=PARTS, help="solo esas partes")
    parser.add_argument(
        "--indices", metavar="CARPETA", type=Path, help="guarda los de busqueda para otra vez"
    )
    args = parser.parse_args()
    if sys.platform != "linux":
        parser.error("Las mediciones solo funcionan en Linux")
    needed = [args.datos / name for name in FILES]
    needed += [args.rivales / name for name in ("mvm", "node_modules") if args.rivales]
    needed += [args.anterior / "lecciones"] if args.anterior else []
    for path in needed:
        if not path.exists():
            parser.error(f"Falta {path}")
    return args


def run(part: str, args: argparse.Namespace, vaults: dict[str, Path], homes: Path) -> None:
    vault = vaults["obsidian-help"]
    queries = muestras.queries(vault)
    versions: dict[str, Describe] = {"boveda": ours}
    if args.anterior:
        versions["anterior"] = partial(ours, checkout=args.anterior)
    peers: dict[str, Describe] = {}
    if args.rivales:
        peers = {name: partial(each, peers=args.rivales.absolute()) for name, each in PEERS.items()}

    match part:
        case "busqueda":
            for (name, path), (way, every) in product(vaults.items(), WAYS.items()):
                home = homes / path.name
                columns = busqueda.measure(versions | peers, path, queries, home, every)
                table(f"Buscar {way} en {name}", columns)
        case "arranque":
            table("Arranque", velocidad.alternate(versions, vault))
        case "servidores":
            columns = {n: velocidad.measure(s, vault) for n, s in (BOTH_WAYS | peers).items()}
            table("Junto a otros servidores", columns)
        case _:
            run_alone(part, args, vaults)


def run_alone(part: str, args: argparse.Namespace, vaults: dict[str, Path]) -> None:
    """Las medidas que no se comparan con otro servidor ni con otra versión."""
    vault = vaults["obsidian-help"]
    match part:
        case "recorrido":
            queries = muestras.queries(vault)
            table("El recorrido", {n: recorrido.measure(v, queries) for n, v in vaults.items()})
        case "relevancia":
            table("Relevancia", {"boveda": relevancia.measure(ours, args.datos)})
        case "escala":
            columns = {n: velocidad.measure(s, vault, copies=10) for n, s in BOTH_WAYS.items()}
            table("Con diez veces más notas", columns)
        case "integridad":
            folders = {"`es/`": vault / "es", "Toda la bóveda": vault}
            table("Integridad", {name: integridad.measure(path) for name, path in folders.items()})
        case "carga":
            print("\n## Carga por HTTP\n", flush=True)
            carga.main([str(vault)])
        case _:
            run_costs(part, vault)


def run_costs(part: str, vault: Path) -> None:
    """Lo que cuesta cada clase de llamada, y cada entrada difícil."""
    match part:
        case "llamadas":
            table("Lo que cuesta cada llamada", llamadas.measure(vault))
        case "extremos":
            table("Notas enormes", {f"{size} MiB (s)": extremos.measure(size) for size in (1, 8)})
        case "privacidad":
            table("Decidir qué es privado", {"boveda": crecimiento.privacy(vault)})
        case "crecimiento":
            table("Cómo crece el coste", crecimiento.measure(vault))
        case "calculo":
            columns = {f"Diario de {n} días": calculo.measure_diary(n) for n in (1096, 6000)}
            table("Calcular", columns | {"obsidian-help": calculo.measure(vault)})


def main() -> None:
    args = parse()
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-xf", args.datos / ARCHIVE, "-C", folder], check=True)
        [vault] = Path(folder).iterdir()
        short = muestras.write_short_notes(vault, Path(folder, "cortas"))
        homes = (args.indices or Path(folder, "indices")).absolute()
        for part in args.solo:
            run(part, args, {"obsidian-help": vault, "notas cortas": short}, homes)


if __name__ == "__main__":
    main()
