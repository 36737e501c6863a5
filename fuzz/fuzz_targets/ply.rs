//! Any bytes as a PLY file.

#![no_main]

use hotpot_cook::mesh::Format;

libfuzzer_sys::fuzz_target!(|file: &[u8]| hotpot_fuzz::cook_model(Format::Ply, file, &[]));
