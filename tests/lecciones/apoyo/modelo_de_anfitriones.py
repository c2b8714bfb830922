"""El sustituto del modelo de un asistente: pide las llamadas de un guion y apunta lo que recibe.

Habla las tres API que usan los anfitriones de .ci/anfitriones, y solo lo justo de cada una.
"""

import json
from contextlib import contextmanager
from uuid import uuid4

from lecciones.comun.sustituto import LocalServer, QuietHandler


def anthropic(call):
    if call:
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": "Listo."}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": "m"}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(call):
    if call:
        item = {"type": "function_call", "call_id": uuid4().hex, "name": call.name}
        item |= {"namespace": call.namespace, "arguments": json.dumps(call.arguments)}
    else:
        text = {"type": "output_text", "text": "Listo."}
        item = {"type": "message", "role": "assistant", "content": [text]}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": uuid4().hex}},
    ]


def google(call):
    part = {"text": "Listo."}
    if call:
        part = {"functionCall": {"name": call.name, "args": call.arguments}}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


APIS = {"/v1/messages": anthropic, "/v1/responses": openai, ":streamGenerateContent": google}
RESULT_KEYS = {"tool_result": "content", "function_call_output": "output"}


class Call:
    """Una llamada del guion. Cada anfitrión le pone a la herramienta un nombre distinto."""

    def __init__(self, server, tool, **arguments):
        self.server = server
        self.tool = tool
        self.arguments = arguments
        self.name = None
        self.namespace = None

    def find_in(self, request):
        for namespace, name in offered(request):
            if name.endswith(self.tool) and self.server in f"{namespace} {name}":
                self.namespace = namespace
                self.name = name
                return True
        return False


def offered(request):
    """El grupo y el nombre de cada herramienta que el anfitrión le ofrece al modelo."""
    for tool in request.get("tools", []):
        for inner in tool.get("tools") or tool.get("functionDeclarations") or []:
            yield tool.get("name"), inner["name"]
        yield None, tool.get("name", "")


def results_in(value):
    """Los resultados de herramienta que hay en una petición, en orden."""
    if isinstance(value, list):
        return [result for item in value for result in results_in(item)]
    if not isinstance(value, dict):
        return []
    if "functionResponse" in value:
        return [value["functionResponse"]["response"]]
    if value.get("type") in tuple(RESULT_KEYS):
        return [value[RESULT_KEYS[value["type"]]]]
    return results_in(list(value.values()))


class Model:
    def __init__(self):
        self.script = []
        self.requests = []
        self.url = None

    def next_call(self, request):
        self.requests.append(request)
        return self.script.pop(0) if self.script and self.script[0].find_in(request) else None

    def results(self):
        """Lo que el anfitrión le ha dado al modelo como resultado de cada llamada."""
        longest = max(map(results_in, self.requests), key=len, default=[])
        return [json.dumps(result, ensure_ascii=False) for result in longest]

    def everything(self):
        return json.dumps(self.requests, ensure_ascii=False)


@contextmanager
def serving():
    model = Model()

    class Handler(QuietHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            path = self.path.partition("?")[0]
            api = next((api for end, api in APIS.items() if path.endswith(end)), None)
            if api is None:
                self.send_json(404, {})
                return
            events = api(model.next_call(json.loads(body)))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events:
                kind = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{kind}data: {json.dumps(event)}\n\n".encode())

    with LocalServer(Handler) as server:
        model.url = server.url
        yield model
