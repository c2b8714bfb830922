"""Pregunta antes de cada cambio, y comprueba que el sí es para ese y que solo se usa una vez."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

from mcp.server.mcpserver import Context, Elicit, ElicitationResult, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

from lecciones.bandeja.borrador import Proposal
from lecciones.comun.argumentos import REFUSED
from lecciones.comun.herramientas import as_tool_error
from notas_core import NotesError

CANNOT_ASK = (
    "No se ha guardado la nota: este cliente no sabe mostrar una pregunta del servidor "
    "(elicitation). La persona puede usar otro cliente o, si el suyo ya le pide permiso en cada "
    "llamada, arrancar el servidor con --sin-confirmar."
)


class Answer(BaseModel):
    # Sin docstring, que el cliente mostraría como parte del formulario.
    confirmo: bool = Field(default=False, title="Sí, guardar la nota")


def can_ask(ctx: Context) -> bool:
    """Si el cliente ha dicho que sabe mostrar un formulario."""
    modes = ctx.client_capabilities.elicitation if ctx.client_capabilities else None
    # Sin ningún modo, se entiende que muestra formularios. Con solo «url», abre páginas web.
    return modes is not None and (modes.form is not None or modes.url is None)


def approved(propose: Callable[..., Proposal], confirm: bool, must_ask: bool = True) -> Resolve:
    """Rellena un parámetro con el cambio propuesto, pero solo si la persona dice que sí.

    Sin `confirm` no pregunta nunca. Sin `must_ask`, solo deja de preguntar si el cliente no sabe.
    """
    Proposed = Annotated[Proposal, Resolve(as_tool_error(NotesError)(propose))]
    spent: dict[str, set[str]] = {}  # De cada pregunta, los comprobantes que ya trajeron un sí.

    # En el protocolo nuevo se ejecuta otra vez al llegar la respuesta, así que no escribe nada.
    def ask(ctx: Context, proposal: Proposed) -> Elicit[Answer] | Answer:
        if confirm and must_ask and not can_ask(ctx):
            raise ToolError(CANNOT_ASK)
        if not confirm or not can_ask(ctx):
            return Answer(confirmo=True)
        times = len(spent.get(proposal.question, ()))  # Con otra pregunta, el comprobante es otro.
        again = f"Ya dijiste que sí a esto mismo (veces: {times}).\n" if times else ""
        return Elicit(again + proposal.question, Answer)

    Answered = Annotated[ElicitationResult[Answer], Resolve(ask)]

    # Es async y no espera a nada: ninguna otra llamada se cuela entre mirar y apuntar.
    async def check(ctx: Context, proposal: Proposed, answer: Answered) -> Proposal:
        if answer.action != "accept" or not answer.data.confirmo:
            raise ToolError(REFUSED)
        if ctx.request_state in spent.get(proposal.question, ()):
            raise ToolError("Ese sí ya se usó en otra llamada, y solo vale una vez.")
        if ctx.request_state:  # En el protocolo anterior no hay, y un sí no se puede reenviar.
            spent.setdefault(proposal.question, set()).add(ctx.request_state)
        return replace(proposal, apply=as_tool_error(NotesError)(proposal.apply))

    return Resolve(check)
