"""Guarda qué archivos protegidos ha aceptado una persona en un commit, para que el hook lo sepa."""

import json
from collections.abc import Iterable
from pathlib import Path

from lecciones.verificador.errores import VerifierError
from lecciones.verificador.evidencia import digest

VERSION = 1
FOLDER = "aceptaciones"


def accept(evidence_dir: Path, source: str, commit: str, files: Iterable[str]) -> None:
    """Anota que una persona da por buenos los cambios de esos archivos, solo en ese commit."""
    path = _file(evidence_dir, source, commit)
    record = {"version": VERSION, "repositorio": source, "commit": commit, "archivos": list(files)}
    try:
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    except OSError:
        raise VerifierError(
            f"No se puede escribir en {path.parent}. Acepta con un usuario que tenga ese permiso."
        ) from None


def accepted_files(evidence_dir: Path, source: str, commit: str) -> set[str]:
    """Los archivos aceptados. Una anotación que falta o no se entiende no acepta ninguno."""
    try:
        record = json.loads(_file(evidence_dir, source, commit).read_text(encoding="utf-8-sig"))
        is_ours = record["version"] == VERSION and record["commit"] == commit
        return set(record["archivos"]) if is_ours else set()
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def _file(evidence_dir: Path, source: str, commit: str) -> Path:
    return evidence_dir / FOLDER / f"{commit}-{digest(source)[:12]}.json"
