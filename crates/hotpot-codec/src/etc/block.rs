//! What the colour modes share: the texels, palettes, and the bits that tell the modes apart.
//!
//! A score is the weighted squared error less the texels' own energy, which no choice changes. That
//! leaves three multiply-adds for each texel and palette entry, all on whole numbers under 2²⁴.

use fearless_simd::prelude::*;

use crate::lanes::fit::{Color, add_whole_dot};
use crate::lanes::{channel, each, splat};

pub type Rgb<S> = Color<S, 3>;

/// Worse than any real score, and safe to add.
pub const NEVER: f32 = 1e30;

/// The texels of each quadrant: top left, top right, bottom left, bottom right.
pub const QUADRANTS: [[usize; 4]; 4] = [[0, 1, 4, 5], [2, 3, 6, 7], [8, 9, 12, 13], [10, 11, 14, 15]];

/// A batch of blocks.
pub struct Batch<S: Simd> {
    pub simd: S,
    /// In raster order. Holes are black.
    pub colors: [Rgb<S>; 16],
    /// 0 for a hole, else 1.
    pub present: [S::f32s; 16],
    /// The blocks that have holes.
    pub holes: S::mask32s,
    /// Whether the format is the one with holes, which has no individual mode.
    pub punch_through: bool,
    /// Each channel's share of the error: whole numbers whose sum is at most 7.
    pub weights: Rgb<S>,
    pub total_weight: f32,
}

impl<S: Simd> Batch<S> {
    #[inline(always)]
    pub fn new(simd: S, texels: &[S::u32s; 16], weights: [f32; 3], alpha_threshold: Option<u8>) -> Self {
        let mut batch = Self {
            simd,
            colors: each!(i in 16 => each!(c in 3 => channel::<S>(texels[i], c))),
            present: [splat(simd, 1.0); 16],
            holes: S::mask32s::splat(simd, false),
            punch_through: alpha_threshold.is_some(),
            weights: each!(c in 3 => splat(simd, weights[c])),
            total_weight: weights.iter().sum(),
        };
        if let Some(threshold) = alpha_threshold {
            for (i, texel) in texels.iter().enumerate() {
                let hole = channel::<S>(*texel, 3).simd_lt(f32::from(threshold));
                batch.holes |= hole;
                batch.present[i] = hole.select(splat(simd, 0.0), batch.present[i]);
                batch.colors[i] = each!(c in 3 => batch.colors[i][c] * batch.present[i]);
            }
        }
        batch
    }

    /// The weighted sum of the channels, which is all that a modifier can change.
    #[inline(always)]
    pub fn luma(&self, color: &Rgb<S>) -> S::f32s {
        color[2].mul_add(self.weights[2], color[1].mul_add(self.weights[1], color[0] * self.weights[0]))
    }

    /// What turns a score into a squared error.
    #[inline(always)]
    pub fn energy(&self) -> S::f32s {
        let mut squares = [splat(self.simd, 0.0); 3];
        for color in &self.colors {
            squares = each!(c in 3 => color[c].mul_add(color[c], squares[c]));
        }
        self.luma(&squares)
    }

    /// The selector word that gives each texel the nearest entry of its quadrant's palette.
    #[inline(always)]
    pub fn selectors(&self, palettes: [&Palette<S>; 4]) -> S::u32s {
        let mut word = S::u32s::splat(self.simd, 0);
        for (quadrant, palette) in QUADRANTS.iter().zip(palettes) {
            for &i in quadrant {
                let (high, low) = palette.nearest(&self.colors[i]);
                let hole = self.present[i].simd_eq(0.0);
                word = (low & !hole).select(word | selector_bit(i), word);
                word = (high | hole).select(word | selector_bit(i) << 16, word);
            }
        }
        word
    }
}

/// A texel's place in either plane of selector bits, which are in column order.
pub const fn selector_bit(texel: usize) -> u32 {
    1 << (texel % 4 * 4 + texel / 4)
}

/// Four colours, ready to score.
#[derive(Clone, Copy)]
pub struct Palette<S: Simd> {
    slopes: [Rgb<S>; 4],
    energies: [S::f32s; 4],
}

impl<S: Simd> Palette<S> {
    /// Each entry is a base colour plus a modifier, clamped. In a block with holes, they take entry 2.
    #[inline(always)]
    pub fn new(batch: &Batch<S>, bases: [&Rgb<S>; 4], modifiers: [S::f32s; 4]) -> Self {
        let colors = each!(j in 4 => each!(c in 3 => (bases[j][c] + modifiers[j]).max(0.0).min(255.0)));
        let mut energies = each!(j in 4 => batch.luma(&each!(c in 3 => colors[j][c] * colors[j][c])));
        energies[2] = batch.holes.select(splat(batch.simd, NEVER), energies[2]);
        Self { slopes: each!(j in 4 => each!(c in 3 => colors[j][c] * (batch.weights[c] * -2.0))), energies }
    }

    #[inline(always)]
    pub fn select(mask: S::mask32s, a: &Self, b: &Self) -> Self {
        Self {
            slopes: each!(j in 4 => each!(c in 3 => mask.select(a.slopes[j][c], b.slopes[j][c]))),
            energies: each!(j in 4 => mask.select(a.energies[j], b.energies[j])),
        }
    }

    #[inline(always)]
    fn scores(&self, color: &Rgb<S>) -> [S::f32s; 4] {
        each!(j in 4 => add_whole_dot::<S, 3>(self.energies[j], &self.slopes[j], color))
    }

    /// The high and low bit of the nearest entry's number.
    #[inline(always)]
    pub fn nearest(&self, color: &Rgb<S>) -> (S::mask32s, S::mask32s) {
        let [a, b, c, d] = self.scores(color);
        let high = c.min(d).simd_lt(a.min(b));
        (high, high.select(d.simd_lt(c), b.simd_lt(a)))
    }

    /// The score of texels that each take their nearest entry.
    #[inline(always)]
    pub fn score(&self, simd: S, colors: &[Rgb<S>], present: &[S::f32s]) -> S::f32s {
        let mut total = splat(simd, 0.0);
        for (color, present) in colors.iter().zip(present) {
            let [a, b, c, d] = self.scores(color);
            total = a.min(b).min(c.min(d)).mul_add(*present, total);
        }
        total
    }
}

/// The byte that a code stands for. Repeating its bits is `code * 2^bits + code`
/// shifted right, which is a scaling that rounds down.
#[inline(always)]
pub fn expand<S: Simd>(code: S::f32s, scale: S::f32s) -> S::f32s {
    (code * scale).floor()
}

/// The `scale` at which [`expand`] widens a code of this many bits.
pub const fn expansion(bits: u32) -> f32 {
    ((1 << bits) + 1) as f32 / (1 << (2 * bits - 8)) as f32
}

/// An encoded block, as two big-endian words.
#[derive(Clone, Copy)]
pub struct Block<S: Simd> {
    pub score: S::f32s,
    pub high: S::u32s,
    pub low: S::u32s,
}

impl<S: Simd> Block<S> {
    /// Takes `other` in the lanes where it is better.
    #[inline(always)]
    pub fn keep(&mut self, other: Self) {
        let better = other.score.simd_lt(self.score);
        self.score = better.select(other.score, self.score);
        self.high = better.select(other.high, self.high);
        self.low = better.select(other.low, self.low);
    }
}

/// ETC2's modes are differential blocks in which one channel's base plus delta is out of range. This
/// fills the spare bits of the high word so that `channel` is the first such.
#[inline(always)]
pub fn overflowing<S: Simd>(mut high: S::u32s, channel: u32) -> S::u32s {
    // A base whose top bit equals its delta's sign stays in range.
    for earlier in 0..channel {
        high |= (high & (4 << (24 - 8 * earlier))) << 5;
    }
    let shift = 24 - 8 * channel;
    let upward = ((((high >> (shift + 3)) & 3) + ((high >> shift) & 3)) & 4).simd_eq(4);
    upward.select(high | 0xE0 << shift, high | 4 << shift) | 2
}
