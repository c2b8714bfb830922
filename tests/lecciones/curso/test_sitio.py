"""El sitio web ya construido, bajo un prefijo y en Chromium. Lo prepara .ci/navegador."""

import os
import re
import shutil
import zipfile
from functools import cache, partial
from html.parser import HTMLParser
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from apoyo.comun import copy_lesson_1, first_failure

from lecciones.comun.sustituto import LocalServer

pytestmark = pytest.mark.skipif("CURSO_SITIO" not in os.environ, reason="lo hace .ci/navegador")
SITE = Path(os.environ.get("CURSO_SITIO", "."))
OFFLINE = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@cache
class Html(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids = {""}
        self.addresses = []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.ids |= {value for name, value in attrs if name == "id"}
        self.addresses += [value for name, value in attrs if name in ("href", "src")]


def pages():
    return [path for path in sorted(SITE.rglob("*.html")) if path.name != "404.html"]


@pytest.fixture(scope="module")
def browser():
    library = pytest.importorskip("playwright.sync_api")
    with library.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


@pytest.fixture
def page(browser):
    """Una pestaña. Al cerrarla, no debe haber fallado nada ni haberse pedido nada fuera."""
    problems = []
    with LocalServer(partial(SimpleHTTPRequestHandler, directory=SITE.parent)) as server:
        base = f"{server.url}/{SITE.name}/"
        permissions = ["clipboard-read", "clipboard-write"]
        with browser.new_context(base_url=base, permissions=permissions) as context:
            tab = context.new_page()
            tab.on("pageerror", lambda error: problems.append(error.message))
            tab.on("request", lambda sent: sent.url.startswith(base) or problems.append(sent.url))
            yield tab
    assert problems == []


def test_every_link_and_anchor_leads_somewhere():
    assert len(pages()) > 40
    for path in pages():
        for address in map(urlsplit, Html(path).addresses):
            if address.scheme:
                continue
            target = (path.parent / unquote(address.path or path.name)).resolve()
            assert target.exists() and target.is_relative_to(SITE.resolve()), (path, address)
            if address.fragment:
                assert unquote(address.fragment) in Html(target).ids, (path, address)


def test_no_page_is_wider_than_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    for path in pages():
        if "codigo" not in path.parts:
            page.goto(path.relative_to(SITE).as_posix())
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_the_three_doors_and_the_next_page(page):
    page.goto("index.html")
    assert page.locator(".puertas li").count() == 3
    page.get_by_role("link", name="Aprender desde el principio").click()
    page.locator("div.mermaid").wait_for()
    page.goto("01-notas.html")
    page.locator(".md-footer__link--next").click()
    page.wait_for_url("**/01b-guardas.html")


def test_the_search_ignores_accents_and_works_by_keyboard(page):
    page.goto("index.html")
    page.locator("pagefind-modal-trigger button").press("Enter")
    page.keyboard.type("elicitacion")
    result = page.locator("pagefind-modal").get_by_role("link", name="Glosario").first
    result.press("Enter")
    page.wait_for_url(f"**/{SITE.name}/glosario.html*")


def test_the_menu_opens_by_keyboard_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("index.html")
    page.get_by_role("button", name="Menú").press("Enter")
    page.locator(".md-sidebar--primary").get_by_role("link", name="2. Bóveda").press("Enter")
    page.wait_for_url("**/02-boveda.html")


def test_the_theme_and_the_system_are_remembered(page):
    page.goto("01-notas.html")
    page.get_by_title("Cambiar al tema oscuro").click()
    page.locator(".tabbed-labels").get_by_text("Windows").first.click()
    page.goto("10-propio.html")
    page.locator("pre:visible", has_text="Activate.ps1").first.wait_for()
    assert page.locator("body").get_attribute("data-md-color-scheme") == "slate"


def test_the_bundle_is_a_download_and_source_files_open_inside(page):
    page.goto("mis-notas.html")
    with page.expect_download() as download:
        page.get_by_role("link", name="Descargar mcp-notas.mcpb").click()
    with zipfile.ZipFile(download.value.path()) as bundle:
        assert "manifest.json" in bundle.namelist()
    page.goto("05-puente.html")
    page.get_by_role("link", name="minimo.py").first.click()
    page.locator("pre", has_text="async def call_tool").wait_for()


def copied(page, block):
    page.evaluate("navigator.clipboard.writeText('')")
    block.locator("button[data-md-type=copy]").click()
    return page.evaluate("navigator.clipboard.readText()").rstrip("\n") + "\n"


def test_a_lesson_built_from_the_copy_buttons_passes_comprobar(page, tmp_path):
    """Cada cambio se hace como a mano: se borran las líneas de antes y se pega lo copiado."""
    folder = copy_lesson_1(tmp_path)
    page.goto("02-boveda.html")
    for block in page.locator("article div.highlight:visible:has(.filename)").all():
        title = block.locator(".filename").inner_text()
        found = re.fullmatch("(Guarda como|Añade al final de|Cambia en) (.+)", title)
        if not found:
            continue
        path = folder / found[2]
        text = copied(page, block)
        if found[1] == "Añade al final de":
            text = path.read_text("utf-8") + "\n\n" + text
        elif found[1] == "Cambia en":
            lines = block.locator("code > span:not(.nueva)").all_text_contents()
            before = "".join(line[1:] for line in lines)
            text = path.read_text("utf-8").replace(before, text)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        if found[1] != "Guarda como":
            so_far = block.locator("xpath=following-sibling::details[1]")
            so_far.locator("summary").click()
            assert copied(page, so_far).split() == text.split()
            so_far.locator("summary").click()
    assert (folder / "mi_boveda.py").exists() and first_failure(folder, 2) == ""
