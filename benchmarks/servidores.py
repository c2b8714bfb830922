"""Arranca cada servidor medido y habla con él por stdio. La memoria y la CPU se leen de /proc.

El cliente es JSON-RPC a mano para que su propio trabajo no cuente en las cifras.
"""

import json
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lecciones.comun.curso import IMPORT_ENV, command


@dataclass(frozen=True)
class Server:
    argv: list[str]
    tool: str
    arguments: Callable[[str], dict[str, Any]]
    # Los nombres de las notas de una respuesta, o None si el índice aún está a medias.
    names: Callable[[Any], list[str] | None]
    env: dict[str, str] = field(default_factory=dict)
    prepare: list[str] = field(default_factory=list)
    # Cómo se le piden todas las palabras, y cómo alguna. Sin esto, solo se le pide a su manera.
    every_word: Callable[[str], dict[str, Any]] | None = None
    any_word: Callable[[str], dict[str, Any]] | None = None


def ours(vault: Path, *options: str, checkout: Path | None = None) -> Server:
    """Con `checkout`, la versión que hay en esa carpeta."""
    return Server(
        command("boveda", str(vault), *options),
        "buscar_notas",
        lambda query: {"consulta": query, "limite": 10},
        lambda reply: [hit["nombre"] for hit in reply["structuredContent"]["resultados"]],
        {"PYTHONPATH": str(checkout.absolute())} if checkout else IMPORT_ENV,
        every_word=lambda query: {"consulta": query, "limite": 10, "todas": True},
        any_word=lambda query: {"consulta": query, "limite": 10},
    )


def markdown_vault_mcp(vault: Path, peers: Path) -> Server:
    def names(reply: Any) -> list[str] | None:
        if reply["_meta"]["index_stale"]:
            return None
        return [hit["path"] for hit in reply["structuredContent"]["result"]]

    return Server(
        [str(peers / "mvm/bin/markdown-vault-mcp"), "serve"],
        "search",
        lambda query: {"query": query, "limit": 10},
        names,
        {
            "MARKDOWN_VAULT_MCP_SOURCE_DIR": str(vault),
            "MARKDOWN_VAULT_MCP_READ_ONLY": "true",
            "MARKDOWN_VAULT_MCP_INDEX_PATH": str(vault.parent / "indice.db"),
            "FASTMCP_CHECK_FOR_UPDATES": "off",
        },
        every_word=lambda query: {"query": query, "limit": 10},
        any_word=lambda query: {"query": " OR ".join(query.split()), "limit": 10},
    )


def mcpvault(vault: Path, peers: Path) -> Server:
    program = peers / "node_modules/@bitbonsai/mcpvault/dist/server.js"
    return Server(
        ["node", str(program), str(vault), "--read-only"],
        "search_notes",
        lambda query: {"query": query, "limit": 10},
        lambda reply: [hit["p"] for hit in json.loads(reply["content"][0]["text"])],
    )


def qmd(vault: Path, peers: Path) -> Server:
    program = str(peers / "node_modules/.bin/qmd")
    return Server(
        [program, "mcp"],
        "query",
        lambda query: {"searches": [{"type": "lex", "query": query}], "limit": 10, "rerank": False},
        lambda reply: [hit["file"] for hit in reply["structuredContent"]["results"]],
        {"NODE_LLAMA_CPP_SKIP_DOWNLOAD": "true"},
        [program, "collection", "add", str(vault), "--name", "v"],
    )


PEERS = {"markdown-vault-mcp": markdown_vault_mcp, "mcpvault": mcpvault, "qmd": qmd}


Describe = Callable[[Path], Server]


class Session:
    def __init__(self, server: Server, process: subprocess.Popen[bytes]) -> None:
        self.server = server
        self.process = process
        self._last_id = 0

    def send(self, **message: object) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method: str, **params: object) -> Any:
        assert self.process.stdout
        self._last_id += 1
        self.send(id=self._last_id, method=method, params=params)
        for line in self.process.stdout:
            message = json.loads(line)
            if message.get("id") == self._last_id:
                return message["result"]
        raise RuntimeError(f"El servidor se cerró: {self.server.argv}")

    def call(self, tool: str, **arguments: object) -> Any:
        reply = self.request("tools/call", name=tool, arguments=arguments)
        if reply.get("isError"):
            raise RuntimeError(reply["content"])
        return reply["structuredContent"]

    def milliseconds(self, tool: str, **arguments: object) -> float:
        start = time.perf_counter()
        self.call(tool, **arguments)
        return (time.perf_counter() - start) * 1000

    def search(self, query: str) -> list[str] | None:
        arguments = self.server.arguments(query)
        reply = self.request("tools/call", name=self.server.tool, arguments=arguments)
        return None if reply.get("isError") else self.server.names(reply)

    def _proc_files(self, name: str) -> list[str]:
        """Ese archivo de /proc, para el servidor y para sus procesos hijos."""
        folders = [Path(f"/proc/{self.process.pid}")]
        texts = []
        for folder in folders:
            with suppress(OSError):  # Un hijo, o uno de sus hilos, puede haber terminado ya.
                texts.append((folder / name).read_text("utf-8"))
                for children in folder.glob("task/*/children"):
                    folders += [Path("/proc", pid) for pid in children.read_text("ascii").split()]
        return texts

    def megabytes(self, combine: Callable[[list[int]], int] = max) -> float:
        sizes = list(map(int, re.findall(r"VmRSS:\s+(\d+)", "".join(self._proc_files("status")))))
        return combine(sizes) * 1024 / 1e6

    def cpu_ticks(self) -> int:
        """El tiempo de CPU gastado, en centésimas de segundo."""
        rows = [text.rpartition(")")[2].split() for text in self._proc_files("stat")]
        return sum(int(row[11]) + int(row[12]) for row in rows)


@contextmanager
def connect(server: Server, home: Path) -> Iterator[Session]:
    inherited = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    env = {**inherited, "HOME": str(home), "LANG": "C.UTF-8", **server.env}
    if server.prepare:
        subprocess.run(server.prepare, env=env, cwd=home, check=True, capture_output=True)
    pipe = subprocess.PIPE
    with subprocess.Popen(
        server.argv, env=env, cwd=home, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    ) as process:
        session = Session(server, process)
        client = {"name": "benchmarks", "version": "1"}
        session.request(
            "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client
        )
        session.send(method="notifications/initialized")
        try:
            yield session
        finally:
            process.terminate()
