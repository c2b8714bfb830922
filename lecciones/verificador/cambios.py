"""Compara un commit con la rama principal: si la incluye, y si toca sus propias comprobaciones."""

import re
from pathlib import Path

from lecciones.verificador.politica import Policy
from lecciones.verificador.procesos import Deadline
from lecciones.verificador.protegidos import is_setting, is_test, named_files, policy_says, tests_in
from lecciones.verificador.repositorio import Branch, run_git

# Una entrada de `git diff-tree -z`: el modo, el contenido de antes y de ahora, qué pasó y la ruta.
ENTRY = re.compile(r":\d+ (\d+) (\w+) (\w+) ([A-Z])\0([^\0]+)\0")
SUBMODULE = "160000"
VERBS = {"A": "añade", "D": "borra"}
MAX_LISTED = 20


def stale_reason(folder: Path, main: Branch, commit: str, deadline: Deadline) -> str | None:
    """Explica que al commit le falta lo último de la rama principal, o da None si lo incluye."""
    missing = run_git(["rev-list", "--count", f"{commit}..{main.commit}", "--"], folder, deadline)
    if missing.split()[-1] == "0":
        return None
    return (
        f"El commit {commit[:12]} no incluye lo último de {main.name}, así que nadie ha verificado "
        f"la mezcla de los dos. Trae {main.name} a la rama con git merge, súbela y verifícala."
    )


def sensitive_changes(
    policy: Policy, source: str, folder: Path, main: Branch, commit: str, deadline: Deadline
) -> dict[str, str]:
    """Los archivos con los que el commit podría apagar sus comprobaciones, y qué hace con ellos."""
    named = named_files(policy.commands_for(source))
    # Un archivo movido cuenta como borrado: en su nuevo sitio, quizá nadie lo ejecute.
    options = ["-r", "-z", "--no-renames", "--ignore-submodules=none"]
    listing = run_git(["diff-tree", *options, main.commit, commit, "--"], folder, deadline)
    changes = {}
    for mode, old, new, status, path in ENTRY.findall(listing):
        verdict = policy_says(path, policy.protected)
        if verdict is False:
            continue
        deletes_tests = status in ("D", "T") and is_test(path)  # Con T, pasa a ser un enlace.
        edits_tests = status == "M" and mode != SUBMODULE and is_test(path)
        if verdict or deletes_tests or is_setting(path) or path.casefold() in named:
            changes[path] = VERBS.get(status, "cambia")
        elif edits_tests and _loses_tests(folder, old, new, deadline):
            changes[path] = "quita pruebas de"
    return changes


def listed(changes: dict[str, str], limit: int | None = MAX_LISTED) -> str:
    """Los cambios en una línea. Las rutas las elige la rama: repr() escapa lo que no se ve."""
    phrases = [f"{verb} {path!r}" for path, verb in changes.items()]
    shown = phrases[:limit]
    rest = len(phrases) - len(shown)
    return ", ".join(shown) + (f" y {rest} más" if rest else "")


def _loses_tests(folder: Path, old: str, new: str, deadline: Deadline) -> bool:
    before = tests_in(run_git(["cat-file", "blob", old], folder, deadline))
    after = tests_in(run_git(["cat-file", "blob", new], folder, deadline))
    return bool(before - after)
