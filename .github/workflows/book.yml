name: book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Make room for torch
        run: sudo rm -rf /usr/share/dotnet /usr/local/lib/android
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/lookalike
            ~/.cache/huggingface
          key: tools-${{ hashFiles('requirements.txt', 'src/lookalike/stats/session.py', 'src/lookalike/book/assets.py') }}
      - name: Lint, test and build
        run: bash .ci/run
      - name: Build the site, which opens on the real-data edition
        if: github.event_name == 'push'
        run: |
          make book
          make book STUDY=osie
          .venv/bin/lookalike site _build/osie _build/phantom --out _build/site
      - uses: actions/upload-pages-artifact@v3
        if: github.event_name == 'push'
        with:
          path: _build/site/html

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
