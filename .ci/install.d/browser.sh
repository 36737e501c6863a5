#!/usr/bin/env bash
# Drives Chromium for the report's check, and checks the types of our JavaScript.
set -euo pipefail
[ -d "$HOTPOT_TOOLS/browser/node_modules/typescript" ] && exit 0
npm install --silent --prefix "$HOTPOT_TOOLS/browser" playwright-core@1 typescript@5 @types/node@20
