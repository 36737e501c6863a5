//! The buffer views of `EXT_meshopt_compression`.
//!
//! The safe bindings take a vertex's size as a type, and here it is only known at run time.

#![allow(unsafe_code)]

use meshopt::ffi;

/// The extension's name.
pub const EXTENSION: &str = "EXT_meshopt_compression";

fn is_vertex_size(stride: usize) -> bool {
    stride.is_multiple_of(4) && (4..=256).contains(&stride)
}

/// Vertices in the `ATTRIBUTES` mode, in the first version of the codec: all that the extension allows.
pub fn encode_vertices(bytes: &[u8], stride: usize) -> Vec<u8> {
    assert!(is_vertex_size(stride));
    let count = bytes.len() / stride;
    // SAFETY: the stride is one that the codec takes, `bytes` has `count` vertices, and the output has
    // the size that is passed with it.
    unsafe {
        let mut out = vec![0; ffi::meshopt_encodeVertexBufferBound(count, stride)];
        let size = ffi::meshopt_encodeVertexBufferLevel(
            out.as_mut_ptr(),
            out.len(),
            bytes.as_ptr().cast(),
            count,
            stride,
            2,
            0,
        );
        out.truncate(size);
        out
    }
}

/// `count` items of `stride` bytes, or nothing if the arguments or the data are wrong.
pub fn decode(encoded: &[u8], count: usize, stride: usize, mode: &str, filter: &str) -> Option<Vec<u8>> {
    let decode = match (mode, stride) {
        ("ATTRIBUTES", _) if is_vertex_size(stride) => ffi::meshopt_decodeVertexBuffer,
        ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => ffi::meshopt_decodeIndexBuffer,
        ("INDICES", 2 | 4) => ffi::meshopt_decodeIndexSequence,
        _ => return None,
    };
    let filter: Option<unsafe extern "C" fn(_, _, _)> = match (filter, stride) {
        ("NONE", _) => None,
        ("OCTAHEDRAL", 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
        ("QUATERNION", 8) => Some(ffi::meshopt_decodeFilterQuat),
        ("EXPONENTIAL", _) if is_vertex_size(stride) => Some(ffi::meshopt_decodeFilterExp),
        ("COLOR", 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
        _ => return None,
    };
    let size = count.checked_mul(stride)?;
    let mut words = vec![0_u32; size.div_ceil(4)];
    let out = words.as_mut_ptr().cast();
    // SAFETY: `words` is aligned and holds `count` items of a stride that the decoder and the filter take.
    // The decoders are documented to be safe on any input.
    unsafe {
        if decode(out, count, stride, encoded.as_ptr(), encoded.len()) != 0 {
            return None;
        }
        if let Some(filter) = filter {
            filter(out, count, stride);
        }
    }
    Some(bytemuck::cast_slice(&words)[..size].to_vec())
}
