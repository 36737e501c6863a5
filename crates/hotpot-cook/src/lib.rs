//! Jobs: pure functions from source bytes and settings to cooked bytes.
//!
//! Nothing here touches the file system, and a job gives the same bytes on every CPU, operating
//! system and thread count. Large jobs spread over the current `rayon` pool.

pub mod atlas;
pub mod data_file;
mod error;
mod keywords;
pub mod mesh;
mod srgb;
pub mod texture;

pub use error::{Error, Result};
// Linking it keeps meshoptimizer and ufbx from rounding differently on Arm.
use hotpot_native as _;
