"""Arranca el servidor por stdio, espera a sus vectores y le hace una pregunta."""

import asyncio
import os
import tempfile
from pathlib import Path
from typing import Any

from mcp import Client

from lecciones.comun.consola import Parser
from lecciones.comun.curso import PACKAGE
from lecciones.comun.demo import DemoError, call, run_demo, stdio_server
from lecciones.comun.modelos import KEY_VARIABLE
from lecciones.comun.sustituto import keep_serving
from lecciones.significado.cache import location_env
from lecciones.significado.server import add_prefix_options, require_numpy
from lecciones.significado.simulado import serving

SAMPLE = PACKAGE / "boveda" / "ejemplo"
SAMPLE_QUERY = "una sopa fría"
STAND_IN = "Aquí no hay ningún modelo: lo sustituye una lista de palabras por temas."


async def search_when_ready(client: Client, query: str) -> Any:
    """El servidor responde desde el principio, y sus avisos dicen si le faltan vectores."""
    pause = 0.05
    while True:
        found = await call(client, "buscar_notas", consulta=query, limite=3)
        gaps = [warning for warning in found["avisos"] if "índice de significado" in warning]
        if not gaps:
            return found
        if "Se está completando" not in gaps[0] and "tarda en responder" not in gaps[0]:
            raise DemoError(gaps[0])
        await asyncio.sleep(pause)
        pause = min(2 * pause, 5)


async def demo(folder: Path, query: str, options: list[str], key: str = "") -> None:
    """Busca a través de un cliente MCP, y muestra lo que encuentra."""
    env = {KEY_VARIABLE: key, **location_env()}
    server = stdio_server("significado", *options, "--", str(folder), env=env)
    async with Client(server) as client:
        found = await search_when_ready(client, query)
    print(f"Resultados para «{query}»: {found['total']}")
    for hit in found["resultados"]:
        print(f"\n{hit['nombre']} (línea {hit['linea']})")
        print("   ", *hit["fragmento"].split())
    for warning in found["avisos"]:
        print(f"\nAviso: {warning}")
    if (folder, query) == (SAMPLE, SAMPLE_QUERY) and not found["resultados"]:
        raise DemoError("no encontró el gazpacho.")


def main(argv: list[str]) -> None:
    """Ejecuta la demo."""
    parser = Parser("demo significado", "Busca por significado a través de un cliente MCP.")
    parser.add_argument("carpeta", metavar="CARPETA", nargs="?", type=Path, help="tus notas")
    parser.add_argument("consulta", metavar="CONSULTA", nargs="?", help="lo que quieres buscar")
    parser.add_argument("--modelo", metavar="NOMBRE", help="sin él, se usa un sustituto")
    parser.add_argument("--url", help="como en significado")
    parser.add_argument("--cache", metavar="ARCHIVO", help="como en significado")
    parser.add_argument(
        "--excluir", metavar="PATRON", action="append", default=[], help="como en boveda"
    )
    add_prefix_options(parser)
    parser.add_argument("--simulado", metavar="PUERTO", type=int, help="solo sirve el sustituto")
    args = parser.parse_args(argv)
    if args.simulado is not None:
        print(STAND_IN)
        return keep_serving(serving(port=args.simulado), "El sustituto", args.simulado)
    if args.carpeta and args.consulta is None:
        parser.error("Falta la CONSULTA, después de la carpeta")
    if not args.modelo and (args.url or args.cache):
        parser.error("--url y --cache necesitan --modelo")
    require_numpy()

    folder, query = (args.carpeta, args.consulta) if args.carpeta else (SAMPLE, SAMPLE_QUERY)
    given = {"modelo": args.modelo, "url": args.url, "cache": args.cache}
    given |= {"prefijo-consulta": args.prefijo_consulta, "prefijo-pasaje": args.prefijo_pasaje}
    options = [f"--{name}={value}" for name, value in given.items() if value]
    options += [f"--excluir={pattern}" for pattern in args.excluir]
    if args.modelo:
        return run_demo(demo(folder, query, options, os.environ.get(KEY_VARIABLE, "")))
    print(STAND_IN, flush=True)
    with serving() as url, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options += ["--modelo=simulado", f"--url={url}", f"--cache={Path(scratch, 'cache')}"]
        return run_demo(demo(folder, query, options))
