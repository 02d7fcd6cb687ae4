# On GitHub, tests the game and packs it for Windows, macOS and Linux: for each tag such as v1.0, or
# by hand from the Actions tab. The results are at the foot of that run's page.
#
# First say where glengine comes from. Under Settings, Secrets and variables, Actions, add a variable
# GLENGINE with what you would give to `pip install`: a git+https:// URL, or a path in this repository.
name: Pack

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  pack:
    strategy:
      fail-fast: false
      matrix:
        # A game that is packed on Linux runs on systems of that age or newer.
        os: [windows-latest, macos-latest, ubuntu-24.04]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install
        env:
          GLENGINE: ${{ vars.GLENGINE }}
        run: |
          python -m pip install "${GLENGINE:?is not set: see the top of this workflow}" pyinstaller pytest
          if [ -f requirements.txt ]; then python -m pip install -r requirements.txt; fi
      - name: Test
        run: python -m pytest || [ $? = 5 ]  # which means that there are no tests
      - name: Pack
        env:
          NAME: ${{ github.event.repository.name }}
        run: |
          glengine pack main.py --output "dist/$NAME"
          # An artifact loses links and the right to execute, which a tar file keeps.
          if [ "$RUNNER_OS" != Windows ]; then
            tar -C dist -czf "dist/$NAME.tar.gz" "./$NAME"
            rm -r "dist/${NAME:?}"
          fi
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ github.event.repository.name }}-${{ runner.os }}
          path: dist/
          include-hidden-files: true
