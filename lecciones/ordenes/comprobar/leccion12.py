"""Los pasos de la lección 12. El docstring de cada uno es la línea que se muestra."""

import re
import shutil
import subprocess
from pathlib import Path

from lecciones.ordenes.comprobar.charla import answer, ask, defined, load, refusal, tool
from lecciones.ordenes.comprobar.programa import expect_path, stdio_server
from lecciones.ordenes.comprobar.trabajo import Failure, Pending, Step, Work, ensure, expect

TEXT = "[[c|otra]], [[b]] y [[c#Parte]]"
MESSAGES = ("ui/initialize", "ui/notifications/initialized", "ui/notifications/tool-result")


def _has_notes(folder: Path) -> bool:
    return any(folder.glob("*.md"))


def links(work: Work) -> None:
    """Paso 1: ver_nota da el texto y los enlaces, y explica un error"""
    hint = 'Escribe NOTAS = Path(__file__).resolve().parent / "notas".'
    expect_path(work, "mi_mapa", "NOTAS", "la carpeta de tus notas", _has_notes, hint)
    module = load(work, "mi_mapa")
    module.NOTAS = work.notes({"a.md": TEXT.encode()})
    if hasattr(module, "apps") and not ask(work, defined(module, "mcp"), "list_tools").tools:
        hint = "Crea el servidor al final, y con extensions=[apps]."
        raise Failure("que el servidor ofreciera ver_nota", "no ofrece nada", hint)
    got = answer(work, defined(module, "mcp"), "ver_nota", {"nombre": "a.md"})
    if isinstance(got, dict):
        got.pop("entrantes", None)  # Lo añade el ejercicio.
    hint = "Anota lo que devuelve, copia el patrón, añade .md a cada enlace y no repitas ninguno."
    expect("la respuesta", got, {"texto": TEXT, "enlaces": ["b.md", "c.md"]}, hint)
    refusal(work, module.mcp, "ver_nota", {"nombre": "b.md"}, "Captura NotesError.")


def _page(work: Work) -> str:
    """La página, pedida como la pide un anfitrión: por la dirección que da la herramienta."""
    module = load(work, "mi_mapa")
    defined(module, "PAGE")
    uri = (tool(work, module.mcp, "ver_nota").meta or {}).get("ui", {}).get("resourceUri")
    expect("su página", uri, defined(module, "URI"), "Decórala con @apps.tool(resource_uri=URI).")
    return str(ask(work, module.mcp, "read_resource", uri).contents[0].text)


def greeting(work: Work) -> None:
    """Paso 2: ver_nota tiene una página, con el saludo al anfitrión y sin innerHTML"""
    page = _page(work)
    for message in MESSAGES:
        if message not in page:
            hint = "Sin ese mensaje, la página se queda en «Cargando…». Revisa cómo se escribe."
            raise Failure(f"{message} en la página", "no está", hint)
    if "innerHTML" in page:
        hint = "Usa textContent: con innerHTML, una nota podría ejecutar código en tu página."
        raise Failure("que el texto de una nota siguiera siendo texto", "innerHTML", hint)


def elements(work: Work) -> None:
    """Paso 2: la página tiene todos los elementos que busca su JavaScript"""
    page = _page(work)
    present = re.findall(r"""<\w[^<>]*\bid=["']?([\w-]+)""", page)
    for name in re.findall(r"""getElementById\(\s*["']([^"']*)""", page):
        hint = "El nombre de getElementById tiene que ser igual que el id de su etiqueta."
        ensure(name in present, f'un elemento con id="{name}"', f"solo hay {present}", hint)


def syntax(work: Work) -> str | None:
    """Paso 2: el JavaScript de la página está bien escrito"""
    page = _page(work)
    script = re.search(r"<script[^>]*>(.*?)</script>", page, re.DOTALL)
    if script is None:
        raise Failure("<script> y </script> en la página", "falta alguno", "Revisa los dos.")
    node = shutil.which("node")
    if node is None:
        return "sin Node.js no se puede revisar. Si la página no carga, busca el error con F12"
    file = work.scratch / "pagina.js"
    file.write_text(script[1], encoding="utf-8")
    # Con --check, Node lee el código sin ejecutarlo.
    result = subprocess.run([node, "--check", file], capture_output=True, encoding="utf-8")
    if cause := re.search("SyntaxError.*", result.stderr):
        line = result.stderr.splitlines()[1].strip() or "el final del script"
        hint = "Falta o sobra una llave, un paréntesis o unas comillas, ahí o un poco antes."
        raise Failure("un JavaScript sin errores", f"{cause[0]}, en: {line}", hint)
    return None


def calling(work: Work) -> None:
    """Paso 4: la página lleva una llamada a ver_nota"""
    page = _page(work)
    if "tools/call" not in page:
        raise Pending("tools/call en la página", "todavía no está", "Envíalo desde onclick.")
    if "ver_nota" not in page:
        raise Failure("una llamada a ver_nota", "otro nombre", 'En params va name: "ver_nota".')


def starts(work: Work) -> None:
    """Paso 4: python mi_mapa.py arranca el servidor por stdio"""
    stdio_server(work, "mi_mapa.py")


STEPS: list[Step] = [links, greeting, elements, syntax, calling, starts]
