"""Lección 5: un puente entre un cliente MCP y un backend HTTP."""
