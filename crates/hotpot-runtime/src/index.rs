//! The parts that `.hpak` and `.hatlas` share: a header, a hash table of IDs, and names.

use xxhash_rust::xxh3::xxh3_64;
use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::Error;

/// The checksum of an index or of a pack entry: 64-bit XXH3.
pub fn checksum(bytes: &[u8]) -> u64 {
    xxh3_64(bytes)
}

/// What tells one format from another.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    /// The first bytes of the file.
    pub magic: [u8; 4],
    /// The version that is written, and the latest that is read.
    pub version: u32,
    /// What messages call the file.
    pub description: &'static str,
}

/// The start of the file. The index runs from `index_offset` to the end.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Header {
    /// See [`Signature`].
    pub magic: [u8; 4],
    /// See [`Signature`].
    pub version: U32,
    /// The size of the file.
    pub file_bytes: U64,
    /// Where the index begins.
    pub index_offset: U64,
    /// The [`checksum`] of the index.
    pub index_checksum: U64,
}

impl Header {
    /// The header of a file that ends with `index`.
    pub fn new(signature: Signature, index_offset: u64, index: &[u8]) -> Self {
        Self {
            magic: signature.magic,
            version: signature.version.into(),
            file_bytes: (index_offset + index.len() as u64).into(),
            index_offset: index_offset.into(),
            index_checksum: checksum(index).into(),
        }
    }

    /// Checks the header and the index's checksum, and splits the file where the index begins.
    pub(crate) fn split(signature: Signature, bytes: &[u8]) -> Result<(&[u8], &[u8]), Error> {
        if !signature.magic.starts_with(&bytes[..bytes.len().min(4)]) {
            return Err(Error::WrongKind(signature.description));
        }
        let cut_short = |needed| Error::Truncated { needed, found: bytes.len() as u64 };
        let (header, _) = Self::ref_from_prefix(bytes).map_err(|_| cut_short(size_of::<Self>() as u64))?;
        match header.version.get() {
            0 => return Err(Error::Damaged("its version is 0")),
            found if found > signature.version => {
                return Err(Error::NewerVersion { found, supported: signature.version });
            }
            _ => {}
        }
        let file_bytes = header.file_bytes.get();
        let file = slice(bytes, 0, file_bytes).ok_or(cut_short(file_bytes))?;
        usize::try_from(header.index_offset.get())
            .ok()
            .and_then(|offset| file.split_at_checked(offset))
            .filter(|(_, index)| checksum(index) == header.index_checksum.get())
            .ok_or(Error::Damaged("its index does not match its checksum"))
    }
}

#[inline]
pub(crate) fn slice<T>(all: &[T], start: u64, count: u64) -> Option<&[T]> {
    all.get(usize::try_from(start).ok()?..)?.get(..usize::try_from(count).ok()?)
}

/// Takes `count` records off the front of an index.
pub(crate) fn take<'a, T: FromBytes + Immutable>(index: &mut &'a [u8], count: u32) -> Result<&'a [T], Error> {
    let (records, rest) = <[T]>::ref_from_prefix_with_elems(index, count as usize)
        .map_err(|_| Error::Damaged("a table runs past the end of the index"))?;
    *index = rest;
    Ok(records)
}

/// A stretch of the index's names, which are UTF-8. A NUL follows it, so that C can use it in place.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Name {
    /// Bytes from the start of the names.
    pub offset: U32,
    /// Its length, less the NUL.
    pub bytes: U32,
}

impl Name {
    /// Adds `text` to `names`, which must stay under 4 GiB.
    pub fn append(names: &mut (impl Extend<u8> + AsRef<[u8]>), text: &str) -> Self {
        let offset = names.as_ref().len() as u32;
        names.extend(text.bytes().chain([0]));
        Self { offset: offset.into(), bytes: (text.len() as u32).into() }
    }
}

/// The last part of an index.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a>(pub(crate) &'a [u8]);

impl<'a> Names<'a> {
    /// Checks that each of `names` is whole characters followed by a NUL.
    pub(crate) fn check(self, mut names: impl Iterator<Item = Name>) -> Result<(), Error> {
        let text = str::from_utf8(self.0).map_err(|_| Error::Damaged("a name is not UTF-8"))?;
        let in_range = |name: Name| {
            let rest = text.get(name.offset.get() as usize..)?;
            (*rest.as_bytes().get(name.bytes.get() as usize)? == 0).then_some(())
        };
        names.try_for_each(in_range).ok_or(Error::Damaged("a name is out of range"))
    }

    #[inline]
    pub(crate) fn bytes(self, name: Name) -> &'a [u8] {
        slice(self.0, name.offset.into(), name.bytes.into()).unwrap_or_default()
    }

    pub(crate) fn text(self, name: Name) -> &'a str {
        str::from_utf8(self.bytes(name)).unwrap_or_default()
    }
}

/// The hash table of records that have these IDs: each slot is a record's number, from 1, or else 0.
pub fn slots<Table>(ids: impl ExactSizeIterator<Item = u64>) -> Table
where
    Table: FromIterator<U32> + AsMut<[U32]>,
{
    let mut table: Table = core::iter::repeat_n(U32::ZERO, (ids.len() * 2).next_power_of_two()).collect();
    let slots = table.as_mut();
    for (number, id) in (1..).zip(ids) {
        if let Some(free) = probes(slots.len(), id).find(|&slot| slots[slot] == 0) {
            slots[free].set(number);
        }
    }
    table
}

/// The index of the record that has this ID.
#[inline]
pub(crate) fn look_up(slots: &[U32], id: u64, id_at: impl Fn(usize) -> Option<u64>) -> Option<usize> {
    for slot in probes(slots.len(), id) {
        let index = slots[slot].get().checked_sub(1)? as usize;
        if id_at(index)? == id {
            return Some(index);
        }
    }
    None
}

#[inline]
fn probes(slots: usize, id: u64) -> impl Iterator<Item = usize> {
    (0..slots).map(move |step| (id as usize).wrapping_add(step) & (slots - 1))
}
