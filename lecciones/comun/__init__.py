"""Lo que necesitan varias lecciones. No importa ninguna, ni tampoco ninguna orden."""
