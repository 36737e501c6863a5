#!/usr/bin/env bash
# The oldest supported Rust, with the standard libraries for Arm, wasm and Windows.
set -euo pipefail
[ -x "$HOTPOT_TOOLS/rust-cross/bin/cargo" ] && exit 0
micromamba create --yes --quiet --prefix "$HOTPOT_TOOLS/rust-cross" --channel conda-forge rust=1.94 \
    rust-std-aarch64-unknown-linux-gnu rust-std-wasm32-unknown-unknown rust-std-x86_64-pc-windows-msvc
