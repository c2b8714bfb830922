"""Una verificación entera: comprueba la petición, clona, ejecuta y deja la evidencia."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from lecciones.verificador.aislamiento import NoSandbox, Sandbox
from lecciones.verificador.cambios import listed, sensitive_changes, stale_reason
from lecciones.verificador.errores import VerifierError, disk_errors
from lecciones.verificador.evidencia import VERSION, Evidence, Step, digest, load, save, status_of
from lecciones.verificador.politica import Command, Policy
from lecciones.verificador.procesos import Deadline, Outcome
from lecciones.verificador.repositorio import Branch, check_branch, clone, find_git, find_main
from lecciones.verificador.sin_commit import uncommitted_notes
from lecciones.verificador.taller import CLONE, workspace

# Recibe muchas veces por segundo el número del paso en curso y su nombre. Si lanza una
# excepción, la verificación se cancela.
Observer = Callable[[int, str], None]


@dataclass(frozen=True)
class Verification:
    run_id: str
    evidence: Evidence
    logs: list[str]
    notes: list[str]  # Lo que conviene saber además del resultado de los comandos.


class Verifier:
    """Verifica ramas, de una en una, con lo que permite una política."""

    def __init__(self, policy: Policy, *, sandbox: bool = True) -> None:
        find_git()
        self.policy = policy
        self._runner = Sandbox(policy) if sandbox else NoSandbox(policy)
        self.problems = list(self._runner.problems.values())
        self._busy = threading.Lock()
        self._closing = threading.Event()
        try:  # Mejor saberlo ahora que tras un cuarto de hora de pruebas.
            policy.evidence_dir.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=policy.evidence_dir):
                pass
        except OSError:
            raise VerifierError(
                f"No se puede escribir en {policy.evidence_dir}. Elige otra carpeta de evidencias."
            ) from None

    def verify(
        self,
        repo: str,
        branch: str,
        texts: list[str],
        seconds: int,
        observer: Observer = lambda step, name: None,
    ) -> Verification:
        """Ejecuta esos comandos en un clon de la rama, y guarda la evidencia."""
        source = self.policy.repo(repo)
        commands = self.policy.select(source, texts)
        check_branch(branch)
        if not 1 <= seconds <= self.policy.max_seconds:
            raise VerifierError(f"La política permite de 1 a {self.policy.max_seconds} segundos.")

        stage = (0, "Esperando a otra verificación")

        def tick() -> None:
            if self._closing.is_set():
                raise VerifierError("El servidor se está cerrando. Vuelve a verificar después.")
            observer(*stage)

        with self._turn(tick), disk_errors(), workspace() as work:
            deadline = Deadline(seconds, tick)
            stage = (1, "Clonando")
            python = self._version("python", work, deadline)
            node = self._version("node", work, deadline)
            main = find_main(source, self.policy.main_branch, deadline)
            commit = clone(source, branch, main, work / CLONE, deadline)
            # Ahora y no al final: los comandos pueden dejar en el clon ajustes que git ejecutaría.
            notes = self._merge_notes(source, main, commit, work / CLONE, deadline)
            notes += uncommitted_notes(source, branch, deadline)
            steps = []
            logs = []
            for number, command in enumerate(commands, 1):
                stage = (number + 1, command.text)
                tick()
                outcome = self._runner.run(command, work, deadline)
                steps.append(_step(number, command, outcome))
                logs.append(outcome.output)
                has_failed = command.required and outcome.exit_code != 0
                if has_failed or outcome.exit_code is None:
                    break
            evidence = Evidence(
                version=VERSION,
                repositorio=source,
                rama=branch,
                commit=commit,
                fecha=datetime.now(UTC).isoformat(),
                aislamiento=isinstance(self._runner, Sandbox),
                python=python,
                node=node,
                estado=status_of(steps),
                resumen=self._summary(steps, len(commands)),
                comandos=steps,
            )
            run_id = save(self.policy.evidence_dir, evidence, logs)
            return Verification(run_id, evidence, logs, notes)

    def read_log(self, run_id: str) -> str:
        """Devuelve lo que escribió cada comando de una verificación, y su resumen."""
        evidence, logs = load(self.policy.evidence_dir, run_id)
        pairs = zip(evidence["comandos"], logs, strict=True)
        return "".join(f"$ {step['orden']}\n{log}\n" for step, log in pairs) + evidence["resumen"]

    def close(self) -> None:
        """Cancela la verificación en curso y espera a que borre su clon."""
        self._closing.set()
        with self._busy:
            pass

    @contextmanager
    def _turn(self, tick: Callable[[], None]) -> Iterator[None]:
        # De una en una: si no, bastarían muchas llamadas para agotar la memoria de la máquina.
        while not self._busy.acquire(timeout=0.05):
            tick()
        try:
            yield
        finally:
            self._busy.release()

    def _version(self, program: str, work: Path, deadline: Deadline) -> str | None:
        # Se pregunta donde corren los comandos, y antes de que haya código de la rama.
        outcome = self._runner.run(Command(program, (program, "--version")), work, deadline)
        words = outcome.output.split()
        return words[-1].removeprefix("v") if words and outcome.exit_code == 0 else None

    def _merge_notes(
        self, source: str, main: Branch | None, commit: str, folder: Path, deadline: Deadline
    ) -> list[str]:
        """Adelanta lo que la compuerta objetará aunque pasen todos los comandos."""
        if main is None:
            return []
        if reason := stale_reason(folder, main, commit, deadline):
            return [f"No se podrá fusionar. {reason}"]
        if changes := sensitive_changes(self.policy, source, folder, main, commit, deadline):
            return [f"Para fusionar, una persona debe aceptar estos cambios: {listed(changes)}."]
        return []

    def _summary(self, steps: list[Step], total: int) -> str:
        failed = [step for step in steps if step["codigo_de_salida"] != 0]
        summary = f"Comandos que pasaron: {len(steps) - len(failed)} de {total}."
        for step in failed:
            if step["codigo_de_salida"] is None:
                summary += f" Se agotó el tiempo en {step['orden']!r}."
            else:
                summary += f" {step['orden']!r} terminó con el código {step['codigo_de_salida']}."
        return summary if isinstance(self._runner, Sandbox) else f"{summary} Sin aislamiento."


def _step(number: int, command: Command, outcome: Outcome) -> Step:
    return Step(
        orden=command.text,
        red=command.network,
        codigo_de_salida=outcome.exit_code,
        segundos=outcome.seconds,
        registro=f"{number}.log",
        sha256=digest(outcome.output),
    )
