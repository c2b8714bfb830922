"""Lo que se le pide a git: sus ramas y un clon limpio. Nunca escribe en el origen."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from lecciones.verificador.errores import VerifierError
from lecciones.verificador.procesos import Deadline, run

# Un guion inicial sería una opción. Lo demás son comodines o expresiones como main~1.
BAD_BRANCH = re.compile(r"^-|[ ~^:?*\[\\]|\.\.|@\{")
MAX_BRANCH = 200
USUAL_MAIN = ("main", "master")
MAX_OUTPUT_MIB = 64

# Git entiende /dev/null también en Windows.
SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.logAllRefUpdates=false",  # El reflog apuntaría de dónde viene el clon.
    "core.longpaths=true",
    "safe.bareRepository=all",  # Aquí solo se entra en los que nombra la política.
)
NO_USER_CONFIG = {
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_COUNT": "0",
}
# Las variables de git que sirven para conectarse. Otras, como GIT_DIR, cambian de repositorio.
CONNECTION = re.compile(r"GIT_(SSH|SSL_|ASKPASS|EXEC_PATH|CONFIG_(?!PARAMETERS))")


@dataclass(frozen=True)
class Branch:
    name: str
    commit: str


def find_git() -> str:
    """Devuelve la ruta del programa git."""
    if git := shutil.which("git"):
        return os.path.abspath(git)
    raise VerifierError("No se encuentra git. Instálalo y comprueba que está en el PATH.")


def check_branch(branch: str) -> None:
    """Rechaza un texto que git tomaría por algo distinto del nombre de una rama."""
    if not 0 < len(branch) <= MAX_BRANCH or not branch.isprintable() or BAD_BRANCH.search(branch):
        raise VerifierError(
            f"{branch[:MAX_BRANCH]!r} no es un nombre de rama. Usa uno como arreglo/suma, "
            f"de {MAX_BRANCH} caracteres como mucho."
        )


def branch_commit(source: str, branch: str, deadline: Deadline) -> str:
    """Devuelve el commit al que apunta ahora la rama en el origen."""
    check_branch(branch)
    if commit := _heads(source, [branch], deadline).get(branch):
        return commit
    raise VerifierError(f"La rama {branch!r} no existe en {source}. Revisa el nombre o súbela.")


def find_main(source: str, name: str | None, deadline: Deadline) -> Branch | None:
    """Devuelve la rama principal: la que nombra la política o, si las hay, main o master."""
    if name:
        check_branch(name)
    heads = _heads(source, [name] if name else list(USUAL_MAIN), deadline)
    if name and not heads:
        raise VerifierError(
            f"La rama principal, {name!r}, no existe en {source}. Súbela, o corrige «principal» "
            "en la política."
        )
    return next((Branch(*head) for head in heads.items()), None)


def clone(source: str, branch: str, main: Branch | None, folder: Path, deadline: Deadline) -> str:
    """Clona la rama en `folder`, con la principal para poder compararlas. Devuelve su commit."""
    commit = branch_commit(source, branch, deadline)
    options = [
        "--no-local",  # Un clon local comparte sus archivos con el origen, por enlaces duros.
        "--template=",  # Sin plantilla no hay hooks.
        "--no-recurse-submodules",
        "--no-checkout",
        "--single-branch",
        "--origin=origin",
        f"--branch={branch}",
    ]
    run_git(["clone", "--quiet", *options, "--", source, str(folder)], folder.parent, deadline)
    if main and main.name != branch:
        _fetch(main, folder, deadline)
    # Tus ajustes hacían falta para conectar. Ahora sobran: el .gitattributes de la rama podría
    # elegir uno de tus filtros, y se ejecutaría fuera del aislamiento.
    run_git(["reset", "--quiet", "--hard", commit, "--"], folder, deadline, NO_USER_CONFIG)
    run_git(["remote", "remove", "origin"], folder, deadline, NO_USER_CONFIG)
    if main:
        ref = f"refs/remotes/origin/{main.name}"
        run_git(["update-ref", ref, main.commit], folder, deadline, NO_USER_CONFIG)
    return commit


def copy_history(source: str, folder: Path, deadline: Deadline) -> None:
    """Deja en `folder` los commits del origen, sin sus ajustes y sin sacar ningún archivo."""
    # Con --shared, un origen de esta máquina no se copia: se lee donde está.
    options = ["--quiet", "--bare", "--shared", "--template="]
    run_git(["clone", *options, "--", source, str(folder)], folder.parent, deadline)


def run_git(
    args: list[str], cwd: Path, deadline: Deadline, extra: dict[str, str] | None = None
) -> str:
    """Ejecuta git sin hooks y sin preguntas, y devuelve todo lo que escribe."""
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or CONNECTION.match(name)
    }
    env |= {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "LC_ALL": "C", **(extra or {})}
    settings = [word for setting in SETTINGS for word in ("-c", setting)]
    outcome = run([find_git(), *settings, *args], cwd, env, deadline, MAX_OUTPUT_MIB * 2**20)
    if outcome.exit_code is None:
        raise VerifierError(f"Se agotó el tiempo en git {args[0]}. Revisa la conexión y el plazo.")
    if outcome.exit_code != 0:
        cause = " ".join(outcome.output.split())[:400]
        raise VerifierError(f"Falló git {args[0]}. Revisa el repositorio y tu acceso: {cause}")
    if outcome.is_cut:  # Con media lista de cambios se aprobaría lo que nadie ha mirado.
        raise VerifierError(f"git {args[0]} da más de {MAX_OUTPUT_MIB} MiB. Divide el cambio.")
    return outcome.output


def _heads(source: str, names: list[str], deadline: Deadline) -> dict[str, str]:
    """El commit de las ramas que existen. Si una es la que git abre al clonar, va la primera."""
    # El nombre completo: una etiqueta no puede hacerse pasar por una rama.
    refs = [f"refs/heads/{name}" for name in names]
    outside = Path(os.path.abspath(os.sep))  # Dentro de un repositorio, git leería sus ajustes.
    listing = run_git(["ls-remote", "--symref", "--", source, "HEAD", *refs], outside, deadline)
    found = re.findall(r"(?m)^([0-9a-f]{40,64})\trefs/heads/(.+)$", listing)
    commits = {name: commit for commit, name in found if name in names}
    default = re.findall(r"(?m)^ref: refs/heads/(.+)\tHEAD$", listing)
    return {name: commits[name] for name in [*default, *names] if name in commits}


def _fetch(branch: Branch, folder: Path, deadline: Deadline) -> None:
    options = [
        "--no-write-fetch-head",  # Ese archivo apuntaría de dónde viene el clon.
        "--no-recurse-submodules",
        "--no-auto-gc",
    ]
    ref = f"refs/heads/{branch.name}"
    run_git(["fetch", "--quiet", *options, "origin", f"{ref}:{ref}"], folder, deadline)
