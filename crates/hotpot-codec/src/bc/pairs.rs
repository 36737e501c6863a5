//! One channel of a block as 16-bit values, two to each 32-bit lane: texel `i` beside texel `i + 8`.
//!
//! Work on texels then takes half the instructions, while work on whole blocks stays in floats.

use fearless_simd::prelude::*;

use crate::lanes::each;

/// Sixteen values for each block.
pub type Pairs<S> = [<S as Simd>::i16s; 8];

/// Channel `C` of packed texels.
#[inline(always)]
pub fn channel<S: Simd, const C: usize>(texels: &[S::u32s; 16]) -> Pairs<S> {
    each!(i in 8 => {
        let (first, second) = (texels[i], texels[i + 8]);
        let halves = if C < 2 { first & 0xFFFF | second << 16 } else { first >> 16 | second & 0xFFFF_0000 };
        let halves: S::u16s = halves.bitcast();
        (if C.is_multiple_of(2) { halves & 0xFF } else { halves >> 8 }).bitcast()
    })
}

/// A block's number, rounded towards zero and cut to 16 bits, beside each of its texels.
#[inline(always)]
pub fn spread<S: Simd>(value: S::f32s) -> S::i16s {
    let value: S::i32s = value.to_int();
    (value & 0xFFFF | value << 16).bitcast()
}

/// The sum of each block's values, of which any eight must add up within 16 bits.
#[inline(always)]
pub fn sum<S: Simd>(values: &Pairs<S>) -> S::f32s {
    let [a, b, c, d, e, f, g, h] = *values;
    (((a + b) + (c + d)) + ((e + f) + (g + h))).pairwise_widening_add().to_float()
}

/// The sum of each block's products.
#[inline(always)]
pub fn dot<S: Simd>(left: &Pairs<S>, right: &Pairs<S>) -> S::f32s {
    let [a, b, c, d, e, f, g, h] = each!(i in 8 => left[i].pairwise_dot_product(right[i]));
    (((a + b) + (c + d)) + ((e + f) + (g + h))).to_float()
}

/// The least of each block's values.
#[inline(always)]
pub fn least<S: Simd>(values: &Pairs<S>) -> S::f32s {
    let [a, b, c, d, e, f, g, h] = *values;
    let halves: S::i32s = a.min(b).min(c.min(d)).min(e.min(f).min(g.min(h))).bitcast();
    (halves.min(halves << 16) >> 16).to_float()
}

/// The greatest of each block's values.
#[inline(always)]
pub fn greatest<S: Simd>(values: &Pairs<S>) -> S::f32s {
    let [a, b, c, d, e, f, g, h] = *values;
    let halves: S::i32s = a.max(b).max(c.max(d)).max(e.max(f).max(g.max(h))).bitcast();
    (halves.max(halves << 16) >> 16).to_float()
}

/// Packs values of `bits` bits, the first lowest, into each half of a word.
#[inline(always)]
pub fn pack<S: Simd>(values: &[S::i16s], bits: u32) -> S::u32s {
    let mut packed = values[0];
    for (i, &value) in values.iter().enumerate().skip(1) {
        packed |= value << (bits * i as u32);
    }
    packed.bitcast()
}
