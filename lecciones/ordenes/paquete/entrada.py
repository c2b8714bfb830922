"""El programa que arranca el cliente: convierte su formulario en opciones de `completo`."""

import sys

from lecciones.completo import server


def is_set(value: str) -> bool:
    """Un campo sin rellenar llega vacío, o con el texto que tiene en manifest.json."""
    return bool(value.strip()) and not value.startswith("${user_config.")


def arguments(folder: str, attachments: str, pattern: str, inbox: str, *fixed: str) -> list[str]:
    """Las opciones que equivalen al formulario. `fixed` son las que no dependen de él."""
    if not is_set(folder):
        sys.exit("Falta la carpeta de tus notas. Elígela en los ajustes de la extensión.")
    options = list(fixed)
    if attachments == "true":
        options.append("--adjuntos")
    if is_set(pattern):
        options.append(f"--excluir={pattern.strip()}")
    if is_set(inbox):
        options.append(f"--bandeja={inbox}")
    return [*options, "--", folder]


if __name__ == "__main__":
    # Claude Desktop no sabe mostrar nuestra pregunta. El formulario lo avisa.
    server.serve(server.build_parser().parse_args(arguments(*sys.argv[1:])), must_ask=False)
