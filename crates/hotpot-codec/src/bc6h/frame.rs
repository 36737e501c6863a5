//! Brings blocks of floats into a range of small whole numbers.
//!
//! BC6H interpolates the bits of half floats, which are close to a logarithm, so that is the scale in
//! which lines are fitted and errors are measured.

use fearless_simd::prelude::*;

use crate::lanes::fit::Color;
use crate::lanes::trials::gather_words;
use crate::lanes::{Grid, each, splat, to_float};

/// Where the middle of a block's range goes.
const MIDDLE: f32 = 512.0;
/// The widest that the range may be. The rest of 0 to 1023 is room for endpoints beyond the texels.
const WIDTH: f32 = 510.0;
/// A decoder interpolates 16-bit levels, and rounds this share of one down to a half float's bits.
const HALVES_PER_LEVEL: f32 = 31.0 / 64.0;

/// A batch of blocks, each shifted and scaled to fit.
pub struct Frame<S: Simd> {
    /// The texels.
    pub colors: [Color<S, 3>; 16],
    /// Units of `colors` in one of a decoder's levels.
    pub per_level: S::f32s,
    /// The inverse of that.
    levels_per_unit: S::f32s,
    /// The level at the middle of each channel.
    centre: Color<S, 3>,
}

/// The bits of the nearest half float from 0 to 65504.
#[inline(always)]
fn half_bits<S: Simd>(float_bits: S::u32s) -> S::f32s {
    // As signed words, floats from 0 up are in order, and the rest are negative.
    let bits = float_bits.bitcast::<S::i32s>().max(0).min(65504f32.to_bits() as i32);
    let normal = to_float::<S>(((bits + (1 << 12)) >> 13).bitcast()) - (112 << 10) as f32;
    let subnormal = (bits.bitcast::<S::f32s>() * (1 << 24) as f32).min(1024.0).round_ties_even();
    normal.max(subnormal)
}

impl<S: Simd> Frame<S> {
    /// The blocks from number `first` on, one to a lane.
    #[inline(always)]
    pub fn gather(simd: S, grid: &Grid<'_, f32>, first: usize) -> Self {
        let zero = splat(simd, 0.0);
        let mut frame =
            Self { colors: [[zero; 3]; 16], per_level: zero, levels_per_unit: zero, centre: [zero; 3] };
        let (mut least, mut most) = ([splat(simd, f32::MAX); 3], [zero; 3]);
        let mut spare = None;
        let (rows, stride) = grid.rows(first, S::u32s::LEN, &mut spare);
        for (y, colors) in frame.colors.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let row = &rows[y * stride..].as_chunks::<4>().0[..S::u32s::LEN];
            let words = gather_words(
                simd,
                #[inline(always)]
                |lane| bytemuck::cast_ref(&row[lane]),
            );
            for (color, words) in colors.iter_mut().zip(words.as_chunks::<4>().0) {
                *color = each!(c in 3 => half_bits::<S>(words[c]));
                least = each!(c in 3 => least[c].min(color[c]));
                most = each!(c in 3 => most[c].max(color[c]));
            }
        }
        let range = (most[0] - least[0]).max(most[1] - least[1]).max(most[2] - least[2]);
        let scale = splat(simd, WIDTH) / range.max(WIDTH);
        let middle = each!(c in 3 => ((least[c] + most[c]) * 0.5).floor());
        for color in &mut frame.colors {
            *color = each!(c in 3 => ((color[c] - middle[c]) * scale + MIDDLE).round_ties_even());
        }
        frame.per_level = scale * HALVES_PER_LEVEL;
        frame.levels_per_unit = frame.per_level.recip();
        frame.centre = each!(c in 3 => (middle[c] + 0.5) * (1.0 / HALVES_PER_LEVEL));
        frame
    }

    /// The level of a channel's value, held far enough inside the frame to be rounded in any mode.
    #[inline(always)]
    pub fn to_level(&self, value: S::f32s, channel: usize) -> S::f32s {
        (value - MIDDLE).max(-448.0).min(448.0) * self.levels_per_unit + self.centre[channel]
    }

    /// The unrounded value of a channel's level.
    #[inline(always)]
    pub fn to_value(&self, level: S::f32s, channel: usize) -> S::f32s {
        (level - self.centre[channel]) * self.per_level + MIDDLE
    }
}
