"""MRR@10 sobre XQuAD: una nota por párrafo, con un nombre neutro, y cada pregunta tal cual."""

import json
import tempfile
import unicodedata
from collections.abc import Callable
from pathlib import Path

from benchmarks.servidores import connect, ours


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def mean_reciprocal_rank(dataset: Path, retype: Callable[[str], str] = str) -> float:
    articles = json.loads(dataset.read_text(encoding="utf-8"))["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    with tempfile.TemporaryDirectory() as folder:
        vault = Path(folder)
        questions = []
        for number, paragraph in enumerate(paragraphs):
            name = f"n{number:03}.md"
            (vault / name).write_text(paragraph["context"], encoding="utf-8")
            questions += [(retype(item["question"]), name) for item in paragraph["qas"]]
        total = 0.0
        with connect(ours(vault), vault) as session:
            for question, name in questions:
                names = session.search(question) or []
                total += 1 / (names.index(name) + 1) if name in names else 0
    return total / len(questions)


def measure(data: Path) -> dict[str, str]:
    spanish, english = data / "xquad.es.json", data / "xquad.en.json"
    return {
        "Español": f"{mean_reciprocal_rank(spanish):.4f}",
        "Español, preguntas sin tildes": f"{mean_reciprocal_rank(spanish, without_accents):.4f}",
        "Inglés": f"{mean_reciprocal_rank(english):.4f}",
    }
