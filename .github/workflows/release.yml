# Builds and tries a wheel for each system, and keeps the wheels with the run. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95.0"
  MACOSX_DEPLOYMENT_TARGET: "11.0"
  # A Windows without Visual C++'s runtime can then start the program.
  CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, manylinux: "2_28" }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, manylinux: "2_28" }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.manylinux }}
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          args: --release --out dist
      - name: Install the wheel and run its commands
        run: |
          python -m pip install uv
          python tools/wheel/try_wheel.py dist/*.whl
      - name: Run it on glibc 2.28, with no display libraries
        if: runner.os == 'Linux'
        run: |
          unzip -j dist/*.whl '*/scripts/trainscope' -d dist/unpacked
          chmod +x dist/unpacked/trainscope
          docker run --rm --volume "$PWD:/source:ro" almalinux:8-minimal \
            /source/dist/unpacked/trainscope inspect /source/assets/demo/outputs/train/v071_base
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.target }}
          path: dist/*.whl
          if-no-files-found: error

  # What differs by system or by processor. The rest of the tests count on Linux, and `.ci/run` runs them.
  tests:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: "cargo test --locked --lib -- tokenizer:: weights:: written:: shell::"
      - run: "cargo test --locked --test product -- systems::"
