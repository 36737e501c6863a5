//! The block of BC4, BC5 and BC3's alpha: two bytes, and a 3-bit index for each texel.
//!
//! The palette is a ramp of eight values, or a ramp of six beside 0 and 255. The search fits ramps
//! by least squares from several starts, and judges each by its exact error.

use fearless_simd::prelude::*;

use super::pairs::{self, Pairs};
use super::plans::{RampPlan, Trial};
use crate::lanes::fit::LeastSquares;
use crate::lanes::{each, round_within, splat, to_word};

/// How to encode one channel.
#[derive(Clone, Copy)]
pub struct RampEncoder {
    /// The search.
    pub plan: &'static RampPlan,
    /// Whether 0 and 255 must come back exactly, as alpha's must.
    pub exact_extremes: bool,
}

/// The ends of a ramp, `low` below `high`, and its squared error.
#[derive(Clone, Copy)]
struct Ramp<S: Simd> {
    low: S::f32s,
    high: S::f32s,
    error: S::f32s,
}

/// A batch of blocks, to be given ramps of `LAST + 1` values.
struct Block<'a, S: Simd, const LAST: u8> {
    values: &'a Pairs<S>,
    /// All ones at the texels that the ramp must serve.
    served: Pairs<S>,
    count: S::f32s,
    sum: S::f32s,
    /// The least and the greatest of those texels.
    extent: [S::f32s; 2],
    /// The most that the low end may be, and the least that the high end may be.
    limits: [S::f32s; 2],
}

impl RampEncoder {
    /// The two words of each block. Several formats call this, and share one copy of it.
    #[inline(never)]
    pub fn words<S: Simd>(&self, simd: S, values: &Pairs<S>) -> [S::u32s; 2] {
        simd.vectorize(
            #[inline(always)]
            || self.search(simd, values),
        )
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, values: &Pairs<S>) -> [S::u32s; 2] {
        let (least, greatest) = (pairs::least::<S>(values), pairs::greatest::<S>(values));
        let exact = S::mask32s::splat(simd, self.exact_extremes);
        let (has_zero, has_full) = (least.simd_eq(0.0), greatest.simd_eq(255.0));
        let block = Block::<S, 7> {
            values,
            served: *values,
            count: splat(simd, 16.0),
            sum: pairs::sum::<S>(values),
            extent: [least, greatest],
            limits: [
                (exact & has_zero).select(least, splat(simd, 255.0)),
                (exact & has_full).select(greatest, splat(simd, 0.0)),
            ],
        };
        let ramp = block.search(self.plan.eight_values);
        let words = block.pack(&ramp);

        let margin = (greatest - least) * 0.0625;
        let near_extreme = least.simd_le(margin) | greatest.simd_ge(-margin + 255.0);
        let wanted = near_extreme | S::mask32s::splat(simd, self.plan.always_six_values);
        let wanted = wanted & ramp.error.simd_gt(0.0);
        if wanted.all_false() {
            return words;
        }
        let block = Block::<S, 5>::without_extremes(simd, values, margin);
        let other = block.search(self.plan.six_values);
        let chosen = wanted & other.error.simd_lt(ramp.error);
        let other = block.pack(&other);
        each!(i in 2 => chosen.select(other[i], words[i]))
    }
}

impl<'a, S: Simd, const LAST: u8> Block<'a, S, LAST> {
    const STEPS: f32 = LAST as f32;
    const HAS_EXTREMES: bool = LAST == 5;

    /// Leaves the texels within `margin` of 0 and 255 to those two values.
    #[inline(always)]
    fn without_extremes(simd: S, values: &'a Pairs<S>, margin: S::f32s) -> Self {
        let margin = pairs::spread::<S>(margin);
        let served = each!(i in 8 => to_extreme::<S>(values[i]).simd_gt(margin).to_vector());
        let kept = each!(i in 8 => values[i] & served[i]);
        let greatest = pairs::greatest::<S>(&kept);
        let least = pairs::least::<S>(&each!(i in 8 => kept[i] | !served[i] & 255));
        Self {
            values,
            served,
            count: -pairs::sum::<S>(&served),
            sum: pairs::sum::<S>(&kept),
            extent: [least.min(greatest), greatest],
            limits: [splat(simd, 255.0), splat(simd, 0.0)],
        }
    }

    #[inline(always)]
    fn search(&self, trials: &[Trial]) -> Ramp<S> {
        let [least, greatest] = self.extent;
        let mut best = self.within_limits(least, greatest);
        // A ramp with steps of one holds every value in its reach.
        let rough = (greatest - least).simd_gt(Self::STEPS);
        if !Self::HAS_EXTREMES && rough.all_false() {
            return Ramp { error: splat(least.token(), 0.0), ..best };
        }
        best.error = self.error(&best);
        for trial in trials {
            let (low, high) = if trial.from_best { (best.low, best.high) } else { (least, greatest) };
            let unit = if trial.refit { (high - low) * (1.0 / Self::STEPS) } else { splat(low.token(), 1.0) };
            let (mut low, mut high) = (low + unit * trial.shifts[0], high + unit * trial.shifts[1]);
            if trial.refit {
                [low, high] = self.fit(low, high);
            }
            let ramp = self.within_limits(low, high);
            let error = self.error(&ramp);
            let better = error.simd_lt(best.error);
            best = Ramp {
                low: better.select(ramp.low, best.low),
                high: better.select(ramp.high, best.high),
                error: error.min(best.error),
            };
        }
        best
    }

    /// The nearest ramp that can be stored, with steps of at least one. Its error is not yet known.
    #[inline(always)]
    fn within_limits(&self, low: S::f32s, high: S::f32s) -> Ramp<S> {
        let low = round_within::<S>(low.min(self.limits[0]), 255.0 - Self::STEPS);
        let high = high.max(self.limits[1]).max(low + Self::STEPS).min(255.0).round_ties_even();
        Ramp { low, high, error: low }
    }

    /// Each texel's nearest step of the ramp that starts at the whole number `low`.
    #[inline(always)]
    fn steps(&self, low: S::f32s, length: S::f32s) -> Pairs<S> {
        let scale = splat(low.token(), Self::STEPS * 8192.0) / length + 0.5;
        let (low, length, scale) =
            (pairs::spread::<S>(low), pairs::spread::<S>(length), pairs::spread::<S>(scale));
        each!(i in 8 => {
            let offset = (self.values[i] - low).max(0).min(length);
            ((offset * scale + 4096).bitcast::<S::u16s>() >> 13).bitcast()
        })
    }

    /// The ideal ends for the steps that texels take on a ramp from `low` to `high`.
    #[inline(always)]
    fn fit(&self, low: S::f32s, high: S::f32s) -> [S::f32s; 2] {
        let low = low.round_ties_even();
        let mut steps = self.steps(low, (high.round_ties_even() - low).max(Self::STEPS));
        if Self::HAS_EXTREMES {
            steps = each!(i in 8 => steps[i] & self.served[i]);
        }
        let sums = LeastSquares::<S, 1> {
            indices: pairs::sum::<S>(&steps),
            squares: pairs::dot::<S>(&steps, &steps),
            weighted: [pairs::dot::<S>(&steps, self.values)],
        };
        let [[low], [high]] = sums.solve(self.count, &[self.sum], Self::STEPS);
        [low, high]
    }

    /// Each texel's step of `ramp`, and its distance from the value that a decoder gives that step.
    #[inline(always)]
    fn misses(&self, ramp: &Ramp<S>) -> [Pairs<S>; 2] {
        let length = ramp.high - ramp.low;
        let steps = self.steps(ramp.low, length);
        let stride = pairs::spread::<S>(length * (256.0 / Self::STEPS) + 0.5);
        let start = pairs::spread::<S>(ramp.low * 256.0 + 128.0);
        let misses = each!(i in 8 => {
            self.values[i] - ((steps[i] * stride + start).bitcast::<S::u16s>() >> 8).bitcast::<S::i16s>()
        });
        [steps, misses]
    }

    #[inline(always)]
    fn error(&self, ramp: &Ramp<S>) -> S::f32s {
        let [_, mut misses] = self.misses(ramp);
        if Self::HAS_EXTREMES {
            misses = each!(i in 8 => misses[i].abs().min(to_extreme::<S>(self.values[i])));
        }
        pairs::dot::<S>(&misses, &misses)
    }

    /// Lays out a block. The order of the ends is what tells a decoder the kind of palette.
    #[inline(always)]
    fn pack(&self, ramp: &Ramp<S>) -> [S::u32s; 2] {
        let [steps, misses] = self.misses(ramp);
        let last = i16::from(LAST);
        let indices = each!(i in 8 => {
            // The two ends come first, and then the values between them.
            let step = if Self::HAS_EXTREMES { steps[i] } else { steps[i] ^ last };
            let index = step.simd_eq(last).select(step - (last - 1), step + step.min(1));
            if Self::HAS_EXTREMES {
                let extreme = to_extreme::<S>(self.values[i]).simd_le(misses[i].abs());
                extreme.select((self.values[i] >> 7) + 6, index)
            } else {
                index
            }
        });
        let (first, second) = if Self::HAS_EXTREMES { (ramp.low, ramp.high) } else { (ramp.high, ramp.low) };
        let (even_rows, odd_rows) = (pairs::pack::<S>(&indices[..4], 3), pairs::pack::<S>(&indices[4..], 3));
        [
            to_word::<S>(first + second * 256.0) | even_rows << 16 | odd_rows << 28,
            (odd_rows & 0xFFF) >> 4 | even_rows >> 16 << 8 | odd_rows >> 16 << 20,
        ]
    }
}

/// The distance to the nearer of 0 and 255.
#[inline(always)]
fn to_extreme<S: Simd>(values: S::i16s) -> S::i16s {
    values.min(values ^ 255)
}
