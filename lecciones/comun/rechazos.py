"""Qué significa cada código HTTP con que un servidor MCP rechaza a un cliente, y qué hacer."""

REFUSALS = {
    401: "El servidor pide un token válido. Pon el suyo en MCP_TOKEN.",
    404: "Ahí no hay un servidor MCP. Su URL suele terminar en /mcp.",
    421: "El servidor no reconoce ese nombre. Añádelo a su MCP_PUBLIC_HOSTS.",
    502: "El proxy responde, pero el servidor no. Comprueba que está en marcha.",
}
