"""Calcula cómo queda una nota al cambiar el valor de una de sus propiedades."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from lecciones.bandeja import repaso
from lecciones.bandeja.lineas import Change, Lines, locate
from lecciones.bandeja.tarea import without_ending
from lecciones.boveda.fachada import Note, cabecera, field_spans, fold, tareas
from notas_core import NotesError

NEW_KEY = re.compile(r"[^\W_](?:[\w -]{0,58}\w)?")
# Una clave y su valor, en YAML, en TOML o en JSON. Detrás puede haber una coma o un comentario.
_ENTRY = re.compile(
    r"""^[ \t]* ["']?(?P<key>[^\s"':=#-][^"':=\n]*?)["']? [ \t]*[:=]
    (?P<value> [ \t]* (?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\n]|'')*+') | .*?(?=[ \t]\#|$) )""",
    re.MULTILINE | re.VERBOSE,
)
_HANGING = re.compile(r".*(?:\n[ \t]*(?:#.*)?$)*\n([ \t]*)(- |\S)", re.MULTILINE)
# Con esto, YAML leería una lista, un comentario, otra clave o nada.
_NEEDS_QUOTES = re.compile(r"""^[,\[\]{}#&*!|>'"%@`]|^[-?:](?: |$)|:(?:\s|$)|\s#|^(?i:null|~)$""")
_LITERAL = re.compile(r"true|false|-?(?:0|[1-9]\d*)(?:\.\d+)?")  # En TOML y en JSON, sin comillas.
NOT_PLAIN = "«{}» es una lista o tiene varias líneas, y solo se cambia un valor suelto."


class Spot(NamedTuple):
    """Dónde está escrito el valor de una clave."""

    key: str
    span: range  # Incluye los espacios de delante.
    is_in_header: bool = False


def change(note: Note, key: str, value: str, is_logseq: bool) -> Change:
    """Cambia el valor allí donde está escrito. Si la nota no tiene esa clave, se la añade."""
    lines = Lines(note)
    text = lines.text()
    if cabecera.OPENING.match(text) and not cabecera.body_start(text):
        raise NotesError(repaso.UNCLOSED)
    spots = [*_in_header(text), *(Spot(*found) for found in field_spans(text))]
    spot = only_spot([each for each in spots if fold(each.key) == fold(key)], note, key)
    if spot:
        key = spot.key
        before = replace_value(lines, text, spot, value)
        question = f"¿Cambio «{key}» en «{note.name}»?\nAntes: {before or '(vacía)'}"
    else:
        before = ""
        _add(lines, text, key, value, is_logseq)
        question = f"¿Añado la propiedad «{key}» a «{note.name}»?\nAntes: (no la tiene)"
    check_result(note, repaso.note_from(note.name, lines.data()), fold(key), value)
    return Change(f"{question}\nDespués: {value}", lines, (fold(key),), before, value)


def only_spot(spots: list[Spot], row: Note | tareas.Task, key: str) -> Spot | None:
    """El único sitio en que está la clave. Falla si hay más, o si tiene más de un valor."""
    if len(spots) > 1:
        raise NotesError(
            f"«{key}» está escrita {len(spots)} veces, y no se sabe cuál cambiar. Cámbiala a mano "
            "o, si es de una tarea, pasa su linea y su texto."
        )
    if len(row.own_values(fold(key))) > len(spots) or row.has_key_below(fold(key)):
        raise NotesError(NOT_PLAIN.format(key))
    return spots[0] if spots else None


def _in_header(text: str) -> Iterator[Spot]:
    """Una clave con sangría lleva delante el nombre de la de encima, como «carrera.km»."""
    above: list[tuple[int, str]] = []
    for entry in _ENTRY.finditer(text, 0, cabecera.body_start(text)):
        width = len(entry[0]) - len(entry[0].lstrip())
        above = [each for each in above if each[0] < width] + [(width, entry["key"])]
        yield Spot(".".join(name for _, name in above), range(*entry.span("value")), True)


def replace_value(lines: Lines, text: str, spot: Spot, value: str) -> str:
    """Escribe el valor en su sitio, y devuelve el que había."""
    number, span = locate(text, spot.span)
    written = text[spot.span.start : spot.span.stop]
    if spot.is_in_header:
        _check_plain(text, spot, lines[number])
        written = written.rstrip().removesuffix("," if _is_json(text) else "")
        value = _for_header(text, value)
    else:
        written = without_ending(written)
    old = written.strip()
    if old == value:
        raise NotesError(f"«{spot.key}» ya vale eso. No se cambia.")
    start = span.start + len(written) - len(old)
    lines.replace(number, range(start, start + len(old)), value if old else f" {value}")
    return old


def _check_plain(text: str, spot: Spot, line: str) -> None:
    written = text[spot.span.start : spot.span.stop].strip()
    is_link = re.fullmatch(r"\[\[[^\[\]]+\]\]", written)
    below = _HANGING.match(text, spot.span.stop)
    hangs = below and (len(below[1]) > len(line) - len(line.lstrip()) or below[2] == "- ")
    if (written.startswith(("[", "{", "|", ">")) and not is_link) or hangs:
        raise NotesError(NOT_PLAIN.format(spot.key))


def _is_json(text: str) -> bool:
    return bool(re.match(r"\s*---\s*\{", text))


def _for_header(text: str, value: str) -> str:
    """El valor tal como se escribe en ese front matter, con comillas solo si hacen falta."""
    is_yaml = text.lstrip().startswith("---") and not _is_json(text)
    is_safe = not _NEEDS_QUOTES.search(value) if is_yaml else _LITERAL.fullmatch(value)
    return value if is_safe else json.dumps(value, ensure_ascii=False)


def _add(lines: Lines, text: str, key: str, value: str, is_logseq: bool) -> None:
    check_new_key(key)
    header = text[: cabecera.body_start(text)]
    if _is_json(header):
        raise NotesError("El front matter es JSON, y ahí no se añaden claves. Añádela a mano.")
    if header.lstrip().startswith("+++"):  # Al final caería dentro de la última [tabla].
        name = key if re.fullmatch(r"[\w-]+", key, re.ASCII) else f'"{key}"'
        opening = header.count("\n", 0, header.index("+"))
        lines.insert(opening + 1, [f"{name} = {_for_header(text, value)}"])
    elif header:
        lines.insert(header.count("\n") - 1, [f"{key}: {_for_header(text, value)}"])
    elif not is_logseq:
        lines.insert(0, ["---", f"{key}: {_for_header('---', value)}", "---"])
    else:
        _add_to_first_block(lines, text, f"{key}:: {value}")


def _add_to_first_block(lines: Lines, text: str, field: str) -> None:
    """En Logseq, las propiedades de una página son las de su primer bloque, si no tiene más."""
    fields = list(cabecera.leading_fields(text))
    later_blocks = [each for each in fields[1:] if each[0].lstrip().startswith("- ")]
    if not fields:
        lines.insert(0, [field, ""] if len(lines) else [field])
        return
    end = later_blocks[0].start() if later_blocks else fields[-1].end()
    margin = "  " if text.lstrip().startswith("- ") else ""
    lines.insert(text.count("\n", 0, end) + 1, [margin + field])


def check_new_key(key: str) -> None:
    """Un punto, dos puntos o un corchete harían de ella otra cosa."""
    if not NEW_KEY.fullmatch(key):
        raise NotesError("Una clave nueva solo lleva letras, cifras, espacios y guiones.")


def check_result(old: Note | tareas.Task, new: Note | tareas.Task, key: str, value: str) -> None:
    """La bóveda debe leer justo ese valor, y ninguna clave que no se haya pedido."""
    is_read = [without_ending(each.written) for each in new.own_values(key)] == [value]
    others = [own for name, (_, own) in new.fields.items() if name != key]
    had = [own for name, (_, own) in old.fields.items() if name != key]
    if not is_read or sum(map(len, others)) != sum(map(len, had)):
        raise NotesError(
            f"{repaso.NOT_WRITTEN} en ese sitio el valor no se leería tal cual, sino como una "
            "lista o como otra clave. Quítale las comas, los corchetes o los «::»."
        )
