"""Qué archivos deciden cómo se comprueba un proyecto, y cuáles son sus pruebas."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase
from itertools import pairwise

from lecciones.verificador.politica import Command

SETTINGS = """
    pyproject.toml setup.py setup.cfg pytest.ini .pytest.ini pytest.toml .pytest.toml conftest.py
    tox.ini tox.toml noxfile.py .coveragerc mypy.ini .mypy.ini ruff.toml .ruff.toml .flake8
    pylintrc .pylintrc pyrightconfig.json sitecustomize.py usercustomize.py
    requirements*.txt uv.toml uv.lock poetry.lock .venv

    package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock .npmrc .yarnrc*
    jest.config.* jest.setup.* vitest.config.* vitest.setup.* vitest.workspace.* vite.config.*
    playwright.config.* cypress.config.* karma.conf.* ava.config.* .mocharc* .nycrc* .c8rc*
    eslint.config.* .eslintrc* .eslintignore biome.json* tsconfig*.json node_modules

    makefile gnumakefile justfile taskfile.y*ml .pre-commit-config.yaml .gitattributes
    .github/workflows .github/actions .gitlab-ci.yml .circleci .ci .travis.yml jenkinsfile
    azure-pipelines.yml bitbucket-pipelines.yml
""".split()  # noqa: SIM905
TESTS = """
    test tests __tests__ spec pruebas test*.py test.* test_* test-* *_test.* *-test.* *.test.*
    *.spec.* *_spec.*
""".split()  # noqa: SIM905
# El principio de una prueba de Python, de Go o de JavaScript. El grupo que encaja es su nombre.
TEST_START = re.compile(
    r"""^[ \t]*(?:
        (?:async[ ]+)? def[ ]+(test\w*)
        | class[ ]+(Test\w*)
        | func[ ]+(Test\w*)
        | (?:await[ ]+)? (?:test|it|describe)\(\s*["'`]([^"'`\n]*)
    )""",
    re.MULTILINE | re.VERBOSE,
)
# Lo que rodea a una ruta en una orden: --config=a.ini, a.py::test_b o sh -c "a; b".
AROUND_A_PATH = re.compile(r"""[\s=:,;&|<>"']+""")


def matches(path: str, pattern: str) -> bool:
    """Dice si el patrón nombra el archivo o una carpeta suya. Con «/» delante, desde la raíz."""
    name = pattern.replace("\\", "/").replace("/**/", "/*").removeprefix("**/").rstrip("/")
    name = re.sub(r"^\./", "/", name)
    start = "" if name.startswith("/") else "*/"
    # Sin distinguir mayúsculas, porque Windows y macOS no las distinguen.
    return fnmatchcase(f"/{path}/".casefold(), f"{start}{name}/*".casefold())


def policy_says(path: str, patterns: Iterable[str]) -> bool | None:
    """Si «protegidos» protege el archivo, lo libera con «!» o no lo nombra. Manda el último."""
    verdict = None
    for pattern in patterns:
        if matches(path, pattern.removeprefix("!")):
            verdict = not pattern.startswith("!")
    return verdict


def is_setting(path: str) -> bool:
    """Dice si es uno de los archivos habituales de ajustes de pruebas o de integración continua."""
    return any(matches(path, pattern) for pattern in SETTINGS)


def is_test(path: str) -> bool:
    """Dice si es un archivo de pruebas, por su nombre o el de su carpeta."""
    return any(matches(path, pattern) for pattern in TESTS)


def tests_in(text: str) -> Counter[str]:
    """Los nombres de las pruebas que define un archivo."""
    return Counter("".join(groups) for groups in TEST_START.findall(text.removeprefix("\ufeff")))


def named_files(commands: Iterable[Command]) -> set[str]:
    """Las rutas, en minúsculas, que pueden estar nombrando los comandos."""
    words = []
    for command in commands:
        pieces = AROUND_A_PATH.split(" ".join(command.argv))
        words += [*command.argv, *pieces]
        for option, module in pairwise(pieces):
            if option == "-m":
                words += _module_files(module)
    paths = [posixpath.normpath(word.replace("\\", "/")) for word in words]
    return {path.removeprefix("/clon/").casefold() for path in paths}


def _module_files(module: str) -> list[str]:
    """`python -m pytest` prefiere un pytest.py de la rama al pytest de verdad."""
    path = module.replace(".", "/")
    return [f"{path}.py", f"{path}.pyc", f"{path}/__init__.py", f"{path}/__main__.py"]
