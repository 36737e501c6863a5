//! Turns a TIFF file's samples into grey or RGB, with straight alpha.

use image::{DynamicImage, ImageBuffer};
use rayon::prelude::*;

use super::directory::{AlphaKind, Photometric, Tiff, YCbCr};
use crate::texture::source::color::{FromD50, Inks};

/// Texels that one thread converts at a time.
const BATCH: usize = 1 << 12;

/// The type that a file's samples are held in.
pub(super) trait Channel: bytemuck::Pod + Into<f32> + PartialEq + Send + Sync {
    /// The value of white.
    const ONE: f32;

    fn from_unsigned(value: u64) -> Self;
    /// An integer type is offset, so that its lowest value becomes 0.
    fn from_signed(value: i64) -> Self;
    fn from_unit(value: f32) -> Self;
    /// An image of one to four channels.
    fn image(size: [u32; 2], channels: usize, samples: Vec<Self>) -> Option<DynamicImage>;

    fn to_unit(self) -> f32 {
        self.into() / Self::ONE
    }
}

macro_rules! integer_channel {
    ($type:ty: $grey:ident, $grey_alpha:ident, $rgb:ident, $rgba:ident) => {
        impl Channel for $type {
            const ONE: f32 = Self::MAX as f32;

            fn from_unsigned(value: u64) -> Self {
                value as Self
            }

            fn from_signed(value: i64) -> Self {
                value as Self ^ 1 << (Self::BITS - 1)
            }

            fn from_unit(value: f32) -> Self {
                (value * Self::ONE + 0.5) as Self
            }

            fn image([width, height]: [u32; 2], channels: usize, samples: Vec<Self>) -> Option<DynamicImage> {
                match channels {
                    1 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::$grey),
                    2 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::$grey_alpha),
                    3 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::$rgb),
                    _ => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::$rgba),
                }
            }
        }
    };
}
integer_channel!(u8: ImageLuma8, ImageLumaA8, ImageRgb8, ImageRgba8);
integer_channel!(u16: ImageLuma16, ImageLumaA16, ImageRgb16, ImageRgba16);

impl Channel for f32 {
    const ONE: f32 = 1.0;

    fn from_unsigned(value: u64) -> Self {
        value as Self
    }

    fn from_signed(value: i64) -> Self {
        value as Self
    }

    fn from_unit(value: f32) -> Self {
        value
    }

    fn image(size @ [width, height]: [u32; 2], channels: usize, samples: Vec<Self>) -> Option<DynamicImage> {
        match channels {
            1 | 2 => Self::image(size, channels + 2, to_rgb(&samples, 1, channels, |grey| [grey[0]; 3])),
            3 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgb32F),
            _ => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba32F),
        }
    }
}

/// The image that a file's [kept channels](Tiff::kept_channels) make.
pub(super) fn interpret<T: Channel>(
    tiff: &Tiff<'_>,
    mut samples: Vec<T>,
    icc_profile: Option<&[u8]>,
) -> DynamicImage {
    let colors = tiff.photometric.channels();
    let channels = colors + usize::from(tiff.alpha.is_some());
    match tiff.alpha.map(|alpha| alpha.kind) {
        Some(AlphaKind::Premultiplied) if tiff.photometric != Photometric::Palette => {
            straighten(&mut samples, channels);
        }
        // A spare channel that is all 0 is padding, or an empty selection.
        Some(AlphaKind::Unspecified)
            if samples.chunks_exact(channels).all(|texel| texel[colors] == T::zeroed()) =>
        {
            samples.chunks_exact_mut(channels).for_each(|texel| texel[colors] = T::from_unit(1.0));
        }
        _ => {}
    }
    let size = tiff.size.map(|side| side as u32);
    let rgb = |convert: &(dyn Fn(&[T]) -> [f32; 3] + Sync)| {
        let samples = to_rgb(&samples, colors, channels, |texel| convert(texel).map(T::from_unit));
        T::image(size, 3 + channels - colors, samples)
    };
    let image = match tiff.photometric {
        Photometric::MinIsBlack | Photometric::Rgb => T::image(size, channels, samples),
        Photometric::MinIsWhite => {
            samples.iter_mut().step_by(channels).for_each(|grey| *grey = T::from_unit(1.0 - grey.to_unit()));
            T::image(size, channels, samples)
        }
        Photometric::Palette => {
            // Some writers store 8-bit values as they are, and others in the high byte or in both.
            let shift = if tiff.palette.iter().all(|&value| value < 256) { 0 } else { 8 };
            let entry = |index: usize| f32::from(tiff.palette[index] >> shift) / 255.0;
            rgb(&|texel| [0, 1, 2].map(|channel| entry((channel << tiff.bits) + texel[0].into() as usize)))
        }
        Photometric::Cmyk => {
            let inks = Inks::new(icc_profile);
            rgb(&|texel| inks.to_srgb([0, 1, 2, 3].map(|ink| texel[ink].to_unit())))
        }
        Photometric::YCbCr => {
            rgb(&|texel| from_ycbcr(&tiff.ycbcr, [0, 1, 2].map(|at| texel[at].to_unit() * 255.0)))
        }
        Photometric::Lab | Photometric::IccLab => {
            let from_d50 = FromD50::new();
            let chroma = |sample: T| match sample.into() * 256.0 / (T::ONE + 1.0) {
                value if tiff.photometric == Photometric::IccLab => value - 128.0,
                value @ 128.0.. => value - 256.0,
                value => value,
            };
            rgb(&|texel| from_d50.lab([texel[0].to_unit() * 100.0, chroma(texel[1]), chroma(texel[2])]))
        }
    };
    image.expect("there are samples for every texel")
}

/// Image editors premultiply a TIFF's transparency, which their users know only as straight.
fn straighten<T: Channel>(samples: &mut [T], channels: usize) {
    for texel in samples.chunks_exact_mut(channels) {
        let alpha = texel[channels - 1].to_unit();
        if alpha > 0.0 && alpha != 1.0 {
            texel[..channels - 1].iter_mut().for_each(|value| *value = T::from_unit(value.to_unit() / alpha));
        }
    }
}

/// Replaces the first `colors` of each texel's `channels` with red, green and blue.
fn to_rgb<T: Channel>(
    samples: &[T],
    colors: usize,
    channels: usize,
    convert: impl Fn(&[T]) -> [T; 3] + Sync,
) -> Vec<T> {
    let out_channels = 3 + channels - colors;
    let mut out = bytemuck::zeroed_vec(samples.len() / channels * out_channels);
    out.par_chunks_mut(BATCH * out_channels).zip(samples.par_chunks(BATCH * channels)).for_each(
        |(out, samples)| {
            for (out, texel) in out.chunks_exact_mut(out_channels).zip(samples.chunks_exact(channels)) {
                out[..3].copy_from_slice(&convert(texel));
                out[3..].copy_from_slice(&texel[colors..]);
            }
        },
    );
    out
}

fn from_ycbcr(ycbcr: &YCbCr, codes: [f32; 3]) -> [f32; 3] {
    let [y, cb, cr] = [(0, 1.0), (1, 127.0 / 255.0), (2, 127.0 / 255.0)].map(|(at, range)| {
        let (zero, top) = (ycbcr.reference[2 * at], ycbcr.reference[2 * at + 1]);
        (codes[at] - zero) / (top - zero) * range
    });
    let [red_share, green_share, blue_share] = ycbcr.coefficients;
    let (red, blue) = (y + cr * (2.0 - 2.0 * red_share), y + cb * (2.0 - 2.0 * blue_share));
    [red, (y - red_share * red - blue_share * blue) / green_share, blue]
}
