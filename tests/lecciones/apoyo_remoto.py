"""Lo que comparten las pruebas de la lección 4."""

import shutil
import sys

import pytest
from apoyo import run


def certificate_or_skip(folder, name):
    """Crea un certificado autofirmado para `name`. Da su archivo y el de su clave."""
    if sys.platform == "win32" or not shutil.which("openssl"):
        pytest.skip("hace falta el openssl de un sistema Unix para crear un certificado")
    certificate, key = folder / "certificado.pem", folder / "clave.pem"
    options = f"-x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN={name}"
    files = ["-out", certificate, "-keyout", key]
    made = run(
        ["openssl", "req", *options.split(), "-addext", f"subjectAltName=DNS:{name}", *files]
    )
    assert made.returncode == 0, made.stderr
    return certificate, key
