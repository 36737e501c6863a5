//! The colour spaces that source files declare, and the way from each to sRGB.
//!
//! Everything here uses `libm` and plain arithmetic, so that it gives the same bits on every CPU.

mod cmyk;
mod curve;
mod icc;
mod matrix;

pub(super) use self::cmyk::Inks;
pub(super) use self::curve::Curve;
pub(super) use self::matrix::{Chromaticities, Matrix};
use crate::srgb::{linear_to_srgb, srgb_to_linear};

/// A colour space made of a transfer curve for each channel and a matrix.
#[derive(Clone)]
pub(super) struct Profile {
    /// From each channel's stored value to linear light.
    pub curves: [Curve; 3],
    /// From there to linear sRGB. `None` if the primaries are sRGB's.
    pub matrix: Option<Matrix>,
}

/// Differences under this, about a quarter of an 8-bit step in the highlights, are between one
/// maker's sRGB profile and another's.
const SAME: f32 = 0.002;

impl Profile {
    fn new(curves: [Curve; 3], matrix: Matrix) -> Self {
        Self { curves, matrix: (!matrix.is_near_identity(2.0 * SAME)).then_some(matrix) }
    }

    /// A grey or matrix ICC profile. `None` for any other kind, or a damaged one.
    pub fn from_icc(bytes: &[u8]) -> Option<Self> {
        let (curves, matrix) = icc::Icc::new(bytes)?.curves_and_matrix()?;
        Some(Self::new(curves, matrix))
    }

    /// Linear light, as in EXR and Radiance files. `None` if there is nothing to convert.
    pub fn linear(matrix: Matrix) -> Option<Self> {
        Some(Self::new([Curve::LINEAR; 3], matrix)).filter(|profile| profile.matrix.is_some())
    }

    /// The code points of ITU-T H.273, as in PNG's `cICP` chunk. `None` for those that are not known.
    pub fn from_cicp(primaries: u8, transfer: u8) -> Option<Self> {
        let primaries = match primaries {
            1 => Chromaticities::SRGB,
            9 => Chromaticities::REC_2020,
            12 => Chromaticities::DISPLAY_P3,
            _ => return None,
        };
        let curve = match transfer {
            // Video's curves (1, 6, 14 and 15) describe a camera. Its pictures are shown as sRGB ones are.
            1 | 6 | 13..=15 => Curve::SRGB,
            4 => Curve::gamma(2.2),
            5 => Curve::gamma(2.8),
            8 => Curve::LINEAR,
            16 => Curve::Pq,
            18 => Curve::Hlg,
            _ => return None,
        };
        Some(Self::new([curve.clone(), curve.clone(), curve], primaries.to_srgb()?))
    }

    pub fn is_srgb(&self) -> bool {
        let is_srgb = |curve: &Curve| {
            let mut values = (0..=32_u8).map(|step| f32::from(step) / 32.0);
            values.all(|value| (curve.apply(value) - srgb_to_linear(value)).abs() < SAME)
        };
        self.matrix.is_none() && self.curves.iter().all(is_srgb)
    }

    /// A texel's linear sRGB value. Colours outside sRGB's gamut lose their negative parts.
    pub fn to_linear_srgb(&self, stored: [f32; 3]) -> [f32; 3] {
        let linear = [0, 1, 2].map(|channel| self.curves[channel].apply(stored[channel]));
        self.matrix.map_or(linear, |matrix| matrix.apply(linear).map(|value| value.max(0.0)))
    }
}

/// Converts from the connection spaces of ICC profiles, whose white is D50, to the sRGB curve's values.
pub(super) struct FromD50(Matrix);

impl FromD50 {
    pub fn new() -> Self {
        Self(Matrix::xyz_d50_to_srgb())
    }

    pub fn xyz(&self, xyz: [f32; 3]) -> [f32; 3] {
        self.0.apply(xyz).map(|value| linear_to_srgb(value.clamp(0.0, 1.0)))
    }

    pub fn lab(&self, lab: [f32; 3]) -> [f32; 3] {
        self.xyz(lab_to_xyz(lab))
    }
}

/// From CIELAB, with lightness from 0 to 100.
fn lab_to_xyz([lightness, a, b]: [f32; 3]) -> [f32; 3] {
    let y = (lightness + 16.0) / 116.0;
    let roots = [y + a / 500.0, y, y - b / 200.0];
    [0, 1, 2].map(|axis| lab_cube(roots[axis]) * matrix::D50[axis])
}

/// The inverse of CIELAB's cube root, which has a straight foot.
fn lab_cube(root: f32) -> f32 {
    const KNEE: f32 = 6.0 / 29.0;
    if root > KNEE { root * root * root } else { 3.0 * KNEE * KNEE * (root - 4.0 / 29.0) }
}
