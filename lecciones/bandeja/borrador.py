"""Convierte un título y un texto en un borrador que se puede mostrar y guardar tal cual."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from lecciones.boveda.fachada import composed, is_ignore_file
from notas_core import MAX_BYTES, NotesError

MAX_TITLE_BYTES = 150  # Un nombre de archivo no puede pasar de 255, con su número y su «.md».
MAX_VALUE = 500
NAME_SIGNS = " .,;-_()'’«»!¡&+=%@·–—"  # Sin «#»: en un enlace, abre una sección.
# Windows reserva estos nombres para dispositivos, lleven la extensión que lleven.
DEVICE = re.compile(r"(CON|CONIN\$|CONOUT\$|PRN|AUX|NUL|(COM|LPT)[0-9¹²³]) *(\.|$)", re.IGNORECASE)
# Lo que un modelo lee y una persona no ve: caracteres de control y los que Unicode no dibuja.
INVISIBLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u2800\ufff9-\ufffb\ud800-\udfff"
    r"\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    r"\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8"
    r"\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Los emojis y el persa llevan, tras un carácter, uno o dos invisibles que cambian su dibujo.
JOINED = re.compile(r"([^\x00-\x7f]|[0-9#*])[\ufe0e\ufe0f]?[\u200c\u200d]?")
Write = Callable[[], str]  # Hace un cambio, y devuelve el nombre de la nota.


@dataclass(frozen=True)
class Draft:
    """Una nota nueva que ya se puede mostrar y guardar."""

    stem: str  # El nombre del archivo, sin «.md».
    text: str


@dataclass(frozen=True)
class Proposal:
    """Un cambio que espera un sí. Si sustituye un valor, dice cuál y por cuál."""

    question: str
    apply: Write
    before: str = ""
    after: str = ""


def prepare(title: str, text: str) -> Draft:
    """El borrador de una nota nueva. Falla si el título o el texto no sirven."""
    if len(title.encode("utf-8", "surrogatepass")) > MAX_TITLE_BYTES:
        raise NotesError(f"El argumento titulo pasa de {MAX_TITLE_BYTES} bytes. Acórtalo.")
    return Draft(stem_for(title), checked_text(text))


def in_full(text: str) -> str:
    """Va al final de la pregunta: así el texto no puede hacerse pasar por otra parte de ella."""
    size = f"líneas: {len(text.splitlines())}, caracteres: {len(text)}"
    return f"Este es todo su texto ({size}):\n\n{text}"


def stem_for(title: str) -> str:
    """El nombre de archivo, sin «.md», que sale de un título."""
    title = unicodedata.normalize("NFC", INVISIBLE.sub("", title))
    words = "".join(char if _fits_in_a_name(char) else " " for char in title).split()
    stem = re.sub(r"(?i)\.md$", "", " ".join(words))
    stem = stem.strip(". ")  # Un punto al principio ocultaría el archivo.
    if not stem:
        raise NotesError("Con ese título no sale un nombre de archivo. Ponle letras o cifras.")
    if is_ignore_file(f"{stem}.md"):  # La bóveda obedecería su texto, y mostraría otras notas.
        raise NotesError("Ese nombre es el de la lista de notas ocultas. Elige otro título.")
    return f"_{stem}" if DEVICE.match(stem) else stem


def _fits_in_a_name(char: str) -> bool:
    # Es una lista de lo permitido: letras, tildes, cifras, monedas, emojis y unos pocos signos.
    return char in NAME_SIGNS or unicodedata.category(char).startswith(("L", "M", "N", "Sc", "So"))


def checked_text(text: str) -> str:
    """El texto que se va a escribir. Falla si la persona no podría revisarlo entero."""
    if len(text.encode("utf-8", "surrogatepass")) > MAX_BYTES:
        raise NotesError(f"El argumento texto pasa de {MAX_BYTES} bytes. Acórtalo.")
    text = text.replace("\r\n", "\n")
    if hidden := INVISIBLE.search(JOINED.sub(r"\1", text)):
        raise NotesError(
            f"El texto lleva el carácter invisible U+{ord(hidden[0]):04X}, que la persona no "
            "podría revisar. Quita todos los que haya y repite la llamada."
        )
    if not text.strip():
        raise NotesError("El texto está vacío. Pon en texto el contenido de la nota.")
    return text


def checked_value(text: str, argument: str) -> str:
    """Lo mismo para una clave o un valor, que además deben caber en una línea."""
    value = text.strip()
    if not value or "\n" in value or len(value) > MAX_VALUE:
        raise NotesError(f"{argument} debe ser una sola línea, de 1 a {MAX_VALUE} caracteres.")
    return composed(checked_text(value))
