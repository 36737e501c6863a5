#!/usr/bin/env bash
# Installs three.js, which loads and draws what the threejs preset builds, and its types.
set -euo pipefail
[ -d "$HOTPOT_TOOLS/three/node_modules/@types/three" ] && exit 0
npm install --silent --prefix "$HOTPOT_TOOLS/three" three@0.188.0 @types/three@0.188.0
