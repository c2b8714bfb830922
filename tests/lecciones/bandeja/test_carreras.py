"""Lección 7 con una bóveda: lo que escribió una persona no se pierde, pase lo que pase."""

import ctypes
import errno
import os
import random
import stat
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from apoyo.bandeja import editor_of, failing, files
from apoyo.comun import REPO, outcome, run, symlink_or_skip

from lecciones.bandeja import editor as editing
from lecciones.bandeja import reemplazo
from notas_core import NotesError

OLD, NEW = b"- [ ] a\n", b"- [ ] a\n- b\n"


@pytest.fixture
def note(tmp_path, write):
    write({"n.md": OLD})
    return tmp_path / "n.md"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(editing, "PAUSE_SECONDS", 0)


@pytest.fixture
def linux_disk(tmp_path_factory):
    one, other = (tmp_path_factory.mktemp("disco") / name for name in "ab")
    one.touch()
    other.touch()
    with open(one, "rb") as file:
        if not (reemplazo._reserve(file.fileno()) and reemplazo._exchange(one, other)):
            pytest.skip("este sistema no sabe reservar un archivo e intercambiarlo por otro")


def add(note):
    return editor_of(note.parent).append(note.name, "- b", "").apply()


@contextmanager
def before_each_line(action):
    def trace(frame, event, argument):
        if frame.f_code.co_filename != reemplazo.__file__:
            return None
        action()
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(previous)


def save_in_place(note, change):
    with open(note, "r+b") as file:
        data = change(file.read())
        file.seek(0)
        file.write(data)


def save_by_renaming(note, data):
    note.with_name(".editor").write_bytes(data)
    os.replace(note.with_name(".editor"), note)


def test_seeded_edits_during_the_question_survive_and_no_other_task_is_ticked(note):
    """Las tareas se repiten. Solo las distingue su sangría final, que la bóveda no muestra."""
    chance, editor = random.Random(19), editor_of(note.parent)
    results = set()
    for _ in range(60):
        lines = [f"- [ ] {chance.choice('abcd')}{' ' * number}\n" for number in range(4)]
        note.write_bytes("".join(lines).encode())
        at = chance.randrange(4)
        target, is_tick = lines[at], chance.random() < 0.6
        if is_tick:
            proposal = editor.mark("n.md", at + 1, target[6], True)
        else:
            proposal = editor.append("n.md", "- fin", "")
        match chance.randrange(3):
            case 0:
                lines.insert(chance.randrange(5), f"- [ ] {chance.choice('abcd')}{' ' * 9}\n")
            case 1:
                del lines[chance.randrange(4)]
            case 2:
                chance.shuffle(lines)
        edited = "".join(lines)
        save_by_renaming(note, edited.encode())
        written = outcome(proposal.apply) == "n.md"
        wanted = edited.replace(target, f"- [x]{target[5:]}") if is_tick else f"{edited}- fin\n"
        assert files(note.parent) == {"n.md": (wanted if written else edited).encode()}
        results.add((is_tick, written))
    assert results == {(True, True), (True, False), (False, True)}


@pytest.mark.parametrize("in_place", [True, False])
def test_on_linux_a_save_at_any_line_of_the_write_survives(note, linux_disk, monkeypatch, in_place):
    monkeypatch.setattr(editing, "PAUSE_SECONDS", 0.005)
    editor, steps = editor_of(note.parent), []
    with before_each_line(lambda: steps.append(None)):
        editor.append("n.md", "- b", "").apply()

    def save():
        if in_place:
            save_in_place(note, lambda data: b"mio\n" + data)
        else:
            save_by_renaming(note, b"mio\n" + OLD)  # Este editor no relee: puede pisar lo añadido.

    def race(moment):
        person, remaining = threading.Thread(target=save), iter(range(moment, -9999, -1))

        def step():
            if next(remaining) == 0:
                person.start()
                person.join(0.05)  # Si la nota está reservada, se queda esperando.

        with before_each_line(step):
            editor.append("n.md", "- b", "").apply()
        person.join()

    for moment in range(len(steps)):
        note.write_bytes(OLD)
        race(moment)
        [data] = files(note.parent).values()
        assert data == b"mio\n" + NEW or (data == b"mio\n" + OLD and not in_place), moment


def test_on_linux_a_note_that_is_open_for_writing_is_left_alone(note, linux_disk, impatient):
    with open(note, "ab") as slow_editor:
        assert "otro programa" in outcome(add, note)
        slow_editor.write(b"mio\n")
    assert files(note.parent) == {"n.md": OLD + b"mio\n"}


def test_on_any_system_a_save_while_the_copy_is_written_survives(note, impatient, monkeypatch):
    saves = [b"mio\n" + OLD]
    monkeypatch.setattr(reemplazo, "_exchange", lambda *paths: False)
    monkeypatch.setattr(reemplazo, "_reserve", lambda descriptor: False)
    monkeypatch.setattr(os, "fsync", lambda _: saves and note.write_bytes(saves.pop()))
    add(note)
    assert files(note.parent) == {"n.md": b"mio\n" + NEW}


def test_a_save_that_cannot_be_put_back_is_not_deleted(note, linux_disk, monkeypatch):
    exchange = reemplazo._exchange

    def only_once(*paths):
        monkeypatch.setattr(reemplazo, "_exchange", failing(errno.EIO))
        save_by_renaming(note, b"mio")
        return exchange(*paths)

    monkeypatch.setattr(reemplazo, "_exchange", only_once)
    assert "el sistema responde" in outcome(add, note)
    assert b"mio" in files(note.parent).values()


def test_no_other_server_gets_between_the_last_look_and_the_rename(note, monkeypatch):
    editors, rename = [editor_of(note.parent) for _ in range(2)], os.replace
    first, second = (editor.append("n.md", "- b", "") for editor in editors)
    rival = threading.Thread(target=second.apply)

    def late_rename(*paths):
        monkeypatch.setattr(os, "replace", rename)
        rival.start()
        rival.join(0.5)  # Sin el turno, tiene que esperar.
        rename(*paths)

    monkeypatch.setattr(reemplazo, "_exchange", lambda *paths: False)
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr(os, "replace", late_rename)
    monkeypatch.setattr(editing, "RETRIES", 600)
    first.apply()
    rival.join()
    assert files(note.parent) == {"n.md": NEW + b"- b\n"}


def test_a_folder_that_turns_into_a_link_at_the_last_moment_is_not_followed(tmp_path, write):
    write({"fuera/n.md": OLD})
    symlink_or_skip(tmp_path / "d", tmp_path / "fuera")
    with pytest.raises(BlockingIOError):
        reemplazo.replace(tmp_path / "d/n.md", OLD, NEW)
    assert files(tmp_path / "fuera") == {"n.md": OLD}


def test_servers_that_write_at_once_lose_nothing(note, monkeypatch):
    monkeypatch.setattr(editing, "RETRIES", 600)
    together = threading.Barrier(4, timeout=60)

    def serve(number):
        editor = editor_of(note.parent)
        together.wait()
        for turn in range(4):
            editor.append("n.md", f"- {number}.{turn}", "").apply()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(serve, range(4)))
    first, *added = files(note.parent)["n.md"].decode().splitlines()
    assert first == "- [ ] a"
    assert sorted(added) == [f"- {number}.{turn}" for number in range(4) for turn in range(4)]


@pytest.mark.parametrize(
    ("owner", "step", "code", "words"),
    [
        (reemplazo, "open", errno.EROFS, "solo lectura"),
        (os, "replace", errno.EACCES, "permiso"),
        (os, "fsync", errno.ENOSPC, "disco está lleno"),
        (os, "replace", errno.EIO, "el sistema responde"),
    ],
)
def test_a_failing_disk_leaves_the_old_note(note, impatient, monkeypatch, owner, step, code, words):
    with monkeypatch.context() as patch, pytest.raises(NotesError, match=words) as error:
        patch.setattr(reemplazo, "_exchange", lambda *paths: False)
        patch.setattr(owner, step, failing(code), raising=False)
        add(note)
    assert "secreta" not in str(error.value) and files(note.parent) == {"n.md": OLD}
    add(note)
    assert files(note.parent) == {"n.md": NEW}


def in_another_process(note, setup):
    script = (
        f"import os, pathlib, sys\nfrom lecciones.bandeja import carpeta, reemplazo\n{setup}\n"
        "note = pathlib.Path(sys.argv[1])\n"
        "with carpeta.turn(note.parent):\n"
        f"    reemplazo.replace(note, {OLD!r}, {NEW!r})"
    )
    return run([sys.executable, "-c", script, str(note)], cwd=REPO)


def test_a_disk_that_fills_halfway_leaves_the_old_note(note):
    pytest.importorskip("resource", reason="Windows no limita el tamaño de un archivo")
    setup = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (4, 4))\n"
    setup += "sys.excepthook = lambda kind, error, trace: os._exit(error.errno)"
    assert in_another_process(note, setup).returncode == errno.EFBIG
    assert files(note.parent) == {"n.md": OLD}


def test_a_killed_server_leaves_the_old_note_and_frees_the_turn(note):
    assert in_another_process(note, "os.fsync = lambda _: os._exit(9)").returncode == 9
    assert note.read_bytes() == OLD
    add(note)
    assert note.read_bytes() == NEW


def test_a_crash_at_any_line_leaves_the_old_note_or_the_new_one(note):
    states = []
    with before_each_line(lambda: states.append(note.read_bytes())):
        add(note)
    assert set(states) == {OLD, NEW}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows no tiene estos permisos")
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_the_note_keeps_its_permissions_and_its_owner(note, mode):
    note.chmod(mode)
    if os.geteuid() == 0:
        os.chown(note, 1234, 5678)
    os.utime(note, (0, 0))
    before = note.stat()
    add(note)
    after = note.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == before[0:1] + before[4:6]
    assert after.st_mtime > 0


def test_a_read_only_or_hard_linked_note_is_left_alone(note):
    note.chmod(stat.S_IREAD)
    assert "solo lectura" in outcome(editor_of(note.parent).append, "n", "b", "")
    note.chmod(stat.S_IREAD | stat.S_IWRITE)
    os.link(note, note.with_name("otro nombre"))
    assert "enlace duro" in outcome(add, note)
    assert files(note.parent) == {"n.md": OLD, "otro nombre": OLD}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows no tiene estos permisos")
def test_a_note_of_someone_else_is_refused_before_the_question(note, monkeypatch):
    note.chmod(0o664)
    monkeypatch.setattr(os, "geteuid", lambda: note.stat().st_uid + 1)
    assert "otro usuario" in outcome(editor_of(note.parent).append, "n", "b", "")


@pytest.mark.skipif(sys.platform != "win32", reason="son los permisos de Windows")
def test_on_windows_the_note_keeps_permissions_of_its_own(note):
    security = ctypes.WinDLL("advapi32")

    def rules():
        found, size = ctypes.create_string_buffer(4096), ctypes.c_uint32()
        assert security.GetFileSecurityW(str(note), 4, found, 4096, ctypes.byref(size))
        return found.raw[20 : size.value]  # Sin la cabecera.

    inherited, own = rules(), ctypes.c_void_p()
    parse = security.ConvertStringSecurityDescriptorToSecurityDescriptorW
    assert parse("D:P(A;;FA;;;WD)", 1, ctypes.byref(own), None)
    assert security.SetFileSecurityW(str(note), 4, own)
    before = rules()
    add(note)
    assert rules() == before != inherited


def test_edits_during_the_question_survive_a_change_of_value(note):
    editor = editor_of(note.parent)
    note.write_bytes(b"k:: 1\n")
    kept, outdated = (editor.set_value("n", "k", value, None, "") for value in "23")
    save_by_renaming(note, b"mio\n\nk:: 1\n")
    kept.apply()
    assert "cambió" in outcome(outdated.apply)  # Mostró un valor que ya no es el que borraría.
    assert files(note.parent) == {"n.md": b"mio\n\nk:: 2\n"}
