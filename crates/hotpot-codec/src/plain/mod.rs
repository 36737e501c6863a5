//! The uncompressed formats.

pub mod bytes;
pub mod packed;
pub mod wide;

/// Fills `out` with the `BYTES` bytes that `convert` gives each texel.
#[inline(always)]
fn write<T: Copy, const BYTES: usize>(
    texels: &[[T; 4]],
    out: &mut [u8],
    convert: impl Fn([T; 4]) -> [u8; BYTES],
) {
    for (out, &texel) in out.as_chunks_mut().0.iter_mut().zip(texels) {
        *out = convert(texel);
    }
}

/// The texel that `convert` gives each `BYTES` bytes of `data`.
fn read<T, const BYTES: usize>(data: &[u8], convert: impl Fn([u8; BYTES]) -> [T; 4]) -> Vec<[T; 4]> {
    data.as_chunks().0.iter().map(|&bytes| convert(bytes)).collect()
}
