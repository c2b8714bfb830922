"""Lección 3: un servidor local cuyas herramientas activa un archivo de ajustes."""
