"""Las consultas de search_files y el buscador portátil."""

import os
import subprocess
import sys

import pytest
from apoyo.comun import symlink_or_skip

from lecciones.local import recorrido
from lecciones.local.busqueda import MORE_RESULTS, Found, SearchError, search
from lecciones.local.recorrido import OUT_OF_TIME, Scandir

FILES = [
    "2026 - Factura.PDF",
    "facturas/leeme.txt",
    "a/b/factura 2025.pdf",
    "Ñoño.txt",
    "reunio\u0301n.md",
    "Canción 💡.mp3",
    "-exit [1].txt",
    ".oculto/签合约.doc",
    "한글.hwp",
]


@pytest.fixture
def root(tmp_path):
    for name in FILES:
        path = tmp_path / "raíz" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    (tmp_path / "fuera").mkdir()
    (tmp_path / "fuera" / "secreto.txt").touch()
    return tmp_path / "raíz"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("factura", [0, 2, 1]),
        ("facturas leeme", [1]),
        ("A/b/factura 2025.pdf", [2]),
        ("raiz leeme", [1]),
        ("factura 2026", [0]),
        ('"factura" 2026', [0]),
        ("*.pdf", [0, 2]),
        ("Ñoño", [3]),
        ("NONO", [3]),
        ("reunión", [4]),
        ("cancio\u0301n 💡", [5]),
        ("-exit", [6]),
        ("[1]", [6]),
        ("合约", [7]),
        ("한", [8]),
        ("하", []),
        ("factura 2024", []),
        ("raíz", []),
        ("../fuera/secreto", []),
    ],
)
def test_every_word_must_be_in_the_path_whatever_its_case_or_accents(root, query, expected):
    assert search(Scandir([root]), query, 20) == Found([root / FILES[i] for i in expected], [])


@pytest.mark.parametrize(
    ("query", "limit", "code"),
    [
        ("", 1, "INVALID_QUERY"),
        (' * "" \u0301', 1, "INVALID_QUERY"),
        ("a" * 201, 1, "INVALID_QUERY"),
        ("a", 0, "INVALID_LIMIT"),
        ("a", 201, "INVALID_LIMIT"),
    ],
    ids=range(5),
)
def test_a_request_out_of_bounds_is_refused(query, limit, code):
    with pytest.raises(SearchError) as caught:
        search(Scandir([]), query, limit)
    assert caught.value.code == code


def test_the_limit_keeps_the_shallowest_files_and_says_there_are_more(root):
    assert search(Scandir([root]), "factura", 1) == Found([root / FILES[0]], [MORE_RESULTS])
    assert search(Scandir([root]), "factura", 3).warnings == []


def test_the_projects_own_files_come_before_those_of_its_tools(tmp_path, write):
    own = ["web/package.json", "web/a/b/c/d/package.json"]
    foreign = [
        f"{folder}/{n}/package.json" for folder in ("node_modules", ".git") for n in range(9)
    ]
    write(dict.fromkeys(foreign + own, ""))
    found = search(Scandir([tmp_path]), "package.json", 3)
    assert found.paths == [tmp_path / name for name in [*own, ".git/0/package.json"]]
    assert found.warnings == [MORE_RESULTS]
    assert len(search(Scandir([tmp_path]), "node_modules package.json", 20).paths) == 9


@pytest.fixture
def slow_disk(monkeypatch):
    """Abrir una carpeta cuesta 3 s de un reloj simulado. Devuelve las carpetas abiertas."""
    opened = []
    scandir = os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: opened.append(folder) or scandir(folder))
    monkeypatch.setattr(recorrido, "monotonic", lambda: 3 * len(opened))
    return opened


def test_it_stops_in_time_and_says_so(root, slow_disk):
    assert search(Scandir([root]), "factura", 20) == Found([root / FILES[0]], [OUT_OF_TIME])


def test_the_time_runs_out_inside_a_folder_too(root, slow_disk):
    backend = Scandir([root / "facturas", root.parent / "fuera"])
    assert search(backend, ".txt", 20) == Found([root / FILES[1]], [OUT_OF_TIME])


def test_empty_folders_use_up_the_time_too(tmp_path, slow_disk):
    for name in "abcd":
        (tmp_path / name).mkdir()
    assert search(Scandir([tmp_path]), "factura", 20) == Found([], [OUT_OF_TIME])
    assert len(slow_disk) == 2


def test_overlapping_roots_give_each_file_once(root):
    backend = Scandir([root / "a", root, root, root.parent / "fuera"])
    assert search(backend, "2025", 20).paths == [root / FILES[2]]
    assert search(backend, "leeme", 20).paths == [root / FILES[1]]
    assert search(backend, "secreto", 20).paths == [root.parent / "fuera" / "secreto.txt"]


def test_the_next_search_sees_a_rename(root):
    backend = Scandir([root])
    assert search(backend, "nuevo", 20).paths == []
    (root / FILES[0]).rename(root / "nuevo.pdf")
    assert search(backend, "nuevo", 20).paths == [root / "nuevo.pdf"]


def test_an_unreadable_folder_is_reported_and_the_rest_is_searched(root):
    found = search(Scandir([root.parent / "desconectado", root]), "leeme", 20)
    warning = "Se omiten carpetas que no se abren (1 en total), como 'desconectado'."
    assert found == Found([root / FILES[1]], [warning])


def test_links_never_lead_outside_the_roots(root):
    symlink_or_skip(root / "puerta", root.parent / "fuera")
    symlink_or_skip(root / "ciclo", root)
    symlink_or_skip(root / "atajo secreto", root.parent / "fuera" / "secreto.txt")
    warning = "Se omiten enlaces o archivos especiales (1 en total), como 'atajo secreto'."
    assert search(Scandir([root]), "secreto", 20) == Found([], [warning])


@pytest.mark.skipif(sys.platform != "win32", reason="las uniones solo existen en Windows")
def test_a_junction_never_leads_outside_the_roots(root):
    mklink = ["cmd", "/c", "mklink", "/J", root / "puerta", root.parent / "fuera"]
    subprocess.run(mklink, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    if not (root / "puerta" / "secreto.txt").exists():
        pytest.skip("este sistema no deja crear uniones")
    assert search(Scandir([root]), "secreto", 20).paths == []
