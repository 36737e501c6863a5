//! Picks the decoder for a format.

use hotpot_runtime::PixelFormat;

use crate::Error;

/// Decodes one image with unpadded rows to RGBA, as a GPU samples it but with no sRGB curve applied.
///
/// Absent colour channels are 0 and absent alpha is 255. Signed formats map -1..1 to 0..255, and
/// floats are clamped to 0..1.
pub fn decode(format: PixelFormat, width: u32, height: u32, data: &[u8]) -> Result<Vec<[u8; 4]>, Error> {
    if data.len() as u64 != format.image_bytes(width, height) {
        let reason = format!("{} bytes do not make a {width}×{height} image", data.len());
        return Err(Error::Invalid { format, reason });
    }
    match format {
        PixelFormat::Rgba8 => Ok(data.as_chunks().0.to_vec()),
        _ => Err(Error::Unsupported(format)),
    }
}

/// Like [`decode`], at the format's full precision and range. Signed normalised formats map to 0..1.
pub fn decode_float(
    format: PixelFormat,
    width: u32,
    height: u32,
    data: &[u8],
) -> Result<Vec<[f32; 4]>, Error> {
    let texels = decode(format, width, height, data)?;
    Ok(texels.into_iter().map(|texel| texel.map(|value| f32::from(value) / 255.0)).collect())
}
