//! ETC2's planar mode: a gradient through colours at the origin, four texels right and four down.

use fearless_simd::prelude::*;

use super::block::{Batch, Block, NEVER, expand, expansion, overflowing};
use crate::lanes::{each, round_within, splat, to_word};

/// The bits of red, green and blue.
const BITS: [u32; 3] = [6, 7, 6];

/// One channel's codes at the three points.
type Codes<S> = [<S as Simd>::f32s; 3];

/// All that least squares needs to know of one channel.
pub struct Plane<S: Simd> {
    pub sum: S::f32s,
    /// The sum with the columns weighted -3, -1, 1 and 3.
    pub across: S::f32s,
    /// The same for the rows.
    pub down: S::f32s,
}

/// The value at the origin, and its rise for a texel across and for a texel down.
#[inline(always)]
fn gradient<S: Simd>(simd: S, channel: usize, codes: &Codes<S>) -> [S::f32s; 3] {
    let [origin, right, below] =
        each!(k in 3 => expand::<S>(codes[k], splat(simd, expansion(BITS[channel]))));
    [origin, (right - origin) * 0.25, (below - origin) * 0.25]
}

impl<S: Simd> Plane<S> {
    /// The best plane's codes, each nudged before it is rounded.
    #[inline(always)]
    pub fn codes(&self, channel: usize, nudges: [f32; 3]) -> Codes<S> {
        let top = ((1 << BITS[channel]) - 1) as f32;
        let (across, down) = (self.across * (0.1 * top / 255.0), self.down * (0.1 * top / 255.0));
        let origin = self.sum * (0.0625 * top / 255.0) - (across + down) * 0.375;
        let ideal = [origin, origin + across, origin + down];
        each!(k in 3 => round_within::<S>(ideal[k] + nudges[k], top))
    }

    /// The score if the decoder neither rounded nor clamped.
    #[inline(always)]
    pub fn unrounded_score(&self, simd: S, channel: usize, codes: &Codes<S>) -> S::f32s {
        let [origin, across, down] = gradient(simd, channel, codes);
        let middle = (across + down).mul_add(1.5, origin);
        let slopes = across * across.mul_sub(20.0, self.across) + down * down.mul_sub(20.0, self.down);
        middle * middle.mul_sub(16.0, self.sum + self.sum) + slopes
    }
}

#[inline(always)]
pub fn pack<S: Simd>(codes: &[Codes<S>; 3], score: S::f32s) -> Block<S> {
    let [red, green, blue] = each!(c in 3 => each!(k in 3 => to_word::<S>(codes[c][k])));
    let high = red[0] << 25
        | (green[0] & 64) << 18
        | (green[0] & 63) << 17
        | (blue[0] & 32) << 11
        | (blue[0] & 24) << 8
        | (blue[0] & 7) << 7
        | (red[1] & 62) << 1
        | (red[1] & 1);
    let low = green[1] << 25 | blue[1] << 19 | red[2] << 13 | green[2] << 6 | blue[2];
    Block { score, high: overflowing::<S>(high, 2), low }
}

/// Fits a plane to each channel. If `thorough`, it tries rounding each of the three points both ways.
#[inline(always)]
pub fn encode<S: Simd>(batch: &Batch<S>, thorough: bool) -> Block<S> {
    let simd = batch.simd;
    let zero = splat(simd, 0.0);
    let (mut codes, mut scores) = ([[zero; 3]; 3], [splat(simd, NEVER); 3]);
    for c in 0..3 {
        let values = each!(i in 16 => batch.colors[i][c]);
        let rows =
            each!(y in 4 => (values[4 * y] + values[4 * y + 1]) + (values[4 * y + 2] + values[4 * y + 3]));
        let columns = each!(x in 4 => (values[x] + values[x + 4]) + (values[x + 8] + values[x + 12]));
        let [across, down] = each!(k in 2 => {
            let [a, b, c, d] = [columns, rows][k];
            (d - a).mul_add(3.0, c - b)
        });
        let plane = Plane::<S> { sum: (rows[0] + rows[1]) + (rows[2] + rows[3]), across, down };

        for rounding in 0..if thorough { 8 } else { 1 } {
            let trial = plane
                .codes(c, each!(k in 3 => if thorough { (rounding >> k & 1) as f32 - 0.5 } else { 0.0 }));
            let [origin, across, down] = gradient(simd, c, &trial);
            let mut score = zero;
            for (y, row) in values.as_chunks::<4>().0.iter().enumerate() {
                let start = down.mul_add(y as f32, origin + 0.5);
                for (x, value) in row.iter().enumerate() {
                    let decoded = across.mul_add(x as f32, start).floor().max(0.0).min(255.0);
                    score = decoded.mul_add(value.mul_add(-2.0, decoded), score);
                }
            }
            let better = score.simd_lt(scores[c]);
            codes[c] = each!(k in 3 => better.select(trial[k], codes[c][k]));
            scores[c] = scores[c].min(score);
        }
    }
    // The mode has no transparent texels.
    pack(&codes, batch.holes.select(splat(simd, NEVER), batch.luma(&scores)))
}
