//! A grid of weights, which a decoder stretches over the block's texels.

use std::array::from_fn;

use fearless_simd::prelude::*;

use super::{MAX_SIDE, MAX_TEXELS};
use crate::lanes::splat;

/// A value for each texel of a block, or each point of a grid, in raster order.
pub type Field<S> = [<S as Simd>::f32s; MAX_TEXELS];

/// A grid of one size over a square block.
pub struct WeightGrid {
    side: usize,
    /// Points across and down.
    pub size: [usize; 2],
    /// For each texel, the four points around it and their shares.
    taps: [([u8; 4], [f32; 4]); MAX_TEXELS],
    /// For each axis, point and texel: the texel's part in the point's least-squares value.
    inverses: [[[f32; MAX_SIDE]; MAX_SIDE]; 2],
}

/// The point before a texel along one axis, and the sixteenths from there to the texel.
fn locate(texel: usize, side: usize, points: usize) -> (usize, usize) {
    let place = ((1024 + side / 2) / (side - 1) * texel * (points - 1) + 32) >> 6;
    (place / 16, place % 16)
}

/// The pseudo-inverse of stretching along one axis, by relaxation.
fn invert(side: usize, points: usize) -> [[f32; MAX_SIDE]; MAX_SIDE] {
    let shares: [[f32; MAX_SIDE]; MAX_SIDE] = from_fn(|point| {
        from_fn(|texel| match locate(texel, side, points) {
            _ if texel >= side => 0.0,
            (before, beyond) if before == point => 1.0 - beyond as f32 / 16.0,
            (before, beyond) if before + 1 == point => beyond as f32 / 16.0,
            _ => 0.0,
        })
    });
    let dot = |a: &[f32; MAX_SIDE], b: &[f32; MAX_SIDE]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let columns: [[f32; MAX_SIDE]; MAX_SIDE] = from_fn(|texel| {
        let (mut column, mut missing) = ([0.0; MAX_SIDE], from_fn(|other| f32::from(other == texel)));
        for point in (0..points).cycle().take(12 * points) {
            let change = dot(&missing, &shares[point]) / dot(&shares[point], &shares[point]);
            column[point] += change;
            missing = from_fn(|other| missing[other] - change * shares[point][other]);
        }
        column
    });
    from_fn(|point| columns.map(|column| column[point]))
}

impl WeightGrid {
    /// Of `size` points over `side` × `side` texels.
    pub fn new(side: usize, size: [usize; 2]) -> Self {
        let mut taps = [Default::default(); MAX_TEXELS];
        for (texel, taps) in taps[..side * side].iter_mut().enumerate() {
            let ((x, right), (y, down)) =
                (locate(texel % side, side, size[0]), locate(texel / side, side, size[1]));
            let both = (right * down + 8) >> 4;
            // A point past the edge has no share, so any will do for it.
            let points =
                [0, 1, size[0], size[0] + 1].map(|step| (y * size[0] + x + step) % (size[0] * size[1]));
            let shares = [16 + both - right - down, right - both, down - both, both];
            *taps = (points.map(|point| point as u8), shares.map(|share| share as f32 / 16.0));
        }
        Self { side, size, taps, inverses: size.map(|points| invert(side, points)) }
    }

    /// How many points there are.
    pub fn points(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// Turns values at the texels into the values at the points that stretch nearest to them.
    #[inline(always)]
    pub fn shrink<S: Simd>(&self, field: &mut Field<S>) {
        let [across, down] = self.size;
        if across < self.side {
            for y in 0..self.side {
                self.shrink_line::<S>(field, 0, [y * self.side, y * across], 1);
            }
        }
        if down < self.side {
            for x in 0..across {
                self.shrink_line::<S>(field, 1, [x, x], across);
            }
        }
    }

    #[inline(always)]
    fn shrink_line<S: Simd>(&self, field: &mut Field<S>, axis: usize, [from, to]: [usize; 2], stride: usize) {
        let mut line = [splat(field[0].token(), 0.0); MAX_SIDE];
        for (texel, value) in line.iter_mut().enumerate() {
            *value = field[from + texel.min(self.side - 1) * stride];
        }
        for (point, parts) in self.inverses[axis][..self.size[axis]].iter().enumerate() {
            let mut sum = line[0] * parts[0];
            for texel in 1..MAX_SIDE {
                sum += line[texel] * parts[texel];
            }
            field[to + point * stride] = sum;
        }
    }

    /// Each texel's weight, as a decoder finds it from whole weights at the points.
    #[inline(always)]
    pub fn stretch<S: Simd>(&self, points: &Field<S>, texels: &mut Field<S>) {
        let count = self.side * self.side;
        if self.points() == count {
            return texels[..count].copy_from_slice(&points[..count]);
        }
        for (texel, (around, shares)) in texels[..count].iter_mut().zip(&self.taps) {
            let mut sum = splat(texel.token(), 0.5);
            for (&point, &share) in around.iter().zip(shares) {
                sum = points[usize::from(point)].mul_add(share, sum);
            }
            *texel = sum.floor();
        }
    }
}
