"""Quién puede importar a quién, en todo lecciones/. Las razones están en docs/contribuir.md."""

import ast
import sys

from apoyo.comun import REPO, run

PACKAGE = REPO / "lecciones"
# Lo que puede importar cada carpeta de la bóveda, además de a sí misma.
VAULT_LAYERS = {
    "texto": set(),
    "disco": {"texto"},
    "buscar": {"texto", "cancelacion"},
    "conjunto": {"buscar", "disco", "texto", "cancelacion"},
    "responder": {"respuestas", "conjunto", "buscar", "disco", "texto", "cancelacion"},
    "protocolo": {
        "nucleo",
        "responder",
        "respuestas",
        "conjunto",
        "buscar",
        "texto",
        "cancelacion",
    },
}
SPEAK_MCP = {"protocolo", "server", "cliente_demo", "minimo"}
VAULT_FACE = {"fachada", "server", "privadas"}
BUILT_ON = {
    "bandeja": {"boveda"},
    "significado": {"boveda"},
    "mapa": {"boveda"},
    "completo": {"boveda", "bandeja", "significado", "mapa"},
}


def imports(path):
    """Cada nombre que importa un archivo, partido por sus puntos."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path}: una importación relativa se saltaría estas pruebas"
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)


def used(path, *prefix):
    """Lo que importa un archivo justo debajo de ese paquete."""
    size = len(prefix)
    below = [name[size:] for name in imports(path) if tuple(name[:size]) == prefix]
    return {name[0] for name in below if name} - {"__version__"}


def files(folder="."):
    found = sorted((PACKAGE / folder).rglob("*.py"))
    assert found
    return found


def room(path):
    return path.relative_to(PACKAGE).parts[0]


def test_only_the_command_is_loose():
    assert {path.name for path in PACKAGE.glob("*.py")} == {"__init__.py", "__main__.py"}


def test_no_file_has_grown_past_a_sitting():
    lengths = {path: len(path.read_bytes().splitlines()) for path in files()}
    assert [path for path, length in lengths.items() if length > 250] == []


def test_a_lesson_imports_only_what_is_shared_and_what_it_builds_on():
    for path in files():
        if room(path) not in ("ordenes", "__main__.py"):
            allowed = {room(path), "comun", *BUILT_ON.get(room(path), ())}
            assert used(path, "lecciones") <= allowed, path


def test_what_the_learner_types_needs_nothing_of_the_course():
    assert [path for path in PACKAGE.glob("*/minimo.py") if "lecciones" in used(path)] == []


def test_revisar_imports_no_lesson():
    for path in [*files("ordenes/revisar"), *PACKAGE.glob("ordenes/*.py")]:
        assert used(path, "lecciones") <= {"comun", "ordenes"}, path


def test_the_vault_is_used_only_through_its_face():
    for path in files():
        if room(path) != "boveda":
            assert used(path, "lecciones", "boveda") <= VAULT_FACE, path


def test_each_layer_of_the_vault_imports_only_what_it_may():
    assert {path.parent.name for path in PACKAGE.glob("boveda/*/*.py")} == VAULT_LAYERS.keys()
    for layer, allowed in VAULT_LAYERS.items():
        for path in files(f"boveda/{layer}"):
            assert used(path, "lecciones", "boveda") <= {layer, *allowed}, path


def test_the_core_of_the_vault_needs_only_the_standard_library():
    for path in files("boveda"):
        if SPEAK_MCP.isdisjoint([path.stem, path.parent.name]):
            assert used(path, "lecciones", "boveda").isdisjoint(SPEAK_MCP), path
            outside = used(path) - {*sys.stdlib_module_names, "notas_core", "lecciones"}
            assert outside == ({"pypdf"} if path.stem == "pdf" else set()), path


def test_only_one_file_knows_how_changes_are_found():
    users = [path for path in files() if any("vigia" in name for name in imports(path))]
    assert users == [PACKAGE / "boveda/disco/cambios.py"]


def test_the_index_loads_neither_the_disk_nor_ctypes():
    code = "import sys, lecciones.boveda.buscar.indice; print(*sys.modules)"
    loaded = run([sys.executable, "-c", code], cwd=REPO, fresh=True).stdout.split()
    assert "lecciones.boveda.buscar.indice" in loaded
    assert {"ctypes", "lecciones.boveda.disco"}.isdisjoint(loaded)
