"""La evidencia guardada y lo que la compuerta decide con ella."""

import json
import os

import pytest
from apoyo.verificador import make_policy

from lecciones.verificador import compuerta
from lecciones.verificador.aceptacion import accept, accepted_files
from lecciones.verificador.errores import VerifierError
from lecciones.verificador.evidencia import load, runs_of, save, status_of

# Formato guardado: toda versión futura debe abrir esta carpeta. No la edites; añade otra.
COMMIT = "0123456789abcdef0123456789abcdef01234567"
RUN_ID = f"{COMMIT}-20260102030405000006-9f3c"
LOG = "Ran 1 test\nOK\n"
VERSION_1 = """\
{
  "version": 1,
  "repositorio": "https://example.invalid/a.git",
  "rama": "añade-descuento",
  "commit": "0123456789abcdef0123456789abcdef01234567",
  "fecha": "2026-01-02T03:04:05.000006+00:00",
  "aislamiento": true,
  "python": "3.11.7",
  "node": null,
  "estado": "passed",
  "resumen": "Comandos que pasaron: 1 de 1.",
  "comandos": [
    {
      "orden": "make test",
      "red": false,
      "codigo_de_salida": 0,
      "segundos": 0.25,
      "registro": "1.log",
      "sha256": "378d34cef9511b48a81acd6c4b1ffa47d995f7133b7a0840c0bb34482a9c18ef"
    }
  ]
}
"""
URL = "https://example.invalid/a.git"


@pytest.fixture
def stored(tmp_path):
    folder = tmp_path / "evidencias" / RUN_ID
    folder.mkdir(parents=True)
    (folder / "evidencia.json").write_bytes(VERSION_1.encode("utf-8"))
    (folder / "1.log").write_bytes(LOG.encode("utf-8"))
    return folder


@pytest.fixture
def approve(tmp_path, monkeypatch):
    """La compuerta, con la rama fija en COMMIT. Con git de verdad se prueba en otro archivo."""
    monkeypatch.setattr(compuerta, "branch_commit", lambda *_: COMMIT)
    monkeypatch.setattr(compuerta, "find_main", lambda *_: None)

    def decide(commands=("make test",), repo=URL):
        return compuerta.approve(make_policy(tmp_path, commands, repos=[repo]), repo, "rama")

    return decide


def record(folder, codes, day=3, **changes):
    evidence = json.loads(VERSION_1)
    [step] = evidence["comandos"]
    steps = [
        step | {"orden": text, "codigo_de_salida": code, "registro": f"{number}.log", **changes}
        for number, (text, code) in enumerate(codes.items(), 1)
    ]
    evidence |= {"comandos": steps, "estado": status_of(steps), "fecha": f"2026-01-0{day}"}
    return save(folder / "evidencias", evidence, [LOG] * len(steps))


def test_version_1_evidence_still_opens_and_approves(stored, approve):
    assert load(stored.parent, RUN_ID) == (json.loads(VERSION_1), [LOG])
    assert approve().evidence["commit"] == COMMIT


def test_what_is_saved_is_version_1(tmp_path):
    run_id = save(tmp_path, json.loads(VERSION_1), [LOG])
    assert run_id[:-4] == RUN_ID[:-4]
    files = {path.name: path.read_bytes().decode("utf-8") for path in (tmp_path / run_id).iterdir()}
    assert files == {"evidencia.json": VERSION_1, "1.log": LOG}


@pytest.mark.parametrize("good_writes", [0, 1])
def test_an_interrupted_write_leaves_no_evidence(tmp_path, monkeypatch, good_writes):
    writes = iter(range(2))

    def fsync(descriptor):
        if next(writes) == good_writes:
            raise OSError("disco lleno")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="disco lleno"):
        save(tmp_path, json.loads(VERSION_1), [LOG])
    assert runs_of(tmp_path, COMMIT) == []


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        pytest.param(VERSION_1, VERSION_1[:200], "cortado", id="cortado"),
        pytest.param(VERSION_1, "[]", "le falta «version»", id="lista"),
        ('"version": 1', '"version": 2', "es de la versión 2"),
        ('"rama"', '"otra"', "le falta «rama»"),
        ('"0123456789abcdef', '"fedcba9876543210', "es de otro commit"),
        ('salida": 0', 'salida": 1', "no cuadra"),
        ('salida": 0', 'salida": false', "no es del tipo"),
        ('salida": 0', 'salida": "0"', "no es del tipo"),
        ('"comandos": [', '"comandos": [], "x": [', "no cuadra"),
        ('"comandos": [', '"comandos": [3, ', "le falta «orden»"),
        ('"1.log"', '"../1.log"', "no es el nombre de un registro"),
        ('"1.log"', '"2.log"', "falta un archivo"),
    ],
)
def test_damaged_evidence_blocks_with_the_reason(stored, approve, old, new, words):
    (stored / "evidencia.json").write_text(VERSION_1.replace(old, new), encoding="utf-8")
    with pytest.raises(VerifierError, match=words):
        approve()


def test_a_changed_log_blocks(stored, approve):
    (stored / "1.log").write_bytes(b"OK\n")
    with pytest.raises(VerifierError, match="1.log ha cambiado"):
        approve()


def test_verifying_again_gets_past_damaged_evidence(stored, approve, tmp_path):
    (stored / "evidencia.json").write_bytes(b"")
    record(tmp_path, {"make test": 0})
    assert approve().evidence["fecha"] == "2026-01-03"


def test_evidence_of_another_repo_does_not_count(stored, approve):
    with pytest.raises(VerifierError, match="no tiene evidencia"):
        approve(repo="https://example.invalid/b.git")


RULES = [{"orden": "arregla", "obligatorio": False}, "a", "b", {"orden": "c", "obligatorio": False}]


@pytest.mark.parametrize(
    ("codes", "words"),
    [
        ({"a": 0}, "faltan comandos obligatorios: 'b'"),
        ({"a": 0, "b": 1}, "no pasó el comando obligatorio 'b'"),
        ({"a": 0, "b": None}, "no pasó el comando obligatorio 'b'"),
        ({"arregla": 1}, "faltan comandos obligatorios: 'a', 'b'"),
        ({"c": 0, "a": 0, "b": 0}, "no van en su orden"),
        ({"retirado": 0, "a": 0, "b": 0}, "no son los de la política"),
    ],
)
def test_the_gate_needs_every_required_command_in_order(tmp_path, approve, codes, words):
    record(tmp_path, codes)
    with pytest.raises(VerifierError, match=words):
        approve(RULES)


def test_two_partial_runs_do_not_add_up(tmp_path, approve):
    record(tmp_path, {"a": 0})
    record(tmp_path, {"b": 0}, day=4)
    with pytest.raises(VerifierError, match="faltan comandos obligatorios: 'a'"):
        approve(RULES)


def test_a_failed_optional_command_or_a_later_partial_run_does_not_block(tmp_path, approve):
    record(tmp_path, {"a": 0, "b": 0, "c": 1})
    record(tmp_path, {"a": 0}, day=4)
    approval = approve(RULES)
    assert approval.evidence["fecha"] == "2026-01-03"
    assert "Falló el comando opcional 'c'." in approval.notes


@pytest.mark.parametrize("later", [{"a": 0, "b": 1}, {"a": 0, "b": None}, {"b": 2}])
def test_a_later_failure_undoes_a_pass(tmp_path, approve, later):
    record(tmp_path, {"a": 0, "b": 0})
    assert "falló antes" not in str(approve(RULES).notes)
    record(tmp_path, later, day=4)
    record(tmp_path, {"a": 0}, day=5)
    with pytest.raises(VerifierError, match="no pasó el comando obligatorio 'b'"):
        approve(RULES)
    record(tmp_path, {"a": 0, "b": 0}, day=6)
    assert "falló antes en 'b'" in str(approve(RULES).notes)


def test_a_later_failure_of_an_optional_command_undoes_nothing(tmp_path, approve):
    record(tmp_path, {"a": 0, "b": 0})
    record(tmp_path, {"c": 1}, day=4)
    assert approve(RULES).evidence["fecha"] == "2026-01-03"


# Formato guardado: toda versión futura debe abrir este archivo. No lo edites; añade otro.
ACCEPTANCE_NAME = f"aceptaciones/{COMMIT}-1856be5c1989.json"
ACCEPTANCE_1 = """\
{
  "version": 1,
  "repositorio": "https://example.invalid/a.git",
  "commit": "0123456789abcdef0123456789abcdef01234567",
  "archivos": [
    "pytest.ini"
  ]
}
"""


def test_a_version_1_acceptance_is_saved_and_opens(tmp_path):
    accept(tmp_path, URL, COMMIT, ["pytest.ini"])
    assert (tmp_path / ACCEPTANCE_NAME).read_text(encoding="utf-8") == ACCEPTANCE_1
    assert accepted_files(tmp_path, URL, COMMIT) == {"pytest.ini"}
    assert accepted_files(tmp_path, "https://example.invalid/b.git", COMMIT) == set()


@pytest.mark.parametrize("text", ["", "[]", "{}", ACCEPTANCE_1.replace(": 1", ": 2")])
def test_a_damaged_acceptance_accepts_nothing(tmp_path, text):
    accept(tmp_path, URL, COMMIT, ["pytest.ini"])
    (tmp_path / ACCEPTANCE_NAME).write_text(text, encoding="utf-8")
    assert accepted_files(tmp_path, URL, COMMIT) == set()


def test_evidence_that_had_network_does_not_meet_a_stricter_policy(tmp_path, approve):
    record(tmp_path, {"make test": 0}, red=True)
    with pytest.raises(VerifierError, match="tuvo red"):
        approve()


def test_a_run_id_cannot_leave_the_folder(stored):
    (stored.parent / "otra").mkdir()
    with pytest.raises(VerifierError, match="No existe la evidencia"):
        load(stored.parent / "otra", f"../{RUN_ID}")
