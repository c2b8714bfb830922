"""Qué archivos son notas, cómo se nombran y cómo se leen."""

import json
import os
import sys
import unicodedata
from dataclasses import asdict
from functools import partial

import pytest
from apoyo.comun import found, listed, outcome, symlink_or_skip

import notas_core
from lecciones.boveda.disco import carpeta, recorrido
from lecciones.boveda.nucleo import Vault
from lecciones.boveda.texto.nota import MAX_NOTE_BYTES
from notas_core import NotesError

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="solo Linux crea ese archivo")
NAMES = ["Reunión de equipo.md", "25.12.2026.md", "nota (1).md", "IDEAS.MD", "a.markdown"]
NAMES += ["🎉.md", "合约.md", "uno/dos/C# y [más].md"]


def skipped(vault):
    return {row.nombre: row.motivo for row in vault.summary().omitidas}


def test_any_name_is_listed_found_and_read(vault_of):
    vault = vault_of({name: f"texto {number}" for number, name in enumerate(NAMES)})
    assert listed(vault) == sorted(NAMES)
    for number, name in enumerate(NAMES):
        assert vault.read(name).texto == f"texto {number}"
        assert found(vault, name)[0] == name
        assert found(vault, name.rpartition(".")[0].rpartition("/")[2])[0] == name


def test_hidden_things_and_attachments_stay_out(vault_of):
    names = ["a.md", ".b.md", ".obsidian/c.md", "x/node_modules/d.md", "e.txt", "f.md/g.png"]
    names += ["logseq/bak/pages/a/1.md", "grafo/logseq/version-files/base/a.md"]
    vault = vault_of(dict.fromkeys(names, "hola"))
    assert listed(vault) == found(vault, "hola") == ["a.md"]
    assert skipped(vault) == {}


@pytest.mark.parametrize(("stored", "asked"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_name_opens_however_its_accents_are_stored(vault_of, stored, asked):
    vault = vault_of({unicodedata.normalize(stored, "año/reunión.md"): "acta"})
    assert vault.read(unicodedata.normalize(asked, "año/reunión.md")).texto == "acta"
    assert vault.listing(unicodedata.normalize(asked, "año")).total == 1


@pytest.mark.parametrize("name", ["a\\plan.md", "a/plan", "./a/plan.md", "[[A/Plan#Uno|el plan]]"])
def test_other_ways_to_write_a_name(vault_of, name):
    assert vault_of({"a/plan.md": "", "b/plan.md": ""}).read(name).nombre == "a/plan.md"


def test_a_bare_name_opens_only_when_one_note_fits(vault_of):
    vault = vault_of({"a/plan.md": "", "b/plan.md": "", "b/acta.md": ""})
    assert vault.read("acta").nombre == "b/acta.md"
    assert "a/plan.md, b/plan.md" in outcome(vault.read, "plan")
    assert vault_of({"x/a/plan.md": ""}).read("a/plan").nombre == "a/plan.md"
    assert "parecidos: b/acta.md" in outcome(vault.read, "actta.md")


def test_a_similar_name_never_opens_another_note(vault_of):
    vault = vault_of({"Tarea.md": "", "Papa.md": "", "Papá.md": ""})
    assert "no existe" in outcome(vault.read, "Tarea #2.md")
    assert vault.read("[[papá]]").nombre == "Papá.md"


def test_no_name_leaves_the_root(tmp_path, write):
    write({"x.md": "fuera", "raiz/a.md": "dentro"})
    vault = Vault(tmp_path / "raiz")
    outside = str(tmp_path / "x.md")
    for name in ["../x.md", "..\\x.md", outside, "/a.md", "C:x.md", "a.md:s", "NUL.md", "a\0.md"]:
        with pytest.raises(NotesError, match="no existe") as error:
            vault.read(name)
        assert tmp_path.name not in str(error.value)
    assert "no existe" in outcome(vault.listing, "..")


def test_the_root_may_be_a_link_but_nothing_below_it(tmp_path, write):
    write({"fuera/x.md": "secreto", "raiz/a.md": ""})
    symlink_or_skip(tmp_path / "atajo", tmp_path / "raiz")
    symlink_or_skip(tmp_path / "raiz/nota.md", tmp_path / "fuera/x.md")
    symlink_or_skip(tmp_path / "raiz/carpeta", tmp_path / "fuera")
    vault = Vault(tmp_path / "atajo")
    assert listed(vault) == ["a.md"]
    assert list(skipped(vault)) == ["carpeta", "nota.md"]
    assert "enlace" in outcome(vault.read, "nota.md")


@pytest.mark.skipif(sys.platform != "win32", reason="las uniones son cosa de Windows")
def test_a_junction_is_not_followed(tmp_path, write):
    import _winapi

    write({"fuera/x.md": "secreto", "raiz/a.md": ""})
    try:
        _winapi.CreateJunction(str(tmp_path / "fuera"), str(tmp_path / "raiz/union"))
        os.readlink(tmp_path / "raiz/union")
    except (OSError, ValueError):
        pytest.skip("Wine no crea uniones")
    assert listed(Vault(tmp_path / "raiz")) == ["a.md"]


def test_a_folder_swapped_for_a_link_does_not_leak(tmp_path, write, monkeypatch):
    write({"fuera/x.md": "secreto", "raiz/sub/x.md": "dentro"})
    symlink_or_skip(tmp_path / "enlace", tmp_path / "fuera")

    def swap_then_read(*args):
        monkeypatch.undo()
        (tmp_path / "raiz/sub").rename(tmp_path / "apartada")
        (tmp_path / "enlace").rename(tmp_path / "raiz/sub")
        return notas_core.read_bytes(*args)

    monkeypatch.setattr(carpeta, "read_bytes", swap_then_read)
    vault = Vault(tmp_path / "raiz")
    assert "cambió" in outcome(vault.read, "sub/x.md")
    assert found(vault, "secreto") == []


def test_each_bad_root_has_its_message(tmp_path, write, monkeypatch):
    write({"a.md": ""})
    assert "no existe" in outcome(Vault, tmp_path / "falta")
    assert "no es una carpeta" in outcome(Vault, tmp_path / "a.md")

    def deny(path):
        raise PermissionError

    monkeypatch.setattr(os, "scandir", deny)
    assert "permisos" in outcome(Vault, tmp_path)


@linux_only
def test_a_fifo_and_a_name_that_is_not_utf8_are_reported(tmp_path, vault_of):
    os.mkfifo(tmp_path / "tubo.md")
    vault = vault_of({"a.md": "", os.fsdecode(b"a\xf1o.md"): ""})
    assert listed(vault) == ["a.md"]
    assert list(skipped(vault)) == ["a?o.md", "tubo.md"]


def test_an_unreadable_note_is_reported_logged_once_and_retried(vault_of, monkeypatch, caplog):
    def deny(path, flags):
        if path.endswith("b.md"):
            raise PermissionError
        return os.open(path, flags)

    monkeypatch.setattr(notas_core, "_open_carefully", deny)
    vault = vault_of({"a.md": "hola", "b.md": "hola"})
    assert found(vault, "hola") == ["a.md"]
    assert "omitidas: 1" in vault.search("hola").avisos[0]
    assert "permisos" in skipped(vault)["b.md"]
    assert caplog.text.count("b.md") == 1
    monkeypatch.undo()
    assert found(vault, "hola") == ["a.md", "b.md"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "cp1252"])
def test_another_encoding_is_never_garbled(vault_of, encoding):
    vault = vault_of({"a.md": "canción".encode(encoding)})
    assert "Guárdala como UTF-8" in outcome(vault.read, "a.md")
    assert list(skipped(vault)) == ["a.md"]


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_bom_and_other_line_ends_change_nothing(vault_of, write, newline):
    text = "---\ntags: [uno]\n---\n# Título\n\nUna canción\n"
    vault = vault_of({"a.md": text})
    clean = vault.read("a.md"), vault.search("canción"), vault.summary()
    write({"a.md": "\ufeff" + text.replace("\n", newline)})
    assert (vault.read("a.md"), vault.search("canción"), vault.summary()) == clean


def test_a_large_note_is_read_in_pages_that_join_up(vault_of):
    text = "línea 💡 larga\n" * 180_000
    vault = vault_of({"a.md": text})
    pages = [vault.read("a.md")]
    while pages[-1].siguiente is not None:
        pages.append(vault.read("a.md", start=pages[-1].siguiente))
    assert "".join(page.texto for page in pages) == text
    assert max(len(page.texto) for page in pages) == 16_000


def test_limits_are_refused_with_their_cause(vault_of, write, monkeypatch):
    deep = "d/" * 32
    vault = vault_of({"g.md": b" " * (MAX_NOTE_BYTES + 1), f"{deep}a.md": "", f"{deep}d/b.md": ""})
    assert listed(vault) == [f"{deep}a.md"]
    assert "32 niveles" in skipped(vault)[f"{deep}d"]
    assert "demasiado grande" in outcome(vault.read, "g.md")
    assert "500" in outcome(vault.search, "a" * 501)
    assert "200" in outcome(vault.listing, limit=201)
    assert "50" in outcome(vault.search, "a", limit=51)
    assert "negativo" in outcome(vault.read, "a", start=-1)
    monkeypatch.setattr(recorrido, "MAX_NOTES", 3)
    write({"1.md": "", "2.md": ""})
    assert "más de 3 notas" in outcome(vault.listing)


def test_listing_by_folder_and_by_date(vault_of, tmp_path):
    vault = vault_of(dict.fromkeys(["a.md", "p/b.md", "p/q/r/c.md", "pp/d.md"], ""))
    assert vault.listing().carpetas == ["p", "pp"]
    assert vault.listing("p/").carpetas == ["p/q"]
    assert listed(vault, folder="P") == ["p/b.md", "p/q/r/c.md"]
    os.utime(tmp_path / "pp/d.md", (0, 2_000_000_000))
    [latest] = vault.listing(limit=1, order="recientes").notas
    assert (latest.nombre, latest.modificada) == ("pp/d.md", "2033-05-18T03:33:20+00:00")


def test_the_total_size_is_refused_before_reading(vault_of, tmp_path, monkeypatch):
    vault = vault_of({"a.md": b" " * 600_000, "b.md": b" " * 600_000}, max_mib=1)
    with monkeypatch.context() as patch:
        patch.delattr(carpeta, "read_bytes")
        assert "más de 1 MiB" in outcome(vault.search, "a")
        assert "--max-mib" in outcome(vault.listing)
    (tmp_path / "b.md").unlink()
    assert listed(vault) == ["a.md"]


@pytest.mark.parametrize(
    ("stored", "asked"),
    [("l’Empordà", "l'Empordà"), ("d'or", "d’or"), ("a – b", "a - b"), ("a\xa0b ❤\ufe0f", "a b ❤")],
)
def test_characters_that_look_the_same_open_a_note(vault_of, stored, asked):
    vault = vault_of({f"{stored}/{stored}.md": "aquí", "otra.md": f"[[{asked}]]"})
    assert vault.read(f"{asked}.md").texto == "aquí"
    assert vault.links("otra").salientes == listed(vault, folder=asked) != []


def test_a_page_of_long_names_ends_early(vault_of):
    names = [f"{number:03}{'x' * 124}.md" for number in range(200)]
    vault = vault_of(dict.fromkeys(names, ""))
    first = vault.listing(limit=200)
    second = vault.listing(start=first.siguiente, limit=200)
    assert len(json.dumps(asdict(first), indent=2)) < 40_000
    assert [row.nombre for row in first.notas + second.notas] == names[: second.siguiente]


def test_a_page_past_the_end_says_so(vault_of):
    vault = vault_of({"a.md": "- [ ] luz [[b]]"})
    for reply in (vault.listing(start=9), vault.search("luz", start=9), vault.tasks(start=9)):
        assert reply.avisos == ["desde=9 queda más allá del final: hay 1."]
    assert "más allá del final" in outcome(vault.read, "a", start=99)


def test_every_long_list_is_cut_and_has_a_way_to_the_rest(vault_of):
    numbers = range(201)
    notes = {f"c{n}/n{n}.md": f"p{n}:: 1\n[[a]] #t{n}" for n in numbers}
    notes |= {f"mal{n}.md": b"\xff" for n in numbers}
    notes["a.md"] = "".join(f"## {n}\n[[n{n}]] [[no{n}]]\n" for n in numbers)
    vault = vault_of(notes)
    for ask, fields in [
        (vault.summary, ["omitidas", "etiquetas", "carpetas", "propiedades"]),
        (partial(vault.links, "a.md"), ["salientes", "entrantes", "rotos"]),
    ]:
        first = ask()
        second = ask(start=first.siguiente)
        assert second.siguiente is None
        for field in fields:
            assert len({*map(str, getattr(first, field)), *map(str, getattr(second, field))}) == 201
            assert f"La lista {field} está recortada" in " ".join(first.avisos)
    assert "van 200 de 201. Están todas en resumen_boveda." in vault.listing().avisos[-1]
    assert "van 200 de 201" in vault.read("a.md").avisos[0]
    assert vault.read("a.md", line=401).secciones == ["200"]
