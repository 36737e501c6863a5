//! Any bytes as an OBJ file.

#![no_main]

use hotpot_cook::mesh::Format;

libfuzzer_sys::fuzz_target!(|file: &[u8]| hotpot_fuzz::cook_model(
    Format::Obj,
    file,
    b"newmtl a\nKd 1 0 0\n"
));
