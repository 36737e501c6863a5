//! Texels to GPU formats and back: one module a format, no I/O, and no threads of its own.
//!
//! Every encoder gives the same bytes on every instruction set.

mod astc;
pub mod basis;
mod bc;
mod bc6h;
mod bc7;
mod bptc;
mod decode;
mod encode;
mod etc;
mod lanes;
mod options;
mod plain;
mod pvrtc;
mod rdo;
mod surface;

pub use decode::{decode, decode_encoded, decode_float};
pub use encode::{encode, needs_whole_image, takes_floats};
pub use fearless_simd::Level;
pub use options::{Dither, Effort, Metric, Options};
pub use surface::{Surface, Texels};

use hotpot_runtime::PixelFormat;

/// Why texels could not be encoded or decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// This build has no codec for the format.
    #[error("this build of hotpot has no codec for {0}{feature}", feature = missing_feature(*.0))]
    Unsupported(PixelFormat),
    /// The buffers, sizes or data do not suit the format.
    #[error("{format}: {reason}")]
    Invalid {
        /// The format that was asked for.
        format: PixelFormat,
        /// What is wrong.
        reason: String,
    },
}

fn missing_feature(format: PixelFormat) -> &'static str {
    match (format.is_astc(), format.is_basis()) {
        (true, _) if !cfg!(feature = "astc") => "; build it with the `astc` feature",
        (_, true) if !cfg!(feature = "basis") => "; build it with the `basis` feature",
        _ => "",
    }
}
