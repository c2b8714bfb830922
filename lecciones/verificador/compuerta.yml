# Compuerta de ejemplo. Cópiala en .github/workflows/ del repositorio que proteges y marca
# «compuerta» como comprobación obligatoria de main. Si corre antes de la verificación, falla:
# relánzala cuando haya evidencia, o cuando una persona haya usado aprobar --aceptar.
# Es solo para repositorios privados. En uno público, GitHub bloquea pull_request_target por
# defecto, y la pull request de cualquiera podría llegar a tu máquina.
name: Compuerta

# Con pull_request, la rama podría reescribir este archivo y aprobarse sola.
# Con pull_request_target corre el de main. No añadas pasos que ejecuten código de la rama.
# Tampoco hace falta actions/checkout: aprobar lee los commits sin sacar ningún archivo.
on:
  pull_request_target:
    branches: [main]
    # Con edited, corre también cuando una pull request cambia su destino a main.
    types: [opened, synchronize, reopened, edited]

permissions: {}

jobs:
  compuerta:
    # La máquina del verificador, con mcp-notas instalado y un usuario que puede leer la política,
    # las evidencias y el repositorio, pero no escribir en ellos.
    runs-on: [self-hosted, linux]
    timeout-minutes: 5
    steps:
      - name: Exigir evidencia del commit de la pull request
        # El nombre de la rama lo elige el agente: entra como variable, nunca como parte del script.
        env:
          POLITICA: /etc/verificador/politica.toml
          REPO: ${{ github.server_url }}/${{ github.repository }}.git
          RAMA: ${{ github.event.pull_request.head.ref }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
        run: |
          aprobado=$(mcp-notas aprobar --politica "$POLITICA" -- "$REPO" "$RAMA")
          if [ "$aprobado" != "$COMMIT" ]; then
            echo "El commit aprobado, $aprobado, no es el de esta pull request." >&2
            exit 1
          fi
