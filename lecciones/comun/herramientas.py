"""Lo que comparten las herramientas de varias lecciones."""

from collections.abc import Iterator
from contextlib import contextmanager

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

READ_ONLY = ToolAnnotations(read_only_hint=True, open_world_hint=False)


@contextmanager
def as_tool_error(*expected: type[Exception]) -> Iterator[None]:
    """Deja que el modelo lea un error previsto: el SDK oculta el texto de cualquier otro."""
    try:
        yield
    except expected as error:
        raise ToolError(str(error)) from error
