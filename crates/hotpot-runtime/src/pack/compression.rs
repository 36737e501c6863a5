//! How a pack's entries may be compressed.

use crate::Error;

/// How an entry is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compression {
    /// As it is, to be used in place.
    #[default]
    None = 0,
    /// As one LZ4 block. Reading it needs the `lz4` feature.
    Lz4 = 1,
    /// As one Zstandard frame. Reading it needs the `zstd` feature.
    Zstd = 2,
}

impl Compression {
    /// The name in manifests and in `hotpot info`.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Lz4 => "lz4",
            Self::Zstd => "zstd",
        }
    }

    #[inline]
    pub(super) fn from_code(code: u64) -> Option<Self> {
        [Self::None, Self::Lz4, Self::Zstd].into_iter().find(|&compression| compression as u64 == code)
    }

    /// Whether `stored` bytes can expand to `size`, so that a false size never sizes a buffer.
    pub(crate) fn can_expand(self, stored: u64, size: u64) -> bool {
        match self {
            Self::None => size == stored,
            // A byte of match length adds 255.
            Self::Lz4 => size <= stored.saturating_mul(255),
            // A four-byte block repeats one byte for up to 128 KiB.
            Self::Zstd => size <= stored.saturating_mul(32 << 10),
        }
    }

    pub(crate) fn expand(self, stored: &[u8], out: &mut [u8]) -> Result<(), Error> {
        let written = match self {
            Self::None => out.get_mut(..stored.len()).map(|out| {
                out.copy_from_slice(stored);
                stored.len()
            }),
            #[cfg(feature = "lz4")]
            Self::Lz4 => lz4_flex::block::decompress_into(stored, out).ok(),
            #[cfg(not(feature = "lz4"))]
            Self::Lz4 => return Err(Error::Unsupported("LZ4, without the `lz4` feature,")),
            #[cfg(feature = "zstd")]
            Self::Zstd => zstd::zstd_safe::decompress(out, stored).ok(),
            #[cfg(not(feature = "zstd"))]
            Self::Zstd => return Err(Error::Unsupported("Zstandard, without the `zstd` feature,")),
        };
        if written == Some(out.len()) { Ok(()) } else { Err(Error::Damaged("an entry does not decompress")) }
    }
}
