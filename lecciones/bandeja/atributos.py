"""Lo que un archivo tiene además de su texto: su dueño, sus permisos y su fecha de creación.

Una nota se cambia poniendo otro archivo en su lugar, así que hay que pasárselo todo al nuevo.
"""

import ctypes
import os
import shutil
import sys
from pathlib import Path

from notas_core import NotesError

BY_HAND = "o cambia la nota a mano."
_DACL_SECURITY_INFORMATION = 4  # Así pide Windows la lista de quién puede hacer qué.
_TICKS_TO_1970 = 116_444_736_000_000_000  # Windows cuenta desde 1601, de 100 en 100 nanosegundos.


def check_replaceable(path: Path) -> None:
    """Falla, con la causa, si al sustituir la nota se perdería algo o no habría permiso."""
    info = os.lstat(path)
    if info.st_nlink > 1:
        raise NotesError(
            "La nota tiene un enlace duro, que es otro nombre para el mismo archivo, y los dos "
            f"se separarían. Quita ese otro nombre, {BY_HAND}"
        )
    if not _can_keep_owner(info, path.parent):
        raise NotesError(
            "La nota es de otro usuario, o de un grupo que no es tuyo, y al guardarla cambiaría "
            f"de dueño. Hazla tuya con chown, {BY_HAND}"
        )
    if not info.st_mode & 0o200:  # Su dueño no puede escribir.
        raise NotesError(f"La nota es de solo lectura. Dale permiso de escritura, {BY_HAND}")
    if not os.access(path.parent, os.W_OK):
        raise NotesError(f"No hay permiso para escribir en su carpeta. Dáselo, {BY_HAND}")


if sys.platform == "win32":
    import msvcrt

    def _can_keep_owner(info: os.stat_result, folder: Path) -> bool:
        return True  # En Windows el acceso lo dan los permisos, que sí se copian.

    def copy(path: Path, temporary: Path, descriptor: int) -> None:
        """Le da al archivo temporal, aún vacío, los permisos y la fecha de creación de la nota."""
        security = ctypes.WinDLL("advapi32", use_last_error=True)
        rules = ctypes.create_string_buffer(128 * 1024)  # Una lista de permisos no pasa de 64 KiB.
        wanted = _DACL_SECURITY_INFORMATION
        needed = ctypes.byref(ctypes.c_uint32())
        # Un disco exFAT no tiene permisos que leer. Si los hay y no se pueden copiar, es un error.
        has_rules = security.GetFileSecurityW(str(path), wanted, rules, len(rules), needed)
        if has_rules and not security.SetFileSecurityW(str(temporary), wanted, rules):
            raise ctypes.WinError(ctypes.get_last_error())
        info = os.lstat(path)
        created = getattr(info, "st_birthtime_ns", info.st_ctime_ns)
        ticks = ctypes.c_uint64(created // 100 + _TICKS_TO_1970)
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
        ctypes.windll.kernel32.SetFileTime(handle, ctypes.byref(ticks), None, None)

else:

    def _can_keep_owner(info: os.stat_result, folder: Path) -> bool:
        if os.geteuid() == 0:
            return True
        groups = (os.getegid(), *os.getgroups(), os.stat(folder).st_gid)  # El último se hereda.
        return info.st_uid == os.geteuid() and info.st_gid in groups

    def copy(path: Path, temporary: Path, descriptor: int) -> None:
        """Le da al archivo temporal, aún vacío, el dueño y los permisos de la nota."""
        info = os.lstat(path)
        os.fchown(descriptor, info.st_uid, info.st_gid)
        shutil.copystat(path, temporary)  # La fecha de modificación se renueva al escribir.
        # macOS adelanta la fecha de creación hasta la de modificación. Linux no deja cambiarla.
        if created := getattr(info, "st_birthtime", None):
            os.utime(temporary, (created, created))
