"""Los pasos de la lección 9. El docstring de cada uno es la línea que se muestra."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lecciones.ordenes.comprobar.charla import answer, defined, load, refusal
from lecciones.ordenes.comprobar.programa import expect_path, stdio_server
from lecciones.ordenes.comprobar.trabajo import Failure, Step, Work, expect
from lecciones.significado import simulado

SEARCH = "buscar_parecidas"
WHEELS = "Cambiar las ruedas\nen el taller."  # Un párrafo puede tener varias líneas.
# El mejor pasaje para «automóvil» no es el primero ni el último, ni el único de su nota.
NOTES = {
    "a.md": b"Lentejas para la cena.\n",
    "b.md": f"Instalar Python.\n\n\n\n{WHEELS}\n".encode(),
    "c.md": b"Regar el huerto.\n\nRenovar el permiso.\n",
}


@contextmanager
def _with_model(work: Work, status: int = 200) -> Iterator[tuple[Any, list[str]]]:
    """El archivo de quien aprende, con un sustituto del modelo, y los textos que este recibe."""
    received: list[str] = []

    def reply(texts: list[str]) -> tuple[int, Any]:
        received.extend(texts)
        return simulado.by_topics(texts) if status == 200 else (status, {"error": "sin modelo"})

    module = load(work, "mi_significado")
    defined(module, "URL")
    with simulado.serving(reply) as module.URL:
        yield module, received


def vectors(work: Work) -> None:
    """Paso 2: embed da un vector por texto"""
    hint = 'Envía {"model": MODEL, "input": texts} por POST a f"{URL}/embeddings".'
    with _with_model(work) as (module, received):
        embed = defined(module, "embed")
        try:
            got = embed(["coche", "sopa"])
        except Exception as error:
            if received:
                raise
            raise Failure("que el modelo recibiera los textos", repr(error), hint) from None
    expect("los textos enviados", received, ["coche", "sopa"], hint)
    hint = 'Devuelve el campo "embedding" de cada elemento de "data".'
    expect("los vectores", got, [simulado.vector("coche"), simulado.vector("sopa")], hint)


def comparison(work: Work) -> None:
    """Paso 3: comparar da el coseno, y explica un fallo del modelo"""
    texts = {"a": "coche y taller", "b": "coche y sopa"}
    with _with_model(work) as (module, _):
        got = answer(work, defined(module, "mcp"), "comparar", texts)
    hint = "Divide la suma de los productos entre las dos longitudes, redondea a 2 y anota float."
    expect("el parecido", got, {"result": 0.73}, hint)
    with _with_model(work, status=404) as (module, _):
        hint = "Llama a raise_for_status dentro del try, y captura httpx2.HTTPError."
        refusal(work, module.mcp, "comparar", texts, hint)


def splitting(work: Work) -> None:
    """Paso 4: passages parte las notas en párrafos"""
    hint = 'Escribe NOTAS = Path(__file__).resolve().parent / "notas".'
    wanted = "la carpeta de tus notas"
    expect_path(work, "mi_significado", "NOTAS", wanted, lambda path: any(path.glob("*.md")), hint)
    module = load(work, "mi_significado")
    module.NOTAS = work.notes({"b.md": NOTES["b.md"]})
    hint = r'Corta el texto por "\n\n", quita los espacios con strip y descarta las partes vacías.'
    got = [tuple(passage) for passage in defined(module, "passages")()]
    expect("los pasajes", got, [("b.md", "Instalar Python."), ("b.md", WHEELS)], hint)


def _search(work: Work, module: Any) -> list[tuple[str, str]]:
    match answer(work, module.mcp, SEARCH, {"consulta": "automóvil"}):
        case {"result": [{"nombre": _, "pasaje": _}, *_] as hits}:
            return [(hit["nombre"], hit["pasaje"]) for hit in hits]
        case reply:
            hint = "Anota lo que devuelve, list[Hit], y revisa los nombres de sus campos."
            raise Failure("resultados con nombre y pasaje", repr(reply), hint)


def search(work: Work) -> None:
    """Paso 5: buscar_parecidas da primero el pasaje más parecido"""
    with _with_model(work) as (module, _):
        module.NOTAS = work.notes(NOTES)
        hits = _search(work, module)
    hint = "Ordena por el parecido, de mayor a menor: reverse=True."
    expect("el primer resultado", hits[0], ("b.md", WHEELS), hint)
    expect("el número de resultados", len(hits), 3, "Devuelve solo los tres primeros: hits[:3].")


def reuse(work: Work) -> None:
    """Paso 5: solo se pide el vector de lo que ha cambiado"""
    with _with_model(work) as (module, received):
        module.NOTAS = work.notes(NOTES)
        _search(work, module)
        received.clear()
        (module.NOTAS / "a.md").write_bytes(b"Revisar el coche.")
        _search(work, module)
    hint = "Lee las notas en cada llamada, y pide solo los textos que no estén en known."
    expect("los textos enviados", sorted(received), ["Revisar el coche.", "automóvil"], hint)


def starts(work: Work) -> None:
    """Paso 5: python mi_significado.py arranca el servidor por stdio"""
    stdio_server(work, "mi_significado.py")


STEPS: list[Step] = [vectors, comparison, splitting, search, reuse, starts]
