//! The records of a `.hpak` file.
//!
//! The assets' bytes lie between the [`Header`](crate::index::Header) and the index, which holds
//! [`Counts`], the entries, slots and names.

use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::index::{Name, Signature};

/// What marks a `.hpak` file.
pub const SIGNATURE: Signature = Signature { magic: *b"HPAK", version: 1, description: "a hotpot pack" };

/// Every entry, and the index, starts on a multiple of this.
pub const ALIGNMENT: u64 = 64;
/// An entry of at least this size is large.
pub const LARGE_ENTRY: u64 = 64 << 10;
/// A large entry starts on a multiple of this: a memory page, and a file system block.
pub const LARGE_ALIGNMENT: u64 = 4096;

/// The length of each table.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Counts {
    /// [`EntryRecord`]s.
    pub entries: U32,
    /// Slots of the hash table that finds an ID.
    pub slots: U32,
}

/// An [`Entry`](super::Entry) on disk. They are sorted by the bytes of their paths.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct EntryRecord {
    /// The [ID](crate::id_of) of the path.
    pub id: U64,
    /// The path.
    pub path: Name,
    /// Where the bytes are. Entries with equal contents share them.
    pub blob: Blob,
}

/// A stretch of the pack that holds an asset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Blob {
    /// Bytes from the start of the file.
    pub offset: U64,
    /// Its length in the file.
    pub stored_size: U64,
    /// Its length when decompressed.
    pub size: U64,
    /// The [checksum](crate::index::checksum) of the stored bytes.
    pub checksum: U64,
    /// A [`Compression`](super::Compression).
    pub compression: U64,
}
