//! What the block encoders share. They hold one block in each lane of a native-width vector, so
//! that a search is written as if for one block, and nothing crosses lanes.
//!
//! The bytes must not depend on the instruction set, so in a kernel:
//! - a lane's result never depends on its neighbours: `any_true` may only skip work that would
//!   change nothing;
//! - `mul_add` is only for operands whose product and sum are exact, such as whole numbers under 2²⁴;
//! - no NaN reaches `min`, `max` or a conversion.
//!
//! Every function and closure that a kernel calls needs `#[inline(always)]`, or it is compiled for
//! the oldest CPU.

mod bits;
mod blocks;
pub mod fit;
pub mod spread;
pub mod trials;

pub use bits::Bits;
pub use blocks::{Grid, MAX_LANES, encode_blocks, scatter};
use fearless_simd::prelude::*;

/// An encoder of 4×4 blocks into `WORDS` 32-bit words each, for [`encode_blocks`].
pub trait BlockEncoder<const WORDS: usize> {
    /// Encodes a batch of RGBA texels, red in the low byte, in raster order within the block.
    fn encode<S: Simd>(&self, simd: S, texels: &[S::u32s; 16]) -> [S::u32s; WORDS];
}

/// `[body(0), body(1), …]` of a length, written `each!(i in 3 => body)`. Unlike `array::from_fn` and
/// `map`, it is always compiled with its caller's instruction set.
macro_rules! each {
    ($index:ident in $length:expr => $body:expr) => {
        $crate::lanes::array::<_, { $length }>(
            #[inline(always)]
            |$index| $body,
        )
    };
}
pub(crate) use each;

/// See [`each!`].
#[inline(always)]
pub fn array<T: Copy, const N: usize>(mut element: impl FnMut(usize) -> T) -> [T; N] {
    let mut array = [element(0); N];
    for (index, slot) in array.iter_mut().enumerate().skip(1) {
        *slot = element(index);
    }
    array
}

/// The same float in every lane.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> S::f32s {
    S::f32s::splat(simd, value)
}

/// Words under 2³¹ as floats. Before AVX-512, only the signed conversion is one instruction.
#[inline(always)]
pub fn to_float<S: Simd>(words: S::u32s) -> S::f32s {
    words.bitcast::<S::i32s>().to_float()
}

/// Floats from 0 to 2³¹ as words, rounded down.
#[inline(always)]
pub fn to_word<S: Simd>(values: S::f32s) -> S::u32s {
    values.to_int::<S::i32s>().bitcast()
}

/// One channel of packed texels, from 0 to 255.
#[inline(always)]
pub fn channel<S: Simd>(texels: S::u32s, channel: usize) -> S::f32s {
    to_float::<S>((texels >> (8 * channel as u32)) & 0xFF)
}

/// The nearest whole number from 0 to `top`.
#[inline(always)]
pub fn round_within<S: Simd>(values: S::f32s, top: f32) -> S::f32s {
    values.max(0.0).min(top).round_ties_even()
}

/// Each byte's entry of a table of at most 16, which it must be within.
#[inline(always)]
pub fn lookup_bytes<S: Simd, const N: usize>(simd: S, table: &[u8; N], indices: S::u8s) -> S::u8s {
    let mut padded = [0; 16];
    padded[..N].copy_from_slice(table);
    S::u8s::block_splat(padded.simd_into(simd)).swizzle_dyn_within_blocks(indices)
}

/// [`lookup_bytes`] for one whole number in each lane.
#[inline(always)]
pub fn lookup<S: Simd, const N: usize>(simd: S, table: &[u8; N], index: S::f32s) -> S::f32s {
    channel::<S>(lookup_bytes(simd, table, to_word::<S>(index).to_bytes()).bitcast(), 0)
}
