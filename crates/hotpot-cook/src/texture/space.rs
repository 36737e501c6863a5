//! Rows of stored texels to and from the values that may be averaged.

use fearless_simd::{Level, dispatch, f32x4, f32x16, prelude::*, u8x16, u8x64};

use super::plane::Sample;

/// The sRGB curve above its linear foot, to within 0.02 of an 8-bit step. Polynomials give the same
/// bits on every CPU, which the C library's `pow` does not.
const TO_LINEAR: [f32; 6] =
    [0.000_916_870_5, 0.032_745_92, 0.519_384_44, 0.667_161_05, -0.307_396_26, 0.087_299_98];
/// The inverse, in the fourth root of the linear value.
const TO_SRGB: [f32; 6] = [-0.064_616_814, 0.196_172_21, 1.122_597_9, -0.335_424_6, 0.081_306_115, 0.0];
/// The weight of a transparent texel: nothing beside a visible one, yet never a division by 0.
const LEAST_WEIGHT: f32 = 1e-7;

/// What stands between stored texels and values that may be averaged.
#[derive(Clone, Copy, Debug)]
pub(super) struct Space {
    /// Colour is on the sRGB curve.
    pub srgb: bool,
    /// Colour counts in proportion to alpha.
    pub weighted: bool,
    /// Colour is a unit vector, packed into 0..1.
    pub normal: bool,
    /// The least and greatest value of each channel.
    pub range: [[f32; 4]; 2],
}

impl Space {
    /// Values from 0 to 1 that are averaged as they are.
    pub const PLAIN: Self = Self { srgb: false, weighted: false, normal: false, range: [[0.0; 4], [1.0; 4]] };

    /// Converts `texels` into the start of `values`.
    pub fn load_row<T: Sample>(&self, texels: &[[T; 4]], values: &mut [[f32; 4]]) {
        let values = &mut values[..texels.len()];
        dispatch!(Level::new(), simd => in_fours(texels, values, #[inline(always)] |texels| {
            self.load(simd, T::load(simd, texels)).to_array()
        }));
    }

    /// Converts the start of `values` into `texels`.
    pub fn store_row<T: Sample>(&self, values: &[[f32; 4]], texels: &mut [[T; 4]]) {
        let values = &values[..texels.len()];
        dispatch!(Level::new(), simd => in_fours(values, texels, #[inline(always)] |values| {
            T::store(self.store(simd, f32x16::load_array_ref(simd, values)))
        }));
    }

    /// Passes `texels` through `load_row` in this space and `store_row` in another.
    pub fn convert<T: Sample>(&self, other: &Self, texels: &mut [[T; 4]]) {
        let mut values = [[0.0; 4]; 256];
        for run in texels.chunks_mut(values.len()) {
            self.load_row(run, &mut values);
            other.store_row(&values, run);
        }
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, stored: f32x16<S>) -> f32x16<S> {
        let mut color = stored;
        if self.srgb {
            color = stored.simd_le(0.04045).select(stored * (1.0 / 12.92), polynomial(stored, TO_LINEAR));
        }
        if self.weighted {
            return with_alpha(simd, color, f32x16::splat(simd, 1.0))
                * channel(simd, stored, 3).max(LEAST_WEIGHT);
        }
        with_alpha(simd, color, stored)
    }

    #[inline(always)]
    fn store<S: Simd>(&self, simd: S, mut values: f32x16<S>) -> f32x16<S> {
        if self.weighted {
            let alpha = channel(simd, values, 3);
            let visible = alpha.simd_gt(2.0 * LEAST_WEIGHT).select(alpha, f32x16::splat(simd, 0.0));
            values = with_alpha(simd, values / alpha.max(0.5 * LEAST_WEIGHT), visible);
        }
        if self.normal {
            let vector = values * 2.0 - 1.0;
            let squares = vector * vector;
            let square = channel(simd, squares, 0) + channel(simd, squares, 1) + channel(simd, squares, 2);
            // Opposite normals cancel, and what is left of them is noise: face outwards instead.
            let unit = square
                .simd_gt(1e-4)
                .select(vector / square.max(1e-4).sqrt(), each_texel(simd, [0.0, 0.0, 1.0, 0.0]));
            values = with_alpha(simd, unit * 0.5 + 0.5, values);
        }
        values = values.max(each_texel(simd, self.range[0])).min(each_texel(simd, self.range[1]));
        if self.srgb {
            let curve = polynomial(values.sqrt().sqrt(), TO_SRGB).min(1.0);
            values = with_alpha(simd, values.simd_le(0.003_130_8).select(values * 12.92, curve), values);
        }
        values
    }
}

/// Maps four texels at a time; the last few are made up to four.
#[inline(always)]
fn in_fours<A: Sample, B: Sample>(from: &[[A; 4]], to: &mut [[B; 4]], map: impl Fn(&[A; 16]) -> [B; 16]) {
    let (from, from_rest) = from.as_flattened().as_chunks::<16>();
    let (to, to_rest) = to.as_flattened_mut().as_chunks_mut::<16>();
    for (from, to) in from.iter().zip(to) {
        *to = map(from);
    }
    if !from_rest.is_empty() {
        let mut last = [A::default(); 16];
        last[..from_rest.len()].copy_from_slice(from_rest);
        to_rest.copy_from_slice(&map(&last)[..to_rest.len()]);
    }
}

#[inline(always)]
fn polynomial<S: Simd>(x: f32x16<S>, [c0, c1, c2, c3, c4, c5]: [f32; 6]) -> f32x16<S> {
    // Pairs of terms are independent, which shortens the wait for each result.
    let square = x * x;
    (x * c1 + c0) + square * ((x * c3 + c2) + square * (x * c5 + c4))
}

#[inline(always)]
fn each_texel<S: Simd>(simd: S, texel: [f32; 4]) -> f32x16<S> {
    f32x16::block_splat(f32x4::load_array(simd, texel))
}

#[inline(always)]
pub(super) fn with_alpha<S: Simd>(simd: S, color: f32x16<S>, alpha: f32x16<S>) -> f32x16<S> {
    each_texel(simd, [0.0, 0.0, 0.0, 1.0]).simd_eq(1.0).select(alpha, color)
}

#[inline(always)]
pub(super) fn sum_texels<S: Simd>(texels: f32x16<S>) -> f32x4<S> {
    let (low, high) = texels.split();
    let (low, high) = (low + high).split();
    low + high
}

/// One channel of each texel, in all four of its lanes.
#[inline(always)]
pub(super) fn channel<S: Simd>(simd: S, texels: f32x16<S>, index: u8) -> f32x16<S> {
    let bytes = u8x16::load_array(simd, [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3]) + 4 * index;
    texels.swizzle_dyn_within_blocks(u8x64::block_splat(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::srgb::srgb_to_linear;

    #[test]
    fn every_srgb_byte_survives_a_trip_through_linear_light() {
        let space = Space { srgb: true, weighted: true, ..Space::PLAIN };
        let texels: Vec<[u8; 4]> = (0..=255).map(|value| [value, value, value, value.max(1)]).collect();
        let mut converted = texels.clone();
        space.convert(&space, &mut converted);
        assert_eq!(converted, texels);
    }

    #[test]
    fn the_polynomial_follows_the_exact_curve() {
        let mut texels: Vec<[f32; 4]> = (0..=1000).map(|step| [step as f32 / 1000.0; 4]).collect();
        Space { srgb: true, ..Space::PLAIN }.convert(&Space::PLAIN, &mut texels);
        assert!(texels.iter().all(|texel| (texel[0] - srgb_to_linear(texel[3])).abs() < 2e-4));
    }
}
