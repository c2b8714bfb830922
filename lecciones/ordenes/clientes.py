"""Lo que cambia de un cliente MCP a otro: dónde guarda sus ajustes y qué forma les da.

`config` lo usa para escribirlos, y `revisar` para leerlos. docs/anfitriones.md dice qué se ha
comprobado con el programa de verdad y qué viene de su documentación.
"""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lecciones.ordenes.sintaxis import JSON, JSON_WITH_COMMENTS, LOOSE_JSON, TOML, Syntax

# Claude Desktop rechaza un resultado de más de 1 MB, y en base64 una imagen ocupa un tercio más.
DESKTOP_IMAGE_KIB = 700


@dataclass(frozen=True)
class Client:
    """Un cliente. Los valores por defecto son los de la mayoría."""

    name: str  # Como se escribe en una orden.
    title: str
    # Los archivos que valen para todos tus proyectos, existan o no. El primero es el habitual.
    personal_files: Callable[[], list[Path]]
    project_files: tuple[str, ...] = ()  # Desde la carpeta de un proyecto.
    syntax: Syntax = JSON
    # Las claves que llevan hasta los servidores. Si hay varios caminos, el primero es el habitual.
    servers_at: tuple[tuple[str, ...], ...] = (("mcpServers",),)

    # La entrada de un servidor stdio.
    stdio_type: str | None = None  # El valor de "type", si hay que ponerlo.
    command_is_list: bool = False  # "command" lleva también los argumentos, y no hay "args".
    env_key: str = "env"
    refused_env: tuple[str, ...] = ()  # Con una de estas variables, no arranca el servidor.

    # La entrada de un servidor HTTP.
    http_type: str | None = None
    url_keys: tuple[str, ...] = ("url",)  # Ninguna, si su archivo no admite servidores HTTP.
    headers_key: str = "headers"
    # Cómo se nombra una variable de entorno dentro de un texto, si se puede.
    variable: str | None = None

    start_seconds: int | None = None  # Cuánto espera a que arranque un servidor, si se sabe.
    can_ask: bool = True  # Si sabe mostrarle a la persona la pregunta de un servidor.

    def personal_file(self) -> Path:
        """El archivo de ajustes de esta persona: el que ya existe o, si no, el habitual."""
        files = self.personal_files()
        return next((file for file in files if os.path.lexists(file)), files[0])


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()


def _xdg_folder() -> Path:
    return _folder("XDG_CONFIG_HOME", "~/.config")


def _apps_folder() -> Path:
    """Donde guardan sus ajustes las aplicaciones de escritorio."""
    if sys.platform == "win32":
        return _folder("APPDATA", "~/AppData/Roaming")
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    return _xdg_folder()


def _claude_desktop() -> list[Path]:
    folder = _apps_folder()
    if sys.platform == "win32":
        # Instalado como paquete MSIX, Claude Desktop lee su propia copia de %APPDATA%.
        packages = _folder("LOCALAPPDATA", "~/AppData/Local") / "Packages"
        if installed := sorted(packages.glob("Claude_*")):
            copy = installed[0] / "LocalCache/Roaming"
            # Mientras no tiene su copia, Windows le enseña el archivo de siempre.
            return [base / "Claude/claude_desktop_config.json" for base in (copy, folder)]
    return [folder / "Claude/claude_desktop_config.json"]


def _opencode() -> list[Path]:
    return [_xdg_folder() / "opencode" / name for name in ("opencode.json", "opencode.jsonc")]


def _zed() -> list[Path]:
    if sys.platform == "win32":
        return [_apps_folder() / "Zed/settings.json"]
    if sys.platform == "darwin":
        return [Path.home() / ".config/zed/settings.json"]
    return [_xdg_folder() / "zed/settings.json"]


def _lm_studio() -> list[Path]:
    # La segunda carpeta es la de quien lo instaló hace tiempo.
    return [Path.home() / folder / "mcp.json" for folder in (".lmstudio", ".cache/lm-studio")]


_ALL = (
    Client(
        name="claude-desktop",
        title="Claude Desktop",
        personal_files=_claude_desktop,
        url_keys=(),
        can_ask=False,
    ),
    Client(
        name="claude-code",
        title="Claude Code",
        personal_files=lambda: [_folder("CLAUDE_CONFIG_DIR", "~") / ".claude.json"],
        project_files=(".mcp.json",),
        http_type="http",
        variable="${%s}",
        start_seconds=30,
    ),
    Client(
        name="cursor",
        title="Cursor",
        personal_files=lambda: [Path.home() / ".cursor/mcp.json"],
        project_files=(".cursor/mcp.json",),
        variable="${env:%s}",
    ),
    Client(
        name="vscode",
        title="VS Code",
        personal_files=lambda: [_apps_folder() / "Code/User/mcp.json"],
        project_files=(".vscode/mcp.json",),
        syntax=LOOSE_JSON,
        servers_at=(("servers",),),
        stdio_type="stdio",
        http_type="http",
        variable="${env:%s}",
    ),
    Client(
        name="codex",
        title="Codex",
        personal_files=lambda: [_folder("CODEX_HOME", "~/.codex") / "config.toml"],
        project_files=(".codex/config.toml",),
        syntax=TOML,
        servers_at=(("mcp_servers",),),
        headers_key="http_headers",
        start_seconds=1,  # Salvo que la entrada lleve required = true.
    ),
    Client(
        name="gemini",
        title="Gemini CLI",
        personal_files=lambda: [_folder("GEMINI_CLI_HOME", "~") / ".gemini/settings.json"],
        project_files=(".gemini/settings.json",),
        syntax=JSON_WITH_COMMENTS,
        # Su lista es más larga. Estas son las que suele llevar un servidor de Python o de Node.
        refused_env=("PYTHONPATH", "PYTHONSTARTUP", "NODE_OPTIONS", "NODE_PATH", "LD_LIBRARY_PATH"),
        url_keys=("httpUrl", "url"),
        variable="${%s}",
        can_ask=False,
    ),
    Client(
        name="opencode",
        title="opencode",
        personal_files=_opencode,
        project_files=("opencode.json", "opencode.jsonc"),
        syntax=LOOSE_JSON,
        servers_at=(("mcp",), ("mcp", "servers")),  # Su versión 2 entiende los dos.
        stdio_type="local",
        command_is_list=True,
        env_key="environment",
        http_type="remote",
        variable="{env:%s}",
        can_ask=False,
    ),
    Client(
        name="zed",
        title="Zed",
        personal_files=_zed,
        project_files=(".zed/settings.json",),
        syntax=LOOSE_JSON,
        servers_at=(("context_servers",),),
        can_ask=False,
    ),
    Client(name="lm-studio", title="LM Studio", personal_files=_lm_studio, can_ask=False),
)
CLIENTS = {client.name: client for client in _ALL}


def servers_path(client: Client, settings: dict[str, object]) -> tuple[str, ...]:
    """Las claves bajo las que esos ajustes tienen sus servidores, o deberían tenerlos."""
    for path in reversed(client.servers_at):
        if isinstance(value_at(settings, path), dict):
            return path
    return client.servers_at[0]


def value_at(settings: object, path: tuple[str, ...]) -> object:
    """Lo que hay al final de esas claves, o None si falta alguna."""
    for key in path:
        if not isinstance(settings, dict):
            return None
        settings = settings.get(key)
    return settings
