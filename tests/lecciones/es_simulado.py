"""Hace de es.exe y de Everything, según el código de ES 1.1.0 y la sintaxis de Everything.

Lee de escenario.json, en su misma carpeta, el índice y los fallos que debe simular, y apunta
en recibido.json lo que entendió. Como es.exe, no usa argv: parte él mismo la línea de órdenes.
"""

import ctypes
import json
import re
import sys
import time
import unicodedata
from fnmatch import fnmatchcase
from pathlib import Path

# Las comillas agrupan y se conservan. La barra invertida no escapa nada.
WORD = re.compile(r'[ \t]*((?:"[^"]*"?|[^ \t"])+)')
TERM = re.compile(r'[<>|!]|(?:"[^"]*"?|[^ "<>|])+')
WITH_VALUE = {"cp", "max-results", "offset", "timeout", "export-csv"}
MATCHING = {"case", "diacritics", "whole-word", "p"}
FLAGS = {"txt", "header", "no-header", "exit", *MATCHING, *(f"no-{name}" for name in MATCHING)}


def parse(line, known):
    """Devuelve las opciones y la consulta de una línea sin el nombre del programa."""
    options, search = {}, []
    while found := WORD.match(line):
        word, line = found[1], line[found.end() :]
        name = word[1:] if word[0] in "-/" else None
        if name not in known:
            if word.startswith("-") and word.strip("-"):
                sys.exit(6)
            search.append(word)
        elif name == "search*":
            search.append(line.lstrip())
            break
        elif name in WITH_VALUE:
            found = WORD.match(line) or sys.exit(4)
            options[name], line = found[1].replace('"', ""), line[found.end() :]
        else:
            options[name.removeprefix("no-")] = not name.startswith("no-")
    return options, " ".join(search)


def matches(terms, path, options):
    """Consume `terms`: el espacio es Y, «|» es O y liga más, «!» niega y «< >» agrupa."""

    def one():
        term = terms.pop(0)
        if term == "!":
            return not one()
        return matches(terms, path, options) if term == "<" else term_matches(term, path, options)

    result = True
    while terms and terms[0] != ">":
        alternatives = [one()]
        while terms[:1] == ["|"]:
            terms.pop(0)
            alternatives.append(one())
        result &= any(alternatives)
    del terms[:1]
    return result


def term_matches(term, path, options):
    if term == "file:":
        return not path.endswith("\\")  # En el índice, las carpetas acaban en barra.
    text = term.replace('"', "")
    name = path if "\\" in text or options.get("p") else path.rstrip("\\").rpartition("\\")[2]
    if not options.get("case"):
        text, name = text.lower(), name.lower()
    if not options.get("diacritics"):
        text, name = (
            re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", s)) for s in (text, name)
        )
    if "*" in text or "?" in text:
        return fnmatchcase(name, text)
    return text in (re.findall(r"\w+", name) if options.get("whole-word") else name)


def raw_arguments():
    if sys.platform != "win32":
        return sys.argv[1]  # Aquí no hay línea de órdenes: la prueba la entrega entera.
    ctypes.windll.kernel32.GetCommandLineW.restype = ctypes.c_wchar_p
    line = ctypes.windll.kernel32.GetCommandLineW()
    # El lanzador deja la línea como estaba y le pone delante el intérprete.
    for _ in range(len(sys.orig_argv) - len(sys.argv)):
        line = line[WORD.match(line).end() :]
    return line


def main():
    folder = Path(sys.argv[0]).parent
    scene = json.loads((folder / "escenario.json").read_bytes())
    line = raw_arguments()
    known = FLAGS | WITH_VALUE | (set() if scene.get("old") else {"search*"})
    given, search = parse(line[WORD.match(line).end() :], known)
    received = {"options": given, "search": search}
    (folder / "recibido.json").write_text(json.dumps(received), encoding="utf-8")
    time.sleep(scene.get("sleep", 0))
    if "exit_code" in scene:
        sys.exit(scene["exit_code"])
    options = scene.get("ini", {}) | given
    paths = [path for path in scene["index"] if matches(TERM.findall(search), path, options)]
    paths = paths[int(options.get("offset", 0)) :][: int(options.get("max-results", len(paths)))]
    lines = [path if options.get("txt") else f"  1 KB {path}" for path in paths]
    output = "".join(f"{line}\r\n" for line in ["Filename"] * options.get("header", 0) + lines)
    sys.stdout.buffer.write(output.encode(f"cp{options.get('cp', 850)}", "replace"))


if __name__ == "__main__":
    main()
