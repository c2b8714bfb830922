"""Las herramientas que dan listas. El modelo solo sabe de ellas lo que dice su descripción."""

from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from pydantic import Field

from lecciones.boveda.protocolo.argumentos import (
    Fields,
    Folder,
    Limit,
    Name,
    Order,
    Prop,
    Start,
    State,
    Tag,
    Where,
    Without,
    filters_of,
)
from lecciones.boveda.protocolo.turnos import Worker
from lecciones.boveda.respuestas import Listing, Neighbours, Summary, Tasks
from lecciones.comun.herramientas import READ_ONLY

LinkLimit = Annotated[int | None, Field(description="Cuántos enlaces quieres. El máximo es 200.")]


def add_listing(server: MCPServer, worker: Worker) -> None:
    """Añade listar_notas, listar_tareas, ver_enlaces y resumen_boveda."""
    vault = worker.vault

    @server.tool(annotations=READ_ONLY)
    async def listar_notas(
        ctx: Context,
        carpeta: Folder = "",
        desde: Start = 0,
        limite: Limit = 50,
        etiqueta: Tag = "",
        propiedad: Prop = "",
        orden: Order = "nombre",
        donde: Where = None,
        sin: Without = "",
        campos: Fields = None,
    ) -> Listing:
        """Lista las notas que cumplen todas las condiciones de donde. Una condición es una clave
        sola, que exige algún valor; !clave, que exige que falte; o una clave seguida de =, !=, <,
        <=, >, >=, ~ (contiene la palabra) o !~ y de un texto, un número, una hora o una fecha
        (2025, 2025-03, 2026-12-25, hoy, hoy-7). El valor a|b significa a o b. Las claves son las
        propiedades que da resumen_boveda y estas: archivo.nombre, archivo.titulo, archivo.carpeta,
        archivo.etiquetas, archivo.modificada, archivo.fecha (la que lleva el nombre),
        archivo.palabras, archivo.entrantes (0 en una nota huérfana), archivo.salientes,
        archivo.rotos (cuántos enlaces rotos tiene), archivo.enlaces_rotos (cuáles son) y
        archivo.enlaza (las notas a las que enlaza). Para contar o sumar, usa calcular."""
        filters = filters_of(etiqueta, propiedad, donde, sin, orden, campos)
        return await worker.ask(ctx, lambda: vault.listing(carpeta, desde, limite, **filters))

    @server.tool(annotations=READ_ONLY)
    async def listar_tareas(
        ctx: Context,
        estado: State = None,
        carpeta: Folder = "",
        desde: Start = 0,
        limite: Limit = 50,
        etiqueta: Tag = "",
        propiedad: Prop = "",
        donde: Where = None,
        sin: Without = "",
        orden: Order = "vence",
        campos: Fields = None,
    ) -> Tasks:
        """Lista las tareas de las notas, con los filtros de listar_notas. Una tarea tiene las
        claves texto, marca (x si está hecha, - si se canceló), vence, terminada, priority (como
        high), seccion y padre, y los campos que lleve escritos. Si le falta una clave, vale la de
        su nota. Por ejemplo: ["vence<=hoy+7","texto~Ana"]."""
        filters = filters_of(etiqueta, propiedad, donde, sin, orden, campos)
        return await worker.ask(
            ctx, lambda: vault.tasks(carpeta, desde, limite, state=estado, **filters)
        )

    @server.tool(annotations=READ_ONLY)
    async def ver_enlaces(
        ctx: Context, nombre: Name, desde: Start = 0, limite: LinkLimit = None
    ) -> Neighbours:
        """Da las notas a las que enlaza una nota, las que la enlazan (con su frase, en contextos)
        y sus enlaces rotos."""
        return await worker.ask(ctx, lambda: vault.links(nombre, desde, limite))

    @server.tool(annotations=READ_ONLY)
    async def resumen_boveda(ctx: Context, carpeta: Folder = "", desde: Start = 0) -> Summary:
        """Da las etiquetas, las propiedades con sus valores más comunes, las carpetas y los
        archivos omitidos. Úsala antes de filtrar, o cuando falte una nota."""
        return await worker.ask(ctx, lambda: vault.summary(carpeta, desde))
