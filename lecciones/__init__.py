"""Las lecciones 2 a 12 del curso. La lección 1 es la raíz del repositorio."""

__version__ = "2.0.0"
