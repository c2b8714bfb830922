"""Avisa de los cambios que un repositorio de esta máquina aún no ha guardado en un commit."""

import os
import re
from pathlib import Path

from lecciones.verificador.errores import VerifierError
from lecciones.verificador.procesos import Deadline
from lecciones.verificador.repositorio import run_git


def has_working_copy(source: str) -> bool:
    """Dice si el repositorio es una carpeta donde se trabaja, y no una URL o un origen bare."""
    return os.path.exists(os.path.join(source, ".git"))


def uncommitted_notes(source: str, branch: str, deadline: Deadline) -> list[str]:
    """Una frase por cada carpeta de trabajo con cambios que no llegan al clon."""
    if not has_working_copy(source):
        return []
    try:
        folders = dict.fromkeys([Path(source), *_worktrees(Path(source), branch, deadline)])
        dirty = [folder for folder in folders if _has_changes(folder, deadline)]
    except VerifierError as error:
        return [f"No se sabe si {source} tiene cambios sin commit, que no se verifican. {error}"]
    return [f"{folder} tiene cambios sin commit, que no se han verificado." for folder in dirty]


def _worktrees(repo: Path, branch: str, deadline: Deadline) -> list[Path]:
    """Con `git worktree`, la rama puede estar abierta en otra carpeta."""
    listing = run_git(["worktree", "list", "--porcelain"], repo, deadline)
    entry = rf"(?m)^worktree (.+)\nHEAD \w+\nbranch refs/heads/{re.escape(branch)}$"
    return [Path(folder) for folder in re.findall(entry, listing) if os.path.isdir(folder)]


def _has_changes(folder: Path, deadline: Deadline) -> bool:
    env = _without_filters(folder, deadline)
    env["GIT_OPTIONAL_LOCKS"] = "0"  # Sin esto, git status escribe en el repositorio.
    env["GIT_ALLOW_PROTOCOL"] = ""  # Y sin esto, puede conectarse para traer lo que le falte.
    options = ["--porcelain=v2", "--untracked-files=normal", "--ignore-submodules", "--no-renames"]
    listing = run_git(["status", *options], folder, deadline, env)
    return re.search(r"(?m)^[1u?] ", listing) is not None


def _without_filters(folder: Path, deadline: Deadline) -> dict[str, str]:
    """Variables que apagan los filtros: git status los ejecutaría fuera del aislamiento."""
    keys = run_git(["config", "--list", "--name-only"], folder, deadline).split("\n")
    filters = [key for key in keys if key.startswith("filter.")]
    env = {"GIT_CONFIG_COUNT": str(len(filters))}
    for number, key in enumerate(filters):
        env[f"GIT_CONFIG_KEY_{number}"] = key
        env[f"GIT_CONFIG_VALUE_{number}"] = ""
    return env
