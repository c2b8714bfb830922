"""Entradas que podrían costar mucho más de lo que miden. Cada una, con diez veces su tamaño.

Se mide el tiempo de CPU dentro de este proceso, con la bóveda ya leída salvo donde se diga.
"""

import logging
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from lecciones.boveda.disco.privacidad import Privacy
from lecciones.boveda.nucleo import Vault
from notas_core import NotesError


def seconds(work: Callable[[], object]) -> float:
    """El tiempo de CPU de un trabajo. Un rechazo también es una respuesta."""
    start = time.process_time()
    with suppress(NotesError):
        work()
    return time.process_time() - start


@contextmanager
def vault_with(notes: Mapping[str, str]) -> Iterator[Vault]:
    """Una bóveda temporal, ya leída."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in notes.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        vault = Vault(Path(folder))
        vault.load()
        yield vault


def linked_tasks(times: int, _: list[str]) -> float:
    names = [f"n{number}" for number in range(300 * times)]
    tasks = "".join(f"- [ ] [[{name}]]\n" for name in names)
    with vault_with({f"{name}.md": "" for name in names} | {"tareas.md": tasks}) as vault:
        return seconds(lambda: vault.tasks(where=["archivo.enlaza=n5"]))


def many_options(times: int, texts: list[str]) -> float:
    options = [[f"zq{row}x{column}" for column in range(20)] for row in range(10)]
    where = [f"description!~{'|'.join(own)}" for own in options]
    notes = {f"{at}.md": text for at, text in enumerate(texts[: len(texts) * times // 10])}
    with vault_with(notes) as vault:
        return seconds(lambda: vault.listing(where=where))


def nested_sections(times: int, _: list[str]) -> float:
    with vault_with({"a.md": "# Lunes\n## Tareas\nRegar.\n" * 365 * times}) as vault:
        return seconds(lambda: vault.read("a.md", "Lunes#Tareas"))


def many_aliases(times: int, _: list[str]) -> float:
    names = [f"alias{number}" for number in range(2000 * times)]
    notes = {"a.md": f"---\naliases: [{', '.join(names)}]\n---\n"}
    notes["b.md"] = " ".join(f"[[{name}]]" for name in names)
    with vault_with(notes) as vault:
        return seconds(lambda: vault.links("a.md"))


def long_section(times: int, _: list[str]) -> float:
    with vault_with({"a.md": "# A"}) as vault:
        return seconds(lambda: vault.read("a.md", "a " * 2_500_000 * times))


def nested_links(times: int, _: list[str]) -> float:
    with vault_with({"a.md": "# A"}) as vault:
        return seconds(lambda: vault.read("a.md", "[[#" * 100 * times + "]]" * 100 * times))


SHAPES: dict[str, Callable[[int, list[str]], float]] = {
    "300 tareas con un enlace cada una, y `archivo.enlaza=n5`": linked_tasks,
    "Diez condiciones de 20 opciones con `!~`, en una décima parte de la bóveda": many_options,
    "`Lunes#Tareas` entre 365 secciones iguales": nested_sections,
    "`ver_enlaces` de una nota con 2000 alias": many_aliases,
    "Una `seccion` de 5 MB": long_section,
    "Una `seccion` con 100 `[[#` anidados": nested_links,
}


def measure(vault: Path) -> dict[str, dict[str, str]]:
    """Cada entrada de SHAPES, con su tamaño y con diez veces más."""
    logging.disable()
    texts = [path.read_text(encoding="utf-8") for path in sorted(vault.rglob("*.md"))]
    return {
        title: {name: f"{shape(times, texts):.2f}" for name, shape in SHAPES.items()}
        for title, times in (("Ese tamaño (s)", 1), ("Diez veces más (s)", 10))
    }


def privacy(source: Path) -> dict[str, str]:
    """Lo que cuesta decidir qué es privado, junto a lo que cuesta todo el arranque."""
    logging.disable()
    paths = sorted(source.rglob("*.md"))
    texts = {path.relative_to(source).as_posix(): path.read_text("utf-8") for path in paths}

    def judge(patterns: list[str]) -> None:
        rules = Privacy(source, patterns)
        for name, text in texts.items():
            rules.hides(name, text)
        rules.to_review(texts)

    works: dict[str, Callable[[], object]] = {
        "Todo el arranque, sin patrones (s)": lambda: Vault(source).load(),
        "De ello, decidir qué es privado (s)": lambda: judge([]),
    }
    for count in (1, 10, 100):
        patterns = [f"#terapia{number}" for number in range(count)]
        works[f"Lo mismo, con patrones de etiqueta: {count} (s)"] = partial(judge, patterns)
    return {name: f"{min(seconds(work) for _ in range(3)):.2f}" for name, work in works.items()}
