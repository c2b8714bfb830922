"""La orden `aprobar`: sale con 0 solo si el commit actual de la rama se puede fusionar."""

import argparse
import os
import shlex
import sys
from pathlib import Path

from lecciones.comun.consola import Parser, exit_on
from lecciones.verificador.compuerta import Approval, approve
from lecciones.verificador.errores import VerifierError
from lecciones.verificador.hook import install, receive
from lecciones.verificador.politica import Policy, load_policy
from lecciones.verificador.sin_commit import has_working_copy

HOOK_OPTIONS = ("--instalar", "--recibir")


def build_parser(needs_branch: bool = True) -> Parser:
    """Los argumentos de la orden. Las opciones del hook no llevan REPO ni RAMA."""
    parser = Parser("aprobar", "Si la rama está verificada, escribe el commit que puedes fusionar.")
    parser.add_argument(
        "--politica", type=Path, required=True, metavar="ARCHIVO", help="la política, en TOML"
    )
    parser.add_argument(
        "--instalar",
        metavar="REPO",
        help="sin más argumentos, hace que ese repositorio bare exija la aprobación en cada push",
    )
    parser.add_argument("--recibir", action="store_true", help="revisa un push; la usa el hook")
    if needs_branch:
        parser.add_argument(
            "--aceptar",
            metavar="COMMIT",
            help="da por buenos los cambios de ese commit en las pruebas y sus ajustes",
        )
        parser.add_argument("repo", metavar="REPO", help="una ruta o una URL de la política")
        parser.add_argument("rama", metavar="RAMA", help="la rama que quieres fusionar")
    return parser


def main(argv: list[str]) -> None:
    """Aprueba una rama, instala el hook o revisa un push."""
    options = argv[: argv.index("--")] if "--" in argv else argv
    is_for_hook = any(word.partition("=")[0] in HOOK_OPTIONS for word in options)
    args = build_parser(needs_branch=not is_for_hook).parse_args(argv)
    with exit_on(VerifierError):
        if args.instalar is not None:
            branch = install(args.politica, args.instalar)
            print(f"Hook instalado: {branch} solo avanza a un commit aprobado.", file=sys.stderr)
            return
        policy = load_policy(args.politica)
    if args.recibir:
        _review_push(policy)
    else:
        _review_branch(policy, args)


def _review_branch(policy: Policy, args: argparse.Namespace) -> None:
    try:
        approval = approve(policy, args.repo, args.rama, args.aceptar)
    except VerifierError as error:
        sys.exit(f"Bloqueada. {error}")
    print(_verdict(approval) + _how_to_merge(approval), file=sys.stderr)
    # En stdout va solo el commit, para fusionar ese: la rama puede moverse un instante después.
    print(approval.evidence["commit"])


def _review_push(policy: Policy) -> None:
    updates = map(os.fsdecode, sys.stdin.buffer.read().splitlines())
    try:
        approvals = receive(policy, os.getcwd(), updates)  # Git ejecuta el hook en el origen.
    except VerifierError as error:
        advice = "Sube tus cambios a otra rama, verifícala y consulta a la orden aprobar."
        sys.exit(f"Bloqueada. {error}\n{advice}")
    for approval in approvals:
        print(_verdict(approval), file=sys.stderr)


def _verdict(approval: Approval) -> str:
    return " ".join(["Aprobada. Pasaron todos los comandos obligatorios.", *approval.notes])


def _how_to_merge(approval: Approval) -> str:
    commit = approval.evidence["commit"]
    if approval.main is None or approval.main.commit == commit:
        return ""
    name = shlex.quote(approval.main.name)
    if has_working_copy(approval.evidence["repositorio"]):
        return f" Para fusionarla, desde {name}: git merge --ff-only {commit}"
    return f" Para fusionarla: git push origin {commit}:{name}"
