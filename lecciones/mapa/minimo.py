"""Una herramienta con su propia página: los enlaces de una nota, como botones."""

import re
from pathlib import Path

from mcp.server import MCPServer
from mcp.server.apps import Apps
from mcp.server.mcpserver.exceptions import ToolError

from notas_core import NotesError, NotesStore

NOTAS = Path(__file__).resolve().parent / "notas"
URI = "ui://mi-mapa/enlaces.html"
apps = Apps()


@apps.tool(resource_uri=URI)
def ver_nota(nombre: str) -> dict[str, str | list[str]]:
    """Muestra una nota, como python.md, y las notas a las que enlaza."""
    try:
        text = NotesStore(NOTAS).leer_nota(nombre)
    except NotesError as error:
        raise ToolError(str(error)) from error
    targets = re.findall(r"\[\[([^\]|#]+)", text)
    return {"texto": text, "enlaces": sorted({f"{target}.md" for target in targets})}


PAGE = """<!doctype html>
<meta charset="utf-8">
<body style="font-family: sans-serif">
<p id="texto" style="white-space: pre-wrap">Cargando…</p>
<nav id="enlaces"></nav>
<script>
const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
const QUESTIONS = ["ping", "ui/resource-teardown"];
let lastId = 1;

function show(result) {
  const text = result.content[0].text;
  const note = result.isError ? null : (result.structuredContent ?? JSON.parse(text));
  document.getElementById("texto").textContent = note ? note.texto : text;
  if (note) document.getElementById("enlaces").replaceChildren(...note.enlaces.map(button));
  const height = document.documentElement.offsetHeight;
  send({ method: "ui/notifications/size-changed", params: { height } });
}

function button(nombre) {
  const element = document.createElement("button");
  element.textContent = nombre;
  const params = { name: "ver_nota", arguments: { nombre } };
  element.onclick = () => send({ id: ++lastId, method: "tools/call", params });
  return element;
}

addEventListener("message", ({ source, data }) => {
  if (source !== parent) return;
  if (data.method === "ui/notifications/tool-result") show(data.params);
  else if (QUESTIONS.includes(data.method)) send({ id: data.id, result: {} });
  else if (data.error) show({ isError: true, content: [{ text: data.error.message }] });
  else if (data.result && data.id === 1) {
    document.documentElement.style.colorScheme = data.result.hostContext?.theme ?? "";
    send({ method: "ui/notifications/initialized" });
  } else if (data.result && data.id === lastId) show(data.result);
});

const appInfo = { name: "mi_mapa", version: "1" };
const hello = { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" };
send({ id: 1, method: "ui/initialize", params: hello });
</script>
"""
apps.add_html_resource(URI, PAGE)
mcp = MCPServer("mi_mapa", extensions=[apps], log_level="WARNING")

if __name__ == "__main__":
    mcp.run()
