//! ASTC.

#[cfg(feature = "astc")]
pub mod arm;
