"""Convierte lo que escribes después de `revisar` en la orden que pondrías en un cliente."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from lecciones.comun.curso import SERVED, command
from lecciones.comun.instalacion import python_beside

NODE_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
LAUNCHERS = ("uv", "uvx", "pipx", "poetry", "npm", "npx", "docker")


class NotAServer(Exception):
    """Lo escrito no se puede arrancar. El mensaje dice qué hacer."""


def split_command(text: str) -> list[str]:
    """Las palabras de una orden escrita entre comillas. Una ruta que existe es una sola."""
    if os.path.exists(os.path.expanduser(text)):
        return [text]
    try:  # En Windows, \ separa carpetas y no es un escape.
        words = shlex.split(text, posix=sys.platform != "win32")
    except ValueError:
        return [text]
    return [word.strip('"') for word in words] or [text]


def full_command(words: list[str]) -> list[str]:
    """La orden con sus rutas completas, porque se arranca en otra carpeta."""
    target, *args = words
    if start := _lesson_or_script(target):
        return start + [_absolute(word) for word in args]
    name_at = _position_of_program_name(target, args)
    args = [word if at == name_at else _absolute(word) for at, word in enumerate(args)]
    return [_program(target), *args]


def _position_of_program_name(target: str, args: list[str]) -> int | None:
    """En `uv run gastos`, gastos no es una ruta aunque haya una carpeta con ese nombre."""
    if Path(target).stem.lower() not in LAUNCHERS and "-m" not in args[:2]:
        return None
    for at, word in enumerate(args):
        is_of_the_launcher = word.startswith("-") or word in ("run", "tool", "exec")
        if not is_of_the_launcher and not _looks_like_path(word):
            return at
    return None


def _lesson_or_script(target: str) -> list[str]:
    if target in SERVED:
        return command(target)
    file = Path(os.path.expanduser(target)).absolute()
    if not os.path.isfile(file):
        return []
    if file.suffix.lower() == ".py":
        return [str(python_beside(file) or sys.executable), str(file)]
    if file.suffix.lower() in NODE_SUFFIXES:
        node = shutil.which("node")
        if not node:
            raise NotAServer(f"{file.name} se ejecuta con node, que no está en tu PATH. Instálalo.")
        return [os.path.abspath(node), str(file)]
    return []


def _program(target: str) -> str:
    path = os.path.expanduser(target)
    if program := shutil.which(path):
        return os.path.abspath(program)
    if os.path.isfile(path):
        cure = 'Escribe la orden entera, como revisar "ruby servidor.rb".'
        raise NotAServer(f"No sé con qué programa se ejecuta {target!r}. {cure}")
    raise NotAServer(
        f"{target!r} no es un ARCHIVO.py, .js, .json o .toml que exista, un programa del PATH, "
        "un cliente ni una URL."
    )


def _looks_like_path(word: str) -> bool:
    return any(char in word for char in "./\\~")


def _absolute(word: str) -> str:
    path = os.path.expanduser(word)
    return os.path.abspath(path) if os.path.exists(path) else word
