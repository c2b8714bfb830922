"""`config --instalar`: añade una entrada al archivo del cliente, o no toca nada y dice por qué."""

import difflib
import json
import re
import sys
from pathlib import Path
from typing import Any

from lecciones.ordenes.clientes import Client, servers_path, value_at
from lecciones.ordenes.config import archivo
from lecciones.ordenes.config.edicion import CannotEdit, with_value
from lecciones.ordenes.config.entradas import Entry
from lecciones.ordenes.sintaxis import BOM, BrokenFile, parse

BY_HAND = "Repite la orden sin --instalar, y pega tú la entrada."
SECRET_GROUPS = ("env", "environment", "headers", "http_headers", "oauth", "auth")
# Lo que sigue a una de estas palabras, en un argumento o en una URL, tampoco se muestra.
SECRET_WORD = re.compile("token|key|secret|passw|bearer|clave", re.IGNORECASE)
SECRET_VALUE = re.compile(rf"((?:{SECRET_WORD.pattern})\w*[=: ]).+", re.IGNORECASE)


def install(client: Client, name: str, entry: Entry, inputs: list[Entry], replace: bool) -> None:
    """Escribe la entrada en los ajustes personales del cliente, y cuenta qué ha cambiado."""
    path = client.personal_file()
    try:
        _install(client, path, name, entry, inputs, replace)
    except UnicodeDecodeError:
        sys.exit(f"No se ha tocado {path}: no está en UTF-8. Guárdalo así con un editor, y repite.")
    except BrokenFile as error:
        sys.exit(
            f"No se ha tocado {path}: no es un {client.syntax.name} válido ({error}). Corrígelo y "
            f"repite la orden. La orden «revisar {client.name}» te explica el fallo."
        )
    except CannotEdit as error:
        sys.exit(f"No se ha tocado {path}: {error}. {BY_HAND}")
    except OSError as error:
        sys.exit(f"No se ha podido cambiar {path}: {error.strerror}. {BY_HAND}")


def _install(
    client: Client, path: Path, name: str, entry: Entry, inputs: list[Entry], replace: bool
) -> None:
    original = archivo.read(path)
    text = (original or b"").decode("utf-8")
    has_harmful_mark = text.startswith(BOM) and not client.syntax.bom
    if has_harmful_mark:
        text = text.removeprefix(BOM)
    settings = parse(text, client.syntax)
    keys = (*servers_path(client, settings), name)
    previous = value_at(settings, keys)

    if previous not in (None, entry) and not replace:
        print(_difference(previous, entry))
        sys.exit(
            f"No se ha tocado {path}: ya tiene otro servidor llamado {name}. Añade --reemplazar "
            "para sustituirlo, o --nombre OTRO para tener los dos."
        )
    if previous != entry:
        text = with_value(text, client.syntax, keys, entry)
    text = _with_inputs(text, client, settings.get("inputs", []), inputs)
    if text.encode("utf-8") == original:
        print(f"{path} ya tenía el servidor {name}, igual que este. No ha cambiado nada.")
        return

    copy = archivo.save(path, original, text.encode("utf-8"))
    if previous is None:
        print(f"Se ha añadido el servidor {name} a {path}:")
    else:
        print(f"Se ha actualizado el servidor {name} en {path}:")
    print(_difference(previous, entry))
    if has_harmful_mark:
        print("Se ha quitado una marca invisible del principio (BOM), que el cliente no admite.")
    if copy:
        print(f"El archivo anterior queda en {copy}")
    print(f"Cierra {client.title} del todo y vuelve a abrirlo.")


def _with_inputs(text: str, client: Client, present: Any, wanted: list[Entry]) -> str:
    """Añade a la lista "inputs" de VS Code las preguntas que le falten."""
    if not wanted:
        return text
    if not isinstance(present, list):
        raise CannotEdit('"inputs" debería ser una lista, entre corchetes')
    known = [value_at(question, ("id",)) for question in present]
    new = [question for question in wanted if question["id"] not in known]
    return with_value(text, client.syntax, ("inputs",), present + new) if new else text


def _difference(previous: object, entry: Entry) -> str:
    """Las dos entradas en una, con un - en lo que se va y un + en lo que llega."""
    before = [] if previous is None else _lines(_masked(previous, entry))
    lines = difflib.ndiff(before, _lines(entry))
    return "\n".join(line for line in lines if not line.startswith("?"))


def _lines(entry: object) -> list[str]:
    text = json.dumps(entry, indent=2, sort_keys=True, ensure_ascii=False, default=str)
    return text.splitlines()


def _masked(old: object, new: object, is_secret: bool = False) -> object:
    """La entrada anterior, sin lo que pueda ser una clave. Lo que no cambia ya se va a mostrar."""
    if old == new:
        return old
    if isinstance(old, dict):
        return {
            key: _masked(value, value_at(new, (key,)), is_secret or _names_a_secret(key))
            for key, value in old.items()
        }
    if isinstance(old, list):
        kept = new if isinstance(new, list) else []
        follows_a_flag = [False, *(_is_secret_flag(word) for word in old)]
        return [
            word if word in kept else _masked(word, None, is_secret or hidden)
            for word, hidden in zip(old, follows_a_flag, strict=False)
        ]
    if is_secret:
        return "(oculto)"
    return _without_secret(old) if isinstance(old, str) else old


def _names_a_secret(key: str) -> bool:
    return key in SECRET_GROUPS or bool(SECRET_WORD.search(key))


def _is_secret_flag(word: object) -> bool:
    return isinstance(word, str) and word.startswith("-") and bool(SECRET_WORD.search(word))


def _without_secret(text: str) -> str:
    """Tapa el valor de «--token=valor», «?key=valor» o «Bearer valor», y el usuario de una URL."""
    text = re.sub(r"(?<=://)[^/@]+@", "(oculto)@", text)
    return SECRET_VALUE.sub(r"\1(oculto)", text)
