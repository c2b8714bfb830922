"""Las etiquetas que cuentan para ocultar una nota, que son más que las que ve un filtro."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from lecciones.boveda.disco.lineas import Reading
from lecciones.boveda.disco.marca import without_code
from lecciones.boveda.disco.parecidos import NearMisses, slips, words_of
from lecciones.boveda.disco.patrones import with_folders
from lecciones.boveda.texto.cabecera import TAG_KEY, body_start
from lecciones.boveda.texto.fila import Row
from lecciones.boveda.texto.nota import without_embedded
from lecciones.boveda.texto.palabras import composed, plain
from lecciones.boveda.texto.sintaxis import tags_in
from lecciones.boveda.texto.tareas import tasks

_TAG = re.compile(r"#(?<![\w/#\[&]#)(?<!\]\(#)([\w/-]+)")  # Ni una dirección, ni un ancla.
_TAG_LIST = re.compile(
    r"""(?: ^[ \t"'-]*+ | [{.][ "']? ) (?:tags?|etiquetas?) ["']?[ \t]*[:=]+
    ( [ \t\[>|-]*+ (?:\n (?:[ \t-]|[<=>]{7}) .*)++ | .* )  # En las líneas de debajo, o ahí.""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# Aquí una almohadilla señala una sección: en el HTML, en un [[enlace]] y en una dirección.
_ANCHORS = re.compile(r"<[a-zA-Z][^<>\n]*>|(?<!#)\[\[[^\[\]\n]*\]\]|://\S+")
# Van por separado porque una expresión que empieza por un texto fijo se busca mucho más deprisa.
_AFTER_A_KEY = r"s?[^\w\n]{0,200}?[:=(].*(?:\n[ \t<=>-].*)*"
_PLACES = [
    re.compile(r"#(?:\[\[.*|[^\s#]\S*)"),
    re.compile(f"tag{_AFTER_A_KEY}"),
    re.compile(f"tiqueta{_AFTER_A_KEY}"),
]
_ESCAPE = re.compile(r"\\[xu]")  # En YAML y en JSON, «\u00ed» es una «í».


class Tags:
    """Las etiquetas de un texto. Cada manera de buscarlas se calcula solo si hace falta."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def places(self) -> str:
        """Los trozos en que puede haber alguna. Mirar aquí descarta pronto casi toda nota."""
        lowered = self.text.lower()
        pieces = [piece for pattern in _PLACES for piece in pattern.findall(lowered)]
        header = lowered[: body_start(lowered)]
        if "tag" in header or "tiqueta" in header:
            pieces.append(header)
        return "\n".join(pieces)

    @cached_property
    def visible(self) -> str:
        """El texto sin su código."""
        return without_code(self.text)

    @cached_property
    def _rows(self) -> list[Row]:
        clean = composed(without_embedded(self.text))
        return [Row("", clean), *tasks("", clean)]

    @cached_property
    def _filtered(self) -> list[str]:
        """Las que vería un filtro, con su mismo código."""
        found = []
        for row in self._rows:
            found += row.tags
            for key in filter(TAG_KEY.search, row.fields):
                found += [form for value in row.values(key) for form in value.texts]
        return found

    @cached_property
    def _lists(self) -> list[str]:
        """Lo escrito tras «tags:», aunque el front matter esté roto."""
        declared = [tag for row in self._rows for tag in row.declared_tags()]
        return _TAG_LIST.findall(self.visible) + declared

    def whole(self) -> list[str]:
        """Cada etiqueta entera: «derecho privado» es una sola."""
        in_text = tags_in(self.visible) + _TAG.findall(_ANCHORS.sub(" ", self.visible))
        in_lists = re.findall(r"\w[\w /-]*", composed("\n".join(self._lists)))
        return self._filtered + in_text + in_lists

    def possible(self) -> list[str]:
        """Para un patrón que escribiste cuenta todo lo que parece una, y cada palabra suelta."""
        listed = " ".join(self._lists)
        words = re.findall(r"[\w/-]+", listed) + listed.split()
        phrases = re.findall(r"\w[\w /-]*", composed("\n".join(self._filtered)))
        return self.whole() + _TAG.findall(self.visible) + words + phrases


def _spaced(tag: str) -> str:
    """Para ocultar, «muy-mío» y «muy_mío» son «muy mío»: Obsidian no admite ahí un espacio."""
    return re.sub(r"[\s_-]+", " ", plain(tag.strip()))


class TagHits(NamedTuple):
    """Los patrones que nombran una etiqueta de una nota, y los que solo se parecen a una."""

    exact: tuple[Reading, ...] = ()
    near: tuple[tuple[Reading, str], ...] = ()


class TagPatterns:
    """Los patrones que nombran una etiqueta, como «#salud»."""

    def __init__(self, readings: Iterable[Reading]) -> None:
        self._by_tag: dict[str, list[Reading]] = defaultdict(list)
        for reading in readings:
            if reading.tag:
                self._by_tag[_spaced(reading.tag).strip(" #/")].append(reading)
        self._near = NearMisses(each for own in self._by_tag.values() for each in own)
        words = [words_of(tag) for tag in self._by_tag]
        self._has_only_signs = not all(words)  # Como «#🔒».
        self._slips = {slip for own in words for word in own for slip in slips(word)}
        self._is_close = lru_cache(maxsize=50_000)(self._compare)

    def _compare(self, piece: str) -> bool:
        return any(not self._slips.isdisjoint(slips(word)) for word in words_of(piece))

    def hits(self, name: str, tags: Tags) -> TagHits:
        """Lo que tienen que ver con las etiquetas de esa nota."""
        if not self._may_name(tags):
            return TagHits()
        near = [
            (reading, tag)
            for tag in dict.fromkeys(tags.whole())
            for level in tag.split("/")
            for reading in self._near.of(level)
            if name.startswith(reading.rule.inside)
        ]
        return TagHits(tuple(dict.fromkeys(self._naming(name, tags))), tuple(near))

    def _may_name(self, tags: Tags) -> bool:
        """Si alguna palabra de un patrón, o una parecida, está donde iría una etiqueta."""
        if not self._by_tag:
            return False
        if self._has_only_signs or _ESCAPE.search(tags.places):
            return True
        return any(map(self._is_close, tags.places.split()))

    def _naming(self, name: str, tags: Tags) -> Iterator[Reading]:
        """Los que nombran una etiqueta de esa nota. «#salud» incluye a «#salud/dientes»."""
        for tag in dict.fromkeys(tags.possible()):
            for level in with_folders(_spaced(tag)[:1000]):
                found = self._by_tag.get(level, ())
                yield from (reading for reading in found if name.startswith(reading.rule.inside))
