"""Los PDF: se leen por páginas, y se busca dentro de los mismos que se pueden leer."""

import io
import sys
import time

import pytest
from apoyo.comun import outcome
from mcp import Client

from lecciones.boveda.responder import biblioteca, lector_pdf, pdf
from lecciones.boveda.server import create_server
from lecciones.comun.demo import call, text_of


def make_pdf(*pages, password=None):
    pypdf = pytest.importorskip("pypdf", reason="necesita el extra pdf")
    name, table = pypdf.generic.NameObject, pypdf.generic.DictionaryObject
    writer = pypdf.PdfWriter()
    font = table({name("/Subtype"): name("/Type1"), name("/BaseFont"): name("/Helvetica")})
    for text in pages:
        page = writer.add_blank_page(200, 200)
        page[name("/Resources")] = table({name("/Font"): table({name("/F"): font})})
        stream = pypdf.generic.ContentStream(None, writer)
        stream.set_data(f"BT /F 12 Tf ({text}) Tj ET".encode())
        page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    writer.write(output := io.BytesIO())
    return output.getvalue()


@pytest.fixture
def library(vault_of):
    vaults = []

    def create(files, **options):
        vaults.append(vault_of(files, **options))
        vaults[-1].include_pdfs()
        return vaults[-1]

    yield create
    for vault in vaults:
        vault.close()


def when_read(vault, query, **options):
    for _ in range(1200):
        reply = vault.search(query, **options)
        if not any("por leer" in warning for warning in reply.avisos):
            return reply
        time.sleep(0.05)
    pytest.fail("los PDF no se terminaron de leer")


def pages(reply):
    return [(hit.nombre, hit.pagina, hit.nota) for hit in reply.adjuntos]


def test_a_search_gives_the_page_and_filters_apply_to_the_note_that_links_it(library):
    files = {"m/Tema 1.pdf": make_pdf("Portada", "La mitocondria da energia. Otra cosa.")}
    files |= {"Bio/a.md": "#examen ![[Tema 1.pdf]]", "Otra/b.md": "mitocondria"}
    vault = library(files)
    reply = when_read(vault, "mitocondrias")
    assert [hit.nombre for hit in reply.resultados] == ["Otra/b.md"]
    assert pages(reply) == [("m/Tema 1.pdf", 2, "Bio/a.md")]
    assert reply.adjuntos[0].fragmento == "La mitocondria da energia."
    assert pages(vault.search("mitocondria", tag="examen")) == pages(reply)
    assert pages(vault.search("mitocondria", "Otra")) == []
    assert pages(vault.search("mitocondria", without="energia")) == []
    assert vault.search("energia").avisos == []


@pytest.mark.parametrize("watch", [True, False])
def test_a_pdf_that_is_not_served_leaves_no_trace(library, write, watch):
    public = {"a.md": "[[a.pdf]]", "a.pdf": make_pdf("riego lento", "poda y riego")}
    vault = library(public, watch=watch)
    alone = when_read(vault, "riego poda nomina")
    write({name: make_pdf("nomina riego") for name in ("b.pdf", "suelto.pdf", "Privado/c.pdf")})
    write({"b.md": "[[b.pdf]] [[roto.pdf]]", "roto.pdf": "no"})
    write({"a.md": "[[a.pdf]] [[c.pdf]]"})
    assert pages(when_read(vault, "nomina")) == [("b.pdf", 1, "b.md")]
    write({"b.md": "#privado [[b.pdf]] [[roto.pdf]]"})
    assert vault.search("riego poda nomina") == alone
    assert "no existe" in outcome(vault.attachment, "b.pdf")


def test_a_changed_pdf_is_read_again(library, write):
    vault = library({"a.md": "[[a.pdf]]", "a.pdf": make_pdf("tomates")})
    assert pages(when_read(vault, "tomates"))
    write({"a.pdf": make_pdf("pepinos largos")})
    assert pages(vault.search("tomates")) == []
    assert pages(when_read(vault, "pepinos")) == [("a.pdf", 1, "a.md")]


def test_a_search_does_not_wait_and_says_how_many_are_covered(library, monkeypatch):
    monkeypatch.setattr(biblioteca.Library, "_work", lambda _: None)
    reply = library({"a.md": "riego [[a.pdf]]", "a.pdf": make_pdf("riego")}).search("riego")
    assert reply.total == 1 and "cubre 0 de 1 PDF" in reply.avisos[0]


def test_a_bad_pdf_is_reported_and_stops_nothing(library, monkeypatch):
    monkeypatch.setattr(biblioteca, "MAX_PDF_CHARS", 40)
    files = {"clave.pdf": make_pdf("riego", password="x"), "roto.pdf": make_pdf("riego")[:300]}
    files |= {"blanco.pdf": make_pdf(""), "largo.pdf": make_pdf("riego", "poda " * 20)}
    files |= {"bien.pdf": make_pdf("riego")}
    reply = when_read(library(files | {"a.md": " ".join(f"[[{n}]]" for n in files)}), "riego")
    assert {name for name, _, _ in pages(reply)} == {"bien.pdf", "largo.pdf"}
    causes = ["escaneado", "contraseña", "hasta la página 1", "dañado"]
    assert all(cause in warning for cause, warning in zip(causes, reply.avisos, strict=True))


def test_without_the_option_an_empty_search_says_where_it_did_not_look(vault_of):
    reply = vault_of({"a.md": "[[a.pdf]]", "a.pdf": "x"}).search("riego")
    assert reply.adjuntos == [] and "--adjuntos" in reply.avisos[0]


@pytest.mark.anyio
async def test_a_pdf_is_read_by_pages_and_says_how_to_go_on(vault_of, monkeypatch):
    vault = vault_of({"a.md": "[[f.pdf]]", "f.pdf": make_pdf("Uno", "", "Tres", "x " * 9000)})
    async with Client(create_server(vault, attachments=True)) as client:
        first = await call(client, "leer_adjunto", nombre="f.pdf")
        assert (first["texto"], first["paginas"]) == ("Uno", 4)
        assert "Sigue con pagina=2" in first["avisos"][0]
        second = await call(client, "leer_adjunto", nombre="![[f.pdf#page=2]]")
        assert "escaneado" in second["avisos"][0]
        several = await call(client, "leer_adjunto", nombre="f.pdf", hasta=4)
        assert several["hasta"] == 3 and several["texto"].endswith("[Página 3]\nTres")
        assert (await call(client, "leer_adjunto", nombre="f.pdf", pagina=4))["siguiente"] == 16_000
        monkeypatch.setattr(lector_pdf, "PAGE_SECONDS", 1e-5)
        slow = await client.call_tool("leer_adjunto", {"nombre": "f.pdf"})
        assert "no se pudo leer en 0 s" in text_of(slow)
    vault.close()


def error_of(data, first=1):
    return list(pdf.extract(data, first))[-1]["error"]


def test_a_page_that_is_not_there_says_so():
    assert "entre 1 y 2" in error_of(make_pdf("a", "b"), 3)
    assert "ninguna página" in error_of(make_pdf())


def test_without_the_extra_a_pdf_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdf", None)
    assert 'pip install "pypdf>=6"' in error_of(b"")
