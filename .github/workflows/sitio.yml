# Publica el sitio web. Antes, elige «GitHub Actions» como origen de Pages en los ajustes del
# repositorio. Este workflow aún no se ha ejecutado nunca.
name: Sitio

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: sitio

jobs:
  construir:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: .ci/sitio "$RUNNER_TEMP/sitio"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/sitio

  publicar:
    needs: construir
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
