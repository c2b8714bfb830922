"""Un solo número de versión, y una sola lista de extras."""

import tomllib

import pytest
from apoyo.comun import REPO, run_cli
from mcp import Client

import server as notas
from lecciones import __version__
from lecciones.boveda import server as boveda
from lecciones.boveda.nucleo import Vault
from lecciones.comun import instalacion


@pytest.mark.anyio
async def test_the_command_and_the_handshake_say_the_same_version(tmp_path):
    assert run_cli("--version").stdout == f"mcp-notas {__version__}\n"
    for server in (notas.create_server(), boveda.create_server(Vault(tmp_path))):
        async with Client(server, mode="legacy") as client:
            assert client.server_info.version == __version__


def test_the_messages_ask_for_the_same_extras_as_the_project():
    project = tomllib.loads((REPO / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = {extra: [package] for extra, package in instalacion.REQUIREMENTS.items()}
    assert project["optional-dependencies"] == wanted
