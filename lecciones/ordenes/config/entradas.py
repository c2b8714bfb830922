"""Da a un servidor la forma que espera cada cliente en su archivo de ajustes."""

from dataclasses import dataclass, field
from typing import Any

from lecciones.ordenes.clientes import Client

Entry = dict[str, Any]  # Lo que el archivo de un cliente dice de un servidor.
TOKEN_VARIABLE = "MCP_TOKEN"
TOKEN_GAP = "PEGA_AQUI_TU_TOKEN"
CODEX_START_SECONDS = 120  # La primera vez, uv tiene que descargar lo que el servidor necesita.


@dataclass(frozen=True)
class Program:
    """Un servidor stdio, que el cliente arranca con esa orden."""

    command: list[str]
    env: dict[str, str] = field(default_factory=dict)  # Nunca lleva un secreto.


@dataclass(frozen=True)
class Address:
    """Un servidor HTTP, que ya tiene que estar en marcha."""

    url: str
    with_token: bool


Server = Program | Address


def entry_for(client: Client, name: str, server: Server) -> Entry:
    """La entrada de ese servidor. Nunca lleva un token, sino dónde debe buscarlo el cliente."""
    if isinstance(server, Program):
        return _program_entry(client, server)
    entry: Entry = {"type": client.http_type} if client.http_type else {}
    entry[client.url_keys[0]] = server.url
    if server.with_token:
        entry |= _token_fields(client, name)
    return entry


def _program_entry(client: Client, program: Program) -> Entry:
    entry: Entry = {"type": client.stdio_type} if client.stdio_type else {}
    if client.command_is_list:
        entry["command"] = program.command
    else:
        entry["command"] = program.command[0]
        entry["args"] = program.command[1:]
    entry[client.env_key] = program.env
    if client.name == "codex":
        # Sin required, Codex espera un segundo y empieza sin las herramientas del servidor.
        entry |= {"required": True, "startup_timeout_sec": CODEX_START_SECONDS}
    return entry


def _token_fields(client: Client, name: str) -> Entry:
    if client.name == "codex":
        return {"bearer_token_env_var": TOKEN_VARIABLE}
    if client.name == "vscode":  # En una cabecera, puede no rellenar un ${env:…}.
        token = f"${{input:{name}-token}}"
    elif client.variable:
        token = client.variable % TOKEN_VARIABLE
    else:
        token = TOKEN_GAP
    return {client.headers_key: {"Authorization": f"Bearer {token}"}}


def inputs_for(client: Client, name: str, server: Server) -> list[Entry]:
    """Lo que VS Code debe preguntarle a la persona. Va aparte, bajo la clave "inputs"."""
    if client.name != "vscode" or isinstance(server, Program) or not server.with_token:
        return []
    question = {"type": "promptString", "id": f"{name}-token", "password": True}
    return [question | {"description": f"El token del servidor {name}"}]


def advice_for(client: Client, server: Server) -> list[str]:
    """Lo que la persona debe saber para que esa entrada le funcione."""
    if isinstance(server, Program):
        if client.name != "codex":
            return []
        return [
            "Con required = true, Codex espera al servidor, y no empieza si este falla. Para "
            "usar Codex sin él, añade a su entrada enabled = false."
        ]
    running = "El cliente no arranca un servidor HTTP: déjalo en marcha en otra terminal."
    if server.with_token:
        return [running, f"El token no va en la configuración: {_how_to_give_the_token(client)}."]
    return [
        running,
        "Con OAuth basta la URL: el cliente abrirá el navegador para que inicies sesión.",
        f"Si el servidor pide un token fijo, define {TOKEN_VARIABLE} aquí y repite la orden.",
    ]


def _how_to_give_the_token(client: Client) -> str:
    if client.name == "vscode":
        return 'VS Code te lo pedirá, gracias al bloque "inputs"'
    if client.variable or client.name == "codex":
        return f"abre el cliente con la variable {TOKEN_VARIABLE} definida"
    return f"{client.title} no lo lee de una variable, así que escríbelo tú donde dice {TOKEN_GAP}"
