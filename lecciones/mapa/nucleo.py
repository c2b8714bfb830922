"""Elige qué notas entran en un mapa. No sabe nada de MCP, ni de cómo se dibujan."""

from dataclasses import dataclass
from itertools import chain, zip_longest

from lecciones.boveda.fachada import Catalog, Vault
from notas_core import NotesError

MAX_DRAWN = 24  # Entre notas y enlaces rotos, sin contar el centro.


@dataclass
class Node:
    nombre: str
    titulo: str
    entrantes: int  # Estas dos cuentas son de toda la bóveda.
    salientes: int
    enlaza_a: list[int]  # Posiciones en Map.notas, desde 0.


@dataclass
class Map:
    centro: str | None  # Si lo hay, es la primera de las notas.
    notas: list[Node]
    rotos: list[str]
    desde: int
    total: int  # Lo que se podría dibujar, sin contar el centro.
    en_la_boveda: int
    fuera: int
    siguiente: int | None
    avisos: list[str]


def map_of(vault: Vault, name: str = "", start: int = 0) -> Map:
    """El mapa que rodea a esa nota o, sin nombre, el de las más enlazadas."""
    return vault.answer(
        lambda catalog: _build(catalog, name, start),
        lambda reply: (node.nombre for node in reply.notas),
    )


def _candidates(catalog: Catalog, centre: str | None) -> list[tuple[str, bool]]:
    """Todo lo que se podría dibujar, por orden, y si es un enlace roto."""
    counts = catalog.links.counts

    def best_first(names: set[str]) -> list[tuple[str, bool]]:
        ranked = sorted((-counts.incoming[name] - counts.outgoing[name], name) for name in names)
        return [(name, False) for _, name in ranked]

    if centre is None:
        linked = [name for name in catalog.notes if counts.incoming[name]]
        linked.sort(key=lambda name: (-counts.incoming[name], name))
        return [(name, False) for name in linked]
    outgoing, broken = catalog.links.outgoing(catalog.notes[centre])
    incoming = catalog.links.incoming(catalog.notes[centre]) - outgoing
    groups = best_first(incoming), best_first(outgoing), [(name, True) for name in sorted(broken)]
    # Uno de cada grupo, por turnos: 2000 entrantes no dejan fuera al único saliente.
    return [each for each in chain.from_iterable(zip_longest(*groups)) if each]


def _build(catalog: Catalog, name: str, start: int) -> Map:
    centre = catalog.find(name).name if name.strip() else None
    candidates = _candidates(catalog, centre)
    drawn = candidates[start : start + MAX_DRAWN]
    if start < 0 or (start and not drawn):
        raise NotesError("desde queda fuera del mapa. Usa 0, o el siguiente del mapa anterior.")
    names = [centre] if centre else []
    names += [target for target, is_broken in drawn if not is_broken]
    counts = catalog.links.counts
    nodes = []
    for each in names:
        note = catalog.notes[each]
        targets, _ = catalog.links.outgoing(note)
        linked = [position for position, other in enumerate(names) if other in targets]
        nodes.append(Node(each, catalog.title(note), counts.incoming[each], len(targets), linked))
    broken = [target for target, is_broken in drawn if is_broken]
    following = start + MAX_DRAWN if start + MAX_DRAWN < len(candidates) else None
    return Map(
        centro=centre,
        notas=nodes,
        rotos=broken,
        desde=start,
        total=len(candidates),
        en_la_boveda=len(catalog.notes),
        fuera=len(candidates) - len(drawn),
        siguiente=following,
        avisos=catalog.left_out(),
    )


def as_text(chart: Map) -> str:
    """El mismo mapa, para el modelo y para un cliente que no muestra páginas."""
    subject = f"Alrededor de {chart.centro}" if chart.centro else "Las notas más enlazadas"
    nothing = "Ninguna nota enlaza a otra." if chart.en_la_boveda else "La bóveda no tiene notas."
    lines = [f"{subject}:" if chart.notas else nothing]
    for position, node in enumerate(chart.notas):
        counts = f"entrantes: {node.entrantes}, salientes: {node.salientes}"
        links = f" enlaza a {node.enlaza_a}" if node.enlaza_a else ""
        lines.append(f"[{position}] {node.nombre} ({counts}){links}")
    lines += [f"Enlace roto: {target}" for target in chart.rotos]
    if chart.fuera:
        more = f" Sigue con desde={chart.siguiente}." if chart.siguiente else ""
        lines.append(f"Quedan fuera del mapa: {chart.fuera}.{more}")
    return "\n".join(lines + chart.avisos)
