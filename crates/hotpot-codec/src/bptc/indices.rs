//! The indices of a block, and how they are stored.

use fearless_simd::prelude::*;

use crate::lanes::{Bits, each};

/// Sixteen indices of 2 to 4 bits, eight to a word, the first in the lowest bits.
#[derive(Clone, Copy)]
pub struct Indices<S: Simd>(pub [S::u32s; 2]);

impl<S: Simd> Indices<S> {
    /// These where `mask` is set, and `other` elsewhere.
    #[inline(always)]
    pub fn or_else(self, mask: S::mask32s, other: Self) -> Self {
        Self(each!(half in 2 => mask.select(self.0[half], other.0[half])))
    }

    /// Joins the indices of another subset to these.
    #[inline(always)]
    pub fn join(&mut self, other: Self) {
        self.0 = each!(half in 2 => self.0[half] | other.0[half]);
    }

    /// Writes all the bits but the top one of each subset's anchor.
    #[inline(always)]
    pub fn write(self, index_bits: u32, subsets: &[S::u32s], bits: &mut Bits<S>) {
        let simd = subsets[0].token();
        let [mut low, mut high] = self.0;
        if index_bits < 4 {
            (low, high) = (low | high << (8 * index_bits), high >> (32 - 8 * index_bits));
        }
        let (second, last) = (subsets[1 % subsets.len()], subsets[subsets.len() - 1]);
        // From the top down, so that no anchor moves before its turn.
        for subset in &[second.max(last), second.min(last)][..subsets.len() - 1] {
            let place = (*subset >> 16) * index_bits + (index_bits - 1);
            let below = (S::u32s::splat(simd, 1) << (place & 31)) - 1;
            let in_low = place.simd_lt(32);
            let keep_low = in_low.select(below, S::u32s::splat(simd, !0));
            let keep_high = in_low.select(S::u32s::splat(simd, 0), below);
            low = low & keep_low | (low >> 1 | high << 31) & !keep_low;
            high = high & keep_high | high >> 1 & !keep_high;
        }
        let rest = 15 * index_bits + 1 - subsets.len() as u32;
        bits.put(low & ((1 << index_bits) - 1), index_bits - 1);
        bits.put(low >> index_bits | high << (32 - index_bits), rest.min(32));
        if rest > 32 {
            bits.put(high >> index_bits, rest - 32);
        }
    }
}
