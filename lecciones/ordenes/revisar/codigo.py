"""Busca en el archivo de un servidor de Python las herramientas que se pierden sin avisar."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from lecciones.ordenes.revisar.informe import Finding, fault

REGISTERS = r"(\w+)\.(?:add_)?(?:tool|prompt|resource)\b"
IMPORT = re.compile(r"(?m)^ *(?:from|import) (\w+)")
TOOL = re.compile(r"(?m)^@[\w.]+\.tool\((?:annotations=\w+)?\)\n(?:async )?def (\w+)")
Function = ast.FunctionDef | ast.AsyncFunctionDef


def review_source(file: Path) -> Iterator[Finding]:
    """run() no vuelve mientras sirve: lo que el archivo define debajo no llega a existir."""
    statements = _parse(file).body
    position = _position_of_run(statements)
    if position is None:
        return
    run_line = statements[position].lineno
    needed = {name for node in statements[: position + 1] for name in _names(node)}
    for node in statements[position + 1 :]:
        name = getattr(node, "name", "esa parte")  # Solo lo tienen las funciones y las clases.
        if name in needed or re.search(rf"(?m)^@?{REGISTERS}", ast.unparse(node)):
            cause = f"La línea {node.lineno} de {file.name} no se ejecuta: va después de run()."
            yield fault(cause, f"Pon {name} antes del if __name__ o del run() (línea {run_line}).")


def _position_of_run(statements: list[ast.stmt]) -> int | None:
    """Cuál de las sentencias arranca el servidor, ella misma o a través de una función."""
    servers = ["mcp", *re.findall(REGISTERS, "\n".join(map(ast.unparse, statements)))]
    starters = {f"{server}.{run}" for server in servers for run in ("run", "run_stdio_async")}
    for position, node in enumerate(statements):
        if not any(ast.unparse(call.func) in starters for call in _calls(node)):
            continue
        if not isinstance(node, Function | ast.ClassDef):
            return position
        starters.add(node.name)
    return None


def review_split(file: Path, offered: set[str]) -> Iterator[Finding]:
    """Importar el archivo que está en marcha lo ejecuta otra vez, y crea un segundo servidor."""
    for module in sorted(set(IMPORT.findall(_text(file))) - {file.stem}):
        other = file.with_name(f"{module}.py")
        code = _text(other)
        lost = ", ".join(name for name in TOOL.findall(code) if name not in offered)
        if lost and file.stem in IMPORT.findall(code):
            cause = f"No ofrece {lost}, de {other.name}: ese archivo importa {file.name}."
            yield fault(cause, f"Quita ese import y pon las herramientas en {file.name}.")


def review_apps(file: Path, offered: set[str]) -> Iterator[Finding]:
    """Un servidor recoge las herramientas de Apps() al crearse, y solo si va en `extensions`."""
    tree = _parse(file)
    for apps in re.findall(r"(\w+)(?:: Apps)? = (?:\w+\.)*Apps\(\)", ast.unparse(tree)):
        lost = ", ".join(name for name in _tools_of(apps, tree) if name not in offered)
        if lost:
            cause = f"No ofrece {lost}: lleva @{apps}.tool, y el servidor no la ha recogido."
            cure = f"Crea el servidor debajo de ella, con MCPServer(..., extensions=[{apps}])."
            yield fault(cause, cure)


def _tools_of(apps: str, tree: ast.Module) -> Iterator[str]:
    """Los nombres de las herramientas que se le añaden siempre, y no dentro de un `if`."""
    functions = [node for node in tree.body if isinstance(node, Function)]
    functions += [node for outer in functions for node in outer.body if isinstance(node, Function)]
    for function in functions:
        for call in function.decorator_list:
            if isinstance(call, ast.Call) and ast.unparse(call.func) == f"{apps}.tool":
                yield from _tool_name(function, call)


def _tool_name(function: Function, decorator: ast.Call) -> list[str]:
    """El de la función, o el de name=. Ninguno, si hay que ejecutar el código para saberlo."""
    given = [keyword.value for keyword in decorator.keywords if keyword.arg == "name"]
    if not given:
        return [function.name]
    return [str(value.value) for value in given if isinstance(value, ast.Constant)]


def _parse(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes())
    except (SyntaxError, ValueError, OSError):  # El servidor puede usar un Python más nuevo.
        return ast.parse("")


def _text(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig", "replace")
    except OSError:
        return ""


def _calls(node: ast.AST) -> list[ast.Call]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Call)]


def _names(node: ast.AST) -> list[str]:
    return [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]
