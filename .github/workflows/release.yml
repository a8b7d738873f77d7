name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  HF_HUB_DISABLE_TELEMETRY: "1"
  PYTHONUTF8: "1"

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x86_64, system: ubuntu-24.04 }
          - { platform: windows-x86_64, system: ubuntu-24.04 }
          - { platform: macos-arm64, system: macos-15 }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python scripts/release.py ${{ matrix.platform }}
      - run: python scripts/release.py --economy ${{ matrix.platform }}
      - if: matrix.platform != 'macos-arm64'
        run: |
          python scripts/release.py --vulkan ${{ matrix.platform }}
          python scripts/release.py --vulkan --economy ${{ matrix.platform }}
      - if: matrix.platform == 'linux-x86_64'
        run: .venv/bin/python -m pip wheel --no-deps --wheel-dir dist .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist/forbocai-*
          if-no-files-found: error

  play:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x86_64, system: ubuntu-22.04 }
          - { platform: windows-x86_64, system: windows-2025 }
          - { platform: macos-arm64, system: macos-14 }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v5
        with:
          name: ${{ matrix.platform }}
          path: dist
      - name: Export a game from the zip, and play it on both hosts
        shell: bash
        run: python tests/exporting.py dist/*-${{ matrix.platform }}.zip

  release:
    if: github.ref_type == 'tag'
    needs: play
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Check that the tag is the version that was built
        run: test -f "forbocai-${GITHUB_REF_NAME#v}-linux-x86_64.zip"
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          { echo '```'; cat ./*.sha256; echo '```'; } > notes.md
          gh release create "$GITHUB_REF_NAME" ./forbocai-* --verify-tag --notes-file notes.md
