"""El hook pre-receive: un programa que git ejecuta en el origen, y que puede rechazar un push."""

import os
import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from lecciones.comun.curso import IMPORT_ENV
from lecciones.comun.instalacion import course_python
from lecciones.verificador.compuerta import Approval, approve_commit
from lecciones.verificador.errores import VerifierError
from lecciones.verificador.politica import Policy, load_policy
from lecciones.verificador.procesos import Deadline
from lecciones.verificador.repositorio import USUAL_MAIN, Branch, find_main, run_git

# Por este principio se reconoce un hook instalado por cualquier versión: no lo cambies.
HEADER = "#!/bin/sh\n# Compuerta de mcp-notas. Para quitarla, borra este archivo.\n"


def install(policy_file: Path, repo: str) -> str:
    """Pone el hook en un repositorio bare de la política. Devuelve la rama que protege."""
    policy = load_policy(policy_file)
    source = policy.repo(repo)
    if Path(source) not in policy.local_repos:
        raise VerifierError(
            "El hook se instala en una carpeta de esta máquina, no en una URL. "
            "En GitHub, protege la rama y usa compuerta.yml."
        )
    deadline = Deadline(policy.max_seconds)
    main = find_main(source, policy.main_branch, deadline)
    _check_runs_hooks(Path(source), deadline)
    if main is None:
        raise VerifierError(
            f"{source} no tiene main ni master. Sube antes tu rama principal o, si se llama de "
            "otra forma, escribe su nombre en «principal», en la política."
        )
    hook = Path(source, "hooks", "pre-receive")
    try:
        _write(hook, _call(policy_file))
    except OSError:
        raise VerifierError(f"No se puede escribir {hook}. Revisa sus permisos.") from None
    return main.name


def receive(policy: Policy, repo: str, updates: Iterable[str]) -> list[Approval]:
    """Revisa un push. Git da una línea por rama: su commit de antes, el nuevo y su nombre."""
    source = policy.repo(repo)
    # Sin «principal» se vigilan las dos: si no, bastaría crear main para dejar libre master.
    names = [policy.main_branch] if policy.main_branch else USUAL_MAIN
    # En Windows y macOS, Main y main son el mismo archivo.
    guarded = {f"refs/heads/{name}".casefold() for name in names}
    approvals = []
    for update in updates:
        old, new, ref = update.split(" ", 2)
        if ref.casefold() in guarded:
            branch = Branch(ref.removeprefix("refs/heads/"), old)
            approvals.append(_approve_move(policy, source, branch, new))
    return approvals


def _approve_move(policy: Policy, source: str, branch: Branch, commit: str) -> Approval:
    if _is_absent(commit):
        raise VerifierError(f"La rama {branch.name} está protegida y no se puede borrar.")
    main: Branch | None = branch
    if _is_absent(branch.commit):
        main = find_main(source, policy.main_branch, Deadline(policy.max_seconds))
    return approve_commit(policy, source, commit, main, f"El commit que subes a {branch.name}")


def _is_absent(commit: str) -> bool:
    """Git escribe ceros en lugar del commit de una rama que se crea o se borra."""
    return not commit.strip("0")


def _check_runs_hooks(repo: Path, deadline: Deadline) -> None:
    """Comprueba que git ejecutará el hook: instalarlo donde no mira sería una falsa seguridad."""
    if run_git(["rev-parse", "--is-bare-repository"], repo, deadline).split()[-1] != "true":
        raise VerifierError(
            f"{repo} es una copia de trabajo, donde un commit no pasa por el hook. Crea un origen "
            "con git clone --bare, y ponlo en «repos»."
        )
    settings = run_git(["config", "--list", "--show-scope"], repo, deadline)
    # El ámbito «command» es el de run_git, que apaga los hooks mientras pregunta.
    folders = re.findall(r"(?m)^(?!command)\w+\tcore\.hookspath=(.*)$", settings)
    if folders and (repo / folders[-1]).resolve() != (repo / "hooks").resolve():
        raise VerifierError(
            f"Git busca los hooks en {folders[-1]}, por el ajuste core.hooksPath. Para que use los "
            f"de este repositorio, ejecuta en {repo}: git config core.hooksPath hooks"
        )


def _call(policy_file: Path) -> str:
    """La línea de shell que revisa un push."""
    variables = IMPORT_ENV | {"PYTHONIOENCODING": "utf-8"}
    settings = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
    # Con -P, un archivo del repositorio no puede suplantar a un módulo.
    program = [*course_python(), "-P", "-m", "lecciones"]
    arguments = ["aprobar", "--politica", os.path.abspath(policy_file), "--recibir"]
    return " ".join([*settings, shlex.join(program + arguments)])


def _write(hook: Path, call: str) -> None:
    if os.path.lexists(hook) and not _is_ours(hook):
        raise VerifierError(
            f"Ya hay otro hook en {hook}, y no se ha tocado. Quítalo, o haz que pase su entrada a "
            f"esta orden y falle si ella falla: {call}"
        )
    hook.parent.mkdir(exist_ok=True)
    # Aparece de golpe: un push que encontrara el archivo vacío pasaría sin revisar.
    draft = hook.with_suffix(".parcial")
    draft.write_text(f"{HEADER}{call}\n", encoding="utf-8", newline="\n")
    draft.chmod(0o755)
    if not os.access(draft, os.X_OK):
        draft.unlink()
        raise VerifierError(f"El disco de {hook} no deja ejecutar nada. Mueve el repositorio.")
    draft.replace(hook)


def _is_ours(hook: Path) -> bool:
    """Un hook nuestro al que alguien ha añadido líneas ya es suyo."""
    if hook.is_symlink():
        return False
    text = hook.read_text(encoding="utf-8", errors="replace")
    return re.fullmatch(rf"{re.escape(HEADER)}.* --recibir\n", text) is not None
