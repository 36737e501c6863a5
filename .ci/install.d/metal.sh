#!/bin/sh
# Metal's format numbers, as generated from Apple's headers, for checking the format tables.
set -eu
crate=objc2-metal version=0.3.2
[ -f "$HOTPOT_TOOLS/metal/MTLVertexDescriptor.rs" ] && exit
mkdir -p "$HOTPOT_TOOLS/metal"
cd "$HOTPOT_TOOLS/metal"
cargo info --quiet "$crate@$version" >/dev/null
for file in MTLPixelFormat.rs MTLVertexDescriptor.rs; do
    find "${CARGO_HOME:-$HOME/.cargo}/registry/src" -path "*/$crate-$version*/generated/$file" -exec cp {} . \;
    [ -f "$file" ]
done
