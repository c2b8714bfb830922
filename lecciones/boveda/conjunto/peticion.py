"""Lo que se le pide a una lista, y las condiciones en que se convierte cada uno de sus filtros."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from lecciones.boveda.conjunto import avisos
from lecciones.boveda.conjunto.catalogo import Catalog
from lecciones.boveda.conjunto.claves import FOLDER, MEASURES, TAGS, Keys
from lecciones.boveda.conjunto.condiciones import EXAMPLE, Condition, parse, parse_property
from lecciones.boveda.texto.anclas import MAX_NAME
from lecciones.boveda.texto.fechas import day_at
from lecciones.boveda.texto.palabras import plain
from lecciones.boveda.texto.sintaxis import label
from lecciones.boveda.texto.valores import Value, in_digits, read
from notas_core import NotesError

MAX_ITEMS = 10  # Condiciones en donde, y claves en campos.


class Filters(TypedDict, total=False):
    """Los argumentos con nombre que aceptan las listas, la búsqueda y los cálculos de Vault."""

    tag: str
    prop: str
    where: Sequence[str]
    without: str
    order: str
    fields: Sequence[str]


class Request(NamedTuple):
    """Una petición entera: la carpeta, la página y los filtros, con sus valores por defecto."""

    folder: str = ""
    start: int = 0
    limit: int = 1
    tag: str = ""
    prop: str = ""
    where: Sequence[str] = ()
    without: str = ""
    order: str = ""
    fields: Sequence[str] = ()


def check_sizes(items: Sequence[str], name: str) -> None:
    """Falla si una lista de la petición, o uno de sus textos, pasa de su límite."""
    if len(items) > MAX_ITEMS:
        raise NotesError(f"{name} admite {MAX_ITEMS} elementos como mucho.")
    if any(len(item) > MAX_NAME for item in items):
        raise NotesError(f"{name} pasa de {MAX_NAME} caracteres.")


class Conditions:
    """Las condiciones de una petición, con sus opciones ya interpretadas."""

    def __init__(self, catalog: Catalog, request: Request) -> None:
        check_sizes(request.where, "donde")
        check_sizes([request.tag, request.prop], "El filtro")
        self._catalog = catalog
        self.warnings: list[str] = []
        self.folders: list[str] = []  # Las que se piden, con `carpeta` o con archivo.carpeta=….
        self.all = [parse(typed) for typed in request.where if typed.strip()]
        if request.prop.strip():
            self.all.append(parse_property(request.prop))
        if request.tag.strip():
            self.all.insert(0, Condition(TAGS, "=", [read(request.tag)], "etiqueta"))
        if catalog.inside(request.folder) != ("",):
            self.all.insert(0, Condition(FOLDER, "=", [read(request.folder)], "carpeta"))
        for condition in self.all:
            meanings = [self._meant(condition, target) for target in condition.choices]
            condition.choices = [each for meant in meanings for each in meant]
            _check_order(condition)

    def _meant(self, condition: Condition, target: Value) -> list[Value]:
        """Lo que quiere decir una opción en esa clave."""
        if condition.operator == "~":
            return [target]
        if condition.key == TAGS:
            tag = target.written.strip(" #/").removeprefix("[[").removesuffix("]]")
            return [Value(tag, (plain(tag),))]
        if condition.key == FOLDER:
            return self._folders(condition, target)
        if condition.key == "archivo.enlaza":
            return [self._linked(target)]
        return [self._by_habit(condition, target) if target.needs_habits else target]

    def _folders(self, condition: Condition, target: Value) -> list[Value]:
        """Si no existe, solo es un error pedirla: lo que se quería dejar fuera ya no está."""
        try:
            inside = self._catalog.inside(target.written)
        except NotesError as error:
            if not condition.is_negated:
                raise
            self.warnings.append(f"{label(target.written)}: {error}")
            return []
        if not condition.is_negated:
            self.folders.append(target.written)
        return [Value(folder, ("/" + folder.rstrip("/"),)) for folder in inside]

    def _linked(self, target: Value) -> Value:
        """La nota que se llama así. Si no hay una, se avisa y se compara con lo escrito."""
        try:
            name = self._catalog.find(target.written).name
        except NotesError as error:
            self.warnings.append(f"{label(target.written)}: {error}")
            return Value(target.written, target.texts)
        return Value(name, (name,))

    def _by_habit(self, condition: Condition, target: Value) -> Value:
        """«1.000» o «03/04/2026» se leen como los valores de su clave, y se dice cómo."""
        habits = self._catalog.derived(Keys).habits(condition.key)
        meant = read(target.written, habits._replace(time_unit=""))
        if meant.date and meant.date != target.date:
            self._read_as(target, day_at(meant.date.low).isoformat())
        elif meant.number and target.readings:
            self._read_as(target, in_digits(meant.number.low))
        return meant

    def _read_as(self, target: Value, meaning: str) -> None:
        self.warnings.append(f"«{target.written}» se ha leído como {meaning}, como en las notas.")


def _check_order(condition: Condition) -> None:
    """Un texto no es mayor ni menor que nada, y el de una errata no debe dar una lista vacía."""
    if not condition.is_ordering and not (condition.operator and condition.key in MEASURES):
        return
    for target in condition.choices or condition.whole:
        if target.readings:
            raise NotesError(f"{avisos.two_readings(target)}. Escríbelo sin separar los miles.")
        if not target.is_ordered:
            typed = condition.typed
            raise NotesError(f"{typed!r} no compara con un número ni con una fecha. {EXAMPLE}")
