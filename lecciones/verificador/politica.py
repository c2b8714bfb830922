"""La política: lo que el operador permite. Ni el agente ni el repositorio pueden ampliarla."""

import os
import re
import shlex
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lecciones.verificador.errores import VerifierError

VERSION = 1
# Cada límite, con su valor por omisión, su mínimo y su máximo.
LIMITS = {
    "tiempo_maximo": (900, 1, 86_400),
    "memoria_mib": (4096, 64, 1_048_576),
    "salida_kib": (256, 1, 16_384),
}
KEYS = ("version", "repos", "evidencias", *LIMITS, "lectura", "entorno", "comandos")
COMMAND_KEYS = ("orden", "red", "obligatorio")
KINDS = {str: "un texto", bool: "true o false", int: "un entero", list: "una lista"}

URL = re.compile(r"(https?|ssh|git)://\w\S*|\w[\w.-]*@\w[\w.-]*:\S+")
CREDENTIALS = re.compile(r"https?://[^/]*@|\w+://[^/]*:[^/]*@")
QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
SHELL_OPERATOR = re.compile(r"&&|\||;(\s|$)|(^|\s)\d?[<>&]")


@dataclass(frozen=True)
class Command:
    text: str
    argv: tuple[str, ...]
    network: bool = False
    required: bool = True


@dataclass(frozen=True)
class Policy:
    repos: dict[str, str]  # De cada forma de nombrar un repositorio a su ruta real o su URL.
    evidence_dir: Path
    commands: tuple[Command, ...]
    max_seconds: int
    memory_mib: int
    output_kib: int
    readable: tuple[Path, ...]
    env: dict[str, str]

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(self.repos.values()))

    @property
    def local_repos(self) -> list[Path]:
        return [Path(source) for source in self.sources if not URL.fullmatch(source)]

    def repo(self, name: str) -> str:
        """Devuelve el repositorio de la política: a git nunca le llega el texto del agente."""
        # Se compara sin tocar el disco: en Windows, resolver una ruta de red ya es conectarse.
        as_path = _spelling(name) if name and name.isprintable() else ""
        if source := self.repos.get(as_path) or self.repos.get(name):
            return source
        allowed = ", ".join(self.sources)
        raise VerifierError(f"La política no permite el repositorio {name[:200]!r}. Usa: {allowed}")

    def select(self, texts: list[str]) -> list[Command]:
        """Devuelve los comandos pedidos, que deben ser los de la política letra por letra."""
        known = {command.text: command for command in self.commands}
        choices = f"Elige entre: {', '.join(map(repr, known))}."
        for text in texts:
            if text not in known:
                raise VerifierError(f"La política no permite el comando {text[:200]!r}. {choices}")
        if not texts or len(set(texts)) < len(texts):
            raise VerifierError(f"Pide al menos un comando, y cada uno una sola vez. {choices}")
        return [known[text] for text in texts]


def load_policy(path: Path) -> Policy:
    try:
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return _parse(data, path.absolute().parent)
    except OSError:
        problem = "no se puede leer. Revisa la ruta y sus permisos."
    except UnicodeDecodeError:
        problem = "no es texto UTF-8. Guárdala como UTF-8."
    except tomllib.TOMLDecodeError as error:
        problem = f"no es TOML válido: {error}. Una ruta de Windows va entre comillas simples."
    except VerifierError as error:
        problem = str(error)
    raise VerifierError(f"Política {path}: {problem}")


def _parse(data: dict[str, Any], folder: Path) -> Policy:
    if _value(data, "version", int, VERSION) != VERSION:
        raise VerifierError(f"este programa solo entiende version = {VERSION}. Actualízalo.")
    _check_keys(data, KEYS)
    tables = data.get("comandos", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise VerifierError("escribe cada comando en su tabla [[comandos]], con doble corchete.")
    commands = tuple(map(_command, tables))
    if not any(command.required for command in commands):
        raise VerifierError("sin un comando obligatorio se aprobaría todo. Añade un [[comandos]].")
    if len({command.text for command in commands}) < len(commands):
        raise VerifierError("hay una orden repetida. Deja una sola.")
    return Policy(
        repos=_repos(_texts(data, "repos"), folder),
        evidence_dir=_path(_value(data, "evidencias", str), folder),
        commands=commands,
        max_seconds=_limit(data, "tiempo_maximo"),
        memory_mib=_limit(data, "memoria_mib"),
        output_kib=_limit(data, "salida_kib"),
        readable=tuple(_path(text, folder) for text in _texts(data, "lectura")),
        env=_env(data.get("entorno", {})),
    )


def _command(table: dict[str, Any]) -> Command:
    _check_keys(table, COMMAND_KEYS)
    text = _value(table, "orden", str)
    if SHELL_OPERATOR.search(QUOTED.sub("_", text)):
        raise VerifierError(f"no hay shell que entienda {text!r}. Usa un comando por programa.")
    words = shlex.shlex(text, posix=True)
    words.whitespace_split = True
    words.commenters = words.escape = ""  # La barra invertida es parte de una ruta de Windows.
    try:
        argv = tuple(words)
    except ValueError:
        raise VerifierError(f"falta cerrar unas comillas en {text!r}.") from None
    network, required = _value(table, "red", bool, False), _value(table, "obligatorio", bool, True)
    return Command(text, argv, network, required)


def _repos(names: list[str], folder: Path) -> dict[str, str]:
    if not names:
        raise VerifierError("falta «repos». Pon en esa lista al menos una ruta o una URL.")
    repos = {}
    for name in names:
        if CREDENTIALS.match(name):  # El agente y la evidencia ven cada URL.
            raise VerifierError("una URL lleva credenciales. Dáselas a git con credential.helper.")
        if URL.fullmatch(name):
            repos[name] = name
        elif "://" in name:
            raise VerifierError(f"{name!r} no sirve. Usa una ruta o una URL https, ssh o git.")
        else:
            source = str(_path(name, folder))
            written = _spelling(folder / os.path.expanduser(name))
            repos |= dict.fromkeys((name, written, _spelling(source)), source)
    return repos


def _env(table: Any) -> dict[str, str]:
    if not isinstance(table, dict) or not all(name.isidentifier() for name in table):
        raise VerifierError('«entorno» debe ser una tabla con líneas NOMBRE = "valor".')
    return {name: _value(table, name, str) for name in table}


def _spelling(path: str | Path) -> str:
    return os.path.normcase(os.path.abspath(path))


def _path(text: str, folder: Path) -> Path:
    path = os.path.realpath(folder / os.path.expanduser(text))
    if not path.isprintable():  # Un nombre que no es UTF-8 tumbaría el servidor al enviarlo.
        raise VerifierError(f"la ruta {path!r} tiene caracteres ilegibles. Renómbrala.")
    return Path(path)


def _check_keys(table: dict[str, Any], keys: tuple[str, ...]) -> None:
    # Una errata como «obligatoria = false» no puede pasar por un valor por omisión.
    for key in table:
        if key not in keys:
            raise VerifierError(f"la clave {key!r} no va ahí. Ahí valen: {', '.join(keys)}.")


def _value(table: dict[str, Any], key: str, kind: type, default: object = None) -> Any:
    value = table.get(key, default)
    if value is None:
        raise VerifierError(f"falta «{key}». Añade esa clave.")
    if type(value) is not kind:  # Para isinstance, true sería un entero.
        raise VerifierError(f"«{key}» debe ser {KINDS[kind]}.")
    if isinstance(value, str) and not (value.strip() and value.isprintable()):
        raise VerifierError(f"«{key}» debe ser una línea de texto, sin caracteres de control.")
    return value


def _texts(table: dict[str, Any], key: str) -> list[str]:
    return [_value({f"{key}[]": item}, f"{key}[]", str) for item in _value(table, key, list, [])]


def _limit(table: dict[str, Any], key: str) -> int:
    default, low, high = LIMITS[key]
    value: int = _value(table, key, int, default)
    if not low <= value <= high:
        raise VerifierError(f"«{key}» debe estar entre {low} y {high}.")
    return value
