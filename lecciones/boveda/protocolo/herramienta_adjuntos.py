"""leer_adjunto, que solo existe con --adjuntos. Es la única que no responde solo con texto."""

import base64
import json
import re
from contextlib import closing
from typing import Annotated, Any

import anyio.to_thread
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, ContentBlock, ImageContent, TextContent
from pydantic import Field

from lecciones.boveda.protocolo.turnos import Worker
from lecciones.boveda.responder import lectura_pdf
from lecciones.boveda.responder.adjuntos import Attachment, image_type
from lecciones.boveda.responder.lector_pdf import PdfReader
from lecciones.boveda.responder.lectura import page_of
from lecciones.comun.herramientas import READ_ONLY, as_tool_error
from notas_core import NotesError, to_text

File = Annotated[str, Field(description="Escríbelo como aparece en la nota o en buscar_notas.")]
First = Annotated[int | None, Field(description="La primera página del PDF que quieres.")]
Last = Annotated[int | None, Field(description="La última, si quieres varias. Van las que caben.")]
Start = Annotated[int, Field(description="Pasa aquí el siguiente de la respuesta anterior.")]

_LINKED_PAGE = re.compile(r"#page=(\d{1,6})")  # Así enlaza Obsidian una página.
NO_PAGES = "pagina y hasta solo valen para un PDF, así que no se han usado."
NO_ROWS = "Esto define las vistas, y no trae sus filas. Pide esas notas con listar_notas."


def add_attachments(server: MCPServer, worker: Worker, max_image_kib: int | None = None) -> None:
    """Añade leer_adjunto, y hace que buscar_notas mire también dentro de los PDF."""
    worker.in_background(worker.vault.include_pdfs)

    @server.tool(annotations=READ_ONLY)
    async def leer_adjunto(
        ctx: Context, nombre: File, pagina: First = None, desde: Start = 0, hasta: Last = None
    ) -> CallToolResult:
        """Lee una imagen, un PDF o un .txt, .csv, .canvas o .base que enlace alguna nota."""
        file = await worker.ask(ctx, lambda: worker.vault.attachment(nombre))
        reply: dict[str, Any] = {"nombre": file.name, "avisos": _warnings(file, pagina, hasta)}
        content: list[ContentBlock] = []
        with as_tool_error(NotesError):
            if file.kind == "imagen":
                content.append(_image(file, max_image_kib))
            elif file.kind == "pdf":
                first = _linked_page(nombre) if pagina is None else pagina
                reply |= await _pdf(file, first, first if hasta is None else hasta, desde)
            else:
                reply["texto"], reply["siguiente"] = page_of(_text(file), desde)
        content.append(TextContent(text=json.dumps(reply, ensure_ascii=False)))
        return CallToolResult(content=content, structured_content=reply)


def _warnings(file: Attachment, first: int | None, last: int | None) -> list[str]:
    warnings = []
    if file.kind != "pdf" and (first or last):
        warnings.append(NO_PAGES)
    if file.name.lower().endswith(".base"):
        warnings.append(NO_ROWS)
    return warnings


def _image(file: Attachment, max_kib: int | None) -> ImageContent:
    if max_kib and len(file.data) > max_kib * 1024:
        raise NotesError(
            f"La imagen pasa de {max_kib} KiB, el límite puesto con --max-imagen-kib para que el "
            "cliente no rechace la respuesta. Guarda una copia más pequeña."
        )
    data = base64.b64encode(file.data).decode("ascii")
    return ImageContent(data=data, mime_type=image_type(file.data))


def _text(file: Attachment) -> str:
    try:
        return to_text(file.data, len(file.data))
    except NotesError:
        raise NotesError("El adjunto no es texto UTF-8. Guárdalo como UTF-8.") from None


def _linked_page(typed: str) -> int:
    linked = _LINKED_PAGE.search(typed)
    return int(linked[1]) if linked else 1


async def _pdf(file: Attachment, first: int, last: int, start: int) -> dict[str, Any]:
    if last < first:
        raise NotesError(f"hasta es la última página que quieres: no puede ser menor que {first}.")
    with closing(PdfReader(first)) as reader:  # Si se cancela la llamada, el proceso muere aquí.
        return await anyio.to_thread.run_sync(
            lectura_pdf.read, reader, file.data, last, start, abandon_on_cancel=True
        )
