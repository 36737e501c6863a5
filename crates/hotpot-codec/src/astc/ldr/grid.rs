//! A grid of weights, which a decoder stretches over the block's texels.

use std::array::from_fn;

use fearless_simd::prelude::*;

use super::ranges::Rounding;
use super::{MAX_SIDE, MAX_TEXELS};
use crate::lanes::splat;

/// A value for each texel of a block, or each point of a grid, in raster order.
pub type Field<S> = [<S as Simd>::f32s; MAX_TEXELS];

/// A value for each texel or point along one axis.
type Row = [f32; MAX_SIDE];

fn dot(a: &Row, b: &Row) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The point before a texel along one axis, and the sixteenths from there to the texel.
fn locate(texel: usize, side: usize, points: usize) -> (usize, usize) {
    let place = ((1024 + side / 2) / (side - 1) * texel * (points - 1) + 32) >> 6;
    (place / 16, place % 16)
}

/// Makes `rows` orthonormal, each to those before it, and does the same sums to `others`.
fn orthonormalize(rows: &mut [Row], others: &mut [Row]) {
    for i in 0..rows.len() {
        for j in 0..i {
            let overlap = dot(&rows[i], &rows[j]);
            for set in [&mut *rows, &mut *others] {
                set[i] = from_fn(|k| set[i][k] - overlap * set[j][k]);
            }
        }
        let scale = dot(&rows[i], &rows[i]).sqrt().recip();
        (rows[i], others[i]) = (rows[i].map(|value| value * scale), others[i].map(|value| value * scale));
    }
}

/// One side of a block, and what grids of each number of points make of it.
pub struct Axis {
    /// Orthonormal: level, sloping, and then ever quicker.
    pub waves: Vec<Row>,
    /// By number of points: the share of each wave's energy that they can follow.
    pub follows: Vec<Row>,
    /// By number of points: each texel's part in each point's least-squares value.
    inverses: Vec<Vec<Row>>,
}

impl Axis {
    pub fn new(side: usize) -> Self {
        let row =
            |value: &dyn Fn(usize) -> f32| from_fn(|texel| if texel < side { value(texel) } else { 0.0 });
        let wave = |number: usize| match number {
            1 => row(&|texel| texel as f32),
            _ => row(&|texel| {
                libm::cosf(std::f32::consts::PI * (number * (2 * texel + 1)) as f32 / (2 * side) as f32)
            }),
        };
        let mut waves: Vec<_> = (0..side).map(wave).collect();
        orthonormalize(&mut waves, &mut [Row::default(); MAX_SIDE]);
        let (mut follows, mut inverses) = (vec![Row::default(); 2], vec![Vec::new(); 2]);
        for points in 2..=side {
            let shares = |point: usize| {
                row(&|texel| match locate(texel, side, points) {
                    (before, beyond) if before == point => 1.0 - beyond as f32 / 16.0,
                    (before, beyond) if before + 1 == point => beyond as f32 / 16.0,
                    _ => 0.0,
                })
            };
            // Orthonormal shapes over the texels, and the values at the points that stretch to each.
            let mut shapes: Vec<_> = (0..points).map(shares).collect();
            let mut values: Vec<_> =
                (0..points).map(|point| row(&|other| f32::from(other == point))).collect();
            orthonormalize(&mut shapes, &mut values);
            follows.push(row(&|wave| {
                shapes.iter().map(|shape| dot(shape, &waves[wave])).map(|part| part * part).sum()
            }));
            let parts = |point: usize| {
                row(&|texel| {
                    shapes.iter().zip(&values).map(|(shape, values)| shape[texel] * values[point]).sum()
                })
            };
            inverses.push((0..points).map(parts).collect());
        }
        Self { waves, follows, inverses }
    }
}

/// Multiplies each line of `length` values in `from` by `matrix`, and writes the results as columns. So
/// two calls work on both axes, and leave a field in raster order.
#[inline(always)]
pub fn transform<S: Simd>(from: &[S::f32s], length: usize, matrix: &[Row], to: &mut [S::f32s]) {
    let lines = from.len() / length;
    for (parts, to) in matrix.iter().zip(to.chunks_exact_mut(lines)) {
        // Two lines at once, as each sum must wait for its last term.
        for (number, pair) in to.chunks_mut(2).enumerate() {
            let first = &from[2 * number * length..][..length];
            let last = &from[(2 * number + pair.len() - 1) * length..][..length];
            let mut sums = [first[0] * parts[0], last[0] * parts[0]];
            for ((&first, &last), &part) in first.iter().zip(last).zip(parts).skip(1) {
                sums = [sums[0] + first * part, sums[1] + last * part];
            }
            (pair[0], pair[pair.len() - 1]) = (sums[0], sums[1]);
        }
    }
}

/// A grid of one size over a block.
pub struct WeightGrid {
    block: [usize; 2],
    /// Points across and down.
    pub size: [usize; 2],
    /// For each texel, the four points around it and their shares.
    taps: Vec<([u8; 4], [f32; 4])>,
    /// Each point, and the texels in which it has a share. Neighbours are far apart in this list, so that
    /// one need not wait for the other.
    reaches: Vec<(u8, Vec<(u8, f32)>)>,
    /// The share of the points' rounding error that a typical texel gets.
    pub noise: f32,
}

impl WeightGrid {
    /// Of `size` points over a `block` of texels.
    pub fn new(block: [usize; 2], size: [usize; 2]) -> Self {
        let tap = |texel: usize| {
            let ((x, right), (y, down)) =
                (locate(texel % block[0], block[0], size[0]), locate(texel / block[0], block[1], size[1]));
            let both = (right * down + 8) >> 4;
            // A point past the edge has no share, so any will do for it.
            let points =
                [0, 1, size[0], size[0] + 1].map(|step| (y * size[0] + x + step) % (size[0] * size[1]));
            let shares = [16 + both - right - down, right - both, down - both, both];
            (points.map(|point| point as u8), shares.map(|share| share as f32 / 16.0))
        };
        let taps: Vec<_> = (0..block[0] * block[1]).map(tap).collect();
        let mut reaches: Vec<_> = (0..size[0] * size[1]).map(|point| (point as u8, Vec::new())).collect();
        for (texel, (points, shares)) in taps.iter().enumerate() {
            for (&point, &share) in points.iter().zip(shares).filter(|(_, share)| **share > 0.0) {
                reaches[usize::from(point)].1.push((texel as u8, share));
            }
        }
        reaches
            .sort_by_key(|&(point, _)| [usize::from(point) % size[0] % 2, usize::from(point) / size[0] % 2]);
        let noise =
            taps.iter().flat_map(|tap| tap.1).map(|share| share * share).sum::<f32>() / taps.len() as f32;
        Self { block, size, taps, reaches, noise }
    }

    /// How many points there are.
    #[inline(always)]
    pub fn points(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// Whether there is a point for each texel.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.size == self.block
    }

    /// Turns values at the texels into the values at the points that stretch nearest to them.
    #[inline(always)]
    pub fn shrink<S: Simd>(&self, axes: &[Axis; 2], field: &mut Field<S>, spare: &mut Field<S>) {
        if !self.is_full() {
            let ([width, height], [across, down]) = (self.block, self.size);
            transform::<S>(&field[..width * height], width, &axes[0].inverses[across], spare);
            transform::<S>(&spare[..across * height], height, &axes[1].inverses[down], field);
        }
    }

    /// Each texel's weight, as a decoder finds it from whole weights at the points.
    #[inline(always)]
    pub fn stretch<S: Simd>(&self, points: &Field<S>, texels: &mut Field<S>) {
        if self.is_full() {
            return texels[..self.points()].copy_from_slice(&points[..self.points()]);
        }
        for (texel, (around, shares)) in texels.iter_mut().zip(&self.taps) {
            let mut sum = splat(texel.token(), 0.5);
            for (&point, &share) in around.iter().zip(shares) {
                sum = points[usize::from(point)].mul_add(share, sum);
            }
            *texel = sum.floor();
        }
    }

    /// Moves one point after another to the weight that best makes up for the `misses` of the texels around
    /// it, each of which counts for its `stake`.
    #[inline(always)]
    pub fn relax<S: Simd>(
        &self,
        rounding: &Rounding<S>,
        stakes: &Field<S>,
        misses: &mut Field<S>,
        points: &mut Field<S>,
    ) {
        let simd = points[0].token();
        for (point, reach) in &self.reaches {
            let (mut pull, mut mass) = (splat(simd, 0.0), splat(simd, 1e-6));
            for &(texel, share) in reach {
                let stake = stakes[usize::from(texel)] * share;
                (pull, mass) = (pull + stake * misses[usize::from(texel)], mass + stake * share);
            }
            let before = points[usize::from(*point)];
            let after = rounding.nearest(before + pull / mass);
            points[usize::from(*point)] = after;
            if after.simd_eq(before).all_true() {
                continue;
            }
            for &(texel, share) in reach {
                misses[usize::from(texel)] += (before - after) * share;
            }
        }
    }
}
