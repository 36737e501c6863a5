#!/usr/bin/env bash
# The two engines that read hotpot's sprite sheets.
set -euo pipefail
[ -d "$HOTPOT_TOOLS/sprite-engines/node_modules/phaser" ] && exit 0
npm install --prefix "$HOTPOT_TOOLS/sprite-engines" --no-audit --no-fund --ignore-scripts phaser@4.3.0 pixi.js@8.23.0
