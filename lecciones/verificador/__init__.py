"""Lección 6: el agente edita, un verificador lo demuestra y una compuerta aprueba."""
