"""Apunta un gasto en dólares, reinicia el servidor y lo encuentra."""

import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters

from lecciones.comun.consola import Parser
from lecciones.comun.demo import call, run_demo
from lecciones.comun.sustituto import keep_serving
from lecciones.propio.cambio import KEY, serving

SERVER = Path(__file__).parent / "mis-gastos" / "gastos.py"
TAXI = {"concepto": "Taxi", "importe": 10, "categoria": "transporte", "moneda": "USD"}


async def demo(env: dict[str, str]) -> None:
    """Apunta un gasto con un proceso, y lo lee con otro."""
    process = StdioServerParameters(command=sys.executable, args=[str(SERVER)], env=env)
    async with Client(process) as client:
        print("Un taxi de 10 USD:", await call(client, "apuntar_gasto", **TAXI))
    async with Client(process) as client:
        print("Tras reiniciar, en EUR:", (await call(client, "ver_gastos"))["totales"])


def main(argv: list[str]) -> None:
    """Ejecuta la demo."""
    parser = Parser("demo propio", "Apunta un gasto, con un sustituto de la API de cambio.")
    parser.add_argument("--simulado", metavar="PUERTO", type=int, help="solo sirve el sustituto")
    if (port := parser.parse_args(argv).simulado) is not None:
        keep_serving(serving(port), "El sustituto de la API de cambio", port)
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, serving() as url:
        run_demo(demo({"GASTOS_DATOS": folder, "GASTOS_API": url, "GASTOS_CLAVE": KEY}))
