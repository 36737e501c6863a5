//! PVRTC 1. Each block holds two colours, which are stretched over their neighbours into two blurred
//! images, and for each texel a modulation that blends those images.
//!
//! The encoder alternates between choosing modulations and refitting each block's colours by least
//! squares over all the texels that they reach.

mod endpoint;
mod fit;
mod modulation;

use hotpot_runtime::PixelFormat;

use crate::{Effort, Error, Options, Surface};
use fit::Image;

/// The size that is stored, which is at least two blocks each way.
fn stored_size(format: PixelFormat, width: usize, height: usize) -> Result<(usize, usize), Error> {
    if !(width.is_power_of_two() && height.is_power_of_two()) {
        let (fit_width, fit_height) = (width.next_power_of_two(), height.next_power_of_two());
        let reason = format!(
            "sides must be powers of two: {fit_width}×{fit_height} would do, {width}×{height} will not"
        );
        return Err(Error::Invalid { format, reason });
    }
    let (across, down) = format.blocks(width as u32, height as u32);
    Ok(((across * format.info().block_width) as usize, 4 * down as usize))
}

/// Blocks are in Morton order, y in the lowest bit, within squares that follow one another.
fn block_position(x: usize, y: usize, shorter_side: usize) -> usize {
    let bits = shorter_side.ilog2();
    let within: usize = (0..bits).map(|bit| ((y >> bit & 1) | (x >> bit & 1) << 1) << (2 * bit)).sum();
    (x | y) >> bits << (2 * bits) | within
}

pub fn encode(
    format: PixelFormat,
    surface: Surface<'_>,
    options: &Options,
    out: &mut [u8],
) -> Result<(), Error> {
    let (width, height) = stored_size(format, surface.width, surface.height)?;
    let mut image = Image::new(format, surface, width, height);
    let rounds = match options.effort {
        Effort::Fast => 1,
        Effort::Balanced => 4,
        Effort::Best => 12,
    };
    for _ in 0..rounds {
        image.modulate();
        image.refit();
    }
    image.modulate();
    let out = out.as_chunks_mut::<8>().0;
    for (x, y) in image.blocks() {
        out[block_position(x, y, image.across.min(image.down))] = image.pack(x, y).to_le_bytes();
    }
    Ok(())
}

pub fn decode(format: PixelFormat, width: usize, height: usize, data: &[u8]) -> Result<Vec<[u8; 4]>, Error> {
    let (stored_width, stored_height) = stored_size(format, width, height)?;
    let mut stored = vec![0; stored_width * stored_height];
    texture2ddecoder::decode_pvrtc(
        data,
        stored_width,
        stored_height,
        &mut stored,
        format.info().block_width == 8,
    )
    .map_err(|reason| Error::Invalid { format, reason: reason.into() })?;
    let least_alpha = if format.has_alpha() { 0 } else { 255 };
    let texels = stored.chunks(stored_width).take(height).flat_map(|row| &row[..width]);
    Ok(texels.map(|texel| texel.to_le_bytes()).map(|[b, g, r, a]| [r, g, b, a.max(least_alpha)]).collect())
}
