"""Dice si un servidor MCP cualquiera funcionará en un asistente. Lista, y nunca llama."""
