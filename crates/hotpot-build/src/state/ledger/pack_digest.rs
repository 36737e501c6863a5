//! A digest that identifies a pack without hashing all of it, which would cost more than updating it.
//!
//! The header holds the file's size and the index's checksum, and the index holds every entry's.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use hotpot_runtime::index::Header;
use hotpot_runtime::pack::Pack;
use hotpot_runtime::pack::layout::SIGNATURE;
use hotpot_runtime::vfs::Asset;

use crate::Digest;

fn header(pack: &Path) -> io::Result<Vec<u8>> {
    let mut header = Vec::new();
    File::open(pack)?.take(size_of::<Header>() as u64).read_to_end(&mut header).map(|_| header)
}

/// The digest of a pack that has just been written.
pub fn of_new(pack: &Path) -> io::Result<Digest> {
    header(pack).map(|header| Digest::of(&header))
}

/// The digest of any file, if it is a pack that passes all of its checksums.
pub fn verified(file: &Path) -> io::Result<Option<Digest>> {
    let header = header(file)?;
    if !header.starts_with(&SIGNATURE.magic) {
        return Ok(None);
    }
    let bytes = Asset::map(file).map_err(io::Error::other)?;
    let is_sound = Pack::open(&bytes).is_ok_and(|pack| {
        pack.entries().all(|entry| entry.verify().is_ok())
            && header.get(8..16) == Some(&(bytes.len() as u64).to_le_bytes())
    });
    Ok(is_sound.then(|| Digest::of(&header)))
}
