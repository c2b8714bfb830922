"""Lección 7 con una bóveda, sin MCP: qué bytes cambian, y qué no se puede tocar."""

import os
import random

import pytest
from apoyo.bandeja import editor_of, files
from apoyo.comun import listed, outcome, symlink_or_skip

from lecciones.bandeja.carpeta import Inbox
from lecciones.bandeja.editor import Editor
from lecciones.boveda.disco import ignorados
from lecciones.boveda.nucleo import Vault
from notas_core import NotesError

PRIVATE = "---\nprivado: sí\n---\n- [ ] secreto\n"


@pytest.mark.parametrize(
    ("old", "section", "text", "new"),
    [
        ("a\n", "", "b", "a\n\nb\n"),
        ("a", "", "b\n", "a\n\nb"),
        ("a\n\n", "", "\nb\r\nc", "a\n\nb\nc\n"),
        ("", "", "---\nk: v\n---\nb", "---\nk: v\n---\nb\n"),
        ("\ufeff", "", "b", "\ufeffb\n"),
        ("\ufeffa\r\n", "", "b\nc", "\ufeffa\r\n\r\nb\r\nc\r\n"),
        ("a\r\nz", "", "b", "a\r\nz\r\n\r\nb"),
        ("a\r", "", "b", "a\r\rb\r"),
        ("a\u2028\x0c\x85o\u0301 \t\n", "", "b", "a\u2028\x0c\x85o\u0301 \t\n\nb\n"),
        ("a\n", "", "---", "a\n\n---\n"),  # Pegado, haría de «a» un encabezado.
        ("- a\n", "", "- [ ] b", "- a\n- [ ] b\n"),
        ("- a\n", "", "b", "- a\n\nb\n"),
        ("- a\n\tid:: 1", "", "- b", "- a\n\tid:: 1\n- b"),
        ("| a |\n", "", "| b |", "| a |\n| b |\n"),
        ("---\nk: v\n---", "", "b", "---\nk: v\n---\n\nb"),
        ("a\n", "", "```\nb\n```", "a\n\n```\nb\n```\n"),
        ("# Día\n- a\n\n\n# B\nz", "dia", "- b", "# Día\n- a\n- b\n\n\n# B\nz"),
        ("\ufeff# A\r\n# B\n", "# A", "b", "\ufeff# A\r\n\r\nb\r\n# B\n"),
        ("# A\n```\n# B\n```\n# B", "A", "b", "# A\n```\n# B\n```\n\nb\n# B"),
        ("# A\n## T\n# B\n## T\n# C", "B#T", "b", "# A\n## T\n# B\n## T\n\nb\n# C"),
        ("# A\n# B\nz", "B", "b", "# A\n# B\nz\n\nb"),
    ],
    ids=range(21),
)
def test_added_text_goes_in_its_place_and_every_other_byte_stays(
    tmp_path, write, old, section, text, new
):
    write({"n.md": old})
    assert editor_of(tmp_path).append("n", text, section).apply() == "n.md"
    assert files(tmp_path) == {"n.md": new.encode()}


def test_a_link_to_a_section_names_it_and_so_does_the_question(tmp_path, write):
    write({"d/n.md": "# A\n## Sub\n# B\n"})
    proposal = editor_of(tmp_path).append("[[n#a]]", "b", "")
    assert "la sección «A» de «d/n.md»" in proposal.question
    assert proposal.question.endswith("\n\nb")
    proposal.apply()
    assert files(tmp_path) == {"d/n.md": b"# A\n\nb\n## Sub\n# B\n"}


@pytest.mark.parametrize(
    ("old", "section", "text", "words"),
    [
        ("# A\n", "B", "b", "tiene 0 secciones"),
        ("# A\n# A\n", "A", "b", "tiene 2 secciones"),
        ("a ^id\n", "^id", "b", "tiene 0 secciones"),
        ("a\n", "", " \n", "vacío"),
        ("a\n", "", "b\u202e", "invisible"),
        ("a\n", "", "b" * 70_000, "pasa de"),
        ("año\n".encode("cp1252"), "", "b", "UTF-8"),
        ("a\n".encode("utf-16"), "", "b", "UTF-8"),
    ],
    ids=range(8),
)
def test_a_useless_addition_is_refused(tmp_path, write, old, section, text, words):
    write({"n.md": old})
    with pytest.raises(NotesError, match=words):
        editor_of(tmp_path).append("n.md", text, section)


def test_a_note_never_grows_past_what_the_vault_reads(tmp_path, write, monkeypatch):
    monkeypatch.setattr("lecciones.bandeja.repaso.MAX_NOTE_BYTES", 10)
    write({"n.md": "a" * 10})
    with pytest.raises(NotesError, match="demasiado grande"):
        editor_of(tmp_path).append("n.md", "b", "")


@pytest.mark.parametrize(
    ("old", "done", "new"),
    [
        ("- [ ] a [ ] b", True, "- [x] a [ ] b"),
        ("\ufeff* [/] a\r\n", True, "\ufeff* [x] a\r\n"),
        ("o\u0301\u2028\r> 1. [X] o\u0301  ", False, "o\u0301\u2028\r> 1. [ ] o\u0301  "),
        ("```\n- [ ] a\n```\n\t- [-] a\n", False, "```\n- [ ] a\n```\n\t- [ ] a\n"),
        ("- LATER a LATER\n  id:: 1", True, "- DONE a LATER\n  id:: 1"),
        ("- ## DONE a", False, "- ## TODO a"),
        ("- [ ] " + "larga " * 200, True, "- [x] " + "larga " * 200),
    ],
    ids=range(7),
)
def test_only_the_mark_changes(tmp_path, vault_of, old, done, new):
    [task] = vault_of({"n.md": old}).tasks(state="todas").tareas
    editor_of(tmp_path).mark(task.nombre, task.linea, task.texto, done).apply()
    assert files(tmp_path) == {"n.md": new.encode()}


@pytest.mark.parametrize(
    ("line", "text", "words"),
    [
        *((line, "a", "no hay una tarea") for line in (-1, 0, 2, 4, 99)),
        (1, "b", "no hay una tarea"),
        (2, "b", "ya está así"),
    ],
)
def test_the_line_and_the_text_must_both_match(tmp_path, write, line, text, words):
    write({"n.md": "- [ ] a\n- [x] b\n```\n- [ ] a\n```\n"})
    with pytest.raises(NotesError, match=words):
        editor_of(tmp_path).mark("n.md", line, text, True)


def test_any_note_keeps_its_bytes_around_a_change(tmp_path, write):
    pieces = [
        "# A",
        "## B",
        "- [ ] t",
        "- TODO o\u0301",
        "texto ",
        "",
        "  ",
        "> c",
        "| d |",
        "ñ\x0c",
    ]
    chance, vault = random.Random(19), Vault(tmp_path)
    editor = Editor(Inbox(tmp_path), vault)
    for _ in range(60):
        lines = ["# Aquí", "- [ ] u", *chance.choices(pieces, k=5)]
        chance.shuffle(lines)
        ending = chance.choice(["\n", "\r\n", "\r"])
        old = chance.choice(["", "\ufeff"]) + ending.join(lines) + chance.choice(["", ending])
        write({"n.md": old})
        task = chance.choice(vault.tasks().tareas)
        editor.mark("n.md", task.linea, task.texto, True).apply()
        editor.mark("n.md", task.linea, task.texto, False).apply()
        editor.append("n.md", "N\nM", chance.choice(["", "Aquí"])).apply()
        new, added = files(tmp_path)["n.md"].decode(), f"{ending}N{ending}M"
        assert old in (new.replace(added, ""), new.replace(ending + added, ""))
        assert added in new


def test_a_private_an_excluded_and_a_missing_note_get_the_same_refusal(tmp_path, write):
    write({"vacía/Pública.md": "a", "llena/Pública.md": "a", "llena/.notasignore": "Diario/\n#mio"})
    task = "- [ ] secreto\n"
    hidden = {"Claves.md": PRIVATE, "Claves (conflicted copy).md": task, "Caja/Sola.md": PRIVATE}
    hidden |= {"Diario/Hoy.md": task, "Fuera.md": task, "Mía.md": task + "#mio", ".x/a.md": task}
    write({f"llena/{name}": text for name, text in hidden.items()})
    before = files(tmp_path)

    def answers(editor):
        for name in [*hidden, ".notasignore", "../vacía/Pública.md", "C:Claves.md"]:
            yield outcome(editor.append, name, "b", "")
            yield outcome(editor.mark, name, 1, "secreto", True)
            yield outcome(editor.set_value, name, "k", "v", None, "")
        for folder in (".x", "..", "../vacía", str(tmp_path)):
            yield outcome(editor.create, "Nueva", "b", folder)

    refusals = list(answers(editor_of(tmp_path / "llena", exclude=["Fuera.md"])))
    assert refusals == list(answers(editor_of(tmp_path / "vacía")))
    assert all("no existe" in refusal for refusal in refusals)
    assert files(tmp_path) == before


@pytest.mark.parametrize("edit", [{"d/n.md": "- [ ] a\nprivado:: sí"}, {".notasignore": "d/"}])
def test_what_turns_private_during_the_question_is_not_written(tmp_path, write, edit):
    write({"d/n.md": "- [ ] a\n"})
    editor = editor_of(tmp_path)
    asked = (
        editor.append("n", "b", ""),
        editor.mark("n", 1, "a", True),
        editor.set_value("n", "k", "v", None, ""),
    )
    write(edit)
    before = files(tmp_path)
    assert all("no existe" in outcome(proposal.apply) for proposal in asked)
    assert files(tmp_path) == before


@pytest.mark.parametrize(
    ("old", "text"),
    [
        *(("a\n", text) for text in ("```", "b\n~~~py", "%%", "<!-- b", "<pre>", "#+BEGIN_SRC")),
        ("```\na\n", "b"),
        ("---\na\n", "---"),
        ("+++\na\n", "+++"),
        ("", "```"),
    ],
)
def test_added_text_cannot_disarm_a_mark_written_later(tmp_path, write, old, text):
    write({"n.md": old})
    with pytest.raises(NotesError, match="dejan abierto"):
        editor_of(tmp_path).append("n.md", text, "")


@pytest.mark.parametrize(
    "link",
    [
        *("![[nómina.txt]]", "[[NOMINA.TXT.md|a]]", "[a](n%C3%B3mina.txt#b)"),
        *('<img src="nómina.txt">', "[a]: nómina.txt", "%% [[no\u0301mina.txt]] %%"),
        *("cover:: nómina.txt", "- a [foto:: x/../n%C3%B3mina.txt]"),
    ],
    ids=range(8),
)
def test_no_write_publishes_the_attachment_of_a_private_note(tmp_path, write, vault_of, link):
    vault = vault_of({"Claves.md": PRIVATE + "![[nómina.txt]]", "nómina.txt": "x", "n.md": "a"})
    editor = editor_of(tmp_path)
    assert "adjunto" in outcome(editor.append, "n.md", link, "")
    assert "adjunto" in outcome(editor.create, "Nueva", link, "")
    write({"n.md": link})  # Escrito por la persona, ese enlace sí lo publica, y no impide añadir.
    assert vault.attachment("nómina.txt").data == b"x"
    assert editor.append("n.md", "[[Otra]] ![](https://example.com/a.png)", "").apply() == "n.md"


def test_a_new_note_does_not_uncover_the_copies_of_a_private_one(tmp_path, vault_of, monkeypatch):
    monkeypatch.setattr(ignorados, "STILL_SECONDS", 0)
    vault = vault_of({"Claves.md": PRIVATE, "Claves (conflicted copy).md": "secreto"})
    assert listed(vault) == []
    (tmp_path / "Claves.md").unlink()  # Como hace un editor a mitad de guardar.
    name = Editor(Inbox(tmp_path), vault).create("Claves", "b", "/").apply()
    assert listed(vault) == [name] == ["Claves-2.md"]


@pytest.mark.parametrize("linked", ["d", "d/n.md"])
def test_no_write_goes_through_a_link(tmp_path, write, linked):
    write({"bóveda/d/n.md": "a", "fuera/d/n.md": "a"})
    root, outside = tmp_path / "bóveda", tmp_path / "fuera"
    editor = editor_of(root)
    asked = [editor.append("d/n.md", "b", ""), editor.set_value("d/n.md", "k", "v", None, "")]
    if linked == "d":
        asked += [editor.create("m", "b", "d"), editor.create("m", "b", "d/nueva")]
    os.rename(root / linked, tmp_path / "apartada")
    symlink_or_skip(root / linked, outside / linked)
    for action in (*(each.apply for each in asked), lambda: editor.append("d/n.md", "b", "")):
        with pytest.raises(NotesError):
            action()
    assert files(outside) == {"d/n.md": b"a"} and (root / linked).is_symlink()


def test_a_new_note_goes_to_the_inbox_or_to_a_folder_of_the_vault(tmp_path, write):
    write({"v/Días/a.md": "a", "v/bandeja/.nada": "", "fuera/.nada": ""})
    vault = Vault(tmp_path / "v")
    inside, outside = (Editor(Inbox(tmp_path / name), vault) for name in ("v/bandeja", "fuera"))
    for folder, name in [("", "bandeja/n.md"), ("dias", "Días/n.md"), ("/", "n.md")]:
        proposal = inside.create("n", "b", folder)
        assert f"Carpeta de la bóveda: /{name.removesuffix('n.md')}\n" in proposal.question
        assert proposal.apply() == name and vault.note(name).text == "b"
    assert outside.create("n", "c", "").apply() == "n.md"
    assert files(tmp_path / "fuera") == {".nada": b"", "n.md": b"c"}
    os.rename(tmp_path / "fuera", tmp_path / "otra")
    assert "fuera" not in outcome(outside.create, "n", "c", "")


def test_the_question_warns_of_a_public_namesake_and_its_backlinks(tmp_path, write):
    write({f"{number}.md": "[[Tesis]]" for number in range(3)} | {"Caja/Tesis.md": PRIVATE})
    editor = editor_of(tmp_path)
    unwarned = editor.create("tesis", "b", "")
    assert "Atención" not in unwarned.question
    write({"Proyectos/Tesis.md": "a", "Doctorado.md": "---\naliases: [Tesis]\n---\n"})
    first, second, *_ = editor.create("tesis", "b", "").question.splitlines()
    assert "«Proyectos/Tesis.md»" in first and "enlazan: 3" in first and "«Doctorado.md»" in second
    assert "cambió" in outcome(unwarned.apply)


def test_a_property_cannot_publish_an_attachment_whether_or_not_it_exists(tmp_path, write):
    write({"n.md": "a", "nómina.txt": "x"})
    editor = editor_of(tmp_path)
    for file in ("nómina.txt", "otra.txt"):
        assert "adjunto" in outcome(editor.set_value, "n", "cover", file, None, "")
        assert "adjunto" in outcome(editor.create, "m", f"---\ncover: {file}\n---\n", "")


def test_no_write_undoes_a_guess(tmp_path, write):
    write({"n.md": "a", "t.md": "#terapia", "Diario/a.md": "", ".notasignore": "#terapai\nDairio/"})
    editor = editor_of(tmp_path)
    refusals = [
        outcome(editor.append, "n", "#terapai", ""),
        outcome(editor.set_value, "n", "privado", "no", None, ""),
        outcome(editor.create, "m", "privado:: no", ""),
    ]
    assert all("qué notas se ocultan" in refusal for refusal in refusals)
    assert "queda oculta" in outcome(editor.create, "m", "b", "Dairio")
    assert "lista de notas ocultas" in outcome(Inbox(tmp_path).create, "notasignore", "!*")


def test_a_hidden_path_is_refused_and_a_private_folder_is_like_an_absent_one(tmp_path, write):
    write({"llena/Caja/Sola.md": PRIVATE, "llena/Diario/a.md": "", "llena/Privado/a.md": ""})
    write({"llena/a.md": "", "vacía/a.md": ""})

    def answers(folder):
        editor = editor_of(tmp_path / folder, exclude=["Diario/"])
        refusals = [outcome(editor.create, "a", "b", each) for each in ("Diario", "Privado/x")]
        proposal = editor.create("Nueva", "b", "Caja")
        return [*refusals, proposal.question, proposal.apply()]

    replies = answers("llena")
    assert replies == answers("vacía")
    assert (
        "queda oculta" in replies[0] and replies[1] == replies[0] and replies[3] == "Caja/Nueva.md"
    )


def test_the_question_says_whether_the_new_note_will_be_public(tmp_path, write):
    write({"Claves.md": PRIVATE, "n.md": "a"})
    editor = editor_of(tmp_path)
    assert "será pública" in editor.create("Claves", "otra cosa", "").question
    assert "será privada" in editor.create("Claves 2", "otra cosa", "").question
    assert "será privada" in editor.append("n", "#confidencial", "").question


def test_missing_folders_are_created_and_a_path_in_the_title_is_told(tmp_path, write):
    write({"Diario/a.md": ""})
    editor = editor_of(tmp_path)
    proposal = editor.create("Plan 25/12", "b", "diario/2027/01")
    assert "/Diario/2027/01/" in proposal.question and not (tmp_path / "Diario/2027").exists()
    assert proposal.apply() == "Diario/2027/01/Plan 25 12.md"
    assert "argumento carpeta" in outcome(editor.create, "Diario/2026-12-29", "b", "")
    assert "«Notas de TCP IP.md»" in editor.create("Notas de TCP/IP", "b", "").question


def test_nothing_is_saved_where_a_disk_has_been_unmounted(tmp_path, write):
    write({"disco/a.md": "a"})
    inbox, editor = Inbox(tmp_path / "disco"), editor_of(tmp_path / "disco")
    asked = [inbox.create("m", "b"), editor.create("m", "b", "")]
    os.rename(tmp_path / "disco", tmp_path / "desmontado")
    os.mkdir(tmp_path / "disco")
    assert all("no está montado" in outcome(proposal.apply) for proposal in asked)
    assert files(tmp_path / "disco") == {}
