"""Lo que tienen en común una nota, una tarea y una línea: son un texto con claves y etiquetas."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from lecciones.boveda.texto import cabecera, campos
from lecciones.boveda.texto.palabras import fold
from lecciones.boveda.texto.sintaxis import inline_tags, label
from lecciones.boveda.texto.valores import Entry, Field, Value, collect

_ONE_TAG = re.compile(r"\[\[([^\[\]]+)\]\]|([^\s,#]+)")


def is_within(tag: str, wanted: str) -> bool:
    """«proyecto» incluye a «proyecto/huerto»."""
    return f"{fold(tag)}/".startswith(fold(wanted).strip(" #/") + "/")


def without_spans(text: str, spans: Iterable[range]) -> str:
    """El texto sin esos tramos, que van en orden."""
    pieces = []
    position = 0
    for span in spans:
        pieces.append(text[position : span.start])
        position = span.stop
    return "".join(pieces) + text[position:]


class Row:
    """Un texto de una nota. Lo que no dice él mismo lo hereda de `parent`, si lo tiene."""

    parent: "Row | None" = None

    def __init__(self, name: str, text: str) -> None:
        self.name = name  # El de la nota.
        self._source = text

    @property
    def composed_text(self) -> str:
        """El texto del que salen sus claves y sus etiquetas."""
        return self._source

    def entries(self) -> Iterator[Entry]:
        """Cada clave con sus valores, tal como están escritos."""
        text = self.composed_text
        yield from cabecera.front_matter(text)
        for passage in campos.passages(text):
            for line in passage.lines:
                yield from line.entries

    @cached_property
    def fields(self) -> dict[str, Field]:
        """Sus propias claves, plegadas, con su nombre y sus valores."""
        return collect(self.entries())

    def own_values(self, key: str) -> list[Value]:
        """Los valores de una clave plegada, sin contar los heredados."""
        return self.fields[key][1] if key in self.fields else []

    def values(self, key: str) -> list[Value]:
        """Los suyos o, si no tiene esa clave, los que hereda."""
        own = self.own_values(key)
        return self.parent.values(key) if self.parent and not own else own

    def has_key_below(self, key: str) -> bool:
        """Si tiene o hereda una clave anidada en esa, como «autor.nombre» en «autor»."""
        if key in self.fields:
            return any(own and name.startswith(f"{key}.") for name, (_, own) in self.fields.items())
        return bool(self.parent and self.parent.has_key_below(key))

    def declared_tags(self) -> Iterator[str]:
        """Las de sus propiedades. Un elemento como «muy mío» es una sola etiqueta."""
        tag_lists = (values for key, values in self.entries() if cabecera.TAG_KEY.search(key))
        for values in tag_lists:
            for value in values:
                if re.search(r"[,#]|\[\[", value):
                    yield from (link or word for link, word in _ONE_TAG.findall(value))
                else:
                    yield value.strip()

    @cached_property
    def tags(self) -> list[str]:
        """Las suyas, que son las que ven los filtros y también los patrones que ocultan notas."""
        tags = [*inline_tags(self.composed_text), *self.declared_tags()]
        return sorted({label(tag.lower().strip("/")) for tag in tags} - {""})

    def all_tags(self) -> list[str]:
        """Las suyas y las que hereda."""
        if not self.parent:
            return self.tags
        inherited = self.parent.all_tags()
        return sorted({*self.tags, *inherited}) if self.tags else inherited

    def has_tag(self, tag: str) -> bool:
        """Si tiene esa etiqueta, o una que cuelga de ella."""
        return any(is_within(own, tag) for own in self.all_tags())
