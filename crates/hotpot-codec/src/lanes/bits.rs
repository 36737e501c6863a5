//! Assembles a 128-bit block in each lane.

use fearless_simd::prelude::*;

/// A block that is filled from its lowest bit up, with the same layout in every lane.
pub struct Bits<S: Simd> {
    /// The block so far.
    pub words: [S::u32s; 4],
    used: u32,
}

impl<S: Simd> Bits<S> {
    /// An empty block.
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { words: [S::u32s::splat(simd, 0); 4], used: 0 }
    }

    /// Appends `count` zeros.
    #[inline(always)]
    pub fn skip(&mut self, count: u32) {
        self.used += count;
    }

    /// Appends `value`, which fits in `count` bits: 32 at most.
    #[inline(always)]
    pub fn put(&mut self, value: S::u32s, count: u32) {
        let (word, shift) = (self.used as usize / 32, self.used % 32);
        self.words[word % 4] |= value << shift;
        if shift + count > 32 {
            self.words[(word + 1) % 4] |= value >> (32 - shift);
        }
        self.used += count;
    }
}
