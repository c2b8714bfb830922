"""Deja entrar solo a quien trae un token válido del proveedor de identidad (lección 11)."""

import asyncio
import logging
import time
from typing import Any

import httpx2
import jwt
from mcp.server.auth.middleware.auth_context import AuthContextMiddleware
from mcp.server.auth.middleware.bearer_auth import BearerAuthBackend, RequireAuthMiddleware
from mcp.server.auth.provider import AccessToken, TokenVerifier
from mcp.server.auth.routes import build_resource_metadata_url, create_protected_resource_routes
from pydantic import AnyHttpUrl
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

log = logging.getLogger(__name__)
SCOPE = "notas:leer"
# Solo los asimétricos. Con HS256, la clave que comprueba una firma también sirve para firmar.
ALGORITHMS = ["EdDSA", *(f"{kind}{n}" for kind in ("RS", "PS", "ES") for n in (256, 384, 512))]
CLOCK_SECONDS = 60  # Lo que puede ir adelantado el reloj del proveedor.
MAX_SECONDS = 5  # Lo que puede tardar el proveedor, sumando todas las peticiones.
PAUSE_SECONDS = 5  # Entre dos descargas. Si no, cada token inventado provocaría una.
REFRESH_SECONDS = 300  # Lo que tarda en dejar de valer una clave que el proveedor retira.
# El texto de un error de PyJWT puede citar parte del token, así que no se escribe.
REASONS: dict[type[Exception], str] = {
    jwt.InvalidAlgorithmError: "no lleva una firma asimétrica, como RS256 o ES256",
    jwt.InvalidKeyError: "su clave no es ninguna de las que se conocen del proveedor",
    jwt.InvalidSignatureError: "su firma es falsa",
    jwt.MissingRequiredClaimError: "le falta iss, aud, sub o exp",
    jwt.InvalidIssuerError: "su emisor (iss) no es MCP_OAUTH_ISSUER",
    jwt.InvalidAudienceError: "su destinatario (aud) no es MCP_URL",
    jwt.ExpiredSignatureError: "ha caducado",
    jwt.ImmatureSignatureError: "todavía no vale. Revisa el reloj de esta máquina",
}


class ProviderKeys:
    """Las claves públicas con las que se comprueba la firma del proveedor."""

    def __init__(self, issuer: str) -> None:
        self.issuer = issuer
        self._keys: dict[str | None, dict[str, Any]] = {}
        self._downloading = asyncio.Lock()
        self._not_before = 0.0

    async def find(self, key_id: str | None) -> dict[str, Any] | None:
        """Una clave conocida nunca espera al proveedor. Una desconocida puede ser nueva."""
        if key_id not in self._keys:
            await self._refresh()
        return self._keys.get(key_id)

    async def keep_fresh(self) -> None:
        while True:
            await self._refresh()
            await asyncio.sleep(REFRESH_SECONDS)

    async def _refresh(self) -> None:
        async with self._downloading:
            if time.monotonic() < self._not_before:
                return
            try:
                self._keys = await asyncio.wait_for(self._download(), MAX_SECONDS)
            except Exception as error:  # Responda lo que responda, las conocidas siguen valiendo.
                log.warning("No llegan las claves de %s: %r", self.issuer, error)
            self._not_before = time.monotonic() + PAUSE_SECONDS

    async def _download(self) -> dict[str | None, dict[str, Any]]:
        issuer = httpx2.URL(self.issuer)
        path = issuer.path.rstrip("/")
        # Sin https, el proveedor está en esta máquina, y un proxy no llegaría a él.
        async with httpx2.AsyncClient(trust_env=issuer.scheme == "https", timeout=None) as http:
            response = await http.get(issuer.join(f"{path}/.well-known/openid-configuration"))
            if not response.is_success:
                other = issuer.join(f"/.well-known/oauth-authorization-server{path}")
                response = await http.get(other)
            metadata = response.raise_for_status().json()
            if metadata["issuer"] != self.issuer:
                raise ValueError(f"se llama {metadata['issuer']}. Corrige MCP_OAUTH_ISSUER")
            address = httpx2.URL(metadata["jwks_uri"])
            if address.scheme != "https" and address.origin != issuer.origin:
                raise ValueError(f"las publica sin https, en {address}")
            keys = (await http.get(address)).raise_for_status().json()["keys"]
        return {key.get("kid"): key for key in keys if key.get("use", "sig") == "sig"}


class Verifier(TokenVerifier):
    def __init__(self, keys: ProviderKeys, audience: str, users: list[str]) -> None:
        self.keys, self.audience, self.users = keys, audience, users

    async def verify_token(self, token: str) -> AccessToken | None:
        try:
            access = await self._read(token)
        except Exception as error:  # Lo escribe un desconocido, y un error aquí sería un HTTP 500.
            log.warning("Token rechazado: %s.", REASONS.get(type(error), "no es un JWT válido"))
            return None
        if access.subject not in self.users:
            log.warning("Token rechazado: %r no está en MCP_OAUTH_USERS.", access.subject)
            return None
        if SCOPE not in access.scopes:  # Del HTTP 403 se encarga el SDK.
            log.warning("Token rechazado: le falta el permiso %s.", SCOPE)
        return access

    async def _read(self, token: str) -> AccessToken:
        header = jwt.get_unverified_header(token)
        if (algorithm := header.get("alg")) not in ALGORITHMS:
            raise jwt.InvalidAlgorithmError
        key = await self.keys.find(header.get("kid"))
        if key is None or key.get("alg", algorithm) != algorithm:
            raise jwt.InvalidKeyError
        claims = jwt.decode(
            token,
            jwt.PyJWK(key, algorithm).key,
            ALGORITHMS,
            options={"require": ["iss", "aud", "sub", "exp"]},
            issuer=self.keys.issuer,
            audience=self.audience,
            leeway=CLOCK_SECONDS,
        )
        if claims["exp"] <= time.time():  # El margen del reloj no alarga la vida de un token.
            raise jwt.ExpiredSignatureError
        scopes = claims.get("scope", claims.get("scp", []))  # Cada proveedor lo escribe a su modo.
        return AccessToken(
            token=token,
            client_id=claims.get("client_id", ""),
            scopes=scopes.split() if isinstance(scopes, str) else scopes,
            subject=claims["sub"],
        )


def require_oauth(app: ASGIApp, issuer: AnyHttpUrl, url: AnyHttpUrl, users: list[str]) -> ASGIApp:
    """Envuelve la aplicación entera. Solo son públicos los metadatos, que dicen cómo entrar."""
    keys = ProviderKeys(str(issuer))
    [metadata] = create_protected_resource_routes(url, [issuer], [SCOPE])
    metadata_url = build_resource_metadata_url(url)
    required = RequireAuthMiddleware(app, [SCOPE], metadata_url, scopes_supported=[SCOPE])
    backend = BearerAuthBackend(Verifier(keys, str(url), users))
    guarded = AuthenticationMiddleware(AuthContextMiddleware(required), backend)

    async def routed(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":  # Dura desde que el servidor arranca hasta que se para.
            refreshing = asyncio.create_task(keys.keep_fresh())
            await app(scope, receive, send)
            refreshing.cancel()
        else:
            await (metadata if scope["path"] == metadata.path else guarded)(scope, receive, send)

    return routed
