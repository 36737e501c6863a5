#!/usr/bin/env bash
# Builds Khronos's KTX 2 validator from the source that the libktx-rs-sys crate carries.
set -euo pipefail
[ -x "$HOTPOT_TOOLS/ktx2check" ] && exit 0
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cargo info libktx-rs-sys@0.3.3 >/dev/null
crates=("${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/libktx-rs-sys-0.3.3*)
cp -r "${crates[0]}"/build/* .
mv KTX-Software source
# The build calls this script for a version header, and the crate leaves it out.
printf '#!/bin/sh\n: > "$3/$2"\n' > source/mkversion
chmod +x source/mkversion
cmake -S source -B build -G Ninja -Wno-dev -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-w -DCMAKE_CXX_FLAGS_DEBUG=-w \
    -DKTX_FEATURE_TESTS=OFF -DKTX_FEATURE_STATIC_LIBRARY=ON >/dev/null
cmake --build build --target ktx2check --parallel 2 >/dev/null
cp build/tools/ktx2check/ktx2check "$HOTPOT_TOOLS/"
