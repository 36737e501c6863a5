//! UASTC blocks. Each depends on its own texels alone, so stripes can be encoded apart.

use hotpot_runtime::PixelFormat;

use super::compressor::compress;
use crate::{Error, Options, Surface};

pub fn encode(surface: Surface<'_>, options: &Options, out: &mut [u8]) -> Result<(), Error> {
    let file = compress(PixelFormat::Uastc, &[surface], options)?;
    file.slices().for_each(|blocks| out.copy_from_slice(blocks));
    Ok(())
}

/// An illegal block is magenta, as in ASTC.
pub fn decode_block(block: &[u8; 16], out: &mut [[u8; 4]; 16]) {
    let texels = basisu::uastc::unpack::unpack_uastc(block, false);
    *out = texels.map_or([[255, 0, 255, 255]; 16], |texels| texels.map(|texel| texel.c));
}
