"""Pide vectores al modelo: los de las notas, por lotes; el de una consulta, con prisa."""

import asyncio
import math
import struct
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from lecciones.comun.modelos import TRY_LATER, Model, ModelError
from lecciones.significado.cache import Cache

BATCH = 16  # Pasajes por petición. Pocos, porque una consulta espera detrás en el mismo modelo.
REQUEST_SECONDS = 120  # Incluye lo que tarde el servidor en cargar el modelo.
# Lo que espera una búsqueda, y lo que espera si la anterior aún no ha tenido respuesta.
QUERY_SECONDS = 3.0
IMPATIENT_SECONDS = 0.25
MAX_LATE_QUERIES = 4
MAX_DIMENSIONS = 16_384
HARMLESS = "Buenos días."
ADVICE = "Revisa que --modelo sea un modelo de vectores (embeddings)."


class Embedder:
    def __init__(self, model: Model, cache: Cache) -> None:
        self._model = model
        self._cache = cache
        self.vector_bytes = 0  # Lo que mide el último vector que ha dado el modelo.
        self._late: list[Future[bytes]] = []

    def for_query(self, query: str) -> bytes:
        """Si tarda, la petición sigue sola: Ollama dejaría de cargar el modelo al cortarla."""
        self._late = [future for future in self._late if not future.done()]
        slow = ModelError("El modelo tarda en responder. Repite la búsqueda más tarde.")
        if len(self._late) >= MAX_LATE_QUERIES:
            raise slow
        future: Future[bytes] = Future()

        def work() -> None:
            try:
                future.set_result(self._ask([self._model.query_prefix + query])[0])
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        try:
            return future.result(IMPATIENT_SECONDS if self._late else QUERY_SECONDS)
        except TimeoutError:
            self._late.append(future)
            raise slow from None

    def for_passages(self, texts: Mapping[int, str], check: Callable[[], None]) -> dict[int, bytes]:
        """Los pide y los guarda. Antes de cada envío llama a `check`, que falla si ya no toca."""
        keys = list(texts)
        vectors: dict[int, bytes] = {}
        for start in range(0, len(keys), BATCH):
            vectors |= self._batch({key: texts[key] for key in keys[start : start + BATCH]}, check)
        return vectors

    def doubts(self) -> list[str]:
        """Ollama también da vectores con un modelo de chat. Solo su propia API dice cuál es."""
        with suppress(ModelError, KeyError, TypeError):  # Otro servidor no tiene esa ruta.
            if self._model.is_local:
                about = asyncio.run(self._model.post("../api/show", {}, QUERY_SECONDS))
                if "embedding" not in about["capabilities"]:
                    return [f"«{self._model.name}» es un modelo de chat y buscará mal. {ADVICE}"]
        return []

    def _batch(self, texts: dict[int, str], check: Callable[[], None]) -> dict[int, bytes]:
        """Un pasaje que el modelo rechaza se queda sin vector, pero no detiene a los demás."""
        vectors = self._attempt(texts, check)
        if not vectors:
            for key, text in texts.items():
                vectors |= self._attempt({key: text}, check)
        return vectors

    def _attempt(self, texts: dict[int, str], check: Callable[[], None]) -> dict[int, bytes]:
        check()
        prefixed = [self._model.passage_prefix + text for text in texts.values()]
        try:
            vectors = dict(zip(texts, self._ask(prefixed), strict=True))
        except ModelError as error:
            if not error.status or error.status in TRY_LATER:
                raise
            self._ask([HARMLESS])  # Si esto también falla, la culpa no era de los pasajes.
            return {}
        self._cache.put(vectors)
        return vectors

    def _ask(self, texts: list[str]) -> list[bytes]:
        reply = asyncio.run(self._model.post("embeddings", {"input": texts}, REQUEST_SECONDS))
        try:
            vectors = _vectors_in(reply["data"], len(texts))
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            problem = "La respuesta no trae un vector válido por texto."
            raise ModelError(f"{problem} {ADVICE}", status=200) from None
        self.vector_bytes = len(vectors[0])
        return vectors


def _vectors_in(data: Any, count: int) -> list[bytes]:
    # La API no promete el orden: «index» dice de qué texto es cada vector, si el servidor lo pone.
    indexes = [item.get("index") or 0 for item in data]
    order = [indexes.index(number) for number in range(count)] if any(indexes) else range(count)
    vectors = [_packed(data[position]["embedding"]) for position in order]
    if len(data) != count or len(set(map(len, vectors))) != 1:
        raise ValueError("sobran vectores o no miden lo mismo")
    return vectors


def _packed(numbers: Any) -> bytes:
    """El vector con longitud 1, y con cada número en dos bytes (float16)."""
    length = math.hypot(*numbers)
    if not math.isfinite(length) or not 0 < len(numbers) <= MAX_DIMENSIONS:
        raise ValueError("no es un vector")
    return struct.pack(f"<{len(numbers)}e", *(number / (length or 1) for number in numbers))
