//! Finds the endpoints and indices of one subset, as an ASTC decoder blends them.

use fearless_simd::prelude::*;

use super::modes::Mode;
use crate::bptc::subset::{Margins, Stiffness, Subset};
use crate::lanes::fit::{Color, LeastSquares, dot};
use crate::lanes::{each, round_within, splat, to_float};

/// How hard to search for a line.
#[derive(Clone, Copy)]
pub struct Care {
    /// Guesses at its indices: 12 at most.
    pub guesses: usize,
    /// How often its endpoints are then fitted to the best indices so far.
    pub refits: usize,
}

/// A line through the colours of a subset.
#[derive(Clone, Copy)]
pub struct Line<S: Simd, const C: usize> {
    /// The colours at the first and the last index.
    pub ends: [Color<S, C>; 2],
    /// The weighted squared error of the members.
    pub error: S::f32s,
}

/// The `C` channels of a batch that share their lines.
pub struct Channels<'a, S: Simd, const C: usize> {
    /// The texels.
    pub colors: [Color<S, C>; 16],
    /// The square root of what each channel's error counts for.
    pub scales: Color<S, C>,
    /// The mode.
    pub mode: &'a Mode,
}

/// Gives texels their places between a pair of endpoints.
pub struct Ramp<S: Simd, const C: usize> {
    axis: Color<S, C>,
    origin: S::f32s,
    top: f32,
    /// What an index is multiplied by to repeat its bits up to six.
    widening: f32,
    start: Color<S, C>,
    slope: Color<S, C>,
}

impl<S: Simd, const C: usize> Ramp<S, C> {
    /// The index nearest to `color`.
    #[inline(always)]
    pub fn index(&self, color: &Color<S, C>) -> S::f32s {
        round_within::<S>(dot::<S, C>(color, &self.axis) + self.origin, self.top)
    }

    /// The sixty-fourths of the way at which an index lies.
    #[inline(always)]
    pub fn weight(&self, index: S::f32s) -> S::f32s {
        let widened = (index * self.widening).floor();
        widened.simd_gt(32.0).select(widened + 1.0, widened)
    }

    /// The colour at a weight. The sum has 22 bits, and so is exact.
    #[inline(always)]
    pub fn color(&self, weight: S::f32s) -> Color<S, C> {
        each!(c in C => weight.mul_add(self.slope[c], self.start[c]).floor())
    }
}

impl<S: Simd, const C: usize> Channels<'_, S, C> {
    /// The best line for `subset`, a word as in [`crate::bptc::shapes`].
    #[inline(never)]
    pub fn fit(&self, subset: S::u32s, care: Care) -> Line<S, C> {
        subset.token().vectorize(
            #[inline(always)]
            || self.search(subset, care),
        )
    }

    /// The ramp between `ends`.
    #[inline(always)]
    pub fn ramp(&self, ends: &[Color<S, C>; 2]) -> Ramp<S, C> {
        let top = ((1 << self.mode.index_bits) - 1) as f32;
        let span = each!(c in C => ends[1][c] - ends[0][c]);
        let axis = each!(c in C => span[c] * self.scales[c] * self.scales[c]);
        let scale = dot::<S, C>(&span, &axis).max(0.25).recip() * top;
        let axis = each!(c in C => axis[c] * scale);
        // Decoders of bytes round dark blends down and light ones up, and GPUs do not: this splits the difference.
        let start = each!(c in C => ends[0][c] - 0.25 + (ends[0][c] + ends[1][c]) * (1.0 / 1024.0));
        Ramp {
            axis,
            origin: -dot::<S, C>(&start, &axis),
            top,
            widening: [63.0, 21.0, 9.0, 4.25, 2.0625][self.mode.index_bits as usize - 1],
            // Decoders repeat each byte to make 16 bits, blend those, and keep the top eight.
            start: each!(c in C => ends[0][c] * (257.0 / 256.0) + 32.0 / 16384.0),
            slope: each!(c in C => span[c] * (257.0 / 16384.0)),
        }
    }

    #[inline(always)]
    fn search(&self, word: S::u32s, care: Care) -> Line<S, C> {
        let (simd, index_bits) = (word.token(), self.mode.index_bits);
        let zero = splat(simd, 0.0);
        let subset = Subset::<S, C>::new(&self.colors, &self.scales, word, index_bits, &[zero; C]);
        let margins: &[Margins] = match index_bits {
            1 => &[[0.0; 2]],
            5 => &[[0.0, 0.0], [1.0, 1.0], [0.0, 2.0], [2.0, 0.0]][..care.guesses.min(4)],
            _ => subset.margins(care.guesses),
        };
        let shares = each!(texel in 16 => to_float::<S>(word >> texel as u32 & 1));
        let mut best = Line::<S, C> { ends: [[zero; C]; 2], error: splat(simd, f32::MAX) };
        for attempt in 0..margins.len() + care.refits {
            let mut sums = LeastSquares::new(simd);
            if let Some(&margins) = margins.get(attempt) {
                sums = subset.guess(margins);
            } else {
                let ramp = self.ramp(&best.ends);
                for (color, &share) in self.colors.iter().zip(&shares) {
                    sums.add(color, ramp.weight(ramp.index(color)) * share);
                }
            }
            let ends = self.round_ends(&subset, &sums);
            let (ramp, mut errors) = (self.ramp(&ends), [zero; C]);
            for (color, &share) in self.colors.iter().zip(&shares) {
                let decoded = ramp.color(ramp.weight(ramp.index(color)));
                for c in 0..C {
                    let miss = decoded[c] - color[c];
                    errors[c] = miss.mul_add(miss * share, errors[c]);
                }
            }
            if index_bits == 5 {
                // Half of what is lost in a transcode to BC7, which has half as many steps.
                errors = each!(c in C => errors[c] + (ends[1][c] - ends[0][c]) * (ends[1][c] - ends[0][c]) * 0.004);
            }
            let error = dot::<S, C>(&errors, &subset.weights);
            let better = error.simd_lt(best.error);
            best.ends = each!(end in 2 => each!(c in C => better.select(ends[end][c], best.ends[end][c])));
            best.error = best.error.min(error);
        }
        best
    }

    /// The storable endpoints that best suit the indices behind `sums`. The second makes up for the first.
    #[inline(always)]
    fn round_ends(&self, subset: &Subset<'_, S, C>, sums: &LeastSquares<S, C>) -> [Color<S, C>; 2] {
        let ([start, end], give) = (subset.solve(sums), Stiffness::of(sums, subset.count).give);
        let range = self.mode.range;
        let first = each!(c in C => range.nearest::<S>(start[c]));
        [first, each!(c in C => range.nearest::<S>(end[c] - (first[c] - start[c]) * give))]
    }
}
