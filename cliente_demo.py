"""Llama a las tres herramientas como lo haría un asistente, sin red y sin clave de API."""

import asyncio
import io
import sys

from mcp import Client

from server import mcp

CALLS: dict[str, dict[str, str]] = {
    "listar_notas": {},
    "buscar_notas": {"consulta": "permisos"},
    "leer_nota": {"nombre": "python.md"},
}


async def main() -> str | None:
    """Devuelve el mensaje del primer fallo, o None si todo va bien."""
    async with Client(mcp) as client:
        for tool, arguments in CALLS.items():
            result = await client.call_tool(tool, arguments)
            if result.is_error:
                return " ".join(part.text for part in result.content if part.type == "text")
            print(f"{tool}: {result.structured_content}")
    return None


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # En cp1252 no cabe un emoji.
    sys.exit(asyncio.run(main()))
