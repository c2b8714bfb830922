"""Lección 7, sin MCP: qué nombre recibe una nota y cómo llega al disco."""

import errno
import ntpath
import os
import random
import stat
import sys
import threading
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import PureWindowsPath

import pytest
from apoyo.bandeja import failing
from apoyo.comun import REPO, run, symlink_or_skip

from lecciones.bandeja import carpeta
from lecciones.bandeja.borrador import MAX_TITLE_BYTES, prepare
from lecciones.bandeja.carpeta import Inbox
from notas_core import MAX_BYTES, NotesError


def save(root, title, text="texto"):
    return Inbox(root).create(title, text).apply()


def contents(root):
    return {path.name: path.read_bytes().decode() for path in root.iterdir()}


@pytest.fixture(params=["con enlaces duros", "sin enlaces duros"])
def disk(request, tmp_path, monkeypatch):
    """Una carpeta normal, y otra que responde a os.link como un disco exFAT."""
    if request.param == "sin enlaces duros":
        monkeypatch.setattr(os, "link", failing(errno.EPERM))
    return tmp_path


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Reunión de equipo (1ª parte)", "Reunión de equipo (1ª parte).md"),
        ("Reunio\u0301n", "Reunión.md"),
        ("¿Qué es MCP?", "Qué es MCP.md"),
        ("Plan: 25/12/2026", "Plan 25 12 2026.md"),
        ("C y C++, 20 €", "C y C++, 20 €.md"),
        ("Acta #2", "Acta 2.md"),
        ("[[a|b]] ^c", "a b c.md"),
        ("合约 🎉", "合约 🎉.md"),
        ("हिन्दी", "हिन्दी.md"),
        ("ideas.MD", "ideas.md"),
        ("dos\nlíneas", "dos líneas.md"),
        ("programa.exe", "programa.exe.md"),
        ("../../fuera", "fuera.md"),
        ("/tmp/fuera", "tmp fuera.md"),
        ("C:\\fuera", "C fuera.md"),
        ("a.md:flujo", "a.md flujo.md"),
        (".gitignore", "gitignore.md"),
        (" . .oculta. ", "oculta.md"),
        ("~$temporal", "$temporal.md"),
        ("NUL", "_NUL.md"),
        ("con .txt", "_con .txt.md"),
        ("COM¹", "_COM¹.md"),
        ("lpt9.md", "_lpt9.md"),
        ("conout$", "_conout$.md"),
        ("Con leche", "Con leche.md"),
        ("．．／a∕b⁄c＼d：e", "a b c d e.md"),
        ("\u200b.ocul\u00adta\u3164", "oculta.md"),
        ("N\u200dUL", "_NUL.md"),
        ("factura\u202efdp.exe", "facturafdp.exe.md"),
        ("a\0b\udc80\U000e0041\u00a0c", "ab c.md"),
    ],
)
def test_a_title_becomes_a_plain_name_inside_the_folder(tmp_path, title, name):
    root = tmp_path / "bandeja"
    root.mkdir()
    assert save(root, title) == name
    assert contents(root) == {name: "texto"}
    assert os.listdir(tmp_path) == ["bandeja"]


def test_no_title_is_hidden_or_refused_by_windows():
    pieces = [*'./\\:*?"<>| \t\0\x1b~ñ1', "..", "CON", "nul", "COM", "²", ".md", "\u200b", "\u0301"]
    chance = random.Random(7)
    stems = set()
    for _ in range(5000):
        stray = chr(chance.randrange(0x3200))
        with suppress(NotesError):
            stems.add(prepare("".join(chance.choices([*pieces, stray], k=4)), "texto").stem)
    assert len(stems) > 500
    is_reserved = getattr(ntpath, "isreserved", lambda name: PureWindowsPath(name).is_reserved())
    for stem in stems:
        assert not set(stem) & set('<>:"/\\|?*') and stem.isprintable()
        assert stem[0] not in ". " and stem[-1] not in ". "
        assert not is_reserved(f"{stem}.md")
        assert unicodedata.is_normalized("NFC", stem)


@pytest.mark.parametrize(
    ("title", "text", "words"),
    [
        ("", "texto", "Ponle letras"),
        ("../..", "texto", "Ponle letras"),
        ("\u3164\u2800\ufe0f", "texto", "Ponle letras"),
        ("ñ" * (MAX_TITLE_BYTES // 2 + 1), "texto", "titulo pasa de 150 bytes"),
        ("Plan", "ñ" * (MAX_BYTES // 2) + ".", "texto pasa de 65536 bytes"),
        ("Plan", " \n", "vacío"),
    ],
    ids=range(6),
)
def test_a_useless_or_oversized_note_is_refused(title, text, words):
    with pytest.raises(NotesError, match=words):
        prepare(title, text)


def test_the_largest_note_fits(tmp_path):
    text = "x" * MAX_BYTES
    name = save(tmp_path, "ñ" * (MAX_TITLE_BYTES // 2), text)
    assert contents(tmp_path) == {name: text}


@pytest.mark.parametrize(
    "hidden",
    "\0\r\b\x1b\x85\u200b\u200d\u202e\u2066\u3164\ufeff\udc80\U000e0041\U000e0100",
    ids=ord,
)
def test_text_that_the_person_could_not_see_is_refused(hidden):
    with pytest.raises(NotesError, match=rf"U\+{ord(hidden):04X}"):
        prepare("Plan", f"a{hidden}b")


def test_emojis_and_other_scripts_pass_but_hide_no_run_of_invisibles():
    text = "❤\ufe0f\u200d🔥 👩🏽\u200d💻 1\ufe0f\u20e3 می\u200cروم \U0001fae8\n\tfin\u00a0"
    assert prepare("Plan", text).text == text
    with pytest.raises(NotesError, match="invisible"):
        prepare("Plan", "🔥\u200d\u200c\u200d")


def test_a_taken_name_gets_a_number_and_nothing_is_changed(disk, write):
    write({"plan.md": "uno", "ＰLAN-2.MD": "dos", "Reunio\u0301n.md": "tres"})
    before = contents(disk)
    assert [save(disk, "Plan"), save(disk, "Reunión")] == ["Plan-3.md", "Reunión-2.md"]
    assert contents(disk) == before | {"Plan-3.md": "texto", "Reunión-2.md": "texto"}


def test_a_letter_of_another_alphabet_makes_another_file(tmp_path, write):
    write({"Banco.md": "mío"})
    name = save(tmp_path, "B\N{CYRILLIC SMALL LETTER A}nco")
    assert contents(tmp_path) == {"Banco.md": "mío", name: "texto"}


@pytest.mark.parametrize("kind", ["archivo", "carpeta", "enlace roto"])
def test_what_appears_at_the_last_moment_is_not_replaced(disk, monkeypatch, kind):
    rival = disk / "Plan.md"
    if kind == "archivo":
        rival.write_bytes(b"ajeno")
    elif kind == "carpeta":
        rival.mkdir()
    else:
        symlink_or_skip(rival, disk / "destino")
    before = rival.lstat()
    with monkeypatch.context() as patch:
        patch.setattr(os, "listdir", lambda path: [])  # El listado es de un instante antes.
        assert save(disk, "Plan") == "Plan-2.md"
    assert os.path.samestat(before, rival.lstat()) and rival.lstat().st_size == before.st_size
    assert sorted(os.listdir(disk)) == ["Plan-2.md", "Plan.md"]


def test_servers_that_save_at_once_each_leave_a_whole_note(disk, monkeypatch):
    texts = [str(number) * 5000 for number in range(8)]
    together = threading.Barrier(len(texts), timeout=60)
    with monkeypatch.context() as patch, ThreadPoolExecutor(len(texts)) as pool:
        patch.setattr(os, "listdir", lambda path: together.wait() * [])  # Todos la ven vacía.
        names = list(pool.map(lambda text: save(disk, "Plan", text), texts))
    assert contents(disk) == dict(zip(names, texts, strict=True))
    assert len(set(names)) == len(texts)


def test_without_hard_links_no_other_server_gets_between_the_look_and_the_rename(
    tmp_path, monkeypatch
):
    fcntl = pytest.importorskip("fcntl", reason="Windows renombra sin reemplazar, en un solo paso")
    rival = os.open(tmp_path, os.O_RDONLY)
    steps = []

    def locked(function):
        def step(*args):
            with pytest.raises(BlockingIOError):
                fcntl.flock(rival, fcntl.LOCK_EX | fcntl.LOCK_NB)
            steps.append(function.__name__)
            return function(*args)

        return step

    monkeypatch.setattr(os, "link", failing(errno.ENOTSUP))
    monkeypatch.setattr(os.path, "lexists", locked(os.path.lexists))
    monkeypatch.setattr(os, "rename", locked(os.rename))
    assert save(tmp_path, "Plan") == "Plan.md"
    assert steps == ["lexists", "rename"]
    fcntl.flock(rival, fcntl.LOCK_EX | fcntl.LOCK_NB)  # Y después lo suelta.
    os.close(rival)


@pytest.mark.parametrize(
    ("owner", "step", "code", "words"),
    [
        (carpeta, "open", errno.EACCES, "permiso"),
        (carpeta, "open", errno.EROFS, "solo lectura"),
        (os, "fsync", errno.ENOSPC, "disco está lleno"),
        (carpeta, "_publish", errno.ENOSPC, "disco está lleno"),
        (carpeta, "_publish", errno.EIO, "el sistema responde"),
    ],
)
def test_a_full_or_failing_disk_leaves_nothing(tmp_path, monkeypatch, owner, step, code, words):
    with monkeypatch.context() as patch, pytest.raises(NotesError, match=words) as error:
        patch.setattr(owner, step, failing(code), raising=False)
        save(tmp_path, "Plan")
    assert "secreta" not in str(error.value)
    assert contents(tmp_path) == {}
    assert save(tmp_path, "Plan") == "Plan.md"


def test_a_crash_at_any_line_leaves_a_whole_note_or_none(disk):
    """Mira la carpeta antes de cada línea de carpeta.py: es lo que quedaría al morir justo ahí."""
    text = "línea\n" * 9000
    inbox, draft = Inbox(disk), prepare("Plan", text)
    states = []

    def snapshot(frame, event, argument):
        if frame.f_code.co_filename != carpeta.__file__:
            return None
        visible = [path for path in disk.iterdir() if not path.name.startswith(".")]
        states.append({path.name: path.read_bytes().decode() for path in visible})
        return snapshot

    previous = sys.gettrace()
    sys.settrace(snapshot)
    try:
        inbox.create(draft.stem, draft.text).apply()
    finally:
        sys.settrace(previous)
    assert (states[0], states[-1]) == ({}, {"Plan.md": text})
    assert all(state in (states[0], states[-1]) for state in states)


def test_the_whole_text_is_sent_to_the_disk_before_it_has_a_name(disk, monkeypatch):
    synced = []
    monkeypatch.setattr(
        os, "fsync", lambda file: synced.append((os.fstat(file).st_size, list(disk.glob("*.md"))))
    )
    save(disk, "Plan", "corto")
    assert synced == [(5, [])]


def test_a_process_that_dies_leaves_only_a_hidden_file_that_is_no_note(tmp_path):
    script = (
        "import os, sys\n"
        "from lecciones.bandeja.carpeta import Inbox\n"
        "os.fsync = lambda descriptor: os._exit(9)\n"
        "Inbox(sys.argv[1]).create('Plan', 'a medias').apply()"
    )
    assert run([sys.executable, "-c", script, str(tmp_path)], cwd=REPO).returncode == 9
    [leftover] = os.listdir(tmp_path)
    assert leftover.startswith(".bandeja-") and leftover.endswith(".tmp")
    assert save(tmp_path, "Plan") == "Plan.md"
    assert contents(tmp_path) == {leftover: "a medias", "Plan.md": "texto"}


def test_it_opens_no_file_but_the_one_that_it_creates(disk, write, monkeypatch):
    write({"Plan.md": "secreto"})
    opened, real_open = [], open

    def spy(path, mode="r", *args, **kwargs):
        opened.append(mode)
        return real_open(path, mode, *args, **kwargs)

    monkeypatch.setattr("builtins.open", spy)
    monkeypatch.setattr("io.open", spy)  # El que usa pathlib.
    assert save(disk, "Plan") == "Plan-2.md"
    assert opened == ["xb"]


def test_a_note_has_the_permissions_of_any_new_file(disk):
    (disk / "normal").touch()
    note = (disk / save(disk, "Plan")).stat()
    assert stat.S_IMODE(note.st_mode) == stat.S_IMODE((disk / "normal").stat().st_mode)
    assert note.st_nlink == 1


def test_a_folder_that_is_gone_is_not_created_again(tmp_path):
    root = tmp_path / "bandeja"
    root.mkdir()
    inbox = Inbox(root)
    asked = inbox.create("Plan", "texto")
    root.rmdir()
    for action in (asked.apply, lambda: inbox.create("Plan", "texto")):
        with pytest.raises(NotesError, match="ya no existe"):
            action()
    assert contents(tmp_path) == {}
