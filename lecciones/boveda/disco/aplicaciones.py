"""Los ajustes que Obsidian, sus complementos y Logseq guardan junto a las notas.

Cada archivo de ajustes se lee la primera vez que hace falta. Uno que no existe, o que está roto,
vale por los ajustes de fábrica.
"""

import json
import logging
import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from lecciones.boveda.disco.ajustes import DailyNotes, SetAside, TaskSettings
from lecciones.boveda.texto.formatos import LOGSEQ_TITLE, DateFormat
from lecciones.boveda.texto.nota import without_suffix
from lecciones.boveda.texto.palabras import composed
from notas_core import NotesError, read_bytes, to_text

MAX_SETTINGS = 1024 * 1024
MAX_FORMAT = 100
TASKS = "obsidian-tasks-plugin"
_EDN_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|;.*')  # Un «;» entre comillas no comenta nada.

T = TypeVar("T")
log = logging.getLogger(__name__)


def _vault_above(folder: Path) -> Path | None:
    vaults = (above for above in [folder, *folder.parents] if os.path.isdir(above / ".obsidian"))
    return next(vaults, None)


def obsidian_link(root: Path, name: str) -> str | None:
    """La dirección que abre una nota en Obsidian, si está en una de sus bóvedas."""
    path = root / name
    vault = _vault_above(path.parent)
    if vault is None:
        return None
    file = path.relative_to(vault).as_posix()
    file = without_suffix(file) if file.endswith(".md") else file
    title = quote(vault.name, safe="", errors="replace")
    return f"obsidian://open?vault={title}&file={quote(file, safe='', errors='replace')}"


class Settings:
    """Los ajustes de las dos aplicaciones. La bóveda de Obsidian puede empezar más arriba."""

    def __init__(self, root: Path) -> None:
        vault = _vault_above(root) or root
        self.lead = "" if vault == root else composed(f"{root.relative_to(vault).as_posix()}/")
        self._obsidian = os.path.join(vault, ".obsidian")
        self._config_edn = os.path.join(root, "logseq", "config.edn")
        self.is_obsidian = os.path.isdir(self._obsidian)
        self._texts: dict[str, str | None] = {}

    def have_changed(self) -> bool:
        """Si algo de lo que se ha consultado ya no está igual en el disco."""
        if self.is_obsidian != os.path.isdir(self._obsidian):
            return True
        return any(_read(path) != text for path, text in self._texts.items())

    def _text(self, path: str) -> str | None:
        if path not in self._texts:
            self._texts[path] = _read(path)
        return self._texts[path]

    def _json(self, name: str) -> Any:
        text = self._text(os.path.join(self._obsidian, name)) if self.is_obsidian else None
        try:
            return json.loads(text) if text else None
        except (ValueError, RecursionError):
            log.warning("Aviso: .obsidian/%s no es un JSON válido, y no se tiene en cuenta.", name)
            return None

    @property
    def is_logseq(self) -> bool:
        """Si la carpeta es un grafo de Logseq."""
        return self._text(self._config_edn) is not None

    @cached_property
    def _edn(self) -> str:
        return _EDN_COMMENT.sub(r"\1", self._text(self._config_edn) or "")

    def _logseq(self, key: str) -> str:
        found = re.search(rf'{key}\s+"([^"]{{1,{MAX_FORMAT}}})"', self._edn)
        return found[1] if found else ""

    @cached_property
    def logseq_title(self) -> DateFormat | None:
        """Cómo titula y enlaza Logseq un día de su diario. Es None si esto no es un grafo."""
        if layout := self._logseq(":journal/page-title-format"):
            return DateFormat.logseq(layout)
        return LOGSEQ_TITLE if self.is_logseq else None

    @cached_property
    def logseq_hidden(self) -> list[str]:
        """Las rutas que nombra «:hidden», tal como están escritas."""
        lists = re.findall(r":hidden\s*\[([^\]]*)\]", self._edn)
        return [path for listed in lists for path in re.findall(r'"([^"]+)"', listed)]

    @cached_property
    def daily(self) -> DailyNotes | None:
        """Las notas diarias de Obsidian o, si no las tiene ajustadas, el diario de Logseq."""
        options = self._json("daily-notes.json")
        if isinstance(options, dict):
            layout = _option(options, "format", "").strip()[:MAX_FORMAT] or "YYYY-MM-DD"
            folder = _folder(_option(options, "folder", ""))
            template = _folder(_option(options, "template", "")).rstrip("/")
            if template and not template.startswith(self.lead):
                template = f"../{template}"
            template = template.removeprefix(self.lead)
            return DailyNotes(folder, DateFormat.moment(layout), template, self.lead)
        if self.is_logseq:
            folder = _folder(self._logseq(":journals-directory") or "journals")
            layout = self._logseq(":journal/file-name-format") or "yyyy_MM_dd"
            template = self._logseq(r":default-templates\s*\{\s*:journals")
            return DailyNotes(folder, DateFormat.logseq(layout), template, is_logseq=True)
        return None

    @cached_property
    def template_formats(self) -> dict[str, DateFormat]:
        """Con qué formato rellena Obsidian «{{date}}» y «{{time}}» en una plantilla."""
        options = self._json("templates.json")
        return {
            "date": DateFormat.moment(_option(options, "dateFormat", "") or "YYYY-MM-DD"),
            "time": DateFormat.moment(_option(options, "timeFormat", "") or "HH:mm"),
        }

    @cached_property
    def is_month_first(self) -> bool | None:
        """Si sus formatos ponen el mes delante del día. Es None si no dicen nada de eso."""
        layouts = [
            self.daily and self.daily.layout,
            self.logseq_title,
            self.template_formats["date"],
        ]
        orders = (layout.is_month_first for layout in layouts if layout)
        return next((order for order in orders if order is not None), None)

    @cached_property
    def tasks(self) -> TaskSettings:
        """Los ajustes de Tasks. No cuentan si el complemento está desactivado."""
        options = self._json(f"plugins/{TASKS}/data.json")
        enabled = self._json("community-plugins.json")
        is_on = TASKS in enabled if isinstance(enabled, list) else options is not None
        if not is_on:
            return TaskSettings()
        statuses: dict[str, str] = {}
        for group in ("coreStatuses", "customStatuses"):
            for status in _option(_option(options, "statusSettings", {}), group, list[object]()):
                # Si una marca se repite, Tasks se queda con la primera.
                statuses.setdefault(_option(status, "symbol", ""), _option(status, "type", "TODO"))
        return TaskSettings(
            is_on=True,
            global_filter=composed(_option(options, "globalFilter", "").strip()),
            statuses=statuses,
            sets_done_date=_option(options, "setDoneDate", True),
            writes_dataview=_option(options, "taskFormat", "") == "dataview",
            repeats_below=_option(options, "recurrenceOnNextLine", False),
        )

    @cached_property
    def excluded(self) -> list[SetAside]:
        """Los «archivos excluidos» de Obsidian."""
        filters = _option(self._json("app.json"), "userIgnoreFilters", list[object]())
        return [SetAside(regex, self.lead) for regex in _obsidian_filters(filters)]

    @cached_property
    def templates(self) -> list[SetAside]:
        """Las carpetas de plantillas de Obsidian y de Templater."""
        folders = [
            _option(self._json("templates.json"), "folder", ""),
            _option(self._json("plugins/templater-obsidian/data.json"), "templates_folder", ""),
        ]
        return [SetAside(_starting(path), self.lead) for path in map(_folder, folders) if path]


def _read(path: str) -> str | None:
    if not os.path.isfile(path):
        return None
    try:
        return to_text(read_bytes(path, MAX_SETTINGS), MAX_SETTINGS)
    except NotesError:
        return ""


def _option(options: object, key: str, default: T) -> T:
    """Un ajuste de un archivo JSON. Si falta, o no es del tipo que se espera, vale `default`."""
    value = options.get(key) if isinstance(options, dict) else None
    return value if isinstance(value, type(default)) else default


def _folder(typed: str) -> str:
    path = composed(typed).replace("\\", "/").strip().removeprefix("./").strip("/")
    return f"{path}/" if path else ""


def _starting(path: str) -> re.Pattern[str]:
    return re.compile(f"^{re.escape(composed(path))}", re.IGNORECASE)


def _obsidian_filters(filters: list[object]) -> Iterator[re.Pattern[str]]:
    """Cada filtro es el principio de una ruta, o una expresión regular entre barras."""
    for typed in filters:
        if not isinstance(typed, str) or not typed:
            continue
        is_regex = len(typed) > 2 and typed[0] == typed[-1] == "/"
        try:
            yield re.compile(typed[1:-1], re.IGNORECASE) if is_regex else _starting(typed)
        except re.error:
            log.warning("Aviso: no se entiende el archivo excluido %r, de Obsidian.", typed)
