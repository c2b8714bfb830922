"""Equivale a `python -m lecciones`, pero sirve desde cualquier carpeta sin instalar el curso.

La ruta de este archivo queda escrita en los ajustes de tu cliente. La variable PYTHONPATH haría
lo mismo, pero Gemini CLI se niega a arrancar un servidor que la lleve.
"""

import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
    runpy.run_module("lecciones", run_name="__main__")
