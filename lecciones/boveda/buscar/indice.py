"""El índice FTS5 de las notas. Vive en memoria: no deja archivos, bloqueos ni copias del texto."""

import itertools
import json
import math
import re
import sqlite3
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, NamedTuple, TypeVar

from lecciones.boveda.texto.cabecera import body_start
from lecciones.boveda.texto.frases import Prose
from lecciones.boveda.texto.nota import Change, Note
from lecciones.boveda.texto.palabras import composed, for_index
from notas_core import NotesError

SCHEMA = """
CREATE VIRTUAL TABLE notes USING fts5(
    names, folder, body, keys, content='', tokenize='unicode61 remove_diacritics 2'
);
-- Los títulos, aparte: preguntar solo por ellos a la tabla grande obliga a repasar los cuerpos.
CREATE VIRTUAL TABLE titles USING fts5(
    names, headings, content='', columnsize=0, tokenize='unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE words USING fts5vocab(notes, row);
-- Cada lote deja un trozo de índice. Juntarlos de 16 en 16, y no de 4 en 4, ahorra trabajo.
INSERT INTO notes(notes, rank) VALUES ('automerge', 16), ('crisismerge', 64);
"""
COLUMNS = {"notes": ["names", "folder", "body", "keys"], "titles": ["names", "headings"]}
# Una palabra que nadie busca. Impide que una frase empiece en un título y acabe en el siguiente.
GAP = " \ue000 "
FOLDER_WEIGHT = 3.0
NAME_WEIGHT = 8.0
# Lo que se escribe de una vez.
ROWS = 64
ROWS_CHARS = 2_000_000
KEPT_BYTES = 8_000_000
T = TypeVar("T")
_HEADER_KEY = re.compile(r"""^[ \t"]*([\w -]+)"? ?[:=]""", re.MULTILINE)
_FIELD_KEY = re.compile(r"^[ \t-]*([\w-]+)::", re.MULTILINE)


class Row(NamedTuple):
    """Una nota que entra en el índice, o que sale de él."""

    command: Literal["delete"] | None
    number: int
    texts: dict[str, str]


class Strengths(NamedTuple):
    """El número de cada nota, y un valor que hay que dividir entre `scale`."""

    rows: list[tuple[int, float]]
    scale: float


class Kept:
    """Resultados que pueden servir a otra búsqueda. Si pasan de KEPT_BYTES, se olvidan todos."""

    def __init__(self) -> None:
        self.values: dict[Hashable, Any] = {}
        self.size = 0

    def get(self, key: Hashable, compute: Callable[[], T], weigh: Callable[[T], int]) -> T:
        """El valor guardado o, si no lo hay, el de `compute`. `weigh` estima sus bytes."""
        if (value := self.values.get(key)) is None:
            value = self.values[key] = compute()
            self.size += 1000 + weigh(value)  # Hasta una entrada vacía ocupa algo.
            if self.size > KEPT_BYTES:
                self.values = {}
                self.size = 0
        return value


def quote(text: str) -> str:
    """Entre comillas, AND, NEAR( o * son texto y no sintaxis de FTS5."""
    return '"' + for_index(text).replace('"', '""') + '"'


def _texts(note: Note) -> dict[str, str]:
    """Las claves de las propiedades van aparte: «autor:» no hace que una nota hable de autores."""
    text = note.composed_text
    header = text[: body_start(text)]
    pieces = _HEADER_KEY.split(header)  # Un valor, una clave, un valor...
    keys = pieces[1::2]
    body = "".join(pieces[::2]) + text[len(header) :]
    if ":: " in body:
        keys += _FIELD_KEY.findall(body)
        body = _FIELD_KEY.sub("", body)
    texts = {
        "names": GAP.join(note.names),
        "folder": composed(note.name.rpartition("/")[0]),
        "body": body,
        "keys": GAP.join(keys),
        "headings": note.outline.titles,
    }
    return {column: for_index(text) for column, text in texts.items()}


class Index:
    """Qué notas tienen cada palabra. Cada nota se conoce aquí por un número."""

    def __init__(self) -> None:
        self.notes: dict[int, Note] = {}
        self.ids: dict[str, int] = {}
        self.version = 0  # Sube con cada cambio.
        self._counter = itertools.count(1)
        self._forget()
        # La usan varios hilos, pero de uno en uno: Vault tiene el cerrojo.
        self._db = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
        self._db.execute("PRAGMA temp_store = MEMORY")
        try:
            self._db.executescript(SCHEMA)
        except sqlite3.OperationalError as error:
            if "no such module" not in str(error):
                raise
            raise NotesError(
                "El SQLite de este Python no trae el buscador FTS5. Instala el de python.org."
            ) from None

    def update(self, batches: Iterable[list[Change]]) -> None:
        """Otro hilo indexa un lote mientras este lee el siguiente: se arranca bastante antes."""
        groups = self._rows(batches)
        first = next(groups, None)
        if first is None:  # Es lo normal entre dos llamadas.
            return
        written = len(first)
        with ThreadPoolExecutor(1) as writer:
            writing = writer.submit(self._write, first)
            for rows in groups:
                writing.result()
                writing = writer.submit(self._write, rows)
                written += len(rows)
            writing.result()
        self.version += written
        self._forget()  # Lo guardado puede ser de una nota que ha cambiado, o que ya es privada.
        if written > max(ROWS, len(self.notes) // 2):
            for table in COLUMNS:
                self._merge(table)

    def _merge(self, table: str) -> None:
        """Junta los trozos que deja cada lote. Poco a poco, para reutilizar la memoria."""
        while True:
            before = self._db.total_changes
            self._db.execute(f"INSERT INTO {table}({table}, rank) VALUES ('merge', -200)")
            if self._db.total_changes - before < 2:  # Así dice FTS5 que no queda nada por hacer.
                return

    def _write(self, rows: list[Row]) -> None:
        # Una sola sentencia por tabla: entre una y la siguiente hay que esperar al GIL.
        for table, columns in COLUMNS.items():
            marks = ", ".join([f"(?, ?{', ?' * len(columns)})"] * len(rows))
            values: list[object] = []
            for row in rows:
                values += [row.command, row.number, *(row.texts[column] for column in columns)]
            names = ", ".join(columns)
            self._db.execute(f"INSERT INTO {table}({table}, rowid, {names}) VALUES {marks}", values)

    def _rows(self, batches: Iterable[list[Change]]) -> Iterator[list[Row]]:
        for batch in batches:
            rows = []
            size = 0
            for row in self._changes(batch):
                rows.append(row)
                size += len(row.texts["body"])
                if len(rows) == ROWS or size > ROWS_CHARS:
                    yield rows
                    rows = []
                    size = 0
            if rows:
                yield rows

    def _changes(self, batch: list[Change]) -> Iterator[Row]:
        for old, new in batch:
            if old:  # Una tabla sin contenido necesita el texto viejo para borrarlo.
                number = self.ids.pop(old.name)
                del self.notes[number]
                yield Row("delete", number, _texts(old))
            if new:
                number = self.ids[new.name] = next(self._counter)
                self.notes[number] = new
                yield Row(None, number, _texts(new))

    def close(self) -> None:
        """Devuelve la memoria ahora, aunque un error siga apuntando a este objeto."""
        self.notes.clear()
        self._forget()
        self._db.close()

    def _forget(self) -> None:
        self._answers = Kept()
        self._prose = Kept()

    def prose(self, note: Note, text: str) -> Prose:
        """La prosa de `text`, que es el texto de esa nota o su principio."""
        key = (note, len(text))
        return self._prose.get(key, lambda: Prose(text, note.outline), lambda _: 6 * len(text))

    def _ask(self, sql: str, *values: str) -> list[Any]:
        def column() -> list[Any]:
            return [value for (value,) in self._db.execute(sql, values)]

        return list(self._answers.get((sql, *values), column, lambda rows: 60 * len(rows)))

    def matching(self, expression: str) -> set[int]:
        """Las notas que cumplen una expresión de FTS5."""
        return set(self._ask("SELECT rowid FROM notes WHERE notes MATCH ?", expression))

    def titled(self, column: Literal["names", "headings"], expression: str) -> set[int]:
        """Las que la cumplen con sus nombres, o con sus encabezados."""
        sql = "SELECT rowid FROM titles WHERE titles MATCH ?"
        return set(self._ask(sql, f"{column}: {expression}"))

    def strengths(self, phrase: str, prefix: bool = False) -> Strengths:
        """Cuánto habla cada nota de la frase: BM25, de 0 a 2,2, sin el peso de su rareza."""
        query = quote(phrase) + ("*" if prefix else "")
        return self._answers.get(query, lambda: self._bm25(query), lambda it: 120 * len(it.rows))

    def _bm25(self, query: str) -> Strengths:
        sql = "SELECT rowid, bm25(notes, ?, ?, 1, 0) FROM notes WHERE notes MATCH ?"
        rows = self._db.execute(sql, [NAME_WEIGHT, FOLDER_WEIGHT, query]).fetchall()
        # bm25() ya multiplica por esta rareza, que es casi cero si la frase está en media bóveda
        # y que premiaría a «luces» sobre «luz» por ser menos común. La búsqueda pone la suya.
        rarity = math.log((len(self.notes) - len(rows) + 0.5) / (len(rows) + 0.5))
        return Strengths(rows, -(rarity if rarity > 0 else 1e-6))

    def words_starting(self, prefix: str) -> list[str]:
        """Las palabras de las notas que empiezan así."""
        sql = "SELECT term FROM words WHERE term >= ? AND term < ?"
        return self._ask(sql, prefix, prefix + "\U0010ffff")

    def words_among(self, candidates: Collection[str]) -> list[str]:
        """Cuáles de esas palabras están en alguna nota."""
        sql = "SELECT term FROM words WHERE term IN (SELECT value FROM json_each(?))"
        return self._ask(sql, json.dumps(sorted(candidates))) if candidates else []
