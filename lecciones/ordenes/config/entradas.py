"""Lo que cambia de un cliente MCP a otro: dónde guarda su configuración y qué forma le da."""

import os
import sys
from pathlib import Path

CLIENTS = ("claude-desktop", "claude-code", "cursor", "vscode")
PROJECT_FILES = {
    "claude-code": ".mcp.json",
    "cursor": ".cursor/mcp.json",
    "vscode": ".vscode/mcp.json",
}
DESKTOP_FILE = "claude_desktop_config.json"
DESKTOP_FOLDERS = {"win32": r"%APPDATA%\Claude", "darwin": "~/Library/Application Support/Claude"}
# Claude Desktop rechaza un resultado de más de 1 MB, y en base64 una imagen ocupa un tercio más.
DESKTOP_IMAGE_KIB = 700

Entry = dict[str, object]  # Lo que el cliente necesita saber de un servidor.


def destination(client: str) -> str:
    """Dice en qué archivo hay que pegar el JSON."""
    if client in PROJECT_FILES:
        return f"{Path(PROJECT_FILES[client])}, en la carpeta de tu proyecto"
    if sys.platform == "win32":
        # Instalado como paquete MSIX, Claude Desktop lee su propia copia de %APPDATA%.
        packages = Path(os.environ.get("LOCALAPPDATA", ""), "Packages")
        if installed := sorted(packages.glob("Claude_*")):
            path = installed[0] / "LocalCache/Roaming/Claude" / DESKTOP_FILE
            return f"{path} (el botón Editar configuración puede abrir otro, que Claude no lee)"
    path = Path(DESKTOP_FOLDERS.get(sys.platform, "~/.config/Claude"), DESKTOP_FILE)
    return f"{path}, o en el archivo que abra Ajustes > Desarrollador > Editar configuración"


def servers_key(client: str) -> str:
    return "servers" if client == "vscode" else "mcpServers"


def command_entry(client: str, command: list[str], env: dict[str, str]) -> Entry:
    """La entrada de un servidor stdio, que el cliente arranca con esa orden."""
    kind = {"type": "stdio"} if client == "vscode" else {}
    return {**kind, "command": command[0], "args": command[1:], "env": env}


def url_entry(client: str, url: str, name: str, with_token: bool) -> Entry:
    """La entrada de un servidor HTTP. No lleva el token, sino dónde debe buscarlo el cliente."""
    entry: Entry = {"url": url} if client == "cursor" else {"type": "http", "url": url}
    if with_token:
        variable = {
            "claude-code": "MCP_TOKEN",
            "cursor": "env:MCP_TOKEN",
            "vscode": f"input:{name}-token",  # En una cabecera, puede no rellenar un ${env:…}.
        }
        entry["headers"] = {"Authorization": "Bearer ${" + variable[client] + "}"}
    return entry


def document(client: str, name: str, entry: Entry) -> dict[str, object]:
    """El archivo de configuración entero, con ese único servidor."""
    whole: dict[str, object] = {servers_key(client): {name: entry}}
    if client == "vscode" and "headers" in entry:
        question = {"type": "promptString", "id": f"{name}-token", "password": True}
        whole["inputs"] = [question | {"description": f"El token del servidor {name}"}]
    return whole
