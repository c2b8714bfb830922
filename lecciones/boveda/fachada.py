"""Lo único de la bóveda que usan las lecciones que se apoyan en ella. No sabe nada de MCP.

Lo que sí habla MCP, como create_server y Addon, lo toman de server.py.
"""

from lecciones.boveda.buscar.busqueda import Opinion, Ranker
from lecciones.boveda.conjunto import diario
from lecciones.boveda.conjunto.catalogo import Catalog
from lecciones.boveda.conjunto.claves import Keys
from lecciones.boveda.conjunto.nombres import AmbiguousName
from lecciones.boveda.disco.ajustes import TaskSettings
from lecciones.boveda.disco.ignorados import is_ignore_file
from lecciones.boveda.disco.raiz import Root
from lecciones.boveda.nucleo import Vault
from lecciones.boveda.responder import adjuntos
from lecciones.boveda.texto import anclas, bloques, cabecera, tareas
from lecciones.boveda.texto.campos import field_spans
from lecciones.boveda.texto.formatos import DateFormat
from lecciones.boveda.texto.frases import Prose, readable
from lecciones.boveda.texto.nota import MAX_NOTE_BYTES, Note, path_key
from lecciones.boveda.texto.palabras import composed, fold, name_key
from lecciones.boveda.texto.sintaxis import headings

__all__ = [
    # Las notas.
    "AmbiguousName",
    "Catalog",
    "Note",
    "Vault",
    # Para opinar en una búsqueda (lección 9), y para mostrar la prosa de una nota (lección 12).
    "Opinion",
    "Prose",
    "Ranker",
    "readable",
    # Para leer una nota igual que la bóveda antes de cambiarla (lección 7).
    "anclas",
    "bloques",
    "cabecera",
    "composed",
    "field_spans",
    "fold",
    "headings",
    "name_key",
    "path_key",
    "tareas",
    # Para escribir como lo haría la aplicación de notas (lección 7).
    "DateFormat",
    "Keys",
    "TaskSettings",
    "diario",
    # Para no destapar ni perder nada al escribir (lección 7).
    "MAX_NOTE_BYTES",
    "Root",
    "adjuntos",
    "is_ignore_file",
]
