"""Reconoce la marca con que una nota dice que es privada. Ante la duda, lo es.

No se interpreta el YAML: una errata en otra línea no debe publicar la nota.
"""

import re

from lecciones.boveda.texto.bloques import INLINE_CODE, Kind, blank, blank_out, blocks
from lecciones.boveda.texto.cabecera import CLOSING, body_start

NO = {"no", "false", "falso", "off", "0"}
_FLAGS = re.IGNORECASE | re.MULTILINE | re.VERBOSE
# En español, inglés, portugués, catalán, italiano, alemán y francés.
KEY = r"""priv(?:ad[oa]s?|at[eoa]?|(?:[eé]\u0301?|\ufffd|Ã©)e?)"""
_YES = r"(?:true|yes|s[ií\ufffd]\u0301?|sÃ\xad?|sim|oui|ja|on|1|verdader[oa]|cierto)"
# Un sí puede llevar un comentario, como «sí, no compartir». «Si llueve…» y «1.200 €» no son un sí.
YES_AND_REMARK = rf"""(?:s[íÍ]\b|{_YES}[ *_"'\]]*+(?:$|-->|%%|[,;.!(\#—–](?![ ]?\d)|-[ ]))"""
# U+FFFD es lo que queda de un BOM de UTF-16, o de la «í» de Windows-1252.
_OPENING = re.compile(r"[\s\ufeff\ufffd]*---")
_ENTRY = re.compile(
    rf"""(?: ^(?P<margin>(?:[^\S\n]|\ufffd)*+)(?:-[ ])? | (?P<inner>[{{,])[^\S\n]*+ )
    ["'“«]? {KEY} ["'”»]? [^\S\n]*+ [:=：]""",
    _FLAGS,
)
# Un «sí» cuenta aunque el YAML esté tan roto que lo deje en otra línea, tras signos y comentarios.
_STRAY_YES = re.compile(rf"""(?:[\s"'“‘«\[>|-]|!!\w+|\#.*+){{0,200}} {_YES} (?!\w)""", _FLAGS)
_NOT_THE_VALUE = re.compile(r"(?<!\S)#.*|!!\w+")  # Comentarios y tipos de YAML.
_WORD = re.compile(r"""[^\s"'“”‘’«»\[\],:>|+-]+""")
# Otro bloque de propiedades: lo dejan así una plantilla, un recorte de la web o un conflicto.
# Tras una línea en blanco solo sigue siéndolo si viene otra clave, o su cierre.
_LATER_BLOCK = re.compile(
    r"""^[ \t]* (?:---|\+\+\+) [ \t]*\n
    ( (?: .+\n | \n++ (?=[\w"-]+[ ]?[:=]|---|\+\+\+) )+? )
    (?=[ \t]*(?:---|\+\+\+))""",
    _FLAGS,
)
LINE_START = r"^[-+*_>\d.) \t]*+ (?:<!--|%%)? [ *_]*+"  # Listas, citas, comentarios y negritas.
_FIELD = re.compile(rf"(?:{LINE_START} | [\[(][ *_]*+) {KEY} [ *_]*+ :: ([^\])\n]*)", _FLAGS)
_ALONE = re.compile(
    rf"""{LINE_START} {KEY} [ *_]*+ : [ *_"']*+
    (?: {_YES} [ *"'.]*+ (?:-->|%%|\#.*)? [ \t]*$ | {YES_AND_REMARK} )""",
    _FLAGS,
)
# Para mostrar se pide más que para ocultar: la línea entera, y sin sangría.
_PUBLIC = re.compile(
    rf"""^(?:-[ ](?=\w+::))? ["']? {KEY} ["']? [ ]* (?:::?|=) [ \t]* ["']?
    (?:{"|".join(sorted(NO))}) ["']? [ \t]* (?:[ ]\#[ ].*)? $""",
    _FLAGS,
)
_LOWERCASE_KEY = re.compile(r"riv\S{0,6}[^\w\n]{0,200}?[:=：]")


def is_marked_private(text: str) -> bool:
    """Si la nota lleva la marca, en su front matter o más abajo."""
    return in_front_matter(text) or _further_down(text)


def is_marked_public(text: str) -> bool:
    """Si la nota dice «privado: no». Eso deshace una suposición, pero no una marca."""
    return bool(_PUBLIC.search(without_code(text)))


def rough_text(data: bytes) -> str:
    """Lo que se entiende de unos bytes cualesquiera. Sirve para ocultar, nunca para mostrar."""
    text = data.replace(b"\0", b"").decode("utf-8", errors="replace").lstrip("\ufeff\ufffd")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def in_front_matter(text: str) -> bool:
    """Si el front matter no se cierra, la nota entera cuenta como front matter."""
    opening = _OPENING.match(text)
    if not opening:
        is_toml = text.lstrip().startswith("+++")
        return is_toml and _in_properties(text[: body_start(text) or None])
    closing = CLOSING.search(text, opening.end())
    return _in_properties(text[opening.end() : closing.start() if closing else None])


def _in_properties(block: str) -> bool:
    if not re.search("priv", block, re.IGNORECASE):
        return False
    return any(
        _STRAY_YES.match(block, entry.end()) or _means_yes(_value(block, entry))
        for entry in _ENTRY.finditer(block)
    )


def _value(block: str, entry: re.Match[str]) -> str:
    """El resto de la línea y, si no dice nada, las que cuelgan de ella."""
    first, _, below = block[entry.end() : entry.end() + 2000].partition("\n")
    if entry["inner"]:
        first = re.split(r"[,}]", first)[0]
    if _words(first):
        return first
    # Cuelga de la clave lo que lleva más sangría que ella, una lista, un comentario o nada.
    deeper = re.compile(rf"\s{{{len(entry['margin'] or '') + 1}}}|\s*(?:[-#]|$)")
    lines = []
    for line in below.split("\n"):
        if not deeper.match(line):
            break
        lines.append(line)
    return "\n".join(lines)


def _words(value: str) -> list[str]:
    return _WORD.findall(_NOT_THE_VALUE.sub("", value).lower())


def _means_yes(value: str) -> bool:
    return not NO.issuperset(_words(value))


def without_code(text: str) -> str:
    """Solo tapa lo que sin duda es código. Un comentario o una sangría no anulan una marca."""
    return INLINE_CODE.sub(blank, blank_out(text, blocks(text), [Kind.FENCE]))


def _further_down(text: str) -> bool:
    """Fuera del front matter. Dentro de un bloque de código, la marca es solo texto."""
    if "RIV" not in text and not ("riv" in text and _LOWERCASE_KEY.search(text)):
        return False  # Así se descarta pronto casi toda nota.
    text = without_code(text)
    if any(_in_properties(block) for block in _LATER_BLOCK.findall(text)):
        return True
    values = [value.replace("%%", "") for value in _FIELD.findall(text)]
    return bool(_ALONE.search(text)) or any(map(_means_yes, values))
