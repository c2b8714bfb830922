"""Un texto añadido queda donde lo habría puesto quien escribe la nota, o no se añade."""

import pytest
from apoyo.bandeja import editor_of, files
from apoyo.comun import outcome

LOGSEQ = {"logseq/config.edn": "{}"}
KANBAN = '%% kanban:settings\n```\n{"a":1}\n```\n%%'
TABLE = "| a |\n| --- |\n| 1 |\n"
ANYWHERE = [
    # La nota, con «§» donde debe caer lo nuevo; la sección; el texto; y lo que se escribe.
    ("## T\n- [ ] Regar\n§\n---\n## N\n", "T", "- [ ] Podar", "- [ ] Podar\n"),
    ("## T\n- a\n§---\n## N\n", "T", "Hola", "\nHola\n\n"),
    ("## T\n§***\n", "T", "Hola", "\nHola\n\n"),
    ("## T\nUno\n§\n<!-- fin -->\n", "T", "Dos", "\nDos\n"),
    (f"## A\n\n## B\n\n- [ ] a\n§\n\n{KANBAN}", "B", "- [ ] b", "- [ ] b\n"),
    (f"## B\n\n- [ ] a\n§\n{KANBAN}", "", "- [ ] b", "- [ ] b\n"),
    (f"{TABLE}§^gastos\n", "", "| 2 |", "| 2 |\n"),
    (f"{TABLE}§\n^gastos\n\nTotal.\n", "", "| 2 |", "| 2 |\n"),
    (f"{TABLE}\n^gastos\n§", "", "Hola", "\nHola\n"),
    ("## T\n- [ ] a\n§\n### Hechas\n- [x] b\n", "T", "- [ ] c", "- [ ] c\n"),
    ("## T\n- a\n### X\n- b\n§## N\n", "T", "### Y\n- c", "\n### Y\n- c\n"),
    ("> [!todo]\n> - [ ] Pan\n§", "", "> - [ ] Sal", "> - [ ] Sal\n"),
    ("> [!todo]\n> - [ ] Pan\n§", "", "> [!note]\n> b", "\n> [!note]\n> b\n"),
    ("> [!note]\n> ## T\n> - a\n§\nFuera.\n", "T", "- b", "> - b\n"),
    ("> [!note]\n> ## T\n> a\n§> ## N\n", "T", "b\n\nc", ">\n> b\n>\n> c\n"),
    ("- a\n§", "", TABLE, f"\n{TABLE}"),
    (f"{TABLE}§", "", TABLE, f"\n{TABLE}"),
    ("## Tareas\n- a\n§", "Tareas", "## tareas\n\n- b", "- b\n"),
    ('## <span class="x">Hoy</span>\n- a\n§', "Hoy", "- b", "- b\n"),
    ("Hoy\n---\n§\nOtro\n---\n", "Hoy", "b", "\nb\n"),
    ("- M\n\t- ## A\n\t\t- uno\n§\t- ## B\n\t\t- cajas\n", "A", "- dos", "\t\t- dos\n"),
    ("- M\n  - ## A\n§- Otro\n  - cajas\n", "A", "dos", "    - dos\n"),
    ("- ## A\n- uno\n§- ## B\n", "A", "- dos", "- dos\n"),
]
IN_LOGSEQ = [
    ("- a\n\t- b\n§", "", "Hola\nmás\n\nOtro", "- Hola\n  más\n- Otro\n"),
    ("- a\n\t- b\n§", "", "- uno\n  - dos\n    sigue", "- uno\n\t- dos\n\t  sigue\n"),
    ("## A\n\t- uno\n§", "A", "```\n- x\n\ny\n```", "\t- ```\n\t  - x\n\t  \n\t  y\n\t  ```\n"),
]


@pytest.mark.parametrize(
    ("settings", "note", "section", "text", "written"),
    [({}, *case) for case in ANYWHERE] + [(LOGSEQ, *case) for case in IN_LOGSEQ],
    ids=range(len(ANYWHERE + IN_LOGSEQ)),
)
def test_text_lands_where_the_writing_ends(tmp_path, write, settings, note, section, text, written):
    write(settings | {"n.md": note.replace("§", "")})
    editor_of(tmp_path).append("n", text, section).apply()
    assert files(tmp_path)["n.md"].decode() == note.replace("§", written)


@pytest.mark.parametrize(
    ("note", "section", "text", "words"),
    [
        ("---\nk: v\n\n# A\n", "A", "b", "dejan abierto"),
        ("## T\n- a\n", "T", "b\n## Otra\nc", "cerraría esa sección"),
        ("## T\n#### Sub\n- [ ] a\n", "T", "b\n### Otra", "«#### Sub», quedaría en otra sección"),
        ("- ## A\n\t- uno\n\t\t- ### B\n", "A", "- dos", "depender de otro bloque"),
        ("k:: 1\n", "", "  sigue ```\n```", "dejan abierto"),
        ("## T\n", "T", "## T", "ya tiene ese encabezado"),
    ],
    ids=range(6),
)
def test_what_would_change_the_meaning_is_refused(tmp_path, write, note, section, text, words):
    write({"n.md": note})
    assert words in outcome(editor_of(tmp_path).append, "n", text, section)
