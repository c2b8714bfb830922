"""buscar_notas, cuya descripción cambia si la bóveda busca también por significado."""

from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from pydantic import Field

from lecciones.boveda.protocolo.argumentos import (
    Fields,
    Folder,
    Order,
    Prop,
    Start,
    Tag,
    Where,
    Without,
    filters_of,
)
from lecciones.boveda.protocolo.turnos import Worker
from lecciones.boveda.respuestas import Results
from lecciones.comun.herramientas import READ_ONLY

Query = Annotated[str, Field(description="Palabras o una pregunta, en 500 caracteres como mucho.")]
Hits = Annotated[int, Field(description="Cuántas notas quieres. El máximo es 50.")]
Every = Annotated[
    bool | None, Field(description="Exige todas las palabras. Si das un orden, ya se hace así.")
]

SEARCH = (
    "Busca en las notas y da primero las mejores, con las frases que responden. Si esas frases no "
    'bastan, pasa nombre y linea a leer_nota. Unas palabras "entre comillas" exigen esa frase, y '
    "kube* busca lo que empieza así. Los filtros son los de listar_notas. Si no pides todas, "
    "valen las notas que tienen alguna de las palabras"
)
BY_WORDS = ". No conoce sinónimos: si falla, prueba otras palabras y mira avisos."
PDFS = (
    " En adjuntos van las páginas de PDF que responden, si el servidor busca en ellos: pasa su "
    "nombre y su pagina a leer_adjunto."
)
BY_MEANING = ", y las de significado parecido."


def add_search(server: MCPServer, worker: Worker) -> None:
    """Añade buscar_notas."""
    vault = worker.vault
    description = SEARCH + (BY_MEANING if vault.has_ranker else BY_WORDS) + PDFS

    @server.tool(annotations=READ_ONLY, description=description)
    async def buscar_notas(
        ctx: Context,
        consulta: Query,
        carpeta: Folder = "",
        desde: Start = 0,
        limite: Hits = 10,
        etiqueta: Tag = "",
        propiedad: Prop = "",
        orden: Order = "",
        donde: Where = None,
        sin: Without = "",
        campos: Fields = None,
        todas: Every = None,
    ) -> Results:
        filters = filters_of(etiqueta, propiedad, donde, sin, orden, campos)
        return await worker.ask(
            ctx, lambda: vault.search(consulta, carpeta, desde, limite, every=todas, **filters)
        )
