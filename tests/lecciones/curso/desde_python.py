"""El ejemplo de la referencia."""

from pathlib import Path

from lecciones.boveda.nucleo import Vault

vault = Vault(Path("lecciones/boveda/ejemplo"))
for hit in vault.search("tomates", folder="Huerto", limit=1).resultados:
    print(hit.nombre)
