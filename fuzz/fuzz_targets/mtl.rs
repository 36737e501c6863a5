//! Any bytes as an OBJ file's materials.

#![no_main]

use hotpot_cook::mesh::Format;

const MODEL: &[u8] = b"mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 1\nusemtl a\nf 1/1 2/1 3/1\n";

libfuzzer_sys::fuzz_target!(|file: &[u8]| hotpot_fuzz::cook_model(Format::Obj, MODEL, file));
