//! One half of a block in floats, for the scores and guesses that count clamping.

use fearless_simd::prelude::*;

use super::block::{Batch, NEVER, Palette, QUADRANTS, Rgb, expand, expansion};
use super::halves::{LARGE, SMALL};
use super::pairs::sum;
use crate::lanes::{channel, each, lookup, splat};

/// How near to 0 or 255 a value must be for clamping to be worth seeking.
const MARGIN: f32 = 12.0;

#[derive(Clone, Copy)]
pub struct Side<S: Simd> {
    pub colors: [Rgb<S>; 8],
    pub present: [S::f32s; 8],
    pub lumas: [S::f32s; 8],
    pub count: S::f32s,
    pub sum: Rgb<S>,
}

/// The palette of a half with this [word](super::halves::words).
#[inline(always)]
pub fn palette<S: Simd>(batch: &Batch<S>, differential: S::mask32s, word: S::u32s) -> Palette<S> {
    let simd = batch.simd;
    let scale = differential.select(splat(simd, expansion(5)), splat(simd, expansion(4)));
    let (base, table) = (each!(c in 3 => expand::<S>(channel::<S>(word, c), scale)), channel::<S>(word, 3));
    let small = batch.holes.select(splat(simd, 0.0), lookup(simd, &SMALL, table));
    let large = lookup(simd, &LARGE, table);
    Palette::new(batch, [&base; 4], [small, large, -small, -large])
}

impl<S: Simd> Side<S> {
    #[inline(always)]
    pub fn new(batch: &Batch<S>, flip: S::mask32s, half: usize) -> Self {
        let (mut colors, mut present) = ([batch.colors[0]; 8], [batch.present[0]; 8]);
        for i in 0..4 {
            let [corner, across, down] =
                [3 * half, 1 + half, 2 - half].map(|quadrant| QUADRANTS[quadrant][i]);
            (colors[i], present[i]) = (batch.colors[corner], batch.present[corner]);
            colors[i + 4] = each!(c in 3 => flip.select(batch.colors[across][c], batch.colors[down][c]));
            present[i + 4] = flip.select(batch.present[across], batch.present[down]);
        }
        Self {
            colors,
            present,
            lumas: each!(i in 8 => batch.luma(&colors[i])),
            count: sum(present),
            sum: each!(c in 3 => sum(each!(i in 8 => colors[i][c]))),
        }
    }

    #[inline(always)]
    pub fn score(&self, batch: &Batch<S>, differential: S::mask32s, word: S::u32s) -> S::f32s {
        palette(batch, differential, word).score(batch.simd, &self.colors, &self.present)
    }

    /// Where some value is near enough to an end of the range for [`Self::clamping_guess`] to help.
    #[inline(always)]
    pub fn saturates(&self) -> S::mask32s {
        let (mut least, mut most) = (self.colors[0][0], self.colors[0][0]);
        for &value in self.colors.as_flattened() {
            (least, most) = (least.min(value), most.max(value));
        }
        least.simd_lt(MARGIN) | most.simd_gt(255.0 - MARGIN)
    }

    /// A base colour and table that put clamping to use, as black outlines and pure colours need. It
    /// reduces the half to a darker and a lighter colour, and tries them on two modifiers at a time
    /// of the largest `tables`.
    #[inline(always)]
    pub fn clamping_guess(&self, batch: &Batch<S>, tables: usize) -> (Rgb<S>, S::f32s) {
        let simd = batch.simd;
        let (zero, total) = (splat(simd, 0.0), batch.luma(&self.sum));
        let light =
            each!(i in 8 => (self.lumas[i] * self.count).simd_gt(total).select(self.present[i], zero));
        let light_sum = each!(c in 3 => sum(each!(i in 8 => self.colors[i][c] * light[i])));
        let counts = [self.count - sum(light), sum(light)];
        let dark = each!(c in 3 => (self.sum[c] - light_sum[c]) / counts[0].max(1.0));
        let light =
            each!(c in 3 => counts[1].simd_eq(0.0).select(dark[c], light_sum[c] / counts[1].max(1.0)));
        let light_share = counts[1] / self.count.max(1.0);
        let mean = each!(c in 3 => dark[c] + (light[c] - dark[c]) * light_share);
        // Each channel can clamp at the end that it is nearer to, which frees it to suit the other colour.
        let at_top = each!(c in 3 => (dark[c] + light[c]).simd_gt(255.0));
        let free = each!(c in 3 => at_top[c].select(dark[c], light[c]));

        let (mut least, mut best, mut best_table) = (splat(simd, NEVER), mean, zero);
        for (table, (&small, &large)) in SMALL.iter().zip(&LARGE).enumerate().skip(8 - tables) {
            let (small, large) =
                (batch.holes.select(zero, splat(simd, small.into())), splat(simd, large.into()));
            for [down, up] in
                [[-large, large], [-large, small], [-small, large], [-large, -small], [small, large]]
            {
                let mean_modifier = down + (up - down) * light_share;
                let mut error = zero;
                let base = each!(c in 3 => {
                    let bases = [mean[c] - mean_modifier, free[c] - at_top[c].select(down, up)];
                    let bases = each!(k in 2 => bases[k].max(0.0).min(255.0));
                    let errors = each!(k in 2 => {
                        let dark_miss = (bases[k] + down).max(0.0).min(255.0) - dark[c];
                        let light_miss = (bases[k] + up).max(0.0).min(255.0) - light[c];
                        dark_miss * dark_miss * counts[0] + light_miss * light_miss * counts[1]
                    });
                    error += errors[0].min(errors[1]) * batch.weights[c];
                    errors[1].simd_le(errors[0]).select(bases[1], bases[0])
                });
                let better = error.simd_lt(least);
                best = each!(c in 3 => better.select(base[c], best[c]));
                best_table = better.select(splat(simd, table as f32), best_table);
                least = least.min(error);
            }
        }
        (best, best_table)
    }
}
