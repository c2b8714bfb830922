"""Un servidor MCP que apunta tus gastos y te dice en qué se va el dinero."""

import logging
import os
import re
import sqlite3
import sys
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import httpx2
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

CURRENCY = "EUR"
TIMEOUT = 10
EXTRAS = re.compile(r"_.*|(tool_?call|session|request)_?id|chat_?input", re.IGNORECASE)
SCHEMA = """
CREATE TABLE IF NOT EXISTS gastos (
    numero INTEGER PRIMARY KEY AUTOINCREMENT, fecha TEXT DEFAULT (date('now', 'localtime')),
    concepto TEXT, categoria TEXT, centimos INTEGER
);"""
Category = Literal["comida", "casa", "transporte", "ocio", "otros"]
ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)
READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
LOCK = threading.Lock()
log = logging.getLogger("gastos")
logging.getLogger("httpx2").setLevel(logging.WARNING)  # Anotaría cada URL, con la clave.


def data_folder() -> Path:
    usual = {"win32": "AppData/Local", "darwin": "Library/Application Support"}
    default = Path.home() / usual.get(sys.platform, ".local/share") / "mis-gastos"
    return Path(os.environ.get("GASTOS_DATOS") or default).expanduser()


@asynccontextmanager
async def lifespan(server: MCPServer) -> AsyncIterator[sqlite3.Connection]:
    path = data_folder() / "gastos.db"
    log.info("Datos en %s", path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, check_same_thread=False)) as connection:
        connection.row_factory = sqlite3.Row  # Cada fila conoce el nombre de sus columnas.
        connection.executescript(SCHEMA)
        yield connection


@contextmanager
def database(ctx: Context[sqlite3.Connection]) -> Iterator[sqlite3.Connection]:
    connection = ctx.request_context.lifespan_context
    with LOCK, connection:  # De una en una. Al salir hace commit o, si algo falló, lo deshace.
        yield connection


def exchange_rate(currency: str) -> float:
    url = os.environ.get("GASTOS_API", "http://127.0.0.1:8010") + f"/latest/{CURRENCY}"
    query = {"apikey": os.environ.get("GASTOS_CLAVE", "")}
    try:  # El texto de un error de httpx2 puede llevar la clave: no lo repitas.
        response = httpx2.get(url, params=query, timeout=TIMEOUT).raise_for_status()
        rates = response.json()["rates"]
        if currency in rates:
            return 1 / float(rates[currency])
        problem = "no tiene esa moneda"
    except httpx2.HTTPStatusError as error:
        status = error.response.status_code
        known = {
            401: "rechaza la clave: hay que revisar GASTOS_CLAVE",
            404: "no está en esa dirección: hay que revisar GASTOS_API",
        }
        problem = known.get(status, f"responde con el error HTTP {status}")
    except (httpx2.HTTPError, httpx2.InvalidURL):
        problem = "no responde: hay que revisar GASTOS_API, o probar más tarde"
    except (ValueError, LookupError, TypeError, ZeroDivisionError):
        problem = "responde algo que no es un cambio"
    raise ToolError(f"La API de cambio {problem}. No se apuntó. Pide el importe en {CURRENCY}.")


class StrictServer(MCPServer):
    """El SDK ignora un argumento que no conoce. Este servidor lo rechaza, y dice cuáles hay."""

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            unknown = [key for key in arguments if key not in known and not EXTRAS.fullmatch(key)]
            if tool.name == name and unknown:
                raise ToolError(f"No se hizo nada: {name} no admite {unknown}, sino {list(known)}.")
        return await super().call_tool(name, arguments, context)


mcp = StrictServer("gastos", lifespan=lifespan, log_level="INFO")


@mcp.tool(annotations=ADDS)
def apuntar_gasto(
    ctx: Context[sqlite3.Connection],
    concepto: Annotated[str, Field(min_length=1, max_length=200, description="Qué se pagó")],
    importe: Annotated[float, Field(ge=0.01, le=1e9, description="Cuánto, como 12.5")],
    categoria: Annotated[Category, Field(description="La que mejor encaje")],
    moneda: Annotated[str, Field(pattern="^[A-Z]{3}$", description="Como USD o MXN")] = CURRENCY,
) -> int:
    """Apunta un gasto con la fecha de hoy y devuelve su número. Llámala una vez por gasto."""
    cents = round(importe * 100 * (1 if moneda == CURRENCY else exchange_rate(moneda)))
    insert = "INSERT INTO gastos (concepto, categoria, centimos) VALUES (?, ?, ?)"
    with database(ctx) as db:
        return db.execute(insert, [concepto, categoria, cents]).lastrowid or 0


@mcp.tool(annotations=READS)
def ver_gastos(
    ctx: Context[sqlite3.Connection],
    dias: Annotated[int, Field(ge=1, le=3660, description="Cuántos días, contando hoy")] = 30,
) -> dict[str, Any]:
    """Da el total por categoría de los últimos días, y sus 20 gastos más recientes."""
    period = "FROM gastos WHERE fecha > date('now', 'localtime', ?)"
    totals = f"SELECT categoria, sum(centimos) / 100.0 {period} GROUP BY categoria"
    latest = f"SELECT numero, fecha, concepto, centimos / 100.0 AS importe {period}"
    with database(ctx) as db:
        by_category = dict(db.execute(totals, [f"-{dias} days"]))
        rows = db.execute(f"{latest} ORDER BY numero DESC LIMIT 20", [f"-{dias} days"]).fetchall()
    return {"moneda": CURRENCY, "totales": by_category, "recientes": [dict(row) for row in rows]}


def main() -> None:
    mcp.run()


if __name__ == "__main__":
    main()
