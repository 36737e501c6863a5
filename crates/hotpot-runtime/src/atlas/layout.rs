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
pub struct Counts {
    /// [`PageRecord`]s.
    pub pages: U32,
    /// [`SpriteRecord`]s.
    pub sprites: U32,
    /// [`AnimationRecord`]s.
    pub animations: U32,
    /// Frames, of all animations together.
    pub frames: U32,
    /// Slots of the hash table that finds an ID.
    pub slots: U32,
}

/// A [`Page`](super::Page) on disk.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct PageRecord {
    /// The texture's file, in the atlas's folder.
    pub name: Name,
    /// Width and height in texels.
    pub size: [U32; 2],
    /// [`FLIPPED`] and [`PREMULTIPLIED`].
    pub flags: U32,
}

/// A [`Sprite`](super::Sprite) on disk.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct SpriteRecord {
    /// The [ID](crate::id_of) of the name.
    pub id: U64,
    /// The name.
    pub name: Name,
    /// The index of its page.
    pub page: U32,
    /// [`ROTATED`].
    pub flags: U32,
    /// The top left corner of its rectangle on the page.
    pub position: [U32; 2],
    /// Its size after trimming, upright.
    pub size: [U32; 2],
    /// Where the trimmed picture lay in its source.
    pub offset: [U32; 2],
    /// The size of its source.
    pub source_size: [U32; 2],
}

/// An [`Animation`](super::Animation) on disk. They are sorted by the bytes of their names.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct AnimationRecord {
    /// The name.
    pub name: Name,
    /// The index of its first frame.
    pub first_frame: U32,
    /// How many frames it has.
    pub frame_count: U32,
}
