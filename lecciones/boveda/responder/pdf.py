"""Saca el texto de una página de un PDF. Recibe la página como argumento, y el archivo por stdin.

Es un programa aparte porque un PDF dañado puede no acabar nunca, y un proceso sí se puede parar.
"""

import io
import json
import logging
import sys

from lecciones.comun.instalacion import how_to_install

MAX_MEMORY = 1024**3


def extract(data: bytes, number: int) -> dict[str, object]:
    try:
        import pypdf
    except ImportError:
        return {"error": f"Para leer un PDF falta el extra pdf. {how_to_install('pdf')}"}
    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):
            return {"error": "El PDF tiene contraseña."}
        count = len(reader.pages)
        if not count:
            return {"error": "El PDF no tiene ninguna página."}
        if not 1 <= number <= count:
            return {"error": f"pagina debe estar entre 1 y {count}, que son las que tiene el PDF."}
        text = reader.pages[number - 1].extract_text()
    except MemoryError:
        return {"error": "El PDF necesita demasiada memoria."}
    except Exception:  # Según dónde esté el daño, pypdf lanza casi cualquier cosa.
        return {"error": "El PDF está dañado, o no es un PDF."}
    return {"pages": count, "text": text.encode("utf-8", errors="replace").decode("utf-8")}


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        if hard == resource.RLIM_INFINITY or hard > MAX_MEMORY:
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, hard))
    logging.disable()
    print(json.dumps(extract(sys.stdin.buffer.read(), int(sys.argv[1]))))
