"""Explica por qué no se pudo terminar una visita. Solo da un remedio cuando sabe la causa."""

import re

import httpx2
from mcp.client.oauth import OAuthError
from pydantic import ValidationError

from lecciones.comun.rechazos import REFUSALS
from lecciones.ordenes import vigilante
from lecciones.ordenes.revisar.informe import Finding, fault
from lecciones.ordenes.revisar.remoto import Remote
from lecciones.ordenes.revisar.secretos import Secrets
from lecciones.ordenes.revisar.visita import MAX_NOISY_LINES, EndlessList, Visit
from lecciones.ordenes.servidor_ajeno import Program, first_match, known_cure, last_words

TOO_MUCH = f"más de {vigilante.MAX_MEGABYTES} MB"
ONE_A_LINE = "Cada mensaje es un JSON en una sola línea, y termina con un salto de línea."
WRONG_URL = "Usa su URL definitiva de Streamable HTTP, que suele terminar en /mcp."
IF_SLOW = "Si solo es lento, repite con revisar --espera 60 ... Si no, mira si llega a atender."
UNKNOWN = "revisar no conoce la causa. Ejecútalo a mano para ver el error entero."
# Lo que echa de menos un programa cuando no lo arrancas tú desde tu terminal.
MISSING = {
    "command not found|: not found$|env: .*no such file": (
        "No encuentra ese programa en su PATH. Instálalo, o usa su ruta completa."
    ),
    "filenotfounderror|enoent|no such file|unable to open database": (
        "Un cliente arranca el servidor en otra carpeta: usa rutas completas, y mira si existen."
    ),
    "keyerror: '[a-z0-9_]+'|environment variable|variable de entorno": (
        "Si le falta una variable, un cliente no le pasa las de tu terminal. Ponla en su "
        "configuración y, para probar un servidor suelto, usa --env NOMBRE."
    ),
}
# Una traza en la que quien no encuentra un módulo es un paquete ya instalado.
FROM_INSTALLED = r'site-packages[^\n]*", line [^\n]*\n(?:    [^\n]*\n)*ModuleNotFoundError'
ONLY_INCLUDE = "Si es un archivo de tu paquete, añádelo a only-include, en pyproject.toml."


def explain(visit: Visit, secrets: Secrets) -> Finding:
    """El fallo de una visita que terminó con un error."""
    if isinstance(visit.error, EndlessList):
        cause = f"La lista {list(visit.offer)[-1]} no termina: {visit.error}."
        return fault(cause, "Cada página lleva un nextCursor distinto, y la última, ninguno.")
    if isinstance(visit.server, Remote):
        return _explain_remote(visit, visit.server, secrets)
    return _seen_by_the_watcher(visit, visit.server, secrets) or _explain_program(visit, secrets)


def review_noise(visit: Visit, secrets: Secrets) -> list[Finding]:
    """Un fallo si escribió en stdout algo que no es un mensaje, aunque fuera al cerrarse."""
    late_lines = secrets.hide(visit.noted(vigilante.LATE)).splitlines()
    noise = [secrets.hide(line) for line in visit.noise[:1]]
    if not visit.error:  # Un print sin flush espera en un búfer, y sale al final.
        noise += [line for line in late_lines if line.strip() and "jsonrpc" not in line]
    if not noise:
        return []
    cure = "Escribe en stderr: print(..., file=sys.stderr), o console.error en Node."
    return [fault("Envía texto que no es del protocolo.", cure, repr(noise[0]))]


def _stage(visit: Visit) -> str:
    return f"al pedirle la lista {list(visit.offer)[-1]}" if visit.offer else "al conectar"


def _error_text(visit: Visit, secrets: Secrets) -> str:
    if isinstance(visit.error, ValidationError):  # Su texto cita trozos de valores, sin tapar.
        problems = [f"{each['loc']}: {each['msg']}" for each in visit.error.errors()]
        return secrets.hide("\n".join(problems))
    return secrets.hide(str(visit.error))


def _seen_by_the_watcher(visit: Visit, program: Program, secrets: Secrets) -> Finding | None:
    if reason := program.noted(vigilante.NOT_STARTED):
        cure = "Mira si existe y tiene permiso de ejecución. Si es un guion, mira su línea #!."
        return fault("El programa no se puede ejecutar.", cure, secrets.hide(reason))
    if stream := program.noted(vigilante.ENDLESS_LINE):
        return fault(f"Escribe en {stream} una línea que no termina, de {TOO_MUCH}.", ONE_A_LINE)
    if stream := program.noted(vigilante.FLOOD):
        return fault(f"Escribe sin parar en {stream}: {TOO_MUCH}.", "Busca un bucle que no acaba.")
    if len(visit.noise) >= MAX_NOISY_LINES:
        return fault("Escribe sin parar en stdout.", "Busca un bucle que no acaba.")
    if not visit.timed_out():
        return None
    if "jsonrpc" in program.noted(vigilante.LATE):
        cause = "Su respuesta solo sale cuando se cierra la conexión, y un cliente no la verá."
        cure = "Vacía stdout después de cada mensaje. En Python, print(..., flush=True)."
        return fault(cause, cure)
    if program.notes.get(vigilante.UNFINISHED, [b""])[-1]:
        return fault("Empieza una línea en stdout y no la termina.", ONE_A_LINE)
    return None


def _explain_program(visit: Visit, secrets: Secrets) -> Finding:
    # Se tapa antes de recortar: de un secreto partido por la mitad quedaría un trozo a la vista.
    stderr = secrets.hide(visit.noted(vigilante.STDERR))
    words = last_words(stderr)
    if visit.timed_out():
        return fault(f"Se agota el plazo {_stage(visit)}.", known_cure(words) or IF_SLOW, words)
    if visit.closed():
        return fault(f"El programa termina {_stage(visit)}.", _cure_for_exit(stderr), words)
    words = f"{_error_text(visit, secrets)}\n{words}"
    cure = known_cure(words) or "Corrige ese error del servidor."
    return fault(f"Da un error {_stage(visit)}.", cure, words)


def _cure_for_exit(stderr: str) -> str:
    words = last_words(stderr)
    if not words:
        return "No dice por qué. Mira si llega a arrancar el servidor: en Python, con mcp.run()."
    cure = known_cure(words) or first_match(MISSING, words) or UNKNOWN
    if "SDK" not in cure and re.search(FROM_INSTALLED, stderr[-2000:].replace("\r", "")):
        return f"{cure} {ONLY_INCLUDE}"
    return cure


def _explain_remote(visit: Visit, server: Remote, secrets: Secrets) -> Finding:
    stage = _stage(visit)
    words = _error_text(visit, secrets)
    status = server.response.status_code if server.response else 0
    if server.flooded:
        return fault(f"Envía una respuesta que no termina, de {TOO_MUCH}.", "Mira su registro.")
    if visit.timed_out():
        return fault(f"Se agota el plazo {stage}.", IF_SLOW)
    if status >= 300:
        return fault(f"Responde con HTTP {status} {stage}.", _cure_for(status, server), words)
    if not status or isinstance(visit.error, httpx2.TransportError | OAuthError):
        cure = "Arráncalo, y revisa la URL, el certificado y el proxy. Un token exige https."
        return fault("No hay conexión con el servidor.", cure, words)
    cure = "Corrige ese error del servidor." if visit.version else WRONG_URL
    return fault(f"Da un error {stage}.", known_cure(words) or cure, words)


def _cure_for(status: int, server: Remote) -> str:
    if status in (401, 403) and server.headers:
        return "El servidor no acepta sus cabeceras. Revisa el token que llevan."
    if status in (401, 403):
        return f"{REFUSALS[401]} En la configuración de un cliente, va en una cabecera."
    if status in REFUSALS:
        return REFUSALS[status]
    return WRONG_URL if status < 429 else "Mira su registro."
