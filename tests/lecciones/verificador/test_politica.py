"""La política: qué acepta, qué rechaza y con qué mensaje."""

import pytest
from apoyo.comun import REPO, symlink_or_skip
from apoyo.verificador import make_policy

from lecciones.verificador.errores import VerifierError
from lecciones.verificador.politica import Command, load_policy

# Formato guardado: toda versión futura debe abrir este texto. No lo edites; añade otro.
VERSION_1 = """\
version = 1
repos = ["proyecto", "https://example.invalid/a.git", "git@example.invalid:a/b.git"]
evidencias = "evidencias"
tiempo_maximo = 600
memoria_mib = 1024
salida_kib = 64
lectura = ["herramientas"]

[entorno]
MODO = "pruebas"

[[comandos]]
orden = "npm ci"
red = true

[[comandos]]
orden = "python -m pytest -k 'suma and año'"

[[comandos]]
orden = "npm run lint"
obligatorio = false
"""


def load(folder, text, encoding="utf-8"):
    (folder / "p.toml").write_bytes(text.encode(encoding))
    return load_policy(folder / "p.toml")


def test_a_version_1_policy_still_opens(tmp_path):
    policy = load(tmp_path, VERSION_1)
    urls = ["https://example.invalid/a.git", "git@example.invalid:a/b.git"]
    assert policy.sources == [str(tmp_path / "proyecto"), *urls]
    assert policy.local_repos == [tmp_path / "proyecto"]
    assert policy.evidence_dir == tmp_path / "evidencias"
    assert (policy.max_seconds, policy.memory_mib, policy.output_kib) == (600, 1024, 64)
    assert (policy.readable, policy.env) == ((tmp_path / "herramientas",), {"MODO": "pruebas"})
    assert [(c.argv, c.network, c.required) for c in policy.commands] == [
        (("npm", "ci"), True, True),
        (("python", "-m", "pytest", "-k", "suma and año"), False, True),
        (("npm", "run", "lint"), False, False),
    ]


def test_the_defaults_are_the_documented_ones(tmp_path):
    policy = make_policy(tmp_path, ["make"])
    assert policy.commands == (Command("make", ("make",), network=False, required=True),)
    assert (policy.max_seconds, policy.memory_mib, policy.output_kib) == (900, 4096, 256)


def test_a_bom_and_crlf_change_nothing(tmp_path):
    assert load(tmp_path, VERSION_1.replace("\n", "\r\n"), "utf-8-sig") == load(tmp_path, VERSION_1)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named(tmp_path, encoding):
    with pytest.raises(VerifierError, match="Guárdala como UTF-8"):
        load(tmp_path, VERSION_1, encoding)


@pytest.mark.parametrize("name", ["politica", "politica-uv", "politica-npm"])
def test_a_sample_policy_opens_and_only_installs_with_network(name):
    policy = load_policy(REPO / f"lecciones/verificador/{name}.toml")
    assert [command.network for command in policy.commands].count(True) == 1
    assert not policy.commands[-1].network


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "\u2009"])
def test_a_no_break_space_is_a_space(tmp_path, space):
    assert load(tmp_path, VERSION_1.replace(" ", space)) == load(tmp_path, VERSION_1)


@pytest.mark.parametrize(("written", "value"), [("", ""), (" ", " "), (r"a\tb\n", "a\tb\n")])
def test_a_variable_can_hold_any_text(tmp_path, written, value):
    assert load(tmp_path, VERSION_1.replace("pruebas", written)).env == {"MODO": value}


def test_a_command_can_belong_to_some_repos(tmp_path):
    commands = [
        "make",
        {"orden": "instala", "repos": ["api"], "red": True},
        {"orden": "instala", "repos": ["web"]},
        {"orden": "npm test", "repos": ["web"]},
    ]
    policy = make_policy(tmp_path, commands, repos=["api", "web"])
    api, web = policy.sources
    assert [c.text for c in policy.commands_for(api)] == ["make", "instala"]
    assert [policy.select(repo, ["instala"])[0].network for repo in (api, web)] == [True, False]
    with pytest.raises(VerifierError, match="no permite el comando 'npm test'"):
        policy.select(api, ["npm test"])
    with pytest.raises(VerifierError, match="sin un comando obligatorio.*api"):
        make_policy(tmp_path, commands[2:], repos=["api", "web"])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("version = 1", "version = 2\nnueva = 1", "solo entiende version = 1"),
        ("version = 1", "version =", "no es TOML válido"),
        ('"proyecto"', r'"C:\Users\x"', "comillas simples"),
        ('"proyecto"', r'"C:\temp"', "caracteres de control"),
        ("repos = [", "# [", "falta «repos»"),
        ("repos = [", 'repos = "x" # ', "debe ser una lista"),
        ('"proyecto"', "3", "debe ser un texto"),
        ('"proyecto"', '"ftp://example.invalid/a"', "Usa una ruta o una URL"),
        ('"proyecto"', '"ssh://-opcion/a"', "Usa una ruta o una URL"),
        ('evidencias = "evidencias"', "", "falta «evidencias»"),
        ("600", "0", "entre 1 y"),
        ("600", "true", "debe ser un entero"),
        ("red = true", 'red = "no"', "true o false"),
        ("obligatorio", "obligatoria", "'obligatoria' no va ahí"),
        ("tiempo_maximo", "tiempo", "'tiempo' no va ahí"),
        ('"pruebas"', "1", "«MODO» debe ser un texto"),
        ("red = true", 'repos = ["otro"]', "copia uno o más nombres"),
        ("red = true", "repos = []", "copia uno o más nombres"),
        ("version = 1", 'principal = ""', "«principal» está en blanco"),
        ("version = 1", 'protegidos = "a"', "debe ser una lista"),
        ("red = true", "red\u200b = true", "invisible U.200B"),
        ("npm ci", "npm\u200b ci", "lleva el U.200B"),
        ('"npm ci"', "“npm ci”", "comillas tipográficas"),
        ("red = true", "red = sí", r"column \d+\). Corrige esa línea"),
        ("MODO", "MI-MODO", "'MI-MODO' no vale"),
        ("pruebas", r"\u0000", "carácter nulo"),
        ("npm ci", " ", "una línea de texto"),
        ("npm ci", "npm run lint", "repetida"),
        ("npm ci", "npm 'ci", "falta cerrar"),
        *[("npm ci", f"a{op}b", "no hay shell") for op in (" && ", "|", "; ", " > ", " 2>")],
    ],
)
def test_a_mistake_in_the_policy_is_one_clear_line(tmp_path, old, new, words):
    with pytest.raises(VerifierError, match=words) as caught:
        load(tmp_path, VERSION_1.replace(old, new))
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("commands", [[], [{"orden": "a", "obligatorio": False}]])
def test_a_policy_that_would_approve_anything_is_refused(tmp_path, commands):
    with pytest.raises(VerifierError, match="sin un comando obligatorio"):
        make_policy(tmp_path, commands)


@pytest.mark.parametrize("start", ["https://secreto", "https://a:secreto", "ssh://a:secreto"])
def test_a_url_with_credentials_is_refused_and_not_shown(tmp_path, start):
    with pytest.raises(VerifierError, match="credenciales") as caught:
        make_policy(tmp_path, ["a"], repos=[f"{start}@example.invalid/a.git"])
    assert "secreto" not in str(caught.value)


def test_backslashes_and_quoted_operators_are_plain_text(tmp_path):
    [command] = make_policy(tmp_path, [r".venv\Scripts\pip x>=8 'a && b' #1 $HOME"]).commands
    assert command.argv == (r".venv\Scripts\pip", "x>=8", "a && b", "#1", "$HOME")


def test_a_repo_is_found_by_its_name_or_its_path(tmp_path, monkeypatch):
    policy = load(tmp_path, VERSION_1)
    monkeypatch.chdir(tmp_path)
    for name in ("proyecto", "./proyecto/", str(tmp_path / "proyecto")):
        assert policy.repo(name) == str(tmp_path / "proyecto")


def test_a_linked_repo_is_the_same_repo(tmp_path):
    (tmp_path / "real").mkdir()
    symlink_or_skip(tmp_path / "enlace", tmp_path / "real")
    policy = make_policy(tmp_path, ["a"], repos=["enlace"])
    assert policy.repo(str(tmp_path / "enlace")) == policy.repo(str(tmp_path / "real"))


@pytest.mark.parametrize(
    "name", ["", "proyecto/sub", "proyecto2", "--help", "a\0", "https://example.invalid/a.git/b"]
)
def test_any_other_repo_is_refused(tmp_path, name):
    with pytest.raises(VerifierError, match="no permite el repositorio"):
        load(tmp_path, VERSION_1).repo(name)


@pytest.mark.parametrize("texts", [[], ["npm"], ["npm ci -g"], ["npm ci; ls"], ["npm ci"] * 2])
def test_any_other_command_is_refused(tmp_path, texts):
    with pytest.raises(VerifierError, match="Elige entre: 'npm ci'"):
        load(tmp_path, VERSION_1).select("https://example.invalid/a.git", texts)
