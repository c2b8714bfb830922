"""Los pasos de la lección 1."""

from lecciones.ordenes.comprobar import pasos_nucleo, pasos_servidor

STEPS = [*pasos_nucleo.STEPS, *pasos_servidor.STEPS]
