//! Bytes that stay valid for as long as they are held.

use core::ops::{Deref, Range};
use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::vec::Vec;

use memmap2::Mmap;

use super::LoadError;

/// The bytes of a cooked file. They stay valid, and at one address, whatever is reloaded or unmounted.
#[derive(Debug)]
pub struct Asset(Storage);

#[derive(Debug)]
enum Storage {
    Mapped(Arc<Mmap>, Range<usize>),
    Owned(Vec<u8>),
}

impl Asset {
    /// Maps a file into memory, so that only the parts which are used are read.
    ///
    /// The file may be replaced or deleted meanwhile, as hotpot does it. As with any mapped file, it
    /// must not be rewritten in place.
    pub fn map(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let map = File::open(path).and_then(|file| map(&file)).map_err(LoadError::io(path))?;
        Ok(Self::within(&Arc::new(map), None))
    }

    /// The whole of `map`, or a part that is borrowed from it.
    #[inline]
    pub(super) fn within(map: &Arc<Mmap>, part: Option<&[u8]>) -> Self {
        let part = part.unwrap_or(map);
        let start = part.first().map_or(0, |_| part.as_ptr().addr() - map.as_ptr().addr());
        Self(Storage::Mapped(Arc::clone(map), start..start + part.len()))
    }
}

#[allow(unsafe_code)]
pub(super) fn map(file: &File) -> std::io::Result<Mmap> {
    // SAFETY: the bytes change only if the file is written in place. hotpot never writes to a file that
    // is open or mapped, and every public way here documents that others must not.
    unsafe { Mmap::map(file) }
}

impl From<Vec<u8>> for Asset {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Storage::Owned(bytes))
    }
}

impl Deref for Asset {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.0 {
            Storage::Mapped(map, range) => &map[range.clone()],
            Storage::Owned(bytes) => bytes,
        }
    }
}

impl AsRef<[u8]> for Asset {
    fn as_ref(&self) -> &[u8] {
        self
    }
}
