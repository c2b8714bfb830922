"""Hace lo que dice una página, bloque a bloque, como quien aprende. Las marcas: paginas.py."""

import os
import re
import shlex
import shutil
import socket
import sys
import time
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import pytest

from apoyo.comun import REPO, run
from apoyo.lanzador import INSTALL, start
from apoyo.paginas import EDIT_MARKS, blocks, is_output, write_block
from lecciones.comun.servidor_temporal import free_port

COURSE = "../mcp-notas"
WINDOWS = sys.platform == "win32"
SHELLS = ("shell", "powershell" if WINDOWS else "bash")
COMMAND_MARKS = ("paso", "prepara", "falla", "servidor", "instala")
# Sin búfer, stdout y stderr salen en el orden en que se ven en una terminal.
TERMINAL = {"PYTHONPATH": "", "PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
SET_VARIABLE = re.compile(r"(?:export |\$env:)(\w+) ?= ?(.*)")


def words_of(line):
    """Parte una orden. La ruta del curso puede tener espacios, así que se cambia después."""
    words = shlex.split(line, comments=True)
    return [word.replace(COURSE, REPO.as_posix()) for word in words]


def wait_for_port(program, port):
    for _ in range(6000):
        assert program.poll() is None, program.output()[0]
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    pytest.fail(f"nadie escucha en el puerto {port}: {program.output()[0]}")


class Learner(ExitStack):
    """Al salir del `with` se para lo que quedara en marcha en otras terminales."""

    def __init__(self, page, folder, python=sys.executable, variables=None):
        super().__init__()
        self.folder, self.python = folder, python
        self.ports = {block.target: str(free_port()) for block in blocks(page, "servidor")}
        self.terminals = {}
        self.new_terminal = TERMINAL | (variables or {})
        self.env = dict(self.new_terminal)
        self.output = None
        self.online = INSTALL

    def types(self, block):
        """Si las órdenes de ese bloque se ejecutan aquí."""
        if block.mark == "instala" and not self.online:
            return False
        return not (WINDOWS and block.language == "bash")

    def with_free_ports(self, text):
        return re.sub(r"\b\d{4,5}\b", lambda number: self.ports.get(number[0], number[0]), text)

    def adapt(self, text):
        """El texto, con puertos libres y con la ruta que tiene aquí la carpeta del curso."""
        return self.with_free_ports(text).replace(COURSE, REPO.as_posix())

    def follow(self, text):
        for previous, block in pairwise([None, *blocks(self.with_free_ports(text))]):
            code = block.code.replace(COURSE, REPO.as_posix())
            if block.mark in EDIT_MARKS:
                write_block(block._replace(code=code), self.folder)
            elif block.mark in COMMAND_MARKS and block.language in SHELLS:
                self.type_block(block)
            elif block.mark == "resultado" and self.types(previous):
                assert is_output(code, self.output), f"{code}\n!=\n{self.output}"

    def type_block(self, block):
        code = re.sub(r" [\\`]\n", " ", block.code)
        lines = (code.replace("\\", "/") if block.language == "powershell" else code).splitlines()
        env = dict(self.new_terminal) if block.mark == "servidor" else self.env
        self.output = ""
        for number, line in enumerate(lines, 1):
            argv = self.interpret(line, env)
            if not argv or not self.types(block):
                continue
            if not os.path.isabs(argv[0]):
                found = shutil.which(argv[0], path=env.get("PATH"))
                argv[0] = found or pytest.skip(f"hace falta {argv[0]}")
            last = number == len(lines)
            if last and block.mark == "servidor":
                self.serve(argv, env, int(block.target))
            else:
                typed = f"{block.target}\n" if block.mark == "paso" and block.target else ""
                result = run(argv, cwd=self.folder, env=env, typed=typed, merge=True)
                self.output += result.stdout
                must_fail = last and "falla" in (block.mark, block.target)
                assert bool(result.returncode) == must_fail, f"{line}\n{result.stdout}"

    def interpret(self, line, env):
        """Hace lo que haría la propia terminal. Si la línea llama a un programa, da su argv."""
        if variable := SET_VARIABLE.fullmatch(line):
            [env[variable[1]]] = words_of(variable[2])
            return None
        line = re.sub(r"\$(?:env:)?(\w+)", lambda name: env.get(name[1], name[0]), line)
        match words_of(line):
            case []:
                pass
            case ["mkdir", name]:
                (self.folder / name).mkdir()
            case ["cd", name]:
                self.folder = Path(os.path.normpath(self.folder / name))
                env["PWD"] = str(self.folder)
            case ["cp", source, destination]:
                shutil.copy(self.folder / source, self.folder / destination)
            case ["rm", name]:
                (self.folder / name).unlink()
            case ["source" | "Set-ExecutionPolicy", *_, activate]:
                if INSTALL:
                    self.python = (self.folder / activate).with_name("python")
                    env["PATH"] = f"{self.python.parent}{os.pathsep}{os.environ['PATH']}"
            case ["python", "-m", "pip", "install", *args] if not INSTALL:
                for package in filter(str.isidentifier, args):
                    pytest.importorskip(package)
            case ["python3" | "py", *args]:
                return [sys.executable, *args]
            case ["python", *args]:
                return [self.python, *args]
            case argv:
                return argv
        return None

    def serve(self, argv, env, port):
        if port in self.terminals:
            self.terminals[port].close()  # Ctrl+C en esa terminal, antes de repetir la orden.
        terminal = self.terminals[port] = self.enter_context(ExitStack())
        program = terminal.enter_context(start(argv, cwd=self.folder, env=env, merge=True))
        wait_for_port(program, port)
        self.output += program.output()[0]

    def solve(self, exercise):
        """El enunciado no sale bien hasta que se aplica la solución. Después, sigue la página."""
        statement, solution, rest = re.split("</?details>", exercise, maxsplit=2)
        with pytest.raises(AssertionError):
            self.follow(statement)
        self.follow(solution)
        self.follow(statement)
        self.follow(rest)
