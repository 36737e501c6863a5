//! Lines through colours of `C` channels: the principal axis, and endpoints by least squares.
//!
//! The sums here are fused, so colours, weights and indices must be whole numbers small enough for
//! every sum to stay under 2²⁴. Bytes, with indices up to 64, are.

use fearless_simd::prelude::*;

use super::{each, splat};

/// A colour in each lane.
pub type Color<S, const C: usize> = [<S as Simd>::f32s; C];

/// The dot product, unfused, so the operands need not be whole.
#[inline(always)]
pub fn dot<S: Simd, const C: usize>(a: &Color<S, C>, b: &Color<S, C>) -> S::f32s {
    let mut sum = a[0] * b[0];
    for c in 1..C {
        sum += a[c] * b[c];
    }
    sum
}

/// `start` plus the dot product, fused, for whole numbers.
#[inline(always)]
pub fn add_whole_dot<S: Simd, const C: usize>(start: S::f32s, a: &Color<S, C>, b: &Color<S, C>) -> S::f32s {
    let mut sum = start;
    for c in 0..C {
        sum = a[c].mul_add(b[c], sum);
    }
    sum
}

/// The count, sum and products of a set of colours.
#[derive(Clone, Copy)]
pub struct Moments<S: Simd, const C: usize> {
    /// How many colours there are.
    pub count: S::f32s,
    /// Their sum.
    pub sum: Color<S, C>,
    /// The sum of channel `i` times channel `j`, for `j <= i`.
    pub products: [Color<S, C>; C],
}

impl<S: Simd, const C: usize> Moments<S, C> {
    /// Of no colours.
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        Self { count: zero, sum: [zero; C], products: [[zero; C]; C] }
    }

    /// Of all these colours.
    #[inline(always)]
    pub fn of(simd: S, colors: &[Color<S, C>]) -> Self {
        let mut moments = Self::new(simd);
        for color in colors {
            moments.add(color, splat(simd, 1.0));
        }
        Self { count: splat(simd, colors.len() as f32), ..moments }
    }

    /// Counts a colour `weight` times: 1 in the lanes where it belongs to the set, else 0.
    #[inline(always)]
    pub fn add(&mut self, color: &Color<S, C>, weight: S::f32s) {
        self.count += weight;
        for i in 0..C {
            let weighted = color[i] * weight;
            self.sum[i] += weighted;
            for (product, other) in self.products[i][..=i].iter_mut().zip(color) {
                *product = weighted.mul_add(*other, *product);
            }
        }
    }

    /// Of the colours that are in this set and not in its subset `part`.
    #[inline(always)]
    pub fn without(&self, part: &Self) -> Self {
        Self {
            count: self.count - part.count,
            sum: each!(i in C => self.sum[i] - part.sum[i]),
            products: each!(i in C => each!(j in C => self.products[i][j] - part.products[i][j])),
        }
    }

    /// The mean colour; black for an empty set.
    #[inline(always)]
    pub fn mean(&self) -> Color<S, C> {
        let scale = self.count.max(1.0).recip();
        each!(i in C => self.sum[i] * scale)
    }

    /// The covariance matrix times the square of the count.
    #[inline(always)]
    pub fn covariance(&self) -> [Color<S, C>; C] {
        each!(i in C => each!(j in C => {
            self.products[i.max(j)][i.min(j)] * self.count - self.sum[i] * self.sum[j]
        }))
    }

    /// The [`covariance`](Self::covariance) of the colours with each channel times its scale.
    #[inline(always)]
    pub fn scaled_covariance(&self, scales: [f32; 4]) -> [Color<S, C>; C] {
        let plain = self.covariance();
        each!(i in C => each!(j in C => plain[i][j] * (scales[i] * scales[j])))
    }
}

/// The row of a covariance matrix with the most weighted variance, and that variance. The row is a
/// rough direction in which the colours spread.
#[inline(always)]
pub fn widest_row<S: Simd, const C: usize>(
    covariance: &[Color<S, C>; C],
    weights: &[f32; C],
) -> (Color<S, C>, S::f32s) {
    let (mut widest, mut most) = (covariance[0], covariance[0][0] * weights[0]);
    for (i, row) in covariance.iter().enumerate().skip(1) {
        let variance = row[i] * weights[i];
        let wider = variance.simd_gt(most);
        widest = each!(c in C => wider.select(row[c], widest[c]));
        most = most.max(variance);
    }
    (widest, most)
}

/// The unit direction in which colours spread most, or zero where they do not spread. It is the
/// matrix's row with the most variance, after `iterations` steps of power iteration: three at most.
#[inline(always)]
pub fn principal_axis<S: Simd, const C: usize>(
    covariance: &[Color<S, C>; C],
    iterations: u32,
) -> Color<S, C> {
    let (mut axis, most) = widest_row::<S, C>(covariance, &[1.0; C]);
    // Scaling keeps the powers within a float's range.
    let scale = most.max(1.0).recip();
    axis = each!(c in C => axis[c] * scale);
    for _ in 0..iterations {
        axis = each!(c in C => dot::<S, C>(&covariance[c], &axis) * scale);
    }
    let scale = dot::<S, C>(&axis, &axis).max(1e-12).sqrt().recip();
    each!(c in C => axis[c] * scale)
}

/// Sums from which to find the endpoints that best suit colours whose indices are chosen.
#[derive(Clone, Copy)]
pub struct LeastSquares<S: Simd, const C: usize> {
    /// The sum of the indices.
    pub indices: S::f32s,
    /// The sum of their squares.
    pub squares: S::f32s,
    /// The sum of each colour times its index.
    pub weighted: Color<S, C>,
}

impl<S: Simd, const C: usize> LeastSquares<S, C> {
    /// Of no colours.
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        Self { indices: zero, squares: zero, weighted: [zero; C] }
    }

    /// Adds a colour that lies `index` steps along the line. Give 0 in lanes where it is not in the set.
    #[inline(always)]
    pub fn add(&mut self, color: &Color<S, C>, index: S::f32s) {
        self.indices += index;
        self.squares = index.mul_add(index, self.squares);
        self.weighted = each!(c in C => index.mul_add(color[c], self.weighted[c]));
    }

    /// The colours at index 0 and index `steps`, unclamped, for a set of this `count` and `sum`.
    /// Where all the indices are equal, both are the mean.
    #[inline(always)]
    pub fn solve(&self, count: S::f32s, sum: &Color<S, C>, steps: f32) -> [Color<S, C>; 2] {
        let per_spread = (self.squares * count - self.indices * self.indices).max(1.0).recip();
        let per_color = count.max(1.0).recip();
        let slope = each!(c in C => (self.weighted[c] * count - self.indices * sum[c]) * per_spread);
        let start = each!(c in C => (sum[c] - slope[c] * self.indices) * per_color);
        [start, each!(c in C => start[c] + slope[c] * steps)]
    }
}
