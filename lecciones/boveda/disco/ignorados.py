"""Encuentra y lee los archivos de patrones: .notasignore, y los que se quisieron llamar así.

Mientras un editor guarda uno, este puede faltar, estar vacío o tener solo su principio. Por eso
un patrón sigue valiendo hasta que su archivo lleva un rato sin él.
"""

import logging
import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lecciones.boveda.disco.aplicaciones import Settings
from lecciones.boveda.disco.lineas import Rule, exception_in, patterns_in
from lecciones.boveda.disco.parecidos import slips
from lecciones.boveda.disco.patrones import problem_with
from notas_core import MAX_BYTES, NotesError, read_bytes, to_text

IGNORE_FILE = ".notasignore"
LOGSEQ_CONFIG = "logseq/config.edn"
STILL_SECONDS = 4.0
_NOT_TEXT = ("rtf", "doc", "docx", "odt", "pages", "icloud")
# Otras extensiones, como .swp o .bak, son restos de un editor.
_ENDINGS = rf"(?:\.(?:txt|text|md|markdown|{'|'.join(_NOT_TEXT)}))*"
_OURS = re.compile(rf"[._ ]*not[ae]s?[._ -]?ignor(?:e|ar)(?: \d| ?\(\d\))?{_ENDINGS}")
_OTHERS = re.compile(rf"\.?(?:mcp|ai|llm)[._-]?ignore{_ENDINGS}")  # Los de otros servidores.
_DOTTED_WORD = re.compile(rf"\.(\w+){_ENDINGS}")
_TYPOS = slips("notasignore")

log = logging.getLogger(__name__)


@lru_cache(maxsize=8192)  # Cada recorrido pregunta por las mismas carpetas y adjuntos.
def is_ignore_file(name: str) -> bool:
    """Si un archivo con ese nombre es una lista de patrones, y no una nota ni un adjunto."""
    base = name.rpartition("/")[2].lower()
    if "ignor" in base and (_OURS.fullmatch(base) or _OTHERS.fullmatch(base)):
        return True
    dotted = _DOTTED_WORD.fullmatch(base)
    return dotted is not None and not _TYPOS.isdisjoint(slips(dotted[1]))


class IgnoreError(NotesError):
    """Un archivo de patrones no sirve. Su ruta va aparte: es para ti y no para el modelo."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(f"No se sirve ninguna nota porque {message}")
        self.path = path


def _checked(patterns: list[str]) -> list[str]:
    """Los mismos patrones. Si no se entiende alguno, no se sirve nada."""
    for pattern in patterns:
        if problem := problem_with(pattern):
            raise NotesError(f"{IGNORE_FILE} y --excluir no admiten {problem}.")
    return patterns


class Written(NamedTuple):
    """Todo lo que dicen los archivos."""

    hiding: list[Rule]
    exceptions: list[Rule]  # Las líneas «!ruta», sin su «!».
    logseq: list[Rule]  # Lo que nombra «:hidden».


class _File:
    """Un archivo, exista o no, con las líneas que aún hay que recordar."""

    def __init__(self, folder: Path, name: str, inside: str, lead: str) -> None:
        self._path = folder / name
        self._blank = Rule("", folder, inside, lead, str(self._path) if lead else inside + name)
        self._in_force: list[str] = []
        self._seen: object = None
        self._changed_at = 0.0
        self._looked_at = 0.0

    def _rules(self, patterns: Iterable[str]) -> list[Rule]:
        return [self._blank._replace(pattern=pattern) for pattern in patterns if pattern]

    def _remember(self, written: list[str]) -> bool:
        """Apunta lo que se acaba de leer, y dice si es seguro que el archivo está entero."""
        is_still = bool(written) and self._is_still(written)
        if not written and self._in_force and self._seen:
            log.warning(
                "Aviso: %s falta o ya no tiene patrones. Los que tenía valen hasta que reinicies.",
                self._path,
            )
            self._seen = None
        self._in_force = written if is_still else list(dict.fromkeys(self._in_force + written))
        self._looked_at = time.time()
        return is_still

    def _is_still(self, written: list[str]) -> bool:
        try:
            info = os.lstat(self._path)  # Después de leer: la fecha es tan nueva como el texto.
        except OSError:
            return False
        now = time.time()
        modified = max(info.st_mtime, info.st_ctime)
        if self._seen != (written, modified):
            self._seen = written, modified
            # El reloj de un disco de red puede mentir, pero el cambio fue tras la última mirada.
            self._changed_at = min(max(modified, self._looked_at), now)
        return now - self._changed_at >= STILL_SECONDS


class _IgnoreFile(_File):
    _trusted: str | None = None  # El último texto que se dio por entero.

    def add_to(self, found: Written) -> None:
        text = self._read()
        if not text and not self._in_force:  # Casi ninguno de los que se miran existe.
            self._looked_at = time.time()
            self._trusted = ""
            return
        try:
            written = _checked(patterns_in(text.split("\n")))
        except NotesError as error:
            raise IgnoreError(str(error), self._path) from None
        if self._remember(written) or self._trusted is None:
            self._trusted = text
        found.hiding.extend(self._rules(self._in_force))
        # En el archivo de otro servidor, «!*.md» no habla de nuestras suposiciones.
        if text and not _OTHERS.fullmatch(self._path.name.lower()):
            # Una línea a medias, como «!Derecho» por «!Derecho/Privado», mostraría de más.
            whole = text if text == self._trusted else text.rpartition("\n")[0]
            found.exceptions.extend(self._rules(map(exception_in, patterns_in(whole.split("\n")))))

    def _read(self) -> str:
        for _ in range(5):  # Un editor que guarda puede sustituirlo justo al abrirlo.
            if not os.path.lexists(self._path):
                return ""
            with suppress(NotesError):
                text = to_text(read_bytes(self._path, MAX_BYTES), MAX_BYTES)
                if not text.startswith("{\\rtf") and self._path.suffix[1:].lower() not in _NOT_TEXT:
                    return text
        raise IgnoreError(
            f"no se puede leer un {self._path.name}. Guárdalo como texto sin formato, en UTF-8 y "
            f"con el nombre {IGNORE_FILE}. Debe ser un archivo normal, de 64 KiB como mucho y con "
            "permiso de lectura.",
            self._path,
        )


class _LogseqConfig(_File):
    _settings: Settings | None = None

    def add_to(self, found: Written) -> None:
        if self._settings is None or self._settings.have_changed():
            self._settings = Settings(self._blank.folder)
        self._remember([path.lstrip("/") for path in self._settings.logseq_hidden])
        found.logseq.extend(self._rules(self._in_force))


class IgnoreFiles:
    """Los de la bóveda, los de sus subcarpetas y los que tiene por encima. También --excluir."""

    def __init__(self, typed_root: Path, exclude: Iterable[str]) -> None:
        self._root = Path(os.path.realpath(typed_root))
        lines = [line for typed in exclude for line in typed.splitlines()]
        self._typed = [Rule(line, self._root) for line in _checked(patterns_in(lines))]
        self._files: dict[tuple[Path, str], _IgnoreFile | _LogseqConfig] = {}
        # Si la bóveda se alcanza por un enlace, cuentan las carpetas de encima de las dos rutas.
        self._above = {
            (parent, f"{root.relative_to(parent).as_posix()}/"): 0
            for root in (self._root, Path(os.path.abspath(typed_root)))
            for parent in root.parents
        }
        for folder, lead in [(self._root, ""), *self._above]:
            self._add(folder, IGNORE_FILE, lead=lead)  # Vale aunque no se pueda listar su carpeta.
        self._add(self._root, LOGSEQ_CONFIG)
        self._look_in(self._root, "")

    def read(self, names: Iterable[str] = ()) -> Written:
        """Relee los archivos que ya conoce, y los de `names`, que son rutas de la bóveda."""
        for name in names:
            own = LOGSEQ_CONFIG if name.endswith(LOGSEQ_CONFIG) else name.rpartition("/")[2]
            inside = name.removesuffix(own)
            self._add(self._root / inside, own, inside)
        self._look_above()
        exceptions = [rule._replace(pattern=exception_in(rule.pattern)) for rule in self._typed]
        found = Written(list(self._typed), [rule for rule in exceptions if rule.pattern], [])
        for file in self._files.values():
            file.add_to(found)
        return found

    def _add(self, folder: Path, name: str, inside: str = "", lead: str = "") -> None:
        kind = _LogseqConfig if name == LOGSEQ_CONFIG else _IgnoreFile
        self._files.setdefault((folder / name, lead), kind(folder, name, inside, lead))

    def _look_above(self) -> None:
        """Una carpeta solo se vuelve a listar si ha cambiado su fecha."""
        for (folder, lead), listed in self._above.items():
            with suppress(OSError):
                changed = os.stat(folder).st_mtime_ns
                if changed != listed:
                    self._above[folder, lead] = changed
                    self._look_in(folder, lead)

    def _look_in(self, folder: Path, lead: str) -> None:
        with suppress(OSError):
            for name in os.listdir(folder):
                if name == "logseq":
                    self._add(folder, LOGSEQ_CONFIG, lead=lead)
                elif is_ignore_file(name) and not os.path.isdir(folder / name):
                    self._add(folder, name, lead=lead)
