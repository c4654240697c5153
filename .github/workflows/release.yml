# Builds the program for a tag such as v0.1.0, tries it, and attaches it to a draft release.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
          - { runner: macos-latest, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      NAME: shall-${{ matrix.target }}
      TARGET: ${{ matrix.target }}
      # Otherwise the program starts only where the Visual C++ runtime is installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --target "$TARGET"
      - run: cargo +stable install --locked --profile dist --path crates/shall --target "$TARGET" --root installed
      - name: Run the main job outside the checkout
        run: |
          PATH="$PWD/installed/bin:$PATH"
          cd "$(mktemp -d)"
          shall init --example
          shall check --min-coverage 40 --output reports/baseline.json
          shall review --accept WSH-1 --by release
          shall generate --output tests/generated
          shall check --baseline reports/baseline.json --output reports/check.sarif
          grep -q '"file": "tests/pump.steps"' reports/baseline.json
          grep -q '"uri": "requirements.csv"' reports/check.sarif
          [ "$GITHUB_REF_TYPE" != tag ] || [ "$(shall --version)" = "shall ${GITHUB_REF_NAME#v}" ]
      - name: Pack
        run: |
          mkdir "$NAME" packed
          cp -r installed/bin/* README.md LICENSE-APACHE LICENSE-MIT docs "$NAME"
          .ci/licences > "$NAME/DEPENDENCIES.txt"
          if [ "$RUNNER_OS" = Windows ]; then 7z a "packed/$NAME.zip" "$NAME"; else tar czf "packed/$NAME.tar.gz" "$NAME"; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.NAME }}
          path: packed/*

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum shall-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes shall-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
