"""Los pasos de la lección 2. El docstring de cada uno es la línea que se muestra."""

from collections.abc import Mapping
from typing import Any

from lecciones.ordenes.comprobar.charla import answer, call, defined, load, refusal, text_of, tool
from lecciones.ordenes.comprobar.programa import expect_path, stdio_server
from lecciones.ordenes.comprobar.trabajo import Failure, Pending, Step, Work, ensure, expect

SEARCH = "buscar_notas"
# La mejor nota para «riego tomates» no es la primera ni la última por orden alfabético.
NOTES = {
    "Cocina/Salsa.md": b"Cuatro tomates y una cebolla.",
    "Huerto/Agua de mayo.md": b"El riego de los tomates.",
    "Huerto/Siembra.md": b"Pon los tomates al sol.",
    "Inicio.md": b"Hola.",
    "Viaje.md": b"Roma.",
}
WITH_TOMATOES = list(NOTES)[:3]
UNREADABLE = {"antigua.md": "año".encode("cp1252")}


def _module(work: Work, notes: Mapping[str, bytes] = NOTES) -> Any:
    """El archivo de quien aprende, con una bóveda de prueba en lugar de la suya."""
    module = load(work, "mi_boveda")
    module.BOVEDA = work.notes(notes)
    return module


def _hits(work: Work, server: Any, query: str) -> dict[str, str]:
    """El fragmento de cada nota encontrada, en su orden. Hasta el paso 4, llegan en «result»."""
    reply = answer(work, server, SEARCH, {"consulta": query, "limite": 3})
    try:
        hits = reply["resultados"] if "resultados" in reply else reply["result"]
        return {hit["nombre"]: hit["fragmento"] for hit in hits}
    except (KeyError, TypeError):
        hint = "Anota lo que devuelve, list[Hit] o Results, y revisa los nombres de sus campos."
        raise Failure("resultados con nombre y fragmento", repr(reply), hint) from None


def reading(work: Work) -> None:
    """Paso 2: read_notes lee las subcarpetas y avisa de lo que omite"""
    own = (work.folder / "boveda").resolve()
    hint = 'Escribe BOVEDA = Path(__file__).resolve().parent / "boveda".'
    expect_path(work, "mi_boveda", "BOVEDA", str(own), lambda path: path.resolve() == own, hint)
    ensure(own.is_dir(), f"la carpeta {own}", "no existe", "Créala con sus notas: es el paso 1.")

    notes, _ = defined(_module(work), "read_notes")()
    hint = "Recorre con rglob, nombra con relative_to(BOVEDA).as_posix() y saca return del bucle."
    expect("las notas", sorted(notes), list(NOTES), hint)

    hint = "Lee con to_text(read_bytes(...)), captura el NotesError y añade un aviso con el nombre."
    try:
        notes, warnings = _module(work, NOTES | UNREADABLE).read_notes()
    except ValueError as error:
        raise Failure("que una nota ilegible no parara a las demás", repr(error), hint) from None
    if sorted(notes) != list(NOTES) or "antigua.md" not in str(warnings):
        got = f"las notas {list(notes)} y los avisos {warnings}"
        raise Failure("las demás notas y un aviso sobre antigua.md, que no es UTF-8", got, hint)


def ranking(work: Work) -> None:
    """Paso 3: buscar_notas da primero la mejor nota"""
    hits = _hits(work, defined(_module(work), "mcp"), "riego tomates")
    hint = 'Basta con una de las palabras: únelas con " OR ", en mayúsculas y entre espacios.'
    expect("para «riego tomates»", sorted(hits), WITH_TOMATOES, hint)
    best, snippet = next(iter(hits.items()))
    hint = "Termina el SQL con ORDER BY rank, sin DESC: la mejor nota tiene el rank más bajo."
    expect("en primer lugar", best, "Huerto/Agua de mayo.md", hint)
    hint = "El segundo argumento de snippet es la columna: 0 es nombre y 1 es texto."
    ensure("riego" in snippet, "un fragmento con la palabra «riego»", repr(snippet), hint)


def plain_text(work: Work) -> None:
    """Paso 3: cualquier consulta es solo texto"""
    server = _module(work).mcp
    hint = 'Saca las palabras con re.findall(r"\\w+", query), y pon cada una entre comillas.'
    for query in ("¿Roma?", "NOT Roma", 'Roma" e-mail'):
        result = call(work, server, SEARCH, {"consulta": query})
        ensure(not result.is_error, f"una respuesta a {query!r}", text_of(result), hint)
        expect(f"para {query!r}", list(_hits(work, server, query)), ["Viaje.md"], hint)
    refusal(work, server, SEARCH, {"consulta": "¿?"}, "Rechaza una consulta sin palabras.")


def paging(work: Work) -> None:
    """Paso 4: la respuesta llega por páginas"""
    server = _module(work, NOTES | UNREADABLE).mcp
    offered = tool(work, server, SEARCH)
    arguments = list(offered.input_schema["properties"])
    if not {"limite", "desde"} <= set(arguments):
        hint = "Añádelos a buscar_notas, con un valor por defecto."
        raise Pending("los argumentos limite y desde", f"tiene {arguments}", hint)
    fields = {"resultados", "total", "siguiente", "avisos"}
    missing = sorted(fields - set(offered.output_schema["properties"]))
    expect("que faltaran estos campos", missing, [], "Devuelve un Results, y anota -> Results.")

    names = list(_hits(work, server, "tomates"))
    for start, following in ((0, 1), (1, 2), (2, None)):
        page = answer(work, server, SEARCH, {"consulta": "tomates", "limite": 1, "desde": start})
        where = f"con limite=1 y desde={start}"
        found = [hit["nombre"] for hit in page["resultados"]]
        expect(where, found, [names[start]], "La página va de desde a desde + limite.")
        expect(f"total {where}", page["total"], 3, "total cuenta las notas de todas las páginas.")
        hint = "siguiente es desde + limite si aún quedan notas, y None si no."
        expect(f"siguiente {where}", page["siguiente"], following, hint)
    hint = "Pon en avisos los que da read_notes."
    ensure("antigua.md" in str(page["avisos"]), "un aviso de antigua.md", str(page["avisos"]), hint)


def described(work: Work) -> None:
    """Paso 5: los argumentos tienen descripción y límites"""
    server = _module(work).mcp
    arguments = tool(work, server, SEARCH).input_schema["properties"]
    if bare := [name for name, schema in arguments.items() if not schema.get("description")]:
        problem = Pending if len(bare) == len(arguments) else Failure
        hint = 'Escribe cada tipo como Annotated[tipo, Field(description="...")].'
        raise problem("una descripción en cada argumento", f"falta en {', '.join(bare)}", hint)
    hint = "Pon en Field los límites de la página: ge, le y max_length."
    for wrong in ({"limite": 0}, {"limite": 10**6}, {"desde": -1}, {"consulta": "a" * 5000}):
        result = call(work, server, SEARCH, {"consulta": "tomates", **wrong})
        ensure(result.is_error, f"que rechazara {str(wrong)[:40]}", "respondió como si nada", hint)


def stdio(work: Work) -> None:
    """Paso 6: python mi_boveda.py CARPETA arranca el servidor por stdio"""
    server = stdio_server(work, "mi_boveda.py", str(work.notes({"Viaje.md": b"Roma."})))
    hint = "Antes de mcp.run(), pon en BOVEDA la carpeta de sys.argv[1]."
    reply = text_of(call(work, server, SEARCH, {"consulta": "Roma"}))
    ensure("Viaje.md" in reply, "que encontrara Viaje.md, que está en CARPETA", reply, hint)


STEPS: list[Step] = [reading, ranking, plain_text, paging, described, stdio]
