"""Un sustituto de un modelo de vectores, para practicar sin instalar ninguno.

Habla la misma API, pero no entiende nada: cuenta las palabras de unos pocos temas.
"""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from lecciones.comun.sustituto import Reply, refusal, serve_json

# Cada tema es un número del vector. Vale cualquier palabra que empiece así.
TOPICS = [
    "coche auto vehículo taller mecánic rueda neumático freno",
    "sopa gazpacho comida cena receta pepino cocin lenteja",
    "riego regar agua lluvia sequía manguera",
    "huerto siembr sembr tomate brote hortaliza",
    "python paquete entorno program biblioteca instal",
    "segur permiso proteg privilegio llave candado contraseña",
]

Answer = Callable[[list[str]], tuple[int, Any]]  # De los textos, al código HTTP y su JSON.


def vector(text: str) -> list[float]:
    words = re.findall(r"\w+", text.lower())
    counts = [sum(word.startswith(tuple(topic.split())) for word in words) for topic in TOPICS]
    return [*map(float, counts), 0.5]  # El último evita que un texto sin tema sea todo ceros.


def reply_with(vectors: list[list[float]]) -> tuple[int, Any]:
    return 200, {"data": [{"index": n, "embedding": each} for n, each in enumerate(vectors)]}


def by_topics(texts: list[str]) -> tuple[int, Any]:
    return reply_with([vector(text) for text in texts])


def serving(answer: Answer = by_topics, port: int = 0) -> AbstractContextManager[str]:
    """Tiene el sustituto en marcha mientras dura el `with`."""

    def reply(request: Any) -> Reply:
        match request:
            case {"model": str(), "input": str(text)}:
                return answer([text])
            case {"model": str(), "input": [_, *_] as texts}:
                return answer([str(text) for text in texts])
        return refusal(400, "Envía un JSON con model y con los textos en input.")

    return serve_json("/v1/embeddings", reply, port)
