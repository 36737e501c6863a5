//! What an encoder may be asked for.

use fearless_simd::Level;
use hotpot_runtime::ColorSpace;

/// How hard an encoder searches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// For iteration.
    Fast,
    /// Close to the best quality, at a fraction of its time.
    #[default]
    Balanced,
    /// For release builds.
    Best,
}

/// The error that an encoder minimises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Metric {
    /// Plain squared error.
    #[default]
    Rgb,
    /// Squared error weighted by each channel's share of brightness.
    Perceptual,
}

impl Metric {
    /// The square root of what each channel's error counts for, in encoders that fit lines in space.
    /// Halves keep sums of bytes exact.
    pub(crate) fn scales(self) -> [f32; 4] {
        match self {
            Self::Rgb => [1.0; 4],
            Self::Perceptual => [1.0, 1.5, 0.5, 1.0],
        }
    }
}

/// How the 16-bit formats hide banding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dither {
    /// Round to the nearest value.
    #[default]
    None,
    /// A fixed pattern that repeats within 16 rows.
    Ordered,
    /// Carry each texel's error to its neighbours.
    Diffusion,
}

/// Settings for [`encode`](crate::encode). A format ignores those that do not apply to it.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How hard to search.
    pub effort: Effort,
    /// The error to minimise.
    pub metric: Metric,
    /// Dithering, for the 16-bit formats.
    pub dither: Dither,
    /// How the GPU will read the texels. ASTC rounds differently in sRGB.
    pub color_space: ColorSpace,
    /// In formats with one-bit alpha, the least alpha that is opaque.
    pub alpha_threshold: u8,
    /// The loss of PSNR, in dB, that BC1, BC3 and BC7 may trade for better compression.
    pub rdo: f32,
    /// The instruction set. It changes the speed, never the bytes.
    pub level: Level,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            effort: Effort::default(),
            metric: Metric::default(),
            dither: Dither::default(),
            color_space: ColorSpace::Linear,
            alpha_threshold: 128,
            rdo: 0.0,
            level: Level::new(),
        }
    }
}
