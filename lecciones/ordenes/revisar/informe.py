"""Lo que se encuentra en una revisión, y cómo se le cuenta a la persona."""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from lecciones.ordenes.revisar.secretos import Secrets

MAX_LINE = 500
MAX_QUOTED_LINES = 8
PASSED = 0
FAILED = 1
NOT_CHECKED = 3  # El 2 es el de una orden mal escrita.
NO_TOOL_CALLED = "No se ha llamado a ninguna herramienta: pruébalas tú."
VERDICTS = {
    PASSED: f"Funcionará en tu asistente. {NO_TOOL_CALLED}",
    FAILED: f"Así no funcionará bien en tu asistente. {NO_TOOL_CALLED}",
    NOT_CHECKED: "No se sabe si funcionará en tu asistente: queda algo sin revisar.",
}


class Level(Enum):
    """Las clases de hallazgo, con su etiqueta y en el orden en que se muestran."""

    FACT = ""
    FAULT = "[FALLO] "
    UNCHECKED = "[sin revisar] "
    ADVICE = "[consejo] "


class Finding(NamedTuple):
    """Un hallazgo: qué pasa y qué hacer."""

    level: Level
    cause: str
    cure: str = ""
    words: str = ""  # Lo que dijo el servidor, ya sin secretos.


def fact(text: str) -> Finding:
    """Un dato, que no es bueno ni malo."""
    return Finding(Level.FACT, text)


def fault(cause: str, cure: str, words: str = "") -> Finding:
    """Algo que impide que el servidor funcione bien."""
    return Finding(Level.FAULT, cause, cure, words)


def unchecked(cause: str, cure: str) -> Finding:
    """Algo que no se ha podido revisar."""
    return Finding(Level.UNCHECKED, cause, cure)


def advice(cause: str, cure: str) -> Finding:
    """Algo que conviene cambiar, y que no altera el veredicto."""
    return Finding(Level.ADVICE, cause, cure)


def printable(text: str) -> str:
    """Un carácter de control que venga de fuera se muestra, y la terminal no lo obedece."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def say(text: str) -> None:
    """Escribe una línea, recortada si es muy larga."""
    if len(text) > MAX_LINE:
        text = text[:MAX_LINE] + "..."
    print(printable(text), flush=True)


def show(findings: list[Finding], secrets: Secrets) -> None:
    """Escribe los hallazgos, con los fallos antes que los consejos."""
    order = list(Level)
    for finding in sorted(findings, key=lambda each: order.index(each.level)):
        say(finding.level.value + secrets.hide_long(finding.cause))
        for line in finding.words.splitlines()[:MAX_QUOTED_LINES]:
            say(f"    | {line}")
        if finding.cure:
            say(f"    {finding.cure}")


def has_fault(findings: Iterable[Finding]) -> bool:
    """Si alguno de los hallazgos es un fallo."""
    return any(finding.level is Level.FAULT for finding in findings)


def exit_code(findings: list[Finding]) -> int:
    """Solo se aprueba lo que se ha revisado entero y no tiene fallos."""
    if has_fault(findings):
        return FAILED
    if any(finding.level is Level.UNCHECKED for finding in findings):
        return NOT_CHECKED
    return PASSED
