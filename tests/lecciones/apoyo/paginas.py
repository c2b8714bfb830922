"""Lee los bloques de código de una página del curso.

Un comentario HTML en la línea anterior a un bloque dice cómo se comprueba:

    <!-- extracto: RUTA -->   el bloque está tal cual en ese archivo; una línea «# …» es un salto
    <!-- salida: ORDEN -->    es lo que escribe `python -m lecciones ORDEN`; «…» es cualquier texto
    <!-- archivo: RUTA -->    quien aprende crea el archivo con ese contenido
    <!-- añade: RUTA -->      o lo añade al final, tras las líneas en blanco que pide PEP 8
    <!-- cambio: RUTA -->     o aplica ese diff, de un solo tramo y sin cabeceras
    <!-- paso -->             órdenes que se ejecutan en su carpeta y que deben salir bien
    <!-- paso: TEXTO -->      lo mismo, tecleando TEXTO y Enter cuando el programa lo pide
    <!-- prepara -->          lo mismo, pero crean archivos que la página cambia después
    <!-- falla -->            lo mismo, pero la última orden debe terminar con un error
    <!-- instala -->          lo mismo, pero necesitan la red: sus programas, con CURSO_INSTALAR=1
    <!-- instala: falla -->   como instala, pero la última orden debe terminar con un error
    <!-- servidor: PUERTO --> órdenes de otra terminal; la última se queda escuchando en PUERTO
    <!-- resultado -->        lo que escribe el último bloque de órdenes; «…» es cualquier texto
    <!-- peticion -->         la línea que la lección 1 pega en su servidor
    <!-- respuesta -->        el JSON con que este contesta

Las órdenes de un bloque `shell` valen en todos los sistemas; las de `bash`, en Linux y macOS; y
las de `powershell`, en Windows. El resultado de un bloque `bash` sin pareja no se mira en Windows.
"""

import re
import textwrap
from typing import NamedTuple

from apoyo.comun import REPO

PAGES = {
    path.relative_to(REPO).as_posix(): path.read_text(encoding="utf-8")
    for path in sorted([*REPO.glob("*.md"), *REPO.glob("docs/**/*.md")])
}
BLOCK = re.compile(
    r"^(?: *<!-- (?P<mark>\w+)(?:: (?P<target>[^\n]*?))? -->\n)?"
    r"(?P<indent> *)```(?P<language>\w*)\n(?P<code>.*?)^(?P=indent)```$",
    re.MULTILINE | re.DOTALL,
)
EDIT_MARKS = ("archivo", "añade", "cambio")


class Block(NamedTuple):
    mark: str
    target: str
    language: str
    code: str


def blocks(text, *marks):
    return [
        Block(
            found["mark"] or "",
            found["target"] or "",
            found["language"],
            re.sub(f"(?m)^{found['indent']}", "", found["code"]),
        )
        for found in BLOCK.finditer(text)
        if not marks or found["mark"] in marks
    ]


def is_excerpt(code, source):
    """Cada tramo aparece en el archivo y en orden, con la sangría que tenga allí."""
    lines = source.splitlines()
    start = 0
    for piece in re.split(r"(?m)^ *# …\n", code):
        wanted = textwrap.dedent(piece).strip("\n")
        size = len(wanted.splitlines())
        for first in range(start, len(lines) - size + 1):
            if textwrap.dedent("\n".join(lines[first : first + size])) == wanted:
                start = first + size
                break
        else:
            return False
    return True


def is_output(shown, actual):
    pattern = ".*?".join(map(re.escape, shown.strip().split("…")))
    return re.fullmatch(pattern, actual.strip(), re.DOTALL) is not None


def write_block(block, folder):
    """Hace en `folder` lo que la página pide hacer con el bloque."""
    path = folder / block.target
    path.parent.mkdir(parents=True, exist_ok=True)
    text = block.code
    if block.mark == "añade":
        gap = "\n" if text.startswith(" ") else "\n\n"
        text = path.read_text(encoding="utf-8") + gap + text
    elif block.mark == "cambio":
        lines = [line or " " for line in block.code.splitlines()]
        old = "".join(f"{line[1:]}\n" for line in lines if line[0] in " -")
        new = "".join(f"{line[1:]}\n" for line in lines if line[0] in " +")
        text = path.read_text(encoding="utf-8")
        assert text.count(old) == 1, f"el cambio no encaja en {block.target}"
        text = text.replace(old, new)
    path.write_text(text, encoding="utf-8", newline="\n")
