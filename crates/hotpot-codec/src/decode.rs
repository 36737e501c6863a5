//! Picks the decoder for a format.

use hotpot_runtime::PixelFormat::{self, *};

use crate::lanes::each;
use crate::plain::{bytes, packed::Layout, wide};
use crate::{Error, bc, bptc, etc, pvrtc};

/// Decodes one image with unpadded rows to RGBA, as a GPU samples it but with no sRGB curve applied.
///
/// Absent colour channels are 0 and absent alpha is 255. Signed formats map -1..1 to 0..255, and
/// floats are clamped to 0..1.
pub fn decode(format: PixelFormat, width: u32, height: u32, data: &[u8]) -> Result<Vec<[u8; 4]>, Error> {
    check_size(format, width, height, data)?;
    if let Some(texels) = to_bytes(format, width, height, data)? {
        return Ok(texels);
    }
    let texels = to_floats(format, width, height, data)?.ok_or(Error::Unsupported(format))?;
    Ok(texels.iter().copied().map(to_unorm8).collect())
}

/// Like [`decode`], to within 1, for blocks that [`encode`](crate::encode) has just made from bytes.
///
/// astcenc checks ASTC blocks and rounds as a GPU does, but spends milliseconds on tables for each block size
/// and thread, which is more than measuring a small image may cost.
pub fn decode_encoded(
    format: PixelFormat,
    width: u32,
    height: u32,
    data: &[u8],
) -> Result<Vec<[u8; 4]>, Error> {
    if !format.is_astc() {
        return decode(format, width, height, data);
    }
    check_size(format, width, height, data)?;
    let [width, height, across, down] =
        [width, height, format.info().block_width, format.info().block_height].map(|side| side as usize);
    let mut bgra = vec![0; width * height];
    texture2ddecoder::decode_astc(data, width, height, across, down, &mut bgra)
        .map_err(|reason| Error::Invalid { format, reason: reason.into() })?;
    Ok(bgra.into_iter().map(u32::to_le_bytes).map(|[b, g, r, a]| [r, g, b, a]).collect())
}

#[inline(always)]
fn to_unorm8(texel: [f32; 4]) -> [u8; 4] {
    each!(c in 4 => wide::unorm(texel[c], 8) as u8)
}

/// Like [`decode`], at the format's full precision and range. Signed normalised formats map to 0..1.
pub fn decode_float(
    format: PixelFormat,
    width: u32,
    height: u32,
    data: &[u8],
) -> Result<Vec<[f32; 4]>, Error> {
    check_size(format, width, height, data)?;
    if let Some(texels) = to_floats(format, width, height, data)? {
        return Ok(texels);
    }
    let texels = to_bytes(format, width, height, data)?.ok_or(Error::Unsupported(format))?;
    Ok(texels.into_iter().map(|texel| texel.map(|value| f32::from(value) / 255.0)).collect())
}

fn check_size(format: PixelFormat, width: u32, height: u32, data: &[u8]) -> Result<(), Error> {
    if width == 0 || height == 0 || data.len() as u64 != format.image_bytes(width, height) {
        let reason = format!("{} bytes do not make a {width}×{height} image", data.len());
        return Err(Error::Invalid { format, reason });
    }
    Ok(())
}

/// The formats whose decoders give bytes.
fn to_bytes(
    format: PixelFormat,
    width: u32,
    height: u32,
    data: &[u8],
) -> Result<Option<Vec<[u8; 4]>>, Error> {
    Ok(Some(match format {
        Bc1 => blocks(width, height, data, bc::decode::bc1),
        Bc1a => blocks(width, height, data, bc::decode::bc1a),
        Bc2 => blocks(width, height, data, bc::decode::bc2),
        Bc3 => blocks(width, height, data, bc::decode::bc3),
        Bc4 => blocks(width, height, data, bc::decode::ramps::<8>),
        Bc5 => blocks(width, height, data, bc::decode::ramps::<16>),
        Bc7 => blocks(width, height, data, bptc::decode::bc7),
        Etc1 | Etc2 | Etc2A1 => blocks(width, height, data, etc::decode::color::<8>(format)),
        Etc2Rgba => blocks(width, height, data, etc::decode::color::<16>(format)),
        #[cfg(feature = "basis")]
        Uastc => blocks(width, height, data, crate::basis::decode::uastc),
        #[cfg(feature = "astc")]
        _ if format.is_astc() => crate::astc::arm::decode(format, width, height, data, to_unorm8)?,
        _ if format.is_pvrtc() => pvrtc::decode(format, width as usize, height as usize, data)?,
        _ => return Ok(bytes::decode(format, data).or_else(|| Some(Layout::of(format)?.decode(data)))),
    }))
}

/// The formats that hold more than bytes can.
fn to_floats(
    format: PixelFormat,
    width: u32,
    height: u32,
    data: &[u8],
) -> Result<Option<Vec<[f32; 4]>>, Error> {
    Ok(Some(match format {
        Bc4 | Bc4Signed => blocks(width, height, data, bc::decode::ramps_float::<8>(format == Bc4Signed)),
        Bc5 | Bc5Signed => blocks(width, height, data, bc::decode::ramps_float::<16>(format == Bc5Signed)),
        Bc6h | Bc6hSigned => blocks(width, height, data, bptc::decode::bc6h(format == Bc6hSigned)),
        EacR11 | EacR11Signed => blocks(width, height, data, etc::decode::channels::<8>(format)),
        EacRg11 | EacRg11Signed => blocks(width, height, data, etc::decode::channels::<16>(format)),
        #[cfg(feature = "astc")]
        _ if format.is_astc() => crate::astc::arm::decode(format, width, height, data, |texel| texel)?,
        _ => return Ok(wide::decode(format, data).or_else(|| Some(Layout::of(format)?.decode_float(data)))),
    }))
}

/// Decodes an image of 4×4 blocks with a decoder for one block, and crops those that hang over the edge.
pub(crate) fn blocks<T: Copy + Default, const BYTES: usize>(
    width: u32,
    height: u32,
    data: &[u8],
    decode_block: impl Fn(&[u8; BYTES], &mut [[T; 4]; 16]),
) -> Vec<[T; 4]> {
    let width = width as usize;
    let mut image = vec![[T::default(); 4]; width * height as usize];
    let mut texels = [[T::default(); 4]; 16];
    for (rows, blocks) in image.chunks_mut(4 * width).zip(data.as_chunks().0.chunks(width.div_ceil(4))) {
        for (block, left) in blocks.iter().zip((0..width).step_by(4)) {
            decode_block(block, &mut texels);
            for (row, decoded) in rows.chunks_exact_mut(width).zip(texels.as_chunks::<4>().0) {
                match row[left..].first_chunk_mut() {
                    Some(whole) => *whole = *decoded,
                    None => row[left..].copy_from_slice(&decoded[..width - left]),
                }
            }
        }
    }
    image
}
