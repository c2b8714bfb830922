"""Lo que se le pide a git: el commit de una rama y un clon limpio. Nunca escribe en el origen."""

import os
import re
import shutil
from pathlib import Path

from lecciones.verificador.errores import VerifierError
from lecciones.verificador.procesos import Deadline, run

# Un guion inicial sería una opción. Lo demás son comodines o expresiones como main~1.
BAD_BRANCH = re.compile(r"^-|[ ~^:?*\[\\]|\.\.|@\{")
MAX_BRANCH = 200

# Git entiende /dev/null también en Windows.
SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.logAllRefUpdates=false",  # El reflog apuntaría de dónde viene el clon.
    "core.longpaths=true",
)
NO_USER_CONFIG = {
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_COUNT": "0",
}
# Las variables de git que sirven para conectarse. Otras, como GIT_DIR, cambian de repositorio.
CONNECTION = re.compile(r"GIT_(SSH|SSL_|ASKPASS|EXEC_PATH|CONFIG_(?!PARAMETERS))")


def find_git() -> str:
    if git := shutil.which("git"):
        return os.path.abspath(git)
    raise VerifierError("No se encuentra git. Instálalo y comprueba que está en el PATH.")


def check_branch(branch: str) -> None:
    if not 0 < len(branch) <= MAX_BRANCH or not branch.isprintable() or BAD_BRANCH.search(branch):
        raise VerifierError(
            f"{branch[:MAX_BRANCH]!r} no es un nombre de rama. Usa uno como arreglo/suma, "
            f"de {MAX_BRANCH} caracteres como mucho."
        )


def branch_commit(source: str, branch: str, deadline: Deadline) -> str:
    """Devuelve el commit al que apunta ahora la rama en el origen."""
    check_branch(branch)
    # El nombre completo: una etiqueta no puede hacerse pasar por ella.
    ref = f"refs/heads/{branch}"
    outside = Path(os.path.abspath(os.sep))  # Dentro de un repositorio, git leería sus ajustes.
    listing = _git(["ls-remote", "--", source, ref], outside, deadline)
    if found := re.search(rf"^([0-9a-f]{{40,64}})\t{re.escape(ref)}$", listing, re.MULTILINE):
        return found[1]
    raise VerifierError(f"La rama {branch!r} no existe en {source}. Revisa el nombre o súbela.")


def clone(source: str, branch: str, folder: Path, deadline: Deadline) -> str:
    """Clona la rama en `folder` y devuelve su commit."""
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
    _git(["clone", "--quiet", *options, "--", source, str(folder)], folder.parent, deadline)
    # Tus ajustes hacían falta para conectar. Ahora sobran: el .gitattributes de la rama podría
    # elegir uno de tus filtros, y se ejecutaría fuera del aislamiento.
    _git(["reset", "--quiet", "--hard", commit, "--"], folder, deadline, NO_USER_CONFIG)
    _git(["remote", "remove", "origin"], folder, deadline, NO_USER_CONFIG)
    return commit


def _git(
    args: list[str], cwd: Path, deadline: Deadline, extra: dict[str, str] | None = None
) -> str:
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or CONNECTION.match(name)
    }
    env |= {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "LC_ALL": "C", **(extra or {})}
    settings = [word for setting in SETTINGS for word in ("-c", setting)]
    outcome = run([find_git(), *settings, *args], cwd, env, deadline)
    if outcome.exit_code is None:
        raise VerifierError(f"Se agotó el tiempo en git {args[0]}. Revisa la conexión y el plazo.")
    if outcome.exit_code != 0:
        cause = " ".join(outcome.output.split())[:400]
        raise VerifierError(f"Falló git {args[0]}. Revisa el repositorio y tu acceso: {cause}")
    return outcome.output
