"""La cuenta del contexto: el texto que un modelo puede tener a la vista, medido en tokens."""

import json

BYTES_PER_TOKEN = 3  # Una estimación prudente: cada modelo parte el texto a su manera.


def estimate(value: object) -> int:
    """Cuántos tokens ocupa, más o menos, algo que se envía como JSON."""
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace")) // BYTES_PER_TOKEN


def cut(text: str, tokens: int) -> str:
    """El principio de un texto, hasta donde cabe en esos tokens."""
    return text.encode(errors="replace")[: tokens * BYTES_PER_TOKEN].decode(errors="ignore")


class Budget:
    """Cuánto contexto lleva gastado una pregunta."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.counted = 0  # Lo que el servidor dijo haber leído la última vez.
        self.added = 0  # Una estimación de lo añadido desde entonces.

    def room(self) -> int:
        """Lo que puede ocupar un resultado: un cuarto del total, si queda otro para responder."""
        quarter = self.size // 4
        return min(quarter, self.size - quarter - self.counted - self.added)

    def settle(self, read: int, total: int) -> bool:
        """Anota la cuenta del servidor, si la da, y dice si parece que cupo todo."""
        if not read:
            return True
        # Ollama quita en silencio lo que no cabe. Se nota en que lee mucho menos de lo enviado.
        at_least = self.counted + self.added // 4
        self.counted = read
        self.added = 0
        return read >= at_least and total <= self.size
