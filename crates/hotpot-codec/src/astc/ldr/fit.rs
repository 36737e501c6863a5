//! Fits weights and endpoints to each other, in a batch of blocks that share a grid.

use fearless_simd::prelude::*;

use super::ends::Ends;
use super::grid::{Axis, Field, WeightGrid};
use super::lines::Lines;
use super::modes::Split;
use super::ranges::Rounding;
use super::storage::{AllEnds, Storage};
use super::{MAX_PARTITIONS, MAX_TEXELS, Search};
use crate::lanes::fit::{LeastSquares, add_whole_dot, dot};
use crate::lanes::{each, splat};

/// The levels that a first rounding of weights leaves unused below the least and above the greatest.
const GUESSES: [[f32; 2]; 12] = [
    [-0.25, -0.25],
    [0.0, 0.0],
    [-0.5, 0.0],
    [0.0, -0.5],
    [-0.5, -0.5],
    [0.25, 0.25],
    [0.3, -0.25],
    [-0.25, 0.3],
    [1.0, 0.0],
    [0.0, 1.0],
    [-0.9, -0.25],
    [-0.25, -0.9],
];

/// The working memory for one batch after another.
pub struct Fit<'a, S: Simd, const C: usize> {
    split: Split,
    axes: &'a [Axis; 2],
    pub grid: &'a WeightGrid,
    pub lines: Lines<S, C>,
    /// Each plane's weights at the points of the grid, and at the texels.
    pub points: [Field<S>; 2],
    weights: [Field<S>; 2],
    /// For one plane: each texel's ideal weight, and how much a miss counts, up to 1.
    ideal: Field<S>,
    stakes: Field<S>,
    spare: Field<S>,
}

impl<'a, S: Simd, const C: usize> Fit<'a, S, C> {
    /// Room for the batches of `search`.
    #[inline(always)]
    pub fn new(simd: S, search: &Search<'a>) -> Self {
        let field = [splat(simd, 0.0); MAX_TEXELS];
        Self {
            split: search.split,
            axes: &search.footprint.axes,
            grid: &search.footprint.grids[0],
            lines: Lines::new(simd, search),
            points: [field; 2],
            weights: [field; 2],
            ideal: field,
            stakes: field,
            spare: field,
        }
    }

    /// Takes the first weights from the texels' places along their lines.
    #[inline(always)]
    pub fn guess_weights(&mut self, rounding: &Rounding<S>, guesses: usize) {
        let (texels, count) = (self.lines.colors.len(), self.grid.points());
        // Partitions that share no points can each have a guess of their own.
        let apart = self.split.partitions() > 1 && self.grid.is_full();
        for (plane, line) in self.lines.iter() {
            let (places, points) = (&self.lines.places[plane][..texels], &mut self.points[plane]);
            let [least, most] = line.extent;
            let scale = (most - least).max(1.0).recip() * 64.0;
            for ((point, &place), &share) in points.iter_mut().zip(places).zip(&line.shares) {
                *point = share.simd_gt(0.0).select((place - least) * scale, *point);
            }
        }
        for (index, (plane, line)) in self.lines.iter().enumerate() {
            if apart || index == plane {
                self.grid.shrink::<S>(self.axes, &mut self.points[plane], &mut self.spare);
                round_best(
                    &mut self.points[plane][..count],
                    apart.then_some(&line.shares),
                    rounding,
                    &GUESSES[..guesses],
                );
            }
        }
        for (points, weights) in self.points[..self.split.planes()].iter().zip(&mut self.weights) {
            self.grid.stretch::<S>(points, weights);
        }
    }

    /// The endpoints that best suit the weights: their layout, and each line's.
    #[inline(always)]
    pub fn fit_ends(&self, storage: &Storage<'_, S>) -> (S::u32s, AllEnds<S, C>) {
        let simd = storage.steps[0].token();
        let zero = splat(simd, 0.0);
        let mut ideal = [[[zero; C]; 2]; MAX_PARTITIONS];
        for (ideal, (plane, line)) in ideal.iter_mut().zip(self.lines.iter()) {
            let mut sums = LeastSquares::<S, C>::new(simd);
            for ((color, &share), &weight) in
                self.lines.colors.iter().zip(&line.shares).zip(&self.weights[plane])
            {
                sums.add(color, weight * share);
            }
            *ideal = sums.solve(line.moments.count, &line.moments.sum, 64.0);
        }
        let (layouts, mut best) = storage.round(&self.lines.partitions(&ideal)[..self.split.partitions()]);
        if self.split == Split::Planes {
            best[1] = best[0];
        }
        (layouts, best)
    }

    /// Finds the weights that best suit the endpoints: `afresh`, or by small moves of those that it has.
    #[inline(always)]
    pub fn fit_weights(&mut self, ends: &AllEnds<S, C>, rounding: &Rounding<S>, afresh: bool) {
        let (texels, count) = (self.lines.colors.len(), self.grid.points());
        for plane in 0..self.split.planes() {
            self.project(plane, ends);
            let (points, weights) = (&mut self.points[plane], &mut self.weights[plane]);
            if self.grid.is_full() {
                for (point, &ideal) in points[..count].iter_mut().zip(&self.ideal) {
                    *point = rounding.nearest(ideal);
                }
            } else {
                if afresh {
                    // A texel with little at stake stays near its weight, and leaves the points to others.
                    for (i, point) in points[..texels].iter_mut().enumerate() {
                        *point = weights[i] + (self.ideal[i] - weights[i]) * self.stakes[i];
                    }
                    self.grid.shrink::<S>(self.axes, points, &mut self.spare);
                    for point in &mut points[..count] {
                        *point = rounding.nearest(*point);
                    }
                    self.grid.stretch::<S>(points, weights);
                }
                for (ideal, &weight) in self.ideal[..texels].iter_mut().zip(&*weights) {
                    *ideal -= weight;
                }
                self.grid.relax(rounding, &self.stakes, &mut self.ideal, points);
            }
            self.grid.stretch::<S>(points, weights);
        }
    }

    /// Finds the ideal weight of each texel in `plane`, and its stake.
    #[inline(always)]
    fn project(&mut self, plane: usize, ends: &AllEnds<S, C>) {
        let zero = splat(ends[0].cost.token(), 0.0);
        let mut lengths = [zero; MAX_PARTITIONS];
        for ((length, Ends { colors, .. }), (_, line)) in lengths.iter_mut().zip(ends).zip(self.lines.iter())
        {
            let span = each!(c in C => colors[1][c] - colors[0][c]);
            *length = dot::<S, C>(&span, &each!(c in C => span[c] * line.weights[c])).max(0.25);
        }
        for (index, (_, line)) in self.lines.iter().enumerate().filter(|(_, (own, _))| *own == plane) {
            let [start, end] = &ends[index].colors;
            let axis = each!(c in C => (end[c] - start[c]) * line.weights[c]);
            let (origin, scale) = (-add_whole_dot::<S, C>(zero, start, &axis), lengths[index].recip() * 64.0);
            let stake = if self.split.partitions() > 1 {
                lengths[index] / lengths[0].max(lengths[1]).max(lengths[2])
            } else {
                zero + 1.0
            };
            let texels = self.lines.colors.iter().zip(&line.shares);
            for ((color, share), (ideal, own_stake)) in
                texels.zip(self.ideal.iter_mut().zip(&mut self.stakes))
            {
                let on_line = share.simd_gt(0.0);
                *ideal = on_line.select(add_whole_dot::<S, C>(origin, color, &axis) * scale, *ideal);
                *own_stake = on_line.select(stake, *own_stake);
            }
        }
    }

    /// The weighted squared error of the weights between these endpoints.
    #[inline(always)]
    pub fn error(&self, ends: &AllEnds<S, C>) -> S::f32s {
        let zero = splat(ends[0].cost.token(), 0.0);
        let mut error = zero;
        for ((plane, line), Ends { colors: [start, end], .. }) in self.lines.iter().zip(ends) {
            let slope = each!(c in C => (end[c] - start[c]) * (1.0 / 64.0));
            let mut errors = [zero; C];
            for ((color, &share), &weight) in
                self.lines.colors.iter().zip(&line.shares).zip(&self.weights[plane])
            {
                for c in 0..C {
                    let miss = weight.mul_add(slope[c], start[c] - color[c]).round_ties_even();
                    errors[c] = miss.mul_add(miss * share, errors[c]);
                }
            }
            error += dot::<S, C>(&errors, &line.weights);
        }
        error
    }
}

/// Rounds `values`, or those that have a share, to weights in whichever guess keeps their shape best.
#[inline(always)]
fn round_best<S: Simd>(
    values: &mut [S::f32s],
    shares: Option<&Field<S>>,
    rounding: &Rounding<S>,
    guesses: &[[f32; 2]],
) {
    let (zero, last) = (splat(rounding.last.token(), 0.0), rounding.last);
    let share = std::convert::identity(
        #[inline(always)]
        |i: usize| if let Some(shares) = shares { shares[i] } else { zero + 1.0 },
    );
    let (mut least, mut most, mut count, mut sum) = (zero + 1e9, zero - 1e9, zero, zero);
    for (i, &value) in values.iter().enumerate() {
        let has = share(i).simd_gt(0.0);
        (least, most) = (least.min(has.select(value, least)), most.max(has.select(value, most)));
        (count, sum) = (count + share(i), sum + value * share(i));
    }
    let per_span = (most - least).max(0.01).recip();
    let (mut best, mut likeness) = ([zero; 2], zero - 1.0);
    for &[below, above] in guesses {
        let scale = (last - (below + above)).max(1.0) * per_span;
        let offset = -least * scale + below;
        let (mut ranks, mut squares, mut products) = (zero, zero, zero);
        for (i, &value) in values[..if guesses.len() > 1 { values.len() } else { 0 }].iter().enumerate() {
            let rank = (value * scale + offset).max(0.0).min(last).round_ties_even() * share(i);
            (ranks, squares, products) = (ranks + rank, rank.mul_add(rank, squares), products + rank * value);
        }
        let covariance = products * count - ranks * sum;
        let this = covariance * covariance / (squares * count - ranks * ranks).max(1.0);
        let better = this.simd_gt(likeness);
        (best, likeness) =
            ([better.select(scale, best[0]), better.select(offset, best[1])], likeness.max(this));
    }
    let [scale, offset] = each!(i in 2 => best[i] * (last.recip() * 64.0));
    for (i, value) in values.iter_mut().enumerate() {
        *value = share(i).simd_gt(0.0).select(rounding.nearest(*value * scale + offset), *value);
    }
}
