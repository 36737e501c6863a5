//! The ways to cut a block, as a bit for each texel of the second subset and of the third.

use fearless_simd::prelude::*;

use crate::bptc::shapes::WHOLE;
use crate::lanes::spread::{Stop, plan_tour};

/// A table of patterns.
pub type Patterns = &'static [[u16; 2]];

/// The only pattern of a mode that does not cut.
pub const UNCUT: Patterns = &[[0, 0]];

/// Those that are also BC7's shapes of two subsets.
pub const HALVES: Patterns = &halves([
    0xCCCC, 0x8888, 0x1111, 0xECC8, 0x377F, 0xFEEC, 0x0137, 0x137F, 0xC800, 0x0013, 0xFE80, 0x17FF, 0x0017,
    0x00FF, 0xFFF0, 0x0FFF, 0xFF71, 0x8EFF, 0x08CE, 0x008C, 0x7310, 0xCEFF, 0x7331, 0x088C, 0xCEEF, 0x6666,
    0xF00F, 0x5555, 0x0F0F, 0x36C9,
]);

/// Those that are BC7's shapes of three subsets, with two of them joined.
pub const JOINED: Patterns = &halves([
    0x00F0, 0x4444, 0x0133, 0xCC80, 0xF0FF, 0x2222, 0xFFC8, 0xCCCE, 0x3C03, 0x00EE, 0x7700, 0x3003, 0x00CE,
    0xFF80, 0x6FFF, 0x1333, 0x11FF, 0x136C, 0x00EF,
]);

/// Those of three subsets.
pub const THIRDS: Patterns = &[
    [0x3300, 0xCC00],
    [0x00FF, 0xF000],
    [0x000F, 0xF000],
    [0x000F, 0x00F0],
    [0x3333, 0x4444],
    [0x6666, 0x8888],
    [0xCCCC, 0x2222],
    [0xEE00, 0x1111],
    [0x4444, 0x9999],
    [0xF00F, 0x0F00],
    [0x0CC0, 0xC00C],
];

const fn halves<const N: usize>(seconds: [u16; N]) -> [[u16; 2]; N] {
    let (mut patterns, mut pattern) = ([[0; 2]; N], 0);
    while pattern < N {
        patterns[pattern][0] = seconds[pattern];
        pattern += 1;
    }
    patterns
}

/// A tour of the first `N` of `patterns`.
pub const fn tour<const CUTS: usize, const N: usize>(patterns: Patterns) -> [Stop<CUTS>; N] {
    let (mut stops, mut subset) = ([Stop { shape: 0, members: [0; CUTS] }; N], 0);
    while subset < N * CUTS {
        stops[subset / CUTS].shape = (subset / CUTS) as u32;
        stops[subset / CUTS].members[subset % CUTS] = patterns[subset / CUTS][subset % CUTS] as u64;
        subset += 1;
    }
    plan_tour(&mut stops, 16);
    stops
}

/// The subsets of each lane's pattern, as words like those of [`crate::bptc::shapes`]. The anchor of each is its
/// first texel.
#[inline(always)]
pub fn subsets<S: Simd>(patterns: Patterns, variants: S::u32s) -> [S::u32s; 3] {
    let both = S::u32s::from_fn(variants.token(), |lane| {
        let [second, third] = patterns[(variants[lane] as usize).min(patterns.len() - 1)];
        u32::from(second) | u32::from(third) << 16
    });
    let mut subsets = [!(both | both >> 16) & WHOLE, both & WHOLE, both >> 16];
    for members in &mut subsets {
        *members |= ((*members - 1) & !*members).count_ones() << 16;
    }
    subsets
}
