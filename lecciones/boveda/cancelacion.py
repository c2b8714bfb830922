"""Deja que un trabajo largo se entere de que ya nadie espera su respuesta.

A un hilo no se le puede parar desde fuera: tiene que preguntar él, de vez en cuando.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

from notas_core import NotesError

CANCELLED = "La llamada se canceló."
T = TypeVar("T")
_signal: ContextVar[threading.Event | None] = ContextVar("signal", default=None)


def run(work: Callable[[], T], signal: threading.Event) -> T:
    """Hace el trabajo, que se interrumpe si otro hilo activa `signal`."""
    token = _signal.set(signal)
    try:
        return work()
    finally:
        _signal.reset(token)


def requested() -> bool:
    """Si se ha pedido parar el trabajo de este hilo."""
    signal = _signal.get()
    return signal is not None and signal.is_set()


def checkpoint() -> None:
    """Falla si se ha pedido parar."""
    if requested():
        raise NotesError(CANCELLED)


def cancellable(items: Iterable[T]) -> Iterator[T]:
    """Para un bucle largo: pregunta antes de cada vuelta."""
    signal = _signal.get()
    if signal is None:
        return iter(items)
    return _until(signal, items)


def _until(signal: threading.Event, items: Iterable[T]) -> Iterator[T]:
    for item in items:
        if signal.is_set():
            raise NotesError(CANCELLED)
        yield item
