#!/usr/bin/env bash
# Two releases of raylib, whose loaders differ, as Python modules in a folder each.
set -euo pipefail
for version in 5.5.0.4 6.2.0.0; do
    folder=$HOTPOT_TOOLS/raylib-${version%.*.*}
    [ -d "$folder/raylib" ] || pip install --quiet --disable-pip-version-check --only-binary :all: --target "$folder" "raylib==$version"
done
