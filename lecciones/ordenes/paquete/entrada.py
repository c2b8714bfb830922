"""El programa que arranca el cliente: convierte su formulario en opciones de la bóveda."""

import sys

from lecciones.boveda import server
from lecciones.ordenes.clientes import DESKTOP_IMAGE_KIB


def is_set(value: str) -> bool:
    # Un campo sin rellenar llega con el texto que tiene en manifest.json.
    return bool(value.strip()) and not value.startswith("${user_config.")


def vault_arguments(folder: str, attachments: str, pattern: str) -> list[str]:
    if not is_set(folder):
        sys.exit("Falta la carpeta de tus notas. Elígela en los ajustes de la extensión.")
    options = []
    if attachments == "true":
        options += ["--adjuntos", f"--max-imagen-kib={DESKTOP_IMAGE_KIB}"]
    if is_set(pattern):
        options.append(f"--excluir={pattern.strip()}")
    return [*options, "--", folder]


if __name__ == "__main__":
    server.main(vault_arguments(*sys.argv[1:]))
