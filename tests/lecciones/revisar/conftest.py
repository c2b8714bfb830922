import logging

import pytest

from lecciones.ordenes.revisar.orden import main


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
        assert (stop.value.code, "[FALLO]" in report) == (code, bool(code)), report
        return report

    return run
