"""Calidad, velocidad y memoria de la lección 9: python -m benchmarks.significado DATOS"""

import hashlib
import importlib.util
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.modelo_real import Vectorize, real_model
from benchmarks.servidores import Session, connect, ours
from benchmarks.velocidad import QUERIES
from lecciones.boveda.nucleo import Vault
from lecciones.comun.consola import Parser
from lecciones.comun.curso import command
from lecciones.significado.pasajes import passages
from lecciones.significado.simulado import reply_with, serving

GRANITE = "ibm-granite/granite-embedding-278m-multilingual"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
NARROW = "intfloat/e5-small-v2"  # Dos textos sin relación le dan 0,7, y a los otros dos, casi 0.
E5_PREFIXES = ("--prefijo-consulta=query: ", "--prefijo-pasaje=passage: ")
MAX_NOTE_CHARS = 7000  # De la ayuda de Obsidian, para no esperar tanto al modelo.
DIMENSIONS = 384
ROUNDS, PAUSE = 5, 0.05


class Case(NamedTuple):
    notes: dict[str, str]
    questions: list[tuple[str, str, int]]  # La pregunta, su nota y en qué mitad cae: 0 o 1.
    options: tuple[str, ...] = ()  # Las que se le añaden a `significado`.


def xquad(data: Path, asked_in: str, written_in: str, options: tuple[str, ...] = ()) -> Case:
    """Una nota por párrafo. Los artículos pares son una mitad, y los impares, la otra."""
    asked, written = (
        json.loads((data / f"xquad.{language}.json").read_text(encoding="utf-8"))["data"]
        for language in (asked_in, written_in)
    )
    case = Case({}, [], options)
    for number, (article, translated) in enumerate(zip(asked, written, strict=True)):
        for source, target in zip(article["paragraphs"], translated["paragraphs"], strict=True):
            name = f"n{len(case.notes):03}.md"
            case.notes[name] = target["context"]
            case.questions.extend((item["question"], name, number % 2) for item in source["qas"])
    return case


def _field(text: str, key: str) -> str:
    found = re.search(rf"^{key}: (.*)", text, re.MULTILINE)
    return found[1] if found else ""


def obsidian(vault: Path) -> tuple[Case, Case]:
    """Notas en inglés, buscadas por su descripción en español y por una palabra solo suya."""
    spanish = [path.read_text(encoding="utf-8") for path in (vault / "es").rglob("*.md")]
    described = {_field(text, "permalink"): _field(text, "description") for text in spanish}
    notes = {}
    descriptions: list[tuple[str, str, int]] = []
    for path in sorted((vault / "en").rglob("*.md")):
        name, text = path.relative_to(vault / "en").as_posix(), path.read_text(encoding="utf-8")
        link = _field(text, "permalink")
        if link and link in described and len(text) <= MAX_NOTE_CHARS:
            notes[name] = re.sub(r"(?m)^description:.*\n", "", text)
            if len(described[link]) >= 20:
                descriptions.append((described[link], name, len(descriptions) % 2))
    words = {name: set(re.findall(r"\b[a-z]{4,}\b", text.lower())) for name, text in notes.items()}
    counts = Counter(word for own in words.values() for word in own)
    unique = {name: sorted(w for w in own if counts[w] == 1) for name, own in words.items()}
    rare = [
        (own[len(own) // 2], name, n % 2) for n, (name, own) in enumerate(unique.items()) if own
    ]
    return Case(notes, descriptions), Case(notes, rare)


def made_up(texts: list[str]) -> list[list[float]]:
    """Números al azar, siempre los mismos para un texto. Sirven para medir tiempo y memoria."""
    return [list(hashlib.shake_128(text.encode()).digest(DIMENSIONS)) for text in texts]


def search(session: Session, query: str) -> tuple[list[str], bool]:
    """Las notas encontradas, y si la búsqueda contó con todos los vectores."""
    reply = session.request("tools/call", name="buscar_notas", arguments={"consulta": query})
    found = reply["structuredContent"]
    complete = not any("índice de significado" in warning for warning in found["avisos"])
    return [hit["nombre"] for hit in found["resultados"]], complete


def full_search(session: Session, query: str) -> list[str]:
    for _ in range(3600):
        names, complete = search(session, query)
        if complete:
            return names
        time.sleep(1)
    raise RuntimeError("El índice de significado no se completó en una hora.")


@contextmanager
def with_meaning(vault: Path, home: Path, url: str, *extra: str) -> Iterator[Session]:
    options = ["--modelo", "medido", "--url", url, "--cache", str(home / "cache"), *extra]
    server = replace(ours(vault), argv=command("significado", str(vault), *options))
    with connect(server, home) as session:
        yield session


def reciprocal_ranks(session: Session, case: Case) -> str:
    halves: tuple[list[float], list[float]] = ([], [])
    for question, name, half in case.questions:
        names = full_search(session, question)
        halves[half].append(1 / (names.index(name) + 1) if name in names else 0)
    whole, first, second = map(statistics.fmean, (halves[0] + halves[1], *halves))
    return f"{whole:.4f} ({first:.3f} / {second:.3f})".replace(".", ",")


def quality(data: Path, help_vault: Path, store: Path) -> None:
    descriptions, rare_words = obsidian(help_vault)
    cases = {
        "XQuAD en español": xquad(data, "es", "es"),
        "XQuAD, preguntas en español y notas en inglés": xquad(data, "es", "en"),
        "Obsidian en inglés, por su descripción en español": descriptions,
        "Obsidian en inglés, por una palabra rara": rare_words,
    }
    rows = [
        (name, model, case) for model in (GRANITE, MULTILINGUAL) for name, case in cases.items()
    ]
    rows += [
        ("XQuAD en inglés", ENGLISH, xquad(data, "en", "en")),
        ("XQuAD en inglés", NARROW, xquad(data, "en", "en")),
        ("XQuAD en inglés, con prefijos", NARROW, xquad(data, "en", "en", E5_PREFIXES)),
        ("XQuAD en español, con un modelo que no lo sabe", ENGLISH, xquad(data, "es", "es")),
    ]
    print("| MRR@10 (cada mitad) | Consultas | Modelo | `boveda` | `significado` |")
    print("|" + " --- |" * 5)
    for title, model, case in rows:
        cells = " | ".join(compare(case, real_model(model, store)))
        short = model.partition("/")[2]
        print(f"| {title} | {len(case.questions)} | `{short}` | {cells} |", flush=True)


def compare(case: Case, vectorize: Vectorize) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        home, vault = Path(folder), Path(folder, "notas")
        for name, text in case.notes.items():
            (vault / name).parent.mkdir(parents=True, exist_ok=True)
            (vault / name).write_text(text, encoding="utf-8")
        with (
            serving(lambda texts: reply_with(vectorize(texts))) as url,
            connect(ours(vault), home) as words,
            with_meaning(vault, home, url, *case.options) as meaning,
        ):
            return reciprocal_ranks(words, case), reciprocal_ranks(meaning, case)


def median_searches(*sessions: Session) -> list[float]:
    """En milisegundos. Los servidores se turnan, para que el ruido les afecte por igual."""
    times: list[list[float]] = [[] for _ in sessions]
    for query in QUERIES * ROUNDS:
        for session, own in zip(sessions, times, strict=True):
            time.sleep(PAUSE)
            start = time.perf_counter()
            search(session, query)
            own.append((time.perf_counter() - start) * 1000)
    return [statistics.median(own) for own in times]


def speed(vault: Path, home: Path) -> None:
    reader = Vault(vault)
    notes = [reader.note(path.relative_to(vault).as_posix()) for path in vault.rglob("*.md")]
    count = sum(len(passages(note.title, note.composed_text)) for note in notes)
    print(f"\n{len(notes)} notas y {count} pasajes, con {count * DIMENSIONS * 2 / 1e6:.0f} MB.\n")
    print("| | `boveda` | `significado` |\n| --- | --- | --- |")

    def row(title: str, *values: float) -> None:
        print(f"| {title} | {' | '.join(f'{v:.1f}' for v in values)} |".replace(".", ","))

    with (
        serving(lambda texts: reply_with(made_up(texts))) as url,
        connect(ours(vault), home) as words,
    ):
        with with_meaning(vault, home, url) as meaning:
            row("Búsqueda mientras se indexa, mediana (ms)", *median_searches(words, meaning))
            full_search(meaning, QUERIES[0])
            row("Búsqueda con todo indexado, mediana (ms)", *median_searches(words, meaning))
            row("Memoria (MB)", words.megabytes(), meaning.megabytes())
        start = time.perf_counter()
        with with_meaning(vault, home, url) as meaning:
            full_search(meaning, QUERIES[0])
            print(f"\nTras reiniciar, todo cubierto en {time.perf_counter() - start:.0f} s.")
    print(f"La caché ocupa {(home / 'cache').stat().st_size / 1e6:.0f} MB.")


def main(argv: list[str]) -> None:
    parser = Parser("", "Mide la búsqueda por significado. Solo en Linux.")
    parser.prog = "python -m benchmarks.significado"
    parser.add_argument("datos", metavar="DATOS", type=Path, help="como en python -m benchmarks")
    parser.add_argument("--solo", choices=["calidad", "velocidad"], help="mide solo esa parte")
    parser.add_argument(
        "--vectores", metavar="ARCHIVO", type=Path, help="guarda ahí los vectores, para otra vez"
    )
    args = parser.parse_args(argv)
    archive = args.datos / "obsidian-help.tar.xz"
    for path in (archive, args.datos / "xquad.es.json", args.datos / "xquad.en.json"):
        if not path.exists():
            parser.error(f"Falta {path}")
    needed = "numpy" if args.solo == "velocidad" else "sentence_transformers"
    if not importlib.util.find_spec(needed):
        parser.error(f"Instala antes {needed.replace('_', '-')} con pip")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-xf", archive, "-C", folder], check=True)
        [vault] = Path(folder).iterdir()
        if args.solo != "velocidad":
            quality(args.datos, vault, args.vectores or Path(folder, "vectores.sqlite"))
        if args.solo != "calidad":
            speed(vault, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
