"""Lee las propiedades con que empieza una nota. Entiende lo de uso diario y nunca falla."""

import json
import re
import tomllib
from collections.abc import Container, Iterator
from contextlib import suppress

from lecciones.boveda.texto.palabras import fold
from lecciones.boveda.texto.valores import Entry, Quoted, Typed
from lecciones.boveda.texto.yaml_diario import MAX_DEPTH, WIKILINK, mapping

MAX_KEY = 200
OPENING = re.compile(r"\n*(---|\+\+\+)[ \t]*\n")
CLOSING = re.compile(r"\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_TOML_CLOSING = re.compile(r"\n\+\+\+[ \t]*(?:\n|\Z)")
# La memoria que gasta tomllib crece con el cuadrado de las partes que tiene una clave.
_ENDLESS_KEY = re.compile(r"""(\.[ \t]*+([\w-]++|"([^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}""")
# «estado:: abierto» es como escriben una propiedad Logseq y Dataview.
FIELD = r"[*_]{0,2}(?P<key>[^\W_][\w ./-]{0,60}?)[*_]{0,2}::(?!:)"
LEADING_FIELD = re.compile(rf"\n*+[ \t]*+(?:- )?{FIELD}(?P<value>.*)")
_LINK = rf"{WIKILINK}|\[[^\[\]]*\]\([^()]*\)"
_WHOLE_LINK = re.compile(rf"#?(?:{_LINK})")
_ITEM = re.compile(rf"(?:{_LINK}|[^,\s])(?:{_LINK}|[^,])*+")  # La coma de un enlace no separa.
_NAME_ITEM = re.compile(rf"#?{WIKILINK}|#[^\s,#]+|[^,\s][^,]*")
_ONLY_LINKS = re.compile(rf"(?:{WIKILINK}(?:[,;& ]|[ye] |and )*+)++")
# Para Dataview, unos textos entre comillas o unos números, separados por comas, son una lista.
_LITERAL = r'"[^"]+"|-?[0-9]++(?:\.[0-9]++)?'
_LITERALS = re.compile(rf'(?:{_LITERAL})(?:(?:, ++|,(?="))(?:{_LITERAL}))*+,?')
_ALIAS_KEYS = ("alias", "aliases")
# También bajo otra clave, como «taxonomies.tags» en los generadores de sitios web.
TAG_KEY = re.compile(r"(?:^|\.)(?:tags?|etiquetas)$", re.IGNORECASE)


def body_start(text: str) -> int:
    """Dónde acaba el front matter; 0 si no hay."""
    opening = OPENING.match(text)
    if not opening:
        return 0
    closing = (CLOSING if opening[1] == "---" else _TOML_CLOSING).search(text, opening.end() - 1)
    return closing.end() if closing else 0


def properties(text: str, only: Container[str] | None = None) -> dict[str, list[str]]:
    """Los valores de cada clave, plegada. Un valor suelto es una lista de uno."""
    found: dict[str, list[str]] = {}
    for key, values in entries(text, only):
        found.setdefault(fold(key), []).extend(values)
    return found


def entries(text: str, only: Container[str] | None = None) -> Iterator[Entry]:
    """Las claves del front matter, y los «clave:: valor» que lo siguen o que hacen sus veces."""
    yield from front_matter(text, only)
    for field in leading_fields(text):
        key = field["key"].strip()
        if only is None or fold(key) in only:
            yield key, field_values(key, field["value"])


def leading_fields(text: str) -> Iterator[re.Match[str]]:
    """Las líneas «clave:: valor» con que empieza el cuerpo: las propiedades de Logseq."""
    end = body_start(text)
    while field := LEADING_FIELD.match(text, end):
        yield field
        end = field.end()


def front_matter(text: str, only: Container[str] | None = None) -> Iterator[Entry]:
    """Las claves del bloque de YAML, JSON o TOML con que empieza la nota."""
    for key, value in _table(text[: body_start(text)], only).items():
        if only is None or fold(key) in only:
            yield from _flatten(key[:MAX_KEY], value)


def field_values(key: str, value: str) -> list[str]:
    """Los valores de un «clave:: valor». En un texto corriente, las comas no separan nada."""
    value = value.strip()
    if _LITERALS.fullmatch(value) and (value.count('"') != 2 or not _holds_names(key)):
        items = re.findall(_LITERAL, value)
        return [Quoted(item[1:-1]) if item.startswith('"') else item for item in items]
    if _holds_names(key):
        return _names(value)
    return _around_links(value) if value else []


def _holds_names(key: str) -> bool:
    return bool(TAG_KEY.search(key)) or key.lower() in _ALIAS_KEYS


def _names(value: str) -> list[str]:
    """Las etiquetas y los alias son siempre una lista."""
    if _ONLY_LINKS.fullmatch(value):
        return re.findall(WIKILINK, value)
    return [item.strip() for item in _NAME_ITEM.findall(value)]


def _around_links(value: str) -> list[str]:
    """«[[Ana]], Luis» son dos valores, porque uno es un enlace. «Con [[Ana]], y solo» es uno."""
    if "[" not in value:
        return [value]
    if _ONLY_LINKS.fullmatch(value):
        return re.findall(WIKILINK, value)
    items = [item.strip() for item in _ITEM.findall(value)]
    return items if any(map(_WHOLE_LINK.fullmatch, items)) else [value]


def _flatten(key: str, value: object, depth: int = 1) -> Iterator[Entry]:
    """Las claves de un mapa llevan delante la de encima: «carrera.km»."""
    texts = []
    for item in _as_list(key, value):
        if isinstance(item, dict) and depth < MAX_DEPTH:
            for inner, own in item.items():
                yield from _flatten(f"{key}.{inner}"[:MAX_KEY], own, depth + 1)
        elif isinstance(item, str):
            texts.append(item)
        elif not isinstance(item, dict | list | None):
            texts.append(Typed(str(item).lower()))
    yield key, [text for text in texts if text]


def _as_list(key: str, value: object) -> list[object]:
    """Hay listas que se escriben sin corchetes, y listas que llevan otras dentro."""
    if isinstance(value, list):
        return [item for each in value for item in (each if isinstance(each, list) else [each])]
    if not isinstance(value, str):
        return [value]
    if TAG_KEY.search(key):
        return [*_names(value)] if "," in value or "[[" in value else [*value.split()]
    if key.lower() in _ALIAS_KEYS and not isinstance(value, Quoted):
        return [*_names(value)]
    return [*_around_links(value)]


def _table(header: str, only: Container[str] | None) -> dict[str, object]:
    inside = header.strip().partition("\n")[2].rpartition("\n")[0]
    with suppress(ValueError, RecursionError):
        if header.lstrip().startswith("+") and not _ENDLESS_KEY.search(inside):
            return _with_quotes(tomllib.loads(inside))
        if inside.lstrip().startswith("{"):
            table = json.loads(inside)
            json.dumps(table, ensure_ascii=False).encode()  # Un «\ud800» tumbaría la respuesta.
            return _with_quotes(table)
    return mapping(inside, only)


def _with_quotes(table: dict[str, object]) -> dict[str, object]:
    """En JSON y en TOML, todo texto va entre comillas."""

    def marked(value: object) -> object:
        if isinstance(value, dict):
            return _with_quotes(value)
        if isinstance(value, list):
            return [marked(item) for item in value]
        return Quoted(value) if isinstance(value, str) else value

    return {key: marked(value) for key, value in table.items()}
