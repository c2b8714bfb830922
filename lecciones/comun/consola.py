"""Lo que una orden le dice a la persona: ayuda en español y errores de una línea."""

import argparse
import difflib
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

# argparse solo trae sus frases en inglés.
PHRASES = {
    "usage:": "Uso:",
    "positional arguments:": "Argumentos:",
    "options:": "Opciones:",
    "show this help message and exit": "muestra esta ayuda",
    "the following arguments are required:": "Falta",
    "expected one argument": "le falta su valor",
    "ignored explicit argument": "no admite el valor",
    "invalid choice:": "no existe",
    "choose from": "elige entre",
    "invalid int value:": "no es un número entero:",
    "invalid float value:": "no es un número:",
    "argument ": "Argumento ",
}


def _translate(text: str) -> str:
    for english, spanish in PHRASES.items():
        text = text.replace(english, spanish)
    return text


def program_name() -> str:
    """La orden del curso tal como se lanzó, para que un consejo valga desde la misma carpeta."""
    script = Path(sys.argv[0])
    if script.name == "curso.py":
        return "python curso.py"
    return "mcp-notas" if script.stem == "mcp-notas" else "python -m lecciones"


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str, add_help: bool = True) -> None:
        program = f"{program_name()} {command}"
        super().__init__(program, None, description, add_help=add_help, allow_abbrev=False)

    def unparse(self, options: argparse.Namespace) -> list[str]:
        """Lo contrario de parse_args: escribe los argumentos que dan esas opciones."""
        words: list[str] = []
        for action in self._actions:
            value = getattr(options, action.dest, action.default)
            if value == action.default:
                continue
            flag = action.option_strings[-1:]  # Un argumento posicional no tiene.
            if action.nargs == 0:
                words += flag
                continue
            for text in map(str, value if isinstance(value, list) else [value]):
                # Sin «=», un valor que empieza por un guion se tomaría por otra opción.
                words += [f"{flag[0]}={text}"] if flag and text.startswith("-") else [*flag, text]
        return words

    def format_help(self) -> str:
        """La ayuda, en español."""
        usage, _, rest = super().format_help().partition("\n\n")
        return _translate(f"{' '.join(usage.split())}\n\n{rest}")

    def error(self, message: str) -> NoReturn:
        """Termina el programa con una línea que dice la causa."""
        kind, _, extra = message.partition(": ")
        text = self._leftover(extra) if kind == "unrecognized arguments" else _translate(message)
        self.exit(2, f"{text}. Consulta {self.prog} --help\n")

    def _leftover(self, extra: str) -> str:
        flags = [word.partition("=")[0] for word in extra.split() if re.match(r"--?[^\W\d]", word)]
        if not flags:
            return f"Sobra {extra}. Un texto con espacios va entre comillas"
        similar = difflib.get_close_matches(flags[0], self._option_string_actions, n=1, cutoff=0.7)
        advice = f". La más parecida es {similar[0]}" if similar else ""
        return f"No existe la opción {flags[0]}{advice}"


@dataclass
class Launch:
    """Lo que una lección le cuenta a `config` después de revisar sus propios argumentos."""

    notices: list[str] = field(default_factory=list)  # Frases para la persona.
    env: dict[str, str] = field(default_factory=dict)  # Va al JSON: nunca lleva un secreto.
    http: bool = False
    extras: list[str] = field(default_factory=list)  # Los de pyproject.toml que va a necesitar.
    asks: bool = False  # Si el servidor no sirve de nada sin hacerle preguntas a la persona.


@contextmanager
def exit_on(*expected: type[Exception]) -> Iterator[None]:
    """Convierte un error previsto en una línea en stderr y un código de salida 1."""
    try:
        yield
    except expected as error:
        sys.exit(str(error))


def prepare_stdio() -> None:
    """Evita que un servidor stdio parezca colgado: avisa de que espera y obedece a Ctrl+C."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Sin esto, Ctrl+C espera a otra línea de stdin.
    print("Servidor listo: espera a un cliente MCP por stdio. Ctrl+C para salir.", file=sys.stderr)
