"""El error que comparten todas las piezas del verificador."""


class VerifierError(Exception):
    """Un fallo previsto. Su texto es una línea con la causa y la salida."""
