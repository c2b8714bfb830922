"""Una aceptación guardada por una versión publicada sigue valiendo. La muestra no se cambia."""

from lecciones.verificador.aceptacion import accepted_files

SOURCE = "https://example.com/proyecto.git"
COMMIT = "a" * 40
NAME = f"{COMMIT}-73f3dd67a10e.json"
VERSION_1 = f"""{{
  "version": 1, "repositorio": "{SOURCE}", "commit": "{COMMIT}", "archivos": ["pyproject.toml"]
}}"""


def test_version_1_still_opens_and_only_for_its_repository(tmp_path):
    (tmp_path / "aceptaciones").mkdir()
    (tmp_path / "aceptaciones" / NAME).write_text(VERSION_1, encoding="utf-8")
    assert accepted_files(tmp_path, SOURCE, COMMIT) == {"pyproject.toml"}
    assert accepted_files(tmp_path, "otro.git", COMMIT) == set()
