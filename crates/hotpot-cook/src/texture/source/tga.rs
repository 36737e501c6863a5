//! TGA files, whose headers say less about alpha than their writers meant.

use hotpot_runtime::PixelFormat;
use image::{DynamicImage, RgbaImage};

use crate::Result;

const IMAGE_TYPE: usize = 2;
const DEPTH: usize = 16;
const DESCRIPTOR: usize = 17;
const ALPHA_BITS: u8 = 0x0F;
// Values of the extension area's attributes type.
const NO_ALPHA: u8 = 0;
const IGNORED: u8 = 1;
const PREMULTIPLIED: u8 = 4;

/// There is no signature, so a header with a known image type and depth has to do.
pub(super) fn recognizes(bytes: &[u8]) -> bool {
    matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..])
        && matches!(bytes.get(DEPTH..), Some([8 | 15 | 16 | 24 | 32, _, ..]))
}

/// Decodes a file that [`recognizes`] takes, with the help of the library's decoder.
pub(super) fn decode(bytes: &[u8], library: impl Fn(&[u8]) -> Result<DynamicImage>) -> Result<DynamicImage> {
    let alpha_bits = bytes[DESCRIPTOR] & ALPHA_BITS;
    let mut image = match (bytes[IMAGE_TYPE], bytes[DEPTH]) {
        // The library drops the alpha bit of 16-bit colour, but gives every bit of 16-bit grey.
        (kind @ (2 | 10), 16) => {
            let mut as_grey = bytes.to_vec();
            as_grey[IMAGE_TYPE] = kind + 1;
            as_grey[DESCRIPTOR] = bytes[DESCRIPTOR] & !ALPHA_BITS | 8;
            let words = library(&as_grey)?;
            let texels =
                hotpot_codec::decode(PixelFormat::Argb1555, words.width(), words.height(), words.as_bytes())?;
            RgbaImage::from_raw(words.width(), words.height(), texels.into_flattened())
                .expect("decoders fill the whole image")
        }
        _ => match library(bytes)? {
            DynamicImage::ImageRgba8(image) => image,
            other => return Ok(other),
        },
    };
    let attributes = attributes_type(bytes);
    // Some writers declare no alpha and store it; others leave zeros where it would be.
    let is_padding = alpha_bits < 8 && image.pixels().all(|texel| texel[3] == 0);
    if is_padding || (bytes[DEPTH] == 16 && alpha_bits != 1) || matches!(attributes, Some(NO_ALPHA | IGNORED))
    {
        image.pixels_mut().for_each(|texel| texel[3] = u8::MAX);
    } else if attributes == Some(PREMULTIPLIED) {
        for texel in image.pixels_mut().filter(|texel| texel[3] > 0) {
            let alpha = u16::from(texel[3]);
            let straight = |value: u8| ((u16::from(value) * 255 + alpha / 2) / alpha).min(255) as u8;
            texel.0[..3].iter_mut().for_each(|value| *value = straight(*value));
        }
    }
    Ok(image.into())
}

/// What the extension area of a version 2 file says that the attribute bits hold.
fn attributes_type(bytes: &[u8]) -> Option<u8> {
    const ATTRIBUTES_TYPE: usize = 494;
    let offsets = bytes.strip_suffix(b"TRUEVISION-XFILE.\0").and_then(<[u8]>::last_chunk::<8>);
    let extension = offsets.map_or(0, |&[a, b, c, d, ..]| u32::from_le_bytes([a, b, c, d]) as usize);
    bytes.get(extension.saturating_add(ATTRIBUTES_TYPE)).copied().filter(|_| extension != 0)
}
