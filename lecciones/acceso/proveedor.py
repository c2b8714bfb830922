"""El sustituto de un proveedor de identidad. No protege nada: da un token a quien se lo pide."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qsl

import httpx2
import jwt
from cryptography.hazmat.primitives.asymmetric import ec

from lecciones.comun.sustituto import LocalServer, QuietHandler

KEY = ec.generate_private_key(ec.SECP256R1())
KEY_ID = f"clave-{time.time():.0f}"  # Cada arranque estrena clave, y su nombre lo dice.
# Lo que el proveedor dice que sabe hacer. Sin los tres últimos, Claude Code lo rechaza.
SUPPORTED = {
    "code_challenge_methods_supported": ["S256"],
    "response_types_supported": ["code"],
    "subject_types_supported": ["public"],
    "id_token_signing_alg_values_supported": ["ES256"],
}
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def sign(issuer: str, audience: str, key: Any = KEY, **changes: object) -> str:
    """Un token correcto, salvo por esos cambios. None quita un dato, o la firma."""
    claims = {"iss": issuer, "aud": audience, "sub": "yo", "scope": "notas:leer"}
    changed = {**claims, "exp": int(time.time()) + 3600, **changes}
    payload = {name: value for name, value in changed.items() if value is not None}
    return jwt.encode(payload, key, "ES256" if key else "none", {"kid": KEY_ID})


def samples(issuer: str, audience: str) -> dict[str, str]:
    """Un token correcto, y otros con un defecto cada uno."""
    return {
        "Correcto": sign(issuer, audience),
        "Sin firma": sign(issuer, audience, key=None),
        "Con una firma falsa": sign(issuer, audience, key=ec.generate_private_key(KEY.curve)),
        "Caducado": sign(issuer, audience, exp=int(time.time()) - 3600),
        "Sin caducidad": sign(issuer, audience, exp=None),
        "De otro emisor": sign("https://otro.example", audience),
        "Para otro servidor": sign(issuer, "https://otro.example/mcp"),
        "De otra persona": sign(issuer, audience, sub="visita"),
        "Sin el permiso": sign(issuer, audience, scope="fotos:ver"),
    }


class Provider(QuietHandler):
    """Las pocas rutas que necesita un cliente para iniciar sesión."""

    def do_GET(self) -> None:
        """Atiende cualquier petición."""
        issuer = f"http://127.0.0.1:{self.connection.getsockname()[1]}"
        body = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        path, _, query = self.path.partition("?")
        match path, dict(parse_qsl(query or body)):
            case "/.well-known/openid-configuration", _:
                routes = ("registration", "authorization", "token")
                metadata = {f"{name}_endpoint": f"{issuer}/{name}" for name in routes}
                metadata |= {"issuer": issuer, "jwks_uri": f"{issuer}/claves"}
                self.send_json(200, metadata | SUPPORTED)
            case "/claves", _:
                public = jwt.algorithms.ECAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
                self.send_json(200, {"keys": [public | {"kid": KEY_ID}]})
            case "/registration", _ if body:
                self.send_json(201, json.loads(body) | {"client_id": "cliente"})
            case "/authorization", {"redirect_uri": back, "resource": url, "state": state, **rest}:
                # Uno de verdad pide aquí la contraseña, y al canjear el código comprueba PKCE.
                reply = {"code": sign(issuer, url, scope=rest.get("scope")), "state": state}
                self.send_response(302)
                self.send_header("Location", str(httpx2.URL(back).copy_merge_params(reply)))
                self.end_headers()
            case "/token", {"code": code}:
                self.send_json(200, {"access_token": code, "token_type": "Bearer"})
            case "/muestras", {"para": url}:
                self.send_json(200, samples(issuer, url))
            case _:
                self.send_json(404, {"error": "invalid_request"})

    do_POST = do_GET


@contextmanager
def serving(port: int = 0) -> Iterator[str]:
    """Lo tiene en marcha mientras dura el `with`, y da su URL."""
    with LocalServer(Provider, port) as server:
        yield server.url
