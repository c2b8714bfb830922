"""Encuentra la entrada de cada servidor en una configuración, y revisa su forma."""

import difflib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lecciones.ordenes.clientes import CLIENTS, Client, servers_path, value_at
from lecciones.ordenes.revisar.archivo import SOME_CLIENT, ConfigFile
from lecciones.ordenes.revisar.informe import Finding, advice, fault

# Las claves que usa algún cliente, para reconocer las que se han copiado de otro.
SERVERS_KEYS = sorted({client.servers_at[0][0] for client in CLIENTS.values()})
URL_KEYS = ("url", "httpUrl", "serverUrl")
ENV_KEYS = ("env", "environment")
HEADERS_KEYS = ("headers", "http_headers")
NEED_A_TYPE = ("claude-code", "opencode")  # Los demás lo deducen de "command" o de "url".


@dataclass(frozen=True)
class Entry:
    """Lo que una configuración dice de un servidor."""

    file: ConfigFile
    keys: tuple[str, ...]  # Las que llevan hasta ella. La última es su nombre.
    fields: dict[str, Any]

    @property
    def name(self) -> str:
        """El nombre que le ha puesto la persona."""
        return self.keys[-1]

    @property
    def client(self) -> Client:
        """El cliente que la lee."""
        return self.file.client

    def is_disabled(self) -> bool:
        """Si el cliente la tiene apagada."""
        return self.fields.get("disabled") is True or self.fields.get("enabled") is False

    def url_key(self) -> str | None:
        """La clave que lleva su URL, si es un servidor HTTP."""
        if "command" in self.fields:
            return None
        return next((key for key in URL_KEYS if key in self.fields), None)

    def argv(self) -> list[str]:
        """El programa y sus argumentos, tal como están escritos."""
        if self.client.command_is_list:
            return list(self.fields["command"])
        return [self.fields["command"], *self.fields.get("args", [])]

    def where(self, *keys: str) -> str:
        """El principio de una frase sobre ella, o sobre una de sus claves."""
        return f"Línea {self.file.line_of(*self.keys, *keys)}, en {self.name}:"


def find_entries(file: ConfigFile) -> list[Entry]:
    """Las entradas que lee el cliente. La que no es un objeto queda vacía."""
    paths = [servers_path(file.client, file.settings)]
    if file.client.name == "claude-code":  # `claude mcp add` guarda aquí las de cada proyecto.
        paths.append(("projects", Path.cwd().as_posix(), "mcpServers"))
    entries = []
    for path in paths:
        servers = value_at(file.settings, path)
        if not isinstance(servers, dict):
            continue
        for name, fields in servers.items():
            entries.append(Entry(file, (*path, name), fields if isinstance(fields, dict) else {}))
    return entries


def misplaced_servers(file: ConfigFile) -> Iterator[Finding]:
    """Los servidores que están en el archivo, pero no donde los busca el cliente."""
    right = servers_path(file.client, file.settings)[0]
    for key, value in file.settings.items():
        if key == right and not isinstance(value, dict):
            cause = f'Línea {file.line_of(key)}: "{key}" no es un objeto.'
            yield fault(cause, 'Escríbelo así: {"NOMBRE": {"command": ...}}.')
        elif key != right and _holds_servers(key, value):
            cause = f'Línea {file.line_of(key)}: {file.client.title} no lee "{key}".'
            yield fault(cause, f'Pon cada servidor, con su nombre, dentro de "{right}".')


def _holds_servers(key: str, value: object) -> bool:
    """Si es un servidor suelto, o varios bajo una clave de otro cliente o mal escrita."""
    if not isinstance(value, dict):
        return False
    if difflib.get_close_matches(key, SERVERS_KEYS, cutoff=0.75):
        inner = [each for each in value.values() if isinstance(each, dict)]
        return any(each.keys() & {"command", *URL_KEYS} for each in inner)
    return {"command", "args"} <= value.keys()


def review_shape(entry: Entry) -> list[Finding]:
    """Lo que se ve de una entrada sin arrancar nada."""
    if url_key := entry.url_key():
        return [*_review_url(entry, url_key), *_review_keys(entry)]
    if "command" in entry.fields:
        return [*_review_command(entry), *_review_env(entry), *_review_keys(entry)]
    if entry.name in SERVERS_KEYS:
        cure = "Quita ese nivel: cada servidor va directamente dentro del primero."
        return [fault(f"{entry.where()} hay una lista de servidores dentro de otra.", cure)]
    cure = 'Una entrada es un objeto con "command", que dice qué programa arrancar, o con una URL.'
    return [fault(f'{entry.where()} falta "command".', cure)]


def _review_url(entry: Entry, key: str) -> Iterator[Finding]:
    client = entry.client
    if not client.url_keys:
        cause = f'{entry.where(key)} {client.title} no admite "{key}" en este archivo.'
        yield fault(cause, "Añádelo en Ajustes > Conectores, o arranca el servidor por stdio.")
        return
    if key not in client.url_keys and client is not SOME_CLIENT:
        cause = f'{entry.where(key)} {client.title} no lee "{key}".'
        yield fault(cause, f'Cámbialo por "{client.url_keys[0]}".')
    url = entry.fields[key]
    if not isinstance(url, str) or not re.match(r"(?i)https?://|[${]", url):
        yield fault(f"{entry.where(key)} eso no es una URL.", "Empieza por https:// o http://.")
    if client.name in NEED_A_TYPE and entry.fields.get("type") in (None, "stdio", "local"):
        cause = f"{entry.where(key)} {client.title} necesita saber que es un servidor HTTP."
        yield fault(cause, f'Pon "type": "{client.http_type}".')
    yield from _review_texts(entry, client.headers_key)


def _review_command(entry: Entry) -> Iterator[Finding]:
    command = entry.fields["command"]
    where = entry.where("command")
    if entry.client.command_is_list and not (command and _is_list_of_texts(command)):
        cure = 'Escríbelo así: ["programa", "argumento"].'
        yield fault(f'{where} "command" tiene que ser una lista de textos.', cure)
    elif not entry.client.command_is_list and not (command and isinstance(command, str)):
        cure = 'Pon ahí solo el programa, y lo demás en "args".'
        yield fault(f'{where} "command" tiene que ser un texto.', cure)
    elif not _is_list_of_texts(entry.fields.get("args", [])):
        cure = 'Escríbelo así, con comillas también en los números: ["--puerto", "8000"].'
        yield fault(f'{entry.where("args")} "args" tiene que ser una lista de textos.', cure)
    else:
        yield from _review_words(entry)
    if entry.client.name == "opencode" and entry.fields.get("type") != entry.client.stdio_type:
        yield fault(f"{where} falta su tipo.", f'Pon "type": "{entry.client.stdio_type}".')


def _review_words(entry: Entry) -> Iterator[Finding]:
    argv = entry.argv()
    where = entry.where("command")
    if _is_a_command_line(argv[0]):
        cure = 'Deja solo el programa, sin comillas dentro, y pon cada argumento aparte en "args".'
        if entry.client.command_is_list:
            cure = "Pon el programa y cada argumento en un elemento distinto de la lista."
        yield fault(f'{where} "command" lleva una orden entera.', cure)
    if any(re.match(r"[A-Za-z]:.*[\b\f\n\r\t]", word) for word in argv):
        cause = f"{where} en una ruta, algo como \\n o \\t se lee como un carácter especial."
        yield fault(cause, "En una ruta de Windows, escribe \\\\ o / entre las carpetas.")


def _is_a_command_line(program: str) -> bool:
    """Una ruta también puede llevar espacios, como la de «Program Files»."""
    first, space, rest = program.strip().partition(" ")
    if not space or os.path.exists(program):
        return False
    is_bare_name = not re.search(r"[/\\$]", first)
    return is_bare_name or os.path.isfile(first) or bool(re.search(r'(^| )["/-]|:[/\\]', rest))


def _review_env(entry: Entry) -> Iterator[Finding]:
    client = entry.client
    yield from _review_texts(entry, client.env_key)
    for name in client.refused_env:
        if value_at(entry.fields, (client.env_key, name)) is not None:
            cause = f"{entry.where(name)} {client.title} no arranca un servidor que lleve {name}."
            yield fault(cause, "Quita esa variable, e instala en su entorno lo que necesite.")


def _review_texts(entry: Entry, key: str) -> Iterator[Finding]:
    """Las variables y las cabeceras son pares de textos."""
    pairs = entry.fields.get(key, {})
    if not isinstance(pairs, dict):
        cure = 'Escríbelo así: {"NOMBRE": "valor"}.'
        yield fault(f'{entry.where(key)} "{key}" tiene que ser un objeto.', cure)
        return
    for name, value in pairs.items():
        if not isinstance(value, str) and entry.client.name != "vscode":  # Ese admite números.
            cause = f"{entry.where(name)} el valor de {name} no es un texto."
            yield fault(cause, "Ponlo entre comillas.")


def _review_keys(entry: Entry) -> Iterator[Finding]:
    """Una clave mal escrita, o la de otro cliente, se ignora sin avisar."""
    client = entry.client
    meant = dict.fromkeys(ENV_KEYS, client.env_key) | dict.fromkeys(
        HEADERS_KEYS, client.headers_key
    )
    meant |= dict.fromkeys(("args", "arguments"), "command" if client.command_is_list else "args")
    for key in entry.fields:
        similar = difflib.get_close_matches(key.lower(), meant, n=1, cutoff=0.85)
        if similar and key != meant[similar[0]] and key != "env_http_headers":
            cause = f'{entry.where(key)} {client.title} no lee "{key}".'
            yield advice(cause, f'Pon su contenido en "{meant[similar[0]]}".')


def _is_list_of_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
