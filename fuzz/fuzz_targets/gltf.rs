//! Any bytes as a glTF or GLB file, and as its buffers.

#![no_main]

use hotpot_cook::mesh::Format;

libfuzzer_sys::fuzz_target!(|file: &[u8]| hotpot_fuzz::cook_model(Format::Gltf, file, file));
