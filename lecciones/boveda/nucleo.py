"""Lo que se le puede pedir a una bóveda. No sabe nada de MCP."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Unpack

from lecciones.boveda import respuestas
from lecciones.boveda.al_dia import LiveNotes, named_failures
from lecciones.boveda.conjunto.peticion import Filters, Request
from lecciones.boveda.disco import aplicaciones
from lecciones.boveda.responder import adjuntos, calculo, lectura, listas, resultados, vecinas
from lecciones.boveda.responder.biblioteca import Library
from lecciones.boveda.responder.resultados_pdf import PdfSearch
from lecciones.boveda.texto.nota import Note
from lecciones.boveda.texto.palabras import fold
from notas_core import NotesError


class Vault(LiveNotes):
    """Una bóveda. Se crea con Vault(carpeta), y cada método responde con lo que hay ahora."""

    _pdfs: PdfSearch | None = None

    @cached_property
    def _served(self) -> adjuntos.Served:
        return adjuntos.Served()

    def include_pdfs(self) -> None:
        """Desde ahora, `search` mira también dentro de los PDF, que se leen en segundo plano."""
        self._pdfs = PdfSearch(self._served, Library(self.root))
        # Si la bóveda falla, ya lo dirá la próxima llamada.
        with suppress(NotesError), self._current() as catalog:
            self._pdfs.start(catalog)

    def close(self) -> None:
        """Interrumpe la lectura de las notas y la de los PDF."""
        super().close()
        if self._pdfs:
            self._pdfs.close()

    def listing(
        self, folder: str = "", start: int = 0, limit: int = 50, **filters: Unpack[Filters]
    ) -> respuestas.Listing:
        """Una página de las notas que cumplen los filtros."""
        request = Request(folder, start, limit, **filters)
        return self.answer(
            lambda catalog: listas.listing(catalog, request),
            lambda reply: (row.nombre for row in reply.notas),
        )

    def search(
        self,
        query: str,
        folder: str = "",
        start: int = 0,
        limit: int = 10,
        *,
        every: bool | None = None,
        **filters: Unpack[Filters],
    ) -> respuestas.Results:
        """Las notas que mejor responden. Con `every`, solo las que tienen todas las palabras."""
        request = Request(folder, start, limit, **filters)
        return self.answer(
            lambda catalog: resultados.search(
                catalog, query, request, every, self._ranker, self._pdfs
            ),
            lambda reply: [
                *(hit.nombre for hit in reply.resultados),
                *(hit.nota for hit in reply.adjuntos),
            ],
        )

    def tasks(
        self,
        folder: str = "",
        start: int = 0,
        limit: int = 50,
        *,
        state: str | None = None,
        **filters: Unpack[Filters],
    ) -> respuestas.Tasks:
        """Una página de las tareas que cumplen los filtros. Sin otro orden, por vencimiento."""
        filters["order"] = filters.get("order") or "vence"
        request = Request(folder, start, limit, **filters)
        return self.answer(
            lambda catalog: listas.tasks(catalog, request, state),
            lambda reply: (row.nombre for row in reply.tareas),
        )

    def calculate(
        self,
        value: str = "",
        by: str = "",
        of: str = "",
        folder: str = "",
        start: int = 0,
        limit: int | None = None,
        *,
        state: str | None = None,
        **filters: Unpack[Filters],
    ) -> respuestas.Totals:
        """Cuenta las filas que cumplen los filtros, o suma su clave `value`, en grupos por `by`."""
        question = calculo.Question(value, by, of, state, is_first_look=not (start or limit))
        request = Request(folder, start, calculo.GROUPS if limit is None else limit, **filters)
        with self._current() as catalog:
            return calculo.calculate(catalog, question, request)

    def summary(self, folder: str = "", start: int = 0) -> respuestas.Summary:
        """Las etiquetas, las propiedades y las carpetas que hay, y los archivos omitidos."""
        with self._current() as catalog:
            return listas.summary(catalog, folder, start)

    def links(self, name: str, start: int = 0, limit: int | None = None) -> respuestas.Neighbours:
        """Las notas a las que enlaza una, las que la enlazan y sus enlaces rotos."""
        return self.answer(
            lambda catalog: vecinas.links(catalog, catalog.find(name), start, limit),
            lambda reply: [reply.nombre, *reply.entrantes, *reply.salientes],
        )

    def _part(self, name: str) -> tuple[Note, str]:
        if name in self._folder.notes:  # Con su nombre exacto, las demás notas no importan.
            with self._current(only=name) as catalog:
                if name in catalog.notes and self._folder.confirm([name]):
                    return catalog.notes[name], ""
        return self.answer(lambda catalog: catalog.find_part(name), lambda found: [found[0].name])

    def note(self, name: str) -> Note:
        """La nota pública a la que se refiere un nombre."""
        return self._part(name)[0]

    def read(
        self, name: str, section: str | None = None, start: int = 0, line: int | None = None
    ) -> respuestas.Page:
        """Una página de una nota, o de una de sus secciones."""
        note, anchor = self._part(name)
        with named_failures():
            page = lectura.read(note, anchor, section, start, line)
        page.enlace = aplicaciones.obsidian_link(self.root, note.name)
        return page

    def read_several(self, names: Sequence[str], section: str | None = None) -> respuestas.Texts:
        """El texto de varias notas, o la misma sección de cada una."""
        return self.answer(
            lambda catalog: lectura.read_several(catalog, names, section),
            lambda reply: (row.nombre for row in reply.notas),
        )

    def attachment(self, name: str) -> adjuntos.Attachment:
        """Un archivo que enlaza alguna nota pública."""
        return self.answer(
            lambda catalog: adjuntos.read(catalog, name, self._served), lambda file: file.sources
        )

    def complete(self, typed: str) -> list[str]:
        """Los nombres cuya ruta, o alguna de sus partes, empieza así."""
        with self._current() as catalog:
            start = "/" + fold(typed.replace("\\", "/"))
            positions = {name: f"/{fold(name)}".find(start) for name in catalog.notes}
        matching = [name for name, position in positions.items() if position >= 0]
        return sorted(matching, key=lambda name: (positions[name], name))
