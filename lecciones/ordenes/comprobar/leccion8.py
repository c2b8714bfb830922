"""Los pasos de la lección 8. El docstring de cada uno es la línea que se muestra."""

import asyncio
import io
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from unittest import mock

import httpx2
from mcp import Client, MCPError
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import INVALID_PARAMS

from lecciones.agente.guion import Json, asks, says, serving
from lecciones.comun.herramientas import READ_ONLY
from lecciones.ordenes.comprobar.charla import defined, load, talk
from lecciones.ordenes.comprobar.programa import execute, expect_path
from lecciones.ordenes.comprobar.trabajo import Failure, Pending, Step, Work, ensure, expect

QUESTION = "¿Qué tiempo hace?"
DONE = says("Hace sol.")
TOO_MANY_ROUNDS = 30

# Un anfitrión tiene que servir con cualquier servidor, así que se prueba con uno que no conoce.
server = MCPServer("tiempo", log_level="CRITICAL")


@server.tool(annotations=READ_ONLY)
def tiempo(ciudad: str, veces: int = 1) -> str:
    """Dice qué tiempo hace."""
    if not ciudad:
        raise ToolError("Falta la ciudad.")
    if veces < 0:
        raise MCPError(INVALID_PARAMS, "Petición rechazada.")
    return f"Sol en {ciudad}. " * veces


def weather(**arguments: object) -> tuple[str, str]:
    return "tiempo", json.dumps(arguments)


def converse(work: Work, *replies: Json) -> tuple[object, list[Json]]:
    """Llama a answer con un guion que da esas respuestas. Devuelve también lo que recibió."""
    module = load(work, "mi_agente")
    answer = defined(module, "answer")
    requests: list[Json] = []

    def reply(request: Json) -> Json:
        requests.append(request)
        return replies[len(requests) - 1] if len(requests) <= len(replies) else DONE

    async def script(client: Any) -> object:
        try:
            return await answer(client, QUESTION)
        except Exception as error:  # Fuera del cliente llegaría envuelto en varios grupos.
            return error

    with serving(reply) as module.URL:
        return talk(work, server, script), requests


def results_of(work: Work, *calls: tuple[str, str]) -> list[Json]:
    """Los mensajes que añade el anfitrión cuando el modelo pide esas llamadas."""
    text, requests = converse(work, asks(*calls))
    if isinstance(text, Exception):
        raise work.explain(text)
    hint = "Tras ejecutar las llamadas, vuelve a preguntar al modelo y devuelve su content."
    expect("la respuesta", text, DONE["content"], hint)
    return list(requests[-1]["messages"][len(requests[0]["messages"]) :])


def own_server(work: Work) -> None:
    """Paso 1: SERVER es el archivo de un servidor tuyo"""
    hint = 'Escribe SERVER = Path(__file__).resolve().with_name("server.py").'
    expect_path(work, "mi_agente", "SERVER", "un archivo que existe", Path.is_file, hint)


def tools(work: Work) -> None:
    """Paso 1: list_tools traduce las herramientas al formato del modelo"""
    listed = talk(work, server, defined(load(work, "mi_agente"), "list_tools"))
    tool = asyncio.run(server.list_tools())[0]
    function = {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
    hint = 'Cada una lleva "type" y "function", con name, description y parameters (input_schema).'
    expect("la lista", listed, [{"type": "function", "function": function}], hint)


def request(work: Work) -> None:
    """Paso 2: ask_model envía los mensajes y las herramientas"""
    module = load(work, "mi_agente")
    ask_model = defined(module, "ask_model")
    defined(module, "URL")
    messages = [{"role": "user", "content": QUESTION}]
    offered = [{"type": "function"}]
    with serving(lambda body: {"recibido": body}) as module.URL:  # Responde con lo que recibe.
        try:
            message = asyncio.run(ask_model(messages, offered))
        except httpx2.HTTPError as error:
            hint = 'Haz el POST a f"{URL}/chat/completions", con json=body.'
            raise Failure("que el guion aceptara la petición", repr(error), hint) from None
    if not isinstance(message, dict) or "recibido" not in message:
        raise Failure("el mensaje del modelo", repr(message), 'Devuelve ["choices"][0]["message"].')
    wanted = {"model": defined(module, "MODEL"), "messages": messages, "tools": offered}
    sent = {key: message["recibido"].get(key) for key in wanted}
    expect("la petición", sent, wanted, "El cuerpo lleva model, messages y tools.")


def loop(work: Work) -> None:
    """Paso 3: answer ejecuta las llamadas y le da los resultados al modelo"""
    added = results_of(work, weather(ciudad="Lima"), weather(ciudad="Quito"))
    hint = "Añade el mensaje del modelo, una vez, y luego un mensaje tool por cada llamada."
    expect("los role", [each.get("role") for each in added], ["assistant", "tool", "tool"], hint)
    ids = [each.get("tool_call_id") for each in added[1:]]
    expect("los tool_call_id", ids, ["llamada1", "llamada2"], 'Copia en cada uno su call["id"].')
    texts = [each.get("content") for each in added[1:]]
    hint = "Convierte los argumentos con json.loads, y devuelve el texto de result.content."
    expect("los resultados", texts, ["Sol en Lima. ", "Sol en Quito. "], hint)


def rounds(work: Work) -> None:
    """Paso 3: un modelo que nunca termina no deja al anfitrión en un bucle"""
    text, requests = converse(work, *[asks(weather(ciudad="Lima"))] * TOO_MANY_ROUNDS)
    if len(requests) > TOO_MANY_ROUNDS or not isinstance(text, str):
        got = f"{len(requests)} peticiones y {text!r}"
        hint = "Pon un tope con for _ in range(6), y devuelve un texto después del bucle."
        raise Failure("unas pocas rondas y un aviso", got, hint)


def program(work: Work) -> None:
    """Paso 3: python mi_agente.py PREGUNTA escribe la respuesta"""
    connect = Client.__init__

    def to_stand_ins(client: Client, *args: object, **options: object) -> None:
        vars(sys.modules["__main__"])["URL"] = url  # El archivo ya ha escrito la suya.
        connect(client, server)

    with (
        serving(lambda body: says(f"Me preguntas: {body['messages'][-1]['content']}")) as url,
        mock.patch.object(Client, "__init__", to_stand_ins),
        redirect_stdout(io.StringIO()) as printed,
    ):
        execute(work, "mi_agente.py", QUESTION)
    hint = (
        "En main va print(await answer(client, question)), y al final del archivo, "
        'asyncio.run(main(" ".join(sys.argv[1:]))).'
    )
    if f"Me preguntas: {QUESTION}" not in printed.getvalue():
        raise Failure("la respuesta del modelo a la pregunta", printed.getvalue() or "nada", hint)


def mistakes(work: Work) -> None:
    """Paso 4: los errores vuelven al modelo"""
    error, _ = converse(work, asks(("tiempo", '{"ciudad": ')))
    if isinstance(error, Exception):
        hint = "En run_call, captura ValueError y devuelve el error como texto."
        raise Pending("que unos argumentos rotos no pararan el programa", repr(error), hint)
    error, _ = converse(work, asks(weather(ciudad="Lima", veces=-1)))
    if isinstance(error, Exception):
        hint = "En run_call, captura los dos: except (ValueError, MCPError)."
        raise Failure("que un rechazo del servidor no parara el programa", repr(error), hint)
    asked, _, refused = results_of(work, ("tiempo", "{"), weather(ciudad=""))
    hint = 'Cambia los argumentos rotos por "{}": Ollama rechazaría la conversación.'
    expect("los argumentos reenviados", asked["tool_calls"][0]["function"]["arguments"], "{}", hint)
    hint = "Devuelve el texto del resultado también cuando es un error."
    ensure("Falta la ciudad." in refused["content"], "el texto del error", refused["content"], hint)


def size(work: Work) -> None:
    """Paso 4: un resultado enorme se recorta, y se dice"""
    text = results_of(work, weather(ciudad="Lima", veces=5000))[-1]["content"]
    if len(text) > 20_000:
        hint = "En run_call, quédate con text[:3000]."
        raise Pending("un resultado recortado", f"{len(text)} caracteres", hint)
    hint = "Añade al final una frase que diga que está recortado."
    ensure(text not in tiempo("Lima", 5000), "un aviso del recorte", f"…{text[-40:]}", hint)


STEPS: list[Step] = [own_server, tools, request, loop, rounds, program, mistakes, size]
