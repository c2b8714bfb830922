"""Por qué se oculta algo, y cómo se vuelve a mostrar. Es para ti, nunca para el modelo."""

from typing import NamedTuple

from lecciones.boveda.disco.lineas import Reading


class Reason(NamedTuple):
    """Un motivo. Es una suposición si no viene de una marca ni de un patrón que escribiste."""

    text: str
    way_back: str = ""  # Las suposiciones no lo llevan, porque todas se deshacen igual.
    path: str = ""  # La carpeta o el archivo del que se supone algo, si es por su nombre.
    original: str = ""  # Aquello de lo que es copia.

    @property
    def is_guess(self) -> bool:
        """Si lo deshacen «privado: no» y «!ruta»."""
        return not self.way_back


MARK_ON_TOP = Reason("Tiene la marca de nota privada en su front matter.", "quita la marca")
MARK_BELOW = Reason("Tiene la marca de nota privada.", "quita la marca")
TOO_LARGE = Reason("Es tan grande que no se comprueba si es privada.", "divídela")
IS_IGNORE_FILE = Reason("Es una lista de patrones.", "cámbiale el nombre")


def by_pattern(reading: Reading, how: str = "Encaja con el patrón") -> Reason:
    """El motivo de lo que oculta una línea."""
    rule = reading.rule
    return Reason(f"{how} «{rule.pattern}».", f"quita ese patrón de {rule.source}")


def by_near_miss(reading: Reading, what: str, path: str = "") -> Reason:
    """El motivo de lo que se parece a un patrón que no encuentra nada."""
    return Reason(f"{what} se parece al patrón «{reading.text}», que no encuentra nada.", path=path)


def by_conflict(original: str, its_own: Reason | None) -> Reason:
    """Una copia en conflicto puede ser anterior a la marca, y decir aún «privado: no»."""
    is_guess = its_own is not None and its_own.is_guess
    way_back = "" if is_guess else "resuelve el conflicto, o cámbiale el nombre"
    return Reason(f"Es una copia en conflicto de {original}.", way_back, original=original)
