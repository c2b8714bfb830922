"""La bóveda cambia, o le preguntan cualquier cosa, y las respuestas siguen siendo correctas."""

import ctypes
import errno
import os
import random
import shutil
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from apoyo.comun import found, listed, outcome

from lecciones.boveda import nucleo
from lecciones.boveda.disco import carpeta, ignorados, recorrido, vigia
from lecciones.boveda.nucleo import Vault

both_ways = pytest.mark.parametrize("watch", [True, False], ids=["inotify", "recorrido"])
WORDS = ["luz", "luces", "año", "riego", "#tema", "[[n1]]", "[[n2]]", "\n## Uno\n", "合约"]
WORDS += ["\n- [ ] regar", "\nk:: 1\n"]


def answers(vault):
    replies = [vault.listing(limit=200), vault.summary(), vault.listing(tag="tema")]
    replies += [vault.tasks(), vault.listing(where=["archivo.entrantes=0"], order="archivo.rotos")]
    replies += [vault.search(query, limit=50) for query in ("luz riego", "año 合约", "riegp", "n1")]
    return replies + [(vault.read(name), vault.links(name)) for name in listed(vault)]


def change_something(rng, root):
    folders = [root, *sorted(path for path in root.rglob("*") if path.is_dir())]
    notes = sorted(root.rglob("*.md"))
    target = rng.choice(folders) / f"n{rng.randrange(6)}.md"
    new_folder = rng.choice(folders) / rng.choice(["a", "b", "c", ".oculta"])
    action = rng.choice(["write"] * 4 + ["odd", "rename", "delete", "mkdir", "move", "rmtree"])
    if action == "write":
        target.write_bytes(" ".join(rng.choices(WORDS, k=rng.randrange(12))).encode())
    elif action == "odd":
        target.write_bytes(rng.choice([b"\xff", b"---\nprivado: true\n---\nluz"]))
        (root / ".notasignore").write_bytes(rng.choice([b"nada", b"#tema", b"b/", b"n1.md"]))
    elif action == "rename" and notes:
        rng.choice(notes).replace(target)
    elif action == "delete" and notes:
        rng.choice(notes).unlink()
    elif action == "mkdir":
        new_folder.mkdir(exist_ok=True)
    elif action == "move" and folders[1:]:
        source = rng.choice(folders[1:])
        if not new_folder.exists() and source not in new_folder.parents:
            source.rename(new_folder)
    elif action == "rmtree" and folders[3:]:
        shutil.rmtree(rng.choice(folders[1:]))


@both_ways
@pytest.mark.parametrize("seed", range(2))
def test_after_any_changes_answers_equal_a_fresh_start(tmp_path, seed, watch, monkeypatch):
    monkeypatch.setattr(ignorados, "STILL_SECONDS", 0)
    rng = random.Random(seed)
    vault = Vault(tmp_path, watch=watch)
    for _ in range(25):
        known = listed(vault)
        for _ in range(rng.randint(1, 4)):
            change_something(rng, tmp_path)
        fresh = Vault(tmp_path, watch=False)
        for name in known[:2]:  # Leer por el nombre exacto no recorre toda la carpeta.
            assert outcome(vault.read, name) == outcome(fresh.read, name)
        assert answers(vault) == answers(fresh)


def test_an_edit_that_leaves_the_same_date_and_size_is_seen(vault_of, write, monkeypatch):
    monkeypatch.setattr(recorrido, "signature", lambda info: (info.st_size,))
    monkeypatch.setattr(carpeta, "CLOCK_STEP", 3600)
    vault = vault_of({"a.md": "uno"}, watch=False)
    assert found(vault, "uno") == ["a.md"]
    write({"a.md": "dos"})
    assert found(vault, "dos") == ["a.md"]


@both_ways
def test_a_sweep_reads_only_the_notes_that_changed(vault_of, write, monkeypatch, watch):
    monkeypatch.setattr(carpeta, "CLOCK_STEP", -1)
    vault = vault_of({"a.md": "uno", "b.md": "uno"}, watch=watch)
    vault.load()
    write({"b.md": "más largo", "nueva/foto.png": ""})
    monkeypatch.setattr(carpeta, "read_bytes", lambda *_: b"releida")
    assert found(vault, "releida") == ["b.md"]


def test_reading_a_known_note_looks_at_no_other(vault_of, write):
    vault = vault_of({"x/a.md": "uno", "x/b.md": "uno"}, watch=False)
    vault.load()
    write({"x/a.md": "otro", "x/b.md": "otro"})
    assert vault.read("x/a.md").texto == "otro"
    assert vault._folder.notes["x/b.md"].text == "uno"
    assert found(vault, "otro") == ["x/a.md", "x/b.md"]


def test_a_shown_note_is_checked_when_the_listing_lags(vault_of, write, monkeypatch):
    """Un sustituto del listado de Windows, que no ve un cambio con el archivo aún abierto."""
    monkeypatch.setattr(carpeta, "CLOCK_STEP", -1)
    monkeypatch.setattr(recorrido, "LISTINGS_LAG", True)
    vault = vault_of({"a.md": "riego", "b.md": "riego", "c.md": "uno"}, watch=False)
    vault.load()
    with os.scandir(vault.root) as entries:
        old = [(entry.name, entry.stat()) for entry in entries]
    stale = [SimpleNamespace(name=name, stat=lambda info=info, **_: info) for name, info in old]
    monkeypatch.setattr(os, "scandir", lambda _: nullcontext(stale))
    write({"a.md": "---\nprivado: sí\n---\nriego", "b.md": "riego diario", "c.md": "otro más"})
    assert [hit.fragmento for hit in vault.search("riego").resultados] == ["riego diario"]
    assert vault.read("c.md").texto == "otro más"


@both_ways
def test_an_edit_through_a_later_hard_link_is_seen(tmp_path, write, watch):
    write({"raiz/a.md": "uno"})
    vault = Vault(tmp_path / "raiz", watch=watch)
    vault.load()
    os.link(tmp_path / "raiz/a.md", tmp_path / "fuera.md")
    write({"fuera.md": "dos"})
    assert found(vault, "dos") == ["a.md"]


@both_ways
def test_the_root_can_go_and_come_back(tmp_path, write, watch):
    write({"casa/raiz/a.md": ""})
    vault = Vault(tmp_path / "casa/raiz", watch=watch)
    vault.load()
    (tmp_path / "casa").rename(tmp_path / "vieja")
    assert "no existe" in outcome(vault.listing)
    write({"casa/raiz/b.md": ""})
    assert listed(vault) == ["b.md"]


@pytest.fixture
def watched(vault_of):
    vault = vault_of({"a.md": "uno"})
    vault.load()
    if not getattr(getattr(vault._folder._detector, "_watcher", None), "active", False):
        pytest.skip("inotify necesita Linux y un disco local")
    return vault


def test_with_inotify_an_edit_needs_no_sweep(watched, write, monkeypatch):
    monkeypatch.delattr(recorrido.Walk, "enter")
    write({"a.md": "dos"})
    assert found(watched, "dos") == ["a.md"]


def test_a_queue_that_overflowed_causes_a_sweep(watched, write, monkeypatch):
    write({"a.md": "dos"})
    events = iter([vigia.EVENT.pack(-1, vigia.OVERFLOW, 0, 0)])
    monkeypatch.setattr(vigia.Watcher, "_read", lambda self: next(events, b""))
    assert found(watched, "dos") == ["a.md"]


def test_running_out_of_watches_falls_back_to_sweeps(watched, write, monkeypatch):
    def no_space(*_):
        ctypes.set_errno(errno.ENOSPC)
        return -1

    monkeypatch.setattr(watched._folder._detector._watcher._libc, "inotify_add_watch", no_space)
    write({"nueva/b.md": "uno"})
    watched.load()
    write({"nueva/b.md": "dos"})
    assert found(watched, "dos") == ["nueva/b.md"]


@pytest.mark.skipif(sys.platform != "linux", reason="inotify es de Linux")
def test_a_network_disk_is_never_trusted_to_inotify(vault_of, monkeypatch):
    monkeypatch.setattr(vigia, "LOCAL_DISKS", set())
    vault = vault_of({"a.md": ""})
    vault.load()
    assert vault._folder._detector._watcher.changes() is None


PIECES = [*"\"'`*^:()[]{}#+-_/\\.|=<>%\n\t\0 ", "---\n", "```", "[[", "]]", "](", "AND", "NEAR("]
PIECES += ["luz", "ñ", "İ", "ß", "ς", "\u0301", "\u0e31", "合", "🤔", "\ue000", "²", "..", ".md"]
PIECES += ["<!--", "-->", "%%", "$$", "\n\n", "\n- [ ] ", "k:: ", "[[1]]", ". ", "<td>", "![", "1"]


@pytest.mark.parametrize("seed", range(3))
def test_no_text_query_or_name_raises_anything_but_a_clear_error(vault_of, seed, monkeypatch):
    rng = random.Random(seed)

    def noise(most):
        return "".join(rng.choices(PIECES, k=rng.randrange(most)))

    texts = {f"{number}.md": noise(200).replace("\0", "") for number in range(30)}
    vault = vault_of(texts)
    assert {name: vault.read(name).texto for name in listed(vault)} == texts
    monkeypatch.setattr(carpeta.Folder, "refresh", lambda *_: [])  # El disco ya no cambia.
    monkeypatch.setattr(recorrido, "LISTINGS_LAG", False)
    monkeypatch.setattr(nucleo, "named_failures", nullcontext)  # Que un fallo llegue hasta aquí.
    for _ in range(120):
        text = noise(9)
        for call in (vault.search, vault.read, vault.links, vault.listing, vault.complete):
            assert "\\x00" not in str(outcome(call, text))
        assert outcome(vault.read, "1.md", text)
        assert outcome(vault.listing, tag=text, prop=noise(5))
        assert outcome(vault.listing, without=text, order=noise(3), fields=[noise(3)])
        assert outcome(vault.tasks, where=[f"k>{text}"])
        assert outcome(vault.read_several, [text, f"2#{text}"])
        assert outcome(vault.attachment, f"{text}.png")
    assert "\\x00" not in str([vault.summary(), vault.tasks(), *map(vault.links, texts)])


@pytest.mark.parametrize("seed", range(3))
def test_pages_join_up_to_the_whole(vault_of, seed):
    rng = random.Random(seed)
    vault = vault_of({f"{n}.md": " ".join(rng.choices(WORDS, k=3)) for n in range(45)})
    for ask, field in [
        (vault.listing, "notas"),
        (lambda **page: vault.search("luz riego", **page), "resultados"),
    ]:
        rows, start = [], 0
        while start is not None:
            page = ask(start=start, limit=rng.randint(1, 7))
            rows, start = rows + getattr(page, field), page.siguiente
        assert rows == getattr(ask(limit=50), field)
        assert len(rows) == page.total > 7
