"""cambiar_propiedad sustituye un solo valor, y lo muestra antes."""

import pytest
from apoyo.bandeja import editor_of, files
from apoyo.comun import outcome

from lecciones.boveda.nucleo import Vault


def set_value(root, key, value):
    return editor_of(root).set_value("n", key, value, None, "")


@pytest.mark.parametrize(
    ("old", "key", "before", "new"),
    [
        ("---\nEstado: pausado # ojo\nk: 1\n---\n", "estado", "pausado", "Estado: activo # ojo"),
        ('---\r\n"estado": "a # b"\r\n---\r\n', "estado", '"a # b"', '"estado": activo\r\n'),
        ("---\nestado:\nk: 1\n---\n", "estado", "", "estado: activo\nk: 1"),
        ("---\na:\n  estado: x\nestado: y\n---\n", "a.estado", "x", "  estado: activo\nestado: y"),
        ('+++\nestado = "x"\n+++\n', "estado", '"x"', 'estado = "activo"\n'),
        ('---\n{\n"estado": 1,\n"k": 2\n}\n---\n', "estado", "1", '"estado": "activo",\n'),
        ("# T\n**Situacio\u0301n**:: x ^id\n", "situacion", "x", "cio\u0301n**:: activo ^id\n"),
        ("Va [estado:: x] y [k:: 2].\n`estado:: y`", "estado", "x", "[estado:: activo] y [k:: 2]."),
    ],
    ids=range(8),
)
def test_a_value_changes_where_it_stands(tmp_path, write, old, key, before, new):
    write({"n.md": old})
    proposal = set_value(tmp_path, key, "activo")
    assert proposal.before == before and f"Antes: {before}" in proposal.question
    proposal.apply()
    stored = files(tmp_path)["n.md"].decode()
    assert new in stored and len(stored.split("\n")) == len(old.split("\n"))


@pytest.mark.parametrize(
    ("is_logseq", "old", "new"),
    [
        (False, "---\nk: 1\n---\nTexto", "---\nk: 1\nEstado: activo\n---\nTexto"),
        (False, "\ufeff# T\r\n", "\ufeff---\r\nEstado: activo\r\n---\r\n# T\r\n"),
        (False, "+++\n[a]\nk = 1\n+++\n", '+++\nEstado = "activo"\n[a]\nk = 1\n+++\n'),
        (True, "k:: 1\n\n- a", "k:: 1\nEstado:: activo\n\n- a"),
        (True, "- k:: 1\n- j:: 2", "- k:: 1\n  Estado:: activo\n- j:: 2"),
        (True, "- a", "Estado:: activo\n\n- a"),
    ],
    ids=range(6),
)
def test_a_new_key_is_spelt_as_in_the_other_notes(tmp_path, write, is_logseq, old, new):
    write(
        {"n.md": old, "otra.md": "Estado:: x"} | ({"logseq/config.edn": "{}"} if is_logseq else {})
    )
    set_value(tmp_path, "estado", "activo").apply()
    assert files(tmp_path)["n.md"].decode() == new


@pytest.mark.parametrize(
    ("value", "is_quoted"),
    [("a: b", True), ('"a" b', True), ("[[Ana]]", True), ("a #b", True), ("null", True)]
    + [("- a", True), ("-5", False), ("10:30", False), ('dijo "sí", y ya', False)],
)
def test_the_value_stays_text_and_is_quoted_only_where_it_must_be(
    tmp_path, write, value, is_quoted
):
    write({"n.md": "---\nk: x\n---\n"})
    set_value(tmp_path, "k", value).apply()
    assert Vault(tmp_path).listing(fields=["k"]).notas[0].campos == {"k": [value]}
    assert (files(tmp_path)["n.md"] == f"---\nk: {value}\n---\n".encode()) != is_quoted


@pytest.mark.parametrize(
    ("old", "key", "value", "words"),
    [
        *((f"---\nk:{rest}\n---\n", "k", "v", "es una lista") for rest in (" [a]", "\n- a")),
        *((f"---\nk:{rest}\n---\n", "k", "v", "varias líneas") for rest in (" |\n  a", " a\n  b")),
        ("---\nk:\n  a: 1\n---\n", "k", "v", "varias líneas"),
        ("k:: [[a]], [[b]]", "k", "v", "es una lista"),
        ("---\nk: a\nk: b\n---\n", "k", "v", "2 veces"),
        ("---\nk: a\n---\nk:: b", "k", "v", "2 veces"),
        ("---\nk: a\n", "k", "v", "dejan abierto"),
        ("k:: a", "k", "v\nprivado:: sí", "una sola línea"),
        ("k:: a", "k", "v [j:: 1]", "otra clave"),
        ("[k:: a] texto", "k", "v] más", "otra clave"),
        ("texto", "j: 1, k", "v", "Una clave nueva"),
        ("texto", "archivo.nombre", "v", "Una clave nueva"),
    ],
)
def test_anything_but_one_plain_value_is_refused(tmp_path, write, old, key, value, words):
    write({"n.md": old})
    assert words in outcome(set_value, tmp_path, key, value)
