"""Herramientas, recursos y prompts: python -m lecciones.remoto.cliente_basico [URL]"""

import sys

import httpx2
from mcp import Client
from mcp.types import TextContent, TextResourceContents

from lecciones.comun.demo import call
from lecciones.remoto.conexion import run_client


async def tour(url: str, auth: httpx2.Auth | None) -> None:
    """Lista lo que ofrece el servidor, y lo prueba."""
    async with Client(url, auth=auth) as client:
        listed = await client.list_tools()
        print("Herramientas:", ", ".join(tool.name for tool in listed.tools))
        print("add(2, 3):", (await call(client, "add", a=2, b=3))["result"])
        print("now(-3):", (await call(client, "now", tz_offset_hours=-3))["result"])

        for uri in ("config://app", "greeting://Ana"):
            for part in (await client.read_resource(uri)).contents:
                if isinstance(part, TextResourceContents):
                    print(f"{uri}:", *part.text.split())

        prompt = await client.get_prompt("summarize", {"text": "MCP también viaja por HTTP."})
        for message in prompt.messages:
            if isinstance(message.content, TextContent):
                print("summarize:", *message.content.text.split())


if __name__ == "__main__":
    run_client("cliente_basico", tour, sys.argv[1:])
