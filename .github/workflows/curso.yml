# Las comprobaciones del curso entero. Las de la lección 1 están en ci.yml.
name: Curso

on: [push, pull_request]

permissions:
  contents: read

jobs:
  pruebas:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Instalar bubblewrap
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0
      # numpy y pypdf son los dos extras. Sin ellos, sus pruebas se saltan.
      - run: python -m pip install -r requirements-dev.txt numpy pypdf pytest-xdist
      - if: runner.os == 'Linux'
        run: python -m pytest -q -rs -n auto
      # Fuera de Linux cada programa arranca desde cero, y esas pruebas lanzan cientos.
      - if: runner.os != 'Linux'
        run: python -m pytest -q -rs -n auto -m "not aprendiz"
      - name: Estilo y tipos
        if: runner.os == 'Linux'
        run: |
          python -m pip install --upgrade pip && python -m pip install --group lint
          ruff check .
          ruff format --check .
          mypy

  ordenes-del-readme:
    runs-on: windows-latest
    timeout-minutes: 45
    env:
      PYTEST_ADDOPTS: -m "not aprendiz"
    defaults:
      run:
        shell: powershell
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: py -3.12 -m venv .venv; .venv\Scripts\python -m pip install -q -r requirements.txt; .venv\Scripts\python cliente_demo.py
      - run: py -3.12 -m venv .venv; .venv\Scripts\python -m pip install -q -r requirements-dev.txt; .venv\Scripts\python -m pytest -q -rs

  uv-y-paquete:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: pipx install uv
      - run: cp -r lecciones/boveda/ejemplo "$HOME/Notas"
      - run: uvx --from . mcp-notas privadas "$HOME/Notas"
      - run: uvx --from . mcp-notas config claude-desktop completo "$HOME/Notas" --instalar
      - run: uvx --from . mcp-notas paquete
      - run: .ci/wheels
      - run: uv venv && uv pip install -r requirements.txt pypdf
      - run: .ci/paquete "$PWD/.venv/bin/python" mcp-notas.mcpb
      - uses: actions/upload-artifact@v7
        with:
          name: mcp-notas-mcpb
          path: mcp-notas.mcpb
          if-no-files-found: error
