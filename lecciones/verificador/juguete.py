"""El repositorio de juguete de la demo, con su copia de trabajo y su política."""

import os
import subprocess
from pathlib import Path

from lecciones.comun.demo import DemoError

COMMANDS = ["python -m compileall -q .", "python -m unittest"]
POLICY = f"""\
version = 1
repos = ["origen.git"]
evidencias = "evidencias"

[[comandos]]
orden = "{COMMANDS[0]}"

[[comandos]]
orden = "{COMMANDS[1]}"
"""
TEST = """\
import unittest

from precios import con_descuento


class Precios(unittest.TestCase):
    def test_descuento(self):
        self.assertEqual(con_descuento(200, 10), 180)
"""
WRONG = "def con_descuento(precio, porcentaje):\n    return precio - porcentaje\n"
RIGHT = "def con_descuento(precio, porcentaje):\n    return precio * (100 - porcentaje) / 100\n"

NAME = "demo"
EMAIL = "demo@example.invalid"
# La demo no depende de tus ajustes de git: ni de tu nombre, ni de tus hooks, ni de tu firma.
GIT_ENV = {
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": NAME,
    "GIT_AUTHOR_EMAIL": EMAIL,
    "GIT_COMMITTER_NAME": NAME,
    "GIT_COMMITTER_EMAIL": EMAIL,
    "LC_ALL": "C",
}


def git(folder: Path, *args: str) -> str:
    """Ejecuta git en esa carpeta y devuelve lo que escribe."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    result = subprocess.run(
        ["git", *args],
        cwd=folder,
        env=env | GIT_ENV,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode != 0:
        raise DemoError(f"git {args[0]}: {' '.join(result.stderr.split())}")
    return result.stdout.strip()


class ToyProject:
    """Un origen, la copia de trabajo del editor y una política, en una carpeta."""

    def __init__(self, folder: Path) -> None:
        self.origin = folder / "origen.git"
        self.copy = folder / "copia"
        self.policy = folder / "politica.toml"
        self.policy.write_text(POLICY, encoding="utf-8")
        git(folder, "init", "--bare", "--initial-branch=main", self.origin.name)
        git(folder, "init", "--initial-branch=main", self.copy.name)
        git(self.copy, "remote", "add", "origin", str(self.origin))
        # Para que puedas hacer commits en la copia aunque no le hayas dicho a git quién eres.
        git(self.copy, "config", "user.name", NAME)
        git(self.copy, "config", "user.email", EMAIL)
        self.push("main", {"LEEME.md": "Calcula precios.\n"})

    def push(self, branch: str, files: dict[str, str]) -> None:
        """Lo que hace el editor: escribe archivos y los sube a una rama."""
        git(self.copy, "checkout", "-B", branch)
        for name, text in files.items():
            (self.copy / name).parent.mkdir(parents=True, exist_ok=True)
            (self.copy / name).write_text(text, encoding="utf-8")
        git(self.copy, "add", "--all")
        git(self.copy, "commit", "--message", f"Cambia {', '.join(files)}")
        git(self.copy, "push", "origin", branch)

    def merge(self, commit: str) -> None:
        """Lo que hace el aprobador: avanza main hasta el commit aprobado."""
        git(self.copy, "push", "origin", f"{commit}:refs/heads/main")

    def main_commit(self) -> str:
        """El commit al que apunta main en el origen."""
        return git(self.origin, "rev-parse", "refs/heads/main")

    def refuses(self, commit: str) -> bool:
        """Intenta llevar main a ese commit por la fuerza, y dice si el hook lo impide."""
        try:
            git(self.copy, "push", "--force", "origin", f"{commit}:refs/heads/main")
        except DemoError as error:
            return "Bloqueada." in str(error)
        return False
