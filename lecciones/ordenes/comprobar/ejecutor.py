"""El proceso que ejecuta el código de quien aprende. Escribe una línea JSON por suceso."""

import faulthandler
import importlib
import json
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lecciones.ordenes.comprobar.trabajo import Failure, Pending, Work


@contextmanager
def awaiting_everything(folder: Path) -> Iterator[None]:
    """Un await olvidado no da error, solo un aviso. Si lo hay, explica el paso mejor que nada."""
    sys.set_coroutine_origin_tracking_depth(1)  # Así cada corrutina recuerda dónde se creó.
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            yield
        finally:
            for warning in caught or []:
                forgotten: Any = warning.source
                for file, line, caller in getattr(forgotten, "cr_origin", None) or []:
                    # Fuera de una función no cabe un await.
                    if Path(file).parent == folder and caller != "<module>":
                        name = forgotten.__name__
                        got = f"no llegó a empezar ({Path(file).name}, línea {line})"
                        hint = f"{name} es una función async: falta un await delante de la llamada."
                        raise Failure(f"que {name} se ejecutara", got, hint)


def main(folder: str, scratch: str, seconds: str, lesson: str = "1") -> None:
    """Hace los pasos de una lección, hasta el primero que falla."""
    steps = importlib.import_module(f"lecciones.ordenes.comprobar.leccion{lesson}").STEPS
    # La mitad del plazo, para que un programa colgado se pare antes de que nos paren a nosotros.
    work = Work(Path(folder), Path(scratch), float(seconds) / 2)
    channel = os.fdopen(os.dup(1), "w", encoding="utf-8")
    for descriptor, name in ((1, "stdout"), (2, "stderr")):  # Sus print no se mezclan con el JSON.
        os.dup2(os.open(work.scratch / name, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.path.insert(0, folder)
    sys.argv = ["server.py"]  # Por si su código mira los argumentos al importarse.

    def send(**message: object) -> None:
        print(json.dumps(message), file=channel, flush=True)

    for step in steps:
        send(start=step.__doc__)
        faulthandler.dump_traceback_later(float(seconds), exit=True)  # Corta hasta un bucle en C.
        try:
            with awaiting_everything(work.folder):
                skipped = step(work)
            send(passed=skipped)
        except BaseException as error:  # También un sys.exit() del código revisado.
            while isinstance(error, BaseExceptionGroup):
                error = error.exceptions[0]
            failure = error if isinstance(error, Failure) else work.explain(error)
            send(failed=failure.args, pending=isinstance(failure, Pending))
            return
    send(done=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
