"""Escribe el paquete: un zip con el manifiesto, el código de la bóveda y sus dependencias."""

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

HERE = Path(__file__).parent
# Los archivos comunes que usa la bóveda.
SHARED = (
    "__init__.py",
    "comun/__init__.py",
    "comun/argumentos.py",
    "comun/consola.py",
    "comun/curso.py",
    "comun/herramientas.py",
    "comun/instalacion.py",
    "comun/servir_http.py",
    "ordenes/__init__.py",
    "ordenes/clientes.py",
)
ONLY_FOR_THE_LESSON = ("minimo.py", "cliente_demo.py")


def manifest() -> str:
    fields = json.loads((HERE / "manifest.json").read_text(encoding="utf-8"))
    return json.dumps(fields | {"version": __version__}, indent=2)


def pyproject() -> str:
    """Pide lo mismo que el curso con el extra pdf. Sin [build-system], uv no construye nada."""
    course = tomllib.loads((LESSON_1 / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    dependencies = course["dependencies"] + course["optional-dependencies"]["pdf"]
    return (
        "[project]\n"
        'name = "mcp-notas"\n'
        f'version = "{__version__}"\n'
        'requires-python = ">=3.11,<3.15"\n'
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
    }
    shared = [PACKAGE / name for name in SHARED]
    for path in shared + sorted((PACKAGE / "boveda").rglob("*.py")):
        if path.name not in ONLY_FOR_THE_LESSON:
            files[path.relative_to(PACKAGE.parent).as_posix()] = path.read_bytes()
    return files


def bundle() -> bytes:
    memory = io.BytesIO()
    with zipfile.ZipFile(memory, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents().items():
            archive.writestr(name, data)
    return memory.getvalue()


def main(argv: list[str]) -> None:
    parser = Parser("paquete", "Escribe la bóveda como un .mcpb, que se instala con un clic.")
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
    print("Oculta antes tus notas privadas. Luego ábrelo con Claude Desktop y elige su carpeta.")
