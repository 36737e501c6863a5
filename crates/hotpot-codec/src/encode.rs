//! Picks the encoder for a format.

use hotpot_runtime::Family;
use hotpot_runtime::PixelFormat::{self, *};

use crate::plain::{bytes, packed::Layout, wide};
use crate::{Effort, Error, Options, Texels, astc, bc, bc6h, bc7, etc, pvrtc, rdo};

/// Whether [`encode`] wants [`Texels::Floats`] for this format, and not [`Texels::Bytes`].
pub fn takes_floats(format: PixelFormat) -> bool {
    format.info().family == Family::Float || matches!(format, R16 | Rg16 | Rgba16 | Rgba16Signed | Rgb10a2)
}

/// Whether an image must be encoded in one call. Otherwise any stripe of whole block rows will do.
pub fn needs_whole_image(format: PixelFormat) -> bool {
    format.is_pvrtc()
}

/// Encodes `texels` into `out`, which holds exactly [`PixelFormat::image_bytes`].
///
/// Blocks that hang over the edge repeat the last row and column.
pub fn encode(
    format: PixelFormat,
    texels: Texels<'_>,
    options: &Options,
    out: &mut [u8],
) -> Result<(), Error> {
    let (width, height, count) = match texels {
        Texels::Bytes(surface) => (surface.width, surface.height, surface.texels.len()),
        Texels::Floats(surface) => (surface.width, surface.height, surface.texels.len()),
    };
    if count == 0
        || width.checked_mul(height) != Some(count)
        || out.len() as u64 != format.image_bytes(width as u32, height as u32)
    {
        let reason = format!("{count} texels and {} bytes do not make a {width}×{height} image", out.len());
        return Err(Error::Invalid { format, reason });
    }
    if takes_floats(format) != matches!(texels, Texels::Floats(_)) {
        let wanted = if takes_floats(format) { "floats" } else { "bytes" };
        return Err(Error::Invalid { format, reason: format!("the encoder takes {wanted}") });
    }
    let unsupported = Error::Unsupported(format);
    match (format, texels) {
        (Bc1 | Bc1a | Bc2 | Bc3 | Bc4 | Bc5, Texels::Bytes(surface)) => {
            bc::encode(format, surface, options, out)
        }
        (Bc6h, Texels::Floats(surface)) => bc6h::encode(surface, options, out),
        (Bc7, Texels::Bytes(surface)) => bc7::encode(surface, options, out),
        (Etc1 | Etc2 | Etc2A1 | Etc2Rgba | EacR11 | EacRg11, Texels::Bytes(surface)) => {
            etc::encode(format, surface, options, out)
        }
        #[cfg(feature = "basis")]
        (Uastc, Texels::Bytes(surface)) => crate::basis::encode_uastc(surface, options, out)?,
        (_, Texels::Bytes(surface)) if format.is_astc() && options.effort != Effort::Best => {
            let size = [format.info().block_width, format.info().block_height].map(|side| side as usize);
            astc::ldr::encode(size, surface, options, out)
        }
        #[cfg(feature = "astc")]
        _ if format.is_astc() => astc::arm::encode(format, texels, options, out)?,
        (_, Texels::Bytes(surface)) if format.is_pvrtc() => pvrtc::encode(format, surface, options, out)?,
        (_, Texels::Bytes(surface)) => match Layout::of(format) {
            Some(layout) => layout.encode(surface, options, out),
            None => bytes::encode(format, surface.texels, out).ok_or(unsupported)?,
        },
        (_, Texels::Floats(surface)) => wide::encode(format, surface.texels, out).ok_or(unsupported)?,
    }
    if let Texels::Bytes(surface) = texels
        && options.rdo > 0.0
    {
        rdo::optimize(format, surface, options, out);
    }
    Ok(())
}
