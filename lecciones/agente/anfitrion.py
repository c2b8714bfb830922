"""El bucle de un anfitrión: pregunta al modelo, ejecuta sus llamadas y le da los resultados."""

import itertools
import json
import sys
from dataclasses import dataclass, field
from datetime import date

import anyio
from mcp import Client, MCPError
from mcp.types import CONNECTION_CLOSED
from pydantic import TypeAdapter, ValidationError

from lecciones.agente.chat import MORE_CONTEXT, Call, Function, Json, Message, complete
from lecciones.agente.contexto import Budget, cut, estimate
from lecciones.agente.texto import written_calls
from lecciones.comun.demo import text_of
from lecciones.comun.modelos import Model, ModelError, one_line

SYSTEM = "Responde en el idioma de la persona, solo con lo que digan sus notas. Si no está, dilo."
SEARCH = "buscar_notas"
ESSENTIAL = (SEARCH, "leer_nota")
MAX_QUERY = 500
MAX_QUESTION = 1000
MIN_RESULT_TOKENS = 100
REMINDER = "\n\nLa pregunta de la persona es: "
CUT = "\n[Recortado: el resto no cabe. Si lo necesitas, pide menos resultados o una sección.]"
WEEKDAYS = ("lunes", "martes", "miércoles", "jueves", "viernes", "sábado", "domingo")
ARGUMENTS = TypeAdapter(Json)  # Al contrario que json.loads, rechaza medio emoji.


def report(text: str) -> None:
    """Cuenta por stderr lo que pasa, porque stdout es solo para la respuesta."""
    print(one_line(text, 300), file=sys.stderr)


@dataclass
class Host:
    """Una charla entre la persona y un modelo que puede usar las herramientas de un servidor."""

    client: Client
    model: Model
    context: int = 4096
    rounds: int = 8
    seconds: float = 600
    tools: list[Json] = field(default_factory=list)
    history: list[Json] = field(default_factory=list)
    temperature: float | None = 0.3  # Si no se envía, Ollama usa 1, y el modelo inventa más.
    _has_looked: bool = False  # Si alguna herramienta ha respondido en la pregunta actual.

    async def load_tools(self) -> None:
        """Pide las herramientas al servidor, y las describe como las espera el modelo."""
        for tool in (await self.client.list_tools()).tools:
            about = {"name": tool.name, "description": tool.description or ""}
            function = {**about, "parameters": tool.input_schema}
            self.tools.append({"type": "function", "function": function})
        if estimate(self.tools) > self.context // 4:
            self.tools = [tool for tool in self.tools if tool["function"]["name"] in ESSENTIAL]
            report(f"Aviso: con --contexto {self.context} solo caben {' y '.join(ESSENTIAL)}.")

    async def answer(self, question: str) -> str:
        """La respuesta del modelo, después de todas las llamadas que necesite."""
        if not question.strip() or len(question) > MAX_QUESTION:
            raise ModelError(f"Escribe una pregunta de 1 a {MAX_QUESTION} caracteres.")
        while estimate(self.history) > self.context // 4:
            report(f"Aviso: el modelo olvida, por falta de sitio: {self.history[0]['content']}")
            del self.history[:2]
        today = f"Hoy es {WEEKDAYS[date.today().weekday()]}, {date.today()}."
        system = {"role": "system", "content": f"{SYSTEM} {today} {self.client.instructions or ''}"}
        asked = {"role": "user", "content": question}
        self._has_looked = False
        with anyio.move_on_after(self.seconds):
            text = await self._converse([system, *self.history, asked], question)
            self.history += [asked, {"role": "assistant", "content": text}]
            return text
        raise ModelError(f"No hubo respuesta en {self.seconds:g} s. Si hace falta, sube --espera.")

    async def _converse(self, messages: list[Json], question: str) -> str:
        tools = self.tools
        budget = Budget(self.context)
        budget.added += estimate([tools, messages])
        if budget.room() < MIN_RESULT_TOKENS:
            raise ModelError(f"La pregunta no cabe junto a las herramientas. {MORE_CONTEXT}")
        may_search = SEARCH in self._names()
        for round_number in itertools.count(1):
            message = await self._ask_model(messages, tools, budget)
            if may_search and tools and not message.tool_calls and not self._has_looked:
                report("Aviso: el modelo respondió sin mirar tus notas, así que se buscan por él.")
                message = _search_for(question)
                may_search = False  # Si también falla esta búsqueda, repetirla no sirve.
            if not message.tool_calls or not tools:
                break
            budget.added += estimate([message.model_dump(), question])
            results = []
            for call in message.tool_calls:
                text = await self._run(call.function, budget.room())
                results.append({"role": "tool", "tool_call_id": call.id, "content": text})
                budget.added += estimate(text)
            if round_number == self.rounds or budget.room() < MIN_RESULT_TOKENS:
                report("Aviso: se acabaron las rondas o el contexto; responderá con lo ya leído.")
                results[-1]["content"] += "\n\nNo puedes usar más herramientas: responde ya."
                budget.counted -= estimate(tools)
                tools = []
            # Lo último que quita Ollama es el final del último mensaje: ahí se repite la pregunta.
            results[-1]["content"] += REMINDER + question
            messages += [message.model_dump(), *results]
        if message.tool_calls or not (message.content or message.refusal):
            raise ModelError("El modelo no llegó a responder. Pregunta de otra forma o usa otro.")
        if SEARCH in self._names() and not self._has_looked:
            raise ModelError("El modelo no pudo mirar tus notas, así que su respuesta no vale.")
        return message.content or message.refusal

    def _names(self) -> list[str]:
        return [tool["function"]["name"] for tool in self.tools]

    async def _ask_model(self, messages: list[Json], tools: list[Json], budget: Budget) -> Message:
        try:
            reply = await complete(self.model, messages, tools, temperature=self.temperature)
        except ModelError as error:
            if self.temperature is None or "temperature" not in str(error):
                raise
            report("Aviso: el modelo no admite esa temperatura, así que usará la suya.")
            self.temperature = None
            return await self._ask_model(messages, tools, budget)
        choice = reply.choices[0]
        message = choice.message
        fitted = budget.settle(reply.usage.prompt_tokens, reply.usage.total_tokens)
        if not fitted or choice.finish_reason == "length":
            report(f"Aviso: parece que no cupo todo; desconfía de la respuesta. {MORE_CONTEXT}")
        if not message.tool_calls and (calls := written_calls(message.content, self.tools)):
            return Message(tool_calls=[Call(**call) for call in calls])
        return message

    async def _run(self, function: Function, room: int) -> str:
        """Ejecuta una llamada. Cualquier fallo vuelve como texto, para que el modelo lo corrija."""
        written = function.arguments or "{}"
        written = written if isinstance(written, str) else json.dumps(written)
        report(f"> {function.name} {written}")
        # Ollama rechaza una conversación entera si lleva unos argumentos rotos.
        function.arguments = "{}"
        names = self._names()
        try:
            arguments = ARGUMENTS.validate_json(written)
        except ValidationError:
            return failure(f"Los argumentos deben ser un objeto JSON, y escribiste: {written}")
        function.arguments = written
        if function.name not in names:
            return failure(f"Esa herramienta no existe. Elige entre: {', '.join(names)}.")
        if room < MIN_RESULT_TOKENS:
            return failure("No se ejecutó, porque su resultado ya no cabe.")
        try:
            result = await self.client.call_tool(function.name, arguments)
        except MCPError as error:
            if error.code == CONNECTION_CLOSED:
                raise
            return failure(str(error))
        whole = text_of(result)
        if result.is_error:
            return failure(whole)
        self._has_looked = True
        text = cut(whole, room)
        if len(text) < len(whole):
            report(f"Aviso: solo caben {len(text)} de los {len(whole)} caracteres del resultado.")
            return text + CUT
        return text or "(Sin resultados.)"


def _search_for(question: str) -> Message:
    """La llamada que debió hacer el modelo. Sin ella, su «según tus notas» sería inventado."""
    function = Function(name=SEARCH, arguments={"consulta": question[:MAX_QUERY]})
    return Message(tool_calls=[Call(function=function)])


def failure(reason: str) -> str:
    """Muestra un fallo a la persona, y da el texto que se lo explica al modelo."""
    text = f"Error: {one_line(reason, 600)}"
    report(text)
    return text
