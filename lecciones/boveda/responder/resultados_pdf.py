"""La parte de una búsqueda que mira dentro de los PDF, y lo que avisa de ellos."""

from collections.abc import Container, Mapping
from functools import cache
from importlib.util import find_spec
from typing import NamedTuple, cast

from lecciones.boveda import respuestas
from lecciones.boveda.buscar import descartes
from lecciones.boveda.buscar.busqueda import Search
from lecciones.boveda.buscar.fragmento import Size
from lecciones.boveda.conjunto.catalogo import Catalog, set_aside_warning
from lecciones.boveda.conjunto.peticion import Request
from lecciones.boveda.responder.adjuntos import Served
from lecciones.boveda.responder.biblioteca import Document, Library
from lecciones.boveda.texto.hoja import Sheet
from lecciones.boveda.texto.nota import Note
from lecciones.boveda.texto.sintaxis import label
from lecciones.comun.instalacion import how_to_install

PASSAGE = Size(1, 300)
MAX_NAMED = 5  # Los PDF con algún problema que se nombran en una respuesta.


class PdfResults(NamedTuple):
    """Las páginas de esta respuesta, cuántas hay en total y qué palabras tiene alguna."""

    hits: list[respuestas.PdfHit]
    total: int
    warnings: list[str]
    known_words: set[str]


@cache
def _can_read() -> bool:
    return find_spec("pypdf") is not None


class PdfSearch:
    """Busca en los mismos PDF que sirve leer_adjunto, porque los dos preguntan a `served`."""

    def __init__(self, served: Served, library: Library) -> None:
        self._served = served
        self._library = library

    def start(self, catalog: Catalog) -> None:
        """Empieza a leerlos, sin esperar a la primera búsqueda."""
        if _can_read():
            with self._library.holding(self._served.files(catalog, ".pdf")):
                pass

    def close(self) -> None:
        """Deja de leerlos."""
        self._library.close()

    def search(
        self,
        catalog: Catalog,
        query: str,
        request: Request,
        every: bool,
        allowed: Container[Note] | None,
        set_aside: Container[str],
    ) -> PdfResults:
        """Las páginas que responden, de los PDF que enlaza alguna nota de `allowed`."""
        files = self._served.files(catalog, ".pdf")
        sources = _best_sources(catalog, files, allowed, set_aside)
        if not _can_read():
            missing = f"No se busca en los PDF: falta el extra pdf. {how_to_install('pdf')}"
            return PdfResults([], 0, [missing] if sources else [], set())
        with self._library.holding(files):
            documents = [each for each in self._library.documents.values() if each.name in sources]
            if not documents:
                return PdfResults([], 0, [], set())
            apart = [each for each in documents if sources[each.name] in set_aside]
            found = Search(query, self._library.index, every)
            sheets_apart = {sheet.name for document in apart for sheet in document.sheets}
            scores = found.scores(self._sheets(documents, request.without), sheets_apart)
            best = found.best(scores, request.start + request.limit)[request.start :]
            hits = [_hit(found, cast(Sheet, sheet), sources) for sheet in best]
            searched = [each for each in documents if sources[each.name] not in set_aside]
            warnings = _coverage(searched) + _problems(searched) + _left_out(found)
            return PdfResults(hits, len(scores), warnings, found.known_words())

    def _sheets(self, documents: list[Document], without: str) -> set[Note] | None:
        """Las páginas de esos PDF que no tienen ninguna palabra de `without`. None son todas."""
        if len(documents) == len(self._library.documents) and not without.strip():
            return None
        sheets: list[Note] = [sheet for each in documents for sheet in each.sheets]
        if without.strip():
            sheets = descartes.without(sheets, without, self._library.index)
        return set(sheets)


def _best_sources(
    catalog: Catalog,
    files: Mapping[str, list[str]],
    allowed: Container[Note] | None,
    set_aside: Container[str],
) -> dict[str, str]:
    """Para cada PDF, una nota que lo enlaza y pasa los filtros. Mejor si no está apartada."""
    sources = {}
    for file, names in files.items():
        passing = [name for name in names if allowed is None or catalog.notes[name] in allowed]
        if passing:
            sources[file] = min(passing, key=lambda name: name in set_aside)
    return sources


def _hit(found: Search, sheet: Sheet, sources: Mapping[str, str]) -> respuestas.PdfHit:
    [passage] = found.passages(sheet, PASSAGE)
    return respuestas.PdfHit(sheet.file, sheet.number, passage.text, sources[sheet.file])


def _left_out(found: Search) -> list[str]:
    warnings = set_aside_warning(found.set_aside, "páginas de PDF")
    if found.left_out:
        warnings.append(
            f"Páginas de PDF que quedan fuera por no tener todas las palabras: {found.left_out}. "
            "Para verlas, repite con todas=false."
        )
    return warnings


def _coverage(documents: list[Document]) -> list[str]:
    pending = sum(not document.is_done for document in documents)
    if not pending:
        return []
    covered = sum(document.is_done and bool(document.sheets) for document in documents)
    return [
        f"La búsqueda cubre {covered} de {len(documents)} PDF, y quedan {pending} por leer. "
        "Repítela más tarde."
    ]


def _problems(documents: list[Document]) -> list[str]:
    faulty = {each.name: problem for each in documents if (problem := _problem(each))}
    names = sorted(faulty)
    warnings = [f"{label(name)}: {faulty[name]}" for name in names[:MAX_NAMED]]
    if len(names) > MAX_NAMED:
        warnings.append(
            f"Otros PDF que no se buscan enteros: {len(names) - MAX_NAMED}. Para ver cuáles son, "
            "busca con un filtro, como carpeta."
        )
    return warnings


def _problem(document: Document) -> str:
    """Qué parte del PDF no se busca, y por qué. Nada, si se busca entero o aún se está leyendo."""
    if not document.is_done:
        return ""
    if not document.sheets:
        cause = document.problem or "No tiene texto que se pueda leer: puede estar escaneado."
        return f"no se busca. {cause}"
    if document.problem:
        return f"solo se busca hasta la página {document.sheets[-1].number}. {document.problem}"
    return " ".join(_page_fault(fault, numbers) for fault, numbers in document.faults.items())


def _page_fault(fault: str, numbers: list[int]) -> str:
    others = f" Otras páginas a las que les pasa lo mismo: {len(numbers) - 1}."
    return f"La página {numbers[0]} {fault}." + (others if len(numbers) > 1 else "")
