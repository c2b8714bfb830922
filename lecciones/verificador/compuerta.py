"""La compuerta: decide si un commit puede entrar en la rama principal."""

from contextlib import suppress
from dataclasses import dataclass

from lecciones.verificador.aceptacion import accept, accepted_files
from lecciones.verificador.cambios import listed, sensitive_changes, stale_reason
from lecciones.verificador.errores import VerifierError, disk_errors
from lecciones.verificador.evidencia import Evidence, load, runs_of
from lecciones.verificador.politica import Policy
from lecciones.verificador.procesos import Deadline
from lecciones.verificador.repositorio import Branch, branch_commit, copy_history, find_main
from lecciones.verificador.sin_commit import uncommitted_notes
from lecciones.verificador.taller import CLONE, workspace

SHORT_COMMIT = 12  # Con menos caracteres, es fácil fabricar otro commit que empiece igual.


@dataclass(frozen=True)
class Approval:
    evidence: Evidence
    main: Branch | None
    notes: list[str]  # Lo que no bloquea, pero debe saber quien fusiona.


def objection(policy: Policy, evidence: Evidence) -> str | None:
    """Dice por qué una evidencia no basta, o None si basta."""
    if failed := _failed(policy, evidence, required=True):
        return f"no pasó el comando obligatorio {failed[0]!r}"
    commands = policy.commands_for(evidence["repositorio"])
    steps = {step["orden"]: step for step in evidence["comandos"]}
    ran = [command for command in commands if command.text in steps]
    for command in ran:
        if steps[command.text]["red"] and not command.network:
            return f"{command.text!r} tuvo red y la política ya no se la da"
    if missing := [each.text for each in commands if each.required and each not in ran]:
        return f"faltan comandos obligatorios: {', '.join(map(repr, missing))}"
    # Un comando puede cambiar el clon: adelantar uno que arregla el código engañaría al resto.
    if list(steps) != [command.text for command in ran]:
        return "los comandos no son los de la política o no van en su orden"
    return None


def approve(policy: Policy, repo: str, branch: str, accepted: str | None = None) -> Approval:
    """Aprueba el commit actual de una rama. `accepted` es el que ha revisado una persona."""
    source = policy.repo(repo)
    deadline = Deadline(policy.max_seconds)
    # Se pregunta al origen: una rama es un nombre que se mueve, y lo verificado es un commit.
    commit = branch_commit(source, branch, deadline)
    if accepted is not None:
        _check_same_commit(accepted, Branch(branch, commit))
    main = find_main(source, policy.main_branch, deadline)
    subject = f"El commit actual de {branch}"
    approval = approve_commit(policy, source, commit, main, subject, accepts=accepted is not None)
    approval.notes.extend(uncommitted_notes(source, branch, deadline))
    return approval


def approve_commit(
    policy: Policy,
    source: str,
    commit: str,
    main: Branch | None,
    subject: str,
    *,
    accepts: bool = False,
) -> Approval:
    """Aprueba un commit, o falla con el motivo. `subject` es su nombre en los mensajes."""
    evidence = _passing_evidence(policy, source, commit, subject)
    notes = _caveats(policy, evidence)
    if main is None:
        notes.append("No hay main ni master con que compararla: pon «principal» en la política.")
    elif changes := _compare(policy, source, commit, main):
        if accepts:
            accept(policy.evidence_dir, source, commit, changes)
        _check_accepted(policy, source, commit, changes)
        notes.append(f"Una persona aceptó estos cambios: {listed(changes, limit=None)}.")
    return Approval(evidence, main, notes)


def _passing_evidence(policy: Policy, source: str, commit: str, subject: str) -> Evidence:
    reason = None
    for run_id in runs_of(policy.evidence_dir, commit):
        evidence, _ = load(policy.evidence_dir, run_id)
        if evidence["repositorio"] != source:
            continue
        problem = objection(policy, evidence)
        if problem is None:
            return evidence
        if _failed(policy, evidence, required=True):  # Un fallo anula lo que pasó antes que él.
            reason = problem
            break
        reason = reason or problem
    if reason:
        raise VerifierError(f"En {commit[:12]}, {reason}. Corrígelo y vuelve a verificar.")
    raise VerifierError(
        f"{subject}, {commit[:12]}, no tiene evidencia. "
        "Verifícalo: la de un commit anterior no vale."
    )


def _failed(policy: Policy, evidence: Evidence, *, required: bool) -> list[str]:
    """Los comandos obligatorios, o los opcionales, que fallaron o agotaron el tiempo."""
    failed = {step["orden"] for step in evidence["comandos"] if step["codigo_de_salida"] != 0}
    commands = policy.commands_for(evidence["repositorio"])
    return [each.text for each in commands if each.text in failed and each.required == required]


def _caveats(policy: Policy, evidence: Evidence) -> list[str]:
    optional = _failed(policy, evidence, required=False)
    notes = [f"Falló el comando opcional {text!r}." for text in optional]
    if earlier := _earlier_failure(policy, evidence["repositorio"], evidence["commit"]):
        notes.append(f"Este mismo commit falló antes en {earlier!r}: quizá solo pasa a veces.")
    if not evidence["aislamiento"]:
        notes.append("Se verificó sin aislamiento.")
    return notes


def _earlier_failure(policy: Policy, source: str, commit: str) -> str | None:
    for run_id in runs_of(policy.evidence_dir, commit):
        with suppress(VerifierError):  # Una evidencia dañada deja de contar al verificar otra vez.
            evidence, _ = load(policy.evidence_dir, run_id)
            failed = _failed(policy, evidence, required=True)
            if failed and evidence["repositorio"] == source:
                return failed[0]
    return None


def _compare(policy: Policy, source: str, commit: str, main: Branch) -> dict[str, str]:
    """Exige que el commit incluya la rama principal, y devuelve sus cambios protegidos."""
    deadline = Deadline(policy.max_seconds)
    with disk_errors(), workspace() as work:
        copy_history(source, work / CLONE, deadline)
        if reason := stale_reason(work / CLONE, main, commit, deadline):
            raise VerifierError(reason)
        return sensitive_changes(policy, source, work / CLONE, main, commit, deadline)


def _check_accepted(policy: Policy, source: str, commit: str, changes: dict[str, str]) -> None:
    if changes.keys() <= accepted_files(policy.evidence_dir, source, commit):
        return
    raise VerifierError(
        f"La rama toca sus propias comprobaciones: {listed(changes, limit=None)}. Una persona debe "
        f"leer esos cambios y, si son buenos, ejecutar aprobar con --aceptar {commit[:12]}"
    )


def _check_same_commit(accepted: str, branch: Branch) -> None:
    if len(accepted) < SHORT_COMMIT:
        raise VerifierError(f"--aceptar lleva un commit, con {SHORT_COMMIT} caracteres o más.")
    if not branch.commit.startswith(accepted.lower()):
        raise VerifierError(
            f"Aceptas {accepted}, pero {branch.name} apunta ahora a {branch.commit[:12]}. "
            "Repite la orden sin --aceptar y lee los cambios de ese commit."
        )
