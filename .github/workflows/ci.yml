name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  pruebas:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      # Los pasos con hashFiles son del curso completo. En tu lección 1 se saltan solos.
      - name: Instalar bubblewrap
        if: runner.os == 'Linux' && hashFiles('lecciones/**') != ''
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: python -m pip install -r requirements-dev.txt
      - run: python -m pytest -q -rs
      - name: Estilo y tipos
        if: runner.os == 'Linux' && hashFiles('lecciones/**') != ''
        run: |
          python -m pip install --upgrade pip && python -m pip install --group lint
          ruff check .
          mypy

  ordenes-del-readme:
    runs-on: windows-latest
    timeout-minutes: 20
    defaults:
      run:
        shell: powershell
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: py -3.12 -m venv .venv; .venv\Scripts\python -m pip install -q -r requirements.txt; .venv\Scripts\python cliente_demo.py
      - run: py -3.12 -m venv .venv; .venv\Scripts\python -m pip install -q -r requirements-dev.txt; .venv\Scripts\python -m pytest -q -rs
