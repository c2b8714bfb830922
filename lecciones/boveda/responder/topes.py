"""Lo que hace el lector de PDF para no acaparar la máquina. Cada sistema lo pide a su manera."""

import ctypes
import os
import sys
import threading
import time

MAX_MEMORY = 1024**3
OUT_OF_MEMORY = 12  # El código con el que sale el proceso si se pasa.
_BELOW_NORMAL_PRIORITY_CLASS = 0x4000
_THIS_PROCESS = ctypes.c_void_p(-1)  # Así lo nombra Windows.

if sys.platform != "win32":
    import resource


def lower_priority() -> None:
    """Cede el procesador a los demás programas, y el primero de ellos es el servidor."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetPriorityClass(_THIS_PROCESS, _BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)


def limit_memory() -> None:
    """Linux niega la memoria que pase del tope. En los demás sistemas, un hilo la vigila."""
    if sys.platform == "linux":
        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        if hard == resource.RLIM_INFINITY or hard > MAX_MEMORY:
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, hard))
    else:
        threading.Thread(target=_watch_memory, daemon=True).start()


def _watch_memory() -> None:
    while _peak_memory() < MAX_MEMORY:
        time.sleep(0.05)
    os._exit(OUT_OF_MEMORY)  # sys.exit solo terminaría este hilo.


class _MemoryCounters(ctypes.Structure):
    """La estructura PROCESS_MEMORY_COUNTERS de Windows."""

    _fields_ = (
        ("size", ctypes.c_uint32),
        ("page_faults", ctypes.c_uint32),
        ("peak_working_set", ctypes.c_size_t),
        ("others", ctypes.c_size_t * 7),
    )


def _peak_memory() -> int:
    """Los bytes que ha llegado a ocupar este proceso, en Windows o en macOS."""
    if sys.platform == "win32":
        counters = _MemoryCounters()
        ask = ctypes.windll.kernel32.K32GetProcessMemoryInfo
        ask(_THIS_PROCESS, ctypes.byref(counters), ctypes.sizeof(counters))
        peak = int(counters.peak_working_set)
    else:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak
