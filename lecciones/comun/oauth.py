"""Deja entrar solo a quien trae un token válido del proveedor de identidad (lección 11)."""

import asyncio
import logging
import math
import time
from contextlib import suppress

import jwt
from mcp.server.auth.middleware.auth_context import AuthContextMiddleware
from mcp.server.auth.middleware.bearer_auth import BearerAuthBackend, RequireAuthMiddleware
from mcp.server.auth.provider import AccessToken, TokenVerifier
from mcp.server.auth.routes import build_resource_metadata_url, create_protected_resource_routes
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from lecciones.comun.ajustes_http import OAuth
from lecciones.comun.proveedor import Json, ProviderKeys

log = logging.getLogger(__name__)
# Solo los asimétricos. Con HS256, la clave que comprueba una firma también sirve para firmar.
ALGORITHMS = ["EdDSA", *(f"{kind}{n}" for kind in ("RS", "PS", "ES") for n in (256, 384, 512))]
CLOCK_SECONDS = 60  # Lo que puede ir adelantado el reloj del proveedor.
# El texto de un error de PyJWT puede citar parte del token, así que no se escribe.
REASONS: dict[type[Exception], str] = {
    jwt.InvalidAlgorithmError: "no lleva una firma asimétrica, como RS256 o ES256",
    jwt.InvalidKeyError: "su clave no es ninguna de las que se conocen del proveedor",
    jwt.InvalidSignatureError: "su firma es falsa",
    jwt.MissingRequiredClaimError: "le falta iss, aud, sub o exp",
    jwt.InvalidIssuerError: "su emisor (iss) no es MCP_OAUTH_ISSUER",
    jwt.InvalidAudienceError: "su destinatario (aud) no es MCP_OAUTH_AUDIENCE, o MCP_URL",
    jwt.exceptions.InvalidSubjectError: "su sub no es un texto",
    jwt.ExpiredSignatureError: "ha caducado",
    jwt.ImmatureSignatureError: "todavía no vale. Revisa el reloj de esta máquina",
}


class Refused(Exception):
    """Un motivo de rechazo que no da PyJWT. Su texto nunca cita el token."""


class Verifier(TokenVerifier):
    """Decide si un token vale, y anota el motivo de cada rechazo."""

    def __init__(self, keys: ProviderKeys, settings: OAuth) -> None:
        self._keys = keys
        self._settings = settings

    async def verify_token(self, token: str) -> AccessToken | None:
        """Quién es y qué permisos trae, o None si no puede entrar."""
        try:
            claims = await self._claims(token)
        except Exception as error:  # Lo escribe un desconocido, y un error aquí sería un HTTP 500.
            reason = REASONS.get(type(error), "no es un JWT válido")
            log.warning("Token rechazado: %s.", error if isinstance(error, Refused) else reason)
            return None
        if claims["sub"] not in self._settings.users:
            log.warning("Token rechazado: %r no está en MCP_OAUTH_USERS.", claims["sub"])
            return None
        wanted = self._settings.scope
        scopes = _scopes(claims)
        # A Entra ID se le pide «api://aplicacion/leer», y en el token pone solo «leer».
        if wanted.rpartition("/")[2] in scopes:
            scopes.append(wanted)
        if wanted not in scopes:  # Del HTTP 403 se encarga el SDK.
            log.warning("Token rechazado: le falta el permiso %s.", wanted)
        client = str(claims.get("client_id") or "")
        return AccessToken(token=token, client_id=client, scopes=scopes, subject=claims["sub"])

    async def _claims(self, token: str) -> Json:
        """Una clave conocida nunca espera al proveedor. Si ninguna vale, puede haber una nueva."""
        with suppress(jwt.InvalidKeyError, jwt.InvalidSignatureError):
            return self._decode(token, self._signing_key(token))
        await self._keys.refresh()
        return self._decode(token, self._signing_key(token))

    def _signing_key(self, token: str) -> jwt.PyJWK:
        header = jwt.get_unverified_header(token)
        if (algorithm := header.get("alg")) not in ALGORITHMS:
            raise jwt.InvalidAlgorithmError
        usable = []
        for published in self._keys.named(header.get("kid")):
            if published.get("alg", algorithm) == algorithm:
                with suppress(jwt.PyJWTError):  # Es de otra familia, como RSA frente a ES256.
                    usable.append(jwt.PyJWK(published, algorithm))
        for key in usable:
            with suppress(jwt.InvalidSignatureError):
                jwt.api_jws.decode(token, key.key, ALGORITHMS)
                return key
        raise jwt.InvalidSignatureError if usable else jwt.InvalidKeyError

    def _decode(self, token: str, key: jwt.PyJWK) -> Json:
        unchecked = jwt.decode(token, options={"verify_signature": False})
        times = [unchecked[name] for name in ("exp", "nbf", "iat") if name in unchecked]
        if not all(isinstance(each, int | float) and math.isfinite(each) for each in times):
            raise Refused("su exp, su nbf o su iat no es un número")
        claims = jwt.decode(
            token,
            key.key,
            ALGORITHMS,
            # Aquí no se usa jti, y hay proveedores que lo escriben como un número.
            options={"require": ["iss", "aud", "sub", "exp"], "verify_jti": False},
            issuer=self._keys.issuer,
            audience=self._settings.audience,
            leeway=CLOCK_SECONDS,
        )
        if claims["exp"] <= time.time():  # El margen del reloj no alarga la vida de un token.
            raise jwt.ExpiredSignatureError
        return claims


def _scopes(claims: Json) -> list[str]:
    """Cada proveedor los escribe a su modo: en scope o en scp, y como texto o como lista."""
    found = []
    for written in (claims.get("scope"), claims.get("scp")):
        if isinstance(written, str):
            found += written.split()
        elif isinstance(written, list):
            found += [each for each in written if isinstance(each, str)]
    return found


def require_oauth(app: ASGIApp, settings: OAuth) -> ASGIApp:
    """Envuelve la aplicación entera. Solo son públicos los metadatos, que dicen cómo entrar."""
    keys = ProviderKeys(str(settings.issuer))
    scopes = [settings.scope]
    [metadata] = create_protected_resource_routes(settings.url, [settings.issuer], scopes)
    metadata_url = build_resource_metadata_url(settings.url)
    required = RequireAuthMiddleware(app, scopes, metadata_url, scopes_supported=scopes)
    backend = BearerAuthBackend(Verifier(keys, settings))
    guarded = AuthenticationMiddleware(AuthContextMiddleware(required), backend)

    async def routed(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":  # Dura desde que el servidor arranca hasta que se para.
            refreshing = asyncio.create_task(keys.keep_fresh())
            await app(scope, receive, send)
            refreshing.cancel()
        else:
            await (metadata if scope["path"] == metadata.path else guarded)(scope, receive, send)

    return routed
