//! Decodes BC1 to BC5, a block at a time.

use bytemuck::cast_slice_mut;

/// BC1 with its holes.
pub fn bc1a(block: &[u8; 8], out: &mut [[u8; 4]; 16]) {
    bcdec_rs::bc1(block, cast_slice_mut(out), 16);
}

/// BC1 as an opaque format, in which a hole is black.
pub fn bc1(block: &[u8; 8], out: &mut [[u8; 4]; 16]) {
    bc1a(block, out);
    out.iter_mut().for_each(|texel| texel[3] = 255);
}

/// BC2.
pub fn bc2(block: &[u8; 16], out: &mut [[u8; 4]; 16]) {
    bcdec_rs::bc2(block, cast_slice_mut(out), 16);
}

/// BC3.
pub fn bc3(block: &[u8; 16], out: &mut [[u8; 4]; 16]) {
    bcdec_rs::bc3(block, cast_slice_mut(out), 16);
}

/// Unsigned BC4 or BC5, by the size of the block.
pub fn ramps<const BYTES: usize>(block: &[u8; BYTES], out: &mut [[u8; 4]; 16]) {
    *out = [[0, 0, 0, 255]; 16];
    for (channel, half) in block.chunks(8).enumerate() {
        let mut values = [0; 16];
        bcdec_rs::bc4(half, &mut values, 4, false);
        out.iter_mut().zip(values).for_each(|(texel, value)| texel[channel] = value);
    }
}

/// BC4 or BC5, by the size of the block, without rounding to bytes.
pub fn ramps_float<const BYTES: usize>(signed: bool) -> impl Fn(&[u8; BYTES], &mut [[f32; 4]; 16]) {
    move |block, out| {
        *out = [[0.0, 0.0, 0.0, 1.0]; 16];
        for (channel, half) in block.chunks(8).enumerate() {
            let mut values = [0.0; 16];
            bcdec_rs::bc4_float(half, &mut values, 4, signed);
            for (texel, value) in out.iter_mut().zip(values) {
                texel[channel] = if signed { value * 0.5 + 0.5 } else { value };
            }
        }
    }
}
