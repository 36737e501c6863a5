//! What the `image` crate leaves undone for JPEG files.

use image::RgbImage;
use rayon::prelude::*;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::color::Inks;
use super::open::damaged;
use crate::Result;
use crate::texture::MAX_SIDE;

type Decoder<'a> = JpegDecoder<ZCursor<&'a [u8]>>;

/// The decoder paints the missing part of a cut-off JPEG grey, and reports success.
pub(super) fn check_is_whole(bytes: &[u8]) -> Result<()> {
    if is_whole(bytes) { Ok(()) } else { Err(damaged("JPEG", "it is cut short")) }
}

fn is_whole(bytes: &[u8]) -> bool {
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let Some(at) = memchr::memchr(0xFF, rest) {
        rest = &rest[at + 1..];
        match *rest {
            [0xD9, ..] => return true,
            // A segment may hold a thumbnail with an end marker of its own.
            [0xC0..=0xCF | 0xDA..=0xFE, high, low, ..] => {
                rest = rest.get(1 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
            }
            _ => {}
        }
    }
    false
}

/// A decoder that has read the headers, and the colour space that they give.
fn open(bytes: &[u8], max_width: usize) -> std::result::Result<(Decoder<'_>, ColorSpace), String> {
    let options = DecoderOptions::default().set_strict_mode(false);
    let options = options.set_max_width(max_width).set_max_height(MAX_SIDE as usize);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(|error| error.to_string())?;
    let space = decoder.input_colorspace().expect("the headers have been read");
    Ok((decoder, space))
}

fn decode_as(
    mut decoder: Decoder<'_>,
    space: ColorSpace,
) -> std::result::Result<(Vec<u8>, [usize; 2]), String> {
    decoder.set_options(decoder.options().jpeg_set_out_colorspace(space));
    let size = decoder.dimensions().expect("the headers have been read");
    Ok((decoder.decode().map_err(|error| error.to_string())?, size.into()))
}

/// The size and the interleaved components of a TIFF file's chunk, with no colour conversion.
pub(super) fn components(
    bytes: &[u8],
    chunk_width: usize,
) -> std::result::Result<(Vec<u8>, [usize; 2]), String> {
    if !is_whole(bytes) {
        return Err("its JPEG data is cut short".into());
    }
    let (decoder, space) = open(bytes, chunk_width.next_multiple_of(32))?;
    decode_as(decoder, space)
}

/// A CMYK file as its profile shows it. `None` for any other file.
pub(super) fn decode_cmyk(bytes: &[u8], icc_profile: Option<&[u8]>) -> Result<Option<RgbImage>> {
    let inks = Inks::new(icc_profile);
    let Some(Ok((decoder, ColorSpace::CMYK | ColorSpace::YCCK))) =
        inks.has_profile().then(|| open(bytes, MAX_SIDE as usize))
    else {
        return Ok(None);
    };
    let (samples, [width, height]) =
        decode_as(decoder, ColorSpace::CMYK).map_err(|cause| damaged("JPEG", cause))?;
    // Adobe's programs store no ink as 255, and every other writer follows them.
    let to_srgb = |texel: &[u8; 4]| {
        inks.to_srgb(texel.map(|value| 1.0 - f32::from(value) / 255.0))
            .map(|value| (value * 255.0 + 0.5) as u8)
    };
    let texels: Vec<_> = samples.as_chunks().0.par_iter().map(to_srgb).collect();
    Ok(RgbImage::from_raw(width as u32, height as u32, texels.into_flattened()))
}
