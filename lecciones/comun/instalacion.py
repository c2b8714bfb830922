"""Cómo está instalado el curso: con qué Python arrancarlo mañana, y cómo añadirle un extra."""

import json
import os
import sys
from collections.abc import Collection
from importlib import metadata, util
from pathlib import Path

VENV_PYTHON = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
EXTRAS = {"pdf": "pypdf", "significado": "numpy"}  # Cada extra y el módulo que instala.
REQUIREMENTS = {"pdf": "pypdf>=6", "significado": "numpy>=2"}


def python_beside(file: Path) -> Path | None:
    """El Python del entorno virtual que hay junto a un archivo, si lo hay."""
    # Sin resolve(): es un enlace al Python del sistema, que no tiene los paquetes del entorno.
    candidates = [file.parent / name / VENV_PYTHON for name in (".venv", "venv")]
    return next((python for python in candidates if os.path.exists(python)), None)


def under_uvx() -> bool:
    """uvx instala el curso en su caché, que `uv cache clean` borra: esa ruta no durará."""
    in_cache = any(os.path.exists(folder / "CACHEDIR.TAG") for folder in Path(sys.prefix).parents)
    return in_cache and "UV" in os.environ


def how_to_install(extra: str) -> str:
    """Una frase sin rutas, porque puede llegarle al modelo."""
    wanted = f'"{REQUIREMENTS[extra]}"'
    if under_uvx():
        return f"Añade --with {wanted} justo después de uvx, o repite config, que ya lo incluye."
    if Path(sys.prefix, "uv-receipt.toml").exists():
        return f"Repite tu orden uv tool install, y añádele --with {wanted}"
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return f"Instálalo con: pipx inject mcp-notas {wanted}"
    installer = "python -m pip" if util.find_spec("pip") else "uv pip"
    return f"Activa el entorno virtual del servidor y ejecuta: {installer} install {wanted}"


def missing(extras: Collection[str]) -> list[str]:
    """De esos extras, los que no están instalados."""
    return [extra for extra in extras if not util.find_spec(EXTRAS[extra])]


def course_python(extras: Collection[str] = ()) -> list[str]:
    """La orden que abre un Python con el curso instalado. Con uvx, también con esos extras."""
    if not under_uvx():
        return [sys.executable]
    # El cliente llamará a uv, que vuelve a instalar lo mismo si ya no lo tiene en la caché.
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    source = _source([extra for extra in EXTRAS if extra in extras or not missing([extra])])
    return [os.environ["UV"], "tool", "run", "--python", version, "--from", source, "python"]


def _source(extras: list[str]) -> str:
    """De dónde salió esta instalación. Lo apunta el instalador en direct_url.json (PEP 610)."""
    package = metadata.distribution("mcp-notas")
    name = f"mcp-notas[{','.join(extras)}]" if extras else "mcp-notas"
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    if "vcs_info" in origin:  # Con el commit fijo, el servidor no cambia sin que tú lo decidas.
        return f"{name} @ git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    if "url" in origin:
        return f"{name} @ {origin['url']}"
    return f"{name}=={package.version}"
