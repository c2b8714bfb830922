"""Lo que un modelo escribe y no es su respuesta, cuando su servidor no lo ha separado."""

import json
import re
from contextlib import suppress
from typing import Any

from lecciones.comun.modelos import ModelError

OPEN = r"(?:<think>|<thinking>|<thought>|\[THINK\]|<\|channel\|>analysis)"
CLOSE = r"(?:</think>|</thinking>|</thought>|\[/THINK\]|<\|channel\|>final<\|message\|>)"
# Un pensamiento va al principio. Le falta el cierre si se cortó, y la apertura si la puso su
# servidor. Una respuesta que solo habla de esas marcas se queda como está.
THOUGHTS = re.compile(rf"(?s)\A(?:(?:\s*{OPEN}.*?(?:{CLOSE}|\Z))+|(?:(?!{OPEN}).)*?(?<!`){CLOSE})")
CALL_MARK = r"(?<!`)(?:<tool_call>|<function=|<\|python_tag\|>|\[TOOL_CALLS\]|\[TOOL_REQUEST\])"
BARE_CALL = r'\A\W*(?:json\W*)?"name":\s*"[^"]*",\s*"(?:arguments|parameters)"'


def written_calls(text: str, tools: list[Any]) -> list[dict[str, Any]]:
    """Las llamadas del texto, si lleva su marca, empieza como una o pide una de `tools`."""
    tool = "|".join(re.escape(each["function"]["name"]) for each in tools) or "(?!)"
    in_json = rf'":\s*"(?:{tool})"'
    as_code = rf"\A\W*(?:{tool})[({{]"
    if not re.search("|".join([CALL_MARK, BARE_CALL, in_json, as_code]), text):
        return []
    calls = []
    end = 0
    with suppress(ValueError, RecursionError):  # Hasta un JSON roto, o hasta que no quede otro.
        while True:
            value, end = json.JSONDecoder().raw_decode(text, text.index("{", end))
            match value.get("function", value):
                case {"name": str(name), **rest}:
                    given = rest.get("arguments", rest.get("parameters"))
                    calls.append({"function": {"name": name, "arguments": given}})
    if not calls:
        raise ModelError("El modelo pidió una herramienta de un modo que no se entiende. Usa otro.")
    return calls
