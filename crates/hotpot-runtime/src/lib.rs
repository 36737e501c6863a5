//! What a game links: borrowed views of cooked files, with no parsing and no allocation.
//!
//! Every on-disk layout is defined here once, and hotpot's writers fill the same structs.

#![no_std]

#[cfg(feature = "std")]
extern crate std;

pub mod atlas;
mod error;
mod format;
mod id;
pub mod index;
pub mod mesh;
pub mod pack;
pub mod texture;
#[cfg(any(feature = "glow", feature = "wgpu"))]
pub mod upload;
#[cfg(feature = "std")]
pub mod vfs;

pub use error::Error;
pub use format::{ColorSpace, Family, FormatInfo, Gl, PixelFormat};
pub use id::id_of;
