//! ASTC.

#[cfg(feature = "astc")]
pub mod arm;
pub mod ldr;
