"""Calcula vectores con un modelo de Hugging Face, y los guarda para no calcularlos dos veces."""

import functools
import importlib
import sqlite3
from array import array
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

Vectorize = Callable[[list[str]], list[list[float]]]
SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (model, text, vector, PRIMARY KEY (model, text))"


@functools.cache
def _load(name: str) -> Any:
    library = importlib.import_module("sentence_transformers")
    # Algunos modelos vienen en bfloat16, que en muchos procesadores es varias veces más lento.
    return library.SentenceTransformer(name, device="cpu").float()


def real_model(name: str, store: Path) -> Vectorize:
    """El modelo solo se carga si falta algún vector en el archivo `store`."""

    def vectorize(texts: list[str]) -> list[list[float]]:
        with closing(sqlite3.connect(store, timeout=60)) as db, db:
            db.execute(SCHEMA)
            sql = "SELECT text, vector FROM vectors WHERE model = ? AND text = ?"
            known = dict(row for text in texts for row in db.execute(sql, (name, text)))
            if missing := [text for text in dict.fromkeys(texts) if text not in known]:
                for text, vector in zip(missing, _load(name).encode(missing), strict=True):
                    known[text] = vector.tobytes()
                rows = [(name, text, known[text]) for text in missing]
                db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        return [array("f", known[text]).tolist() for text in texts]

    return vectorize
