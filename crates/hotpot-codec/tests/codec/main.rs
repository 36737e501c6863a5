//! Tests of the encoders and decoders, through the crate's interface.

#[cfg(feature = "astc")]
mod astc;
mod astc_ldr;
#[cfg(feature = "basis")]
mod basis;
mod bc;
mod bc6h;
mod bc7;
mod etc;
mod every_format;
mod plain;
mod pvrtc;
mod rdo;
mod support;
