"""La respuesta de ver_enlaces: las notas a las que enlaza una, y las que la enlazan a ella."""

import re
from itertools import zip_longest

from lecciones.boveda import respuestas
from lecciones.boveda.cancelacion import cancellable
from lecciones.boveda.conjunto.catalogo import Catalog
from lecciones.boveda.responder import paginas
from lecciones.boveda.texto.cabecera import body_start
from lecciones.boveda.texto.frases import Prose, readable
from lecciones.boveda.texto.nota import Note, link_to
from lecciones.boveda.texto.palabras import fold
from lecciones.boveda.texto.sintaxis import label, mentions_in

CONTEXT_CHARS = 240
FIRST_PAGE = 10_800  # Es pequeña, porque casi siempre basta.
MAX_NAMESAKES = 3


def links(catalog: Catalog, note: Note, start: int, limit: int | None) -> respuestas.Neighbours:
    """Una página de las tres listas, que avanzan juntas."""
    budget = FIRST_PAGE if limit is None and not start else paginas.BUDGET
    limit = paginas.MAX_LISTED if limit is None else limit
    paginas.check(start, limit)
    outgoing, broken = map(sorted, catalog.links.outgoing(note))
    incoming = sorted(catalog.links.incoming(note))
    sources = [catalog.notes[name] for name in incoming[start : start + limit]]
    contexts = [_context(catalog, source, note) for source in cancellable(sources)]
    # Los contextos solo se calculan para esta página, y ocupan sitio junto a su nombre.
    weighed = [*incoming[:start], *zip_longest(incoming[start:], contexts)]
    lists = {"salientes": outgoing, "entrantes": weighed, "rotos": broken}
    page, warnings, following = paginas.together(lists, start, limit, budget)
    if not incoming:
        warnings += _taken_by_namesakes(catalog, note)
    return respuestas.Neighbours(
        nombre=note.name,
        salientes=outgoing[page],
        entrantes=incoming[page],
        rotos=broken[page],
        avisos=warnings + catalog.left_out(),
        contextos=contexts[: page.stop - start],
        totales={"salientes": len(outgoing), "entrantes": len(incoming), "rotos": len(broken)},
        siguiente=following,
    )


def _taken_by_namesakes(catalog: Catalog, note: Note) -> list[str]:
    """Quien escribe «[[Tesis]]» puede creer que enlaza esta nota, y no otra que se llama igual."""
    namesakes = catalog.links.paths.by_tail[note.key.rpartition("/")[2]]
    others = [name for name in sorted(namesakes) if name != note.name]
    counts = {name: catalog.links.counts.incoming[name] for name in others}
    takers = sorted(filter(counts.get, counts), key=lambda name: -counts[name])
    return [
        f"{name} se llama igual, y los enlaces van a ella. Notas que la enlazan: {counts[name]}."
        for name in takers[:MAX_NAMESAKES]
    ]


def _context(catalog: Catalog, source: Note, target: Note) -> respuestas.Context:
    """La frase en que `source` enlaza por primera vez a `target`."""
    prose = Prose(source.composed_text, source.outline)
    position = _first_mention(catalog, source, target, prose)
    start, sentence = prose.sentence_around(position)
    text = readable(sentence, CONTEXT_CHARS, position - start)
    if position < body_start(prose.original) and text.startswith("- "):
        key = re.findall(r"(?m)^[^\s#-][^:\n]*:", prose.original[:start])[-1:]
        text = " ".join([*map(label, key), text[2:]])  # Un elemento suelto no dice de qué lista es.
    return respuestas.Context(source.name, prose.line_at(position), text)


def _first_mention(catalog: Catalog, source: Note, target: Note, prose: Prose) -> int:
    written = catalog.links.written_in(source)
    leading = {link for link in written if catalog.links.resolve(source, link) == target.name}
    mentions = mentions_in(prose.original, catalog.apps.is_logseq)
    if starts := [each.start for each in mentions if link_to(each.target, each.wiki) in leading]:
        return min(starts)
    tag = fold(min(leading).target)  # No está entre corchetes: es una etiqueta de Logseq.
    return max(prose.folded.find(f"#{tag}" if f"#{tag}" in prose.folded else tag), 0)
