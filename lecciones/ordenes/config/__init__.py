"""La orden config, que conecta un servidor con un cliente MCP."""
