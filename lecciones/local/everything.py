"""El buscador de Windows: pregunta al índice de Everything a través de su programa es.exe."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path, PurePath, PureWindowsPath

from lecciones.local.busqueda import (
    MORE_RESULTS,
    TOOL_FOLDERS,
    Found,
    SearchError,
    best,
    fold,
    match,
)

MAX_SECONDS = 10
MAX_CANDIDATES = 1000
# Deja fuera las carpetas de los programas. En una consulta, «!» significa «que no tenga».
OWN_FOLDERS = " ".join(['!"\\."', *(f'!"\\{name}\\"' for name in TOOL_FOLDERS)])
# es.exe guarda las preferencias de su dueño en es.ini. Estas opciones anulan las que cambiarían
# la respuesta, y existen desde la versión 1.1.0.29: una opción desconocida sería un error.
OPTIONS = (
    "-cp 65001",  # UTF-8. Si no, responde en la página de códigos de la consola.
    "-txt -no-header -double-quote",  # Solo las rutas completas, cada una entre comillas.
    "-no-highlight -no-pause",  # Sin asteriscos alrededor de lo encontrado, y sin esperar teclas.
    "-no-case -no-diacritics -no-whole-word -offset 0",
    "-timeout 3000",  # Espera a que el índice cargue: antes de eso no encontraría nada.
)
UNAVAILABLE = "EVERYTHING_UNAVAILABLE"
# Los códigos de salida de es.exe que tienen un remedio conocido.
BAD_OPTION = (4, 6)
NOT_RUNNING = 8
NO_ANSWER = (
    "Everything está cerrado o aún carga su índice. Ábrelo. Si ya está abierto, revisa "
    'everything.instance: la versión 1.5 alfa solo responde con "1.5a".'
)
EMPTY_INDEX = (
    "El índice de Everything está vacío o aún se está cargando. Repite la búsqueda en un momento. "
    "Desde la versión 1.1.0.33, es.exe espera él solo a que termine."
)


class Everything:
    """Busca en el índice de Everything, dentro de las raíces si hay alguna."""

    name = "everything"

    def __init__(self, program: Path | None, roots: Sequence[PurePath], instance: str = "") -> None:
        self.program = program
        self.instance = instance
        self.roots = [PureWindowsPath(root) for root in roots]

    def find(self, words: list[str], limit: int) -> Found:
        """Pide a Everything los candidatos, y los ordena igual que el otro buscador."""
        query = self._query(words)
        paths = self._ask(query, "-p")
        is_cut = len(paths) == MAX_CANDIDATES
        if is_cut:  # Los mejores pueden haberse quedado fuera, así que se piden aparte.
            paths += self._ask(f"{query} {OWN_FOLDERS}", "-p")
            paths += self._ask(f"{query} {OWN_FOLDERS}", "-no-p")
        if not paths and not self._ask("file:", "-no-p"):
            raise SearchError(UNAVAILABLE, EMPTY_INDEX)
        folded = [fold(word) for word in words]
        matches = [match(path, self.roots, folded) for path in set(paths) if self._is_allowed(path)]
        found = best(filter(None, matches), limit)
        return Found(found.paths, [MORE_RESULTS]) if is_cut else found

    def _ask(self, query: str, scope: str) -> list[PureWindowsPath]:
        """Con `scope` -p, las palabras se buscan en toda la ruta. Con -no-p, solo en el nombre."""
        # Lo que sigue a -search* es siempre la consulta, aunque se parezca a una opción.
        arguments = f"{self._options()} {scope} -search* {query}"
        return [PureWindowsPath(line) for line in _run(self.program or _find_in_path(), arguments)]

    def _options(self) -> str:
        # Desde es.exe 1.1.0.35 son dos límites distintos, y es.ini puede fijar cualquiera.
        options = [*OPTIONS, f"-n {MAX_CANDIDATES}", f"-max-results {MAX_CANDIDATES}"]
        if self.instance:
            options.append(f'-instance "{self.instance}"')
        return " ".join(options)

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
        raise SearchError(UNAVAILABLE, NO_ANSWER)
    if process.returncode in BAD_OPTION:
        raise SearchError(UNAVAILABLE, "es.exe es muy antiguo. Instala el 1.1.0.29 o posterior.")
    if process.returncode != 0:
        problem = f"es.exe falló con el código {process.returncode}. Reinicia Everything."
        raise SearchError("EVERYTHING_FAILED", problem)
    # Se corta por las comillas, que no caben en un nombre, porque es.ini puede cambiar o quitar
    # el salto de línea. Lo que no tiene barras, como un pie con el total, no es una ruta.
    return [piece for piece in re.split(r'["\n]', process.stdout) if "\\" in piece]
