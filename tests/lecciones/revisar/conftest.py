import json
import logging
from pathlib import Path

import pytest

from lecciones.ordenes.revisar.orden import main

FAKE = Path(__file__).with_name("falso.py")
TOOL = {"name": "sumar", "description": "Suma.", "inputSchema": {"type": "object"}}


@pytest.fixture
def fake(tmp_path):
    """El archivo y el argumento de falso.py, con otro código delante y otras respuestas."""

    def create(before="", replies=None):
        file = tmp_path / "mi servidor.py"
        file.write_text(f"{before}\n{FAKE.read_text('utf-8')}", encoding="utf-8")
        return file, json.dumps({"tools/list": {"result": {"tools": [TOOL]}}, **(replies or {})})

    return create


@pytest.fixture
def revisar(capsys, monkeypatch):
    """Ejecuta la orden, exige ese código de salida y da lo que escribió."""
    monkeypatch.delenv("MCP_TOKEN", raising=False)
    monkeypatch.setenv("NO_PROXY", "*")

    def run(code, *args):
        try:
            with pytest.raises(SystemExit) as stop:
                main(["--espera", "200", *map(str, args)])
        finally:
            logging.disable(logging.NOTSET)
        report = capsys.readouterr().out
        assert (stop.value.code, "[FALLO]" in report) == (code, code == 1), report
        return report

    return run
