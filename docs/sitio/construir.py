"""Construye el sitio web con las mismas páginas que se leen en el repositorio. Lo llama .ci/sitio.

Prepara una copia de las páginas en una carpeta temporal, Zensical la convierte en HTML y Pagefind
le añade un buscador al que le dan igual las tildes.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from apoyo.comun import REPO
from apoyo.paginas import PAGES
from bloques import dress_blocks
from enlaces import Links, site_path
from recorrido import files_so_far

HERE = Path(__file__).resolve().parent
NOT_IN_MENU = {"README.en.md"}


def run(*argv: str | Path) -> None:
    """Ejecuta un programa desde la raíz del repositorio. Si falla, se para todo."""
    subprocess.run(argv, cwd=REPO, check=True)


def check_menu(settings: str) -> None:
    """A una página que no está en el menú solo se llegaría por casualidad."""
    for name in PAGES.keys() - NOT_IN_MENU:
        if f'"{site_path(name)}"' not in settings:
            sys.exit(f"Falta {name} en el menú. Añádela a nav, en docs/sitio/zensical.toml.")


def write_pages(folder: Path) -> None:
    """Escribe las páginas del curso, y una más por cada archivo de código que enlazan."""
    links = Links(folder)
    states = files_so_far()
    for name, text in PAGES.items():
        text = links.rewrite(name, text)
        text = dress_blocks(text, states.get(name, []))
        # GitHub interpreta el Markdown que hay dentro de <details>. A Zensical hay que pedírselo.
        text = re.sub(r"(?m)^<details>", '<details markdown="1">', text)
        links.write(site_path(name), text)


def write_downloads(folder: Path) -> None:
    """Los dos archivos que se descargan: el paquete para un asistente y el curso entero."""
    run(sys.executable, "-m", "lecciones", "paquete", folder / "mcp-notas.mcpb")
    run("git", "archive", "--prefix=mcp-notas/", "-o", folder / "mcp-notas.zip", "HEAD")


def build(destination: Path, mermaid: Path) -> None:
    """Deja el sitio en `destination`. `mermaid` es el script que dibuja los diagramas."""
    settings = HERE / "zensical.toml"
    check_menu(settings.read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        pages = work / "docs"
        shutil.copy(settings, work)
        shutil.copytree(HERE / "plantillas", work / "plantillas")
        shutil.copytree(HERE / "recursos", pages / "recursos")
        shutil.copy(mermaid, pages / "recursos")
        write_pages(pages)
        write_downloads(pages)
        # Con --strict, un enlace o un ancla que no existen son un error.
        run(sys.executable, "-m", "zensical", "build", "--strict", "-f", work / settings.name)
        skipped = ".hasta-aqui, .headerlink, .filename, .tabbed-labels, .mermaid"
        site = work / "site"
        run(
            sys.executable,
            "-m",
            "pagefind",
            "--quiet",
            "--site",
            site,
            "--exclude-selectors",
            skipped,
        )
        shutil.copytree(site, destination, dirs_exist_ok=True)


if __name__ == "__main__":
    build(Path(sys.argv[1]), Path(sys.argv[2]))
