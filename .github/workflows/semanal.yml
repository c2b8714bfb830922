# Todas las comprobaciones, también las que usan programas ajenos: navegador, asistentes y Wine.
name: Semanal

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  todo:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      image: python:3.11-bookworm
      options: --privileged # bubblewrap necesita crear espacios de nombres.
    steps:
      - run: sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run
