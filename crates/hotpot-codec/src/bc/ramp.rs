//! The block of BC4, BC5 and BC3's alpha: two bytes, and a 3-bit index for each texel.
//!
//! The palette is a ramp of eight values, or a ramp of six beside 0 and 255. A trial takes a ramp,
//! gives each texel its nearest step, fits the ends to those steps, and measures the exact error.

use fearless_simd::prelude::*;

use super::pairs::{self, Pairs};
use super::plans::{Plan, Trial};
use crate::lanes::fit::LeastSquares;
use crate::lanes::{each, round_within, splat, to_word};

/// The last step of the ramp that has 0 and 255 beside it.
const SHORT: i16 = 5;
/// The last step of the ramp that does not.
const LONG: i16 = 7;
/// The short ramp leaves to 0 and 255 the texels that are within this share of the block's range.
const MARGIN: f32 = 0.0625;

/// How to encode one channel.
#[derive(Clone, Copy)]
pub struct RampEncoder {
    /// The search.
    pub plan: &'static Plan,
    /// Whether 0 and 255 must come back exactly, as alpha's must.
    pub exact_extremes: bool,
}

/// The low and high ends of a ramp.
type Ends<S> = [<S as Simd>::f32s; 2];

/// One block for each lane, and the state of their search.
#[derive(Clone, Copy)]
pub struct Batch<S: Simd> {
    pub values: Pairs<S>,
    /// All ones at the texels that the short ramp must serve.
    served: Pairs<S>,
    /// The count, sum and extent of the texels that the present ramp must serve.
    count: S::f32s,
    sum: S::f32s,
    extent: Ends<S>,
    /// The most that the low end may be, and the least that the high end may be.
    limits: Ends<S>,
    /// The lanes that the present kind of ramp may improve, and whether there are any.
    open: S::mask32s,
    active: bool,
    on_trial: Ends<S>,
    /// The best ramp so far, of either kind.
    best: Ends<S>,
    error: S::f32s,
    /// The ends and indices of the best finished ramp.
    pub words: [S::u32s; 2],
    words_error: S::f32s,
}

impl RampEncoder {
    /// Sets the `words` of each batch from its `values`.
    #[inline(always)]
    pub fn search<S: Simd>(&self, batches: &mut [Batch<S>]) {
        for batch in &mut *batches {
            batch.begin_long(self.exact_extremes);
        }
        try_all::<S, LONG>(batches, self.plan.long);
        for batch in &mut *batches {
            let [least, greatest] = batch.extent;
            let (solid, words) =
                (least.simd_eq(greatest), [to_word::<S>(least * 257.0), S::u32s::splat(least.token(), 0)]);
            let packed = if solid.all_true() { words } else { batch.pack::<LONG>() };
            batch.words = each!(i in 2 => solid.select(words[i], packed[i]));
            batch.begin_short(self.plan.always_short);
        }
        try_all::<S, SHORT>(batches, self.plan.short);
        for batch in batches.iter_mut().filter(|batch| batch.active) {
            let (better, words) =
                (batch.open & batch.error.simd_lt(batch.words_error), batch.pack::<SHORT>());
            batch.words = each!(i in 2 => better.select(words[i], batch.words[i]));
        }
    }
}

#[inline(always)]
fn try_all<S: Simd, const LAST: i16>(batches: &mut [Batch<S>], trials: &[Trial]) {
    for trial in trials {
        for batch in batches.iter_mut().filter(|batch| batch.active) {
            batch.shift::<LAST>(trial);
        }
        for batch in batches.iter_mut().filter(|batch| batch.active && trial.refit) {
            batch.fit::<LAST>();
        }
        for batch in batches.iter_mut().filter(|batch| batch.active) {
            batch.judge::<LAST>();
        }
    }
}

impl<S: Simd> Batch<S> {
    /// Room for a batch.
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let (zero, zeros) = (splat(simd, 0.0), [S::i16s::splat(simd, 0); 8]);
        Self {
            values: zeros,
            served: zeros,
            count: zero,
            sum: zero,
            extent: [zero; 2],
            limits: [zero; 2],
            open: S::mask32s::splat(simd, false),
            active: false,
            on_trial: [zero; 2],
            best: [zero; 2],
            error: zero,
            words: [S::u32s::splat(simd, 0); 2],
            words_error: zero,
        }
    }

    #[inline(always)]
    fn begin_long(&mut self, exact_extremes: bool) {
        let simd = self.sum.token();
        let (least, greatest) = (pairs::least::<S>(&self.values), pairs::greatest::<S>(&self.values));
        (self.count, self.sum, self.extent) =
            (splat(simd, 16.0), pairs::sum::<S>(&self.values), [least, greatest]);
        let exact = S::mask32s::splat(simd, exact_extremes);
        self.limits = [
            (exact & least.simd_eq(0.0)).select(least, splat(simd, 255.0)),
            (exact & greatest.simd_eq(255.0)).select(greatest, splat(simd, 0.0)),
        ];
        // A ramp with steps of one holds every value in its reach, in every decoder.
        self.best = self.storable::<LONG>(self.extent);
        self.open = (greatest - least).simd_gt(f32::from(LONG));
        self.active = self.open.any_true();
        self.error = self.open.select(splat(simd, f32::MAX), splat(simd, 0.0));
    }

    #[inline(always)]
    fn begin_short(&mut self, always: bool) {
        let (simd, [least, greatest]) = (self.sum.token(), self.extent);
        let margin = (greatest - least) * MARGIN;
        let near_extreme = least.simd_le(margin) | (greatest + margin).simd_ge(255.0);
        self.open = (near_extreme | S::mask32s::splat(simd, always)) & self.error.simd_gt(0.0);
        self.active = self.open.any_true();
        if !self.active {
            return;
        }
        let margin = pairs::spread::<S>(margin);
        self.served = each!(i in 8 => to_extreme::<S>(self.values[i]).simd_gt(margin).to_vector());
        let kept = each!(i in 8 => self.values[i] & self.served[i]);
        let greatest = pairs::greatest::<S>(&kept);
        let least = pairs::least::<S>(&each!(i in 8 => kept[i] | !self.served[i] & 255)).min(greatest);
        (self.count, self.sum, self.extent) =
            (-pairs::sum::<S>(&self.served), pairs::sum::<S>(&kept), [least, greatest]);
        self.limits = [splat(simd, 255.0), splat(simd, 0.0)];
        (self.words_error, self.error) = (self.error, splat(simd, f32::MAX));
    }

    /// The nearest ramp that can be stored, with steps of at least one.
    #[inline(always)]
    fn storable<const LAST: i16>(&self, [low, high]: Ends<S>) -> Ends<S> {
        let low = round_within::<S>(low.min(self.limits[0]), 255.0 - f32::from(LAST));
        [low, high.max(self.limits[1]).max(low + f32::from(LAST)).min(255.0).round_ties_even()]
    }

    #[inline(always)]
    fn shift<const LAST: i16>(&mut self, trial: &Trial) {
        let [low, high] = if trial.from_best { self.best } else { self.extent };
        let unit = if trial.refit { (high - low) * f32::from(LAST).recip() } else { splat(low.token(), 1.0) };
        self.on_trial = self.storable::<LAST>([low + unit * trial.shifts[0], high + unit * trial.shifts[1]]);
    }

    /// Each texel's nearest step of a ramp.
    #[inline(always)]
    fn steps<const LAST: i16>(&self, [low, high]: Ends<S>) -> Pairs<S> {
        let scale = pairs::spread::<S>(splat(low.token(), f32::from(LAST) * 8192.0) / (high - low) + 0.5);
        let (low, high) = (pairs::spread::<S>(low), pairs::spread::<S>(high));
        let offset = -(low * scale) + 4096;
        each!(i in 8 => ((self.values[i].max(low).min(high) * scale + offset).bitcast::<S::u16s>() >> 13).bitcast())
    }

    /// Moves the ends on trial to where they best suit their texels' steps.
    #[inline(always)]
    fn fit<const LAST: i16>(&mut self) {
        let mut steps = self.steps::<LAST>(self.on_trial);
        if LAST == SHORT {
            steps = each!(i in 8 => steps[i] & self.served[i]);
        }
        let sums = LeastSquares::<S, 1> {
            indices: pairs::sum::<S>(&steps),
            squares: pairs::dot::<S>(&steps, &steps),
            weighted: [pairs::dot::<S>(&steps, &self.values)],
        };
        let [[low], [high]] = sums.solve(self.count, &[self.sum], LAST.into());
        self.on_trial = self.storable::<LAST>([low, high]);
    }

    /// Each texel's distance from the value that a decoder gives its step.
    #[inline(always)]
    fn misses<const LAST: i16>(&self, [low, high]: Ends<S>, steps: &Pairs<S>) -> Pairs<S> {
        let stride = pairs::spread::<S>((high - low) * (256.0 / f32::from(LAST)) + 0.5);
        let start = pairs::spread::<S>(low * 256.0 + 128.0);
        each!(i in 8 => self.values[i] - ((steps[i] * stride + start).bitcast::<S::u16s>() >> 8).bitcast::<S::i16s>())
    }

    /// Keeps the ramp on trial where it is the best so far.
    #[inline(always)]
    fn judge<const LAST: i16>(&mut self) {
        let mut misses = self.misses::<LAST>(self.on_trial, &self.steps::<LAST>(self.on_trial));
        if LAST == SHORT {
            misses = each!(i in 8 => misses[i].abs().min(to_extreme::<S>(self.values[i])));
        }
        let error = pairs::dot::<S>(&misses, &misses);
        let better = error.simd_lt(self.error);
        self.best = each!(i in 2 => better.select(self.on_trial[i], self.best[i]));
        self.error = self.error.min(error);
    }

    /// Lays out the block. The order of its ends is what tells a decoder the kind of ramp.
    #[inline(always)]
    fn pack<const LAST: i16>(&self) -> [S::u32s; 2] {
        let ([low, high], steps) = (self.best, self.steps::<LAST>(self.best));
        // The two ends take indices 0 and 1, and the steps between them follow.
        let (ends, indices) = if LAST == LONG {
            (
                high + low * 256.0,
                each!(i in 8 => {
                    let index = -steps[i] & 7;
                    index ^ index.simd_lt(2).to_vector() & 1
                }),
            )
        } else {
            let misses = self.misses::<LAST>(self.best, &steps);
            (
                low + high * 256.0,
                each!(i in 8 => {
                    let (step, value) = (steps[i], self.values[i]);
                    let index = step.simd_eq(LAST).select(step.min(1), step + step.min(1));
                    to_extreme::<S>(value).simd_le(misses[i].abs()).select((value >> 7) + 6, index)
                }),
            )
        };
        let (even_rows, odd_rows) = (pairs::pack::<S>(&indices[..4], 3), pairs::pack::<S>(&indices[4..], 3));
        [
            to_word::<S>(ends) | even_rows << 16 | odd_rows << 28,
            (odd_rows & 0xFFF) >> 4 | even_rows >> 16 << 8 | odd_rows >> 16 << 20,
        ]
    }
}

/// The distance to the nearer of 0 and 255.
#[inline(always)]
fn to_extreme<S: Simd>(values: S::i16s) -> S::i16s {
    values.min(values ^ 255)
}
