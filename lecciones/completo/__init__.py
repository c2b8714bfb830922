"""La bóveda con su mapa y, si lo pides, con significado y escritura: todo en un solo servidor."""
