"""Una nota privada es igual que una nota que no existe."""

import os
import random
import shutil
import threading
from contextlib import suppress

import pytest
from apoyo.comun import found, listed, outcome, run, symlink_or_skip

import notas_core
from lecciones.boveda.conjunto.claves import BUILT_IN
from lecciones.boveda.disco import carpeta, ignorados
from lecciones.boveda.disco.lineas import Rule
from lecciones.boveda.disco.patrones import Exclusions
from lecciones.boveda.nucleo import Vault
from lecciones.boveda.texto.nota import MAX_NOTE_BYTES
from lecciones.boveda.texto.tareas import KEYS
from notas_core import NotesError

# Una muestra de lo que ocultaba la versión 1.0.
MARKS_V1 = [
    "---\nprivado: true\n---\n",
    "---\nPRIVATE: Yes\n---\n",
    '---\n"privado" : "SÍ" # ojo\n---\n',
    "---\nprivado: si\u0301\n---\n",
    "\ufeff---\r\ntitle: Tema: [uno\r\n\tprivado:true\r\n---\r\n",
    "---\nprivado:\n  - true\n---\n",
    "---\n\u00a0privada: “true”\n---\n",
    "---\nprivado: # ojo\n  !!bool true\n---\n",
    "---\nprivado: >\n  true\n---\n",
    "---\n{a: 1, private: true}\n---\n",
    "\n---\nprivado: sí\nsin cerrar\n",
    "---\nprivado:\ntrue\n---\n",
    "---\n```\nprivado: true\n```\n",
]
MARKS = [
    *MARKS_V1,
    *(
        f"---\nprivado: {value}\n---\n"
        for value in ["1", "on", "verdadero", "sÃ\xad", "no sé", "✅"]
    ),
    *(f"---\n{key}: x\n---\n" for key in ["privé", "Privat", "privato", "- privada"]),
    "---\nprivado:\n  - no\n  - quizá\n---\n",
    '---\n{\n  "private": 1,\n  "a": 2\n}\n---\n',
    "---\na: 1\n---\n\n---\nprivado: siempre\n---\n",
    "# Título\n---\nprivado: sí\n---\n",
    "# Título\nprivado: sí\n",
    "<!-- plantilla -->\n---\nPRIVADO: sí\n---\n",
    "<!-- privado: sí -->\n",
    "<<<<<<< HEAD\n---\na: 1\nprivado: sí\n---\n=======\n",
    "private:: true\n",
    "- a\n  privado:: claro\n",
    "Texto [privado:: sí].\n",
    "+++\ntitle = 'a'\n\nprivate = true\n+++\n",
    "<!-- x -->\n+++\ntitle = 'a'\n\nprivate = true\n\n+++\n",
    "+++\nprivate = true\n",
    "# T\n---\n\nprivado: siempre\n---\n",
    *(f"{line}\n" for line in ["> 1. privado:: sí", "a [**privado** :: sí]", "%% privado:: x %%"]),
]


@pytest.mark.parametrize("mark", MARKS)
def test_every_form_of_the_mark_hides_a_note(vault_of, mark):
    assert listed(vault_of({"a.md": mark, "b.md": ""})) == ["b.md"]


@pytest.mark.parametrize(
    "text",
    [
        "---\nprivado: false\n---\n",
        "---\nprivado: # true o false\n---\n",
        "---\nprivado:\nsitio: sí\n---\n",
        "---\nno_privado: true\n---\nEscribe privado: true arriba.",
        *(f"---\nprivado: {value}\n---\n" for value in ["No", "'falso'", "off # x", "0", "[]"]),
        '---\n{"private": false, "a": 1}\n---\n',
        "+++\nprivate = false\n+++\n",
        "private:: false",
        "```yaml\n---\nprivado: sí\n---\nprivate:: true\n```\n`[privado:: sí]`",
        "Compartido: 10 €\nPrivado: 20 €",
    ],
)
def test_what_is_not_the_mark_hides_nothing(vault_of, text):
    assert listed(vault_of({"a.md": text})) == ["a.md"]


def test_what_version_1_hid_stays_hidden(vault_of):
    patterns = "# comentario\r\nDiario/\n*.secreto.md\ntrabajo\\nóminas\n#raro.md\nMédico [2026]\n"
    names = [
        "x/diario/a.md",
        "b.secreto.md",
        "Trabajo/nominas/c.md",
        "#raro.md",
        "Médico [2026]/d.md",
    ]
    notes = dict.fromkeys([*names, "pública.md"], "") | {".notasignore": patterns}
    notes |= {f"{number}.md": mark for number, mark in enumerate(MARKS_V1)}
    assert listed(vault_of(notes)) == ["pública.md"]


@pytest.mark.parametrize("hide", [{"Claves.md": MARKS[0]}, {".notasignore": "Claves.md"}])
def test_the_conflict_copies_of_a_hidden_note_are_hidden(vault_of, write, hide):
    endings = [".sync-conflict-20261225-101112-ABCDEFG", " (conflicted copy 2026-12-25 101112)"]
    endings += [" (Copia en conflicto de ana 2026-12-25)", "_conflict-20261225-1011"]
    endings += [" (Konflikt PC (2))", "-DESKTOP-A1B2C3D"]
    copies = [f"Claves{ending}.md" for ending in endings]
    vault = vault_of(dict.fromkeys(["Claves.md", "Claves de sol.md", *copies], ""), watch=False)
    assert len(listed(vault)) == 8
    write(hide)
    assert "no existe" in outcome(vault.read, copies[0])
    assert listed(vault) == listed(Vault(vault.root)) == ["Claves de sol.md"]


def test_a_tag_pattern_hides_the_tagged_notes(vault_of, write):
    tagged = [
        "a #Terapia/salud",
        "---\ntags: [terapia]\n---\n",
        "tags:: terapia",
        "<!-- #terapia -->",
        "%%#terapia%%",
        "<<<<<<< HEAD\n---\ntags: [a, terapia]\n---",
        "---\ntags:\n<<<<<<< HEAD\n  - a\n=======\n  - terapia\n",
    ]
    notes = {f"{number}.md": text for number, text in enumerate(tagged)}
    notes |= {
        "ansi.md": "á #terapia".encode("cp1252"),
        "pública.md": "`#terapia` #terapias [a](#terapia)",
    }
    vault = vault_of(notes)
    assert len(listed(vault)) == 8
    write({".notasignore": "#terapia"})
    assert (listed(vault), vault.summary().omitidas) == (["pública.md"], [])


@pytest.mark.parametrize("pattern", ["#[[muy mío]]", "#muy-mio"])
def test_a_tag_pattern_holds_however_the_tag_is_written(vault_of, pattern):
    headers = ["tags:\n  - muy mio", "tags: [a, Muy Mío/salud]", r'tags: ["muy m\u00edo"]']
    headers += ["tags: a, muy mio", "a:\n  tags:\n  - muy mio", "a: {b: 1, tags: [muy mio]}"]
    headers += ['{"a": [{"tags": ["muy m\\u00edo"]}]}']
    seen = [f"---\n{header}\n---\n" for header in headers]
    seen += ["tags:: muy mio", "- [ ] a [tags:: b, muy mio]", "#[[muy mi\u0301o]]"]
    seen += ['+++\n[taxonomies]\ntags = [\n"muy mio"]\n+++\n']
    unseen = ["#muy_mio", "---\ntags: muy mio\n---\n", "<<<<<<< HEAD\n---\na.tags: [muy mio]"]
    unseen += ["- [ ] a @tags(muy mio)", "tags:: [[temas/muy mio]]", "#[[muy mio|alias]]"]
    unseen += ["tags:: muy mio #b", "---\ntags: >\n  muy mio\n---", "---\netiqueta: muy mio\n---"]
    notes = {f"{number:02}.md": text for number, text in enumerate(seen + unseen)}
    vault = vault_of(notes | {"pública.md": "tags:: muy, mio"})
    assert listed(vault, tag="muy mío") == list(notes)[: len(seen)]
    assert listed(Vault(vault.root, [pattern])) == ["pública.md"]


def test_a_word_of_a_declared_tag_still_hides(vault_of):
    notes = {
        "a.md": "x [tags:: salud terapia]",
        "b.md": '---\n{"a": 1, "tags": "b terapia"}\n---\n',
    }
    assert listed(vault_of(notes, exclude=["#terapia"])) == []


def test_the_mark_counts_at_the_end_of_a_note_too_large_to_serve(vault_of, monkeypatch, caplog):
    monkeypatch.setattr(carpeta, "MAX_CHECKED", MAX_NOTE_BYTES + 1000)
    filler = "x" * MAX_NOTE_BYTES + "xx\n"
    notes = {"a.md": filler + "privado:: true", "b.md": filler + "x" * 1000, "c.md": filler}
    assert [row.nombre for row in vault_of(notes).summary().omitidas] == ["c.md"]
    assert "se oculta 'b.md'" in caplog.text


def test_an_edit_rereads_only_its_own_conflict_copies(vault_of, write, monkeypatch):
    monkeypatch.setattr(carpeta, "CLOCK_STEP", -1)
    monkeypatch.setattr(ignorados, "STILL_SECONDS", 0)
    notes = {"a.md": MARKS[0], "a (conflicto).md": "", "b.md": "", "b (conflicto).md": ""}
    vault, read = vault_of(notes), []
    vault.load()
    write({"a.md": MARKS[0] + "Sigue siendo privada."})
    vault.load()
    real = carpeta.read_bytes
    monkeypatch.setattr(carpeta, "read_bytes", lambda *args: read.append(args[0]) or real(*args))
    write({"a.md": "ya no"})
    assert listed(vault) == sorted(notes)
    assert sorted(map(os.path.basename, read)) == ["a (conflicto).md", "a.md"]


def test_an_unreadable_copy_of_a_hidden_note_is_not_named(vault_of, monkeypatch):
    def read_bytes(path, most):
        if "conflicto" in path:
            raise NotesError("No se puede leer.")
        return real(path, most)

    real = carpeta.read_bytes
    monkeypatch.setattr(carpeta, "read_bytes", read_bytes)
    vault = vault_of({"a.md": MARKS[0], "a (conflicto).md": "", "b (conflicto).md": ""})
    assert [row.nombre for row in vault.summary().omitidas] == ["b (conflicto).md"]


def test_an_ignore_file_counts_from_its_own_folder(tmp_path, write):
    names = ["a.md", "Diario/a.md", "x/Diario/a.md", "x/a.md", "x/y/a.md", "x/t.md", "t.md"]
    write({f"casa/notas/{name}": "#t" if "t.md" in name else "" for name in names})
    vault = Vault(tmp_path / "casa/notas")
    assert len(listed(vault)) == 7
    write({"casa/.notasignore": "/notas/Diario\n/a.md", "casa/notas/x/.notasignore": "/a.md\n#t"})
    assert "no existe" in outcome(vault.read, "x/a.md")
    assert listed(vault) == ["a.md", "t.md", "x/Diario/a.md", "x/y/a.md"]
    assert listed(Vault(tmp_path / "casa/notas/Diario")) == []


@pytest.mark.skipif(not shutil.which("git"), reason="compara con git")
def test_a_pattern_hides_at_least_what_git_hides(tmp_path, write):
    names = ["a1.md", "ab.md", "aB.md", "a^.md", "a].md", "a-.md", "b/ab.md", "b/c/a1.md", "#a.md"]
    pieces = ["[^0-9]", "[!b]", "[[:digit:]]", "[^[:lower:]]", "[]b]", "[a-c]", "?", "*", "\\^"]
    patterns = [f"{start}{piece}.md" for piece in pieces for start in ("a", "/a", "b/**/a", "*/a")]
    patterns += ["\\#a.md", "b/**", "**/c", "a[[:upper:][:digit:]].md"]
    write({f"{n}/.gitignore": pattern for n, pattern in enumerate(patterns)})
    run(["git", "init", "-q"], cwd=tmp_path)
    paths = [f"{n}/{name}" for n in range(len(patterns)) for name in names]
    by_git = run(["git", "check-ignore", *paths], cwd=tmp_path).stdout.split()
    assert len(by_git) > 70
    for path in by_git:
        number, *parts = path.split("/")
        exclusions = Exclusions([Rule(patterns[int(number)], tmp_path)])
        assert any(exclusions.match("/".join(parts[: n + 1])) for n in range(len(parts))), path
    assert not Exclusions([Rule("a[[:digit:]].md", tmp_path)]).match("ab.md")


@pytest.mark.parametrize("watch", [True, False])
def test_showing_again_waits_for_a_still_ignore_file(vault_of, write, monkeypatch, caplog, watch):
    monkeypatch.setattr(ignorados, "STILL_SECONDS", 3600)
    vault = vault_of({"Diario/a.md": "", "b.md": "", ".notasignore": "x\nDiario/"}, watch=watch)
    write({".notasignore": "x\nDia"})
    os.utime(vault.root / ".notasignore", (0, 0))
    assert listed(vault) == ["b.md"]
    monkeypatch.setattr(ignorados, "STILL_SECONDS", 0)
    assert listed(vault) == ["Diario/a.md", "b.md"]

    write({".notasignore": "Diario/"})
    assert listed(vault) == ["b.md"]
    write({".notasignore": ""})
    assert listed(vault) == ["b.md"]
    (vault.root / ".notasignore").unlink()
    assert listed(vault) == ["b.md"]
    assert caplog.text.count("hasta que reinicies") == 1
    assert len(listed(Vault(vault.root))) == 2


def test_notes_that_are_restored_before_their_ignore_file_stay_hidden(tmp_path, write):
    notes = {"v/Diario/a.md": "", "v/x/b.md": "", "v/c.md": ""}
    write(notes | {"v/.notasignore": "Diario/", "v/x/.notasignore": "b.md"})
    vault = Vault(tmp_path / "v")
    vault.load()
    shutil.rmtree(tmp_path / "v")
    assert "no existe" in outcome(vault.listing)
    write(notes)
    assert listed(vault) == ["c.md"]


def test_a_half_saved_private_note_stays_hidden(vault_of, write, monkeypatch):
    monkeypatch.setattr(ignorados, "STILL_SECONDS", 3600)
    notes = {"a.md": "secreto #terapia", "b.md": MARKS[0], "c.md": MARKS[0], "d.md": MARKS[0]}
    vault = vault_of(notes | dict.fromkeys(["e.md", "f.md"], MARKS[0]), exclude=["#terapia"])
    vault.load()
    write({"e.md": "+++\na = 'secreto'\n", "f.md": "<<<<<<< HEAD\n---\na: secreto"})
    write({"a.md": "secreto", "b.md": "", "c.md": "---\ntitle: secreto\npri", "d.md": "pública"})
    assert listed(vault) == ["d.md"]
    monkeypatch.setattr(ignorados, "STILL_SECONDS", 0)
    assert len(listed(vault)) == 6


def test_a_private_note_that_cannot_be_served_is_not_reported(vault_of):
    text = "---\nprivado: sí\n---\n"
    notes = {f"{number}.md": mark.encode("utf-16") for number, mark in enumerate(MARKS)}
    notes["ansi.md"] = text.encode("cp1252")
    vault = vault_of(notes | {"grande.md": text + " " * MAX_NOTE_BYTES})
    assert vault.summary().omitidas == []


def test_a_private_note_stays_private_while_it_is_locked(vault_of, write, monkeypatch):
    def deny(path, flags):
        raise PermissionError

    vault = vault_of({"a.md": MARKS[0]})
    before = vault.summary()
    monkeypatch.setattr(notas_core, "_open_carefully", deny)
    write({"a.md": MARKS[1]})
    assert vault.summary() == before


@pytest.mark.parametrize(
    ("pattern", "hidden"),
    [
        ("diario", ["Diario/a.md", "x/diario/b.md"]),
        ("diario/", ["Diario/a.md", "x/diario/b.md"]),
        ("/diario", ["Diario/a.md"]),
        ("./Diario/*", ["Diario/a.md"]),
        ("x\\diario", ["x/diario/b.md"]),
        ("x/**/b.md", ["x/b.md", "x/diario/b.md"]),
        ("**/b.md", ["x/b.md", "x/diario/b.md"]),
        ("*.secreto.md", ["x/c.secreto.md"]),
        ("Médico [2026]", ["Me\u0301dico [2026]/d.md"]),
        ("Médico\\ \\[2026\\]/", ["Me\u0301dico [2026]/d.md"]),
        ('"{root}/Diario"', ["Diario/a.md"]),
        ("{root}/x/b.md", ["x/b.md"]),
        ("# diario", []),
    ],
)
def test_patterns(vault_of, write, tmp_path, pattern, hidden):
    names = ["Diario/a.md", "x/diario/b.md", "x/b.md", "x/c.secreto.md", "midiario.md"]
    names.append("Me\u0301dico [2026]/d.md")
    pattern = pattern.format(root=tmp_path.resolve())
    public = sorted(set(names) - set(hidden))
    assert listed(vault_of(dict.fromkeys(names, ""), exclude=[pattern])) == public
    write({".notasignore": f"\ufeff{pattern} \r\n\r\n"})
    assert listed(Vault(tmp_path)) == public


def test_a_full_path_through_a_linked_root_hides(tmp_path, write):
    write({"real/Diario/a.md": "", "real/b.md": ""})
    symlink_or_skip(tmp_path / "atajo", tmp_path / "real")
    assert listed(Vault(tmp_path / "atajo", [str(tmp_path / "atajo/Diario")])) == ["b.md"]


def test_what_hides_nothing_is_warned_about_but_not_in_a_reply(vault_of, caplog):
    vault = vault_of({"Diario/a.md": "", "a.png": ""}, exclude=["Dairio", "Diario", "*.png"])
    assert vault.summary().avisos == vault.listing().avisos == []
    [message] = caplog.messages
    assert "'Dairio' no encuentra nada" in message


@pytest.mark.parametrize("content", ["a.md".encode("utf-16"), r"{\rtf1 a.md}", "a[[:punct:]].md"])
def test_an_unusable_ignore_file_stops_the_serving(vault_of, write, tmp_path, content):
    vault = vault_of({"a.md": ""})
    assert listed(vault) == ["a.md"]
    write({".notasignore": content})
    assert "No se sirve ninguna nota" in outcome(vault.read, "a.md")
    assert "No se sirve ninguna nota" in outcome(Vault, tmp_path)
    (tmp_path / ".notasignore").unlink()
    assert listed(vault) == ["a.md"]


LABELS = [
    "#privado\n",
    "---\nconfidencial: sí\n---\n",
    "visibility:: private\n",
    "tags:: secreta\n",
]
COPIES = [" 2", " (1)", " - copia", "-MacBook de Ana", " (conflicted copy)"]
BLOCK = "((6512ab3c-0000-4000-8000-0123456789ab))"


def every_reply(vault, markers):
    replies = [vault.summary(), vault.complete(""), listed(vault), vault.listing().carpetas]
    replies += [vault.search("huerto riego"), *(vault.links(name) for name in listed(vault))]
    replies += [vault.tasks(state="todas"), listed(vault, where=["archivo.entrantes>0"])]
    for key in sorted({*BUILT_IN, *KEYS, "clave", "clave.a"} - {"archivo.modificada"}):
        options = {"where": [key], "fields": [key], "order": f"-{key}"}
        listing = vault.listing(**options)
        replies += [[row.campos for row in listing.notas], listing.avisos, vault.tasks(**options)]
        replies += [vault.calculate("clave", key), vault.calculate(key, "clave", "tareas")]
    replies += [outcome(vault.read, BLOCK), vault.search("huerto riego", every=True)]
    for marker in markers:
        for key in ("archivo.enlaza=", "archivo.enlaza!=", "archivo.titulo~", "texto~", "vence="):
            replies += [vault.tasks(where=[key + marker[::-1]], fields=[marker[:-1]])]
        replies += [outcome(vault.attachment, f"{marker}.csv"), vault.search(f"{marker[:4]}*")]
        replies += [vault.search(marker[2:]), listed(vault, without=marker)]
        replies += [vault.listing(tag=marker[:-1], where=[f"clave={marker[:-1]}"]).avisos]
        replies += [vault.read_several([marker[:-1], "p0"]), outcome(vault.summary, marker)]
        replies += [vault.search(marker), vault.search(marker[:-1]), vault.complete(marker[:3])]
        replies += [listed(vault, tag=marker), listed(vault, prop=f"clave={marker}")]
        for name in (marker, f"{marker}/{marker}.md", marker[:-1]):
            replies += [outcome(call, name) for call in (vault.read, vault.links, vault.listing)]
    return replies


@pytest.mark.parametrize(("seed", "watch"), [(seed, seed % 2 == 0) for seed in range(6)])
def test_planted_markers_never_reach_a_reply(tmp_path, write, seed, watch, monkeypatch):
    """Las respuestas son las de otra bóveda en la que esas notas nunca existieron."""
    monkeypatch.setattr(ignorados, "STILL_SECONDS", 3600)
    rng = random.Random(seed)
    markers = ["".join(rng.choices("bcdfgjklmpqvwxz", k=9)) for _ in range(8)]
    for number in range(6):
        text = " ".join(rng.choices(["huerto", "riego", "#comun", "[[p0]]", "sol"], k=12))
        text += f"\n- [ ] {BLOCK} [[{markers[number][::-1]}]] [clave:: {number}]"
        text += "\n- Pan [clave:: 1.200] [clave:: 03/04/2026]"
        write({f"mixta/p{number}.md": text, f"publica/p{number}.md": text})
    text = "# @\n#@ #comun huerto [[p1]] [[@x]] [[@.pdf]]\n- [ ] [[@.csv]] [@:: 1] [due:: @]\n"
    text += f"  id:: {BLOCK[2:-2]}\n- Sal [clave:: 0,5] [clave:: 03/25/2026]\n"
    texts = {marker: text.replace("@", marker) for marker in markers}
    write(
        {f"mixta/{m}/{m}.md": f"---\nclave: {m}\nalias: {m[::-1]}\n---\n{texts[m]}" for m in texts}
    )
    write({f"mixta/{marker}.csv": marker for marker in markers})
    vault = Vault(tmp_path / "mixta", exclude=[markers[0]], watch=watch)
    assert all(found(vault, marker) for marker in markers[1:])

    patterns = []
    for marker in markers[1:]:
        encoding = rng.choice(["utf-8", "utf-8", "utf-16"])
        if rng.random() < 0.35:
            patterns.append(
                rng.choice([f"{marker}/", f"{marker}.md", f"{marker[:5]}*", f"#{marker}"])
            )
            write({"mixta/.notasignore": "\n".join(patterns)})
            text = texts[marker]
        else:
            text = rng.choice(rng.choice([MARKS, LABELS])) + texts[marker]
        write({f"mixta/{marker}/{marker}.md": text.encode(encoding)})
        write({f"mixta/{marker}/{marker}{rng.choice(COPIES)}.md": texts[marker]})
        write({f"mixta/{rng.choice(['Privado', 'x/_private'])}/{marker}.md": texts[marker]})
        assert found(vault, marker) == []

    # Un editor guarda .notasignore paso a paso, y entre dos pasos llega una llamada.
    ignore, whole = tmp_path / "mixta/.notasignore", "\n".join(patterns)
    for _ in range(12):
        ignore.unlink(missing_ok=True)
        if rng.random() < 0.7:
            write({"mixta/.notasignore": whole[: rng.randrange(len(whole) + 1)]})
        assert found(vault, " ".join(markers)) == []

    replies = every_reply(vault, markers)
    assert replies == every_reply(Vault(tmp_path / "publica"), markers)
    assert not any(marker in str(replies) for marker in markers)


@pytest.mark.parametrize("watch", [True, False])
def test_nothing_leaks_while_another_thread_saves(vault_of, tmp_path, watch, monkeypatch):
    monkeypatch.setattr(ignorados, "STILL_SECONDS", 3600)
    files = {".notasignore": "x\nDiario/\n#terapia", "x2/.notasignore": "y\nb.md"}
    files["c.md"] = "secreto\n" * 9 + "#terapia"
    files["Banco.md"] = "el secreto del banco\n" * 3 + "confidencial:: sí"
    files["x3/notasignore.txt"] = "z\nDairio/"
    hidden = dict.fromkeys(["Diario/a.md", "x2/b.md", "Banco 2.md", "Privado/e.md"], "secreto")
    hidden |= {"Banco-portatil.md": "el secreto del banco", "x3/Dairio 2026/f.md": "secreto"}
    vault = vault_of(files | hidden | {"d.md": "sin secreto"}, watch=watch)
    vault.load()
    rng, done = random.Random(0), threading.Event()

    def save_again_and_again():
        while not done.wait(0.001):
            name, text = rng.choice(list(files.items()))
            with suppress(PermissionError):  # Windows no aparta un archivo abierto.
                if rng.random() < 0.5:
                    (tmp_path / name).replace(tmp_path / ".copia")
                with open(tmp_path / name, "wb", buffering=0) as file:
                    for letter in text:
                        file.write(letter.encode())

    editor = threading.Thread(target=save_again_and_again)
    editor.start()
    try:
        replies = [outcome(found, vault, "secreto") for _ in range(100)]
    finally:
        done.set()
        editor.join()
    assert {name for reply in replies if isinstance(reply, list) for name in reply} == {"d.md"}
