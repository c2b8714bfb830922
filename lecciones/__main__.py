"""La única orden del curso: `python -m lecciones …`, o `mcp-notas …` una vez instalado."""

import gc
import importlib
import io
import os
import subprocess
import sys

from lecciones import __version__
from lecciones.comun.consola import program_name
from lecciones.comun.curso import LESSON_1, LESSONS, SERVED

HELP = """\
Uso: python -m lecciones ORDEN [argumentos]

  completo CARPETA                 tus notas y su mapa; --modelo añade significado, y --bandeja,
                                   escritura

  boveda CARPETA                   lección 2: sirve tus notas reales
  local [--config ARCHIVO]         lección 3: herramientas que activa un archivo de ajustes
  remoto                           lección 4: un servidor por Streamable HTTP
  puente [URL]                     lección 5: un puente a un backend HTTP
  verificador --politica ARCHIVO   lección 6: verifica una rama en un clon limpio
  bandeja CARPETA                  lección 7: escribe en tus notas, si tú lo confirmas
  agente CARPETA [PREGUNTA] --modelo NOMBRE
                                   lección 8: un modelo local responde con tus notas
  significado CARPETA --modelo NOMBRE
                                   lección 9: busca en tus notas también por significado
  mapa CARPETA                     lección 12: la bóveda, con un mapa de enlaces en el chat

  demo LECCION [argumentos]        ejecuta la demo de una lección (la 1 se llama notas)
  backend [--puerto N]             arranca el backend de ejemplo de la lección 5
  config CLIENTE SERVIDOR [argumentos] [--nombre NOMBRE] [--instalar]
                                   da la configuración que conecta tu cliente MCP, o la instala
  comprobar CARPETA [--leccion N]  revisa tu propio trabajo, paso a paso
  revisar SERVIDOR                 dice si un servidor cualquiera funcionará en tu asistente
  revisar CLIENTE                  revisa la configuración de ese cliente, o un .json o .toml
  paquete [ARCHIVO]                escribe completo como un .mcpb, que se instala con un clic
  privadas CARPETA                 te muestra qué notas oculta la bóveda, y por qué
  aprobar --politica ARCHIVO REPO RAMA
                                   dice si una rama verificada se puede fusionar

Añade --help a una orden para ver sus opciones. --version dice qué versión tienes."""

# Cada módulo tiene un main(argv). Solo se importa el que se pide.
COMMANDS = {
    **{lesson: f"lecciones.{lesson}.server" for lesson in SERVED},
    "agente": "lecciones.agente.orden",  # Es un anfitrión: no tiene server.py.
    "privadas": "lecciones.boveda.privadas",
    "backend": "lecciones.puente.backend",
    "config": "lecciones.ordenes.config.orden",
    "comprobar": "lecciones.ordenes.comprobar.orden",
    "revisar": "lecciones.ordenes.revisar.orden",
    "paquete": "lecciones.ordenes.paquete.orden",
    "aprobar": "lecciones.verificador.aprobar",
}


def run(module_name: str, argv: list[str]) -> None:
    """Importa un módulo y llama a su main."""
    # El SDK crea muchos objetos que duran hasta el final. Si el recolector de basura no los
    # repasa, arrancar y salir cuesta un tercio menos.
    gc.disable()
    module = importlib.import_module(module_name)
    gc.freeze()
    gc.enable()
    try:
        module.main(argv)
    except* BrokenPipeError:  # El cliente se fue a media respuesta: no queda a quién contárselo.
        os._exit(1)


def dispatch(argv: list[str]) -> None:
    """Elige la orden por la primera palabra."""
    match argv:
        case [] | ["-h" | "--help"] | ["demo", "-h" | "--help"]:
            print(HELP.replace("python -m lecciones", program_name()))
        case ["--version"]:
            print(f"mcp-notas {__version__}")
        case ["demo", "notas"]:
            sys.exit(subprocess.call([sys.executable, LESSON_1 / "cliente_demo.py"]))
        case ["demo", "notas", *_]:
            sys.exit("La demo de notas no lleva argumentos. Para tus notas: demo boveda CARPETA.")
        case ["demo", lesson, *rest] if lesson in LESSONS:
            run(f"lecciones.{lesson}.cliente_demo", rest)
        case ["demo", *_]:
            sys.exit(f"Elige la lección de la demo: notas, {', '.join(LESSONS)}.")
        case [command, *rest] if command in COMMANDS:
            run(COMMANDS[command], rest)
        case _:
            sys.exit(f"No existe la orden {argv[0]!r}. Elige: demo, {', '.join(COMMANDS)}.")


def main() -> None:
    """El punto de entrada. Convierte en una línea los fallos que no son de ninguna orden."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # En cp1252 no cabe un emoji.
    try:
        dispatch(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
    except ModuleNotFoundError as error:
        if (error.name or "").startswith("lecciones"):
            sys.exit(f"Falta el módulo {error.name}. Revisa el nombre de su archivo.")
        cure = "Activa el entorno (.venv). Si ya lo está, instala el requirements.txt del curso."
        sys.exit(f"Falta el módulo {error.name}. {cure}")


if __name__ == "__main__":
    main()
