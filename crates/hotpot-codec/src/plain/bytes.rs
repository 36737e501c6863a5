//! Formats with one byte a channel.

use hotpot_runtime::PixelFormat::{self, *};

use super::{read, write};

/// Encodes `texels`, or gives `None` for a format of another kind.
pub fn encode(format: PixelFormat, texels: &[[u8; 4]], out: &mut [u8]) -> Option<()> {
    match format {
        R8 | R8Uint => write(texels, out, |[r, ..]| [r]),
        Rg8 => write(texels, out, |[r, g, ..]| [r, g]),
        Rgb8 => write(texels, out, |[r, g, b, _]| [r, g, b]),
        Bgr8 => write(texels, out, |[r, g, b, _]| [b, g, r]),
        Rgba8 => out.copy_from_slice(texels.as_flattened()),
        Bgra8 => write(texels, out, |[r, g, b, a]| [b, g, r, a]),
        Bgrx8 => write(texels, out, |[r, g, b, _]| [b, g, r, 255]),
        A8 => write(texels, out, |[.., a]| [a]),
        L8 => write(texels, out, |texel| [luma(texel)]),
        La8 => write(texels, out, |texel| [luma(texel), texel[3]]),
        _ => return None,
    }
    Some(())
}

/// Decodes `data`, or gives `None` for a format of another kind.
pub fn decode(format: PixelFormat, data: &[u8]) -> Option<Vec<[u8; 4]>> {
    Some(match format {
        R8 | R8Uint => read(data, |[r]| [r, 0, 0, 255]),
        Rg8 => read(data, |[r, g]| [r, g, 0, 255]),
        Rgb8 => read(data, |[r, g, b]| [r, g, b, 255]),
        Bgr8 => read(data, |[b, g, r]| [r, g, b, 255]),
        Rgba8 => read(data, |texel| texel),
        Bgra8 => read(data, |[b, g, r, a]| [r, g, b, a]),
        Bgrx8 => read(data, |[b, g, r, _]| [r, g, b, 255]),
        A8 => read(data, |[a]| [0, 0, 0, a]),
        L8 => read(data, |[l]| [l, l, l, 255]),
        La8 => read(data, |[l, a]| [l, l, l, a]),
        _ => return None,
    })
}

/// Rec. 709 luma. The weights add up to 256, so a grey stays as it is.
fn luma([r, g, b, _]: [u8; 4]) -> u8 {
    ((54 * u16::from(r) + 183 * u16::from(g) + 19 * u16::from(b) + 128) >> 8) as u8
}
