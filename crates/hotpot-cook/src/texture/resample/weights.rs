//! Filter kernels, sampled for one axis.

use std::f64::consts::PI;
use std::ops::Range;

use crate::texture::Filter;

/// For each output position on an axis, a run of source positions and their weights.
pub(super) struct Weights {
    /// Weights in each run.
    pub taps: usize,
    /// Each output's first source position, which may lie outside the image, and where its weights start.
    pub runs: Vec<(isize, usize)>,
    /// Runs of weights, each summing to 1. Outputs that lie alike among their sources share one.
    pub values: Vec<f32>,
}

impl Weights {
    /// Weights for `from` texels to `to`, with the runs padded to a multiple of `align`.
    pub fn new(filter: Filter, from: usize, to: usize, align: usize) -> Self {
        let common = gcd(from, to);
        let (phases, stride) = (to / common, from / common);
        let ratio = from as f64 / to as f64;
        // A filter that blurs must leave an axis alone when its size stays the same.
        let filter = if from == to { Filter::Box } else { filter };
        let reach = reach(filter, ratio);
        let centre = |phase: usize| (phase as f64 + 0.5) * ratio - 0.5;
        let span =
            |phase| (centre(phase) - reach).floor() as isize + 1..(centre(phase) + reach).ceil() as isize;
        let taps = (0..phases).map(|phase| span(phase).len()).max().unwrap_or(1).next_multiple_of(align);

        let mut values = Vec::with_capacity(phases * taps);
        let mut run = Vec::with_capacity(taps);
        for phase in 0..phases {
            run.clear();
            run.extend(span(phase).map(|source| weight(filter, source as f64 - centre(phase), ratio)));
            run.resize(taps, 0.0);
            let sum: f64 = run.iter().sum();
            values.extend(run.iter().map(|weight| (weight / sum) as f32));
        }
        let first_period: Vec<_> = (0..phases).map(|phase| (span(phase).start, phase * taps)).collect();
        let shifted = |period: usize| {
            first_period.iter().map(move |&(first, at)| (first + (period * stride) as isize, at))
        };
        Self { taps, runs: (0..common).flat_map(shifted).collect(), values }
    }

    /// The source positions that some outputs read.
    pub fn sources(&self, outputs: Range<usize>) -> Range<isize> {
        match &self.runs[outputs] {
            [] => 0..0,
            runs => runs[0].0..runs[runs.len() - 1].0 + self.taps as isize,
        }
    }
}

pub(in crate::texture) fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The distance, in source texels, at which the weight ends.
fn reach(filter: Filter, ratio: f64) -> f64 {
    match filter {
        Filter::Box => 0.5 * ratio + 0.5,
        Filter::Tent => ratio.max(1.0),
        Filter::Mitchell | Filter::Kaiser => 2.0 * ratio.max(1.0),
        Filter::Lanczos => 3.0 * ratio.max(1.0),
    }
}

/// The weight of a source texel `distance` from the centre of an output that is `ratio` sources wide.
fn weight(filter: Filter, distance: f64, ratio: f64) -> f64 {
    let x = distance.abs() / ratio.max(1.0);
    match filter {
        Filter::Box => (distance + 0.5).min(0.5 * ratio) - (distance - 0.5).max(-0.5 * ratio),
        Filter::Tent => 1.0 - x,
        Filter::Mitchell if x < 1.0 => (7.0 * x - 12.0) * x * x + 16.0 / 3.0,
        Filter::Mitchell => ((-7.0 / 3.0 * x + 12.0) * x - 20.0) * x + 32.0 / 3.0,
        Filter::Kaiser => sinc(x) * bessel_i0_of_root(16.0 * (1.0 - x * x / 4.0)),
        Filter::Lanczos => sinc(x) * sinc(x / 3.0),
    }
}

fn sinc(x: f64) -> f64 {
    if x < 1e-9 { 1.0 } else { libm::sin(PI * x) / (PI * x) }
}

/// The modified Bessel function I₀ of the square root of `square`, by its series.
fn bessel_i0_of_root(square: f64) -> f64 {
    (1..=10).rev().fold(1.0, |sum, term| 1.0 + sum * square * (0.25 / f64::from(term * term)))
}
