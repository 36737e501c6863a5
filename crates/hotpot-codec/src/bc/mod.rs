//! BC1 to BC5, which are made of two kinds of half block: [`color`] and [`ramp`].

mod color;
pub mod decode;
mod pairs;
mod plans;
mod ramp;

use fearless_simd::prelude::*;
use hotpot_runtime::PixelFormat;

use self::color::ColorEncoder;
use self::plans::{ColorPlan, RampPlan};
use self::ramp::RampEncoder;
use crate::lanes::{BlockEncoder, each, encode_blocks};
use crate::{Metric, Options, Surface};

/// Encodes BC1, BC1a, BC2, BC3, BC4 or, given any other format, BC5.
pub fn encode(format: PixelFormat, surface: Surface<'_>, options: &Options, out: &mut [u8]) {
    let color = ColorEncoder {
        plan: ColorPlan::of(options.effort),
        metric: options.metric,
        three_colors: matches!(format, PixelFormat::Bc1 | PixelFormat::Bc1a),
        alpha_threshold: if format == PixelFormat::Bc1a { options.alpha_threshold } else { 0 },
    };
    let ramp = RampEncoder { plan: RampPlan::of(options.effort), exact_extremes: format == PixelFormat::Bc3 };
    match format {
        PixelFormat::Bc1 | PixelFormat::Bc1a => encode_blocks(options.level, &color, surface, out),
        PixelFormat::Bc2 => encode_blocks(options.level, &Bc2(color), surface, out),
        PixelFormat::Bc3 => encode_blocks(options.level, &Bc3(ramp, color), surface, out),
        PixelFormat::Bc4 => encode_blocks(options.level, &ramp, surface, out),
        _ => encode_blocks(options.level, &Bc5(ramp), surface, out),
    }
}

/// What each channel's squared error counts for. Whole numbers keep the arithmetic exact.
pub fn weights(metric: Metric) -> [f32; 3] {
    match metric {
        Metric::Rgb => [1.0; 3],
        Metric::Perceptual => [2.0, 4.0, 1.0],
    }
}

impl BlockEncoder<2> for ColorEncoder {
    #[inline(always)]
    fn encode<S: Simd>(&self, simd: S, texels: &[S::u32s; 16]) -> [S::u32s; 2] {
        self.words(simd, texels)
    }
}

impl BlockEncoder<2> for RampEncoder {
    #[inline(always)]
    fn encode<S: Simd>(&self, simd: S, texels: &[S::u32s; 16]) -> [S::u32s; 2] {
        self.words(simd, &pairs::channel::<S>(texels, 0))
    }
}

struct Bc2(ColorEncoder);

impl BlockEncoder<4> for Bc2 {
    #[inline(always)]
    fn encode<S: Simd>(&self, simd: S, texels: &[S::u32s; 16]) -> [S::u32s; 4] {
        let alpha = pairs::channel::<S>(texels, 3);
        // The nearest multiple of 17.
        let nibbles = each!(i in 8 => (alpha[i] * 15 + 135) >> 8);
        let (even_rows, odd_rows) = (pairs::pack::<S>(&nibbles[..4], 4), pairs::pack::<S>(&nibbles[4..], 4));
        let [ends, indices] = self.0.words(simd, texels);
        [even_rows & 0xFFFF | odd_rows << 16, even_rows >> 16 | odd_rows & 0xFFFF_0000, ends, indices]
    }
}

struct Bc3(RampEncoder, ColorEncoder);

impl BlockEncoder<4> for Bc3 {
    #[inline(always)]
    fn encode<S: Simd>(&self, simd: S, texels: &[S::u32s; 16]) -> [S::u32s; 4] {
        let (alpha, color) =
            (self.0.words(simd, &pairs::channel::<S>(texels, 3)), self.1.words(simd, texels));
        [alpha[0], alpha[1], color[0], color[1]]
    }
}

struct Bc5(RampEncoder);

impl BlockEncoder<4> for Bc5 {
    #[inline(always)]
    fn encode<S: Simd>(&self, simd: S, texels: &[S::u32s; 16]) -> [S::u32s; 4] {
        let [red, green] = each!(c in 2 => self.0.words(simd, &pairs::channel::<S>(texels, c)));
        [red[0], red[1], green[0], green[1]]
    }
}
