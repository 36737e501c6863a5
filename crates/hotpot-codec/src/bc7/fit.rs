//! Finds the endpoints and indices of one subset.

use fearless_simd::prelude::*;

use super::modes::{LowBit, Precision};
use crate::bptc::subset::{Line, Stiffness, Subset};
use crate::lanes::fit::{Color, LeastSquares};
use crate::lanes::{each, round_within, splat};

/// The `C` channels of a batch that share their lines.
pub struct Channels<S: Simd, const C: usize> {
    /// The texels.
    pub colors: [Color<S, C>; 16],
    /// The square root of what each channel's error counts for.
    pub scales: Color<S, C>,
    /// What to do about alpha, unless the blocks are opaque.
    pub alpha: Option<Alpha<S, C>>,
}

/// Where alpha is, and the texels in which it must stay as it is.
#[derive(Clone, Copy)]
pub struct Alpha<S: Simd, const C: usize> {
    /// 1 for the channel that is alpha, if any, and 0 for the others.
    pub channel: Color<S, C>,
    /// A bit for each texel whose alpha is 255, in the lanes that have alpha among these channels.
    pub opaque: S::u32s,
    /// A bit for each texel whose alpha is 0.
    pub clear: S::u32s,
}

/// What alpha demands of a subset's endpoints.
struct Pins<S: Simd, const C: usize> {
    /// The least value of each channel of the first endpoint.
    floor: Color<S, C>,
    /// For each endpoint and each value of its low bit, a prohibitive cost or none.
    penalties: [[S::f32s; 2]; 2],
}

impl<S: Simd, const C: usize> Channels<S, C> {
    /// The best line for `subset` from this many guesses, ready to be written.
    #[inline(never)]
    pub fn fit(&self, subset: S::u32s, precision: Precision, guesses: usize) -> Line<S, C> {
        subset.token().vectorize(
            #[inline(always)]
            || self.search(subset, precision, guesses),
        )
    }

    #[inline(always)]
    fn search(&self, word: S::u32s, precision: Precision, guesses: usize) -> Line<S, C> {
        let simd = word.token();
        let zero = splat(simd, 0.0);
        let downhill = self.alpha.as_ref().map_or([zero; C], |alpha| alpha.channel);
        let mut subset =
            Subset::<S, C>::new(&self.colors, &self.scales, word, precision.index_bits, &downhill);
        let mut pins = Pins { floor: [zero; C], penalties: [[zero; 2]; 2] };
        if let Some(alpha) = &self.alpha {
            // Opaque texels stay at the first endpoint, unless both are opaque.
            let members = word & 0xFFFF;
            let opaque = members & alpha.opaque;
            let (some, all) = (opaque.simd_ne(0), opaque.simd_eq(members));
            subset.hold_at_start(all.select(S::u32s::splat(simd, 0), opaque));
            pins.floor = each!(c in C => some.select(alpha.channel[c] * 255.0, zero));
            let forbidden = splat(simd, 1e30);
            let odd = (members & alpha.clear).simd_eq(members).select(forbidden, zero);
            pins.penalties = [[some.select(forbidden, zero), odd], [all.select(forbidden, zero), odd]];
        }
        let mut best = Line::none(simd);
        for margins in subset.margins(guesses) {
            best.improve(&subset.assign(round_ends(&subset, &subset.guess(*margins), precision, &pins)));
        }
        subset.orient(&mut best);
        best
    }
}

/// The storable value nearest to `ideal` that has this low bit, as a decoder widens it.
#[inline(always)]
fn nearest<S: Simd>(ideal: S::f32s, precision: Precision, low_bit: f32) -> S::f32s {
    let top = ((1 << precision.bits) - 1) as f32;
    let stride = if precision.low_bit == LowBit::Absent { 1.0 } else { 2.0 };
    let steps =
        round_within::<S>(ideal * (top / 255.0 / stride) - low_bit / stride, (top + 1.0) / stride - 1.0);
    // Widening repeats the top bits below the code.
    let widen = 256.0 * (top + 2.0) / ((top + 1.0) * (top + 1.0));
    steps.mul_add(stride * widen, low_bit * widen).floor()
}

/// The storable endpoints that best suit the indices behind `sums`. The second endpoint makes up for
/// the rounding of the first, which matters most where a subset is nearly flat.
#[inline(always)]
fn round_ends<S: Simd, const C: usize>(
    subset: &Subset<'_, S, C>,
    sums: &LeastSquares<S, C>,
    precision: Precision,
    pins: &Pins<S, C>,
) -> [Color<S, C>; 2] {
    let [start, end] = subset.solve(sums);
    // Indices can make up for ends that are too far apart, but not too close: so ties go outwards.
    let outward = each!(c in C => (end[c] - start[c]).max(-1.0).min(1.0) * 0.15);
    let ideal = [each!(c in C => start[c] - outward[c]), each!(c in C => end[c] + outward[c])];
    let stiffness = Stiffness::of(sums, subset.count);
    let (mut best, mut least) = (ideal, splat(subset.count.token(), f32::MAX));
    let choices: &[[usize; 2]] = match precision.low_bit {
        LowBit::Absent => &[[0, 0]],
        LowBit::Shared => &[[0, 0], [1, 1]],
        LowBit::Each => &[[0, 0], [0, 1], [1, 0], [1, 1]],
        LowBit::Set => &[[1, 1]],
    };
    for &[first_bit, second_bit] in choices {
        let mut cost = pins.penalties[0][first_bit] + pins.penalties[1][second_bit];
        let mut ends = ideal;
        for c in 0..C {
            ends[0][c] = nearest::<S>(ideal[0][c].max(pins.floor[c]), precision, first_bit as f32);
            let first = ends[0][c] - ideal[0][c];
            let wanted = ideal[1][c] - first * stiffness.give;
            ends[1][c] = nearest::<S>(wanted, precision, second_bit as f32);
            let second = ends[1][c] - wanted;
            cost += (first * first * stiffness.costs[0] + second * second * stiffness.costs[1])
                * subset.weights[c];
        }
        let better = cost.simd_lt(least);
        best = each!(end in 2 => each!(c in C => better.select(ends[end][c], best[end][c])));
        least = least.min(cost);
    }
    best
}
