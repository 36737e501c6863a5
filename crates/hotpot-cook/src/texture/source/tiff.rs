//! What the `image` crate leaves undone for TIFF files.

use std::io::Cursor;

use image::{ColorType, DynamicImage, ImageBuffer};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::open::{check_size, damaged};
use crate::Result;

/// Whether this is a BigTIFF file, which `image` reads but does not recognise.
pub(super) fn is_big(bytes: &[u8]) -> bool {
    bytes.starts_with(b"II\x2B\0\x08\0") || bytes.starts_with(b"MM\0\x2B\0\x08")
}

/// A grey file that `image` refuses: one with alpha, or of floats, as terrain tools write.
pub(super) struct Grey<'a> {
    decoder: Decoder<Cursor<&'a [u8]>>,
    pub size: [u32; 2],
    pub layout: ColorType,
}

impl<'a> Grey<'a> {
    pub fn open(bytes: &'a [u8]) -> Option<Self> {
        let mut decoder = Decoder::new(Cursor::new(bytes)).ok()?;
        let mut tag = |tag| decoder.get_tag_u16_vec(tag).ok().and_then(|values| values.first().copied());
        let (is_float, is_planar) =
            (tag(Tag::SampleFormat) == Some(3), tag(Tag::PlanarConfiguration) == Some(2));
        let layout = match decoder.colortype().ok()? {
            tiff::ColorType::Gray(_) if is_float => ColorType::Rgb32F,
            tiff::ColorType::Multiband { bit_depth: 8, num_samples: 2 } if !is_planar => ColorType::La8,
            tiff::ColorType::Multiband { bit_depth: 16, num_samples: 2 } if !is_planar => ColorType::La16,
            _ => return None,
        };
        Some(Self { size: decoder.dimensions().ok()?.into(), decoder, layout })
    }

    pub fn decode(self) -> Result<DynamicImage> {
        let Self { decoder, size: [width, height], layout } = self;
        check_size(width, height, 1)?;
        fn floats<T>(width: u32, height: u32, samples: Vec<T>, widen: fn(T) -> f32) -> Option<DynamicImage> {
            let samples = samples.into_iter().flat_map(|sample| [widen(sample); 3]).collect();
            ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgb32F)
        }
        let mut limits = Limits::default();
        limits.decoding_buffer_size = (width as usize * height as usize).saturating_mul(8);
        limits.intermediate_buffer_size = usize::MAX;
        let samples = decoder.with_limits(limits).read_image().map_err(|error| damaged("TIFF", error))?;
        let image = match (samples, layout) {
            (DecodingResult::U8(samples), _) => {
                ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLumaA8)
            }
            (DecodingResult::U16(samples), _) => {
                ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLumaA16)
            }
            (DecodingResult::F16(samples), ColorType::Rgb32F) => floats(width, height, samples, f32::from),
            (DecodingResult::F32(samples), _) => floats(width, height, samples, |sample| sample),
            (DecodingResult::F64(samples), _) => floats(width, height, samples, |sample| sample as f32),
            _ => None,
        };
        image.ok_or_else(|| damaged("TIFF", "its two channels are not unsigned integers"))
    }
}

/// Image editors premultiply a TIFF's transparency, which their users know only as straight.
pub(super) fn straightened(image: DynamicImage, file: &[u8]) -> DynamicImage {
    let kinds = Decoder::new(Cursor::new(file)).and_then(|mut file| file.get_tag_u16_vec(Tag::ExtraSamples));
    if !kinds.is_ok_and(|kinds| kinds.first() == Some(&1)) {
        return image;
    }
    let layout = image.color();
    let mut floats = image.into_rgba32f();
    for texel in floats.pixels_mut().filter(|texel| texel[3] > 0.0) {
        let [r, g, b, alpha] = texel.0;
        texel.0 = [r / alpha, g / alpha, b / alpha, alpha];
    }
    match layout.bytes_per_pixel() / layout.channel_count() {
        1 => DynamicImage::from(floats).into_rgba8().into(),
        2 => DynamicImage::from(floats).into_rgba16().into(),
        _ => floats.into(),
    }
}
