//! Decodes BC6H and BC7, a block at a time.

/// BC7.
pub fn bc7(block: &[u8; 16], out: &mut [[u8; 4]; 16]) {
    bcdec_rs::bc7(block, out.as_flattened_mut(), 16);
}

/// BC6H, signed or not.
pub fn bc6h(signed: bool) -> impl Fn(&[u8; 16], &mut [[f32; 4]; 16]) {
    move |block, out| {
        let mut colors = [[0.0; 3]; 16];
        bcdec_rs::bc6h_float(block, colors.as_flattened_mut(), 12, signed);
        *out = colors.map(|[red, green, blue]| [red, green, blue, 1.0]);
    }
}
