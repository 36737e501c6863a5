//! Fits the lines of a batch of blocks, in one mode after another.

use fearless_simd::prelude::*;

use super::MAX_TEXELS;
use super::ends::Ends;
use super::grid::Field;
use super::modes::{Mode, Split};
use crate::lanes::fit::{Color, LeastSquares, Moments, add_whole_dot, dot, principal_axis};
use crate::lanes::{each, splat, to_float};

/// The texels and channels that lie along one line.
#[derive(Clone, Copy)]
struct Line<S: Simd, const C: usize> {
    /// 1 for each texel on it, and 0 for the others.
    shares: Field<S>,
    /// What each channel's error counts for, or 0 if it is on the other line.
    weights: Color<S, C>,
    count: S::f32s,
    sum: Color<S, C>,
}

/// A batch of blocks, each with its lines chosen.
pub struct Lines<'a, S: Simd, const C: usize> {
    colors: &'a [Color<S, C>],
    split: Split,
    lines: [Line<S, C>; 2],
    /// For each plane, how far along its line each texel is, from 0 to 1.
    places: [Field<S>; 2],
}

/// A batch of blocks in one mode, before they are packed.
pub struct Encoding<S: Simd> {
    /// Each partition's stored values.
    pub values: [[[S::f32s; 2]; 4]; 2],
    /// Each plane's weights at the points of the grid.
    pub weights: [Field<S>; 2],
}

impl<S: Simd> Encoding<S> {
    /// Room for any.
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        Self { values: [[[zero; 2]; 4]; 2], weights: [[zero; MAX_TEXELS]; 2] }
    }
}

impl<'a, S: Simd, const C: usize> Lines<'a, S, C> {
    /// `second` says what is on the second line: the number of a channel, or a bit for each texel, over
    /// two words. A channel's error counts for the square of its scale.
    #[inline(always)]
    pub fn new(colors: &'a [Color<S, C>], scales: [f32; 4], split: Split, second: [S::u32s; 2]) -> Self {
        let simd = second[0].token();
        let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
        let line = Line { shares: [one; MAX_TEXELS], weights: [zero; C], count: zero, sum: [zero; C] };
        let mut this = Self { colors, split, lines: [line; 2], places: [[zero; MAX_TEXELS]; 2] };
        for index in 0..this.count() {
            let plane = this.plane(index);
            let line = &mut this.lines[index];
            let mut moments = Moments::<S, C>::new(simd);
            for (texel, (color, share)) in colors.iter().zip(&mut line.shares).enumerate() {
                if split == Split::Partitions {
                    *share =
                        to_float::<S>(second[texel / 32] >> (texel as u32 % 32) & 1 ^ (1 - index as u32));
                }
                moments.add(color, *share);
            }
            let scales = each!(c in C => {
                let (scale, apart) = (splat(simd, scales[c]), second[0].simd_eq(c as u32));
                match (split, index) {
                    (Split::Planes, 0) => apart.select(zero, scale),
                    (Split::Planes, _) => apart.select(scale, zero),
                    _ => scale,
                }
            });
            (line.weights, line.count, line.sum) =
                (each!(c in C => scales[c] * scales[c]), moments.count, moments.sum);

            let plain = moments.covariance();
            let axis = principal_axis::<S, C>(
                &each!(i in C => each!(j in C => plain[i][j] * (scales[i] * scales[j]))),
                2,
            );
            // Endpoints are stored darker first.
            let length = splat(simd, 256.0);
            let length = (axis[0] + axis[1] + axis[2]).simd_lt(0.0).select(-length, length);
            let axis = each!(c in C => (axis[c] * scales[c] * length).round_ties_even());
            let origin = -dot::<S, C>(&moments.mean(), &axis).round_ties_even();
            let (mut along, mut least, mut most) = ([zero; MAX_TEXELS], zero, zero);
            for ((along, color), &share) in along.iter_mut().zip(colors).zip(&line.shares) {
                *along = add_whole_dot::<S, C>(origin, color, &axis) * share;
                (least, most) = (least.min(*along), most.max(*along));
            }
            let scale = (most - least).max(64.0).recip();
            for ((place, &along), &share) in
                this.places[plane][..colors.len()].iter_mut().zip(&along).zip(&line.shares)
            {
                *place += (along - least) * scale * share;
            }
        }
        this
    }

    #[inline(always)]
    fn count(&self) -> usize {
        if self.split == Split::Whole { 1 } else { 2 }
    }

    /// The plane that holds a line's weights.
    #[inline(always)]
    fn plane(&self, line: usize) -> usize {
        if self.split == Split::Planes { line } else { 0 }
    }

    /// How many planes of weights there are.
    #[inline(always)]
    pub fn planes(&self) -> usize {
        self.plane(1) + 1
    }

    /// Encodes the blocks in `mode`, and returns their weighted squared errors.
    #[inline(always)]
    pub fn encode(&self, mode: &Mode, out: &mut Encoding<S>, stretched: &mut [Field<S>; 2]) -> S::f32s {
        let texels = self.colors.len();
        for (points, places) in out.weights[..self.planes()].iter_mut().zip(&self.places) {
            points[..texels].copy_from_slice(&places[..texels]);
        }
        let zero = splat(self.lines[0].count.token(), 0.0);
        let mut ends = [[[zero; C]; 2]; 2];
        // Weights from the principal axis, endpoints from those, and weights from the rounded endpoints.
        for refined in [false, true] {
            if refined {
                ends = self.fit_ends(mode, stretched, out);
                self.project(&ends, &mut out.weights);
            }
            for (points, stretched) in out.weights[..self.planes()].iter_mut().zip(&mut *stretched) {
                mode.grid.shrink::<S>(points);
                let used = &mut points[..mode.grid.points()];
                let (scale, offset) =
                    if refined { (zero + 1.0, zero) } else { fit_between::<S>(used, mode.guess) };
                for point in used {
                    *point = mode.weights.nearest::<S>(*point * scale + offset);
                }
                mode.grid.stretch::<S>(points, stretched);
            }
        }

        let mut error = zero;
        for (index, (line, ends)) in self.lines.iter().zip(&ends).enumerate().take(self.count()) {
            let slope = each!(c in C => (ends[1][c] - ends[0][c]) * (1.0 / 64.0));
            let mut errors = [zero; C];
            for ((color, &share), &weight) in
                self.colors.iter().zip(&line.shares).zip(&stretched[self.plane(index)])
            {
                for c in 0..C {
                    let miss = weight.mul_add(slope[c], ends[0][c] - color[c]).round_ties_even();
                    errors[c] = miss.mul_add(miss * share, errors[c]);
                }
            }
            error += dot::<S, C>(&errors, &line.weights);
        }
        error
    }

    /// Stores the endpoints that best suit the texels' weights, and returns each line's.
    #[inline(always)]
    fn fit_ends(&self, mode: &Mode, weights: &[Field<S>; 2], out: &mut Encoding<S>) -> [[Color<S, C>; 2]; 2] {
        let simd = self.lines[0].count.token();
        let mut ends = [[self.lines[0].sum; 2]; 2];
        for (index, (line, ends)) in self.lines.iter().zip(&mut ends).enumerate().take(self.count()) {
            let mut sums = LeastSquares::<S, C>::new(simd);
            for ((color, &share), &weight) in
                self.colors.iter().zip(&line.shares).zip(&weights[self.plane(index)])
            {
                sums.add(color, weight * share);
            }
            *ends = sums.solve(line.count, &line.sum, 64.0);
        }
        if self.split == Split::Planes {
            let apart = each!(c in C => self.lines[1].weights[c].simd_gt(0.0));
            ends[0] = each!(end in 2 => each!(c in C => apart[c].select(ends[1][end][c], ends[0][end][c])));
        }
        let partitions = if self.split == Split::Partitions { 2 } else { 1 };
        for (ends, values) in ends[..partitions].iter_mut().zip(&mut out.values) {
            Ends { colors: *ends, values: *values } = Ends::<S, C>::nearest(ends, mode.form, mode.colors);
        }
        [ends[0], ends[partitions - 1]]
    }

    /// Finds each texel's ideal weight between its line's endpoints.
    #[inline(always)]
    fn project(&self, ends: &[[Color<S, C>; 2]; 2], weights: &mut [Field<S>; 2]) {
        let zero = splat(ends[0][0][0].token(), 0.0);
        for (index, (line, ends)) in self.lines.iter().zip(ends).enumerate().take(self.count()) {
            let span = each!(c in C => ends[1][c] - ends[0][c]);
            let axis = each!(c in C => span[c] * line.weights[c]);
            let scale = add_whole_dot::<S, C>(zero, &span, &axis).max(0.25).recip() * 64.0;
            let origin = -add_whole_dot::<S, C>(zero, &ends[0], &axis);
            for ((color, share), weight) in
                self.colors.iter().zip(&line.shares).zip(&mut weights[self.plane(index)])
            {
                let ideal = (add_whole_dot::<S, C>(origin, color, &axis) * scale).max(-16.0).min(80.0);
                *weight = share.simd_gt(0.0).select(ideal, *weight);
            }
        }
    }
}

/// The scale and offset that take the least of `values` to `low` and the greatest to `high`.
#[inline(always)]
fn fit_between<S: Simd>(values: &[S::f32s], [low, high]: [f32; 2]) -> (S::f32s, S::f32s) {
    let (mut least, mut most) = (values[0], values[0]);
    for &value in values {
        (least, most) = (least.min(value), most.max(value));
    }
    let scale = (most - least).max(0.01).recip() * (high - low);
    (scale, -least * scale + low)
}
