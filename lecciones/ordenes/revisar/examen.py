"""Revisa un servidor: lo visita con cada protocolo y reúne lo que encuentra."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio

from lecciones.ordenes import vigilante
from lecciones.ordenes.clientes import CLIENTS
from lecciones.ordenes.revisar.causas import explain, review_noise
from lecciones.ordenes.revisar.codigo import review_apps, review_source, review_split
from lecciones.ordenes.revisar.informe import Finding, Level, advice, fact, fault, unchecked
from lecciones.ordenes.revisar.oferta import describe, review_offer, review_tools
from lecciones.ordenes.revisar.remoto import Remote
from lecciones.ordenes.revisar.secretos import Secrets
from lecciones.ordenes.revisar.visita import EndlessList, Visit, visit
from lecciones.ordenes.servidor_ajeno import Program

FIRST_NEW_VERSION = "2026-07-28"
SLOW_SECONDS = 5
# Lo que recibe una aplicación que no se abre desde una terminal. En Windows recibe el PATH entero.
DESKTOP_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
ANY_FOLDER = ""  # Como carpeta de un Program: la que quiera el cliente.

NEEDS_SIGN_IN = unchecked(
    "El servidor responde, y pide iniciar sesión con OAuth: eso lo hace tu asistente.",
    "Para ver lo que ofrece, pon un token de acceso en MCP_TOKEN y revisa su URL.",
)
NEEDS_PATH = advice(
    "Solo arranca con el PATH de tu terminal, y un cliente de escritorio tiene uno más corto.",
    "Llama a cada programa, como node, por su ruta completa, o pon PATH entre sus variables.",
)
OFFERS_NOTHING = fault(
    "No ofrece ninguna herramienta, recurso ni prompt.",
    "Añádeselas antes de arrancarlo. En Python, con @mcp.tool() sobre cada función.",
)


@dataclass(frozen=True)
class Target:
    """Un servidor por revisar, y lo que se sabe del cliente que lo usará."""

    server: Program | Remote
    name: str = ""  # El que tiene en la configuración.
    client_wait: float | None = None  # Los segundos que ese cliente espera a que arranque.
    has_terminal_path: bool = False  # Si ese cliente se abre desde una terminal.


def examine(target: Target, seconds: float, secrets: Secrets) -> list[Finding]:
    """Todo lo que se encuentra. `seconds` es el plazo de cada conexión."""
    if isinstance(target.server, Remote) or target.server.folder != ANY_FOLDER:
        return anyio.run(review, target, seconds, secrets)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        placed = replace(target, server=replace(target.server, folder=folder))
        found = anyio.run(review, placed, seconds, secrets)
        if left := ", ".join(os.listdir(folder)):
            cure = "Cambia con cada cliente, y puede ser de solo lectura: usa una ruta completa."
            found.append(advice(f"Crea {left} en la carpeta desde la que se arranca.", cure))
    return found


async def review(target: Target, seconds: float, secrets: Secrets) -> list[Finding]:
    """Una visita detrás de otra: dos copias a la vez podrían disputarse un archivo o un puerto."""
    old = await visit(target.server, "legacy", seconds)
    if await _wants_sign_in(old, seconds):
        return [NEEDS_SIGN_IN]
    found = review_noise(old, secrets)
    if old.closed() or old.timed_out() or isinstance(old.error, EndlessList):
        return [*found, explain(old, secrets)]  # Con el otro protocolo pasaría lo mismo.

    new, needs_path = await _visit_as_new_client(target, seconds)
    if needs_path:
        found.append(NEEDS_PATH)
    if old.error:
        found.append(_when_old_fails(old, new, secrets))
    elif new.error:
        found.append(await _when_only_new_fails(new, seconds, secrets))
    elif new.version < FIRST_NEW_VERSION:
        found.append(
            advice("Solo habla el protocolo anterior.", "Hoy basta, pero actualiza su SDK.")
        )

    if good := [each for each in (old, new) if not each.error]:
        found += _review_start(target, min(each.start_seconds for each in good))
        found += _review_lists(target, good, secrets)
    return found


async def _wants_sign_in(first: Visit, seconds: float) -> bool:
    with anyio.move_on_after(seconds):
        return isinstance(first.server, Remote) and await first.server.wants_sign_in()
    return False


async def _visit_as_new_client(target: Target, seconds: float) -> tuple[Visit, bool]:
    """La segunda visita, y si hizo falta el PATH de la terminal: primero se prueba sin él."""
    server = target.server
    keeps_path = target.has_terminal_path or sys.platform == "win32"
    if isinstance(server, Remote) or keeps_path or "PATH" in server.env:
        return await visit(server, "auto", seconds), False
    as_desktop = replace(server, env=server.env | {"PATH": DESKTOP_PATH})
    without_path = await visit(as_desktop, "auto", seconds)
    if not without_path.error:
        return without_path, False
    with_path = await visit(server, "auto", seconds)
    return with_path, not with_path.error


def _when_old_fails(old: Visit, new: Visit, secrets: Secrets) -> Finding:
    if not old.version and not new.error and new.version >= FIRST_NEW_VERSION:
        return advice("Solo habla el protocolo nuevo.", "Muchos clientes aún usan el anterior.")
    return explain(old, secrets)


async def _when_only_new_fails(new: Visit, seconds: float, secrets: Secrets) -> Finding:
    """Que no entienda el protocolo nuevo se tolera. Que solo sepa arrancar una vez, no."""
    problem = explain(new, secrets)
    if new.closed() and (await visit(new.server, "legacy", seconds)).closed():
        return problem._replace(cause=f"Tras el primer arranque: {problem.cause}")
    cause = f"Con un cliente del protocolo nuevo: {problem.cause}"
    return problem._replace(cause=cause, level=Level.FAULT if new.version else Level.ADVICE)


def _review_start(target: Target, seconds: float) -> Iterator[Finding]:
    """Un cliente que se cansa de esperar sigue adelante sin ese servidor."""
    cause = f"Es lento: tarda {seconds:.1f} s en arrancar."
    cure = "Deja el trabajo pesado para la primera llamada. En Codex, pon required = true."
    if target.client_wait is not None and seconds > target.client_wait:
        yield fault(f"{cause} Este cliente solo espera {target.client_wait:g} s.", cure)
    elif seconds > SLOW_SECONDS:
        impatient = [
            f"{client.title} ({client.start_seconds} s)"
            for client in CLIENTS.values()
            if client.start_seconds and client.start_seconds < seconds
        ]
        yield advice(f"{cause} No espera tanto: {', '.join(impatient)}.", cure)


def _review_lists(target: Target, good: list[Visit], secrets: Secrets) -> Iterator[Finding]:
    offer = good[0].offer
    yield fact(f"Protocolos: {', '.join(sorted({each.version for each in good}))}")
    yield from describe(offer)
    lost = list(_lost_tools(target.server, {tool.name for tool in offer["tools"]}))
    yield from lost
    if not lost and not any(offer.values()):
        yield OFFERS_NOTHING
    yield from review_offer(offer, secrets.hide(good[0].noted(vigilante.STDERR)))
    yield from review_tools(offer["tools"], good[-1].offer["tools"], target.name)


def _lost_tools(server: Program | Remote, offered: set[str]) -> Iterator[Finding]:
    """Lo que se ve en el código, si la orden nombra un archivo de Python."""
    if isinstance(server, Remote):
        return
    files = [Path(server.folder, word) for word in server.argv if word.lower().endswith(".py")]
    if files and os.path.isfile(files[0]):
        yield from review_source(files[0])
        yield from review_split(files[0], offered)
        yield from review_apps(files[0], offered)
