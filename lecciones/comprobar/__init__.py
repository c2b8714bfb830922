"""Revisa por su comportamiento la lección 1 que ha escrito quien aprende."""
