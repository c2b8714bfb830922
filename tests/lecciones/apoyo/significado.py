"""Un sustituto del modelo que apunta lo que recibe, y una bóveda que lo usa."""

import sqlite3
import time
from contextlib import ExitStack, closing
from unittest import mock

from lecciones.significado import simulado


def eventually(condition):
    """Espera al hilo del índice, con un tope que solo se alcanza si algo va mal."""
    for _ in range(6000):
        if result := condition():
            return result
        time.sleep(0.005)
    raise AssertionError("el índice de significado no llegó al estado esperado")


def names(results):
    return [hit.nombre for hit in results.resultados]


def ready(vault, query, **options):
    """La primera respuesta que no avisa de que faltan vectores."""

    def complete():
        results = vault.search(query, **options)
        return None if any("cubre" in warning for warning in results.avisos) else results

    return eventually(complete)


def stored(path):
    with closing(sqlite3.connect(path, timeout=30)) as db:
        return {passage for (passage,) in db.execute("SELECT passage FROM vectors")}


class Lab(ExitStack):
    """Arranca servidores sobre una misma carpeta y una misma caché, y los para al salir."""

    def __init__(self, folder):
        super().__init__()
        self.root, self.cache = folder / "notas", folder / "cache" / "vectores.sqlite"
        self.root.mkdir()
        self.answer = simulado.by_topics  # Una prueba puede cambiarla en cualquier momento.
        self.requests = []
        self.running = []
        self.enter_context(mock.patch("lecciones.comun.modelos.PAUSES", (0, 0)))
        self.url = self.enter_context(simulado.serving(self._record))
        self.callback(self.stop)

    def _record(self, texts):
        self.requests.append(texts)
        return self.answer(texts)

    @property
    def sent(self):
        return [text for texts in self.requests for text in texts]

    def write(self, notes):
        for name, text in notes.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text.encode())

    def arguments(self, *options, model="simulado"):
        where = ["--url", self.url, "--cache", str(self.cache)]
        return [str(self.root), "--modelo", model, *where, *options]

    def start(self, *options, model="simulado"):
        from lecciones.significado import server

        args = server.build_parser().parse_args(self.arguments(*options, model=model))
        stack = ExitStack()
        self.running.append(stack)
        vault = server.boveda.open_vault(args)
        addon = server.open_addon(args)
        stack.callback(addon.close)
        vault.rank_with(addon.ranker(vault))
        return vault

    def stop(self):
        while self.running:
            self.running.pop().close()
