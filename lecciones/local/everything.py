"""El buscador de Windows: pregunta al índice de Everything a través de su programa es.exe."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path, PurePath, PureWindowsPath

from lecciones.local.busqueda import MORE_RESULTS, Found, SearchError

MAX_SECONDS = 10
OPTIONS = (
    "-cp 65001",  # UTF-8. Si no, responde en la página de códigos de la consola.
    "-txt -no-header",  # Una ruta completa por línea.
    "-no-case -no-diacritics -no-whole-word -no-p -offset 0",  # Diga lo que diga su es.ini.
    "-timeout 3000",  # Espera a que el índice cargue: antes de eso no encontraría nada.
)
UNAVAILABLE = "EVERYTHING_UNAVAILABLE"
# Los códigos de salida de es.exe que tienen un remedio conocido.
BAD_OPTION = (4, 6)
NOT_RUNNING = 8


class Everything:
    name = "everything"

    def __init__(self, program: Path | None, roots: Sequence[PurePath]) -> None:
        self.program = program
        self.roots = [PureWindowsPath(root) for root in roots]

    def find(self, words: list[str], limit: int) -> Found:
        # Pide uno de más para saber si quedan resultados sin mostrar.
        options = f"{' '.join(OPTIONS)} -max-results {limit + 1}"
        # Lo que sigue a -search* es siempre la consulta, aunque se parezca a una opción.
        lines = _run(self.program or _find_in_path(), f"{options} -search* {self._query(words)}")
        paths: list[PurePath] = [p for p in map(PureWindowsPath, lines) if self._is_allowed(p)]
        return Found(paths[:limit], [MORE_RESULTS] if len(lines) > limit else [])

    def _query(self, words: list[str]) -> str:
        # Entre comillas, una palabra como «!borrador» es texto y no un operador de Everything.
        terms = ["file:", *(f'"{word}"' for word in words)]
        if self.roots:
            # Las raíces van en la consulta para que lo de fuera no gaste el límite.
            folders = (str(root).rstrip("\\") for root in self.roots)
            terms.append("<" + "|".join(f'"{folder}\\"' for folder in folders) + ">")
        return " ".join(terms)

    def _is_allowed(self, path: PureWindowsPath) -> bool:
        # La consulta no basta: Everything ignora los acentos y confunde C:\publico con C:\público.
        return not self.roots or any(path.is_relative_to(root) for root in self.roots)


def _find_in_path() -> Path:
    # shutil.which miraría antes en la carpeta actual, donde cualquiera puede dejar un es.exe.
    for folder in map(Path, os.get_exec_path()):
        if folder.is_absolute() and os.path.isfile(folder / "es.exe"):
            return folder / "es.exe"
    raise SearchError(UNAVAILABLE, "es.exe no está en el PATH. Pon su ruta en everything.path.")


def _run(program: Path, arguments: str) -> list[str]:
    try:
        # Un texto y no una lista: es.exe lee su línea de órdenes tal cual, y no entiende el \"
        # con que Python escaparía las comillas. Sin shell=True, la línea no pasa por cmd.exe.
        process = subprocess.run(
            f'"{program}" {arguments}',
            stdin=subprocess.DEVNULL,  # El stdin del servidor es el canal del protocolo.
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=MAX_SECONDS,
        )
    except subprocess.TimeoutExpired:
        problem = f"Everything no respondió en {MAX_SECONDS} s. Prueba otra vez o reinícialo."
        raise SearchError("EVERYTHING_TIMEOUT", problem) from None
    except OSError:
        problem = "es.exe no existe o no se puede ejecutar. Revisa everything.path."
        raise SearchError(UNAVAILABLE, problem) from None
    if process.returncode == NOT_RUNNING:
        raise SearchError(UNAVAILABLE, "Everything está cerrado o aún carga su índice. Ábrelo.")
    if process.returncode in BAD_OPTION:
        raise SearchError(UNAVAILABLE, "es.exe es muy antiguo. Instala el 1.1.0.29 o posterior.")
    if process.returncode != 0:
        problem = f"es.exe falló con el código {process.returncode}. Reinicia Everything."
        raise SearchError("EVERYTHING_FAILED", problem)
    # splitlines cortaría también en caracteres que un nombre puede tener, como U+2028.
    return [line for line in process.stdout.split("\n") if line]
