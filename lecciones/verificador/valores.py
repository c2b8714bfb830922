"""Lee el TOML de la política y sus valores. Cada error dice su causa."""

import re
import tomllib
from pathlib import Path
from typing import Any

from lecciones.verificador.errores import VerifierError

Table = dict[str, Any]

KINDS = {str: "un texto", bool: "true o false", int: "un entero", list: "una lista"}
# Al copiar de una página web llegan espacios que se ven como los normales, pero son otro carácter.
ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
CURLY_QUOTE = re.compile("[“”‘’«»]")


def read_table(path: Path) -> Table:
    """Devuelve el contenido de un archivo TOML."""
    try:
        text = ODD_SPACE.sub(" ", path.read_text(encoding="utf-8-sig"))
    except OSError:
        raise VerifierError("no se puede leer. Revisa la ruta y sus permisos.") from None
    except UnicodeDecodeError:
        raise VerifierError("no es texto UTF-8. Guárdala como UTF-8.") from None
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise VerifierError(f"no es TOML válido: {error}. {_advice(text, error)}") from None


def check_keys(table: Table, keys: tuple[str, ...]) -> None:
    """Rechaza una errata como «obligatoria = false», que dejaría el valor por omisión."""
    for key in table:
        if key not in keys:
            raise VerifierError(
                f"la clave {key!r} no va ahí. Ahí valen: {', '.join(keys)}. "
                "Las claves generales van antes de la primera tabla."
            )


def value_of(table: Table, key: str, kind: type, default: object = None) -> Any:
    """Devuelve un valor de ese tipo. Sin `default`, la clave es obligatoria."""
    value = table.get(key, default)
    if value is None:
        raise VerifierError(f"falta «{key}». Añade esa clave.")
    if type(value) is not kind:  # Para isinstance, true sería un entero.
        raise VerifierError(f"«{key}» debe ser {KINDS[kind]}.")
    return value


def line_of(table: Table, key: str) -> str:
    """Devuelve un texto de una sola línea, como una ruta o una orden."""
    text: str = value_of(table, key, str)
    if not text.strip():
        raise VerifierError(f"«{key}» está en blanco. Escribe una línea de texto.")
    if code := _invisible(text):
        raise VerifierError(
            f"«{key}» no admite caracteres de control ni invisibles, y {text!r} lleva el {code}. "
            "Bórralo o, si es una ruta de Windows, ponla entre comillas simples."
        )
    return text


def lines_of(table: Table, key: str) -> list[str]:
    """Devuelve una lista de textos, vacía si falta la clave."""
    name = f"{key}[]"
    return [line_of({name: item}, name) for item in value_of(table, key, list, [])]


def _advice(text: str, error: tomllib.TOMLDecodeError) -> str:
    place = re.search(r"at line (\d+)", str(error))
    lines = text.split("\n")
    line = lines[int(place[1]) - 1] if place else lines[-1]
    if code := _invisible(line.expandtabs()):
        return f"Esa línea lleva el carácter invisible {code}. Bórralo."
    if CURLY_QUOTE.search(line.partition("#")[0]):
        return 'Esa línea lleva comillas tipográficas. Cámbialas por las rectas (").'
    if "\\" in line:
        return "Una ruta de Windows va entre comillas simples."
    return "Corrige esa línea."


def _invisible(text: str) -> str | None:
    return next((f"U+{ord(char):04X}" for char in text if not char.isprintable()), None)
