"""Qué lecciones tiene el curso, dónde está, y cómo se ejecuta una parte suya en otro proceso."""

import sys
from pathlib import Path

# En orden: la primera es la lección 2.
LESSONS = (
    "boveda",
    "local",
    "remoto",
    "puente",
    "verificador",
    "bandeja",
    "agente",
    "significado",
    "propio",
    "acceso",
    "mapa",
)
# Las que dejan un servidor terminado, en su server.py. El agente es un cliente, en `propio` el
# servidor es el tuyo, y `acceso` protege a los demás.
_FINISHED = [lesson for lesson in LESSONS if lesson not in ("agente", "propio", "acceso")]
SERVED = (*_FINISHED, "completo")  # Este no es una lección: junta cuatro.

PACKAGE = Path(__file__).resolve().parents[1]
# Al instalar, la lección 1 pasa de la raíz del repositorio al paquete (mira pyproject.toml).
INSTALLED = (PACKAGE / "leccion1").is_dir()
LESSON_1 = PACKAGE / "leccion1" if INSTALLED else PACKAGE.parent

# Las variables de entorno con las que el otro proceso encuentra este paquete.
IMPORT_ENV = {} if INSTALLED else {"PYTHONPATH": str(PACKAGE.parent)}


def command(*args: str, module: str = "lecciones") -> list[str]:
    """La orden que arranca el curso con este mismo Python."""
    # Con -P, un archivo de la carpeta de trabajo no puede suplantar a un módulo.
    return [sys.executable, "-P", "-m", module, *args]
