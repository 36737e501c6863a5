//! Any bytes as a source image.

#![no_main]

use hotpot_cook::texture::{Input, Usage, memory_estimate, read_rgba8};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if memory_estimate(&[Input { name: "", bytes }]) < 1 << 24 {
        let _ = read_rgba8(bytes, Usage::Color);
    }
});
