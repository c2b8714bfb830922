"""Lo que cuesta buscar en unos PDF de verdad: python -m benchmarks.pdf BOVEDA PDF…"""

import importlib
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks import muestras
from benchmarks.servidores import Session, connect, ours
from benchmarks.tabla import table
from benchmarks.velocidad import timed_search, wait_for_full_answer, wait_until_settled
from lecciones.comun.consola import Parser

PAUSE = 0.05


def is_reading(session: Session) -> bool:
    """Si aún queda algún PDF por leer."""
    return any("por leer" in each for each in session.call("buscar_notas", consulta="a")["avisos"])


def by_turns(query: str, sessions: list[Session]) -> list[float]:
    """Los milisegundos de una misma búsqueda en cada servidor."""
    times = []
    for session in sessions:
        time.sleep(PAUSE)
        times.append(timed_search(session, query)[0])
    return times


def ratio(times: list[list[float]]) -> str:
    """La mediana con PDF, entre la mediana sin ellos."""
    without, with_pdfs = map(statistics.median, zip(*times, strict=True))
    return f"{with_pdfs / without:.2f}"


def measure(vault: Path, files: list[Path]) -> dict[str, str]:
    """Dos servidores tienen la misma bóveda, y solo uno lee los PDF que enlaza una nota nueva."""
    pages = sum(len(importlib.import_module("pypdf").PdfReader(file).pages) for file in files)
    queries = muestras.queries(vault)
    for file in files:
        shutil.copy(file, vault)
    wait_until_settled(vault)
    with connect(ours(vault), vault) as plain, connect(ours(vault, "--adjuntos"), vault) as reader:
        for session in (plain, reader):
            wait_for_full_answer(session)
        before = reader.megabytes(sum)
        links = " ".join(f"[[{file.name}]]" for file in files)
        (vault / "Manuales.md").write_text(links, encoding="utf-8")
        start = time.perf_counter()
        meanwhile: list[list[float]] = []
        peak = before
        while is_reading(reader):
            meanwhile.append(by_turns(queries[len(meanwhile) % len(queries)], [plain, reader]))
            peak = max(peak, reader.megabytes(sum))
        seconds = time.perf_counter() - start
        after = [by_turns(query, [plain, reader]) for query in reversed(queries)]
        return {
            "PDF / páginas": f"{len(files)} / {pages}",
            "Páginas por segundo": f"{pages / seconds:.0f}",
            "Memoria antes / máxima / después (MB)": (
                f"{before:.0f} / {peak:.0f} / {reader.megabytes(sum):.0f}"
            ),
            "Una búsqueda mientras se leen, entre una sin PDF": ratio(meanwhile),
            "Una búsqueda con todos leídos, entre una sin PDF": ratio(after),
        }


if __name__ == "__main__":
    parser = Parser("", "Mide la búsqueda dentro de los PDF. Solo en Linux.")
    parser.prog = "python -m benchmarks.pdf"
    parser.add_argument("boveda", metavar="BOVEDA", type=Path, help="obsidian-help, descomprimida")
    parser.add_argument("pdf", metavar="PDF", type=Path, nargs="+", help="los PDF que se leen")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(args.boveda, Path(folder, "boveda"))
        table("Dentro de los PDF", {"boveda": measure(copy, args.pdf)})
