"""Los pasos de las notas y del núcleo. El docstring de cada uno es la línea que se muestra.

Cada `saying` es un texto que también buscan las pruebas de la lección: así no se contradicen.
"""

import io
import logging
import os
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path
from unittest import mock

from lecciones.ordenes.comprobar.charla import defined
from lecciones.ordenes.comprobar.trabajo import INDENTATION, Failure, Step, Work, attempt, expect

LIMITS = {"MAX_BYTES": 64 * 1024, "MAX_FILES": 100, "MAX_RESULTS": 10}
WINDOWS_TEXT = "\ufeffaño\r\ndos\rtres\n".encode()
CLEAN = "Decodifica con utf-8-sig y cambia \\r\\n y \\r por \\n."
EXACT_FIT = "Una nota que mide justo el límite aún cabe: compara con >, no con >=."
TOO_LARGE = "Falta el límite de tamaño: rechaza lo que pase de MAX_BYTES, y solo eso."
MISSING = "Convierte FileNotFoundError en NotesError."


def names(work: Work) -> None:
    """Paso 3: notas_core.py se importa y tiene sus límites"""
    core = work.module("notas_core")
    for name, value in LIMITS.items():
        expect(name, getattr(core, name, None), value, f"Define {name} al principio del archivo.")
    if not issubclass(core.NotesError, ValueError):
        raise Failure("un ValueError", "otra clase", "Escribe class NotesError(ValueError).")


def careful_read(work: Work) -> None:
    """Paso 5: read_bytes lee un byte más que el límite"""
    read_bytes = defined(work.module("notas_core"), "read_bytes")
    root = work.notes({"a.md": b"0123456789"})
    hint = "Lee hasta max_bytes + 1 bytes: el byte de más delata que el archivo no cabe."
    for limit, wanted in ((7, b"01234567"), (10, b"0123456789"), (99, b"0123456789")):
        found = attempt(read_bytes, root / "a.md", limit)
        expect(f"de un archivo de 10 bytes, con max_bytes={limit}", found, wanted, hint)
    work.refusal(MISSING, read_bytes, str(root / "falta.md"), 7, saying="no existe")


def clean_text(work: Work) -> None:
    """Paso 5: to_text da el texto limpio, o un error"""
    to_text = defined(work.module("notas_core"), "to_text")
    expect("el texto", attempt(to_text, WINDOWS_TEXT, 99), "año\ndos\ntres\n", CLEAN)
    expect("con max_bytes=4", attempt(to_text, b"hola", 4), "hola", EXACT_FIT)
    work.refusal(TOO_LARGE, to_text, b"hola", 3, saying="demasiado grande")


def notes(work: Work) -> None:
    """Paso 6: están las dos notas"""
    for name, has_word in (("notas/python.md", False), ("notas/seguridad.md", True)):
        text = work.require(name).read_text(encoding="utf-8", errors="replace")
        if "\0" in text or "\N{REPLACEMENT CHARACTER}" in text:
            raise Failure(f"{name} en UTF-8", "otra codificación", "Guárdala como UTF-8.")
        hint = "La demo busca «permisos»: esa palabra debe estar solo en seguridad.md."
        expect(f"que {name} diga «permisos»", "permisos" in text.lower(), has_word, hint)


def listing(work: Work) -> None:
    """Paso 6: listar_notas da solo las notas, en orden"""
    new_store = defined(work.module("notas_core"), "NotesStore")
    files = ["b.md", "c-1_X.md", "a.md", "foto.png", "sub/d.md", "carpeta.md/e.md", "reunión.md"]
    store = work.store(dict.fromkeys(files, b"hola"))
    for method in ("listar_notas", "leer_nota", "buscar_notas"):
        if not hasattr(store, method):
            raise Failure(f"el método NotesStore.{method}", "no existe", INDENTATION)
    if not isinstance(getattr(store, "root", None), Path):
        raise Failure("un Path en store.root", "otra cosa", "Escribe self.root = Path(root).")
    hint = "Deja solo los archivos normales que cumplen NAME_PATTERN, y ordénalos tras el bucle."
    expect("la lista", store.listar_notas(), ["a.md", "b.md", "c-1_X.md"], hint)

    hundred = [f"{number:02}.md" for number in range(100)]
    hint = "Falla solo cuando haya más de MAX_FILES notas."
    found = attempt(work.store(dict.fromkeys(hundred, b"")).listar_notas)
    if found != hundred:
        raise Failure("una lista de 100 notas", repr(found), hint)
    crowded = work.store(dict.fromkeys([*hundred, "otra.md"], b""))
    work.refusal(hint, crowded.listar_notas, saying="más de 100")

    def listar_notas_sin_carpeta() -> object:
        return new_store(work.scratch / "falta").listar_notas()

    work.refusal("Una carpeta que no existe es un error.", listar_notas_sin_carpeta)


def reading(work: Work) -> None:
    """Paso 6: leer_nota da el texto limpio"""
    store = work.store({"a.md": WINDOWS_TEXT})
    expect("el texto", attempt(store.leer_nota, "a.md"), "año\ndos\ntres\n", CLEAN)


def bad_names(work: Work) -> None:
    """Paso 6: ningún nombre sale de la carpeta"""
    store = work.store({"a.md": b"", "a.txt": b"", "sub/b.md": b"", "x" * 61 + ".md": b""})
    refused = partial(work.refusal, saying="Nombre no válido")
    hint = "Con ../ se sale de la carpeta. Valida el nombre con NAME_PATTERN antes de abrir nada."
    for name in ("../secreto.md", str(store.root) + "/../secreto.md", "sub/b.md"):
        refused(hint, store.leer_nota, name)
    hint = "Admite solo un str de 1 a 60 letras ASCII, cifras, _ o -, y .md al final."
    for other in ("..\\secreto.md", "a b.md", "a.txt", "x" * 61 + ".md", "", None):
        refused(hint, store.leer_nota, other)
    if os.name == "posix":  # Windows no deja crear este nombre.
        hint = "El $ de una expresión regular admite un salto de línea. Usa \\Z o fullmatch."
        refused(hint, work.store({"a.md\n": b""}).leer_nota, "a.md\n")


def links(work: Work) -> str | None:
    """Paso 6: no se sigue ningún enlace"""
    root = work.notes({"a.md": b""})
    try:
        os.symlink(root.parent / "secreto.md", root / "enlace.md")
        os.symlink(root, root.parent / "atajo", target_is_directory=True)
        os.readlink(root / "enlace.md")
    except OSError:
        return "este sistema no deja crear enlaces"
    new_store = work.module("notas_core").NotesStore
    hint = "Un enlace puede apuntar fuera. Míralo con os.lstat o con follow_symlinks=False."
    work.refusal(hint, new_store(root).leer_nota, "enlace.md", saying="archivo normal")
    expect("la lista", new_store(root).listar_notas(), ["a.md"], hint)

    def listar_notas_de_un_enlace() -> object:
        return new_store(root.parent / "atajo").listar_notas()

    work.refusal("La propia carpeta tampoco puede ser un enlace.", listar_notas_de_un_enlace)
    return None


def errors(work: Work) -> None:
    """Paso 6: cada fallo tiene su mensaje, sin rutas"""
    size = LIMITS["MAX_BYTES"]
    files = {"justa.md": b"x" * size, "grande.md": b"x" * (size + 1), "carpeta.md/a": b""}
    store = work.store(files | {"latin.md": "año".encode("cp1252"), "ceros.md": b"a\0b\0"})
    if (found := attempt(store.leer_nota, "justa.md")) != "x" * size:
        raise Failure(f"los {size} bytes de justa.md", repr(found), EXACT_FIT)
    for name, saying, hint in [
        ("grande.md", "demasiado grande", TOO_LARGE),
        ("falta.md", "no existe", MISSING),
        ("carpeta.md", "archivo normal", "Lee solo archivos normales: usa stat.S_ISREG."),
        ("latin.md", "UTF-8", "Convierte UnicodeDecodeError en NotesError, sin sustituir nada."),
        ("ceros.md", "UTF-8", "Un byte cero delata a UTF-16: recházalo."),
    ]:
        text = work.refusal(hint, store.leer_nota, name, saying=saying)
        if work.scratch.name in text:
            raise Failure("un mensaje sin rutas", text, "El texto de un OSError lleva la ruta.")


def search(work: Work) -> None:
    """Paso 6: buscar_notas es literal y tiene límites"""
    texts = {"a.md": "Straße, cancio\u0301n", "b.md": "a.*b", "d.md": "Un camión"}
    store = work.store({name: text.encode() for name, text in texts.items()} | {"c.md": b"\xff"})
    for query, wanted, hint in [
        (" STRASSE ", ["a.md"], "Recorta con strip, usa casefold y salta las notas ilegibles."),
        ("canción", ["a.md"], "Iguala las tildes con unicodedata.normalize."),
        ("CAMIO\u0301N", ["d.md"], "Normaliza con unicodedata también la consulta."),
        (".*", ["b.md"], "Busca con «in», no con una expresión regular."),
    ]:
        expect(f"buscar_notas({query!r})", attempt(store.buscar_notas, query), wanted, hint)
    for bad in (" a ", "x" * 81, "hola\n", "ho\x7fla", None):
        hint = "Exige un str sin caracteres de control y, ya recortado, de 2 a 80 caracteres."
        work.refusal(hint, store.buscar_notas, bad, saying="La consulta")
    many = [f"{number:02}.md" for number in range(12)]
    found = work.store(dict.fromkeys(many, b"hola")).buscar_notas("hola")
    expect("los resultados", found, many[:10], "Devuelve los MAX_RESULTS primeros, en orden.")


def warnings(work: Work) -> None:
    """Paso 6: lo que se omite se avisa una vez, por stderr"""
    store = work.store({"reunión.md": b"", "ilegible.md": b"\xff"})
    # Con este manejador, logging deja de escribir en stderr, igual que dentro de pytest.
    quiet_log = mock.patch.object(logging.root, "handlers", [logging.NullHandler()])
    with quiet_log, redirect_stderr(io.StringIO()) as stderr:
        store.buscar_notas("hola")
        store.buscar_notas("hola")
    hint = "Avisa con print(..., file=sys.stderr): stdout es el canal del protocolo."
    expect("en stdout", work.printed("stdout"), "", hint)
    printed = stderr.getvalue()
    if not printed:
        hint = "Avisa de cada nota que omites con print(..., file=sys.stderr), no con logging."
        raise Failure("dos avisos", "ninguno", hint)
    for name, hint in {
        "reunión.md": "Al listar, avisa también de cada .md cuyo nombre no cumple NAME_PATTERN.",
        "ilegible.md": "Al buscar, avisa también de cada nota que no se puede leer.",
    }.items():
        if name not in printed:
            raise Failure(f"un aviso que nombre {name}", printed, hint)
        hint = "Apunta en un conjunto los nombres de los que ya avisaste, y no los repitas."
        expect(f"avisos de {name} tras dos búsquedas", printed.count(name), 1, hint)
    if "'ilegible.md'" not in printed:
        hint = "Escribe el nombre con {name!r}: las pruebas lo buscan entre comillas simples."
        raise Failure("un aviso que nombre 'ilegible.md'", printed, hint)


STEPS: list[Step] = [
    *(names, careful_read, clean_text),
    *(notes, listing, reading, bad_names, links, errors, search, warnings),
]
