"""La política: lo que el operador permite. Ni el agente ni el repositorio pueden ampliarla."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from lecciones.verificador.errores import VerifierError
from lecciones.verificador.valores import Table, check_keys, line_of, lines_of, read_table, value_of

VERSION = 1
# Cada límite, con su valor por omisión, su mínimo y su máximo.
LIMITS = {
    "tiempo_maximo": (900, 1, 86_400),
    "memoria_mib": (4096, 64, 1_048_576),
    "salida_kib": (256, 1, 16_384),
}
KEYS = (
    "version",
    "repos",
    "evidencias",
    "principal",
    "protegidos",
    *LIMITS,
    "lectura",
    "entorno",
    "comandos",
)
COMMAND_KEYS = ("orden", "red", "obligatorio", "repos")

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
    sources: tuple[str, ...] = ()  # Sus repositorios. Si no tiene ninguno, es de todos.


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
    main_branch: str | None
    protected: tuple[str, ...]

    @property
    def sources(self) -> list[str]:
        """La ruta real o la URL de cada repositorio."""
        return list(dict.fromkeys(self.repos.values()))

    @property
    def local_repos(self) -> list[Path]:
        """Los repositorios que están en esta máquina."""
        return [Path(source) for source in self.sources if not URL.fullmatch(source)]

    def repo(self, name: str) -> str:
        """Devuelve el repositorio de la política: a git nunca le llega el texto del agente."""
        # Se compara sin tocar el disco: en Windows, resolver una ruta de red ya es conectarse.
        as_path = _spelling(name) if name and name.isprintable() else ""
        if source := self.repos.get(as_path) or self.repos.get(name):
            return source
        allowed = ", ".join(self.sources)
        raise VerifierError(f"La política no permite el repositorio {name[:200]!r}. Usa: {allowed}")

    def commands_for(self, source: str) -> list[Command]:
        """Los comandos de un repositorio, en el orden de la política."""
        return [each for each in self.commands if source in each.sources or not each.sources]

    def select(self, source: str, texts: list[str]) -> list[Command]:
        """Devuelve los comandos pedidos, que deben ser los de la política letra por letra."""
        known = {command.text: command for command in self.commands_for(source)}
        choices = f"Elige entre: {', '.join(map(repr, known))}."
        for text in texts:
            if text not in known:
                raise VerifierError(f"La política no permite el comando {text[:200]!r}. {choices}")
        if not texts or len(set(texts)) < len(texts):
            raise VerifierError(f"Pide al menos un comando, y cada uno una sola vez. {choices}")
        return [known[text] for text in texts]


def load_policy(path: Path) -> Policy:
    """Lee una política, o falla con una línea que dice qué corregir."""
    try:
        policy = _parse(read_table(path), path.absolute().parent)
        for source in policy.sources:
            _check_commands(source, policy.commands_for(source))
    except VerifierError as error:
        raise VerifierError(f"Política {path}: {error}") from None
    return policy


def _parse(data: Table, folder: Path) -> Policy:
    if value_of(data, "version", int, VERSION) != VERSION:
        raise VerifierError(f"este programa solo entiende version = {VERSION}. Actualízalo.")
    check_keys(data, KEYS)
    tables = data.get("comandos", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise VerifierError("escribe cada comando en su tabla [[comandos]], con doble corchete.")
    repos = _repos(lines_of(data, "repos"), folder)
    return Policy(
        repos=repos,
        evidence_dir=_path(line_of(data, "evidencias"), folder),
        commands=tuple(_command(table, repos) for table in tables),
        max_seconds=_limit(data, "tiempo_maximo"),
        memory_mib=_limit(data, "memoria_mib"),
        output_kib=_limit(data, "salida_kib"),
        readable=tuple(_path(text, folder) for text in lines_of(data, "lectura")),
        env=_env(data.get("entorno", {})),
        main_branch=line_of(data, "principal") if "principal" in data else None,
        protected=tuple(lines_of(data, "protegidos")),
    )


def _check_commands(source: str, commands: list[Command]) -> None:
    if not any(command.required for command in commands):
        raise VerifierError(
            f"sin un comando obligatorio se aprobaría todo en {source}. Añade un [[comandos]]."
        )
    if len({command.text for command in commands}) < len(commands):
        raise VerifierError(f"hay una orden repetida para {source}. Deja una sola.")


def _command(table: Table, repos: dict[str, str]) -> Command:
    check_keys(table, COMMAND_KEYS)
    text = line_of(table, "orden")
    names = lines_of(table, "repos")
    if "repos" in table and not (names and set(names) <= repos.keys()):
        raise VerifierError(
            f"en «repos» de {text!r}, copia uno o más nombres de la lista «repos» del principio."
        )
    return Command(
        text=text,
        argv=_words(text),
        network=value_of(table, "red", bool, False),
        required=value_of(table, "obligatorio", bool, True),
        sources=tuple(repos[name] for name in names),
    )


def _words(text: str) -> tuple[str, ...]:
    if SHELL_OPERATOR.search(QUOTED.sub("_", text)):
        raise VerifierError(f"no hay shell que entienda {text!r}. Usa un comando por programa.")
    words = shlex.shlex(text, posix=True)
    words.whitespace_split = True
    words.commenters = ""
    words.escape = ""  # La barra invertida es parte de una ruta de Windows.
    try:
        return tuple(words)
    except ValueError:
        raise VerifierError(f"falta cerrar unas comillas en {text!r}.") from None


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


def _env(table: object) -> dict[str, str]:
    if not isinstance(table, dict):
        raise VerifierError('«entorno» debe ser una tabla con líneas NOMBRE = "valor".')
    for name in table:
        if not name.isidentifier():
            raise VerifierError(f"la variable {name!r} no vale. Usa letras, cifras y «_».")
        if "\0" in value_of(table, name, str):
            raise VerifierError(f"«{name}» lleva un carácter nulo. Bórralo.")
    return table


def _spelling(path: str | Path) -> str:
    return os.path.normcase(os.path.abspath(path))


def _path(text: str, folder: Path) -> Path:
    path = os.path.realpath(folder / os.path.expanduser(text))
    if not path.isprintable():  # Un nombre que no es UTF-8 tumbaría el servidor al enviarlo.
        raise VerifierError(f"la ruta {path!r} tiene caracteres ilegibles. Renómbrala.")
    return Path(path)


def _limit(table: Table, key: str) -> int:
    default, low, high = LIMITS[key]
    value: int = value_of(table, key, int, default)
    if not low <= value <= high:
        raise VerifierError(f"«{key}» debe estar entre {low} y {high}.")
    return value
