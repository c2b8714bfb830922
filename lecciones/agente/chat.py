"""El formato de la API de chat: qué se le envía al modelo y qué contesta. No sabe nada de MCP."""

import math
import re
from typing import Any
from uuid import uuid4

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from lecciones.agente.texto import THOUGHTS
from lecciones.comun.modelos import Model, ModelError

Json = dict[str, Any]
MORE_CONTEXT = "Amplía el contexto (OLLAMA_CONTEXT_LENGTH) y pon ese mismo tamaño en --contexto."
# Lo último lo dice Ollama cuando, para hacer sitio, ha quitado hasta la pregunta.
TOO_LONG = re.compile(r"context (length|size|window)|n_ctx|no user query found")


def without_blanks(data: Any) -> Any:
    """Lo que un servidor omite, otro lo envía como null o vacío, y un tercero lo rechaza así."""
    if not isinstance(data, dict):
        return data
    return {key: value for key, value in data.items() if value not in (None, "", [])}


class Lenient(BaseModel, coerce_numbers_to_str=True):
    _tidy = model_validator(mode="before")(without_blanks)


class Function(Lenient):
    name: str = ""
    arguments: Any = None  # Debería ser un texto con JSON, pero no siempre lo es.


class Call(Lenient, extra="allow"):  # Hay API que añaden campos y exigen recibirlos de vuelta.
    id: str = Field(default_factory=lambda: uuid4().hex[:9])  # Mistral exige nueve caracteres.
    type: str = "function"
    function: Function


class Message(Lenient, extra="allow"):
    """Conserva los campos que no conoce, como reasoning: el modelo sigue desde lo que pensó."""

    role: str = "assistant"
    content: str = ""
    refusal: str = Field(default="", exclude=True)
    tool_calls: list[Call] = []

    @field_validator("content", mode="before")
    @classmethod
    def _said(cls, content: Any) -> str:
        """Llega como un texto o por partes, y puede traer delante lo que el modelo pensó."""
        text = ""
        for part in content if isinstance(content, list) else [content]:
            match part:
                case str(said) | {"type": "text", "text": str(said)} | {"refusal": str(said)}:
                    text += said
        return THOUGHTS.sub("", text).strip()


class Choice(Lenient):
    message: Message
    finish_reason: str | None = None


class Usage(Lenient):
    prompt_tokens: int = 0
    total_tokens: int = 0


class Reply(Lenient):
    choices: list[Choice] = Field(min_length=1)
    usage: Usage = Usage()


async def complete(model: Model, messages: list[Json], tools: list[Json], **options: Any) -> Reply:
    """Pide el siguiente mensaje. El plazo, que es de toda la pregunta, lo pone quien llama."""
    body = without_blanks({"messages": messages, "tools": tools, **options})
    try:
        return Reply.model_validate(await model.post("chat/completions", body, math.inf))
    except ValidationError:
        raise ModelError("La respuesta no es la de una API de chat. Mira su registro.") from None
    except ModelError as error:
        if "does not support tools" in str(error) or "does not support chat" in str(error):
            raise ModelError(
                f"El modelo «{model.name}» no sabe usar herramientas. Pon en --modelo uno que "
                "tenga «tools» entre sus capacidades: las muestra `ollama show NOMBRE`."
            ) from None
        if TOO_LONG.search(str(error)):
            raise ModelError(f"La conversación no cabe. {MORE_CONTEXT} {error}") from None
        raise
