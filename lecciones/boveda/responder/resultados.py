"""Compone la respuesta de una búsqueda: la mejor nota trae más texto, y el total es pequeño."""

from itertools import zip_longest

from lecciones.boveda import respuestas
from lecciones.boveda.buscar.busqueda import Ranker, Search
from lecciones.boveda.buscar.fragmento import Size
from lecciones.boveda.conjunto.catalogo import Catalog, set_aside_warning
from lecciones.boveda.conjunto.filtros import BY_RELEVANCE, Table
from lecciones.boveda.conjunto.peticion import Request
from lecciones.boveda.responder import paginas
from lecciones.boveda.responder.resultados_pdf import PdfResults, PdfSearch
from lecciones.boveda.texto.nota import Note
from lecciones.boveda.texto.palabras import fold

MAX_HITS = 50
CHARS_PER_HIT = 560  # Con diez notas y sus avisos, menos de 6000 caracteres.
BEST = [Size(3, 700, fill=450), Size(2, 500), Size(2, 500)]
REST = Size(1, 500)
SHORT = Size(1, 160)


def search(
    catalog: Catalog,
    query: str,
    request: Request,
    every: bool | None,
    ranker: Ranker | None,
    pdfs: PdfSearch | None = None,
) -> respuestas.Results:
    """Una página de las notas que responden y, con `pdfs`, otra de las páginas de PDF."""
    paginas.check(request.start, request.limit, MAX_HITS)
    is_sorted = fold(request.order.strip()) not in BY_RELEVANCE
    if every is None:
        # Sin el orden por relevancia, nada dejaría atrás a las notas que solo tienen una palabra.
        every = is_sorted
    found = Search(query, catalog.index, every)
    table = Table(catalog, request)
    allowed = set(table.meeting(catalog.by_name)) if table.is_filtered else None
    scores = found.scores(allowed, table.set_aside, ranker)
    stop = request.start + request.limit
    candidates = found.best(scores, len(scores) if is_sorted else stop)
    notes = table.sort(candidates)[request.start : stop]

    in_pdfs = PdfResults([], 0, [], set())
    if pdfs:
        in_pdfs = pdfs.search(catalog, query, request, every, allowed, table.set_aside)
    longest = max(len(scores), in_pdfs.total)
    warnings = found.warnings(in_pdfs.known_words) + table.report()
    warnings += set_aside_warning(found.set_aside) + paginas.beyond(request.start, longest)
    if not longest:
        warnings += _not_searched(catalog, pdfs) + catalog.folder.attachments.unread()

    room = CHARS_PER_HIT * max(request.limit, 10) - paginas.size(warnings)
    hits, do_fit = _hits(catalog, found, notes, request.start, room)
    for note, hit in zip(notes, hits, strict=True):
        hit.campos = table.fields(note)
    count = len(hits)
    if request.fields or in_pdfs.hits or not do_fit:
        # Las dos listas se cortan por el mismo sitio, para que un solo `desde` siga en ambas.
        count = len(paginas.take(list(zip_longest(hits, in_pdfs.hits)), lambda pair: pair))
    return respuestas.Results(
        resultados=hits[:count],
        total=len(scores),
        siguiente=paginas.following(request.start + count, longest),
        avisos=warnings + in_pdfs.warnings,
        adjuntos=in_pdfs.hits[:count],
        total_adjuntos=in_pdfs.total,
    )


def _hits(
    catalog: Catalog, found: Search, notes: list[Note], first_rank: int, room: int
) -> tuple[list[respuestas.Hit], bool]:
    """Un resultado por nota, y si caben en `room` caracteres. Se acortan de abajo arriba."""

    def hit(note: Note, size: Size) -> respuestas.Hit:
        first, *others = found.passages(note, size)
        more = [respuestas.Passage(*passage) for passage in others]
        return respuestas.Hit(note.name, catalog.title(note), *first, more)

    hits = [hit(note, _size_at(rank)) for rank, note in enumerate(notes, first_rank)]
    excess = paginas.size(hits) - room
    for position in reversed(range(len(hits))):
        if excess <= 0:
            break
        shorter = hit(notes[position], SHORT)
        excess -= paginas.size(hits[position]) - paginas.size(shorter)
        hits[position] = shorter
    return hits, excess <= 0


def _size_at(rank: int) -> Size:
    return BEST[rank] if rank < len(BEST) else REST


def _not_searched(catalog: Catalog, pdfs: PdfSearch | None) -> list[str]:
    """Una búsqueda vacía no debe dar a entender que se ha mirado en todas partes."""
    if not catalog.links_documents:
        return []
    if pdfs:
        return ["De los adjuntos que enlazan las notas, solo se busca dentro de los PDF."]
    return [
        "No se busca dentro de los PDF ni de otros adjuntos que enlazan las notas. Para buscar en "
        "los PDF, hay que añadir --adjuntos al servidor."
    ]
