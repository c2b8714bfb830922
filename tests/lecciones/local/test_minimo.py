"""Las pistas que da `comprobar` sobre el servidor que se escribe en la lección 3."""

import pytest
from apoyo.comun import assert_hint, check_minimo

MISTAKES = {
    "todos": ({"if name in settings.modulos": "if name"}, "Paso 1", "solo si su nombre"),
    "sin return": ({"    return server\n": ""}, "Paso 1", "return server"),
    "sin decorador": ({"@server.tool(annotations=READ_ONLY)": ""}, "Paso 1", "@server.tool"),
    "relativa": ({"Path(__file__).resolve().parent /": "Path() /"}, "Paso 2", "Path(__file__)"),
    "fijos": (
        {"(read_settings(AJUSTES))": '(Settings(modulos=["reloj"], carpeta=Path(".")))'},
        "Paso 2",
        "read_settings(AJUSTES)",
    ),
    "BOM": ({"read_bytes()": 'read_text(encoding="utf-8")'}, "Paso 2", "read_bytes()"),
    "sin registrar": ({', "archivos": register_files': ""}, "[falta] Paso 3", "a MODULES"),
    "carpeta": ({"= file.parent / settings": "= settings"}, "Paso 3", "file.parent"),
    "sin ~": ({".expanduser()": ""}, "[MAL] Paso 3", "expanduser()"),
    "total": ({"len(found)": "len(found[:20])"}, "Paso 3", "cuenta en total"),
    "mayúsculas": ({"texto.casefold()": "texto"}, "Paso 3", "casefold()"),
    "carpetas": ({" and path.is_file()": ""}, "Paso 3", "is_file()"),
    "errata": ({"if name not in MODULES": "if False"}, "[MAL] Paso 4", "con MODULES"),
    "no existe": ({"not settings.carpeta.is_dir()": "False"}, "Paso 4", "is_dir()"),
    "pydantic": (
        {"except ValidationError": "except KeyError", "ValueError)": "json.JSONDecodeError)"},
        "Paso 4",
        "ValidationError",
    ),
    "sin archivo": ({"(OSError, ValueError)": "ValueError"}, "[MAL] Paso 4", "OSError"),
    "sin mensaje": ({'exit(f"No existe la c': 'exit(1) or (f"'}, "[MAL] Paso 4", "un texto"),
    "extra": ({', extra="forbid"': ""}, "Paso 4", "forbid"),
    "json": ({"(OSError, ValueError)": "OSError"}, "Paso 4", "json.loads"),
    "sin run": ({"mcp.run()": "mcp.run"}, "[MAL] Paso 5", "mcp.run()"),
    "http": ({"mcp.run()": 'mcp.run("streamable-http")'}, "Paso 5", "sin argumentos"),
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "ajustes.json").write_bytes(b'{"modulos": ["reloj"], "carpeta": "notas"}')
    return tmp_path


@pytest.mark.parametrize(("changes", "step", "hint"), MISTAKES.values(), ids=MISTAKES)
@pytest.mark.aprendiz
def test_a_usual_mistake_gets_its_hint(folder, changes, step, hint):
    assert_hint(check_minimo(folder, 3, changes), step, hint)


def test_the_learners_own_messages_pass(folder):
    changes = {
        "{file.name}": "Ese archivo",
        "{name!r}": "que pides",
        'sys.exit(f"No existe la carpeta {settings.carpeta}.': 'print("Mal.", file=sys.stderr)\n'
        '        sys.exit(1)  # "',
    }
    assert check_minimo(folder, 3, changes) == ""


def test_a_mistake_in_the_learners_own_settings_is_told_apart_from_one_in_the_code(folder):
    (folder / "ajustes.json").write_bytes(b'{"modulos": ["archivo"], "carpeta": "notas"}')
    report = check_minimo(folder, 3, {})
    assert_hint(report, "Paso 1", "tu propio ajustes.json")
    assert "'archivo'" in report
