"""Los argumentos que comparten varias herramientas, con lo que el modelo lee de cada uno."""

from typing import Annotated, Literal

from pydantic import Field

from lecciones.boveda.conjunto.peticion import Filters

Name = Annotated[str, Field(description="Su ruta, su título, un [[wikilink]] o un día, como hoy.")]
Folder = Annotated[str, Field(description="Mira solo esta carpeta y sus subcarpetas.")]
Start = Annotated[int, Field(description="Copia aquí el siguiente de la página anterior.")]
Limit = Annotated[int, Field(description="Cuántas filas quieres. El máximo es 200.")]
Tag = Annotated[str, Field(description="Deja solo lo que tiene esta etiqueta.")]
Prop = Annotated[str, Field(description="Una sola condición, como las de donde.")]
Where = Annotated[
    list[str] | None, Field(description='Condiciones, como ["estado=abierto","nota>=4"].')
]
Without = Annotated[str, Field(description="Quita lo que tenga alguna de estas palabras.")]
Order = Annotated[
    str, Field(description="Ordena por nombre, recientes o una clave. Con -clave, al revés.")
]
Fields = Annotated[list[str] | None, Field(description="Añade a cada fila estas claves.")]
State = Annotated[
    Literal["pendientes", "vencidas", "hechas", "todas"] | None,
    Field(description="Por defecto es pendientes, o todas si filtras por terminada o marca."),
]


def filters_of(
    etiqueta: Tag, propiedad: Prop, donde: Where, sin: Without, orden: Order, campos: Fields
) -> Filters:
    """Los filtros de una llamada, con los nombres que usa la bóveda."""
    return Filters(
        tag=etiqueta,
        prop=propiedad,
        where=donde or (),
        without=sin,
        order=orden,
        fields=campos or (),
    )
