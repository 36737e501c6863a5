//! The colour block of BC1, BC2 and BC3: two RGB565 endpoints, and a 2-bit index for each texel.
//!
//! A trial takes a line, gives each texel its nearest step along it, and finds the endpoints that
//! best suit those steps, with their error, from a few sums. The lines are the principal axis and
//! the best so far, stretched in various ways.

use fearless_simd::prelude::*;

use super::pairs::{self, Pairs};
use super::plans::Plan;
use crate::lanes::fit::{self, Color, LeastSquares, Moments};
use crate::lanes::{each, round_within, splat, to_word};

/// The largest value of each of an endpoint's fields.
const TOPS: [f32; 3] = [31.0, 63.0, 31.0];
/// The bytes that one unit of each field spans.
const UNITS: [f32; 3] = [255.0 / 31.0, 255.0 / 63.0, 255.0 / 31.0];
/// The most that the factors of a gauge can add up to, before rounding, if every colour's place is
/// to fit in 16 bits.
const FULL_GAUGE: f32 = 253.0;
/// Colours whose places by such a gauge differ by less than this are first treated as one.
const FLAT: f32 = 450.0;
/// Places along a line have this many bits of fraction, which leaves 16 bits room for 16 steps.
const FRACTION_BITS: u32 = 12;
/// How many of those steps lie before the palette. A texel beyond them all wraps round, but that
/// takes a palette so short that its colours hardly differ.
const STEPS_BEFORE: u16 = 6;

/// What a colour block may use, and how hard to search.
#[derive(Clone, Copy)]
pub struct ColorEncoder {
    /// The search.
    pub plan: &'static Plan,
    /// What each channel's squared error counts for.
    pub weights: [f32; 3],
    /// Whether the format has the three-colour mode, as only BC1 does.
    pub three_colors: bool,
    /// Texels with less alpha than this become holes.
    pub alpha_threshold: u8,
}

/// One block for each lane, and the state of their search.
#[derive(Clone, Copy)]
pub struct Batch<S: Simd> {
    /// Black at the holes, which so add nothing to any sum.
    channels: [Pairs<S>; 3],
    /// All ones at the holes, if `has_holes`.
    holes: Pairs<S>,
    has_holes: bool,
    moments: Moments<S, 3>,
    /// The lanes with more than one colour. The first trial settles the others.
    varied: S::mask32s,
    /// Whether the batch takes part in the present step of the search.
    active: bool,
    /// From the first texel to the last along the principal axis.
    principal: Line<S>,
    /// The factors of the gauge that finds those texels.
    factors: Color<S, 3>,
    /// The factors of red, green, blue and 1 that give a texel's place along the line on trial.
    gauge: [S::i16s; 4],
    sums: LeastSquares<S, 3>,
    /// The fields of the best endpoints in the present mode.
    ends: [Color<S, 3>; 2],
    /// Their squared error, less a term that is the same for all endpoints.
    error: S::f32s,
    /// The endpoints and indices of the best finished mode.
    pub words: [S::u32s; 2],
    words_error: S::f32s,
}

#[derive(Clone, Copy)]
struct Line<S: Simd> {
    middle: Color<S, 3>,
    /// From the first colour to the last.
    span: Color<S, 3>,
}

impl<S: Simd> Line<S> {
    /// With each end moved forwards by a share of the length.
    #[inline(always)]
    fn stretched(&self, start: f32, end: f32) -> Self {
        Self {
            middle: each!(c in 3 => self.middle[c] + self.span[c] * (0.5 * (start + end))),
            span: each!(c in 3 => self.span[c] * (1.0 + end - start)),
        }
    }
}

impl ColorEncoder {
    /// Readies `batch` for a search of these texels.
    #[inline(always)]
    pub fn load<S: Simd>(&self, batch: &mut Batch<S>, texels: &[S::u32s; 16]) {
        let simd = texels[0].token();
        let mut channels =
            [pairs::channel::<S, 0>(texels), pairs::channel::<S, 1>(texels), pairs::channel::<S, 2>(texels)];
        let mut count = splat(simd, 16.0);
        if self.alpha_threshold > 0 {
            let alpha = pairs::channel::<S, 3>(texels);
            batch.holes = each!(i in 8 => alpha[i].simd_lt(i16::from(self.alpha_threshold)).to_vector());
            count += pairs::sum::<S>(&batch.holes);
            batch.has_holes = count.simd_lt(16.0).any_true();
            channels = each!(c in 3 => each!(i in 8 => channels[c][i] & !batch.holes[i]));
        }
        batch.channels = channels;
        let [red, green, blue] = &channels;
        let moments = &mut batch.moments;
        moments.count = count;
        moments.sum = [pairs::sum::<S>(red), pairs::sum::<S>(green), pairs::sum::<S>(blue)];
        moments.products[0][0] = pairs::dot::<S>(red, red);
        moments.products[1][0] = pairs::dot::<S>(green, red);
        moments.products[1][1] = pairs::dot::<S>(green, green);
        moments.products[2] =
            [pairs::dot::<S>(blue, red), pairs::dot::<S>(blue, green), pairs::dot::<S>(blue, blue)];
    }

    /// Sets the `words` of each loaded batch.
    #[inline(always)]
    pub fn search<S: Simd>(&self, batches: &mut [Batch<S>]) {
        let weights = self.weights;
        for batch in &mut *batches {
            batch.find_axis(&weights);
        }
        for batch in &mut *batches {
            batch.find_extent();
        }
        let always_three = self.three_colors && self.plan.always_short;
        for (last, trials) in [(3, self.plan.long), (2, self.plan.short)] {
            let takes_part = |batch: &Batch<S>| last == 3 || always_three || batch.has_holes;
            let compares = always_three || trials.len() > 1;
            for (number, trial) in trials.iter().enumerate() {
                let [start, end] = each!(i in 2 => trial.shifts[i] / f32::from(last));
                for batch in &mut *batches {
                    batch.active = takes_part(batch) && (number == 0 || batch.varied.any_true());
                    if batch.active {
                        let line = if trial.from_best { batch.best_line() } else { batch.principal };
                        batch.aim(&line.stretched(start, end), last, &weights);
                    }
                }
                for batch in batches.iter_mut().filter(|batch| batch.active) {
                    batch.add_up(last);
                }
                let costs = each!(c in 3 => weights[c] * UNITS[c] * UNITS[c] / f32::from(last * last));
                for batch in batches.iter_mut().filter(|batch| batch.active) {
                    batch.fit(last, compares.then_some(&costs), number == 0);
                }
            }
            for batch in batches.iter_mut().filter(|batch| takes_part(batch)) {
                batch.aim(&batch.best_line(), last, &weights);
            }
            for batch in batches.iter_mut().filter(|batch| takes_part(batch)) {
                batch.finish(last, always_three);
            }
        }
    }
}

impl<S: Simd> Batch<S> {
    /// Room for a batch.
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let (zero, zeros) = (splat(simd, 0.0), S::i16s::splat(simd, 0));
        Self {
            channels: [[zeros; 8]; 3],
            holes: [zeros; 8],
            has_holes: false,
            moments: Moments::new(simd),
            varied: S::mask32s::splat(simd, false),
            active: false,
            principal: Line { middle: [zero; 3], span: [zero; 3] },
            factors: [zero; 3],
            gauge: [zeros; 4],
            sums: LeastSquares::new(simd),
            ends: [[zero; 3]; 2],
            error: zero,
            words: [S::u32s::splat(simd, 0); 2],
            words_error: zero,
        }
    }

    /// Points the principal line, and the gauge, along the axis on which the colours spread. The
    /// fit that follows corrects a rough axis, so there is no power iteration.
    #[inline(always)]
    fn find_axis(&mut self, weights: &[f32; 3]) {
        let (axis, variance) = fit::widest_row::<S, 3>(&self.moments.covariance(), weights);
        self.varied = variance.simd_gt(0.0);
        let weighted = each!(c in 3 => axis[c] * weights[c]);
        let size = (weighted[0].abs() + weighted[1].abs() + weighted[2].abs()).max(1e-3);
        let scale = splat(size.token(), FULL_GAUGE) / size;
        let factors = each!(c in 3 => (weighted[c] * scale).round_ties_even());
        self.set_gauge(&factors, (factors[0] + factors[1] + factors[2]) * -128.0);
        (self.principal.span, self.factors) = (axis, factors);
    }

    /// Stretches the principal line from the first texel to the last.
    #[inline(always)]
    fn find_extent(&mut self) {
        let places = self.places();
        let (mut low, mut high) = (places, places);
        if self.has_holes {
            low = each!(i in 8 => places[i] & !self.holes[i] | self.holes[i] & i16::MAX);
            high = each!(i in 8 => places[i] & !self.holes[i] | self.holes[i] & i16::MIN);
        }
        let (first, last) = (pairs::least::<S>(&low), pairs::greatest::<S>(&high));
        let (axis, factors, mean) = (self.principal.span, self.factors, self.moments.mean());
        let per_place = fit::dot::<S, 3>(&factors, &axis).max(1e-3).recip();
        let at_mean = fit::dot::<S, 3>(&factors, &each!(c in 3 => mean[c] - 128.0));
        let to_middle = ((first + last) * 0.5 - at_mean) * per_place;
        // With no span, every texel takes a step between the ends, where colours are finest.
        let length =
            (last - first).simd_lt(FLAT).select(splat(last.token(), 0.0), (last - first) * per_place);
        self.principal = Line {
            middle: each!(c in 3 => mean[c] + axis[c] * to_middle),
            span: each!(c in 3 => axis[c] * length),
        };
    }

    #[inline(always)]
    fn best_line(&self) -> Line<S> {
        let [start, end] = &self.ends;
        Line {
            middle: each!(c in 3 => (start[c] + end[c]) * (0.5 * UNITS[c])),
            span: each!(c in 3 => (end[c] - start[c]) * UNITS[c]),
        }
    }

    /// Sets the gauge to measure steps 0 to `last` along `line`.
    #[inline(always)]
    fn aim(&mut self, line: &Line<S>, last: u16, weights: &[f32; 3]) {
        let (last, step) = (f32::from(last), (1 << FRACTION_BITS) as f32);
        let weighted = each!(c in 3 => line.span[c] * weights[c]);
        let scale = splat(self.error.token(), last * step) / fit::dot::<S, 3>(&weighted, &line.span).max(4.0);
        let factors = each!(c in 3 => (weighted[c] * scale).round_ties_even());
        // A tie goes down, so that a line with no span gives step 1: the one that `fit` serves best.
        let middle = (f32::from(STEPS_BEFORE) + 0.5 * (last + 1.0)) * step - 1.0;
        self.set_gauge(&factors, -fit::dot::<S, 3>(&factors, &line.middle) + middle);
    }

    #[inline(always)]
    fn set_gauge(&mut self, [r, g, b]: &Color<S, 3>, offset: S::f32s) {
        self.gauge = [
            pairs::spread::<S>(*r),
            pairs::spread::<S>(*g),
            pairs::spread::<S>(*b),
            pairs::spread::<S>(offset),
        ];
    }

    #[inline(always)]
    fn places(&self) -> Pairs<S> {
        let ([red, green, blue], [r, g, b, offset]) = (&self.channels, self.gauge);
        each!(i in 8 => (red[i] * r + green[i] * g) + (blue[i] * b + offset))
    }

    /// Each texel's nearest step by the gauge, and 0 at the holes.
    #[inline(always)]
    fn steps(&self, last: u16) -> Pairs<S> {
        let places = self.places();
        let steps: Pairs<S> = each!(i in 8 => {
            let place = places[i].bitcast::<S::u16s>().saturating_sub(STEPS_BEFORE << FRACTION_BITS);
            (place >> FRACTION_BITS).min(last).bitcast()
        });
        if self.has_holes { each!(i in 8 => steps[i] & !self.holes[i]) } else { steps }
    }

    #[inline(always)]
    fn add_up(&mut self, last: u16) {
        let (steps, [red, green, blue]) = (&self.steps(last), &self.channels);
        self.sums = LeastSquares {
            indices: pairs::sum::<S>(steps),
            squares: pairs::dot::<S>(steps, steps),
            weighted: [
                pairs::dot::<S>(steps, red),
                pairs::dot::<S>(steps, green),
                pairs::dot::<S>(steps, blue),
            ],
        };
    }

    /// Finds the endpoints that suit the sums, and keeps them if they are the first or the best.
    /// `costs` scale each channel's error; without them there is nothing to compare it with.
    #[inline(always)]
    fn fit(&mut self, last: u16, costs: Option<&[f32; 3]>, first: bool) {
        let (last, count) = (f32::from(last), self.moments.count);
        let LeastSquares { indices, squares, .. } = self.sums;
        let ideal = self.sums.solve(count, &self.moments.sum, last);
        let ideal = each!(i in 2 => each!(c in 3 => ideal[i][c] * UNITS[c].recip()));
        // Moving the ends by x and y from their ideal adds near x² + 2 both x y + far y² to the error.
        let (far, both) = (squares, indices * last - squares);
        let near = count * (last * last) - indices * last - both;
        let (far_pull, near_pull) = (both / far.max(1.0), both / near.max(1.0));

        // Each end makes up for the rounding of the other.
        let x = each!(c in 3 => round_within::<S>(ideal[0][c], TOPS[c]) - ideal[0][c]);
        let end = each!(c in 3 => round_within::<S>(ideal[1][c] - x[c] * far_pull, TOPS[c]));
        let y = each!(c in 3 => end[c] - ideal[1][c]);
        let start = each!(c in 3 => round_within::<S>(ideal[0][c] - y[c] * near_pull, TOPS[c]));

        let Some(costs) = costs else {
            self.ends = [start, end];
            return;
        };
        let spread = squares - indices * indices / count.max(1.0);
        let errors = each!(c in 3 => {
            let (x, y, span) = (start[c] - ideal[0][c], y[c], ideal[1][c] - ideal[0][c]);
            let error = (near * x + (both + both) * y) * x + far * y * y - spread * span * span;
            error * costs[c]
        });
        let error = errors[0] + errors[1] + errors[2];
        if first {
            (self.ends, self.error) = ([start, end], error);
        } else {
            let better = error.simd_lt(self.error) & self.varied;
            self.ends = each!(i in 2 => each!(c in 3 => better.select([start, end][i][c], self.ends[i][c])));
            self.error = better.select(error, self.error);
        }
    }

    /// Lays out the block. The order of its endpoints is what tells a decoder the number of colours.
    #[inline(always)]
    fn finish(&mut self, last: u16, always_three: bool) {
        const LOW_BITS: u32 = 0x5555_5555;
        let [start, end] = each!(i in 2 => to_word::<S>(self.ends[i][0] * 2048.0 + self.ends[i][1] * 32.0 + self.ends[i][2]));
        let (lesser, greater) = (start.min(end), start.max(end));
        // Equal endpoints mean three colours, where a step past the first could be read as a hole.
        let steps = pairs::pack::<S>(&self.steps(last), 2);
        let steps = start.simd_eq(end).select(start ^ end, steps);
        let (low, high) = (steps & LOW_BITS, steps >> 1 & LOW_BITS);
        if last == 3 {
            // Steps 0 to 3 are indices 0, 2, 3, 1.
            let indices = (low ^ high) << 1 | high;
            self.words = [greater | lesser << 16, start.simd_lt(end).select(indices ^ LOW_BITS, indices)];
            self.words_error = self.error;
        } else {
            // Steps 0 to 2 are indices 0, 2, 1, and a hole is 3.
            let indices = low << 1 | start.simd_gt(end).select((low | high) ^ LOW_BITS, high);
            let words =
                [lesser | greater << 16, indices | pairs::pack::<S>(&each!(i in 8 => self.holes[i] & 3), 2)];
            let better =
                self.error.simd_lt(self.words_error) & S::mask32s::splat(start.token(), always_three);
            let chosen = better | self.moments.count.simd_lt(16.0);
            self.words = each!(i in 2 => chosen.select(words[i], self.words[i]));
        }
    }
}
