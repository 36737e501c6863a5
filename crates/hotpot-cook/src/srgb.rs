//! The exact sRGB transfer function. `libm` gives the same bits on every CPU.

pub(crate) fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

/// Arranged so that white stays exactly 1.
pub(crate) fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.0 + 1.055 * (libm::powf(value, 1.0 / 2.4) - 1.0) }
}
