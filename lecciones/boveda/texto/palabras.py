"""Cuándo dos palabras son la misma, o de la misma familia."""

import re
import unicodedata
from functools import cache
from typing import Literal

# SQLite quitaría la virgulilla como una tilde más, y «año» no es «ano». Por eso la ñ se indexa
# como esta otra letra, que no se descompone.
ENYE = "ŋ"
# Tailandés, lao, birmano, jemer, japonés, chino y coreano: cada carácter cuenta como una palabra.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U0003ffff"
)
# SQLite pega a la palabra vecina los símbolos que no conoce, como los emojis recientes.
_NEW_SYMBOLS = "\u20ba-\u20cf\u2b00-\u2bff\U0001f000-\U0001faff"
_SPLIT = f"[{UNSPACED}{_NEW_SYMBOLS}]"
# Equivale a _SPLIT+, pero un solo intervalo al principio descarta antes el texto corriente.
_TO_SPLIT = re.compile(f"[\u0e00-\U0003ffff](?<={_SPLIT}){_SPLIT}*")
_ACCENTED = re.compile("[\u00e0-\u024f\u1e00-\u1eff]")
_TYPOGRAPHY = (("\ufb00", "ff"), ("\ufb01", "fi"), ("\ufb02", "fl"), ("\N{SOFT HYPHEN}", ""))
# Los signos que se combinan con una letra no son letras, salvo esos dos del japonés.
_MANY_MARKS = re.compile(r"((?:[^\w\0-\x7f]|[\uff9e\uff9f]){30})")
_ASCII = bytes(range(128))
# FTS5 descarta los signos. El «++» de C++ y el «#» de C# se indexan como una palabra aparte.
_SIGNS = {
    "+": (re.compile(r"\+\+(?<=[^\W_]\+\+)(?![^\W\d])"), " \ue001 "),
    "#": (re.compile(r"#(?<=[^\W_]#)(?![^\W\d])"), " \ue002 "),
}
# Apóstrofos, comillas y guiones que se confunden a la vista, y caracteres que no se ven.
_LOOKALIKES = (
    dict.fromkeys(map(ord, "‘’‚‛ʼʻ´`′"), "'")
    | dict.fromkeys(map(ord, "“”„‟″«»"), '"')
    | dict.fromkeys(map(ord, "‐‑‒–—―−"), "-")
    | dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff"), "")
)
WORD = re.compile(r"[^\W_]+")
# Un tramo de escritura sin espacios, o una palabra con su «++» o su «#» final.
_TOKEN = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+(?:(?:\+\+|#)(?![^\W\d]))?")

_STOP_WORDS = """
    a al algo algun alguna algunas alguno algunos algún ante aquel aquella como con cual cuales
    cuando cuanta cuantas cuanto cuantos cuál cuáles cuándo cuánta cuántas cuánto cuántos cómo de
    del desde donde dónde e el ella ellas ellos en entre era eran es esa esas ese eso esos esta
    estaba estaban estan estas este esto estos está están fue fueron ha habia había han hasta hay
    he la las le les lo los mas me mi mis muy más ni no nos o para pero por porque puede pueden
    puedo que quien quienes quién quiénes qué se ser si sido sobre son su sus sí te tiene tienen
    tu tus u un una unas uno unos y ya yo él
    an and are as at be been by can did do does for from had has have how i in is it its many
    much my not of on or that the their there these they this to was were what when where which who
    whom whose why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

# Terminaciones del español y del inglés, ya sin tildes: género, número, verbos y derivados.
_ENDINGS = """
    a as e o os
    aba aban abamos ada adas ado ados amos an ando ar ara aran are aremos aria arian aron arse
    arla arlas arlo arlos ase aste emos en er era eran eria erian erse erla erlas erlo erlos ia
    ian ias ida idas ido idos iendo iera ieran ieron imos io ios ir ira iran iria irse irla irlas
    irlo irlos iste i
    able ables acion aciones ador adora adoras adores al ales amente amiento amientos ancia
    ancias ante antes cion ciones dad dades edor edores emente encia encias ente entes ible ibles
    ica icas icion iciones ico icos idad idades idor idores imiento imientos ion iones ismo ismos
    ista istas iva ivas ivo ivos mente or ora oras ores osa osas oso osos
    ally ance ate ated ates ating ation ations ed ence ent ers ful ic ical ied ies ing ings ions
    ism ist ists ities ity ive ly ment ments ness ors ous y
"""
PLURALS = frozenset(["", "s", "es"])
ENDINGS = PLURALS | frozenset(_ENDINGS.split())
MIN_ROOT = 4


def composed(text: str) -> str:
    """Cada letra y su tilde en un solo carácter, y sin los adornos que trae el texto de un PDF."""
    if text.isascii():
        return text
    for ornament, letters in _TYPOGRAPHY:
        if ornament in text:
            text = text.replace(ornament, letters)
    return _normalized("NFC", text)


def _normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Ordenar las tildes de una letra tiene un coste cuadrático, así que van de 30 en 30."""
    if unicodedata.is_normalized(form, text):
        return text
    return "".join(unicodedata.normalize(form, piece) for piece in _MANY_MARKS.split(text))


def for_index(text: str) -> str:
    """Prepara un texto compuesto para FTS5, que se ocupa de las mayúsculas y las tildes."""
    text = text.replace("ñ", ENYE).replace("Ñ", ENYE)
    for sign, (pattern, word) in _SIGNS.items():
        if sign in text:
            text = pattern.sub(word, text)
    if text.isascii() or not _TO_SPLIT.search(_not_ascii(text)):
        return text
    return _TO_SPLIT.sub(lambda run: run[0].replace("", " "), text)  # Un espacio entre cada dos.


def _not_ascii(text: str) -> str:
    """Los pocos caracteres que no son ASCII. Buscar en ellos es mucho más rápido que en todo."""
    return text.encode(errors="ignore").translate(None, _ASCII).decode()


@cache
def _bare(letter: str) -> str:
    base = unicodedata.normalize("NFD", letter)[0]
    return base if base.isascii() else letter


def fold(text: str) -> str:
    """Quita mayúsculas y tildes como FTS5. Cada carácter compuesto sigue en su posición."""
    if text.isascii():
        return text.lower()
    text = composed(text).replace("İ", "I").lower().replace("ñ", ENYE)
    for letter in set(_ACCENTED.findall(_not_ascii(text))):
        text = text.replace(letter, _bare(letter))
    return text


_folded_letter = cache(fold)


def fold_composed(text: str) -> str:
    """Lo mismo que fold, y más rápido, para un texto largo que ya ha pasado por composed."""
    if text.isascii():
        return text.lower()
    data = text.encode().lower()  # Sobre bytes, lower solo mira las letras de ASCII.
    others = data.translate(None, _ASCII)
    if len(others) > len(data) // 8:  # Es otro alfabeto: serían demasiados cambios.
        return fold(text)
    text = data.decode()
    for letter in set(others.decode()):
        text = text.replace(letter, _folded_letter(letter))
    return text


def plain(name: str) -> str:
    """Pliega un nombre, y además iguala los caracteres que se ven igual, como «’» y «'»."""
    if not name.isascii():
        name = _normalized("NFKC", name.translate(_LOOKALIKES))
    return fold(name.replace("`", "'"))


def tokens(text: str) -> list[str]:
    """Las palabras de un texto, sin sus signos."""
    return [token for token in _TOKEN.findall(text) if WORD.search(token)]


def name_key(text: str) -> str:
    """Lo que tienen en común un título y las maneras de escribirlo en una consulta."""
    text = fold(text).replace(ENYE, "n")
    return " ".join(tokens(text)) or text.strip()


def roots(word: str) -> set[str]:
    """Las raíces posibles de una palabra plegada. Dos palabras con una en común son familia."""
    if not word.isalpha():
        return {word}
    found = {word}
    for size in range(3, len(word)):
        # A una raíz corta solo se le quita el plural: «casa» no es «caso».
        if word[size:] in (ENDINGS if size >= MIN_ROOT else PLURALS):
            found.add(word[:size])
    if word.endswith("ces") and len(word) > 4:  # luces, luz
        found.add(word[:-3] + "z")
    return found


def spellings(word: str) -> list[str]:
    """La palabra, y lo que pudo querer decir quien no tiene ñ en el teclado."""
    found = [word]
    for letter in list(re.finditer("n(?=[aeiou])", word))[:4]:
        found += [other[: letter.start()] + ENYE + other[letter.end() :] for other in found]
    return found


def common_start(words: list[str]) -> str:
    """El principio que tienen en común unas palabras."""
    start = min(words)
    last = max(words)  # En orden alfabético, las de en medio empiezan como estas dos.
    while not last.startswith(start):
        start = start[:-1]
    return start
