"""Prepara el servidor de una entrada como lo haría su cliente: con sus variables y su carpeta."""

import os
import re
import shutil
import sys
from pathlib import Path

from lecciones.ordenes.revisar.entradas import Entry
from lecciones.ordenes.revisar.examen import ANY_FOLDER, DESKTOP_PATH, Target
from lecciones.ordenes.revisar.informe import Finding, advice, fault, unchecked
from lecciones.ordenes.revisar.remoto import Remote
from lecciones.ordenes.revisar.secretos import Secrets
from lecciones.ordenes.servidor_ajeno import Program

TERMINAL_CLIENTS = ("claude-code", "codex", "gemini", "opencode")
IGNORE_CWD = ("claude-desktop", "claude-code", "zed")
# Lo que sustituye un cliente, según cómo nombra las variables (`Client.variable`).
PLACEHOLDERS = {
    "${%s}": r"\$\{(?P<inside>[^{}]+)\}",
    "${env:%s}": r"\$\{(?P<inside>[^{}]+)\}",
    "{env:%s}": r"\{(?P<inside>(?:env|file):[^{}]+)\}",
}


class Launch:
    """Lo que se arrancaría por una entrada bien formada. Crearlo no arranca nada."""

    def __init__(self, entry: Entry, secrets: Secrets) -> None:
        self.entry = entry
        self.secrets = secrets
        self.findings: list[Finding] = []
        self.borrowed: set[str] = set()  # Las variables de tu terminal que recibiría.
        self.in_terminal = entry.client.name in TERMINAL_CLIENTS
        url_key = entry.url_key()
        server = self._remote(url_key) if url_key else self._program()
        self.target = Target(server, entry.name, self._client_wait(), self.in_terminal)

    def _remote(self, url_key: str) -> Remote:
        fields = self.entry.fields
        url = self._fill(fields[url_key])
        headers = self._pairs(self.entry.client.headers_key)
        # Codex no sustituye variables dentro de un texto: las nombra en estas dos claves.
        if variable := fields.get("bearer_token_env_var"):
            headers["Authorization"] = f"Bearer {self._borrow(str(variable))}"
        if isinstance(fields.get("env_http_headers"), dict):
            for header, variable in fields["env_http_headers"].items():
                headers[header] = self._borrow(str(variable), default="")
        is_sse = fields.get("type") == "sse" or ("type" not in fields and url.endswith("/sse"))
        return Remote(url, headers=headers, sse=is_sse)

    def _program(self) -> Program:
        fields = self.entry.fields
        argv = [self._fill(word) for word in self.entry.argv()]
        env = self._pairs(self.entry.client.env_key)
        if isinstance(fields.get("env_vars"), list):  # Las que Codex le pasa de tu terminal.
            names = [name for name in map(str, fields["env_vars"]) if name in os.environ]
            env = {name: self._borrow(name) for name in names} | env
        if "envFile" in fields:
            self._cannot_check("envFile", "revisar no lee el archivo de envFile")
        program = Program(argv, env, self._folder())
        if not self.findings:
            self._find(program)
        return program

    def _folder(self) -> Path | str:
        project = self.entry.file.project()
        written = self.entry.fields.get("cwd")
        if not isinstance(written, str) or self.entry.client.name in IGNORE_CWD:
            return project or ANY_FOLDER
        folder = (project or Path.cwd()) / self._fill(written)
        if not os.path.isdir(folder):
            cause = f'{self.entry.where("cwd")} la carpeta de "cwd" no existe.'
            self.findings.append(fault(cause, "Escribe su ruta completa."))
        return folder

    def _find(self, program: Program) -> None:
        """Busca el programa donde lo buscará el cliente."""
        name = program.argv[0]
        where = self.entry.where("command")
        has_folder = bool(os.path.dirname(name))
        if has_folder and not os.path.isabs(name) and program.folder == ANY_FOLDER:
            cure = "El cliente arranca en otra carpeta, y no entiende ~: escribe la ruta completa."
            self.findings.append(fault(f"{where} la ruta del programa no es completa.", cure))
            return
        path = os.path.join(program.folder, name) if has_folder else name
        if not shutil.which(path, path=program.env.get("PATH")):
            cause = f"{where} el programa {name} no existe, o no se puede ejecutar."
            self.findings.append(fault(cause, "Instálalo, y escribe su ruta completa."))
            return
        keeps_path = self.in_terminal or sys.platform == "win32" or "PATH" in program.env
        if not keeps_path and not shutil.which(path, path=DESKTOP_PATH):
            cause = f"{where} {name} está en el PATH de tu terminal, y quizá no en el del cliente."
            self.findings.append(advice(cause, "Escribe su ruta completa."))
        program.argv[0] = path

    def _client_wait(self) -> float | None:
        if self.entry.client.name != "codex" or not self.entry.fields.get("required"):
            return self.entry.client.start_seconds
        seconds = self.entry.fields.get("startup_timeout_sec")
        return seconds if isinstance(seconds, int | float) else None

    def _pairs(self, key: str) -> dict[str, str]:
        """Las variables o las cabeceras, ya rellenas."""
        written = self.entry.fields.get(key, {})
        pairs = {name: self._fill(str(value)) for name, value in written.items()}
        for name, value in pairs.items():
            self.secrets.add(name, value)
        return pairs

    def _fill(self, text: str) -> str:
        """Sustituye lo que sustituiría el cliente, como ${env:CLAVE}."""
        client = self.entry.client
        if client.name == "gemini":  # También las admite sin llaves.
            text = re.sub(r"\$(\w+)", r"${\1}", text)
        if client.variable not in PLACEHOLDERS:
            return text
        return re.sub(PLACEHOLDERS[client.variable], self._value_of, text)

    def _value_of(self, placeholder: re.Match[str]) -> str:
        inside = placeholder["inside"]
        built_in = {
            "workspaceFolder": str(self.entry.file.project() or Path.cwd()),
            "userHome": str(Path.home()),
            "pathSeparator": os.sep,
            "/": os.sep,
        }
        if inside in built_in:
            return built_in[inside]
        name, has_default, default = inside.removeprefix("env:").partition(":-")
        if not re.fullmatch(r"\w+", name):  # Como ${input:clave}, que el cliente te pregunta.
            self._cannot_check(inside, "lleva un valor que solo sabe rellenar el cliente")
            return placeholder[0]
        return self._borrow(name, default if has_default else None)

    def _borrow(self, name: str, default: str | None = None) -> str:
        """El valor de una variable de tu terminal."""
        if name in os.environ:
            self.borrowed.add(name)
            self.secrets.add(name, os.environ[name])
            return os.environ[name]
        if default is None:
            cause = f"{self.entry.where()} usa la variable {name}, que no está en esta terminal."
            self.findings.append(unchecked(cause, "Defínela, y repite la orden."))
        return default or ""

    def _cannot_check(self, key: str, reason: str) -> None:
        cure = "Revisa ese servidor suelto, con su orden y --env, o con su URL y MCP_TOKEN."
        self.findings.append(unchecked(f"{self.entry.where(key)} {reason}.", cure))
