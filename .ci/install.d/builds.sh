#!/usr/bin/env bash
# Installs three.js, which loads and draws what the threejs preset builds.
set -euo pipefail
[ -d "$HOTPOT_TOOLS/three/node_modules/three" ] || npm install --silent --prefix "$HOTPOT_TOOLS/three" three@0.188.0
