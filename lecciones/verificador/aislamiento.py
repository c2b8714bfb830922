"""Dónde corre el código de la rama: dentro de bubblewrap o, si el operador lo acepta, sin él."""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from lecciones.verificador.errores import VerifierError
from lecciones.verificador.politica import Command, Policy
from lecciones.verificador.procesos import NOT_STARTED, Deadline, Outcome, run
from lecciones.verificador.taller import CLONE, HOME, workspace

# El Python del que sale el entorno virtual: la rama no cuenta con los paquetes del verificador.
PYTHON = os.path.realpath(getattr(sys, "_base_executable", sys.executable))

ENV = {
    "CI": "true",
    "LANG": "C.UTF-8",
    "NO_COLOR": "1",
    "PYTHONIOENCODING": "utf-8",
    "PYTHONUNBUFFERED": "1",  # Si se agota el tiempo, lo último que escribió está en el registro.
}
WINDOWS_NEEDS = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT")

ISOLATION = (
    "--unshare-all",  # Su propia red, vacía, y sus propios procesos.
    "--die-with-parent",  # Si muere bubblewrap o el servidor, muere todo lo de dentro.
    "--new-session",  # No puede teclear en tu terminal.
    "--cap-drop",
    "ALL",
)
SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
# De /etc solo entra lo necesario para enlazar, resolver nombres y comprobar certificados.
ETC = (
    *("alternatives", "ld.so.cache", "passwd", "group", "localtime", "os-release", "mime.types"),
    *("hosts", "resolv.conf", "nsswitch.conf", "protocols", "services"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"),
    *("pki/ca-trust", "pki/tls/certs", "pki/tls/cert.pem"),
)
# De una instalación de Python o de Node no entra todo: su raíz puede ser ~/.local.
TOOL_FOLDERS = ("bin", "lib", "lib64", "include", "ssl")
CANNOT_RUN = (126, NOT_STARTED)  # Falta el programa, su intérprete o una biblioteca suya.
TRIAL_SECONDS = 5


def sandbox_problem() -> str | None:
    """Dice por qué no se puede aislar en esta máquina. Que bubblewrap exista no basta."""
    bwrap = shutil.which("bwrap")
    if sys.platform != "linux" or not bwrap:
        return "No se encuentra bubblewrap. Instálalo (solo existe en Linux)"
    if not shutil.which("prlimit", path=":".join(SYSTEM_PATH)):
        return "No se encuentra prlimit. Instala util-linux"
    argv = [bwrap, *ISOLATION, "--ro-bind", "/", "/", "--proc", "/proc", "/bin/true"]
    trial = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True)
    if trial.returncode != 0:
        cause = " ".join(trial.stderr.decode("utf-8", errors="replace").split())
        return f"bubblewrap no funciona aquí ({cause}). Permite los espacios de nombres de usuario"
    return None


class Sandbox:
    """Ejecuta comandos que solo ven el clon y, sin poder escribir en él, el sistema."""

    def __init__(self, policy: Policy) -> None:
        if problem := sandbox_problem():
            raise VerifierError(f"{problem} o acepta el riesgo con --sin-aislamiento.")
        self._policy = policy
        self._bwrap = os.path.abspath(shutil.which("bwrap") or "bwrap")
        # Los de pyenv, uv o nvm viven fuera de /usr.
        programs = [Path(path).resolve() for path in (PYTHON, shutil.which("node")) if path]
        tools = [path.parent for path in programs if str(path.parent) not in SYSTEM_PATH]
        self._path = [*map(str, tools), *SYSTEM_PATH]
        self._visible = [
            *map(Path, SYSTEM),
            *(Path("/etc", name) for name in ETC),
            *(folder.parent / name for folder in tools for name in TOOL_FOLDERS),
            *policy.readable,
        ]
        private = {policy.evidence_dir, *policy.local_repos}
        self._private = [path for path in private if private.isdisjoint(path.parents)]
        self._check_visible()
        self._links: dict[Path, Path] = {}
        self.problems: dict[str, str] = {}  # Por qué no se puede ejecutar cada programa.
        for program in _outside_programs(policy):
            self._admit(program)

    def run(self, command: Command, work: Path, deadline: Deadline) -> Outcome:
        """Ejecuta un comando en el clon que hay en `work`."""
        # Un /tmp nuevo cada vez: bubblewrap puede montar algo debajo, y no debe encontrarse
        # con un enlace que dejó el comando anterior.
        temp = tempfile.mkdtemp(dir=work)
        argv = [self._bwrap, *ISOLATION, *(["--share-net"] if command.network else [])]
        argv += ["--proc", "/proc", "--dev", "/dev", "--bind", temp, "/dev/shm"]
        argv += ["--bind", temp, "/tmp", *self._read_only_mounts()]
        argv += ["--bind", str(work / HOME), "/casa", "--bind", str(work / CLONE), "/clon"]
        # Estas dos viven en memoria: escribir en ellas esquivaría el tope.
        argv += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/clon"]
        # Limita la memoria de datos y no la virtual, de la que Node reserva gigas que no usa.
        argv += ["--", "prlimit", f"--data={self._policy.memory_mib * 2**20}", "--core=0", "--"]
        program, *args = command.argv
        argv += [PYTHON if program == "python" else program, *args]
        # Ni el propio bubblewrap recibe tus variables: desde dentro se leerían en /proc.
        env = ENV | {"PATH": ":".join(self._path), "HOME": "/casa"} | self._policy.env
        outcome = run(argv, work, env, deadline, self._policy.output_kib * 1024)
        if outcome.exit_code in CANNOT_RUN and program in self.problems:
            return replace(outcome, output=f"{outcome.output}{self.problems[program]}\n")
        return outcome

    def _admit(self, program: str) -> None:
        """Deja ver un programa de la política: solo su archivo, y no el resto de su carpeta."""
        folders = self._policy.env.get("PATH", ":".join([*self._path, *os.get_exec_path()]))
        found = shutil.which(program, path=":".join(filter(os.path.isabs, folders.split(":"))))
        if not found:
            self.problems[program] = _not_found(program)
            return
        path = Path(found)
        real = path.resolve()
        if str(path.parent) not in self._path:
            self._path.append(str(path.parent))
        if self._sees(path) and self._sees(real):
            return
        if not self._sees(real) and not any(map(real.is_relative_to, self._private)):
            self._visible.append(real)
        if path != real and not self._sees(path):
            self._links[path] = real
        if not self._starts(program):
            self.problems[program] = (
                f"El aislamiento no ve {real}, o algo que ese programa necesita. Añade a «lectura» "
                "la carpeta donde está instalado, o instálalo en el clon con un comando anterior."
            )

    def _sees(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self._visible))

    def _starts(self, program: str) -> bool:
        trial = Command(program, (program, "--version"))
        with workspace() as work:
            return self.run(trial, work, Deadline(TRIAL_SECONDS)).exit_code not in CANNOT_RUN

    def _read_only_mounts(self) -> list[str]:
        mounts = []
        covers = []
        for link, real in self._links.items():
            mounts += ["--symlink", str(real), str(link)]
        for path in dict.fromkeys(self._visible):
            mounts += ["--ro-bind-try", str(path), str(path)]
            real = path.resolve()
            # Un repositorio en /usr/src quedaría a la vista: se tapa con una carpeta vacía.
            for private in self._private:
                if private.is_relative_to(real) and private.is_dir():
                    inside = str(path / private.relative_to(real))
                    covers += ["--tmpfs", inside, "--remount-ro", inside]
        return mounts + covers

    def _check_visible(self) -> None:
        home = Path(os.path.realpath(os.path.expanduser("~")))
        for path in self._policy.readable:
            if not os.path.exists(path):
                raise VerifierError(f"No existe {path}. Corrígelo en «lectura», en la política.")
            if home.is_relative_to(path):
                raise VerifierError(f"{path} expone tu carpeta personal. Quítalo de «lectura».")
        for path in self._visible:
            if any(path.resolve().is_relative_to(private) for private in self._private):
                raise VerifierError(
                    f"Los comandos verían {path}, que es parte de un repositorio o de las "
                    "evidencias. Muévelo a otra carpeta."
                )


class NoSandbox:
    """Ejecuta comandos con el entorno limpio, pero con todos los permisos de tu usuario."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        # Una carpeta relativa en el PATH dejaría que la rama suplantara a un programa.
        folders = [os.path.dirname(PYTHON), *filter(os.path.isabs, os.get_exec_path())]
        self._path = policy.env.get("PATH", os.pathsep.join(folders))
        self.problems = {
            program: _not_found(program)
            for program in _outside_programs(policy)
            if not shutil.which(program, path=self._path)
        }

    def run(self, command: Command, work: Path, deadline: Deadline) -> Outcome:
        """Ejecuta un comando en el clon que hay en `work`."""
        env = ENV | {"PATH": self._path}
        env |= {name: os.environ[name] for name in WINDOWS_NEEDS if name in os.environ}
        env |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(work / HOME))
        env |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), tempfile.mkdtemp(dir=work))
        env |= self._policy.env
        # Windows no busca el programa en la carpeta ni en el PATH del hijo, y npm es npm.cmd.
        program, *args = command.argv
        if program == "python":
            program = PYTHON
        elif os.path.dirname(program):
            program = str(work / CLONE / program)
        elif found := shutil.which(program, path=env["PATH"]):
            program = os.path.abspath(found)
        return run([program, *args], work / CLONE, env, deadline, self._policy.output_kib * 1024)


def _outside_programs(policy: Policy) -> list[str]:
    """Los programas de la política que no pueden salir del clon, y ya tienen que existir."""
    path = policy.env.get("PATH")
    has_own_folders = path is not None and any(map(_is_in_clone, path.split(os.pathsep)))
    programs = []
    for program in dict.fromkeys(command.argv[0] for command in policy.commands):
        may_be_own = _is_in_clone(program) if os.path.dirname(program) else has_own_folders
        if program != "python" and not may_be_own:
            programs.append(program)
    return programs


def _is_in_clone(path: str) -> bool:
    return not os.path.isabs(path) or path.startswith((f"/{CLONE}/", f"/{HOME}/"))


def _not_found(program: str) -> str:
    return f"No se encuentra {program!r}. Instálalo o ponlo en el PATH, y reinicia el servidor."
