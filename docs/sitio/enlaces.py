"""Hace que cada enlace de una página se abra dentro del sitio, también los que llevan al código."""

import posixpath
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote, unquote

from apoyo.comun import REPO
from apoyo.paginas import BLOCK, PAGES
from bloques import whole_file

# Un enlace con el título "descarga ARCHIVO" lleva, en el repositorio, a la explicación de cómo
# conseguir ese archivo. En el sitio, lo descarga.
LINK = r'\]\((?!https?:)(?P<address>[^) ]+)(?: "descarga (?P<download>[\w.-]+)")?\)'
CODE_OR_LINK = re.compile(f"{BLOCK.pattern}|(?P<span>`[^`\n]*`)|{LINK}", BLOCK.flags)
READMES = {"README.md": "repositorio.md", "README.en.md": "english.md"}
CODE_HEADER = "---\ncodigo: true\nhide: [toc]\n---\n\n"


def site_path(name: str) -> str:
    """Dónde queda en el sitio una página, o una imagen, del repositorio."""
    return READMES.get(name) or name.removeprefix("docs/")


def _relative(target: str, page: str) -> str:
    return quote(posixpath.relpath(target, posixpath.dirname(page) or "."))


class Links:
    """Reescribe los enlaces, y deja en `folder` aquello a lo que llevan."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=REPO, encoding="utf-8")
        # Solo se publica lo que está en git, y no lo que alguien haya dejado en su copia.
        self.tracked = listing.split("\0")

    def write(self, path: str, text: str) -> None:
        """Guarda una página del sitio."""
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text, encoding="utf-8")

    def rewrite(self, name: str, text: str) -> str:
        """El texto de la página `name`, con sus enlaces ya dirigidos al sitio."""
        return CODE_OR_LINK.sub(lambda found: self._rewrite_one(name, found), text)

    def _rewrite_one(self, name: str, found: re.Match[str]) -> str:
        if found["span"]:
            # En una tabla, GitHub pide escapar la barra también dentro del código. Zensical, no.
            line = found.string[: found.start()].rpartition("\n")[2]
            return found[0].replace("\\|", "|") if line.startswith("|") else found[0]
        if not found["address"]:
            return found[0]
        page = site_path(name)
        if file := found["download"]:
            return f']({_relative(file, page)}){{ .md-button download="{file}" }}'
        path, mark, anchor = found["address"].partition("#")
        if not path:
            return found[0]
        target = posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(path)))
        return f"]({_relative(self._publish(target), page)}{mark}{anchor})"

    def _publish(self, target: str) -> str:
        """Pone en el sitio ese archivo o esa carpeta del repositorio, y dice dónde."""
        if target in PAGES:
            return site_path(target)
        if target.endswith(".png"):
            shutil.copy(REPO / target, self.folder / site_path(target))
            return site_path(target)
        # Zensical se salta los nombres que empiezan por un punto, como .ci.
        page = "codigo/" + re.sub(r"(^|/)\.", r"\1punto-", target) + ".md"
        if target in self.tracked:
            body = whole_file(target, (REPO / target).read_text(encoding="utf-8"))
        else:
            body = self._folder_listing(target, page)
        self.write(page, f"{CODE_HEADER}# `{posixpath.basename(target)}`\n\n{body}\n")
        return page

    def _folder_listing(self, target: str, page: str) -> str:
        inside = [name for name in self.tracked if name.startswith(f"{target}/")]
        if not inside:
            sys.exit(f"Una página enlaza {target}, que no está en el repositorio.")
        lines = [f"Los archivos de `{target}/`:\n"]
        for name in inside:
            address = _relative(self._publish(name), page)
            lines.append(f"- [`{posixpath.relpath(name, target)}`]({address})")
        return "\n".join(lines)
