"""La evidencia: qué se ejecutó, sobre qué commit y cómo acabó. Las claves son las de su JSON."""

import hashlib
import json
import os
import re
import secrets
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, TypedDict, cast, get_type_hints

from lecciones.verificador.errores import VerifierError

VERSION = 1
FILE_NAME = "evidencia.json"
RUN_ID = re.compile(r"[0-9a-f]{40,64}-\d{20}-[0-9a-f]{4}")
LOG_NAME = re.compile(r"\d+\.log")

Status = Literal["passed", "failed", "timeout"]


class Step(TypedDict):
    orden: str
    red: bool
    codigo_de_salida: int | None  # None si se agotó el tiempo.
    segundos: float
    registro: str
    sha256: str


class Evidence(TypedDict):
    version: int
    repositorio: str
    rama: str
    commit: str
    fecha: str
    aislamiento: bool
    python: str | None
    node: str | None
    estado: Status
    resumen: str
    comandos: list[Step]


def status_of(steps: list[Step]) -> Status:
    """Resume cómo acabaron unos comandos, sean obligatorios o no."""
    codes = [step["codigo_de_salida"] for step in steps]
    if None in codes:
        return "timeout"
    return "failed" if any(codes) else "passed"


def digest(text: str) -> str:
    """La huella de un texto, que cambia si cambia una sola letra."""
    return hashlib.sha256(text.encode("utf-8")).hexdigest()


def save(folder: Path, evidence: Evidence, logs: list[str]) -> str:
    """Guarda una verificación en su propia carpeta y devuelve el nombre de esta."""
    moment = datetime.fromisoformat(evidence["fecha"])
    run_id = f"{evidence['commit']}-{moment:%Y%m%d%H%M%S%f}-{secrets.token_hex(2)}"
    target = folder / run_id
    target.mkdir(parents=True)
    for step, log in zip(evidence["comandos"], logs, strict=True):
        _write(target / step["registro"], log)
    # El JSON aparece el último y de golpe: quien lo encuentra, lo encuentra todo entero.
    _write(target / "parcial", json.dumps(evidence, ensure_ascii=False, indent=2) + "\n")
    os.replace(target / "parcial", target / FILE_NAME)
    return run_id


def runs_of(folder: Path, commit: str) -> list[str]:
    """Las verificaciones terminadas de un commit, de la más reciente a la más antigua."""
    try:
        names = [name for name in os.listdir(folder) if name.startswith(f"{commit}-")]
        runs = filter(RUN_ID.fullmatch, names)
        finished = [name for name in runs if FILE_NAME in os.listdir(folder / name)]
    except FileNotFoundError:
        return []
    except OSError:
        raise VerifierError(f"No se puede leer {folder}. Revisa la ruta y los permisos.") from None
    return sorted(finished, reverse=True)


def load(folder: Path, run_id: str) -> tuple[Evidence, list[str]]:
    """Devuelve una evidencia y sus registros, tras comprobar que todo cuadra."""
    # El nombre puede venir del cliente: con esta forma no sale de la carpeta.
    if not RUN_ID.fullmatch(run_id) or not os.path.isdir(folder / run_id):
        raise VerifierError(f"No existe la evidencia {run_id[:100]!r}. Vuelve a verificar.")
    try:
        evidence = _parse((folder / run_id / FILE_NAME).read_text(encoding="utf-8-sig"))
        if not run_id.startswith(f"{evidence['commit']}-"):
            raise ValueError("es de otro commit")
        return evidence, [_read_log(folder / run_id, step) for step in evidence["comandos"]]
    except OSError:
        problem = "falta un archivo o no se puede leer"
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
        problem = "un archivo está cortado o es ilegible"
    except ValueError as error:
        problem = str(error)
    raise VerifierError(f"La evidencia {run_id} está dañada: {problem}. Vuelve a verificar.")


def _parse(text: str) -> Evidence:
    data = json.loads(text)
    _check_fields(data, {"version": int})
    if data["version"] != VERSION:
        raise VerifierError(
            f"La evidencia es de la versión {data['version']} y este programa entiende la "
            f"{VERSION}. Actualízalo."
        )
    _check_fields(data, get_type_hints(Evidence) | {"estado": str, "comandos": list})
    for step in data["comandos"]:
        _check_fields(step, get_type_hints(Step) | {"segundos": int | float})
    if not data["comandos"] or data["estado"] != status_of(data["comandos"]):
        raise ValueError("su estado no cuadra con sus comandos")
    return cast(Evidence, data)


def _check_fields(data: Any, kinds: dict[str, Any]) -> None:
    for key, kind in kinds.items():
        if not isinstance(data, dict) or key not in data:
            raise ValueError(f"le falta «{key}»")
        # Para Python, false es un entero que vale 0: pasaría por un código de éxito.
        if not isinstance(data[key], kind) or isinstance(data[key], bool) != (kind is bool):
            raise ValueError(f"«{key}» no es del tipo esperado")


def _read_log(folder: Path, step: Step) -> str:
    if not LOG_NAME.fullmatch(step["registro"]):
        raise ValueError("«registro» no es el nombre de un registro")
    log = (folder / step["registro"]).read_bytes().decode("utf-8")
    if digest(log) != step["sha256"]:
        raise ValueError(f"el registro {step['registro']} ha cambiado")
    return log


def _write(path: Path, text: str) -> None:
    with path.open("x", encoding="utf-8", newline="") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
