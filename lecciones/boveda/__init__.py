"""Lección 2: las notas de una bóveda real, con búsqueda, enlaces y notas privadas."""
