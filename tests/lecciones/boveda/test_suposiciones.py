"""Lo que parece privado se oculta sin ajustar nada, y hay una manera de deshacerlo."""

import re

import pytest
from apoyo.comun import listed, outcome, run_cli, symlink_or_skip

from lecciones.boveda.disco import ignorados
from lecciones.boveda.nucleo import Vault

MARK = "---\nprivado: sí\n---\n"
BANK = "La cuenta de ahorro está en la caja.\nEl número acaba en 4417 y la clave es azafrán.\n"
both_detectors = pytest.mark.parametrize("watch", [True, False])


def front(line):
    return f"---\n{line}\n---\nTexto.\n"


def empty(*names):
    return dict.fromkeys(names, "")


@pytest.mark.parametrize(
    "text",
    [
        *("#privado", "a #Privada/salud", "#salud/privado", "#confidencial", "#secretos"),
        *("tags:: private", "- a #[[Secreto]]", "%% #confidential %%", "#PRIVADO."),
        *map(front, ["tags: [private]", "tags:\n  - a\n  - Privadas", "etiquetas: a, secreta"]),
        *map(front, ["confidencial: sí", "secreto: true", "is_private: true", "isPrivate: yes"]),
        *map(front, ["copilot_private: true", "visibility: private", "Visibilidad: Privada"]),
        *map(front, ["nota confidencial: sí", "meta:\n  secret: true", 'acceso: "[[Privado]]"']),
        *("privado: sí, no compartir", "**Confidencial:** sí", "confidencial:: true"),
        *("a [secreto:: sí]", "+++\nconfidential = true\n+++\n", "---\nsecreto: sí\nsin cerrar"),
    ],
)
def test_a_label_hides_a_note(vault_of, text):
    assert listed(vault_of({"a.md": text, "b.md": ""})) == ["b.md"]


@pytest.mark.parametrize(
    "text",
    [
        *("#privacidad", "#derecho-privado", "#secretaría", "`#privado`", "[[Derecho#Privado]]"),
        *(
            "# Privado\nEl secreto de un buen pan.",
            "%% algo privado %%",
            "Baño privado: sí",
        ),
        *map(front, ["publish: false", "title: Secreto", "confidencial: no", "no_privado: true"]),
        *map(front, ["tags: [derecho privado]", "visibility: public", "secreto: amasar despacio"]),
        *("```yaml\nvisibility: private\n```", "https://a.example/#private", "Privado: 1.200 €"),
    ],
)
def test_a_word_that_is_no_label_hides_nothing(vault_of, text):
    assert listed(vault_of({"Secreto.md": text})) == ["Secreto.md"]


def test_a_folder_whose_whole_name_is_a_label_is_hidden_with_its_attachments(vault_of):
    folders = [
        "Privado",
        "a/Private",
        "_private",
        "🔒 Secretos",
        "99 Confidencial",
        "Privado - copia",
    ]
    notes = empty(
        *(f"{folder}/a.md" for folder in folders), "Derecho privado/a.md", "Privado/f.txt"
    )
    vault = vault_of(notes | {"b.md": "![[f.txt]]", "Privado/ansi.md": "á".encode("cp1252")})
    assert listed(vault) == ["Derecho privado/a.md", "b.md"]
    assert vault.summary().omitidas == []
    assert "no existe" in outcome(vault.attachment, "f.txt")


def test_a_link_inside_a_hidden_folder_is_not_named(vault_of, tmp_path):
    vault = vault_of(empty("Privado/a.md", "b.md"))
    symlink_or_skip(tmp_path / "Privado/enlace.md", tmp_path / "b.md")
    assert vault.summary().omitidas == []


def test_what_logseq_hides_is_hidden(vault_of, write):
    vault = vault_of(empty("pages/a.md", "pages/b.md", "archivo/c.md"))
    assert len(listed(vault)) == 3
    write({"logseq/config.edn": '{;; :hidden ["/pages/a.md"]\n :hidden ["/archivo" "pages/b.md"]}'})
    assert listed(vault) == ["pages/a.md"]


IGNORE_NAMES = ".notasignore.txt notasignore notasignore.md .Notasignore .notesignore .mcpignore"


@both_detectors
@pytest.mark.parametrize("name", [*IGNORE_NAMES.split(), "x/notasignore.txt", ".notasingore"])
def test_a_misnamed_ignore_file_is_obeyed_and_not_served(vault_of, write, name, watch):
    vault = vault_of({"x/Diario/a.md": "", "b.md": f"![[{name}]]"}, watch=watch)
    assert len(listed(vault)) == 2
    write({name: "Diario/"})
    assert "no existe" in outcome(vault.read, "x/Diario/a.md")
    assert listed(vault) == ["b.md"]
    assert isinstance(outcome(vault.attachment, name), str)


def test_an_ignore_file_that_is_not_plain_text_stops_the_serving(vault_of):
    assert "texto sin formato" in outcome(vault_of, {"a.md": "", ".notasignore.rtf": "a.md"})


@pytest.mark.parametrize(
    ("line", "hidden"),
    [
        ("Contraseñas", ["Contraseñas.md"]),
        ("Terapia/ # lo mío", ["Terapia/a.md"]),
        ("- Cartas/", ["Cartas/a.md"]),
        ("Nóminas/, Deudas/", ["Nóminas/a.md", "Deudas/a.md"]),
        ("[[Contraseñas]]; «Cartas»", ["Contraseñas.md", "Cartas/a.md"]),
        ("Uno, dos.md", ["Uno, dos.md"]),
        ("Trabajo/Pagas", ["pages/Trabajo___Pagas.md", "pages/Trabajo___Pagas___2026.md"]),
    ],
)
def test_a_line_hides_what_it_names_under_any_likely_reading(vault_of, write, line, hidden):
    names = ["Contraseñas.md", "Uno, dos.md", "pages/Trabajo.md", "pages/Trabajo___Pagas.md"]
    names += [f"{folder}/a.md" for folder in ("Terapia", "Cartas", "Nóminas", "Deudas")]
    names += ["pages/Trabajo___Pagas___2026.md"]
    vault = vault_of(empty(*names), exclude=[line])
    public = sorted(set(names) - set(hidden))
    assert listed(vault) == public
    write({".notasignore": line})
    assert listed(Vault(vault.root)) == public


@both_detectors
@pytest.mark.parametrize(
    ("line", "before", "after"),
    [
        ("Diario/", "Diario", "Diario 2026"),
        ("/Diario", "Diario", "Archivo/Diario"),
        ("Claves.md", "Claves.md", "Mis claves.md"),
    ],
)
def test_a_rename_fails_safe(vault_of, tmp_path, line, before, after, watch):
    notes = empty("Diario/a.md", "Claves.md", "Archivo/Dinero.md", "Diario de a bordo.md")
    vault = vault_of(notes | {".notasignore": line}, watch=watch)
    public = listed(vault)
    assert len(public) == 3
    (tmp_path / before).rename(tmp_path / after)
    if line == "/Diario":  # Sin la barra final, también puede nombrar una nota.
        public.remove("Diario de a bordo.md")
    assert listed(vault) == listed(Vault(tmp_path)) == public


def test_a_typo_fails_safe_and_a_pattern_that_matches_hides_nothing_else(vault_of, write):
    notes = empty("Diario/a.md", "Dario/a.md", "Mario/a.md") | {"t.md": "#terapia", "u.md": "#sal"}
    vault = vault_of(notes, exclude=["Dairio/", "#terapai"])
    assert listed(vault) == ["Mario/a.md", "u.md"]
    write({"Dairio/a.md": "", "z.md": "#terapai"})
    assert listed(vault) == listed(Vault(vault.root, ["Dairio/", "#terapai"])) == sorted(notes)


def test_a_star_inside_a_folder_survives_any_rename(vault_of, tmp_path):
    vault = vault_of({"Diario/.notasignore": "*", "Diario/x/a.md": "", "b.md": ""})
    assert listed(vault) == ["b.md"]
    (tmp_path / "Diario").rename(tmp_path / "Otra cosa")
    assert listed(vault) == ["b.md"]


@both_detectors
@pytest.mark.parametrize("hide", [{"Banco.md": MARK + BANK}, {".notasignore": "Banco.md"}])
def test_copies_are_hidden_by_name_or_by_text(vault_of, write, hide, watch):
    copies = empty("Banco 2.md", "Banco (1).md", "Banco - copia (2).md", "Copia de Banco.md")
    copies["Banco-MacBook Air de Ana.md"] = BANK + "Una línea más."
    copies["Banco-portatil-safeBackup-0001.md"] = BANK
    others = {"Banco de pruebas.md": "Aquí se prueban los motores.", "Resumen.md": "Banco 2"}
    vault = vault_of({"Banco.md": BANK} | copies | others, watch=watch)
    assert len(listed(vault)) == 9
    write(hide)
    assert "no existe" in outcome(vault.read, "Banco-MacBook Air de Ana.md")
    assert listed(vault) == listed(Vault(vault.root)) == sorted(others)


def test_a_day_is_no_copy_of_its_month(vault_of):
    notes = {"2026-03.md": f"{MARK}## Tareas\n{BANK}", "2026-03-01.md": "## Tareas\nRegar."}
    assert listed(vault_of(notes)) == ["2026-03-01.md"]


def test_a_copy_of_a_hidden_folder_is_hidden(vault_of):
    notes = empty("Diario 2/b.md", "Copia de Diario/c.md", "Diario de campo/a.md")
    notes |= {"Diario/a.md": BANK, "Diario-portatil/a.md": BANK}
    assert listed(vault_of(notes, exclude=["Diario/"])) == ["Diario de campo/a.md"]


def test_the_way_back_undoes_guesses_and_nothing_that_the_owner_wrote(vault_of):
    public = front("privado: no")
    guessed = {"Derecho/Privado/a.md": "", "b.md": "#secreto", "Privado/c.md": public}
    guessed |= {"d.md": public + "#privado", "Marca 2.md": "privado:: no"}
    written = {"Marca.md": MARK, "e.md": public + "privado:: sí", "Diario/f.md": public}
    written |= {"g.md": public + "#terapia"}
    lines = "Diario/\n#terapia\n!Derecho/Privado/\n!b.md\n!Marca.md\n!Diario/f.md\n!g.md"
    vault = vault_of(guessed | written | {".notasignore": lines, "Privado/h.md": ""})
    assert listed(vault) == sorted(guessed)


def test_half_an_exception_shows_nothing(vault_of, write, monkeypatch):
    monkeypatch.setattr(ignorados, "STILL_SECONDS", 3600)
    vault = vault_of({"Derecho/Privado/a.md": "", "Derecho/b.md": "#privado", ".notasignore": "x"})
    write({".notasignore": "x\n!Derecho"})
    assert listed(vault) == []
    write({".notasignore": "x\n!Derecho/Privado\n"})
    assert listed(vault) == ["Derecho/Privado/a.md"]


def test_privadas_gives_each_note_its_reason_and_a_way_back_that_works(tmp_path, write):
    guessed = {"Claves 2.md": "", "Diario (1)/a.md": "", "e.md": "#privado", "x/Privado/b.md": ""}
    guessed |= {"f [1].md": front("confidencial: sí"), "Cartas 2026/a.md": ""}
    write(guessed | {"Claves.md": MARK, "Diario/a.md": "", "Diario/b/c.md": "", "pública.md": ""})
    write({".notasignore": "Diario\nCartas/\n"})
    output = run_cli("privadas", tmp_path).stdout
    assert output.startswith("Notas ocultas: 9\n")
    assert output.endswith("Patrones que no encuentran nada: 1\n  Cartas/\n")
    assert "  Diario/b/c.md: Encaja con el patrón «Diario».\n    Para mostrarla, quita" in output
    assert "  e.md: Tiene la etiqueta #privado.\n" in output
    assert "parecen privadas: 6" in run_cli("config", "cursor", "boveda", tmp_path).stderr
    assert "Usa la bóveda" in run_cli("config", "cursor", "notas", tmp_path).stderr
    write({".notasignore": "Diario\nCartas/\n" + "\n".join(re.findall(r"línea (!.*)", output))})
    assert listed(Vault(tmp_path)) == sorted([*guessed, "pública.md"])


def test_the_start_says_how_many_are_hidden_but_not_which(vault_of, caplog):
    notes = {"Claves.md": "#privado", "Diario/a.md": "", "Diario/b.md": "", "c.md": ""}
    vault_of(notes, exclude=["Diario"]).load()
    [message] = caplog.messages
    assert message.startswith("Notas ocultas: 3.") and "Claves" not in message
