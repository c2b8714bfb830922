"""Lee una descripción OpenAPI: qué operaciones tiene, en qué ruta y dónde esperan el token."""

import hashlib
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from lecciones.puente.contrato import TOKEN_VARIABLE, BridgeError, clip

Json = dict[str, Any]

METHODS = ("get", "head", "options", "post", "put", "patch", "delete", "trace")
# Las API de los modelos admiten 64 caracteres, pero el cliente antepone el nombre del servidor.
MAX_NAME = 50
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
BEARER = ("Authorization", "Bearer ")
# Lo que lanza Python al recorrer un JSON que no tiene la forma esperada.
MALFORMED = (AttributeError, LookupError, TypeError, ValueError, RecursionError)


@dataclass(frozen=True)
class Operation:
    """Un método en una ruta. `shared` es lo que la descripción dice para toda esa ruta."""

    name: str
    method: str
    path: str
    details: Json
    shared: Json


@dataclass(frozen=True)
class Description:
    """El documento, la ruta de la que salió y la carpeta bajo la que se buscó, si la hay."""

    document: Json
    location: str
    folder: str = ""

    def lookup(self, reference: str) -> Any:
        """Lo que señala un $ref. Solo se busca dentro del documento: no se descarga nada."""
        if not reference.startswith("#/"):
            raise BridgeError(f"Su $ref a «{clip(reference)}» apunta fuera de la descripción.")
        node: Any = self.document
        try:
            for step in unquote(reference).split("/")[1:]:
                key = step.replace("~1", "/").replace("~0", "~")
                node = node[int(key)] if isinstance(node, list) else node[key]
        except MALFORMED:
            raise BridgeError(f"Su $ref a «{clip(reference)}» no lleva a nada.") from None
        return node

    def resolve(self, node: Any) -> Any:
        """Sigue los $ref hasta llegar a algo que no lo sea, y conserva lo escrito a su lado."""
        followed = set()
        while isinstance(node, dict) and "$ref" in node:
            reference = node["$ref"]
            if reference in followed:
                raise BridgeError(f"Su $ref a «{clip(reference)}» apunta a sí mismo.")
            followed.add(reference)
            beside = {key: value for key, value in node.items() if key != "$ref"}
            target = self.lookup(reference)
            node = target | beside if beside else target
        return node

    def operations(self) -> tuple[list[Operation], dict[str, str]]:
        """Las operaciones, cada una con un nombre distinto, y por qué no se lee alguna ruta."""
        found = []
        unreadable = {}
        for path, item in self.document["paths"].items():
            if path.startswith("x-"):
                continue
            try:
                found += _operations_of(path, self.resolve(item))
            except BridgeError as error:
                unreadable[path] = str(error)
            except MALFORMED:
                unreadable[path] = "Esa ruta está mal escrita en la descripción."
        uses = Counter(operation.name for operation in found)
        return [_with_unique_name(each, uses[each.name]) for each in found], unreadable

    def base_path(self, operation: Operation) -> str:
        """Lo que va delante de la ruta. De `servers` se toma la ruta, pero nunca el servidor."""
        places = (operation.details, operation.shared, self.document)
        servers = next((place["servers"] for place in places if place.get("servers")), None)
        if servers is None:
            is_included = any(path.startswith(f"{self.folder}/") for path in self.document["paths"])
            return "" if is_included else self.folder
        paths = [self._path_of(server) for server in servers]
        # Entre producción, pruebas y demás, vale la ruta bajo la que está la propia descripción.
        likely = [path for path in paths if self.location.startswith(f"{path}/")]
        return max(likely, key=len, default=paths[0])

    def _path_of(self, server: Json) -> str:
        variables = server.get("variables") or {}
        url = PLACEHOLDER.sub(lambda name: str(variables[name[1]]["default"]), server["url"])
        return urlsplit(urljoin(self.location, url or "/")).path.rstrip("/")

    def token_header(self, operation: Operation) -> tuple[str, str] | None:
        """La cabecera en la que va el token y lo que se le antepone, o None si no lo lleva."""
        schemes = (self.document.get("components") or {}).get("securitySchemes") or {}
        options = operation.details.get("security", self.document.get("security"))
        if options is None:  # Muchas API exigen un token sin decirlo en cada operación.
            headers = (_header_for(self.resolve(scheme)) for scheme in schemes.values())
            return next(filter(None, headers), BEARER)
        # Cada opción nombra las credenciales que hacen falta a la vez, y el puente tiene una.
        names = [name for option in options if len(option) == 1 for name in option]
        for name in names:
            if header := _header_for(self.resolve(schemes.get(name, {}))):
                return header
        if not options or {} in options:
            return None
        raise BridgeError(
            f"Pide una credencial que el puente no sabe enviar: {TOKEN_VARIABLE} solo viaja "
            "como Bearer o en una cabecera."
        )


def portable(text: str) -> str:
    """El texto con solo letras ASCII, cifras, «_» y «-», que es lo que aceptan todos los hosts."""
    spelled = unicodedata.normalize("NFC", text).replace("ñ", "ni").replace("Ñ", "NI")
    letters = unicodedata.normalize("NFKD", spelled)
    plain = "".join(char for char in letters if not unicodedata.combining(char))
    return "_".join(re.findall(r"[A-Za-z0-9_-]+", plain))


def _operations_of(path: str, item: Json) -> list[Operation]:
    operations = []
    for method, details in item.items():
        if method not in METHODS:
            continue
        name = portable(str(details.get("operationId") or "")) or portable(f"{method} {path}")
        if not re.match(r"[A-Za-z_]", name):
            name = f"_{name}"
        operations.append(Operation(name, method.upper(), path, details, item))
    return operations


def _with_unique_name(operation: Operation, uses: int) -> Operation:
    if uses == 1 and len(operation.name) <= MAX_NAME:
        return operation
    # Numerarlas por orden haría que, al cambiar la API, un nombre de --permitir pasara a otra.
    identity = ascii((operation.method, operation.path)).encode()
    suffix = "_" + hashlib.sha256(identity).hexdigest()[:6]
    return replace(operation, name=operation.name[: MAX_NAME - len(suffix)] + suffix)


def _header_for(scheme: Json) -> tuple[str, str] | None:
    kind = scheme.get("type")
    if kind in ("oauth2", "openIdConnect"):
        return BEARER
    if kind == "http" and scheme["scheme"].lower() == "bearer":
        return BEARER
    in_header = kind == "apiKey" and scheme["in"] == "header"
    if in_header and re.fullmatch(r"[A-Za-z0-9_.-]+", scheme["name"]):
        return scheme["name"], ""
    return None
