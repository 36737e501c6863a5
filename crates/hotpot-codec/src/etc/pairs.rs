//! Two 16-bit numbers in each block's lane, which doubles the work done by an instruction.

use fearless_simd::prelude::*;

use crate::lanes::{lookup_bytes, to_word};

/// A low and a high number for each block.
pub type Pair<S> = <S as Simd>::i16s;

/// The same two numbers for every block.
#[inline(always)]
pub fn constant<S: Simd>(simd: S, low: i16, high: i16) -> Pair<S> {
    S::i32s::splat(simd, i32::from(high) << 16 | i32::from(low.cast_unsigned())).bitcast()
}

/// From whole numbers between 0 and 2¹⁵.
#[inline(always)]
pub fn from_floats<S: Simd>(low: S::f32s, high: S::f32s) -> Pair<S> {
    (to_word::<S>(low) | to_word::<S>(high) << 16).bitcast()
}

/// With low and high exchanged.
#[inline(always)]
pub fn swapped<S: Simd>(pair: Pair<S>) -> Pair<S> {
    let word: S::u32s = pair.bitcast();
    (word << 16 | word >> 16).bitcast()
}

/// The lows of `a` and `b` as one pair, and their highs as another.
#[inline(always)]
pub fn transposed<S: Simd>(a: Pair<S>, b: Pair<S>) -> [Pair<S>; 2] {
    let (a, b): (S::u32s, S::u32s) = (a.bitcast(), b.bitcast());
    [((a & 0xFFFF) | b << 16).bitcast(), (a >> 16 | (b & 0xFFFF_0000)).bitcast()]
}

/// Chooses both numbers by one mask.
#[inline(always)]
pub fn select<S: Simd>(mask: S::mask32s, a: Pair<S>, b: Pair<S>) -> Pair<S> {
    mask.select(a.bitcast::<S::u32s>(), b.bitcast()).bitcast()
}

/// Each number's entry of a table of at most 16 bytes.
#[inline(always)]
pub fn lookup<S: Simd, const N: usize>(simd: S, table: &[u8; N], indices: Pair<S>) -> Pair<S> {
    lookup_bytes(simd, table, indices.to_bytes()).bitcast::<Pair<S>>() & 0xFF
}

/// The sum of eight vectors.
#[inline(always)]
pub fn sum<T: std::ops::Add<Output = T>>([a, b, c, d, e, f, g, h]: [T; 8]) -> T {
    ((a + b) + (c + d)) + ((e + f) + (g + h))
}
