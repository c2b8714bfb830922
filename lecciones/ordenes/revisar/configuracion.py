"""Revisa la configuración de un cliente: el archivo y, si das permiso, cada servidor."""

import re
import shlex
import sys
from pathlib import Path

from lecciones.ordenes.clientes import Client
from lecciones.ordenes.revisar import archivo
from lecciones.ordenes.revisar.arranque import Launch
from lecciones.ordenes.revisar.entradas import (
    ENV_KEYS,
    HEADERS_KEYS,
    Entry,
    find_entries,
    misplaced_servers,
    review_shape,
)
from lecciones.ordenes.revisar.examen import examine
from lecciones.ordenes.revisar.informe import (
    Finding,
    Level,
    fact,
    has_fault,
    printable,
    say,
    show,
    unchecked,
)
from lecciones.ordenes.revisar.remoto import Remote
from lecciones.ordenes.revisar.secretos import Secrets

YES = ("s", "si", "sí", "y", "yes")
NO_SERVERS = unchecked("No hay ningún servidor activo.", "Añade uno con config ... --instalar.")
NOT_STARTED = unchecked(
    "Solo se ha revisado el archivo: no se ha arrancado ni contactado ningún servidor.",
    "Si te fías de los de esa lista, repite la orden con --arrancar.",
)


def review_files(
    paths: list[Path], client: Client | None, seconds: float, may_start: bool
) -> list[Finding]:
    """Va mostrando lo que encuentra, y al final lo devuelve todo."""
    secrets = Secrets()
    found: list[Finding] = []
    launches: list[Launch] = []
    for path in paths:
        in_file, ready = _review_file(path, client, secrets)
        show(in_file, secrets)
        found += in_file
        launches += ready

    if not launches:
        if any(each.level in (Level.FAULT, Level.UNCHECKED) for each in found):
            return found
        show([NO_SERVERS], secrets)
        return [*found, NO_SERVERS]

    _announce(launches, secrets)
    if not may_start and not _person_agrees():
        show([NOT_STARTED], secrets)
        return [*found, NOT_STARTED]

    for launch in launches:
        say(f"== {launch.entry.name}")
        in_server = examine(launch.target, seconds, secrets)
        show(in_server, secrets)
        found += in_server
    return found


def _review_file(
    path: Path, client: Client | None, secrets: Secrets
) -> tuple[list[Finding], list[Launch]]:
    """Lo que se ve en un archivo, y los servidores que se pueden arrancar."""
    say(f"Archivo: {path}")
    try:
        file = archivo.read(path, client)
    except archivo.Unreadable as error:
        return [error.finding], []
    if file.client is archivo.SOME_CLIENT:
        say("No se sabe de qué cliente es. Para aplicar las reglas de uno, añade --cliente NOMBRE.")
    else:
        say(f"Cliente: {file.client.title}")

    found = [*archivo.repeated_keys(file), *misplaced_servers(file)]
    ready = []
    for entry in find_entries(file):
        _note_secrets(entry, secrets)
        if entry.is_disabled():
            found.append(fact(f"{entry.name} está desactivado, y no se revisa."))
            continue
        shape = review_shape(entry)
        found += shape
        if has_fault(shape):
            continue
        launch = Launch(entry, secrets)
        found += launch.findings
        if all(each.level is Level.ADVICE for each in launch.findings):
            ready.append(launch)
    return found, ready


def _note_secrets(entry: Entry, secrets: Secrets) -> None:
    """También los de una entrada que no se arranca: otra puede llevar la misma clave."""
    for key in (*ENV_KEYS, *HEADERS_KEYS):
        pairs = entry.fields.get(key)
        if isinstance(pairs, dict):
            for name, value in pairs.items():
                secrets.add(name, str(value))


def _announce(launches: list[Launch], secrets: Secrets) -> None:
    """El archivo puede ser de un desconocido, así que aquí no se recorta nada."""
    say("Para revisar sus servidores hay que hacer esto, con tus permisos:")
    for launch in launches:
        print(printable(f"  {launch.entry.name}: {secrets.hide_long(_action(launch))}"))
        for detail in _details(launch):
            print(printable(f"      {detail}"))


def _action(launch: Launch) -> str:
    """Tal como está escrita, sin sustituir las variables."""
    if url_key := launch.entry.url_key():
        # La contraseña y lo que sigue a «?» pueden ser claves, y no cambian con quién se habla.
        url = re.sub(r"\?.*", "?...", launch.entry.fields[url_key])
        return f"conectar con {re.sub('//[^/#]*@', '//...@', url, count=1)}"
    return f"ejecutar {shlex.join(launch.entry.argv())}"


def _details(launch: Launch) -> list[str]:
    server = launch.target.server
    details = []
    if isinstance(server, Remote) and server.headers:
        details.append(f"con las cabeceras {', '.join(server.headers)}")
    if not isinstance(server, Remote) and server.env:
        details.append(f"con las variables {', '.join(server.env)}")
    if not isinstance(server, Remote) and server.folder:
        details.append(f"en la carpeta {launch.secrets.hide_long(str(server.folder))}")
    if launch.borrowed:
        details.append(f"y darle, de tu terminal, {', '.join(sorted(launch.borrowed))}")
    return details


def _person_agrees() -> bool:
    """Sin una terminal no hay a quién preguntar, y un «sí» que llegue por una tubería no vale."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        return False
    try:
        return input("¿Lo hago? [s/N] ").strip().lower() in YES
    except EOFError:
        return False
