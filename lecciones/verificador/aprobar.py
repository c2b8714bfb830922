"""La orden `aprobar`: sale con 0 solo si el commit actual de la rama está verificado."""

import sys
from pathlib import Path

from lecciones.comun.consola import Parser, exit_on
from lecciones.verificador.compuerta import approve
from lecciones.verificador.errores import VerifierError
from lecciones.verificador.politica import load_policy


def build_parser() -> Parser:
    parser = Parser("aprobar", "Si la rama está verificada, escribe el commit que puedes fusionar.")
    parser.add_argument(
        "--politica", type=Path, required=True, metavar="ARCHIVO", help="la política, en TOML"
    )
    parser.add_argument("repo", metavar="REPO", help="una ruta o una URL de la política")
    parser.add_argument("rama", metavar="RAMA", help="la rama que quieres fusionar")
    return parser


def main(argv: list[str]) -> None:
    args = build_parser().parse_args(argv)
    with exit_on(VerifierError):
        policy = load_policy(args.politica)
    try:
        evidence = approve(policy, args.repo, args.rama)
    except VerifierError as error:
        sys.exit(f"Bloqueada. {error}")
    caveat = "" if evidence["aislamiento"] else " Se verificó sin aislamiento."
    print(f"Aprobada. Pasaron todos los comandos obligatorios.{caveat}", file=sys.stderr)
    # En stdout va solo el commit, para fusionar ese: la rama puede moverse un instante después.
    print(evidence["commit"])
