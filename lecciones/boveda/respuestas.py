"""La forma de cada respuesta. De estas clases saca el SDK el esquema de salida."""

from dataclasses import dataclass


@dataclass
class NoteRow:
    nombre: str
    titulo: str
    modificada: str


@dataclass
class Listing:
    notas: list[NoteRow]
    carpetas: list[str]
    total: int
    siguiente: int | None
    avisos: list[str]


@dataclass
class Hit:
    nombre: str
    titulo: str
    seccion: str | None
    linea: int
    fragmento: str


@dataclass
class Results:
    resultados: list[Hit]
    total: int
    siguiente: int | None
    avisos: list[str]


@dataclass
class Page:
    nombre: str
    texto: str
    secciones: list[str]
    siguiente: int | None
    avisos: list[str]


@dataclass
class Skipped:
    nombre: str
    motivo: str


@dataclass
class Summary:
    notas: int
    omitidas: list[Skipped]
    etiquetas: dict[str, int]
    avisos: list[str]


@dataclass
class Neighbours:
    nombre: str
    salientes: list[str]
    entrantes: list[str]
    rotos: list[str]
    avisos: list[str]
