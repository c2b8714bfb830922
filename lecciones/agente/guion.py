"""Un sustituto de un modelo. Habla su misma API, pero no entiende nada: sigue un guion fijo."""

import json
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from lecciones.comun.sustituto import Reply, serve_json

Json = dict[str, Any]
NOTE_NAME = re.compile(r'[^"\n]+?\.(?:md|markdown)\b', re.IGNORECASE)


def says(text: str) -> Json:
    """Un turno del guion: lo que responde el modelo."""
    return {"role": "assistant", "content": f"[Soy un guion, no un modelo] {text}"}


def asks(*calls: tuple[str, str]) -> Json:
    """El mensaje de un modelo que pide llamadas: cada una, un nombre y sus argumentos en JSON."""
    tool_calls = []
    for number, (name, text) in enumerate(calls, 1):
        function = {"name": name, "arguments": text}
        tool_calls.append({"id": f"llamada{number}", "type": "function", "function": function})
    return {"role": "assistant", "content": "", "tool_calls": tool_calls}


def script(request: Json) -> Json:
    """Busca la palabra más larga de la pregunta, lee la primera nota y copia su texto."""
    *earlier, last = request["messages"]
    if not request.get("tools"):
        return says("Sin herramientas no puedo ver tus notas.")
    if last["role"] != "tool":
        word = max(re.findall(r"\w+", last["content"]), key=len, default="")
        return asks(("buscar_notas", json.dumps({"consulta": word}, ensure_ascii=False)))
    if earlier[-1]["tool_calls"][0]["function"]["name"] == "buscar_notas":
        if name := NOTE_NAME.search(last["content"]):
            return asks(("leer_nota", json.dumps({"nombre": name[0]}, ensure_ascii=False)))
        return says(f"No encuentro ninguna nota. La búsqueda dio: {last['content']!r}")
    try:  # La bóveda da la nota dentro de un JSON; la lección 1, tal cual.
        text = json.JSONDecoder().raw_decode(last["content"])[0]["texto"]
    except (ValueError, LookupError, TypeError):
        text = last["content"]
    return says(f"La nota termina así: {text.strip().splitlines()[-1]}")


def serving(reply: Callable[[Json], Json] = script, port: int = 0) -> AbstractContextManager[str]:
    """Tiene el guion en marcha mientras dura el `with`."""

    def answer(request: Json) -> Reply:
        return 200, {"choices": [{"message": reply(request)}]}

    return serve_json("/v1/chat/completions", answer, port)
