"""Leer una parte de una nota, varias notas a la vez y los adjuntos."""

import base64

import pytest
from apoyo.comun import found, outcome, symlink_or_skip
from mcp import Client

from lecciones.boveda.nucleo import Vault
from lecciones.boveda.responder import adjuntos
from lecciones.boveda.server import create_server
from lecciones.comun.demo import call, stdio_server, text_of

NOTE = """\
# Nota
## ¿Qué es?
Un párrafo
de dos líneas. ^parrafo

- uno ^uno
  - hijo
- dos

> Una cita.

^cita

### Fin
primero
## C#
### Fin
segundo
"""
# Tienen el principio y el final de cada formato, sin una imagen de verdad en medio.
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR datos IEND"
IMAGES = {
    "png": PNG,
    "jpeg": b"\xff\xd8\xff\xe0" + bytes(40) + b"\xff\xd9",
    "gif": b"GIF89a" + bytes(40) + b";",
    "webp": b"RIFF\x30\0\0\0WEBPVP8L" + bytes(40),
}


@pytest.mark.parametrize(
    ("anchor", "text"),
    [
        ("^parrafo", "Un párrafo\nde dos líneas. ^parrafo"),
        ("^uno", "- uno ^uno\n  - hijo"),
        ("^cita", "> Una cita.\n\n^cita"),
        ("Qué es#Fin", "### Fin\nprimero\n"),
        ("qué-es#fin", "### Fin\nprimero\n"),
        ("C#", "## C#\n### Fin\nsegundo\n"),
    ],
)
def test_an_anchor_gives_just_that_part(vault_of, anchor, text):
    vault = vault_of({"Nota.md": NOTE})
    for name in (f"[[Nota#{anchor}]]", f"![[nota#{anchor}|texto]]", f"Nota.md#{anchor}"):
        assert vault.read(name).texto == vault.read_several([name]).notas[0].texto == text
    for section in (anchor, f"#{anchor}", f"[[Nota#{anchor}]]"):
        assert vault.read("Nota", section).texto == text


def test_a_link_to_a_missing_section_opens_the_note_and_says_so(vault_of):
    page = vault_of({"Nota.md": NOTE}).read("[[Nota#Otra]]")
    assert page.texto == NOTE
    assert "no tiene esa sección" in page.avisos[0]


def test_the_line_of_a_hit_opens_there(vault_of):
    vault = vault_of({"a.md": "relleno\n" * 5000 + NOTE})
    [hit] = vault.search("segundo").resultados
    assert vault.read("a", line=hit.linea).texto == "segundo\n"
    assert vault.read("a", hit.seccion, line=hit.linea).texto == "### Fin\nsegundo\n"
    first = vault.read("a", line=2)
    assert first.siguiente == 8 + 16_000
    assert vault.read("a", start=first.siguiente, line=2) == vault.read("a", start=first.siguiente)
    assert "entre 1 y 5019" in outcome(vault.read, "a", line=9999)
    assert "no está en esa sección" in outcome(vault.read, "a", "Fin", line=1)


def test_a_note_in_an_obsidian_vault_has_a_link(tmp_path, write):
    write({"Mi casa/x/a & b.md": ""})
    vault = Vault(tmp_path / "Mi casa/x")
    assert vault.read("a & b").enlace is None
    write({"Mi casa/.obsidian/app.json": "{}"})
    assert vault.read("a & b").enlace == "obsidian://open?vault=Mi%20casa&file=x%2Fa%20%26%20b"


def test_a_pasted_image_is_neither_indexed_nor_read(vault_of):
    image = "![](data:image/png;base64," + "QUJD/zorro/+" * 33_334 + ")"
    vault = vault_of({"a.md": f"Antes.\n{image}\nDespués"})
    page = vault.read("a")
    assert page.texto == "Antes.\n![](data:image/png;base64,…300kB…)\nDespués"
    assert (page.siguiente, found(vault, "zorro")) == (None, [])
    assert vault.search("después").resultados[0].fragmento == "Antes. Después"


def test_several_notes_share_one_budget(vault_of):
    vault = vault_of({"a.md": "a" * 50_000, "b.md": "corta", "c.md": "c" * 50_000})
    reply = vault.read_several(["a", "b", "falta", "c"])
    a, b, c = reply.notas
    assert (b.texto, b.siguiente) == ("corta", None)
    assert 14_000 < a.siguiente == len(a.texto) <= len(c.texto) < 15_000
    assert reply.avisos[0].startswith("falta: La nota no existe.")
    assert "de 1 a 40" in outcome(vault.read_several, [])


def test_only_what_a_public_note_links_is_served(vault_of):
    links = '![[foto.png|300]] [x](img/mi%20plano.png) <img src="img/html.png"> `![[codigo.png]]`'
    notes = {"a.md": f"{links} ![[oculta.png]] [x](../fuera.png)"}
    notes["secreta.md"] = "privado:: sí\n![[suya.png]]"
    served = ["img/foto.png", "img/mi plano.png", "img/html.png"]
    others = ["img/mas/foto.png", "codigo.png", "Diario/oculta.png", "suya.png"]
    vault = vault_of(notes | dict.fromkeys(served + others, PNG), exclude=["Diario"])
    for typed in ("foto.png", "![[FOTO.png|300]]", "../img/mi%20plano.png", "img\\html.png"):
        assert vault.attachment(typed).name in served
    refusals = {outcome(vault.attachment, name) for name in [*others, "../fuera.png", "nada.png"]}
    assert len(refusals) == 1 and "no existe" in refusals.pop()
    assert "leer_nota" in outcome(vault.attachment, "secreta.md")
    assert "--adjuntos" in outcome(vault.read, "foto.png")


@pytest.mark.parametrize(
    ("text", "typed", "file"),
    [
        ("![p](/assets/p.png)", "/assets/p.png", "assets/p.png"),
        ("![p](/assets/p.png)", "/assets/p.png", "static/assets/p.png"),
        ("![p](./img/p.png)", "./img/p.png", "blog/img/p.png"),
        ("---\ncover: img/p.png\n---\n", "img/p.png", "blog/img/p.png"),
        ("---\nimagen: '/img/mi%20p.png'\n---\n", "/img/mi%20p.png", "img/mi p.png"),
        ("---\nfotos: [o.png, ../p.PNG]\n---\n", "../p.PNG", "p.PNG"),
        ("plano:: p.canvas", "p.canvas", "img/p.canvas"),
    ],
)
def test_an_attachment_is_served_as_its_note_writes_it(vault_of, write, text, typed, file):
    vault = vault_of({"blog/a.md": text, file: PNG})
    assert vault.attachment(typed).name == file
    write({"blog/a.md": f"{text}\nprivado:: sí"})
    assert "no existe" in outcome(vault.attachment, typed)


def test_a_property_that_is_not_its_path_serves_no_attachment(vault_of):
    text = "---\ncover: https://a.example/p.png\ntitle: Sobre p.png\n---\n"
    assert "no existe" in outcome(vault_of({"a.md": text, "p.png": PNG}).attachment, "p.png")


def test_a_hidden_folder_is_named_as_the_cause_whether_or_not_the_file_exists(vault_of):
    vault = vault_of({"a.md": "![](../.img/p.png) ![](.img/no.png)", ".img/p.png": PNG})
    [refusal] = {outcome(vault.attachment, name) for name in ("../.img/p.png", "p.png", "no.png")}
    assert "empieza por punto" in refusal


@pytest.mark.parametrize(("kind", "data"), IMAGES.items(), ids=IMAGES)
def test_an_image_that_is_cut_short_is_refused(kind, data):
    assert adjuntos.image_type(data) == adjuntos.image_type(data + b"\n") == f"image/{kind}"
    for size in range(len(data)):
        assert "cortado" in outcome(adjuntos.image_type, data[:size])


def test_a_link_to_a_hidden_attachment_opens_no_namesake(vault_of):
    files = {"a.md": "[[n.txt]]", "Diario/n.txt": "", "otra/mas/n.txt": ""}
    assert "no existe" in outcome(vault_of(files, exclude=["Diario"]).attachment, "n.txt")


def test_a_linked_attachment_is_not_followed(tmp_path, write):
    write({"fuera.txt": "secreto", "raiz/a.md": "[[atajo.txt]]"})
    symlink_or_skip(tmp_path / "raiz/atajo.txt", tmp_path / "fuera.txt")
    assert "no existe" in outcome(Vault(tmp_path / "raiz").attachment, "atajo.txt")


def serving(vault_of, files):
    vault = vault_of(files | {"a.md": " ".join(f"![[{name}]]" for name in files)})
    return Client(create_server(vault, attachments=True))


async def refusal(client, name, **arguments):
    result = await client.call_tool("leer_adjunto", {"nombre": name, **arguments})
    assert result.is_error
    return text_of(result)


@pytest.mark.anyio
async def test_images_and_text(vault_of):
    files = {"f.jpg": PNG, "rota.png": b"no", "g.png": PNG * 300_000, "t.csv": "\ufeffá\r\n" * 9000}
    async with serving(vault_of, files | {"ansi.txt": b"\xe1"}) as client:
        image = (await client.call_tool("leer_adjunto", {"nombre": "f.jpg"})).content[0]
        assert (image.mime_type, base64.b64decode(image.data)) == ("image/png", PNG)
        first = await call(client, "leer_adjunto", nombre="t.csv")
        assert (first["texto"][:2], first["siguiente"]) == ("á\n", 16_000)
        assert (await call(client, "leer_adjunto", nombre="t.csv", desde=16_000))[
            "siguiente"
        ] is None
        assert "dañado" in await refusal(client, "rota.png")
        assert "3 MiB" in await refusal(client, "g.png")
        assert "UTF-8" in await refusal(client, "ansi.txt")
    async with Client(create_server(vault_of({}))) as client:
        assert "leer_adjunto" not in [tool.name for tool in (await client.list_tools()).tools]


@pytest.mark.anyio
async def test_an_option_lowers_the_size_of_an_image(tmp_path, write):
    write({"a.md": "![[cabe.png]] ![[no.png]]", "cabe.png": PNG.ljust(2048)})
    write({"no.png": PNG.ljust(2049)})
    program = stdio_server("boveda", str(tmp_path), "--adjuntos", "--max-imagen-kib", "2")
    async with Client(program) as client:
        assert (await call(client, "leer_adjunto", nombre="cabe.png"))["nombre"] == "cabe.png"
        assert "2 KiB, el límite puesto con --max-imagen-kib" in await refusal(client, "no.png")


@pytest.mark.anyio
async def test_a_base_is_read_whatever_view_its_link_names(vault_of):
    async with serving(vault_of, {"Libros.base": "views: []"}) as client:
        reply = await call(client, "leer_adjunto", nombre="Libros.base#Leyendo")
    assert reply["texto"] == "views: []" and "listar_notas" in reply["avisos"][0]


@pytest.mark.parametrize(("kind", "tool"), [("dataview", "calcular"), ("tasks", "listar_tareas")])
def test_a_query_block_says_that_its_rows_are_elsewhere(vault_of, kind, tool):
    vault = vault_of({"a.md": f"# A\nTexto\n# B\n> ```{kind}\n> not done\n> ```\n"})
    [warning] = vault.read("a").avisos
    assert "no están en el texto" in warning and tool in warning
    assert vault.read("a", "A").avisos == []


def test_a_section_has_the_limit_of_a_name(vault_of):
    vault = vault_of({"a.md": "# A"})
    assert "pasa de 4096" in outcome(vault.read, "a", "x" * 5000)
    assert "no tiene esa sección" in outcome(vault.read, "a", "[[#" * 800 + "]]" * 800)
