"""El buscador de Everything, contra un es.exe simulado que en Windows es un ejecutable real."""

import json
import shutil
import struct
import subprocess
import sys
import zipfile
from importlib.resources import files
from pathlib import Path, PureWindowsPath
from unittest import mock

import pytest
from apoyo.comun import both_eras
from mcp import Client

from lecciones.comun.demo import stdio_server
from lecciones.local import everything, modulo_search_files
from lecciones.local.ajustes import Settings
from lecciones.local.busqueda import MORE_RESULTS, SearchError, search
from lecciones.local.everything import Everything

STAND_IN = Path(__file__).with_name("es_simulado.py")
WINDOWS = sys.platform == "win32"
INDEX = [
    "C:\\privado\\factura secreta.pdf",
    "C:\\publico2\\factura vecina.pdf",
    "C:\\publico\\facturas\\",
    "C:\\publico\\facturas\\leeme.txt",
    "C:\\publico\\2026 - Factura.pdf",
    "C:\\publico\\Ñoño 合约 💡\u2028.txt",
    "C:\\publico\\guía -exit.txt",
    "C:\\publico\\!borrador & %OS% ^.txt",
    "D:\\Mis documentos\\factura 2025.pdf",
]


class StandIn:
    def __init__(self, folder):
        self.program = folder / "es.exe"
        self.backend = Everything(self.program, [])

    def stage(self, **scene):
        text = json.dumps({"index": INDEX, **scene})
        self.program.with_name("escenario.json").write_text(text, encoding="utf-8")

    def received(self):
        return json.loads(self.program.with_name("recibido.json").read_bytes())


@pytest.fixture
def es(tmp_path, monkeypatch):
    folder = tmp_path / "Mis programas ñ"
    folder.mkdir()
    stand_in = StandIn(folder)
    stand_in.stage()
    if WINDOWS:
        # Así fabrica pip sus .exe: un lanzador, una línea #! y un zip con el programa.
        pytest.importorskip("pip", reason="falta pip, cuyo lanzador hace de es.exe")
        launcher = files("pip") / "_vendor" / "distlib" / f"t{struct.calcsize('P') * 8}.exe"
        shebang = f'#!"{sys._base_executable}" -S\n'.encode()
        stand_in.program.write_bytes(launcher.read_bytes() + shebang)
        with zipfile.ZipFile(folder / "programa.zip", "w") as archive:
            archive.write(STAND_IN, "__main__.py")
        with stand_in.program.open("ab") as program:
            program.write((folder / "programa.zip").read_bytes())
    else:
        shutil.copy(STAND_IN, stand_in.program)
        real_run = subprocess.run

        def run_like_windows(line, **options):
            program = Path(line.split('"')[1])
            program.stat()
            return real_run([sys.executable, "-S", program, line], **options)

        monkeypatch.setattr(subprocess, "run", run_like_windows)
    return stand_in


def found(backend, query, limit=20):
    return [str(path) for path in search(backend, query, limit).paths]


def failure(backend):
    with pytest.raises(SearchError) as caught:
        search(backend, "factura", 20)
    return caught.value.code, str(caught.value)


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("Ñoño", INDEX[5]),
        ("合约 💡", INDEX[5]),
        ("factura 2026", INDEX[4]),
        ("facturas/leeme", INDEX[3]),
        ('"factura 2026', INDEX[4]),
        ("2026 *.pdf", INDEX[4]),
        ("!borrador", INDEX[7]),
        ("& %OS% ^", INDEX[7]),
    ],
    ids=range(8),
)
def test_every_word_reaches_everything_as_text(es, query, path):
    assert found(es.backend, query) == [path]


@pytest.mark.parametrize("query", ["-exit", "/exit", '" -exit "', 'txt\\" -exit', "txt\n-exit"])
def test_a_query_never_becomes_a_switch(es, query):
    assert found(es.backend, query) == [INDEX[6]]
    assert "exit" not in es.received()["options"]


def test_the_stand_in_has_the_traps_of_the_real_program(es):
    def naive(*arguments):
        line = subprocess.list2cmdline([es.program, "-txt", *arguments])
        return subprocess.run(line, capture_output=True, timeout=60).stdout

    naive("-exit")
    assert es.received()["options"]["exit"]
    assert naive("factura 2026") == b""  # Las comillas de Python lo convierten en una frase.
    assert "Ñoño".encode("cp850") in naive("Ñoño")


@pytest.mark.parametrize("newline_type", range(4))
def test_saved_es_settings_do_not_change_the_answer(es, newline_type):
    on = ["case", "diacritics", "whole-word", "p", "header", "footer", "highlight", "pause"]
    numbers = {"offset": 1, "n": 1, "max-results": 1, "utf8_bom": 1, "newline_type": newline_type}
    es.stage(ini=dict.fromkeys(on, True) | numbers)
    assert found(es.backend, "FÁCT") == [INDEX[n] for n in (0, 4, 1, 8, 3)]
    assert found(es.backend, "inexistente") == []


@pytest.mark.parametrize("instance", ["1.5a", "mi copia -exit"])
def test_a_named_instance_answers_only_to_its_name(es, instance):
    es.stage(instance=instance)
    code, message = failure(es.backend)
    assert code == "EVERYTHING_UNAVAILABLE"
    assert "everything.instance" in message
    settings = Settings(None, (), True, es.program, 20, (), instance)
    with mock.patch.object(modulo_search_files, "ON_WINDOWS", True):
        assert found(modulo_search_files.choose_backend(settings), "leeme") == [INDEX[3]]
    assert "exit" not in es.received()["options"]


def test_the_instance_of_es_ini_holds_unless_the_settings_name_another(es):
    es.stage(instance="1.5a", ini={"instance": "1.5a"})
    assert found(es.backend, "leeme") == [INDEX[3]]
    es.stage(instance="otra", ini={"instance": "1.5a"})
    assert found(Everything(es.program, [], "otra"), "leeme") == [INDEX[3]]


@pytest.mark.parametrize(("limit", "warnings"), [(4, [MORE_RESULTS]), (5, [])], ids=range(2))
def test_it_says_when_the_limit_cut_the_list(es, limit, warnings):
    result = search(es.backend, "factura", limit)
    assert (len(result.paths), result.warnings) == (limit, warnings)


def test_files_outside_the_roots_do_not_use_up_the_limit(es):
    backend = Everything(es.program, [PureWindowsPath("c:/PUBLICO"), PureWindowsPath("D:/")])
    assert found(backend, "factura", limit=2) == [INDEX[4], INDEX[8]]


def test_everything_never_answers_outside_the_roots(es):
    es.stage(index=["C:\\público\\factura.pdf", *INDEX])
    assert found(Everything(es.program, [PureWindowsPath("C:/publico")]), "factura") == [
        INDEX[4],
        INDEX[3],
    ]


def test_the_best_files_are_found_behind_any_number_of_worse_ones(es, monkeypatch):
    monkeypatch.setattr(everything, "MAX_CANDIDATES", 3)
    worse = [f"C:\\web\\node_modules\\{n}\\package.json" for n in range(5)]
    worse += [f"C:\\web\\package.json.d\\{n}.txt" for n in range(5)]
    es.stage(index=[*worse, "C:\\web\\package.json"])
    assert found(es.backend, "package.json", 2) == ["C:\\web\\package.json", worse[5]]


def test_no_match_is_not_a_failure(es):
    assert found(es.backend, "inexistente") == []


@pytest.mark.parametrize(
    ("scene", "code", "words"),
    [
        ({"exit_code": 8}, "EVERYTHING_UNAVAILABLE", "cerrado"),
        ({"index": []}, "EVERYTHING_UNAVAILABLE", "se está cargando"),
        ({"old": True}, "EVERYTHING_UNAVAILABLE", "1.1.0.29"),
        ({"exit_code": 7}, "EVERYTHING_FAILED", "7"),
    ],
)
def test_each_failure_has_its_code_and_its_way_out(es, scene, code, words):
    es.stage(**scene)
    actual_code, message = failure(es.backend)
    assert actual_code == code
    assert words in message


def test_a_missing_program_is_unavailable(es):
    es.program.unlink()
    assert failure(es.backend)[0] == "EVERYTHING_UNAVAILABLE"


def test_a_hung_program_is_stopped(es, monkeypatch):
    es.stage(sleep=120)
    monkeypatch.setattr(everything, "MAX_SECONDS", 0.2)
    assert failure(es.backend)[0] == "EVERYTHING_TIMEOUT"


def test_the_program_comes_from_the_path_and_never_from_the_current_folder(es, monkeypatch):
    backend = Everything(None, [])
    monkeypatch.chdir(es.program.parent)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", ".")
        assert failure(backend)[0] == "EVERYTHING_UNAVAILABLE"
    monkeypatch.setenv("PATH", str(es.program.parent), prepend=";" if WINDOWS else ":")
    assert found(backend, "leeme") == [INDEX[3]]


@pytest.mark.skipif(not WINDOWS, reason="el servidor solo usa Everything en Windows")
@pytest.mark.anyio
@both_eras
async def test_the_server_asks_everything_over_stdio(es, tmp_path, mode):
    config = tmp_path / "ajustes.json"
    section = {"enabled": True, "path": str(es.program.relative_to(tmp_path))}
    config.write_text(json.dumps({"everything": section}), encoding="utf-8")
    async with Client(stdio_server("local", "--config", str(config)), mode=mode) as client:
        working = await client.call_tool("search_files", {"query": "guía -exit"})
        es.stage(exit_code=8)
        closed = await client.call_tool("search_files", {"query": "guía"})
    items = [{"name": "guía -exit.txt", "path": INDEX[6]}]
    assert working.structured_content == {"ok": True, "backend": "everything", "items": items}
    assert closed.structured_content["error_code"] == "EVERYTHING_UNAVAILABLE"
