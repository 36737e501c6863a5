//! ETC2's T and H modes, for blocks of two hues. Both have two four-bit colours and a distance along
//! the grey axis. T paints with the first colour alone and the second at three points; H with each at two.

use fearless_simd::prelude::*;

use super::block::{Batch, Block, NEVER, Palette, Rgb, overflowing};
use crate::lanes::fit::{Moments, dot, principal_axis};
use crate::lanes::{each, lookup, round_within, splat, to_word};

const DISTANCES: [u8; 8] = [3, 6, 11, 16, 23, 32, 41, 64];

/// How much of the spread along the grey axis each way of splitting the texels ignores.
const GREY_DISCOUNTS: [f32; 3] = [0.85, 0.0, 0.6];

#[derive(Clone, Copy)]
pub struct Plan {
    /// The squared error under which a block is left as it is.
    pub least_error: f32,
    /// How many of [`GREY_DISCOUNTS`] to try.
    pub splits: usize,
    /// Rounds of moving the colours to suit the selectors.
    pub refits: usize,
    /// How far from the estimated distance to look.
    pub distances: i32,
}

#[derive(Clone, Copy)]
struct Paints<S: Simd> {
    is_h: S::mask32s,
    codes: [Rgb<S>; 2],
    distance: S::f32s,
}

impl<S: Simd> Paints<S> {
    #[inline(always)]
    fn select(mask: S::mask32s, a: &Self, b: &Self) -> Self {
        Self {
            is_h: mask.select(a.is_h, b.is_h),
            codes: each!(k in 2 => each!(c in 3 => mask.select(a.codes[k][c], b.codes[k][c]))),
            distance: mask.select(a.distance, b.distance),
        }
    }

    /// H stores the lowest bit of its distance as the order of its colours; equal colours mean 1.
    #[inline(always)]
    fn storable(self) -> Self {
        let [first, second] = each!(k in 2 => self.codes[k][0].mul_add(256.0, self.codes[k][1].mul_add(16.0, self.codes[k][2])));
        let odd = (to_word::<S>(self.distance) & 1).simd_eq(1);
        let wrong = self.is_h & (odd ^ first.simd_ge(second));
        let distance = (wrong & first.simd_eq(second)).select(self.distance + 1.0, self.distance);
        Self::select(wrong, &Self { codes: [self.codes[1], self.codes[0]], distance, ..self }, &self)
    }

    #[inline(always)]
    fn modifiers(&self, simd: S) -> [S::f32s; 4] {
        let distance = lookup(simd, &DISTANCES, self.distance);
        let of_h = self.is_h.select(distance, splat(simd, 0.0));
        [of_h, distance - of_h - of_h, of_h, -distance]
    }

    #[inline(always)]
    fn palette(&self, batch: &Batch<S>) -> Palette<S> {
        let [first, second] = each!(k in 2 => each!(c in 3 => self.codes[k][c] * 17.0));
        let between = each!(c in 3 => self.is_h.select(first[c], second[c]));
        Palette::new(batch, [&first, &between, &second, &second], self.modifiers(batch.simd))
    }

    /// With each colour at the mean of its texels, less their modifiers.
    #[inline(always)]
    fn refitted(&self, batch: &Batch<S>) -> Self {
        let (palette, modifiers) = (self.palette(batch), self.modifiers(batch.simd));
        let mut groups = Groups::new(batch.simd);
        for (color, &present) in batch.colors.iter().zip(&batch.present) {
            let (high, low) = palette.nearest(color);
            let modifier =
                high.select(low.select(modifiers[3], modifiers[2]), low.select(modifiers[1], modifiers[0]));
            groups.add(batch.simd, high | (low & !self.is_h), &each!(c in 3 => color[c] - modifier), present);
        }
        Self { codes: codes::<S>(&groups.means()), ..*self }
    }

    #[inline(always)]
    fn pack(&self) -> S::u32s {
        let [[r, g, b], second] = each!(k in 2 => each!(c in 3 => to_word::<S>(self.codes[k][c])));
        let (second, distance) = (second[0] << 8 | second[1] << 4 | second[2], to_word::<S>(self.distance));
        let t = (r & 12) << 25
            | (r & 3) << 24
            | g << 20
            | b << 16
            | second << 4
            | (distance & 6) << 1
            | (distance & 1);
        let h = r << 27 | (g & 14) << 23 | (g & 1) << 20 | (b & 8) << 16 | (b & 7) << 15 | second << 3;
        self.is_h
            .select(overflowing::<S>(h | (distance & 4) | (distance & 2) >> 1, 1), overflowing::<S>(t, 0))
    }
}

#[inline(always)]
fn codes<S: Simd>(colors: &[Rgb<S>; 2]) -> [Rgb<S>; 2] {
    each!(k in 2 => each!(c in 3 => round_within::<S>(colors[k][c] * (1.0 / 17.0), 15.0)))
}

/// The sums of two groups of texels.
struct Groups<S: Simd> {
    counts: [S::f32s; 2],
    sums: [Rgb<S>; 2],
}

impl<S: Simd> Groups<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { counts: [splat(simd, 0.0); 2], sums: [[splat(simd, 0.0); 3]; 2] }
    }

    #[inline(always)]
    fn add(&mut self, simd: S, second: S::mask32s, color: &Rgb<S>, present: S::f32s) {
        let in_second = second.select(present, splat(simd, 0.0));
        for (k, share) in [present - in_second, in_second].into_iter().enumerate() {
            self.counts[k] += share;
            self.sums[k] = each!(c in 3 => color[c].mul_add(share, self.sums[k][c]));
        }
    }

    #[inline(always)]
    fn means(&self) -> [Rgb<S>; 2] {
        let scales = each!(k in 2 => self.counts[k].max(1.0).recip());
        each!(k in 2 => each!(c in 3 => self.sums[k][c] * scales[k]))
    }
}

/// Splits the texels across their principal axis, and guesses an H and a T block from the two groups.
#[inline(always)]
fn guess<S: Simd>(batch: &Batch<S>, moments: &Moments<S, 3>, grey_discount: f32) -> [Paints<S>; 2] {
    let simd = batch.simd;
    // The covariance, and then the axis, as they are once the grey axis has been squashed.
    let (covariance, squash) = (moments.covariance(), grey_discount / 3.0);
    let rows = each!(i in 3 => (covariance[i][0] + covariance[i][1] + covariance[i][2]) * squash);
    let all = (rows[0] + rows[1] + rows[2]) * squash;
    let axis = principal_axis::<S, 3>(
        &each!(i in 3 => each!(j in 3 => covariance[i][j] - rows[i] - rows[j] + all)),
        1,
    );
    let axis = each!(c in 3 => axis[c] - (axis[0] + axis[1] + axis[2]) * squash);

    let middle = dot::<S, 3>(&moments.mean(), &axis);
    let mut in_second = [batch.holes; 16];
    let mut groups = Groups::new(simd);
    for (i, color) in batch.colors.iter().enumerate() {
        in_second[i] = dot::<S, 3>(color, &axis).simd_gt(middle);
        groups.add(simd, in_second[i], color, batch.present[i]);
    }
    let means = groups.means();
    let lumas = each!(k in 2 => dot::<S, 3>(&means[k], &batch.weights));
    let (mut spread, mut second_spread) = (splat(simd, 0.0), splat(simd, 0.0));
    for (i, color) in batch.colors.iter().enumerate() {
        let distance = (batch.luma(color) - in_second[i].select(lumas[1], lumas[0])).abs() * batch.present[i];
        spread += distance;
        second_spread = in_second[i].select(second_spread + distance, second_spread);
    }

    // T gives its three points to the group that spreads more.
    let swap = (spread - second_spread).simd_gt(second_spread);
    let wider = swap.select(spread - second_spread, second_spread)
        / swap.select(groups.counts[0], groups.counts[1]).max(1.0);
    let [of_h, of_t] = each!(k in 2 => {
        let wanted = [spread / moments.count.max(1.0), wider * 1.4][k] * (2.0 / batch.total_weight);
        let mut index = splat(simd, 0.0);
        for pair in DISTANCES.windows(2) {
            index = wanted.simd_gt(f32::from(pair[0] + pair[1])).select(index + 1.0, index);
        }
        index
    });
    let codes = codes::<S>(&means);
    let t = Paints { is_h: S::mask32s::splat(simd, false), codes, distance: of_t };
    let swapped = Paints { codes: [codes[1], codes[0]], ..t };
    [
        Paints { is_h: S::mask32s::splat(simd, true), codes, distance: of_h },
        Paints::select(swap, &swapped, &t),
    ]
}

/// Replaces the blocks that T or H would encode better.
#[inline(always)]
pub fn improve<S: Simd>(batch: &Batch<S>, plan: &Plan, block: &mut Block<S>) {
    let simd = batch.simd;
    let wanting = (block.score + batch.energy()).simd_gt(plan.least_error * batch.total_weight / 3.0);
    if !wanting.any_true() {
        return;
    }
    let mut moments = Moments::new(simd);
    for (color, &present) in batch.colors.iter().zip(&batch.present) {
        moments.add(color, present);
    }
    let mut least = splat(simd, NEVER);
    let mut best = Paints { is_h: wanting, codes: [[splat(simd, 0.0); 3]; 2], distance: splat(simd, 0.0) };
    for &grey_discount in &GREY_DISCOUNTS[..plan.splits] {
        for mut paints in guess(batch, &moments, grey_discount) {
            let mut own_least = splat(simd, NEVER);
            for round in 0..=plan.refits {
                let start = if round == 0 { paints } else { paints.refitted(batch) };
                for change in -plan.distances..plan.distances + 1 {
                    let trial =
                        Paints { distance: (start.distance + change as f32).max(0.0).min(7.0), ..start }
                            .storable();
                    let score = trial.palette(batch).score(simd, &batch.colors, &batch.present);
                    paints = Paints::select(score.simd_lt(own_least), &trial, &paints);
                    own_least = own_least.min(score);
                }
            }
            best = Paints::select(own_least.simd_lt(least), &paints, &best);
            least = least.min(own_least);
        }
    }
    let score = wanting.select(least, splat(simd, NEVER));
    if score.simd_lt(block.score).any_true() {
        block.keep(Block { score, high: best.pack(), low: batch.selectors([&best.palette(batch); 4]) });
    }
}
