"""Arranca el servidor por stdio, le hace una pregunta y lee la mejor nota."""

from pathlib import Path

from mcp import Client

from lecciones.boveda import privadas
from lecciones.boveda.disco.carpeta import MAX_MIB
from lecciones.comun.consola import Parser
from lecciones.comun.demo import DemoError, call, run_demo, stdio_server

SAMPLE = Path(__file__).with_name("ejemplo")
SAMPLE_QUERY = "¿cuándo riego los tomates?"


async def demo(folder: Path, query: str | None, exclude: list[str], max_mib: int = MAX_MIB) -> None:
    """Usa la bóveda a través de un cliente MCP, y muestra lo que responde."""
    options = [f"--excluir={pattern}" for pattern in exclude] + [f"--max-mib={max_mib}"]
    async with Client(stdio_server("boveda", *options, "--", str(folder))) as client:
        summary = await call(client, "resumen_boveda")
        print(f"Notas: {summary['notas']}. Omitidas: {len(summary['omitidas'])}.")
        if query is None:  # Sin consulta, busca el título de la última nota que editaste.
            latest = await call(client, "listar_notas", orden="recientes", limite=1)
            if not latest["notas"]:
                raise DemoError("La carpeta no tiene notas .md ni .markdown. Revisa la ruta.")
            query = latest["notas"][0]["titulo"]

        found = await call(client, "buscar_notas", consulta=query, limite=3)
        cut = "" if found["siguiente"] is None else " (van los tres mejores)"
        print(f"Resultados para «{query}»: {found['total']}{cut}")
        for hit in found["resultados"]:
            section = f" > {hit['seccion']}" if hit["seccion"] else ""
            print(f"\n{hit['nombre']}{section} (línea {hit['linea']})")
            for passage in [hit, *hit["pasajes"]]:
                print("   ", passage["fragmento"])
        for warning in found["avisos"]:
            print(f"\nAviso: {warning}")

        for best in found["resultados"][:1]:
            page = await call(client, "leer_nota", nombre=best["nombre"])
            links = await call(client, "ver_enlaces", nombre=best["nombre"])
            print(f"\nLeídos {len(page['texto'])} caracteres de {page['nombre']}.")
            print(f"Enlaza a {len(links['salientes'])} y la enlazan {len(links['entrantes'])}.")


def main(argv: list[str]) -> None:
    """Ejecuta la demo."""
    parser = Parser("demo boveda", "Busca en una bóveda a través de un cliente MCP.")
    privadas.add_folder_options(parser, nargs="?")
    parser.add_argument("consulta", metavar="CONSULTA", nargs="?", help="lo que quieres buscar")
    args = parser.parse_args(argv)
    folder, query = (args.carpeta, args.consulta) if args.carpeta else (SAMPLE, SAMPLE_QUERY)
    run_demo(demo(folder, query, args.excluir, args.max_mib))
    # Esto no viene del servidor, que nunca habla de lo privado.
    for notice in privadas.notices(folder, args.excluir, args.max_mib):
        print(f"\nAviso: {notice}")
