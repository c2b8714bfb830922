"""calcular, que existe porque un modelo suma mal y el servidor puede sumar sin errores."""

from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from pydantic import Field

from lecciones.boveda.conjunto.peticion import Filters
from lecciones.boveda.protocolo.argumentos import Folder, Prop, Start, State, Tag, Where, Without
from lecciones.boveda.protocolo.turnos import Worker
from lecciones.boveda.respuestas import Totals
from lecciones.comun.herramientas import READ_ONLY

Summed = Annotated[str, Field(description="La clave que se suma. Sin ella, solo se cuentan filas.")]
By = Annotated[
    str, Field(description="La clave que agrupa. Una fecha admite :dia, :semana, :mes o :año.")
]
Of = Annotated[str, Field(description="Las filas son notas, salvo que pongas aquí tareas.")]
Groups = Annotated[int | None, Field(description="Cuántos grupos quieres. El máximo es 200.")]


def add_calculation(server: MCPServer, worker: Worker) -> None:
    """Añade calcular."""
    vault = worker.vault

    @server.tool(annotations=READ_ONLY)
    async def calcular(
        ctx: Context,
        valor: Summed = "",
        por: By = "",
        de: Of = "",
        estado: State = None,
        carpeta: Folder = "",
        desde: Start = 0,
        limite: Groups = None,
        etiqueta: Tag = "",
        propiedad: Prop = "",
        donde: Where = None,
        sin: Without = "",
    ) -> Totals:
        """Cuenta filas y da la suma, la media, el mínimo y el máximo exactos, en grupos. Úsala en
        vez de sumar tú. Tiene los filtros y las claves de listar_notas. Si valor está escrito en
        una línea, como [gasto:: 2], cada línea es una fila. Por ejemplo, valor="gasto" con
        por="archivo.fecha:mes" da el gasto de cada mes, y por="archivo.etiquetas" cuenta las
        etiquetas. En general van todas las filas juntas. Mira en avisos lo que quedó fuera."""
        filters = Filters(tag=etiqueta, prop=propiedad, where=donde or (), without=sin)

        def calculate() -> Totals:
            return vault.calculate(valor, por, de, carpeta, desde, limite, state=estado, **filters)

        return await worker.ask(ctx, calculate)
