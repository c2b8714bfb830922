"""Las reglas del núcleo, probadas sin MCP."""

import os

import pytest

from notas_core import MAX_BYTES, MAX_FILES, MAX_RESULTS, NotesError, NotesStore


@pytest.fixture
def store(tmp_path):
    (tmp_path / "secreto.md").write_bytes(b"fuera de la carpeta")
    root = tmp_path / "notas"
    root.mkdir()
    (root / "b.md").write_bytes("Una canción".encode())
    (root / "a.md").write_bytes(b"Un poema")
    return NotesStore(root)


def test_lists_in_order_and_warns_once_about_what_it_skips(store, capsys):
    (store.root / "reunión.md").touch()
    assert store.listar_notas() == store.listar_notas() == ["a.md", "b.md"]
    assert capsys.readouterr().err.count("reunión.md") == 1


def test_refuses_too_many_notes(store):
    for number in range(MAX_FILES - 2):
        (store.root / f"{number}.md").touch()
    assert len(store.listar_notas()) == MAX_FILES
    (store.root / "otra.md").touch()
    with pytest.raises(NotesError, match="más de 100"):
        store.listar_notas()


@pytest.mark.parametrize("name", ["../secreto.md", "..\\secreto.md", "a.md\n", "a.txt", "", None])
def test_refuses_bad_names(store, name):
    with pytest.raises(NotesError, match="Nombre no válido"):
        store.leer_nota(name)


def test_does_not_follow_links(store):
    link = store.root / "enlace.md"
    try:
        link.symlink_to(store.root.parent / "secreto.md")
        os.readlink(link)
    except OSError:
        pytest.skip("este sistema no deja crear enlaces simbólicos")
    assert "enlace.md" not in store.listar_notas()
    with pytest.raises(NotesError, match="archivo normal"):
        store.leer_nota("enlace.md")


def test_reads_a_windows_file_like_a_clean_one(store):
    (store.root / "a.md").write_bytes(b"\xef\xbb\xbfuno\r\ndos\rtres\n")
    assert store.leer_nota("a.md") == "uno\ndos\ntres\n"


def test_size_limit_is_exact(store):
    (store.root / "a.md").write_bytes(b"x" * MAX_BYTES)
    assert len(store.leer_nota("a.md")) == MAX_BYTES
    (store.root / "a.md").write_bytes(b"x" * (MAX_BYTES + 1))
    with pytest.raises(NotesError, match="demasiado grande"):
        store.leer_nota("a.md")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_refused_and_reported(store, encoding, capsys):
    (store.root / "a.md").write_bytes("Otra canción".encode(encoding))
    with pytest.raises(NotesError, match="UTF-8"):
        store.leer_nota("a.md")
    assert store.buscar_notas("canción") == ["b.md"]
    assert "'a.md'" in capsys.readouterr().err


@pytest.mark.parametrize("query", ["CANCIÓN", "  canción ", "cancio\u0301n"])
def test_search_ignores_case_and_how_accents_are_stored(store, query):
    assert store.buscar_notas(query) == ["b.md"]


def test_search_is_literal_and_bounded(store):
    for number in range(MAX_RESULTS + 2):
        (store.root / f"{number:02}.md").write_bytes(b"un .* literal")
    assert store.buscar_notas(".*") == [f"{number:02}.md" for number in range(MAX_RESULTS)]


@pytest.mark.parametrize("query", [" a ", "x" * 81, "poema\n", "po\x7fema", None])
def test_refuses_bad_queries(store, query):
    with pytest.raises(NotesError, match="La consulta"):
        store.buscar_notas(query)
