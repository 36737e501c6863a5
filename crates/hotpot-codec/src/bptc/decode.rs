//! Decodes BC6H and BC7, a block at a time.

use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};

/// BC7.
pub fn bc7(block: &[u8; 16], out: &mut [[u8; 4]; 16]) {
    bcdec_rs::bc7(block, out.as_flattened_mut(), 16);
}

/// BC6H, signed or not.
pub fn bc6h(signed: bool) -> impl Fn(&[u8; 16], &mut [[f32; 4]; 16]) {
    move |block, out| {
        let (mut halves, mut colors) = ([0; 48], [0.0; 48]);
        bcdec_rs::bc6h_half(block, &mut halves, 12, signed);
        halves.reinterpret_cast::<f16>().convert_to_f32_slice(&mut colors);
        for (out, &[red, green, blue]) in out.iter_mut().zip(colors.as_chunks().0) {
            *out = [red, green, blue, 1.0];
        }
    }
}
