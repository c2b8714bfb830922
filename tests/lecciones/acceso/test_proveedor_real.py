"""El inicio de sesión entero contra oidc-provider. Lo instala y lo ejecuta .ci/acceso."""

import asyncio
import os
import re
import shutil
import sys
from contextlib import ExitStack, contextmanager

import httpx2
import pytest
from apoyo.comun import REPO, both_eras, copy_lesson_1
from apoyo.remoto import LIST_TOOLS, nginx, url_of
from mcp import Client
from mcp.client.oauth import BrowserAuth, OAuthError

from lecciones.comun.curso import command
from lecciones.comun.demo import call
from lecciones.comun.proveedor import PAUSE_SECONDS
from lecciones.comun.servidor_temporal import free_port, http_lesson, listening

SCRIPT = os.environ.get("PROVEEDOR_REAL")
pytestmark = [pytest.mark.anyio, pytest.mark.skipif(not SCRIPT, reason="lo ejecuta .ci/acceso")]


@contextmanager
def provider(port):
    with listening(["node", SCRIPT, str(port)], port):
        yield {"MCP_OAUTH_ISSUER": f"http://127.0.0.1:{port}", "MCP_OAUTH_USERS": "yo"}


def person(name):
    """Rellena los dos formularios del proveedor: el de la contraseña y el del permiso."""

    async def browse(url):
        async with httpx2.AsyncClient(follow_redirects=True, timeout=60) as browser:
            page = await browser.get(url)
            for form in (
                {"prompt": "login", "login": name, "password": "x"},
                {"prompt": "consent"},
            ):
                [action] = re.findall(r'<form[^>]* action="([^"]+)"', page.text)
                page = await browser.post(page.url.join(action), data=form)

    return BrowserAuth("Pruebas", open_url=browse)


async def token_for(url):
    auth = person("yo").for_server(url)
    await auth.authorize()
    return await auth.get_access_token()


def status(url, token):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx2.post(url, json=LIST_TOOLS, headers=headers, timeout=60).status_code


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(scope="module")
def variables():
    with provider(free_port()) as variables:
        yield variables


@pytest.fixture(scope="module")
def vault(variables):
    with http_lesson("boveda", str(REPO / "notas"), "--http", env=variables) as (url, _):
        yield url


@pytest.fixture(scope="module")
def small(variables, tmp_path_factory):
    folder, port = copy_lesson_1(tmp_path_factory.mktemp("mis-notas")), free_port()
    file = shutil.copy(REPO / "lecciones/acceso/minimo.py", folder / "mi_acceso.py")
    env = variables | {"MCP_PORT": str(port), "no_proxy": "*"}
    with listening([sys.executable, str(file)], port, env=env):
        yield url_of(port)


@both_eras
async def test_only_a_listed_person_signs_in(vault, small, mode):
    for url in (vault, small):
        async with Client(url, mode=mode, auth=person("yo")) as client:
            assert "seguridad.md" in str(await call(client, "listar_notas"))
        with pytest.raises(OAuthError, match="access token was rejected"):
            async with Client(url, mode=mode, auth=person("visita")):
                pass


async def test_a_real_token_for_one_server_does_not_open_another(vault, small):
    for own, other in ((vault, small), (small, vault)):
        token = await token_for(own)
        assert (status(own, token), status(other, token)) == (200, 401)


async def test_one_sign_in_serves_two_processes_behind_nginx(variables, tmp_path):
    ports = [free_port(), free_port()]
    with ExitStack() as stack:
        url = url_of(stack.enter_context(nginx(tmp_path, *ports)))
        for port in ports:
            env = variables | {"MCP_URL": url, "MCP_PORT": str(port)}
            stack.enter_context(listening(command("remoto"), port, env=env))
        for mode in ("auto", "legacy"):
            async with Client(url, mode=mode, auth=person("yo")) as client:
                replies = [await client.read_resource("config://app") for _ in range(4)]
            assert len({reply.contents[0].text for reply in replies}) == 2  # Cada uno da su pid.


async def test_the_provider_goes_down_and_comes_back_with_another_key():
    port = free_port()
    with ExitStack() as first:
        variables = first.enter_context(provider(port))
        with http_lesson("remoto", env=variables) as (url, _):
            old = await token_for(url)
            assert status(url, old) == 200
            first.close()
            assert status(url, old) == 200
            with provider(port):
                await asyncio.sleep(PAUSE_SECONDS)
                assert (status(url, await token_for(url)), status(url, old)) == (200, 401)
