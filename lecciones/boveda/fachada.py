"""Lo único de la bóveda que usan las lecciones que se apoyan en ella. No sabe nada de MCP.

Lo que sí habla MCP, como create_server y Addon, lo toman de server.py.
"""

from lecciones.boveda.buscar.busqueda import Opinion, Ranker
from lecciones.boveda.conjunto.catalogo import Catalog
from lecciones.boveda.nucleo import Vault
from lecciones.boveda.responder.adjuntos import KINDS
from lecciones.boveda.texto import anclas
from lecciones.boveda.texto.bloques import BULLET
from lecciones.boveda.texto.cabecera import body_start
from lecciones.boveda.texto.frases import Prose, readable
from lecciones.boveda.texto.nota import MAX_NOTE_BYTES, Note, path_key
from lecciones.boveda.texto.sintaxis import headings
from lecciones.boveda.texto.tareas import mark_span

__all__ = [
    # Las notas.
    "Catalog",
    "Note",
    "Vault",
    # Para opinar en una búsqueda (lección 9).
    "Opinion",
    "Prose",
    "Ranker",
    "readable",
    # Para cambiar una nota (lección 7).
    "BULLET",
    "KINDS",
    "MAX_NOTE_BYTES",
    "anclas",
    "body_start",
    "headings",
    "mark_span",
    "path_key",
]
