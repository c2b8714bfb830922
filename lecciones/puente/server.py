"""Servidor MCP por stdio que ofrece las herramientas de un backend HTTP."""

import argparse
import json
import os
from collections.abc import Collection

import anyio
from mcp import MCPError
from mcp.server import NotificationOptions, Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import ListenHandler
from mcp.types import (
    INTERNAL_ERROR,
    CallToolRequestParams,
    CallToolResult,
    ListToolsResult,
    PaginatedRequestParams,
    TextContent,
    Tool,
    ToolAnnotations,
)

from lecciones import __version__
from lecciones.comun.consola import Launch, Parser, exit_on, prepare_stdio
from lecciones.puente.cambios import Watcher
from lecciones.puente.catalogo import Catalog
from lecciones.puente.conexion import MAX_KIB, TIMEOUT, Backend
from lecciones.puente.contrato import (
    DEFAULT_URL,
    NAME_PATTERN,
    NAME_RULE,
    TOKEN_VARIABLE,
    BridgeError,
    check_url,
)
from lecciones.puente.herramienta import BackendTool, warn

POLL_INTERVAL = 10.0
START_SECONDS = 5
OPERATION_KEY = "mcp-notas/operacion"


def create_server(
    backend: Backend, allowed: Collection[str] | None = None, poll_interval: float = POLL_INTERVAL
) -> Server[None]:
    """El puente a ese backend, con las herramientas de `allowed` o con las de por defecto."""
    return _server_for(Catalog(backend, allowed), poll_interval)


def create_showcase(backend: Backend) -> Server[None]:
    """Un puente que lista también las operaciones que escriben, para poder elegir entre ellas."""
    return _server_for(Catalog(backend, show_all=True), poll_interval=0)


def _server_for(catalog: Catalog, poll_interval: float) -> Server[None]:
    watcher = Watcher(catalog, poll_interval)

    async def list_tools(
        ctx: ServerRequestContext[None], params: PaginatedRequestParams | None
    ) -> ListToolsResult:
        try:
            tools = await catalog.tools()
        except BridgeError as error:
            watcher.remember(ctx.session, None)
            # Una lista vacía haría pasar una avería por un backend sin herramientas.
            raise MCPError(INTERNAL_ERROR, str(error)) from None
        watcher.remember(ctx.session, tools)
        return ListToolsResult(tools=[_as_mcp(tool) for tool in tools.values()])

    async def call_tool(
        ctx: ServerRequestContext[None], params: CallToolRequestParams
    ) -> CallToolResult:
        try:
            reply = await catalog.call(params.name, params.arguments or {})
        except BridgeError as error:
            return CallToolResult(content=[TextContent(text=str(error))], is_error=True)
        text = json.dumps(reply, ensure_ascii=False)
        return CallToolResult(content=[TextContent(text=text)], structured_content=reply)

    return Server(
        "puente",
        version=__version__,
        lifespan=watcher.running,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_subscriptions_listen=ListenHandler(watcher.bus),
    )


def _as_mcp(tool: BackendTool) -> Tool:
    annotations = ToolAnnotations.model_validate(tool.annotations) if tool.annotations else None
    route = tool.route
    return Tool(
        name=tool.name,
        title=tool.title,
        description=tool.description,
        input_schema=tool.schema,
        output_schema=tool.output_schema,
        annotations=annotations,
        _meta={OPERATION_KEY: f"{route.method} {route.path}"} if route else None,
    )


async def serve(catalog: Catalog, poll_interval: float) -> None:
    """Atiende a un cliente por stdio, sin hacerle esperar a que el backend responda."""
    server = _server_for(catalog, poll_interval)
    options = server.create_initialization_options(NotificationOptions(tools_changed=True))
    async with anyio.create_task_group() as tasks, stdio_server() as (reader, writer):
        tasks.start_soon(_first_look, catalog)
        await server.run(reader, writer, options)


async def _first_look(catalog: Catalog) -> None:
    """Pide la lista al arrancar, para que sus avisos salgan aunque no haya ningún cliente."""
    try:
        with anyio.move_on_after(START_SECONDS):
            await catalog.tools()
    except BridgeError as error:
        warn(f"todavía no hay herramientas. {error}")


def build_parser() -> Parser:
    """Las opciones de la orden `puente`."""
    parser = Parser(
        "puente",
        "Ofrece por MCP las herramientas de un backend HTTP, o las operaciones de una API "
        "descrita con OpenAPI. "
        f"Si el backend pide un token, ponlo en la variable {TOKEN_VARIABLE}.",
    )
    parser.add_argument(
        "url",
        nargs="?",
        default=DEFAULT_URL,
        metavar="URL",
        help="dirección del backend, sin /tools, o de su descripción OpenAPI "
        "(por defecto, %(default)s)",
    )
    parser.add_argument(
        "--permitir",
        action="extend",
        type=lambda names: [name.strip() for name in names.split(",")],
        metavar="NOMBRES",
        help="ofrece solo estas herramientas, separadas por comas (por defecto, todas las de "
        "/tools, o las operaciones GET de OpenAPI)",
    )
    parser.add_argument(
        "--espera",
        type=float,
        default=TIMEOUT,
        metavar="SEGUNDOS",
        help="plazo total de cada petición al backend (por defecto, %(default)g)",
    )
    add_size_option(parser)
    parser.add_argument(
        "--sondeo",
        type=float,
        default=POLL_INTERVAL,
        metavar="SEGUNDOS",
        help="cada cuánto busca cambios en la lista; 0 es nunca (por defecto, %(default)g)",
    )
    return parser


def add_size_option(parser: Parser) -> None:
    """Añade --max-kib, que la demo también necesita para leer una descripción grande."""
    parser.add_argument(
        "--max-kib",
        type=int,
        default=MAX_KIB,
        metavar="KIB",
        help="tamaño máximo de una respuesta (por defecto, %(default)s)",
    )


def backend_or_exit(url: str, timeout: float = TIMEOUT, max_kib: int = MAX_KIB) -> Backend:
    """El backend de esa URL, con el token del entorno. Si algo no vale, termina el programa."""
    # No hay opción para el token: cualquier usuario de la máquina ve los argumentos de un proceso.
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    with exit_on(BridgeError):
        return Backend(url, token=token, timeout=timeout, max_kib=max_kib)


def check_arguments(args: argparse.Namespace) -> Launch:
    """Revisa los argumentos, también para `config`, sin conectar con el backend."""
    parser = build_parser()
    if not 0 < args.espera <= 3600:
        parser.error("--espera debe ser mayor que 0 y no pasar de 3600")
    if not (args.sondeo == 0 or 0.1 <= args.sondeo <= 3600):
        parser.error("--sondeo debe ser 0, o estar entre 0.1 y 3600")
    if args.max_kib < 1:
        parser.error("--max-kib debe ser 1 o más")
    if not all(NAME_PATTERN.match(name) for name in args.permitir or ()):
        parser.error(f"Cada nombre de --permitir debe tener {NAME_RULE}")
    with exit_on(BridgeError):
        check_url(args.url)
    notice = f'Si tu backend pide un token, añade tú {TOKEN_VARIABLE} al bloque "env".'
    return Launch(notices=[notice])


def main(argv: list[str]) -> None:
    """Arranca el puente."""
    args = build_parser().parse_args(argv)
    check_arguments(args)
    backend = backend_or_exit(args.url, args.espera, args.max_kib)
    prepare_stdio()
    anyio.run(serve, Catalog(backend, args.permitir), args.sondeo)
