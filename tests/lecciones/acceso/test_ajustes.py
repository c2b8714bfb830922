"""Las variables de OAuth: cuáles van juntas, y que no estorban a quien no las pidió."""

import pytest
from apoyo.comun import assert_one_line_error, run_cli

from lecciones.comun.servir_http import SettingsError, read_settings

OAUTH = {"MCP_OAUTH_ISSUER": "https://id.example", "MCP_OAUTH_USERS": "yo"}
PUBLIC = {"MCP_URL": "https://notas.example/mcp"}
BAD_URLS = ["id.example", "http://id.example", "http://127.0.0.1.example", "ftp://localhost"]
BAD_URLS += [f"https://id.example{end}" for end in ("/?a", "/#a", ":99999", "/a b", "/{a}", "/%41")]
BAD_URLS += ["https://yo:secreto@id.example", "https://id.example/ñ", "https://id.example/?"]


@pytest.mark.parametrize(
    ("variables", "url"),
    [
        ({}, "http://127.0.0.1:8000/mcp"),
        ({"MCP_HOST": "::1", "MCP_PORT": "8123"}, "http://[::1]:8123/mcp"),
        ({"MCP_HOST": "0.0.0.0", **PUBLIC}, "https://notas.example/mcp"),
    ],
)
def test_the_audience_is_the_public_address_or_the_one_it_listens_on(variables, url):
    oauth = read_settings(OAUTH | variables).oauth
    assert (str(oauth.issuer), str(oauth.url), oauth.users) == ("https://id.example", url, ["yo"])


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"MCP_OAUTH_USERS": "yo"}, "Define MCP_OAUTH_ISSUER"),
        (PUBLIC, "Define MCP_OAUTH_ISSUER"),
        *[(OAUTH | {"MCP_OAUTH_USERS": none}, "Falta MCP_OAUTH_USERS") for none in ("", " , ")],
        (OAUTH | {"MCP_TOKEN": "secreto"}, "no pueden ir juntas"),
        *[(OAUTH | {"MCP_HOST": host}, "Falta MCP_URL") for host in ("0.0.0.0", "192.168.1.20")],
        (OAUTH | {"MCP_PUBLIC_HOSTS": "notas.example"}, "Falta MCP_URL"),
        *[(OAUTH | {"MCP_OAUTH_ISSUER": url}, "MCP_OAUTH_ISSUER debe") for url in BAD_URLS],
        *[(OAUTH | {"MCP_URL": url}, "MCP_URL debe") for url in BAD_URLS],
    ],
)
def test_half_a_configuration_refuses_to_start(variables, words):
    with pytest.raises(SettingsError, match=words) as caught:
        read_settings(variables)
    assert "secreto" not in str(caught.value)


def test_the_refusal_is_one_line():
    result = run_cli("remoto", env={"MCP_OAUTH_ISSUER": "http://127.0.0.1:1"})
    assert_one_line_error(result, "MCP_OAUTH_USERS")


@pytest.mark.parametrize("lesson", ["remoto", "acceso"])
def test_a_demo_ignores_the_settings_of_your_terminal(lesson):
    yours = {"MCP_OAUTH_ISSUER": "a medias", "MCP_URL": "a medias", "MCP_TOKEN": "secreto"}
    result = run_cli("demo", lesson, env=yours)
    assert result.returncode == 0, result.stderr
