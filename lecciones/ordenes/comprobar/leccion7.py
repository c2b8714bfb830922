"""Los pasos de la lección 7. El docstring de cada uno es la línea que se muestra."""

from pathlib import Path
from typing import Any

from mcp import MCPError
from mcp.types import ElicitResult

from lecciones.ordenes.comprobar.charla import answer, call, defined, load, refusal, tool
from lecciones.ordenes.comprobar.programa import expect_path, stdio_server
from lecciones.ordenes.comprobar.trabajo import Failure, Pending, Step, Work, ensure, expect

TOOL = "crear_nota"
NOTE = {"titulo": "Plan", "texto": "Regar el año que viene."}
SAVED = {"Plan.md": NOTE["texto"].encode()}


class Person:
    """Marca o no la casilla de cada pregunta, y recuerda lo que se le mostró."""

    def __init__(self, yes: bool, action: str = "accept") -> None:
        self.yes = yes
        self.action = action
        self.shown = ""
        self.boxes: dict[str, Any] = {}

    async def __call__(self, context: object, params: Any) -> Any:
        self.shown += params.message
        fields = params.requested_schema["properties"]
        self.boxes = {name: field for name, field in fields.items() if field["type"] == "boolean"}
        # Sin casillas responde con texto, para que sea el paso 3 el que lo explique.
        value = self.yes if self.boxes else "sí"
        filled = dict.fromkeys(self.boxes or fields, value)
        content = filled if self.action == "accept" else None
        return ElicitResult.model_validate({"action": self.action, "content": content})


def _start(work: Work, notes: dict[str, bytes]) -> tuple[Any, Path]:
    """El servidor, con su BANDEJA cambiada por una carpeta de prueba."""
    module = load(work, "mi_bandeja")
    module.BANDEJA = work.notes(notes)
    return defined(module, "mcp"), module.BANDEJA


def _files(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def _old_era(person: Person) -> dict[str, Any]:
    # El protocolo anterior vale para el archivo de cualquier paso, también con ctx.elicit.
    return {"mode": "legacy", "elicitation_callback": person}


def starts(work: Work) -> None:
    """Paso 1: el servidor arranca, y BANDEJA es una ruta que sirve"""
    hint = 'Escribe BANDEJA = Path(__file__).resolve().parent / "bandeja".'
    wanted = "una carpeta que se pueda crear"
    expect_path(work, "mi_bandeja", "BANDEJA", wanted, lambda path: path.parent.is_dir(), hint)
    stdio_server(work, "mi_bandeja.py")


def saves(work: Work) -> None:
    """Paso 1: crear_nota guarda el texto y devuelve el nombre"""
    server, folder = _start(work, {})
    arguments = list(tool(work, server, TOOL).input_schema["properties"])
    hint = "El modelo rellena todos los argumentos. La respuesta de la persona llega con Resolve."
    expect("los argumentos", arguments, list(NOTE), hint)
    name = answer(work, server, TOOL, NOTE, **_old_era(Person(True)))
    hint = "Escribe en BANDEJA / name el texto tal cual, en UTF-8."
    expect("en la carpeta", _files(folder), SAVED, hint)
    expect("la respuesta", name, {"result": "Plan.md"}, "Anota -> str y termina con return name.")
    server, folder = _start(work, {})
    folder.rmdir()
    call(work, server, TOOL, NOTE, **_old_era(Person(True)))
    hint = "Empieza save con BANDEJA.mkdir(exist_ok=True)."
    ensure((folder / "Plan.md").exists(), "que creara la carpeta", "no guardó la nota", hint)


def guards(work: Work) -> None:
    """Paso 1: no reemplaza una nota ni sale de la carpeta"""
    server, folder = _start(work, {"Plan.md": b"anterior"})
    hint = 'Abre el archivo con "xb", que falla si existe, y captura FileExistsError.'
    refusal(work, server, TOOL, NOTE, hint, **_old_era(Person(True)))
    expect("en la carpeta", _files(folder), {"Plan.md": b"anterior"}, hint)
    hint = "Comprueba el título entero con re.fullmatch, y no admitas barras ni puntos."
    for title in ("../fuera", "a/../../fuera", ".oculta", ""):
        refusal(work, server, TOOL, NOTE | {"titulo": title}, hint, **_old_era(Person(True)))


def annotations(work: Work) -> None:
    """Paso 2: las anotaciones dicen la verdad"""
    marks = tool(work, _start(work, {})[0], TOOL).annotations
    if marks is None:
        raise Pending("unas anotaciones", "no tiene", "Usa @mcp.tool(annotations=ONLY_ADDS).")
    for name, value, hint in (
        ("read_only_hint", bool(marks.read_only_hint), "Escribe, así que no es de solo lectura."),
        ("destructive_hint", marks.destructive_hint, "Solo añade. Si callas, se supone que borra."),
        ("idempotent_hint", bool(marks.idempotent_hint), "No prometas que se puede repetir."),
        ("open_world_hint", marks.open_world_hint, "Solo toca tu carpeta: dilo con False."),
    ):
        expect(name, value, False, hint)


def asks(work: Work) -> None:
    """Paso 3: muestra la nota, y sin un sí no escribe nada"""
    for person in (Person(False), Person(False, "decline"), Person(False, "cancel")):
        server, folder = _start(work, {})
        call(work, server, TOOL, NOTE, **_old_era(person))
        if not person.shown:
            hint = "Pregunta con ctx.elicit (paso 3) o con Resolve (paso 4)."
            raise Pending("una pregunta a la persona", "no llegó ninguna", hint)
        if not person.boxes or any(box.get("default") for box in person.boxes.values()):
            hint = "En Answer, confirmo es un bool con default=False: el sí lo pone la persona."
            raise Failure("una casilla sin marcar", f"las casillas son {person.boxes}", hint)
        hint = "Llama confirmo al campo de Answer: cliente_bandeja.py responde con ese nombre."
        expect("las casillas", list(person.boxes), ["confirmo"], hint)
        if "Plan.md" not in person.shown or NOTE["texto"] not in person.shown:
            hint = "Pon en la pregunta el nombre del archivo y el texto entero."
            raise Failure("ver lo que se va a guardar", person.shown, hint)
        hint = "Mira confirmo antes de llamar a save: se puede aceptar sin marcar la casilla."
        expect("en la carpeta, tras un no", _files(folder), {}, hint)
        hint = "Tras un no, lanza un ToolError, o el modelo creerá que se guardó."
        refusal(work, server, TOOL, NOTE, hint, **_old_era(person))


def new_era(work: Work) -> None:
    """Paso 4: también pregunta con el protocolo nuevo"""
    server, folder = _start(work, {})
    try:
        answer(work, server, TOOL, NOTE, elicitation_callback=Person(True))
    except* MCPError:
        hint = "ctx.elicit solo sirve en el protocolo anterior. Usa Resolve y Elicit."
        raise Pending("una pregunta", "un error del protocolo", hint) from None
    expect("en la carpeta", _files(folder), SAVED, "Tras un sí, llama a save una sola vez.")


STEPS: list[Step] = [starts, saves, guards, annotations, asks, new_era]
