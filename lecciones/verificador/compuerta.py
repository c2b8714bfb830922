"""La compuerta: decide si el commit actual de una rama tiene la evidencia que pide la política."""

from lecciones.verificador.errores import VerifierError
from lecciones.verificador.evidencia import Evidence, load, runs_of
from lecciones.verificador.politica import Policy
from lecciones.verificador.procesos import Deadline
from lecciones.verificador.repositorio import branch_commit


def objection(policy: Policy, evidence: Evidence) -> str | None:
    """Dice por qué una evidencia no basta, o None si basta."""
    steps = {step["orden"]: step for step in evidence["comandos"]}
    for command in policy.commands:
        step = steps.get(command.text)
        if step and step["red"] and not command.network:
            return f"{command.text!r} tuvo red y la política ya no se la da"
        if step and command.required and step["codigo_de_salida"] != 0:
            return f"no pasó el comando obligatorio {command.text!r}"
    if missing := [c.text for c in policy.commands if c.required and c.text not in steps]:
        return f"faltan comandos obligatorios: {', '.join(map(repr, missing))}"
    # Un comando puede cambiar el clon: adelantar uno que arregla el código engañaría al resto.
    if list(steps) != [command.text for command in policy.commands if command.text in steps]:
        return "los comandos no son los de la política o no van en su orden"
    return None


def approve(policy: Policy, repo: str, branch: str) -> Evidence:
    """Devuelve la evidencia que aprueba la rama, o falla con el motivo."""
    source = policy.repo(repo)
    # Se pregunta al origen: una rama es un nombre que se mueve, y lo verificado es un commit.
    commit = branch_commit(source, branch, Deadline(policy.max_seconds))
    reasons = []
    for run_id in runs_of(policy.evidence_dir, commit):
        evidence, _ = load(policy.evidence_dir, run_id)
        if evidence["repositorio"] == source:
            if not (reason := objection(policy, evidence)):
                return evidence
            reasons.append(reason)
    if reasons:
        raise VerifierError(f"En {commit[:12]}, {reasons[0]}. Corrígelo y vuelve a verificar.")
    raise VerifierError(
        f"El commit actual de {branch}, {commit[:12]}, no tiene evidencia. "
        "Verifícalo: la de un commit anterior no vale."
    )
