"""Reconoce lo que alguien rotuló como privado sin conocer nuestra marca."""

import re

from lecciones.boveda.disco import marca
from lecciones.boveda.disco.etiquetas import Tags
from lecciones.boveda.disco.parecidos import words_of
from lecciones.boveda.texto.cabecera import body_start
from lecciones.boveda.texto.fila import Row
from lecciones.boveda.texto.palabras import composed

# La única lista: las palabras de la marca, «confidencial» y «secreto», en cada género y número.
_WORD = re.compile(rf"{marca.KEY}s?|confiden[ct]ial(?:es)?|secret[oa]?s?", re.IGNORECASE)
# Sin su inicial, que puede ser mayúscula. Buscar un texto fijo es lo más rápido que hay.
_STEMS = ("riv", "RIV", "onfiden", "ONFIDEN", "ecret", "ECRET")
_ANY_STEM = re.compile("|".join(_STEMS))
# Las claves cuyo valor dice quién puede ver una nota, o de qué clase es.
_AUDIENCE = re.compile(
    r"visib\w+|privac\w+|confiden[ct]iali\w+|clas+ifica[ct]ion|sensi[bt]\w+|acces[os]|audienc\w+"
    r"|permis\w+|seguridad|security|shar(?:e|ed|ing)|compartir|publi\w+|nivel|level|scope|ambito"
    r"|estado|status|tipo|type|categor\w+|labels?"
)
_NEGATIONS = {"no", "not", "non", "sin"}
_YES = re.compile(rf"\W*(?:{marca.YES_AND_REMARK}|[x✓✔✅☑]\W*$)", re.IGNORECASE)
# Fuera de una propiedad, la clave no lleva espacios: «Baño privado: sí» es una frase.
_LINE = re.compile(
    rf"""{marca.LINE_START} ["']? (\w[\w.-]{{0,60}}+) [ *"']*+ [:=]++ [ *_]*+ (.*)""",
    re.MULTILINE | re.VERBOSE,
)
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")


def is_label(name: str) -> bool:
    """Si el nombre entero es una de las palabras, sin contar signos ni números: «_Privado»."""
    if not _has_a_stem(name):
        return False
    words = [word for word in words_of(name) if not word.isdigit()]
    return len(words) == 1 and bool(_WORD.fullmatch(words[0]))


def label_in(tags: Tags) -> str | None:
    """La etiqueta o la propiedad con que una nota dice que es privada, si tiene alguna."""
    if not _has_a_stem(tags.text):
        return None
    for tag in tags.whole() if _WORD.search(tags.places) else ():
        if any(map(is_label, tag.split("/"))):
            return f"la etiqueta #{tag.strip()}"
    lines = filter(_ANY_STEM.search, tags.text.split("\n"))
    is_in_the_header = _has_a_stem(tags.text[: body_start(tags.text)])
    if is_in_the_header or any("::" in line or _LINE.match(line) for line in lines):
        for key, value in _properties(tags):
            if _says_private(key, value):
                return f"la propiedad «{key}: {value[:60]}»"
    return None


def _has_a_stem(text: str) -> bool:
    return any(stem in text for stem in _STEMS)


def _properties(tags: Tags) -> list[tuple[str, str]]:
    """Las que ve un filtro, y las líneas que lo parecen aunque el front matter esté roto."""
    entries = Row("", composed(tags.text)).entries()
    parsed = [(key, value) for key, values in entries for value in values]
    return parsed + _LINE.findall(composed(tags.visible))


def _says_private(key: str, value: str) -> bool:
    words = words_of(_CAMEL_CASE.sub(" ", key))
    if any(map(_WORD.fullmatch, words)):
        return _NEGATIONS.isdisjoint(words) and bool(_YES.match(value))
    if any(map(_AUDIENCE.fullmatch, words)):
        return any(map(is_label, re.split(r"[,;(/]| [#-] ", value)))
    return False
