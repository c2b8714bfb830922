"""Convierte lo que escribe una persona en los términos que se buscan."""

import difflib
import itertools
import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from lecciones.boveda.buscar.indice import Index
from lecciones.boveda.texto import palabras
from lecciones.boveda.texto.nota import without_suffix
from lecciones.boveda.texto.palabras import (
    ENYE,
    STOP_WORDS,
    UNSPACED,
    WORD,
    common_start,
    composed,
    fold,
    tokens,
)
from notas_core import NotesError

MAX_QUERY = 500
MAX_TERMS = 32  # Cada término cuesta una pasada por el índice.
MAX_SPECIAL = 3  # Y cada prefijo, código o etiqueta cuesta como varios.
RELATIVE = 0.8  # Lo que vale otra palabra de la familia, si la exacta vale 1.
_PHRASE = re.compile(r'(?<!\d)["“«]([^"“”«»]*)["”»]')  # 27" son pulgadas.
_PIECE = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+[+#]*")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_PREFIX = re.compile(r"(?<![\w*])([^\W_]{3,})\*(?![\w*])")
_CODE = re.compile(r"(?<![\w.:/@-])[A-Za-z0-9]++(?:[._:/@-][A-Za-z0-9]++)++(?!\w)")
_TAG = re.compile(r"(?<!\S)#([\w/-]*[^\W\d][\w/-]*)")
# Lo que en otros buscadores es un operador, y lo que hay que enviar aquí en su lugar.
_OPERATORS = {
    r"(?<!\S)(?:-[\"]?[^\W\d]|NOT\s)": (
        "«-» y NOT se han buscado como texto. Para descartar las notas que tienen una palabra, "
        'pásala en sin, como sin="carne".'
    ),
    r"\s(?:OR|\|\|?)\s": (
        "OR se ha buscado como texto. Con todas=false basta con cualquiera de las palabras; "
        "cada frase entre comillas es obligatoria, así que búscalas por separado."
    ),
    r"\s(?:AND|&&)\s|(?<!\S)\+[^\W\d]": (
        "AND y «+» se han buscado como texto. Para exigir todas las palabras, usa todas=true; "
        "para exigir solo una, ponla entre comillas."
    ),
    r"(?<!\S)(?:tag|etiqueta|path|file|carpeta|title|task):\S|\[\w+:": (
        "Un filtro dentro de la consulta se busca como texto. Usa etiqueta, carpeta o donde."
    ),
    r"(?<![\w*])\w{1,2}\*(?![\w*])|(?<![\w*])\*\w++(?!\*)|\w\*\w": (
        "«*» solo vale al final de una palabra de tres letras o más, como en kube*."
    ),
}


@dataclass(frozen=True)
class Term:
    """Una palabra, una frase, un prefijo o un código de la consulta."""

    text: str  # Sin mayúsculas ni tildes.
    relatives: tuple[str, ...] = ()  # Las otras formas que hay en la bóveda.
    required: bool = False
    prefix: bool = False  # Vale cualquier palabra que empiece así.

    @property
    def has_symbols(self) -> bool:
        """Como «c++», «c#» o «3.2.14»: la nota que lo tiene tal cual va antes."""
        return self.text.endswith(("+", "#")) or bool(_CODE.fullmatch(self.text))

    @cached_property
    def forms(self) -> frozenset[str]:
        """El término y sus otras formas."""
        return frozenset([self.text, *self.relatives])

    @cached_property
    def is_word(self) -> bool:
        """Si es una palabra corriente, y no una frase, un prefijo o un código."""
        letters = "".join(self.forms)
        return not self.prefix and letters.isalpha() and not _UNSPACED.search(letters)

    @cached_property
    def beginnings(self) -> list[str]:
        """Con qué empiezan sus formas: «regar», «regado» y «riego» dan «rega» y «riego»."""
        size = min(3, *map(len, self.forms))
        groups = itertools.groupby(sorted(self.forms), key=lambda form: form[:size])
        return [common_start(list(forms)) for _, forms in groups]

    @cached_property
    def regex(self) -> re.Pattern[str]:
        """Lo encuentra en un texto plegado, aunque un salto o una negrita parta la frase."""
        forms = sorted((self.text, *self.relatives), key=len, reverse=True)
        pieces = [map(re.escape, _PIECE.findall(form) or [form]) for form in forms]
        return re.compile("|".join(r"[\W_]*".join(form) for form in pieces))


def clean(query: str) -> str:
    """La consulta como se busca. Falla si está vacía o es demasiado larga."""
    if len(query) > MAX_QUERY:
        raise NotesError(f"La consulta pasa de {MAX_QUERY} caracteres. Deja las palabras clave.")
    if not query.strip():
        raise NotesError("La consulta está vacía. Para ver todas las notas, usa listar_notas.")
    query = composed(query).strip()
    return without_suffix(query).strip() or query  # «plan.md» busca la nota, no la palabra «md».


def terms(query: str, index: Index) -> Iterator[Term]:
    """Los términos de la consulta: primero las frases, después los códigos y las palabras."""
    phrases = [words for text in _PHRASE.findall(query) if (words := tokens(fold(text)))]
    for phrase in dict.fromkeys(map(tuple, phrases)):
        yield _phrase(list(phrase), index)
    for code in _codes(query):
        yield Term(code)
    rest = _PHRASE.sub(" ", query)
    prefixes = list(dict.fromkeys(map(fold, _PREFIX.findall(rest))))[:MAX_SPECIAL]
    for word in _words(rest, needs_some=not phrases):
        if word in prefixes:
            yield Term(word, prefix=True)
        elif _UNSPACED.match(word):
            yield Term(word)
        else:
            yield Term(word, _family(word, index))


def _words(text: str, needs_some: bool) -> list[str]:
    words = tokens(text.replace("İ", "I").lower())
    # Se miran con su tilde, porque «te» sobra pero «té» no. Si no hay nada más, se buscan.
    useful = [word for word in words if word not in STOP_WORDS or f"{word}*" in text]
    found = []
    for word in map(fold, words if needs_some and not useful else useful):
        if _UNSPACED.match(word):  # Sin espacios no hay palabras: se buscan parejas.
            letters = "".join(WORD.findall(word))
            found += [letters[at : at + 2] for at in range(max(len(letters) - 1, 1))]
        else:
            found += [word, word.rstrip("+#")]  # Tras las notas con «C++», las que tienen «C».
    return list(dict.fromkeys(found))


def _codes(query: str) -> list[str]:
    """«3.2.14» o «ERR_SIN_RED». En una pregunta, «franco-belga» o «EE.UU.» son palabras."""
    codes = [code.lower() for code in _CODE.findall(query)]
    codes = [code for code in codes if " " not in query or re.search(r"[\d_]", code)]
    return list(dict.fromkeys(codes))[:MAX_SPECIAL]


def symbols(query: str) -> str:
    """Qué se busca tal cual si la consulta no tiene palabras: «"=="» es lo mismo que «==»."""
    quoted = _PHRASE.fullmatch(query)
    inside = quoted[1].strip() if quoted else ""
    return inside or query


def tags(query: str) -> list[str]:
    """Las #etiquetas de la consulta."""
    return _TAG.findall(query)[:MAX_SPECIAL]


def advice(query: str) -> list[str]:
    """Dice qué parte de la consulta no se ha entendido como su autor quizá esperaba."""
    outside = _PHRASE.sub(' "frase" ', query).replace('- "', '-"')
    found = [text for pattern, text in _OPERATORS.items() if re.search(pattern, outside)]
    if max(len(set(kind.findall(query))) for kind in (_PREFIX, _CODE, _TAG)) > MAX_SPECIAL:
        found.append(
            f"Solo cuentan {MAX_SPECIAL} prefijos, {MAX_SPECIAL} códigos y {MAX_SPECIAL} "
            "etiquetas. Los demás se han buscado como palabras."
        )
    return found


def _phrase(words: list[str], index: Index) -> Term:
    choices = [index.words_among(palabras.spellings(word)) or [word] for word in words]
    others = {" ".join(choice) for choice in itertools.islice(itertools.product(*choices), 16)}
    text = " ".join(words)
    return Term(text, tuple(sorted(others - {text})), required=True)


def _family(word: str, index: Index) -> tuple[str, ...]:
    """Las otras palabras de la bóveda que comparten raíz con esta."""
    guesses = set(palabras.spellings(word))
    roots = {root for guess in guesses for root in palabras.roots(guess) if root.isalpha()}
    guesses |= {root + end for root in roots if len(root) == 3 for end in palabras.PLURALS}
    guesses |= {root[:-1] + "ces" for root in roots if root.endswith("z")}
    family = set(index.words_among(guesses - {word}))

    roots = {root for root in roots if len(root) >= palabras.MIN_ROOT}
    for start in roots:
        if not start.startswith(tuple(roots - {start})):  # Una raíz más corta ya trae las suyas.
            family.update(
                other
                for other in index.words_starting(start)
                for root in roots
                if other.startswith(root) and other[len(root) :] in palabras.ENDINGS
            )
    return tuple(sorted(family - {word} - STOP_WORDS))


def correction(word: str, index: Index) -> str | None:
    """La palabra de la bóveda que más se parece a una que no está."""
    if not (4 <= len(word) <= 40 and word.isalpha()):
        return None
    # Comparar con todo el vocabulario sería lento. O el principio está bien, o tiene la errata.
    edits = set()
    for at in range(3):
        head = word[:at]
        tail = word[at:]
        edits |= {head + tail[1:], head + tail[1] + tail[0] + tail[2:]}
        for letter in string.ascii_lowercase + ENYE:
            edits |= {head + letter + tail, head + letter + tail[1:]}
    candidates = index.words_starting(word[:3]) + index.words_among(edits)
    close = difflib.get_close_matches(word, candidates, n=1, cutoff=0.75)
    return close[0] if close else None


def same_noun(one: str, other: str) -> bool:
    """Si son la misma palabra, o una es el plural de la otra."""
    short, long = sorted((one.replace(ENYE, "n"), other.replace(ENYE, "n")), key=len)
    return long in (short, f"{short}s", f"{short}es", f"{short[:-1]}ces")
