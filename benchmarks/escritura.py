"""Añade una línea a cada sección de unas bóvedas: python -m benchmarks.escritura BOVEDA…

No escribe nada: solo calcula cada cambio, y cuenta los que se rechazan por cada motivo.
"""

import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lecciones.bandeja import anadido, repaso
from lecciones.boveda.fachada import Catalog, Note, Vault, headings
from notas_core import NotesError

SAMPLE = 600  # De una bóveda más grande se toman estas notas, con una semilla fija.
TEXTS = ("- [ ] Regar", "Una frase nueva.")


def anchors(note: Note) -> Iterator[str]:
    """Cómo se pide cada sección. Si su título se repite, lleva delante el de la que la contiene."""
    found = headings(note.text)
    titles = Counter(heading.title for heading in found)
    for number, heading in enumerate(found):
        above = [each.title for each in found[:number] if each.level < heading.level]
        if titles[heading.title] > 1 and above:
            yield f"{above[-1]}#{heading.title}"
        elif heading.title:
            yield heading.title


def count(catalog: Catalog) -> Counter[str]:
    """Cuántos añadidos hay de cada clase."""
    notes = random.Random(0).sample(catalog.by_name, min(SAMPLE, len(catalog.notes)))
    counts: Counter[str] = Counter()
    for note in notes:
        for anchor, text in ((each, text) for each in ["", *anchors(note)] for text in TEXTS):
            try:
                repaso.checked(note, anadido.append(note, text, anchor, catalog.apps.is_logseq))
                counts["Aceptados"] += 1
            except NotesError as error:
                counts[re.sub(r"«.*»|[1-9]\d*", "…", str(error), flags=re.DOTALL)[:100]] += 1
    return counts


if __name__ == "__main__":
    for typed in sys.argv[1:]:
        print(typed)
        for outcome, times in Vault(Path(typed)).answer(count, lambda _: ()).most_common():
            print(f"{times:8} {outcome}")
