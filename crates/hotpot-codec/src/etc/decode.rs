//! Block decoders. Colour is `texture2ddecoder`'s; its EAC reads the indices in the wrong byte order and
//! keeps only eight bits, so that one is here.

use hotpot_runtime::{Family, PixelFormat};
use texture2ddecoder as library;

use super::eac::modifier;

/// Decodes a block of ETC1 or of any ETC2 format.
pub fn color<const BYTES: usize>(format: PixelFormat) -> impl Fn(&[u8; BYTES], &mut [[u8; 4]; 16]) {
    move |block, out| {
        let mut texels = [0_u32; 16];
        match format {
            PixelFormat::Etc2A1 => library::decode_etc2_rgba1_block(block, &mut texels),
            PixelFormat::Etc2Rgba => library::decode_etc2_rgba8_block(block, &mut texels),
            _ => library::decode_etc2_rgb_block(block, &mut texels),
        }
        let has_holes = format == PixelFormat::Etc2A1;
        for (out, bgra) in out.iter_mut().zip(texels) {
            let rgba = bgra.swap_bytes().rotate_right(8);
            // The library leaves colour in a punched-through texel, where a GPU gives black.
            *out = if has_holes && rgba >> 24 == 0 { 0 } else { rgba }.to_le_bytes();
        }
    }
}

/// Decodes a block of one or two EAC channels to 0..1, to which signed values are mapped.
pub fn channels<const BYTES: usize>(format: PixelFormat) -> impl Fn(&[u8; BYTES], &mut [[f32; 4]; 16]) {
    let signed = format.info().family == Family::Snorm;
    move |block, out| {
        *out = [[0.0, 0.0, 0.0, 1.0]; 16];
        for (channel, &bytes) in block.as_chunks::<8>().0.iter().enumerate() {
            let (base, top) = if signed {
                (i32::from(bytes[0].cast_signed().max(-127)) * 8 + 1023, 2046)
            } else {
                (i32::from(bytes[0]) * 8 + 4, 2047)
            };
            let multiplier = (i32::from(bytes[1] >> 4) * 8).max(1);
            for i in 0..16 {
                let index = (u64::from_be_bytes(bytes) >> (45 - 3 * i) & 7) as usize;
                let value = (base + modifier(usize::from(bytes[1] & 15), index) * multiplier).clamp(0, top);
                out[i % 4 * 4 + i / 4][channel] = value as f32 / top as f32;
            }
        }
    }
}
