#!/usr/bin/env bash
# Khronos's glTF validator.
set -euo pipefail
[ -d "$HOTPOT_TOOLS/gltf-validator/node_modules/gltf-validator" ] && exit 0
mkdir -p "$HOTPOT_TOOLS/gltf-validator"
npm install --silent --prefix "$HOTPOT_TOOLS/gltf-validator" gltf-validator@2.0.0-dev.3.10
