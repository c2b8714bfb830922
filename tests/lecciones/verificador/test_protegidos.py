"""Qué archivos se toman por ajustes, por pruebas o por nombrados en un comando."""

import pytest
from apoyo.verificador import make_policy

from lecciones.verificador import protegidos
from lecciones.verificador.cambios import listed


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("pyproject.toml", True),
        ("paquetes/año/tests/conftest.py", True),
        ("requirements/dev.txt", True),
        ("web/vitest.config.mts", True),
        (".github/workflows/ci.yml", True),
        (".venv/lib/python3.11/site-packages/a.pth", True),
        ("Makefile", True),
        ("src/mi_setup.py", False),
        ("docs/package.json.md", False),
        (".github/CODEOWNERS", False),
    ],
)
def test_the_usual_settings(path, expected):
    assert protegidos.is_setting(path) == expected


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        ([], None),
        (["a.sh"], True),
        (["*.sh"], True),
        (["**/a.sh"], True),
        (["bin/"], True),
        (["./web/bin"], True),
        (["web/**/a.sh"], True),
        (["web\\bin"], True),
        (["/bin"], None),
        (["in"], None),
        (["web", "!*.sh"], False),
        (["!*", "web"], True),
    ],
)
def test_the_patterns_of_the_policy(patterns, expected):
    assert protegidos.policy_says("web/bin/a.sh", patterns) is expected


@pytest.mark.parametrize(
    ("order", "path"),
    [
        ("./ci/Probar.sh", "ci/probar.sh"),
        (r"python ci\probar.py", "ci/probar.py"),
        ("sh 'mis guiones/a.sh'", "mis guiones/a.sh"),
        ("sh -c 'a && sh b.sh'", "b.sh"),
        ("lint --config=reglas.ini", "reglas.ini"),
        ("pytest humo.py::test_a", "humo.py"),
        ("/clon/probar", "probar"),
        ("python -m pytest", "pytest.py"),
        ("python -m ci.probar", "ci/probar/__main__.py"),
    ],
)
def test_the_files_that_a_command_names(tmp_path, order, path):
    assert path in protegidos.named_files(make_policy(tmp_path, [order]).commands)


def test_the_tests_of_a_file_are_found_by_name():
    text = (
        "\ufeffdef test_a():\r\n    async def test_b(self):\n# def test_no():\n"
        "it('suma', f)\n  test(\n'resta', f)\ntest.skip('no', f)\nfunc TestC(t *testing.T) {\n"
    )
    assert list(protegidos.tests_in(text)) == ["test_a", "test_b", "suma", "resta", "TestC"]


def test_a_list_of_changes_is_one_line_and_counts_what_it_leaves_out():
    changes = {"a\nb": "añade", "c": "borra", "d": "borra"}
    assert listed(changes, limit=1) == r"añade 'a\nb' y 2 más"
