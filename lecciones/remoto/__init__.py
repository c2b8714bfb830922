"""Lección 4: un recorrido por el protocolo, servido por Streamable HTTP."""
