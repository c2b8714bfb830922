"""La forma de cada respuesta. De estas clases saca el SDK el esquema de salida."""

from dataclasses import dataclass, field


@dataclass
class NoteRow:
    nombre: str
    titulo: str
    modificada: str
    campos: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Listing:
    notas: list[NoteRow]
    carpetas: list[str]
    total: int
    siguiente: int | None
    avisos: list[str]


@dataclass
class Passage:
    seccion: str | None
    linea: int
    fragmento: str


@dataclass
class Hit:
    nombre: str
    titulo: str
    seccion: str | None
    linea: int
    fragmento: str
    pasajes: list[Passage] = field(default_factory=list)
    campos: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class PdfHit:
    nombre: str
    pagina: int
    fragmento: str
    nota: str


@dataclass
class Results:
    resultados: list[Hit]
    total: int
    siguiente: int | None
    avisos: list[str]
    adjuntos: list[PdfHit] = field(default_factory=list)
    total_adjuntos: int = 0


@dataclass
class Page:
    nombre: str
    texto: str
    secciones: list[str]
    siguiente: int | None
    avisos: list[str]
    enlace: str | None = None


@dataclass
class Text:
    nombre: str
    texto: str
    siguiente: int | None


@dataclass
class Texts:
    notas: list[Text]
    avisos: list[str]


@dataclass
class TaskRow:
    nombre: str
    linea: int
    seccion: str | None
    texto: str
    hecha: bool
    vence: str | None
    marca: str = " "
    padre: str | None = None
    campos: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Tasks:
    tareas: list[TaskRow]
    total: int
    siguiente: int | None
    avisos: list[str]


@dataclass
class Skipped:
    nombre: str
    motivo: str


@dataclass
class Property:
    notas: int
    distintos: int
    valores: dict[str, int]


@dataclass
class Summary:
    notas: int
    omitidas: list[Skipped]
    etiquetas: dict[str, int]
    avisos: list[str]
    propiedades: dict[str, Property] = field(default_factory=dict)
    carpetas: dict[str, int] = field(default_factory=dict)
    siguiente: int | None = None


@dataclass
class Context:
    nombre: str
    linea: int
    fragmento: str


@dataclass
class Neighbours:
    nombre: str
    salientes: list[str]
    entrantes: list[str]
    rotos: list[str]
    avisos: list[str]
    contextos: list[Context] = field(default_factory=list)
    totales: dict[str, int] = field(default_factory=dict)
    siguiente: int | None = None


@dataclass
class Count:
    grupo: str | None
    filas: int


@dataclass
class Sum:
    grupo: str | None
    filas: int
    suma: float | None
    media: float | None
    minimo: float | None
    maximo: float | None


@dataclass
class Totals:
    grupos: list[Sum | Count]
    general: Sum | Count
    total: int
    siguiente: int | None
    avisos: list[str]
