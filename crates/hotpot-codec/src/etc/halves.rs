//! ETC1's modes, in which each half of a block has a base colour and a table of modifiers. The first
//! half is the low number of each [`Pair`], and the second the high.
//!
//! A modifier moves all three channels alike. So unless a channel clamps, the error splits into a part
//! that the base colour fixes and a part that depends only on each texel's luma.

use fearless_simd::prelude::*;

use super::pairs::{self, Pair, sum, swapped, transposed};
use crate::lanes::each;

/// Each table's small and large modifier. Both come with either sign.
pub const SMALL: [u8; 8] = [2, 5, 9, 13, 18, 24, 33, 47];
pub const LARGE: [u8; 8] = [8, 17, 29, 42, 60, 80, 106, 183];

/// A colour for each half.
pub type Colors<S> = [Pair<S>; 3];

/// Both halves' small and large modifiers.
#[inline(always)]
pub fn modifiers<S: Simd>(simd: S, tables: Pair<S>) -> [Pair<S>; 2] {
    each!(k in 2 => pairs::lookup(simd, [&SMALL, &LARGE][k], tables))
}

/// The channels' shares of the error, whose sum is at most 7.
#[derive(Clone, Copy)]
pub struct Weights<S: Simd> {
    pub channels: Colors<S>,
    pub total: i16,
}

impl<S: Simd> Weights<S> {
    #[inline(always)]
    pub fn new(simd: S, weights: [f32; 3]) -> Self {
        Self {
            channels: each!(c in 3 => Pair::<S>::splat(simd, weights[c] as i16)),
            total: weights.iter().sum::<f32>() as i16,
        }
    }

    /// Twice the weighted sum, so that the midpoint between two modifiers is whole.
    #[inline(always)]
    pub fn luma(&self, color: &Colors<S>) -> Pair<S> {
        let [r, g, b] = each!(c in 3 => color[c] * (self.channels[c] + self.channels[c]));
        r + g + b
    }
}

/// What scoring both halves without clamping needs.
pub struct Halves<S: Simd> {
    pub weights: Weights<S>,
    pub lumas: [Pair<S>; 8],
    /// All ones, but for holes.
    pub present: [Pair<S>; 8],
    /// All ones, but where holes make the small modifier 0.
    pub opaque: Pair<S>,
    pub count: Pair<S>,
    pub sum: Colors<S>,
}

impl<S: Simd> Halves<S> {
    /// Factors whose products add up to the score if every texel took `base` itself.
    #[inline(always)]
    pub fn flat_factors(&self, base: &Colors<S>) -> [Colors<S>; 2] {
        [
            each!(c in 3 => base[c] * self.weights.channels[c]),
            each!(c in 3 => base[c] * self.count - (self.sum[c] + self.sum[c])),
        ]
    }

    /// For each half, the least that modifiers add to the flat score, times 8, plus the table that does
    /// it. Only `TRIED` tables are scored, around a guess.
    #[inline(always)]
    pub fn best_tables<const TRIED: usize>(&self, simd: S, base: &Colors<S>) -> [S::i32s; 2] {
        let (base_luma, weight) = (self.weights.luma(base), self.weights.total);
        let distances = each!(i in 8 => (self.lumas[i] - base_luma).abs() & self.present[i]);
        let total = sum(distances);
        let [a, b, c, d] = each!(i in 4 => distances[i].max(distances[i + 4]));
        // The large modifier should be near a blend of the greatest distance and the mean one. The
        // factors are tuned on photographs.
        let wanted = a.max(b).max(c.max(d)) * 7 + (total >> 2);
        let mut tables = Pair::<S>::splat(simd, 0);
        for step in &LARGE[TRIED - 1..7] {
            let scale = if TRIED == 2 { 19 } else { 16 };
            tables -= wanted.simd_gt(i16::from(*step) * scale * weight).to_vector();
        }

        let mut least = [S::i32s::splat(simd, i32::MAX); 2];
        for _ in 0..TRIED {
            // All texels pay for the small modifier; those past the midpoint gain from the large one.
            let [small, large] = modifiers(simd, tables);
            let small = small & self.opaque;
            let midpoint = (small + large) * weight;
            let beyond = sum(each!(i in 8 => distances[i].max(midpoint))) - (midpoint << 3);
            let factors = transposed::<S>(small << 3, (small - large) << 3);
            let amounts = transposed::<S>(small * (self.count * weight) - total, beyond);
            let numbers: S::i32s = tables.bitcast();
            let numbers = [numbers & 7, numbers >> 16];
            least = each!(h in 2 => least[h].min(factors[h].pairwise_dot_product(amounts[h]) + numbers[h]));
            tables += 1;
        }
        least
    }
}

/// The five- or four-bit codes nearest to colours given in eighths, after a `shift` in 256ths of a step.
#[inline(always)]
pub fn quantize<S: Simd>(eighths: &Colors<S>, differential: bool, shift: Pair<S>) -> Colors<S> {
    let top = if differential { 31 } else { 15 };
    each!(c in 3 => {
        let scaled: Pair<S> = ((eighths[c].bitcast::<S::u16s>() * top) >> 3).bitcast();
        (scaled + (scaled >> 8) + (shift + 128)) >> 8
    })
}

/// Five-bit codes, moved towards each other until the second is from 4 under to 3 over the first.
#[inline(always)]
pub fn within_reach<S: Simd>(simd: S, codes: &Colors<S>) -> Colors<S> {
    each!(c in 3 => {
        let step = swapped::<S>(codes[c]) - codes[c];
        let allowed = step.max(pairs::constant(simd, -4, -3)).min(pairs::constant(simd, 3, 4));
        codes[c] + ((step - allowed) >> 1)
    })
}

/// The colours that codes stand for.
#[inline(always)]
pub fn expand<S: Simd>(codes: &Colors<S>, differential: bool) -> Colors<S> {
    each!(c in 3 => if differential { codes[c] << 3 | codes[c] >> 2 } else { codes[c] << 4 | codes[c] })
}

/// For each half, a word of its red, green and blue codes and its table, a byte each.
#[inline(always)]
pub fn words<S: Simd>(codes: &Colors<S>, best_tables: [S::i32s; 2]) -> [S::u32s; 2] {
    let colors = transposed::<S>(codes[0] | codes[1] << 8, codes[2]);
    each!(h in 2 => colors[h].bitcast::<S::u32s>() | ((best_tables[h] & 7) << 24).bitcast::<S::u32s>())
}

/// The high word of a block with these [`words`]. A flipped block is cut across, the others down.
#[inline(always)]
pub fn pack<S: Simd>(flip: S::mask32s, differential: S::mask32s, [first, second]: [S::u32s; 2]) -> S::u32s {
    let deltas = ((second | 0x2020_2020) - first) & 0x0007_0707;
    let colors = differential.select(first << 3 | deltas, first << 4 | second) & 0x00FF_FFFF;
    let word = colors.swap_bytes() | (first >> 24) << 5 | (second >> 24) << 2;
    let word = differential.select(word | 2, word);
    flip.select(word | 1, word)
}
