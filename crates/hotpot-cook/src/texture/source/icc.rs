//! Embedded colour profiles.

use moxcms::ColorProfile;

use crate::texture::space::srgb_to_linear;

/// The way from a profile's values to linear sRGB.
pub(super) struct ToSrgb {
    /// For each channel, the linear value of every code.
    pub curves: [Vec<f32>; 3],
    pub matrix: [[f32; 3]; 3],
}

/// Differences under this, about a quarter of an 8-bit step in the highlights, are between one
/// maker's sRGB profile and another's.
const SAME: f32 = 0.002;

/// `None` when values are to be taken as sRGB: the profile is sRGB, or is not a matrix and curves.
///
/// Only the profile's numbers are used. The library's own transforms vary with the CPU.
pub(super) fn to_srgb(profile: &[u8], codes: usize) -> Option<ToSrgb> {
    let profile = ColorProfile::new_from_slice(profile).ok().filter(ColorProfile::is_matrix_shaper)?;
    // Rounding hides the last bits, which depend on whether the library was built with fused arithmetic.
    let rounded = |value: f64, steps: f64| ((value * steps).round() / steps) as f32;
    let matrix = profile
        .transform_matrix(&ColorProfile::new_srgb())
        .v
        .map(|row| row.map(|value| rounded(value, 16384.0)));
    let unit = |code: usize| code as f32 / (codes - 1) as f32;
    let curve = |curve: &Option<moxcms::ToneReprCurve>| {
        let curve = curve.as_ref()?.make_linear_evaluator().ok()?;
        Some(
            (0..codes)
                .map(|code| rounded(curve.evaluate_value(unit(code)).into(), 65536.0))
                .collect::<Vec<_>>(),
        )
    };
    let curves = [curve(&profile.red_trc)?, curve(&profile.green_trc)?, curve(&profile.blue_trc)?];

    let same_primaries =
        (0..9).all(|at| (matrix[at / 3][at % 3] - f32::from(at % 4 == 0)).abs() < 2.0 * SAME);
    let same_curve = |curve: &Vec<f32>| {
        (0..codes).step_by(codes / 32).all(|code| (curve[code] - srgb_to_linear(unit(code))).abs() < SAME)
    };
    let is_usable =
        matrix.as_flattened().iter().chain(curves.iter().flatten()).all(|value| value.abs() < 1e3);
    (is_usable && !(same_primaries && curves.iter().all(same_curve))).then_some(ToSrgb { curves, matrix })
}
