//! The records of a `.hatlas` file.
//!
//! The index follows the [`Header`](crate::index::Header) directly and holds [`Counts`], the pages,
//! sprites, animations, frames (`u32` indices of sprites), slots and names.

use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::index::{Name, Signature};

/// What marks a `.hatlas` file.
pub const SIGNATURE: Signature = Signature { magic: *b"HATL", version: 1, description: "a hotpot atlas" };

/// A page flag: its bottom row is stored first.
pub const FLIPPED: u32 = 1;
/// A page flag: its colour is multiplied by alpha.
pub const PREMULTIPLIED: u32 = 2;
/// A sprite flag: it lies turned a quarter clockwise.
pub const ROTATED: u32 = 1;

/// The length of each table.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Counts {
    pub pages: U32,
    pub sprites: U32,
    pub animations: U32,
    pub frames: U32,
    pub slots: U32,
}

/// A [`Page`](super::Page) on disk.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
#[allow(missing_docs)]
pub struct PageRecord {
    pub name: Name,
    pub size: [U32; 2],
    pub flags: U32,
}

/// A [`Sprite`](super::Sprite) on disk.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
#[allow(missing_docs)]
pub struct SpriteRecord {
    pub id: U64,
    pub name: Name,
    pub page: U32,
    pub flags: U32,
    pub position: [U32; 2],
    pub size: [U32; 2],
    pub offset: [U32; 2],
    pub source_size: [U32; 2],
}

/// An [`Animation`](super::Animation) on disk. They are sorted by the bytes of their names.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
#[allow(missing_docs)]
pub struct AnimationRecord {
    pub name: Name,
    pub first_frame: U32,
    pub frame_count: U32,
}
