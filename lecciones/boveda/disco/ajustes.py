"""Lo que deciden los ajustes de Obsidian y de Logseq. Quien los lee es aplicaciones.py."""

import re
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from lecciones.boveda.texto.formatos import DateFormat
from lecciones.boveda.texto.nota import without_suffix
from lecciones.boveda.texto.palabras import composed
from lecciones.boveda.texto.tareas import DONE


class SetAside(NamedTuple):
    """Unas notas que su aplicación aparta: las plantillas, o un «archivo excluido»."""

    regex: re.Pattern[str]
    lead: str  # El camino de la bóveda de la aplicación a la carpeta que se sirve.

    def covers(self, name: str) -> bool:
        """Si aparta la nota, o la carpeta, que tiene ese nombre."""
        return bool(self.regex.search(composed(self.lead + name)))


class DailyNotes(NamedTuple):
    """Dónde guarda la aplicación la nota de cada día, y cómo la llama."""

    folder: str  # Desde la raíz de la aplicación. Si no es esa raíz, acaba en «/».
    layout: DateFormat
    # En Obsidian, la ruta de una nota, que empieza por «../» si no está en la carpeta servida.
    # En Logseq, el nombre de un bloque que lleva «template:: nombre». Vacía, si no hay.
    template: str = ""
    lead: str = ""
    is_logseq: bool = False

    def name_of(self, day: date, spanish: bool = False) -> str | None:
        """El nombre de la nota de ese día. Es None si cae fuera de la carpeta que se sirve."""
        path = f"{self.folder}{self.layout.write(day, spanish)}.md"
        return path.removeprefix(self.lead) if path.startswith(self.lead) else None

    def day_of(self, name: str) -> date | None:
        """El día al que corresponde una nota, si es una de las diarias."""
        path = composed(self.lead + without_suffix(name))
        if not path.startswith(self.folder):
            return None
        return self.layout.read(path.removeprefix(self.folder))


class TaskSettings(NamedTuple):
    """Los ajustes del complemento Tasks, de Obsidian."""

    is_on: bool = False
    global_filter: str = ""  # Si lo hay, solo es una tarea la casilla cuya línea lleva este texto.
    statuses: Mapping[str, str] = {}  # El tipo de cada marca: TODO, DONE, CANCELLED, NON_TASK…
    sets_done_date: bool = True
    writes_dataview: bool = False  # Escribe «[due:: …]» en vez de «📅 …».
    repeats_below: bool = False  # La repetición de una tarea va debajo de la hecha, y no encima.

    def is_task(self, mark: str, line: str) -> bool:
        """Si la casilla que tiene esa marca, y esa primera línea, cuenta como una tarea."""
        if len(mark) > 1:  # Es una palabra de Logseq, como TODO.
            return True
        return self.statuses.get(mark) != "NON_TASK" and self.global_filter in line

    def is_done(self, mark: str) -> bool:
        """Si esa marca cierra una tarea, porque se hizo o porque se canceló."""
        if mark in self.statuses:
            return self.statuses[mark] in ("DONE", "CANCELLED")
        return mark in DONE
