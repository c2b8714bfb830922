"""Escribe el paquete: un zip con el manifiesto, el código de `completo` y sus dependencias."""

import io
import json
import sys
import tomllib
import zipfile
from pathlib import Path

import notas_core
from lecciones import __version__
from lecciones.comun.consola import Parser
from lecciones.comun.curso import LESSON_1, PACKAGE
from lecciones.ordenes.clientes import DESKTOP_IMAGE_KIB

HERE = Path(__file__).parent
# Las carpetas de lecciones/ que usa `completo`, y lo que sobra de ellas.
FOLDERS = ("completo", "boveda", "bandeja", "significado", "mapa", "comun")
ONLY_FOR_THE_LESSONS = ("minimo.py", "cliente_demo.py", "demo.py", "simulado.py", "ejemplo")
SUFFIXES = (".py", ".html", ".css", ".js")


def manifest() -> str:
    """El manifiesto, con los valores que ya están escritos en el código."""
    fields = json.loads((HERE / "manifest.json").read_text(encoding="utf-8"))
    fields["server"]["mcp_config"]["args"].append(f"--max-imagen-kib={DESKTOP_IMAGE_KIB}")
    return json.dumps(fields | {"version": __version__}, indent=2)


def pyproject() -> str:
    """Pide lo mismo que el curso con el extra pdf. Sin [build-system], uv no construye nada."""
    course = tomllib.loads((LESSON_1 / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    dependencies = course["dependencies"] + course["optional-dependencies"]["pdf"]
    return (
        "[project]\n"
        'name = "mcp-notas"\n'
        f'version = "{__version__}"\n'
        'requires-python = ">=3.11,<3.16"\n'
        f"dependencies = {json.dumps(dependencies, indent=4)}\n"
    )


def contents() -> dict[str, bytes]:
    """Cada archivo del paquete, por el nombre que tendrá dentro."""
    files = {
        "manifest.json": manifest().encode(),
        "pyproject.toml": pyproject().encode(),
        "LICENSE": (LESSON_1 / "LICENSE").read_bytes(),
        "entrada.py": (HERE / "entrada.py").read_bytes(),
        "notas_core.py": Path(notas_core.__file__).read_bytes(),
        "lecciones/__init__.py": (PACKAGE / "__init__.py").read_bytes(),
    }
    for folder in FOLDERS:
        for path in sorted((PACKAGE / folder).rglob("*")):
            name = path.relative_to(PACKAGE.parent)
            if path.suffix in SUFFIXES and set(name.parts).isdisjoint(ONLY_FOR_THE_LESSONS):
                files[name.as_posix()] = path.read_bytes()
    return files


def bundle() -> bytes:
    """El zip entero, en memoria: si algo falla, no queda un archivo a medias."""
    memory = io.BytesIO()
    with zipfile.ZipFile(memory, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents().items():
            archive.writestr(name, data)
    return memory.getvalue()


def main(argv: list[str]) -> None:
    """La orden paquete."""
    parser = Parser("paquete", "Escribe completo como un .mcpb, que se instala con un clic.")
    parser.add_argument(
        "archivo",
        metavar="ARCHIVO",
        nargs="?",
        type=Path,
        default="mcp-notas.mcpb",
        help="dónde escribirlo (por defecto, %(default)s)",
    )
    file: Path = parser.parse_args(argv).archivo.expanduser()
    if file.suffix.lower() != ".mcpb":
        sys.exit(f"{file} no acaba en .mcpb. La carpeta de tus notas se elige después, al abrirlo.")
    data = bundle()
    try:
        file.write_bytes(data)
    except OSError as error:
        sys.exit(f"No se pudo escribir {file} ({error.strerror}). Elige otro sitio.")
    print(f"Escrito {file.absolute()}")
    print("Ábrelo con Claude Desktop y elige la carpeta de tus notas.")
