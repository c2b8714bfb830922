"""leer_adjunto, que solo existe con --adjuntos. Es la única que no responde solo con texto."""

import base64
import json
import os
import re
from typing import Annotated, Any

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, ContentBlock, ImageContent, TextContent
from pydantic import Field

from lecciones.boveda.protocolo.turnos import Worker
from lecciones.boveda.responder.adjuntos import Attachment, image_type
from lecciones.boveda.responder.lectura import page_of
from lecciones.comun.curso import IMPORT_ENV, command
from lecciones.comun.herramientas import READ_ONLY, as_tool_error
from notas_core import NotesError, to_text

PDF_SECONDS = 20


def add_attachments(server: MCPServer, worker: Worker, max_image_kib: int | None = None) -> None:
    @server.tool(annotations=READ_ONLY)
    async def leer_adjunto(
        ctx: Context,
        nombre: Annotated[str, Field(description="Como aparece en la nota")],
        pagina: Annotated[int | None, Field(description="La del PDF")] = None,
        desde: Annotated[int, Field(description="El siguiente de la respuesta anterior")] = 0,
    ) -> CallToolResult:
        """Lee una imagen, un PDF o un .txt, .csv, .canvas o .base que enlace alguna nota."""
        file = await worker.ask(ctx, lambda: worker.vault.attachment(nombre))
        reply: dict[str, Any] = {"nombre": file.name, "avisos": []}
        content: list[ContentBlock] = []
        with as_tool_error(NotesError):
            if file.kind == "imagen":
                content.append(_image(file, max_image_kib))
            elif file.kind == "pdf":
                linked = re.search(r"#page=(\d{1,6})", nombre)  # Así enlaza Obsidian una página.
                first = int(linked[1]) if linked else 1
                reply |= await _pdf_page(file, first if pagina is None else pagina, desde)
            else:
                reply["texto"], reply["siguiente"] = page_of(_text(file), desde)
        content.append(TextContent(text=json.dumps(reply, ensure_ascii=False)))
        return CallToolResult(content=content, structured_content=reply)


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


async def _pdf_page(file: Attachment, number: int, start: int) -> dict[str, Any]:
    argv = command(str(number), module="lecciones.boveda.responder.pdf")
    try:
        with anyio.fail_after(PDF_SECONDS):  # Si se agota el plazo o se cancela, el proceso muere.
            done = await anyio.run_process(
                argv, input=file.data or b" ", env=os.environ | IMPORT_ENV, check=False
            )
    except TimeoutError:
        raise NotesError(f"El PDF no se pudo leer en {PDF_SECONDS} s. ¿Está dañado?") from None
    if done.returncode:
        raise NotesError("El lector de PDF se cerró a medias. El archivo puede estar dañado.")
    found = json.loads(done.stdout)
    if "error" in found:
        raise NotesError(found["error"])
    text, following = page_of(found["text"], start)
    reply = {"pagina": number, "paginas": found["pages"], "texto": text, "siguiente": following}
    if not found["text"].strip():
        reply["avisos"] = ["Esta página no tiene texto: está en blanco, o el PDF está escaneado."]
    return reply
