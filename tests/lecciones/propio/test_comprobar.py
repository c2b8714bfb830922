"""`comprobar` señala el paso siguiente de la lección 10, y da su pista a cada error habitual."""

import re
import shutil

import pytest
from apoyo.comun import REPO, assert_hint, edited, first_failure
from apoyo.paginas import PAGES, blocks, write_block

QUIET = 'logging.getLogger("httpx2").setLevel(logging.WARNING)'
PASTED = {
    "(?, ?, ?)": "('{}', '{}', {})",
    "insert, [concepto, categoria, cents]": "insert.format(concepto, categoria, cents)",
}
MISTAKES = {
    "solo lectura": ({"read_only_hint=False": "read_only_hint=True"}, "Paso 2", "Escribe"),
    "sin límite": ({"ge=0.01, ": ""}, "Paso 2", "Field"),
    "sin Literal": ({"Annotated[Category,": "Annotated[str,"}, "Paso 2", "Literal"),
    "un solo hilo": ({", check_same_thread=False": ""}, "Paso 3", "check_same_thread"),
    "sin commit": ({"LOCK, connection:": "LOCK:"}, "Paso 3", "with LOCK, connection"),
    "sin cerrojo": ({"LOCK, connection:": "connection:"}, "Paso 3", "LOCK"),
    "texto pegado": (PASTED, "Paso 3", "un ?"),
    "divide": ({"100 * (1 if": "100 / (1 if"}, "Pasos 4", "Multiplica"),
    "sin revisar": ({"mcp = StrictServer": "mcp = MCPServer"}, "Pasos 4", "StrictServer"),
    "error oculto": ({"raise ToolError": "raise ValueError"}, "Pasos 4", "ToolError"),
    "clave en el error": ({"problem = known.get": "problem = error or known.get"}, "4", "mensaje"),
    "clave en el registro": ({QUIET: "pass"}, "Pasos 4 y 5", "WARNING"),
    "carpeta actual": ({"Path.home()": "Path.cwd()"}, "Paso 7", "Path.home()"),
    "orden con .py": ({"gastos:main": "gastos.py:main"}, "Paso 6", "sin .py"),
    "sin only-include": ({"only-include": "only_include"}, "Paso 6", "only-include"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.aprendiz
def test_a_usual_mistake_gets_its_hint(tmp_path, mistake):
    changes, step, words = MISTAKES[mistake]
    shutil.copytree(REPO / "lecciones/propio/mis-gastos", tmp_path, dirs_exist_ok=True)
    file = tmp_path / ("pyproject.toml" if step == "Paso 6" else "gastos.py")
    file.write_text(edited(file.read_text(encoding="utf-8"), changes), encoding="utf-8")
    assert_hint(first_failure(tmp_path, 10), step, words)


@pytest.mark.aprendiz
def test_a_medias_only_a_later_step_is_missing(tmp_path):
    sections = re.split(
        r"(?m)^## (?=\d\. )", PAGES["docs/10-propio.md"] + PAGES["docs/10b-paquete.md"]
    )
    missing = {2: "Paso 3", 3: "Pasos 4 y 5", 4: "Paso 6", 5: "Paso 6", 6: "Paso 7"}
    for number, step in missing.items():
        for block in blocks(sections[number], "archivo", "cambio"):
            if block.target != "llamar.py":
                write_block(block, tmp_path)
        report = first_failure(tmp_path, 10)
        assert report.startswith(f"[falta] {step}:"), report
    assert not list(tmp_path.glob("*.db"))
