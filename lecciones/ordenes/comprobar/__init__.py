"""Revisa por su comportamiento lo que ha escrito quien aprende. Cada leccionN.py da sus STEPS."""
