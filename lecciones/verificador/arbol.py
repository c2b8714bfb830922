"""Arranca un proceso de modo que se le pueda terminar junto con sus descendientes."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# Sin stdin: el del servidor es el canal del protocolo.
STREAMS: dict[str, Any] = {
    "stdin": subprocess.DEVNULL,
    "stdout": subprocess.PIPE,
    "stderr": subprocess.STDOUT,
    "bufsize": 0,
}

if sys.platform != "win32":
    import os
    import signal
    from contextlib import suppress

    @contextmanager
    def process_tree(
        argv: Sequence[str], cwd: Path, env: dict[str, str]
    ) -> Iterator[subprocess.Popen[bytes]]:
        """Al salir del bloque muere todo el grupo de procesos."""
        process = subprocess.Popen(argv, cwd=cwd, env=env, start_new_session=True, **STREAMS)
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

else:
    import ctypes
    from ctypes import wintypes

    CREATE_SUSPENDED = 0x4
    EXTENDED_LIMIT_INFORMATION = 9
    KILL_ON_JOB_CLOSE = 0x2000
    PROCESS_ACCESS = 0x1 | 0x100 | 0x800  # Terminar, poner cuota y reanudar.

    kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
    kernel32.CreateJobObjectW.restype = kernel32.OpenProcess.restype = wintypes.HANDLE

    class JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION. Solo se usa el campo flags."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set", ctypes.c_size_t * 2),
            ("active_processes", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("classes", wintypes.DWORD * 2),
            ("io_counters", ctypes.c_uint64 * 6),
            ("memory", ctypes.c_size_t * 4),
        )

    @contextmanager
    def process_tree(
        argv: Sequence[str], cwd: Path, env: dict[str, str]
    ) -> Iterator[subprocess.Popen[bytes]]:
        """Windows no mata por grupos: usa un «job», que al cerrarse se lleva sus procesos."""
        # Nace en pausa para que no pueda tener hijos antes de entrar en el job.
        flags = CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW
        process = subprocess.Popen(argv, cwd=cwd, env=env, creationflags=flags, **STREAMS)
        job = wintypes.HANDLE(kernel32.CreateJobObjectW(None, None))
        handle = wintypes.HANDLE(kernel32.OpenProcess(PROCESS_ACCESS, False, process.pid))
        limits = JobLimits(flags=KILL_ON_JOB_CLOSE)
        try:
            if not kernel32.SetInformationJobObject(
                job, EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
            ) or not kernel32.AssignProcessToJobObject(job, handle):
                raise ctypes.WinError(ctypes.get_last_error())
            ctypes.WinDLL("ntdll").NtResumeProcess(handle)
            yield process
        finally:
            kernel32.CloseHandle(handle)
            kernel32.CloseHandle(job)
            process.kill()  # Por si no llegó a entrar en el job.
            process.wait()
