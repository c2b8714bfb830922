"""Compara cómo se lee el front matter con PyYAML: python -m benchmarks.cabeceras CARPETA…

PyYAML no es una dependencia del curso. Con su BaseLoader, todo valor suelto es un texto.
"""

import importlib
import sys
from collections import Counter
from pathlib import Path

from lecciones.boveda.texto.cabecera import body_start
from lecciones.boveda.texto.yaml_diario import mapping


def normal(value: object) -> object:
    """Aquí un texto de varias líneas queda en una sola, y un nulo es un texto vacío."""
    if isinstance(value, dict):
        return {key: normal(own) for key, own in value.items()}
    if isinstance(value, list):
        return [normal(item) for item in value]
    text = " ".join(str(value).split())
    return "" if text in ("null", "~") else text


def compare(folder: Path) -> Counter[str]:
    """Cuenta las cabeceras iguales y las distintas, y escribe cuáles son estas."""
    yaml = importlib.import_module("yaml")
    counts: Counter[str] = Counter()
    for path in sorted(folder.rglob("*.md")):
        text = path.read_text(encoding="utf-8")
        if not (text.startswith("---\n") and body_start(text)):
            continue
        inside = text[: body_start(text)].strip().partition("\n")[2].rpartition("\n")[0]
        try:
            theirs = yaml.load(inside, Loader=yaml.BaseLoader) or {}
        except yaml.YAMLError:
            counts["que PyYAML rechaza"] += 1
            continue
        is_same = normal(theirs) == normal(mapping(inside))
        counts["iguales" if is_same else "distintas"] += 1
        if not is_same:
            print(f"Distinta: {path}")
    return counts


if __name__ == "__main__":
    for typed in sys.argv[1:]:
        print(f"{typed}: {dict(compare(Path(typed)))}")
