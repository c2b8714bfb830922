"""Maneja las copias de los asistentes que instala .ci/anfitriones, cada una con su HOME vacío."""

import json
import os
import re
import subprocess
from pathlib import Path

from lecciones.comun.curso import IMPORT_ENV, command

FOLDER = Path(os.environ.get("ANFITRIONES", ""))
SECONDS = 240
KEY = "sustituto"  # El modelo sustituto no mira la clave, pero los asistentes piden una.


class Host:
    """Un asistente recién instalado, cuyo modelo es el sustituto."""

    name = ""
    file = ""  # Sus ajustes, desde HOME.
    program = ""  # Un patrón, desde node_modules.

    def __init__(self, home, model):
        self.home = home
        self.model = model
        self.project = home / "proyecto"
        self.project.mkdir(parents=True)
        self.env = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        self.prepare()

    def write(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text, encoding="utf-8")

    def run(self, argv, env=None):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "encoding": "utf-8"}
        env = self.env | (env or {})
        return subprocess.run(argv, env=env, cwd=self.project, timeout=SECONDS, **options)

    def course(self, *args):
        return self.run(command(*map(str, args)), IMPORT_ENV)

    def install(self, *args):
        result = self.course("config", self.name, *args, "--instalar")
        assert result.returncode == 0, result.stderr
        return result

    def settings(self):
        return (self.home / self.file).read_text(encoding="utf-8")

    def tolerate_broken(self, servers):
        """Hace que empiece aunque fallen esos servidores, que es lo que hacen casi todos."""

    def executable(self):
        return str(min((FOLDER / "node_modules").glob(self.program)))

    def chat(self, *calls):
        """Una conversación en la que el asistente no pide permiso para ninguna herramienta."""
        self.model.script[:] = calls
        self.model.requests.clear()
        return self.run([self.executable(), *self.chat_arguments(calls)])

    def results_of(self, *calls):
        finished = self.chat(*calls)
        results = self.model.results()
        assert len(results) == len(calls), (results, finished.stdout, finished.stderr)
        return results


class ClaudeCode(Host):
    name = "claude-code"
    file = ".claude.json"
    program = "@anthropic-ai/claude-code-linux-*/claude"

    def prepare(self):
        self.env |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": KEY}
        self.env |= {"ENABLE_TOOL_SEARCH": "false", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        # Con -p solo hay un turno, y en una máquina ocupada empezaría antes que los servidores.
        self.env["CLAUDE_CODE_MCP_STARTUP_WAIT_MS"] = "60000"

    def chat_arguments(self, calls):
        return ["-p", "hola", "--allowedTools", *(f"mcp__{call.server}" for call in calls)]


class Codex(Host):
    name = "codex"
    file = ".codex/config.toml"
    program = "@openai/codex-linux-*/vendor/*/bin/codex"

    def prepare(self):
        settings = f"""\
            # Este comentario tiene que seguir aquí después de --instalar.
            model = "m"
            model_provider = "sustituto"
            [model_providers.sustituto]
            name = "sustituto"
            base_url = "{self.model.url}/v1"
            wire_api = "responses"
        """
        self.write(self.file, settings)

    def tolerate_broken(self, servers):
        text = self.settings()
        for name in servers:
            text = re.sub(rf"(?s)(\.{name}\].*?required = )true", r"\1false", text, count=1)
        self.write(self.file, text)

    def chat_arguments(self, calls):
        approvals = []
        for server in {call.server for call in calls}:
            approvals += ["-c", f'mcp_servers.{server}.default_tools_approval_mode="approve"']
        return ["exec", "--skip-git-repo-check", *approvals, "hola"]


class Gemini(Host):
    name = "gemini"
    file = ".gemini/settings.json"
    program = ".bin/gemini"

    def prepare(self):
        self.env |= {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": KEY}
        self.env["GEMINI_CLI_NO_RELAUNCH"] = "1"  # Si no, arranca dos veces.
        settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        settings["privacy"] = {"usageStatisticsEnabled": False}
        self.write(self.file, f"// Un comentario.\n{json.dumps(settings, indent=2)}")
        self.write(".gemini/trustedFolders.json", json.dumps({str(self.project): "TRUST_FOLDER"}))

    def chat_arguments(self, calls):
        tools = ",".join(f"mcp_{call.server}_{call.tool}" for call in calls)
        return ["-m", "gemini-2.5-flash", "-p", "hola", "--allowed-tools", tools]


class Opencode(Host):
    name = "opencode"
    file = ".config/opencode/opencode.json"
    program = "opencode-linux-*/bin/opencode"

    def prepare(self):
        for feature in ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS"):
            self.env[f"OPENCODE_DISABLE_{feature}"] = "1"
        provider = {"options": {"baseURL": f"{self.model.url}/v1", "apiKey": KEY}}
        provider |= {"npm": "@ai-sdk/anthropic", "models": {"m": {}}}
        settings = {"model": "sustituto/m", "provider": {"sustituto": provider}}
        self.write(self.file, json.dumps(settings, indent=2))

    def chat_arguments(self, calls):
        return ["run", "--title", "prueba", "hola"]


HOSTS = {host.name: host for host in (ClaudeCode, Codex, Gemini, Opencode)}
